"""Imports Podium's own packages from beside this one.

They have everyday names, and a notebook's folder comes first on the path, so a competitor's
`features.py` or `solution.py` would otherwise be imported in their place.
"""

import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("podium", "solution", "validation", "features")

sys.path.insert(0, str(ROOT))
try:
    for name in PACKAGES:
        if Path(str(import_module(name).__file__)).resolve().parent != ROOT / name:
            raise ImportError(
                f"Podium has a package called {name}, and another module of that name is already "
                "imported. Rename that one, or pass it as a plug-in and do not import it."
            )
finally:
    sys.path.remove(str(ROOT))
