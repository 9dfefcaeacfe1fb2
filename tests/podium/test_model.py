"""A fitted model: from folders and frames, saved, loaded, and on the command line."""

import inspect
import json
import zipfile
from importlib.resources import files
from pathlib import Path

import narwhals
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import podium
from podium import InputError

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "features.py"
QUICK = {"preset": "fast", "cache": False}


@pytest.fixture(scope="module")
def tables(sample):
    return {path.stem: pl.read_csv(path) for path in (sample / "ratings").glob("*.csv")}


@pytest.fixture(scope="module")
def model(tables):
    sides = {"users": tables["users"], "items": tables["movies"]}
    return podium.fit(tables["train"], unlabelled=tables["test"], **sides, **QUICK)


def test_frames_a_folder_and_submit_agree(sample, tables, model, quick):
    from_folder = podium.fit(sample / "ratings", **quick)
    submitted = podium.submit(sample / "ratings", **quick)
    assert model.estimate == from_folder.estimate == submitted.estimate
    assert model.interval == from_folder.interval == submitted.interval
    for each in (model, from_folder):
        handed_in = pl.read_csv(submitted.path)["rating"]
        np.testing.assert_allclose(each.predict(tables["test"]), handed_in, atol=1e-4)
    assert model.leaderboard["model"].to_list() == ["stack", "bayes", "bias"]


def test_columns_can_be_named_and_frames_can_be_any_that_narwhals_takes(tables):
    odd = tables["train"].rename({"userId": "a", "movieId": "b", "rating": "c", "timestamp": "d"})
    named = podium.fit(narwhals.from_native(odd), user="a", item="b", rating="c", time="d", **QUICK)
    usual = podium.fit(tables["train"], **QUICK)
    np.testing.assert_array_equal(named.predict(odd[:50]), usual.predict(tables["train"][:50]))
    assert named.recommend(1, k=1).columns == ["a", "b", "rank", "score"]


def test_unknown_ids_repeats_and_no_rows_are_fine(model):
    pairs = pl.DataFrame({"userId": [1, 10**9, 1, 10**9], "movieId": [10**9, 1, 10**9, 10**9]})
    values = model.predict(pairs)
    assert values[0] == values[2]
    assert ((values > 1) & (values < 5)).all()
    assert model.predict(pairs.clear()).shape == (0,)


def test_recommendations_are_the_best_predictions_among_unseen_items(model, tables):
    user, seen = (
        tables["train"]["userId"][0],
        pl.concat([tables[n] for n in ("train", "test")], how="diagonal"),
    )
    top = model.recommend([user, 10**9], k=3)
    assert top.schema["movieId"] == tables["train"].schema["movieId"]
    assert top.select("userId", "rank").rows() == [(u, r) for u in (user, 10**9) for r in (1, 2, 3)]
    unseen = tables["movies"].join(seen.filter(userId=user), "movieId", "anti")
    best = np.sort(model.predict(unseen.select("movieId", userId=user)))[::-1]
    np.testing.assert_allclose(top["score"][:3], best[:3], atol=1e-5)


@settings(max_examples=8)
@given(
    seed=st.integers(0, 99),
    rows=st.sampled_from([12, 200, 3500]),
    levels=st.sampled_from([[0, 1], [0.5, 1, 2.5, 5], range(1, 101), np.linspace(-10, 10, 999)]),
    text=st.booleans(),
    dated=st.booleans(),
    options=st.sampled_from(
        [{}, {"metric": "mae"}, {"stacker": "switch"}, {"predictors": "als,lightgbm,item-cosine"}]
    ),
)
def test_a_saved_model_predicts_what_it_did(
    tmp_path_factory, seed, rows, levels, text, dated, options
):
    rng = np.random.default_rng(seed)
    ids = pl.DataFrame({side: rng.integers(150, size=rows + 40) for side in ("user", "item")})
    pairs = ids.cast(pl.String) if text else ids
    if dated:
        pairs = pairs.with_columns(timestamp=rng.integers(10**9, 11 * 10**8, len(pairs)))
    items = pairs.select("item").unique(maintain_order=True).with_row_index("size")
    train = pairs[:rows].with_columns(rating=rng.choice(levels, rows))
    model = podium.fit(train, items=items, unlabelled=pairs[-20:], **QUICK, **options)
    loaded = podium.load(model.save(tmp_path_factory.mktemp("saved") / "model.podium"))
    np.testing.assert_array_equal(loaded.predict(pairs), model.predict(pairs))
    assert loaded.recommend(pairs["user"][:3]).equals(model.recommend(pairs["user"][:3]))
    assert (loaded.estimate, loaded.interval) == (model.estimate, model.interval)


