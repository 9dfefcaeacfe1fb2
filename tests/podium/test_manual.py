"""The manual's examples, run as they stand."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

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


def test_the_commands_pages_python(capsys):
    exec(*blocks("docs/commands.md", "python"), {})
    assert capsys.readouterr().out.endswith("True\n")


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
