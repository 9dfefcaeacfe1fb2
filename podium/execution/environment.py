"""What a worker must share with its client. Otherwise the cache would keep other bytes as ours."""

from collections.abc import Mapping, Sequence
from importlib.metadata import packages_distributions

from features.errors import InputError
from podium.execution.plugins import Plugin
from podium.store.versions import FITTING_LIBRARIES, library_versions, versions

# One library under two names, by platform.
TWINS = {"xgboost": "xgboost-cpu", "xgboost-cpu": "xgboost"}


def client_environment(plugins: Sequence[Plugin]) -> dict[str, str]:
    imported = {name for each in plugins if each.snapshot for name in each.snapshot.libraries}
    providers = packages_distributions() if imported else {}
    libraries = {library for name in imported for library in providers.get(name, ())}
    return _environment(sorted({*FITTING_LIBRARIES, *libraries} - {"podium"}))


def require_environment(expected: Mapping[str, str]) -> None:
    """A missing library passes: a fit that needs it fails when it imports it."""
    found = _environment([*expected, *TWINS])
    differences = [
        f"{name} is {version} and the client's is {wanted}"
        for name, wanted in expected.items()
        if (version := found.get(name) or found.get(TWINS.get(name, name), wanted)) != wanted
    ]
    if differences:
        raise InputError(f"{'; '.join(differences)}; install the same, and restart the worker")


def _environment(libraries: Sequence[str]) -> dict[str, str]:
    return {
        "Podium's source": versions()["source"][:12],
        "Python": versions()["python"].rpartition(".")[0],
        **library_versions(tuple(libraries)),
    }
