import pytest
from hypothesis import settings

from podium.sample import write_sample

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "podium",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=["too_slow"],
)
settings.load_profile("podium")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Small generated folders: visits/, stars/ and last-review/. Copy one before changing it."""
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder, scale=0.2)
    return folder
