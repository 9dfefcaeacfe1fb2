import json
import signal
import subprocess
import sys
import time
import tomllib
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import podium
from podium import InputError
from podium.competitions import COMPETITIONS
from podium.store.studies import read_trials
from podium.tuning.holdouts import Holdouts

POOR = {"user_shrinkage": 100.0, "business_shrinkage": 100.0}
TUNABLE = """
from dataclasses import dataclass
from typing import Annotated
from podium import Range

@dataclass(frozen=True)
class Level:
    level: Annotated[float, Range(1.0, 5.0)] = 1.0

    def fit(self, data, context):
        return lambda pairs: [self.level] * len(pairs)

PREDICTORS = {"level": Level()}
"""


@pytest.fixture
def light(quick):
    return quick | {"predictors": "bias", "stacker": "blend"}


@pytest.fixture
def poor_defaults(monkeypatch):
    predictors = COMPETITIONS["stars"].kind.predictors
    monkeypatch.setitem(predictors, "bias", replace(predictors["bias"], **POOR))


@pytest.mark.parametrize("task", ["visits", "stars", "last-review", "ratings"])
def test_every_model_with_settings_is_tuned_from_its_defaults(sample, quick, cli, tmp_path, task):
    words = ("--trials", 5, "--preset", "fast", "--workdir", quick["workdir"])
    result = json.loads(cli("tune", sample / task, *words, "--json")[1])
    searched = (
        ["ease-weighted", "ease-popularity", "blend"]
        if task == "visits"
        else ["bayes", "bias", "xgboost"]
    )
    assert [search["model"] for search in result["searches"]] == searched
    assert result["trials"] == 5
    first = {t.model: t.settings for t in reversed(read_trials(Path(result["study"])))}
    defaults = podium.submit(sample / task, **quick | {"workdir": tmp_path}).settings
    assert all(defaults[f"{m}.{n}"] == value for m in searched for n, value in first[m].items())
    assert "on the search rows" in cli("tune", sample / task, *words)[1]


@pytest.mark.usefixtures("poor_defaults")
def test_tuning_recovers_from_poor_defaults_and_later_runs_say_so(sample, copy_of, light):
    folder = sample / "stars"
    before = podium.submit(folder, **light)
    tuning = podium.tune(folder, trials=20, **light)
    assert tuning.adopted
    after = podium.submit(folder, **light)
    assert after.estimate < before.estimate - 0.03
    assert f"Using the settings in {tuning.path}." in after.notes
    assert f"Using the settings in {tuning.path}." in podium.validate(folder, **light).notes

    other = copy_of("stars")
    pl.read_csv(other / "yelp_train.csv")[1:].write_csv(other / "yelp_train.csv")
    elsewhere = podium.submit(other, **light)
    assert elsewhere.settings["bias.user_shrinkage"] == POOR["user_shrinkage"]
    assert "tuned on other data" in elsewhere.notes[-1]
    assert "tuned on other data" in podium.submit(other, settings=tuning.path, **light).notes[-1]


@pytest.mark.usefixtures("poor_defaults")
def test_a_poor_edit_is_replaced_and_kept(sample, light):
    path = podium.tune(sample / "stars", trials=8, **light).path
    edited = "[bias]\nuser_shrinkage = 99\n"
    path.write_text(edited)
    assert podium.submit(sample / "stars", **light).settings["bias.user_shrinkage"] == 99
    assert podium.tune(sample / "stars", trials=9, **light).winner == "tuned"
    assert [kept.read_text() for kept in path.parent.glob("*.old")] == [edited]


@pytest.mark.usefixtures("poor_defaults")
def test_settings_stay_with_the_preset_that_they_were_tuned_under(sample, light):
    assert podium.tune(sample / "stars", trials=8, **light).adopted
    full = podium.submit(sample / "stars", **light | {"preset": "full"})
    assert full.settings["bias.user_shrinkage"] == POOR["user_shrinkage"]
    assert "another metric or preset" in full.notes[-1]


