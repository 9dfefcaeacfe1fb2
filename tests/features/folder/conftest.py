import pytest

from features.folder import describe, read_tables


@pytest.fixture
def lay_out(tmp_path):
    """Writes files from text or bytes, with a small train.csv unless it is None."""

    def lay_out(files, toml=None):
        files = {"train.csv": "user,item,rating\n1,10,4\n2,20,2.5\n", **files}
        for name, content in {**files, "competition.toml": toml}.items():
            if content is not None:
                data = content.encode() if isinstance(content, str) else content
                (tmp_path / name).write_bytes(data)
        return tmp_path

    return lay_out


@pytest.fixture
def read(lay_out):
    return lambda files, toml=None: read_tables(describe(lay_out(files, toml)))