@pytest.mark.parametrize("task", ["stars", "last-review"])
def test_a_yelp_model_is_saved_with_its_tables_and_loads_without_a_refit(
    sample, tmp_path, monkeypatch, task
):
    model, pairs = podium.fit(sample / task, **QUICK), pl.read_csv(sample / "stars/yelp_test.csv")
    path = model.save(tmp_path / "model.podium")
    for member in model.fitted.pipeline.predictors.values():
        monkeypatch.delattr(type(member), "fit")
    np.testing.assert_array_equal(podium.load(path).predict(pairs), model.predict(pairs))
    kinds = {Path(name).suffix for name in zipfile.ZipFile(path).namelist()}
    assert kinds <= {"", ".json", ".npy", ".arrow", ".bytes"}


def test_pairs_that_the_totals_may_not_cover_do_as_well_as_without_totals(large_sample, tmp_path):
    source = large_sample / "stars"
    for name in ("yelp_train.csv", "yelp_test.csv", "user.json", "business.json"):
        (tmp_path / name).symlink_to(source / name)
    undeclared = pl.read_csv(source / "yelp_val.csv")
    errors = [
        podium.fit(tmp_path, profile_totals=on, **QUICK).predict(undeclared) - undeclared["stars"]
        for on in (True, False)
    ]
    assert np.mean(np.square(errors[0].to_numpy())) < np.mean(np.square(errors[1].to_numpy()))


@pytest.mark.parametrize("dropped", [[], ["time"]])
def test_undeclared_pairs_get_the_mood_of_their_users_day(dropped):
    rng = np.random.default_rng(0)
    users, items = rng.integers(300, size=(2, 9000))
    moods = rng.normal(size=300)[users] + rng.normal(size=9000) / 2
    ratings = pl.DataFrame({"user": users, "item": items, "rating": moods})
    ratings = ratings.with_columns(time=10**9 + pl.col("user") * 10**6)
    train, test = ratings[:-1000], ratings[-1000:].drop(dropped)
    declared, undeclared = (
        np.std(podium.fit(train, unlabelled=told, **QUICK).predict(test) - moods[-1000:])
        for told in (test, None)
    )
    assert undeclared < declared + 0.02


def test_a_plugin_must_be_named_again(tables, tmp_path):
    model = podium.fit(tables["train"], plugins=EXAMPLE, **QUICK)
    path = model.save(tmp_path / "model.podium")
    with pytest.raises(InputError, match=r"plug-in features\.py; name that file again"):
        podium.load(path)
    loaded = podium.load(path, plugins=EXAMPLE)
    np.testing.assert_array_equal(loaded.predict(tables["test"]), model.predict(tables["test"]))


def test_a_damaged_or_newer_file_is_named(model, tmp_path):
    path = model.save(tmp_path / "model.podium")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="is damaged"):
        podium.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("podium-format", "99")
    with pytest.raises(InputError, match="has format 99"):
        podium.load(path)


def test_the_command_line_fits_and_predicts(sample, model, tables, tmp_path, cli):
    saved, out, folder = tmp_path / "m.podium", tmp_path / "out.csv", sample / "ratings"
    words = ("--preset", "fast", "--workdir", tmp_path, "--out", saved, "--json")
    assert json.loads(cli("fit", folder, *words)[1])["estimate"] == model.estimate
    assert cli("predict", saved, folder / "test.csv", "--out", out)[0] == 0
    written = pl.read_csv(out)
    assert written["Id"].equals(tables["test"]["Id"])
    np.testing.assert_allclose(written["prediction"], model.predict(tables["test"]), atol=1e-4)
    assert cli("predict", saved, folder / "test.csv", "--out", saved)[0] == 2


def test_mae_is_a_metric_to_aim_at(large_sample, quick):
    mean, median = (
        podium.submit(large_sample / "stars", metric=m, **quick) for m in ("rmse", "mae")
    )
    assert median.estimate < mean.scores["mae"][0] - 0.01


