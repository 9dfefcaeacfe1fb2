"""What earlier releases stored opens whole.

`stored/format_1.tar.xz` has generated data, and the work folder that commit 0f48d73 wrote for it
with `submit` and `tune --trials 12`, both under the `fast` preset. `stored/format_1.podium` is a
model of generated, dated ratings with an item table, and `format_1_top_k.podium` one of the
generated top-k competition.
"""

import json
import tarfile
import tomllib
from pathlib import Path

import pytest

import podium
from podium.store.studies import read_trials

STORED = Path(__file__).with_name("stored")


# The predictors of that release's `fast` preset, where today's differ.
LINEUPS = {"visits": {"predictors": "ease-weighted,user-user,item-item,svd"}}


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(STORED / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "data", tmp_path / "work"


def test_runs_open_with_every_field(stored):
    records = [json.loads(path.read_text()) for path in sorted(stored[1].glob("runs/*/*.json"))]
    listed = podium.runs(workdir=stored[1])
    assert (len(listed.runs), listed.notes) == (3, [])
    for run, record in zip(listed.runs, records, strict=True):
        fields = record.keys() - {"format"}
        assert {name: getattr(run, name) for name in fields} == {n: record[n] for n in fields}
        assert run.path.stat().st_size


@pytest.mark.parametrize("task", ["stars", "visits"])
def test_tuned_settings_are_found_and_used(stored, task):
    data, work = stored
    (path,) = work.glob(f"tuned/{task}*.toml")
    tables = {k: v for k, v in tomllib.loads(path.read_text()).items() if isinstance(v, dict)}
    wanted = {f"{model}.{n}": v for model, table in tables.items() for n, v in table.items()}
    result = podium.submit(data / task, preset="fast", workdir=work, **LINEUPS.get(task, {}))
    assert len(wanted) >= 3
    assert wanted.items() <= result.settings.items()


@pytest.mark.parametrize("task", ["stars", "last-review", "visits"])
def test_a_study_carries_on_from_its_trials(stored, task):
    data, work = stored
    (study,) = work.glob(f"tuned/{task}*.sqlite")
    earlier = read_trials(study)
    options = {"preset": "fast", "workdir": work, **LINEUPS.get(task, {})}
    tuning = podium.tune(data / task, trials=12, **options)
    assert (tuning.study, tuning.trials, read_trials(study)) == (study, 12, earlier)
    assert podium.tune(data / task, trials=14, **options).trials == 14
    assert read_trials(study)[:12] == earlier


def test_a_saved_model_predicts_what_it_did():
    model = podium.load(STORED / "format_1.podium")
    pairs = {"user": [0, 1, 999], "item": [5, 999, 7], "time": [10**9] * 3}
    assert model.predict(pairs).tolist() == pytest.approx([3.5077, 3.1707, 3.4758], abs=1e-3)
    assert model.estimate == pytest.approx(0.6971, abs=1e-4)


def test_a_saved_top_k_model_lists_what_it_did():
    top = podium.load(STORED / "format_1_top_k.podium").recommend([3, 4], 3)
    assert top["item_id"].to_list() == [108, 99, 107, 62, 15, 108]
    assert top["score"].to_list() == pytest.approx(
        [0.135, 0.135, 0.123, 0.046, 0.044, 0.043], abs=5e-3
    )


def test_settings_of_a_predictor_that_left_the_preset_are_named(stored):
    data, work = stored
    (path,) = work.glob("tuned/visits*.toml")
    path.write_text("[svd]\nrank = 5\n")
    notes = podium.submit(data / "visits", preset="fast", workdir=work).notes
    assert "Its settings of 'svd' wait for a run that has that model." in notes
