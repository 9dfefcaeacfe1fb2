"""Running a notebook's cells, and writing it with its outputs and as a script."""

import io
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, TypeAlias

from podium.handin.text import commented

Cell: TypeAlias = tuple[Literal["markdown", "code"], str]

LOCATE = '''\
def locate(path):
    """The file of that name beside this one, or else where it was when this one was made."""
    here = Path(globals().get("__file__", "notebook")).parent
    beside = here / Path(path).name
    return beside if beside.exists() else here / path'''


def located(path: Path, folder: Path) -> str:
    """The code by which a file in `folder` finds this one."""
    return f"locate({Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()!r})"


def executed(name: str, cells: Sequence[Cell], paths: Mapping[str, Any]) -> dict[str, bytes]:
    """The notebook and its script, by file name.

    The first code cell says where the files are, and `paths` take its place for this run.
    """
    namespace: dict[str, Any] = {}
    written: list[dict[str, Any]] = []
    count = 0
    for number, (kind, source) in enumerate(cells):
        cell: dict[str, Any] = {
            "cell_type": kind,
            "id": f"cell-{number}",
            "metadata": {},
            "source": source,
        }
        if kind == "code":
            with redirect_stdout(printed := io.StringIO()):
                exec(source, namespace)
            namespace |= {} if count else paths
            count += 1
            output = {"output_type": "stream", "name": "stdout", "text": printed.getvalue()}
            cell |= {"execution_count": count, "outputs": [output] if output["text"] else []}
        written.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": written, "metadata": {"kernelspec": kernel}}
    text = json.dumps({**notebook, "nbformat": 4, "nbformat_minor": 5}, indent=1)
    script = "\n\n\n".join(each if kind == "code" else commented(each) for kind, each in cells)
    return {f"{name}.ipynb": f"{text}\n".encode(), f"{name}.py": f"{script}\n".encode()}
