"""Runs, the cache, and what a failure leaves behind."""

import errno
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import podium
from podium import InputError
from podium.competitions import stars
from podium.store import cache

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "features.py"
ALL = ["bayes", "bias", "features"]


def test_every_submission_is_kept_with_its_record(sample, quick, cli):
    contents = [podium.submit(sample / "stars", seed=s, **quick).path.read_bytes() for s in (0, 1)]
    runs = podium.runs(workdir=quick["workdir"]).runs
    assert [run.path.read_bytes() for run in runs] == contents
    assert [run.differs for run in runs] == [{"seed": 0}, {"seed": 1}]
    train = (sample / "stars" / "yelp_train.csv").read_bytes()
    assert runs[0].inputs["yelp_train.csv"] == hashlib.sha256(train).hexdigest()
    assert (runs[0].settings["bayes.rank"], runs[0].versions["polars"]) == (4, pl.__version__)
    assert "seed=1" in cli("runs", "--workdir", quick["workdir"])[1]


def test_a_damaged_or_newer_record_is_named_and_hides_no_other(sample, quick):
    for _ in range(3):
        podium.submit(sample / "visits", **quick)
    cut, newer, _ = quick["workdir"].glob("runs/*/record.json")
    cut.write_text(cut.read_text()[:50])
    newer.write_text(json.dumps(json.loads(newer.read_text()) | {"format": 2}))
    listed = podium.runs(workdir=quick["workdir"])
    assert len(listed.runs) == 1
    assert sorted("is damaged" in note for note in listed.notes) == [False, True]


def test_an_unchanged_submit_fits_nothing(sample, quick):
    first = podium.submit(sample / "stars", **quick)
    content = first.path.read_bytes()
    again = podium.submit(sample / "stars", **quick)
    assert (first.fitted, again.fitted) == (ALL, [])
    assert (again.path.read_bytes(), again.estimate) == (content, first.estimate)
    assert podium.submit(sample / "stars", cache=False, **quick).fitted == ALL


def test_changing_one_predictor_refits_only_that_one(sample, quick, tmp_path):
    podium.submit(sample / "stars", **quick)
    (tmp_path / "mine.toml").write_text("[bias]\nuser_shrinkage = 50\n")
    changed = podium.submit(sample / "stars", settings=tmp_path / "mine.toml", **quick)
    assert changed.fitted == ["bias"]
    content = changed.path.read_bytes()
    fresh = podium.submit(sample / "stars", settings=tmp_path / "mine.toml", cache=False, **quick)
    assert fresh.path.read_bytes() == content


@pytest.mark.parametrize("name", ["yelp_test.csv", "yelp_train.csv", "tip.json", "user.json"])
def test_other_data_is_never_answered_from_the_cache(copy_of, quick, name):
    folder = copy_of("stars")
    podium.submit(folder, **quick)
    lines = (folder / name).read_text().splitlines(keepends=True)
    (folder / name).write_text("".join(lines[:-20]))
    assert podium.submit(folder, **quick).fitted == ALL


def test_other_source_is_never_answered_from_the_cache(sample, quick, monkeypatch):
    podium.submit(sample / "stars", **quick)
    monkeypatch.setattr(cache, "versions", lambda: {"source": "edited"})
    assert podium.submit(sample / "stars", **quick).fitted == ALL


@pytest.mark.parametrize("damage", ["flip", "cut", "swap"])
def test_a_damaged_cache_entry_is_recomputed(sample, quick, damage):
    content = podium.submit(sample / "stars", **quick).path.read_bytes()
    entries = {path: bytearray(path.read_bytes()) for path in quick["workdir"].glob("cache/*")}
    neighbours = [*entries.values()]
    for place, (path, entry) in enumerate(entries.items()):
        if damage == "flip":
            entry[50] ^= 1
        path.write_bytes({"flip": entry, "cut": entry[:-30], "swap": neighbours[place - 1]}[damage])
    again = podium.submit(sample / "stars", **quick)
    assert (again.fitted, again.path.read_bytes()) == (ALL, content)


def test_the_documented_plugin_joins_the_stack(sample, quick, cli):
    board = podium.validate(sample / "stars", plugins=[EXAMPLE], **quick)
    assert "item-median" in [entry.name for entry in board.entries]
    assert board.change.low <= board.change.value <= board.change.high
    words = ("--plugin", EXAMPLE, "--preset", "fast", "--workdir", quick["workdir"])
    shown = cli("validate", sample / "stars", *words)[1]
    assert "your change is" in shown
    assert f"{board.before:.4f} before, {board.after:.4f} after" in shown
    assert board.before == podium.submit(sample / "stars", **quick).estimate


def test_editing_a_plugin_refits_only_what_depends_on_it(sample, quick, tmp_path):
    plugin = tmp_path / "features.py"
    plugin.write_text(EXAMPLE.read_text())
    podium.submit(sample / "stars", plugins=plugin, **quick)
    plugin.write_text(EXAMPLE.read_text().replace("min()", "max()"))
    refitted = podium.submit(sample / "stars", plugins=plugin, **quick).fitted
    assert refitted == ["features", "item-median"]


def test_a_failing_plugin_is_blamed_by_its_line(sample, quick, tmp_path):
    plugin = tmp_path / "idea.py"
    plugin.write_text("def idea(data, pairs):\n    return 1 / 0\n\nFEATURES = {'idea': idea}\n")
    with pytest.raises(InputError, match=r"idea\.py, line 2: ZeroDivisionError"):
        podium.submit(sample / "stars", plugins=plugin, **quick)


def test_dropping_a_group_that_matters_is_more_than_noise(sample, tmp_path):
    assert podium.validate(sample / "stars", without="totals", workdir=tmp_path).change.high < 0


@pytest.mark.parametrize("task", ["stars", "visits"])
def test_the_export_holds_each_training_row_with_its_fold(sample, quick, tmp_path, task):
    podium.validate(sample / task, export=tmp_path, **quick)
    splits, truth, out_of_fold, predictions = (
        pl.read_parquet(tmp_path / f"{name}.parquet")
        for name in ("splits", "truth", "out_of_fold", "predictions")
    )
    assert out_of_fold.select(splits.columns).equals(splits.sort("row_id"))
    assert predictions[:, 0].equals(truth[:, 0])
    if task == "stars":
        assert splits.drop("fold", "row_id").equals(pl.read_csv(sample / task / "yelp_train.csv"))
        assert out_of_fold.select(pl.corr("bayes", "stars")).item() > 0.4


def test_two_runs_at_once_do_not_damage_each_other(sample, quick):
    command = [sys.executable, "-m", "podium", "submit", sample / "visits", "--preset", "fast"]
    runs = [subprocess.Popen([*command, "--workdir", quick["workdir"]]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    kept = [run.path.read_bytes() for run in podium.runs(workdir=quick["workdir"]).runs]
    assert kept == [(quick["workdir"] / "bonus_submission.csv").read_bytes()] * 2


@pytest.mark.parametrize("failing_write", [1, 2, 3])
def test_a_full_disk_leaves_the_earlier_submission_whole(sample, quick, monkeypatch, failing_write):
    earlier = podium.submit(sample / "visits", cache=False, **quick).path
    content, writes = earlier.read_bytes(), []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space left"):
        podium.submit(sample / "visits", cache=False, metric="user-f1", **quick)
    assert earlier.read_bytes() == content
    assert not list(quick["workdir"].rglob("*.draft"))


def test_a_bad_output_is_refused_before_anything_is_read(copy_of, quick, tmp_path):
    folder = copy_of("stars")
    (folder / "yelp_train.csv").write_text("damaged")
    (tmp_path / "link.csv").symlink_to(folder / "user.json")
    for out, cause in [
        (folder / "yelp_test.csv", "one of the inputs"),
        (tmp_path / "link.csv", "one of the inputs"),
        (folder / "yelp_test.csv" / "out.csv", "cannot be written"),
        (folder, "cannot be written"),
        (quick["workdir"] / "runs" / "a" / "b.csv", "never overwritten"),
    ]:
        with pytest.raises(InputError, match=cause):
            podium.submit(folder, out, **quick)


def test_an_input_saved_during_a_run_is_not_cached_under_its_old_digest(
    copy_of, quick, monkeypatch
):
    folder, read = copy_of("stars"), stars.read_ratings
    train = folder / "yelp_train.csv"
    original = train.read_bytes()
    expected = podium.submit(folder, cache=False, **quick).path.read_bytes()

    def save_then_read(path):
        monkeypatch.setattr(stars, "read_ratings", read)
        pl.read_csv(train).with_columns(stars=6 - pl.col("stars")).write_csv(train)
        return read(path)

    monkeypatch.setattr(stars, "read_ratings", save_then_read)
    assert podium.submit(folder, **quick).path.read_bytes() != expected
    edited = podium.runs(workdir=quick["workdir"]).runs[-1].inputs["yelp_train.csv"]
    assert edited == hashlib.sha256(train.read_bytes()).hexdigest()
    train.write_bytes(original)
    assert podium.submit(folder, **quick).path.read_bytes() == expected
