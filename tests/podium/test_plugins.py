"""What a plug-in may import, and that no edit to it is ever answered from the cache."""

import os
import subprocess
import sys

import numpy as np
import pytest

import podium
from podium import InputError
from podium.execution.plugins import load_plugin

PLUGIN = """
import importlib.util, sys
from dataclasses import dataclass
from pathlib import Path
HERE = Path(__file__).parent
{top}

@dataclass(frozen=True)
class Constant:
    def fit(self, data, context):
        {inside}
        return lambda pairs: [helper.LEVEL] * len(pairs)

PREDICTORS = {{"{name}": Constant()}}
"""
BY_FILE = (
    "spec = importlib.util.spec_from_file_location('helper', HERE / 'lib' / 'my-level.py'); "
    "helper = importlib.util.module_from_spec(spec); spec.loader.exec_module(helper)"
)
# The top of the plug-in, the start of its fit, the file with the level, and any other files.
LAYOUTS = {
    "top": ("import helper", "", "helper.py", {}),
    "inside": ("", "import helper", "helper.py", {}),
    "relative": ("", "from . import helper", "helper.py", {}),
    "transitive": ("", "import helper", "deep.py", {"helper.py": "from deep import LEVEL"}),
    "package": (
        "",
        "import kit as helper",
        "kit/deep.py",
        {"kit/__init__.py": "from .deep import *"},
    ),
    "star": (
        "",
        "import helper",
        "kit/deep.py",
        {
            "helper.py": "from kit import *\nLEVEL = deep.LEVEL",
            "kit/__init__.py": "__all__ = ['deep']",
        },
    ),
    "namespace": ("", "import kit.inner.deep as helper", "kit/inner/deep.py", {}),
    "literal": ("", "helper = importlib.import_module('helper')", "helper.py", {}),
    "computed": ("", "helper = importlib.import_module('hel' + 'per')", "helper.py", {}),
    "computed-in": (
        "N = 'deep'",
        "helper = importlib.import_module(f'kit.{N}')",
        "kit/deep.py",
        {},
    ),
    "by-file": (BY_FILE, "", "lib/my-level.py", {}),
    "by-file-inside": ("", BY_FILE, "lib/my-level.py", {}),
    "own-path": (
        "sys.path.insert(0, str(HERE / '..' / 'lib'))",
        "import helper",
        "../lib/helper.py",
        {"helper.py": "LEVEL = 5"},
    ),
    "python-path": ("", "import helper", "../on-path/helper.py", {}),
}


def write(folder, files):
    """Every file gets the same time, as with two saves in one second."""
    for name, text in files.items():
        path = (folder / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (1e9, 1e9))


def plugin_in(folder, top="", inside="", files=None, name="constant"):
    write(
        folder, {"features.py": PLUGIN.format(top=top, inside=inside, name=name), **(files or {})}
    )
    return folder / "features.py"


def level_of(plugin):
    (model,) = plugin.predictors.values()
    return model.fit(None, None)([0])[0]


@pytest.fixture
def submitted(sample, quick):
    """The level in the file that a plug-in's predictor gives, and whether it was refitted."""

    def submit(plugin):
        result = podium.submit(
            sample / "stars", plugins=plugin, predictors="constant", stacker="blend", **quick
        )
        levels = np.loadtxt(result.path, delimiter=",", skiprows=1, usecols=2)
        return levels.mean(), "constant" in result.fitted

    return submit


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_is_seen_however_the_module_is_imported(layout, submitted, tmp_path, monkeypatch):
    top, inside, file, others = LAYOUTS[layout]
    monkeypatch.syspath_prepend(tmp_path / "on-path")
    path = plugin_in(tmp_path / "idea", top, inside, {file: "LEVEL = 2", **others})
    earlier = load_plugin(path)
    assert [submitted(path), submitted(path)] == [(2, True), (2, False)]
    write(path.parent, {file: "LEVEL = 3"})
    assert submitted(path) == (3, True)
    assert level_of(earlier) == 2


def test_an_edit_during_a_run_is_not_cached_under_the_old_digest(submitted, tmp_path):
    inside = "(HERE / 'helper.py').write_text('LEVEL = 3'); import helper"
    path = plugin_in(tmp_path, inside=inside, files={"helper.py": "LEVEL = 2"})
    assert [submitted(path), submitted(path)] == [(2, True), (3, True)]
    write(tmp_path, {"helper.py": "LEVEL = 2"})
    assert submitted(path) == (2, False)


