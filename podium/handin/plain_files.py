"""Readers of the course's own files, with NumPy alone. Their source goes into the hand-in."""

from pathlib import Path

import numpy as np

from features.arrays import Floats


def read_visits(path: Path) -> Floats:
    """Commas or spaces part the cells."""
    lines = path.read_text(encoding="utf-8-sig").replace(",", " ").splitlines()
    return np.loadtxt(lines, ndmin=2)


def read_names(path: Path) -> list[str]:
    """One name a line, with or without quotes."""
    lines = filter(None, map(str.strip, path.read_text(encoding="utf-8-sig").split("\n")))
    names = (
        line[1:-1].replace('""', '"') if line[0] == line[-1] == '"' else line for line in lines
    )
    return [name.strip() for name in names]
