"""Which code produced a result."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from podium.own_packages import PACKAGES, ROOT

LIBRARIES = (
    *("podium", "polars", "numpy", "scipy", "numba", "lightgbm", "xgboost", "xgboost-cpu"),
    *("scikit-surprise", "optuna", "jax"),
)


@cache
def versions() -> dict[str, str]:
    """Python's version, the libraries', and a digest of Podium's own source."""
    source = hashlib.sha256()
    for path in sorted(path for name in PACKAGES for path in (ROOT / name).rglob("*.py")):
        source.update(path.read_bytes())
    found = {"python": platform.python_version(), "source": source.hexdigest()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
