"""The manual's examples, run as they stand, though some on less data or with less effort."""

import re
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import polars as pl
import pytest

import podium
from features.folder.settings import read_settings
from podium.store.tuned import read_tuned

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_walk_through(sample, cli):
    (folder := Path("ml-100k")).mkdir()
    (folder / "competition.toml").write_text(*blocks("docs/walk-through.md", "toml"))
    train = pl.read_csv(sample / "ratings" / "train.csv")
    for name, rows in (("u1.base", train[400:]), ("u1.test", train[:400]), ("u2.test", train)):
        rows.write_csv(folder / name, include_header=False, separator="\t")
    users, items = (train[:, side].unique().sort() for side in (0, 1))
    (folder / "u.user").write_text("".join(f"{u}|{u % 50}|F|other|0{u % 9}\n" for u in users))
    (folder / "u.item").write_text("".join(f"{i}|Film {i}|||{f'|{i % 2}' * 19}\n" for i in items))
    for line in "".join(blocks("docs/walk-through.md", "sh")).splitlines():
        status, out, error = cli(*shlex.split(line)[1:])
        assert status == 0, error
    assert out.startswith("Scored 400 rows")


def test_the_readmes_python(sample):
    ratings = pl.read_csv(sample / "ratings" / "train.csv")
    names = {"ratings": ratings, "pairs": ratings.head(3), "user_ids": ratings[:2, 0].unique()}
    exec(*blocks("README.md", "python"), names)
    assert len(names["predictions"]) == 3
    assert names["lists"]["rank"].max() == 10


def test_the_commands_pages_python(capsys, monkeypatch):
    monkeypatch.setattr(podium, "write_sample", partial(podium.write_sample, scale=0.2))
    monkeypatch.setattr(podium, "submit", partial(podium.submit, preset="fast"))
    exec(*blocks("docs/commands.md", "python"), {})
    assert capsys.readouterr().out.endswith("True\n")


@pytest.mark.parametrize(
    ("page", "task"),
    [
        ("model", "ratings"),
        ("top-lists", "ratings"),
        ("top-k", "top-k"),
        ("hand-in", "visits"),
        ("report", "visits"),
        ("predictors", "stars"),
        ("tuning", "visits"),
    ],
)
def test_a_pages_commands(copy_of, cli, page, task):
    """With names from the sample in place of the capitals, and with less effort."""
    data = copy_of(task)
    names = {"DATA": data, "U": 1, "V": 2, "I": 1, "I1,I2": "1,2", "60": 2}
    names |= {"pairs.csv": data / "test.csv", "answers.csv": data / "answers.csv"}
    lines = "".join(blocks(f"docs/{page}.md", "sh")).splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("podium")]
    assert commands
    for words in commands:
        if words[0] in ("submit", "validate", "tune", "fit", "report", "bundle"):
            words += ["--preset", "fast", *["--trials", "2"] * (words[0] == "tune")]
        if "--scheduler" not in words:
            status, _, error = cli(*(names.get(word, word) for word in words))
            assert status == 0, error


def test_the_python_of_models_and_lists(copy_of, monkeypatch):
    monkeypatch.setattr(podium, "fit", partial(podium.fit, preset="fast"))
    data, log = copy_of("ratings", "DATA"), pl.read_csv(copy_of("top-k") / "train.csv")
    names = {name: pl.read_csv(data / f"{name}.csv") for name in ("users", "movies", "test")}
    names |= {"ratings": pl.read_csv(data / "train.csv"), "pairs": names["test"]}
    names |= {"log": log, "user_ids": [1, 2]}
    for page, metric in (("model", "rmse"), ("top-k", "ndcg@10")):
        exec("".join(blocks(f"docs/{page}.md", "python")), names)
        assert names["model"].metric == metric
    matrix, saved, titled = "".join(blocks("docs/top-lists.md", "python")).splitlines()
    assert len(eval(matrix.replace("DATA", str(copy_of("visits", "matrix"))))) == 5
    assert len(eval(saved)) == 2
    assert len(eval(titled.replace("Toy Story (1995)", names["movies"]["title"][0]))) == 5


def test_the_manuals_settings_files_are_valid(sample):
    for page, read in (("competitions", read_settings), ("predictors", read_tuned)):
        (path := Path("example.toml")).write_text(*blocks(f"docs/{page}.md", "toml"))
        assert read(path)
    path.write_text(*blocks("docs/tuning.md", "toml"))
    run = podium.submit(sample / "stars", preset="fast", settings=path)
    assert (run.settings["bayes.rank"], run.settings["xgboost.depth"]) == (8, 4)


def test_the_yelp2018_script(sample, tmp_path):
    pairs = pl.read_csv(sample / "top-k" / "train.csv")[:, :2].cast(str).unique(maintain_order=True)
    user, item = pairs.columns
    for name, rows in (("train.txt", pairs[500:]), ("test.txt", pairs[:500])):
        lists = rows.group_by(user).agg(item).rows()
        Path(name).write_text("".join(f"{who} {' '.join(items)}\n" for who, items in lists))
    words = (sys.executable, "-m", "benchmarks.yelp2018", tmp_path, "--preset", "fast")
    name, recall, *_ = subprocess.check_output(words, cwd=ROOT, text=True).split()
    assert (name, float(recall) > 0.2) == ("recall@20", True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
