"""Optional dependencies."""

from importlib.util import find_spec

from features.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"this needs {module}, from the extra {extra!r}. In Podium's folder, and with its "
                f'environment\'s pip, run: pip install ".[{extra}]"'
            )