def test_a_model_shows_as_a_table_in_a_notebook(model):
    assert all(
        words in model._repr_html_() for words in ("<table", "bayes", f"{model.estimate:.4f}")
    )


@pytest.mark.parametrize("name", ["fit", "submit", "validate", "tune", "report", "bundle"])
def test_signatures_name_their_options_and_help_explains_them(name):
    function = getattr(podium, name)
    parameters = inspect.signature(function).parameters
    assert "preset" in parameters
    assert all(option in function.__doc__ for option in parameters.keys() - {"data"})
    assert files("podium").joinpath("py.typed").is_file()


def test_an_option_that_a_command_does_not_use_is_an_error(sample):
    for call in (
        lambda: podium.tune(sample / "stars", with_val=True),
        lambda: podium.recommend(sample / "stars", "u", preset="fast"),
        lambda: podium.check("file.csv", sample / "stars", seed=1),
        lambda: podium.submit(sample / "stars", sead=1),
    ):
        with pytest.raises(TypeError, match="unexpected keyword"):
            call()
    with pytest.raises(InputError, match="`user` is for frames"):
        podium.fit(sample / "ratings", user="userId")


def test_the_best_preset_is_saved_whole_and_loads_without_a_refit(
    sample, tables, tmp_path, monkeypatch
):
    (brief := tmp_path / "brief.toml").write_text(
        "[bayes]\nsweeps = 10\n[history]\nepochs = 1\n[lightgbm-bayes]\nrounds = 10\n"
        "[xgboost]\nbags = 1\nlearning_rate = 0.3\n"
    )
    options = {"preset": "best", "settings": brief, "workdir": tmp_path}
    fitted = podium.fit(sample / "ratings", **options)
    learners = ("bayes", "history", "lightgbm-bayes", "svd")
    assert {*learners} < {*fitted.leaderboard["model"]}
    expected = fitted.predict(tables["test"])
    for name in learners:
        monkeypatch.delattr(type(fitted.fitted.pipeline.predictors[name]), "fit")
    from_cache = podium.fit(sample / "ratings", **options)
    for each in (fitted, from_cache):
        loaded = podium.load(each.save(tmp_path / "best.podium"))
        np.testing.assert_allclose(loaded.predict(tables["test"]), expected, atol=1e-5)


@pytest.mark.parametrize("seconds", [True, False], ids=["times", "dates"])
def test_the_time_of_day_is_used_where_the_files_have_it(seconds):
    rng = np.random.default_rng(0)
    sitting = np.repeat(np.arange(600), 6)
    rows = pl.DataFrame(
        {
            "user": sitting // 10,
            "item": np.concatenate([rng.permutation(60) for _ in range(60)]),
            "time": 10**9 + sitting % 10 * 3600 * seconds,
            "rating": (3 + rng.normal(0, 1, 600)[sitting]).round().clip(1, 5),
        }
    ).sample(fraction=1, shuffle=True, seed=0)
    model = podium.fit(rows[500:], **QUICK)
    error = np.sqrt(np.mean((model.predict(rows[:500]) - rows["rating"][:500].to_numpy()) ** 2))
    assert (error < 0.4) if seconds else (error > 0.8)
    assert np.isfinite(model.predict(rows[:5].drop("time"))).all()


def test_a_plugin_that_wraps_a_predictor_of_podiums_is_refitted_on_loading(tables, tmp_path):
    (plugin := tmp_path / "wrapped.py").write_text(
        "from dataclasses import dataclass\n"
        "from solution.ratings.boosted import BoostedRatings\n"
        "@dataclass(frozen=True)\n"
        "class Wrapped:\n"
        "    def fit(self, data, context):\n"
        "        return BoostedRatings(rounds=10).fit(data, context)\n"
        "PREDICTORS = {'wrapped': Wrapped()}\n"
    )
    options = {"plugins": plugin, "predictors": "wrapped", "stacker": "blend"}
    fitted = podium.fit(tables["train"], **options, **QUICK)
    loaded = podium.load(fitted.save(tmp_path / "wrapped.podium"), plugins=[plugin])
    np.testing.assert_array_equal(loaded.predict(tables["test"]), fitted.predict(tables["test"]))