def test_a_module_that_the_digest_could_not_cover_is_refused(submitted, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    inside = "sys.path.append(str(HERE / 'lib')); import helper"
    with pytest.raises(InputError, match=r"features\.py, line 11: .*at the top of the plug-in"):
        submitted(plugin_in(tmp_path, inside=inside, files={"lib/helper.py": "LEVEL = 2"}))


def test_the_digest_depends_on_the_code_alone(tmp_path):
    files = {"helper.py": "import numpy\nLEVEL = 2", "unrelated.py": "A = 1"}
    digest = load_plugin(plugin_in(tmp_path / "one", "import helper", files=files)).digest
    moved = plugin_in(tmp_path / "two", "import helper", files=files | {"unrelated.py": "A = 2"})
    script = (
        "import pathlib, sys, podium, unrelated\n"
        "from podium.execution.plugins import load_plugin\n"
        "print(load_plugin(pathlib.Path('features.py')).digest)"
    )
    found = subprocess.check_output([sys.executable, "-c", script], cwd=moved.parent, text=True)
    assert found.strip() == digest


def test_loading_imports_no_numerical_library(tmp_path):
    plugin_in(tmp_path, inside="import numpy, helper", files={"helper.py": "import polars"})
    script = (
        "import pathlib, sys\n"
        "from podium.execution.plugins import load_plugin\n"
        "load_plugin(pathlib.Path('features.py'))\n"
        "assert not {'numpy', 'polars', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_files_beside_a_plugin_shadow_nothing(submitted, tmp_path):
    names = ("colorsys", "tomli_w", "solution", "validation")
    files = {f"{name}.py": "raise SystemExit" for name in names} | {"helper.py": "LEVEL = 2"}
    top = f"import helper, features, {', '.join(names)}\nassert features.__path__"
    assert submitted(plugin_in(tmp_path, top, files=files)) == (2, True)
    assert "helper" not in sys.modules


@pytest.mark.parametrize("top", ["", "sys.path.append(str(HERE))"])
def test_two_plugins_each_get_their_own_helper(tmp_path, top):
    plugins = [
        load_plugin(
            plugin_in(tmp_path / str(n), top, "import helper", {"helper.py": f"LEVEL = {n}"})
        )
        for n in (2, 3)
    ]
    assert [level_of(plugin) for plugin in plugins] == [2, 3]


def test_a_compiled_function_sees_an_edit_to_another_file(tmp_path):
    helper = "import numba, deep\n@numba.njit(cache=True)\ndef f(): return deep.LEVEL\nLEVEL = f()"
    for level in (2, 3):
        files = {"helper.py": helper, "deep.py": f"LEVEL = {level}"}
        assert level_of(load_plugin(plugin_in(tmp_path, "import helper", files=files))) == level


@pytest.mark.parametrize("where", ["top", "inside"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("def", "SyntaxError"),
        ("import kit.absent", "ModuleNotFoundError: No module named 'kit.absent'"),
    ],
)
def test_an_error_is_blamed_on_the_imported_file(sample, cli, tmp_path, where, line, cause):
    files = {"helper.py": f"LEVEL = 2\n{line}\n", "kit/__init__.py": ""}
    path = plugin_in(tmp_path, **{where: "import helper"}, files=files)
    words = ("--plugin", path, "--predictors", "constant", "--workdir", tmp_path / "work")
    status, _, error = cli("submit", sample / "stars", "--preset", "fast", *words)
    assert status == 2
    assert f"helper.py, line 2: {cause}" in error


def test_in_visits_a_feature_brings_in_the_predictor_that_uses_it(sample, quick, tmp_path):
    (plugin := tmp_path / "even.py").write_text(
        "import polars as pl\n"
        "even = pl.DataFrame({'item': range(9)}).cast(pl.Int32).with_columns(even=pl.first() % 2)\n"
        "FEATURES = {'even': lambda data, visits: even}\n"
    )
    assert "lightgbm" in podium.submit(sample / "visits", plugins=plugin, **quick).weights