@pytest.mark.usefixtures("poor_defaults")
def test_a_stored_setting_is_kept_though_it_equals_the_presets(sample, light):
    path = podium.tune(sample / "stars", trials=1, **light).path
    path.write_text("[bayes]\nrank = 4\n")
    assert podium.tune(sample / "stars", trials=8, **light).adopted
    assert tomllib.loads(path.read_text())["bayes"] == {"rank": 4}


def test_a_side_table_that_is_added_later_starts_a_new_search(copy_of, light):
    folder = copy_of("stars")
    aside = (folder / "user.json").rename(folder.parent / "user.json")
    study = podium.tune(folder, trials=2, **light).study
    aside.rename(folder / "user.json")
    assert podium.tune(folder, trials=2, **light).trials == 2
    assert len(read_trials(study)) == 4


def test_a_plugins_adopted_settings_wait_for_the_plugin(sample, light, tmp_path):
    (tmp_path / "level.py").write_text(TUNABLE)
    plugged = light | {"plugins": tmp_path / "level.py", "predictors": "level"}
    tuning = podium.tune(sample / "stars", trials=6, **plugged)
    assert podium.submit(sample / "stars", **plugged).settings["level.level"] > 1
    for named in ({}, {"settings": tuning.path}):
        assert "wait for a plug-in" in podium.submit(sample / "stars", **light, **named).notes[-1]


def test_settings_that_only_win_the_search_are_not_adopted(sample, light, monkeypatch):
    def misleading(self, models):
        return [model.user_shrinkage + model.business_shrinkage for _, model in models]

    monkeypatch.setattr(Holdouts, "judge_predictors", misleading)
    tuning = podium.tune(sample / "stars", trials=10, **light)
    assert tuning.searches[0].settings
    assert (tuning.winner, tuning.path.exists()) == ("defaults", False)


def test_tuning_never_sees_the_validation_stars(copy_of, light, tmp_path):
    folder = copy_of("stars")
    before = podium.tune(folder, trials=6, **light)
    pl.read_csv(folder / "yelp_val.csv").with_columns(stars=1).write_csv(folder / "yelp_val.csv")
    after = podium.tune(folder, trials=6, **light | {"workdir": tmp_path / "other"})
    assert (after.searches, after.checked) == (before.searches, before.checked)


def test_minutes_alone_end_a_search(sample, light):
    assert podium.tune(sample / "stars", minutes=1e-9, **light).trials == 0


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_search_carries_on_and_loses_no_trial(sample, light, stop):
    words = [word for name, value in light.items() for word in (f"--{name}", value)]
    # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
    script = "from signal import *; signal(SIGINT, default_int_handler); import podium.__main__"
    command = [sys.executable, "-c", script, "tune", sample / "stars", "--trials", "9999", *words]

    def trials():
        return [t for path in light["workdir"].glob("tuned/*.sqlite") for t in read_trials(path)]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while len(trials()) < 4:
            assert process.poll() is None
            time.sleep(0.05)
        with pytest.raises(InputError, match="another `podium tune`"):
            podium.tune(sample / "stars", **light)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    finished = trials()
    assert podium.tune(sample / "stars", len(finished) + 3, **light).trials == len(finished) + 3
    assert trials()[: len(finished)] == finished


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[bias\n", "not valid TOML"),
        ("[bais]\nx = 1\n", "no model 'bais'"),
        ("[bias]\nshrink = 1\n", "no setting 'shrink'"),
        ("[bias]\nuser_shrinkage = -1\n", "must be a number from 0.5 to 100"),
        ("format = 3\n", "has format 3"),
    ],
)
def test_a_faulty_settings_file_is_refused_with_the_cause(sample, light, tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml: .*{cause}"):
        podium.submit(sample / "stars", settings=tmp_path / "mine.toml", **light)
