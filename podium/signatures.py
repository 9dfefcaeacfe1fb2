"""Spells a function's shared options out, for `help()`, for completion and for the command line."""

import inspect
import textwrap
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

from podium.options import HELP, OBJECTS_HELP, Options

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

DEFAULTS = vars(Options()) | {"features": ()}


def option_types(function: Callable[..., Any]) -> dict[str, Any]:
    """From its last parameter, `**options: Unpack[...]`."""
    (table,) = get_args(function.__annotations__["options"])
    return table.__annotations__


def spelt_out(function: Callable[..., Any], types: dict[str, Any]) -> inspect.Signature:
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    shared = [
        inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[n], annotation=kind)
        for n, kind in types.items()
    ]
    return signature.replace(parameters=[*own, *shared])


def named_options(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """An option that the function does not use is then a TypeError, as for any other."""
    types = option_types(function)
    signature = spelt_out(function, types)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        return function(*args, **kwargs)

    helps = (f"{name}: {HELP[name]} {OBJECTS_HELP.get(name, '')}" for name in types)
    lines = (textwrap.fill(text, 92, subsequent_indent="    ") for text in helps)
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *lines])
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked
