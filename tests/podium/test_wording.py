"""What a first reading must get right."""

import shutil
from importlib.metadata import version

import pytest

import podium
from podium.display.phrases import comparison
from podium.experiments.leaderboard import Entry, as_table
from validation.intervals import Estimate


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (
            Estimate(-0.0004, -0.001, 0.0002),
            "0.0004 worse (95% interval from 0.0010 worse to 0.0002 better): within noise",
        ),
        (
            Estimate(-2, -3, -1),
            "2.0000 worse (95% interval from 1.0000 to 3.0000 worse): more than noise",
        ),
        (Estimate(0, 0, 0), "no different"),
        (Estimate(0.02), "0.0200 better (no interval): too few users to tell it from noise"),
    ],
)
def test_a_comparison_has_no_sign(gain, words):
    assert comparison(gain) == words


def test_a_predictor_that_beats_the_stack_is_called_better():
    entry = Entry("mine", Estimate(0.9), Estimate(-0.0374, -0.05, -0.02), 1.0, 0)
    assert as_table([entry], "rmse").cells()[0][2] == "0.0374 better, more than noise"


def test_the_stack_is_named_for_what_it_did(large_sample, copy_of, quick):
    assert podium.submit(large_sample / "stars", **quick).stack.startswith("XGBoost, correcting a")
    train = (folder := copy_of("stars")) / "yelp_train.csv"
    train.write_text("".join(train.read_text().splitlines(keepends=True)[:300]))
    assert podium.submit(folder, **quick).stack.startswith("a weighted mean of bayes (")


def test_a_search_that_finds_nothing_says_so(sample, cli, tmp_path):
    words = ("--predictors", "bias", "--trials", 1, "--workdir", tmp_path)
    out = cli("tune", sample / "stars", *words)[1]
    assert "No trial beat the defaults." in out
    assert "0.0000" not in out


def test_a_message_of_several_lines_is_shown_as_lines(copy_of, cli):
    names = (folder := copy_of("visits")) / "business.csv"
    names.write_text("Twin\n" * len(names.read_text(encoding="utf-8").splitlines()))
    error = cli("similar", folder, "--business", "Twin")[2]
    assert error.splitlines()[1].split() == ["1", "'Twin'"]


def test_version(cli):
    assert cli("--version")[:2] == (0, f"podium {version('podium')}\n")


def test_replacing_another_folders_submission_is_said(sample, quick, tmp_path):
    def notes(folder):
        result = podium.submit(folder, predictors="bias", **quick)
        return [note for note in result.notes if "replaced" in note]

    first, second = sample / "stars", shutil.copytree(sample / "stars", tmp_path / "other")
    assert notes(first) == notes(first) == []
    assert str(first) in notes(second)[0]
    assert notes(second) == []
    assert str(second) in notes(first)[0]
