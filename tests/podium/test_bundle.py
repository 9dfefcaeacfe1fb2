"""`bundle`: executed notebooks, their scripts, the comment block, and the care for edits."""

import ast
import gzip
import runpy
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

import podium
from podium import InputError
from podium.competitions import COMPETITIONS
from podium.handin.descriptions import DESCRIPTIONS
from podium.handin.destination import Destination
from podium.handin.text import verbatim

NAMES = ["$x$ <script>", 'a`b\r\nraise SystemExit(\'"""\')']
QUICK = {"preset": "fast", "predictors": "ease,svd"}


@pytest.fixture(scope="module")
def data(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / 'it\'s "here" {0}'
    shutil.copytree(sample / "visits", folder)
    columns = len((folder / "business.csv").read_text(encoding="utf-8").splitlines())
    (folder / "business.csv").write_text("".join(f"<b>\x1b{n}\n" for n in range(columns)))
    return folder


@pytest.fixture(scope="module")
def out(data, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("work")
    hit = podium.recommend(data, 4, method="user-user", among="1-100").recommendations[1]
    podium.bundle(data, names=NAMES, visited=hit.business, workdir=workdir, **QUICK)
    return workdir / "bundle"


def printed(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    return [output.text for cell in code for output in cell.outputs]


def test_a2_holds_the_three_answers_and_marks_the_hit(data, out):
    _, *parts = printed(out / "a2.ipynb")
    for part, method in zip(parts, ["user-user", "item-item", "svd"], strict=True):
        expected = podium.recommend(data, 4, method=method, among="1-100").recommendations
        lines = [line.split()[:3] for line in part.splitlines()[:5]]
        assert lines == [[f"{s.score:.6f}", "column", str(s.business)] for s in expected]
        assert "\x1b" not in part
    marked = [line.endswith("<- visited") for line in parts[0].splitlines()[:5]]
    assert marked == [False, True, False, False, False]


def test_the_bonus_tells_of_the_actual_run(data, out, tmp_path):
    run = podium.submit(data, workdir=tmp_path, **QUICK)
    assert (out / "bonus_submission.csv").read_bytes() == run.path.read_bytes()
    opening = nbformat.read(out / "bonus.ipynb", 4).cells[0].source
    assert "`ease`: Ridge regression" in opening
    assert "`lightgbm`" not in opening
    assert f"weight {run.weights['svd']:.0%}" in opening
    assert f"estimated mean-f1 is {run.estimate:.4f}" in opening


@pytest.mark.parametrize("name", ["a2", "bonus"])
def test_a_script_repeats_its_notebook_and_names_stay_text(
    out, name, tmp_path, monkeypatch, capsys
):
    script = (out / f"{name}.py").read_text(encoding="utf-8")
    opening = nbformat.read(out / f"{name}.ipynb", 4).cells[0].source
    for text in (script, opening):
        assert "Podium made this" in text
        assert "Study group: `$x$ <script>`, `` a`b\\r\\nraise" in text
    assert "SystemExit" not in ast.unparse(ast.parse(script))
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(out / f"{name}.py"))
    assert capsys.readouterr().out == "".join(printed(out / f"{name}.ipynb"))


def test_a2_runs_beside_the_data_files_without_podium(data, out, tmp_path):
    for name in ("user-business.csv", "business.csv"):
        shutil.copy(data / name, tmp_path)
    notebook, own = (
        nbformat.read(out / "a2.ipynb", 4),
        ("podium", "solution", "validation", "features"),
    )
    blocking = f"import sys; sys.modules.update(dict.fromkeys({own}))\n"
    notebook.cells[1].source = blocking + notebook.cells[1].source
    NotebookClient(notebook, coalesce_streams=True).execute(cwd=tmp_path)
    nbformat.write(notebook, tmp_path / "a2.ipynb")
    assert printed(tmp_path / "a2.ipynb") == printed(out / "a2.ipynb")


def test_a2_gives_the_other_edition_by_its_settings(data, out, capsys):
    script = (out / "a2.py").read_text(encoding="utf-8")
    script = script.replace("USER = 4", "USER = 9").replace("COSINE = False", "COSINE = True")
    exec(script, {"__file__": out / "a2.py"})
    found = [line.split()[0] for line in capsys.readouterr().out.splitlines() if "column" in line]
    lists = (
        podium.recommend(data, 9, method=method, among="1-100", full_cosine=True).recommendations
        for method in ("user-user", "item-item", "svd")
    )
    assert found == [f"{each.score:.6f}" for own in lists for each in own]


def test_no_file_names_an_absolute_path(data, out):
    for name in ("a2.ipynb", "a2.py", "bonus.ipynb", "bonus.py"):
        assert str(data.parent.parent) not in (out / name).read_text(encoding="utf-8")


def test_odd_files_a_plugin_and_settings_carry_over(copy_of, tmp_path, monkeypatch, capsys):
    folder = copy_of("visits")
    matrix, names = folder / "user-business.csv", folder / "business.csv"
    (folder / "user-business.csv.gz").write_bytes(gzip.compress(matrix.read_bytes()))
    matrix.unlink()
    names.write_text(names.read_text(encoding="utf-8"), encoding="utf-16")
    (plugin := tmp_path / "idea.py").write_text("FEATURES = {'own': lambda d, v: d.raw('item')}")
    (long := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    options = {"plugins": plugin, "settings": {"svd": {"rank": 3}}, "predictors": "svd"}
    podium.bundle(folder, out := tmp_path / "out", workdir=tmp_path / "work", **options)
    monkeypatch.chdir(long)
    for name in ("a2", "bonus"):
        runpy.run_path(str(out / f"{name}.py"))
        assert capsys.readouterr().out == "".join(printed(out / f"{name}.ipynb"))
    assert (long / "bonus_submission.csv").read_bytes() == (
        out / "bonus_submission.csv"
    ).read_bytes()


def test_an_edited_notebook_stops_the_bundle_before_any_fit(data, out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "copy")
    (copy / "a2.ipynb").write_text("mine")
    with pytest.raises(InputError, match=r"holds a2\.ipynb, edited"):
        podium.bundle(data, copy, workdir=tmp_path / "work")
    assert (copy / "a2.ipynb").read_text() == "mine"
    assert not (tmp_path / "work" / "cache").exists()


def test_only_force_overwrites_an_edit(tmp_path):
    Destination(tmp_path).write({"a": b"1", "b": b"1"})
    Destination(tmp_path).write({"a": b"2", "b": b"2"})
    (tmp_path / "b").write_bytes(b"mine")
    with pytest.raises(InputError, match="holds b, edited"):
        Destination(tmp_path).write({"a": b"3", "b": b"3"})
    assert (tmp_path / "a").read_bytes() == b"2"
    Destination(tmp_path, force=True).write({"b": b"3"})
    assert (tmp_path / "b").read_bytes() == b"3"


def test_not_even_force_overwrites_an_input(data, tmp_path):
    (tmp_path / "bonus.py").write_text("PREDICTORS = {}")
    with pytest.raises(InputError, match="is one of the inputs"):
        podium.bundle(data, tmp_path, force=True, plugins=tmp_path / "bonus.py", workdir=tmp_path)


def test_stars_gets_the_comment_block(sample, tmp_path):
    quick = {"preset": "fast", "predictors": "bias", "stacker": "blend"}
    result = podium.bundle(sample / "stars", names=NAMES, workdir=tmp_path, **quick)
    block, script, csv = result.files
    text = block.read_text(encoding="utf-8")
    assert script.read_text(encoding="utf-8").startswith(text)
    assert not any(mark in text.split("Study group")[0] for mark in ("`", "--", "_shrinkage"))
    assert text.startswith("# Method Description:\n# Made by Podium.")
    assert f"# RMSE:\n# {result.estimate:.6f}\n" in text
    assert ast.parse(text).body == []
    arguments = sample / "stars", sample / "stars" / "yelp_test.csv", tmp_path / "output.csv"
    subprocess.run([sys.executable, script, *arguments], check=True, cwd=tmp_path)
    assert arguments[-1].read_bytes() == csv.read_bytes()
    assert podium.check(csv, sample / "stars").ok


@pytest.mark.parametrize("task", ["stars", "visits"])
def test_every_method_has_words_for_a_grader(task):
    kind = COMPETITIONS[task].kind
    assert {*map(type, (*kind.predictors.values(), *kind.stackers.values()))} <= {*DESCRIPTIONS}


@pytest.mark.parametrize(
    ("task", "visited", "message"),
    [("last-review", (), "no hand-in"), ("stars", 1, "--visited"), ("visits", 0, "no business")],
)
def test_bad_requests(sample, tmp_path, task, visited, message):
    with pytest.raises(InputError, match=message):
        podium.bundle(sample / task, visited=visited, workdir=tmp_path)


def test_a_code_span_outlasts_the_backticks_inside():
    assert verbatim("``a` \u2028") == "``` ``a` \\u2028 ```"
