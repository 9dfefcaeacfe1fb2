"""Which code produced a result."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from podium.own_packages import PACKAGES, ROOT

# Those that a fit's result depends on.
FITTING_LIBRARIES = (
    *("polars", "numpy", "scipy", "numba", "llvmlite", "lightgbm", "xgboost", "xgboost-cpu"),
    *("scikit-surprise", "implicit", "jax", "jaxlib", "optax"),
)


@cache
def versions() -> dict[str, str]:
    """Python's version, the libraries', and a digest of Podium's own source."""
    source = hashlib.sha256()
    for path in sorted(path for name in PACKAGES for path in (ROOT / name).rglob("*.py")):
        source.update(path.read_bytes())
    found = {"python": platform.python_version(), "source": source.hexdigest()}
    return found | library_versions(("podium", "optuna", *FITTING_LIBRARIES))


@cache
def library_versions(libraries: tuple[str, ...]) -> dict[str, str]:
    """As first seen, because a process keeps what it has imported through an upgrade."""
    found = {}
    for library in libraries:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
