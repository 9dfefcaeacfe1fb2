"""A competitor's own features and models: as objects, over raw fields, and with a verdict each."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError
from podium.competitions import detect
from podium.execution.plugins import load_plugins
from podium.experiments.configuration import make_pipeline
from podium.options import Options
from solution.pipeline import FeatureTable

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TASKS = ["stars", "visits", "top-k"]


class Ridge:
    """As scikit-learn's, it takes no missing value."""

    def fit(self, table, labels):
        assert np.isfinite(table).all()
        self.centre, self.spread, self.mean = table.mean(0), table.std(0) + 1e-6, labels.mean()
        table = self.scaled(table)
        self.weights = np.linalg.solve(
            table.T @ table + 300 * np.eye(table.shape[1]), table.T @ (labels - self.mean)
        )

    def scaled(self, table):
        return ((table - self.centre) / self.spread).astype(float).clip(-5, 5)

    def predict(self, table):
        return self.mean + self.scaled(table) @ self.weights


class Shares:
    """A classifier that knows only how common each class is."""

    random_state = None

    def get_params(self):
        return {"random_state": self.random_state}

    def set_params(self, random_state):
        self.random_state = random_state

    def fit(self, table, classes):
        assert self.random_state == 7
        self.shares = np.bincount(classes) / len(classes)

    def predict(self, table):
        raise AssertionError("its probabilities say more")

    def predict_proba(self, table):
        return np.tile(self.shares, (len(table), 1))


@dataclass(frozen=True)
class Constant:
    value: float

    def fit(self, data, context):
        width = data.target.shape[1:] if not hasattr(data, "matrix") else data.shape[1:]
        return lambda queries: np.full((queries.shape[0], *width), self.value)


def harshness(data, pairs):
    return data.known.group_by("user").agg(lowest=pl.min("rating"))


def scores(board):
    return {entry.name: entry.score.value for entry in board.entries}


def seen_by_plugins(folder, **options):
    options = Options.of(features=harshness, **options)
    return detect(folder, options).split(folder, options).train


@pytest.mark.parametrize(
    ("task", "baseline", "sign"),
    [("stars", "bias", -1), ("visits", "user-user", 1), ("top-k", "popular", 1)],
)
def test_an_estimator_learns_from_the_features(large_sample, quick, task, baseline, sign):
    own = [baseline, {"ridge": podium.Estimator(Ridge())}]
    board = podium.validate(large_sample / task, predictors=own, stacker="blend", **quick)
    assert sign * (scores(board)["ridge"] - scores(board)[baseline]) > 0


def test_a_classifier_gets_the_seed_and_gives_the_expected_level(sample, quick):
    folder, model = sample / "stars", Shares()
    own = [podium.Estimator(model)]
    result = podium.submit(folder, predictors=own, stacker="blend", seed=7, **quick)
    mean = pl.read_csv(folder / "yelp_train.csv")["stars"].mean()
    assert pl.read_csv(result.path)[:, -1].to_numpy() == pytest.approx(mean, abs=0.01)
    assert vars(model) == {}


def test_a_model_that_fails_or_is_not_wrapped_is_named(sample, quick):
    with pytest.raises(InputError, match=r"inside podium\.Estimator"):
        podium.validate(sample / "stars", predictors={"mine": Ridge()}, **quick)
    with pytest.raises(InputError, match="Shares failed with AssertionError"):
        podium.validate(sample / "stars", predictors=[podium.Estimator(Shares())], **quick)
    with pytest.raises(TypeError, match="fit and predict"):
        podium.Estimator(Ridge)


def test_a_dictionary_joins_the_preset_and_a_list_replaces_it(sample, quick):
    def lineup(predictors):
        return list(podium.submit(sample / "stars", predictors=predictors, **quick).weights)

    assert lineup({"mine": Constant(3)}) == ["bayes", "bias", "mine"]
    assert lineup(["bias", Constant(3)]) == ["bias", "constant"]


def test_an_object_is_never_answered_from_the_cache_but_podiums_fits_are(sample, quick):
    level = {"now": 2.0}

    @dataclass(frozen=True)
    class Global:
        def fit(self, data, context):
            return lambda pairs: [level["now"]] * len(pairs)

    podium.submit(sample / "stars", **quick)
    for level["now"] in (2.0, 4.0):
        result = podium.submit(sample / "stars", predictors=[Global()], stacker="blend", **quick)
        assert set(pl.read_csv(result.path)[:, -1]) == {level["now"]}
    assert "bayes" not in podium.submit(sample / "stars", features=[harshness], **quick).fitted


def test_settings_as_a_dictionary_are_those_of_a_file(sample, quick, tmp_path):
    def content(settings):
        options = {"predictors": "bias", "settings": settings, **quick}
        return podium.submit(sample / "stars", **options).path.read_bytes()

    (file := tmp_path / "mine.toml").write_text("[bias]\nuser_shrinkage = 50.0")
    assert content({"bias": {"user_shrinkage": np.float32(50)}}) == content(file) != content(None)
    assert content({"bias": {"user_shrinkage": 2}}) != content(file)
    with pytest.raises(InputError, match="no model 'bais'"):
        content({"bais": {}})


def test_a_saved_model_wants_its_objects_again(sample, quick, tmp_path):
    own = {"features": [harshness], "predictors": {"ridge": podium.Estimator(Ridge())}}
    model = podium.fit(sample / "stars", **own, **quick)
    path, pairs = model.save(tmp_path / "model"), pl.read_csv(sample / "stars" / "yelp_test.csv")
    with pytest.raises(InputError, match="your own harshness, ridge"):
        podium.load(path)
    np.testing.assert_allclose(podium.load(path, **own).predict(pairs), model.predict(pairs), 1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_a_predictor_with_no_answer_at_all_is_an_error(sample, quick, task):
    own = {"predictors": {"blank": Constant(np.nan)}}
    with pytest.raises(InputError, match="'blank' answered NaN for all"):
        podium.submit(sample / task, **own, **quick)
    among = {"among": "1-100"} if task == "visits" else {}
    with pytest.raises(InputError, match="'blank' answered NaN for all"):
        podium.recommend(sample / task, all=True, **own, **among)


def test_raw_fields_are_in_the_order_of_the_codes(copy_of):
    folder = copy_of("stars")
    rows = [json.loads(line) for line in (folder / "business.json").read_text().splitlines()]
    rows[-1]["rare"], rows[3]["item"] = {"a": [1]}, "x"
    lines = (json.dumps({**row, "own": f"00{row['business_id']}"}) for row in reversed(rows))
    (folder / "business.json").write_text("\n".join(lines))
    data = seen_by_plugins(folder)
    raw, ids = data.raw("item"), data.sides.items["item_id"]
    assert raw["item"].to_list() == list(range(len(ids)))
    assert (raw["own"] == "00" + ids).all()
    assert raw["own"].count() == data.sides.items["has_profile"].sum()
    assert {"rare", "item_", "stars"} <= set(raw.columns)
    assert data.raw("tip")["text"].count() == len(data.sides.tips)
    with pytest.raises(InputError, match="no side table 'review'"):
        data.raw("review")


@pytest.mark.parametrize(
    ("task", "options"), [("last-review", {}), ("stars", {"profile_totals": False})]
)
def test_raw_fields_withhold_what_the_side_tables_do(sample, task, options):
    data = seen_by_plugins(sample / task, **options)
    totals = [*data.raw("user")["average_stars", "review_count"], data.raw("item")["stars"]]
    assert not any(column.count() for column in totals)
    assert sorted(data.raw("tip")["day"]) == sorted(data.sides.tips["day"])
    codes = data.raw("user")["fans"].is_not_null().arg_true().head(2).to_numpy()
    hidden = data.sides.anonymous("user", codes).raw["user"][codes]
    assert (hidden["fans"].count(), hidden["user"].to_list()) == (0, codes.tolist())


def test_a_total_is_withheld_under_its_tables_name_too(copy_of):
    path = (folder := copy_of("last-review")) / "business.json"
    path.write_bytes(path.read_bytes().replace(b'"stars"', b'"business_stars"'))
    assert not seen_by_plugins(folder).raw("item")["business_stars"].count()


def test_an_edit_to_a_raw_field_refits_the_plugin(copy_of, quick, tmp_path):
    folder = copy_of("stars")
    (plugin := tmp_path / "own.py").write_text(
        "FEATURES = {'own': lambda data, pairs: data.raw('item').select('item', 'address')}"
    )
    podium.submit(folder, plugins=plugin, **quick)
    (folder / "business.json").write_text(
        (folder / "business.json").read_text().replace('"address":"', '"address":"x')
    )
    assert podium.submit(folder, plugins=plugin, **quick).fitted == ["features"]


def test_a_labels_numbers_do_not_depend_on_the_batch(sample):
    def parity(data, pairs):
        return pairs.select("item", rating=(pl.col("item") % 2).cast(str)).unique()

    options = Options.of(features=parity)
    data, competition = seen_by_plugins(sample / "stars"), detect(sample / "stars", options)
    context = make_pipeline(competition, options, load_plugins(options)).context("features")
    describe, pairs = FeatureTable().fit(data, context), data.unlabelled
    together, alone = describe(pairs), describe(pairs[5])
    own = [name for name in together if name.startswith("parity.")]
    assert {name: together[name][5] for name in own} == {name: alone[name][0] for name in own}
    user, item = pairs.row(5)
    alike = data.known.filter(pl.col("item") % 2 == item % 2)
    assert alone["parity.rating.count"] == len(alike)
    assert alone["parity.rating.user_count"] == len(alike.filter(user=user))
    assert alone[f"parity.rating.is {item % 2}"] == 1


@pytest.mark.parametrize("task", ["ratings", "visits", "top-k"])
def test_text_categories_serve_every_kind(sample, quick, tmp_path, task):
    def initial(data, queries):
        return data.raw("item").select("item", initial=pl.nth(1).str.head(1).cast(pl.Categorical))

    board = podium.validate(sample / task, tmp_path, features=[initial], **quick)
    assert list(board.verdicts) == ["initial"]
    assert "initial.initial.count" in pl.read_parquet_schema(tmp_path / "features.parquet")


def test_three_groups_get_three_verdicts(tmp_path, cli):
    rng, size = np.random.default_rng(0), 12_000
    users, items, words = (
        rng.integers(300, size=size),
        rng.integers(600, size=size),
        rng.random(600),
    )
    ratings = 3 + np.where((words[items] > 0.5) == (users % 2 == 0), 1, -1) * (
        rng.random(size) < 0.6
    )
    table = pl.DataFrame({"user": users, "item": items, "rating": ratings})
    (folder := tmp_path / "data").mkdir()
    table.write_csv(folder / "train.csv")
    notes = [f"{'red' if word > 0.5 else 'blue'} {n}" for n, word in enumerate(words)]
    pl.DataFrame({"item": range(600), "note": notes}).write_csv(folder / "items.csv")
    (plugin := tmp_path / "ideas.py").write_text(
        "import polars as pl\n"
        "FEATURES = {\n"
        "  'colour': lambda d, p: d.raw('item').select('item', pl.col('note').str.head(3)),\n"
        "  'noise': lambda d, p: p.with_columns(noise=p.hash_rows() % 9),\n"
        "  'flat': lambda d, p: p.with_columns(flat=1),\n"
        "}"
    )
    options = {"plugins": plugin, "predictors": "bias", "workdir": tmp_path, "preset": "fast"}
    board = podium.validate(folder, **options)
    assert board.leak is None
    assert list(board.verdicts) == ["colour", "noise", "flat"]
    assert board.verdicts["colour"].low > 0.05
    assert all(abs(board.verdicts[name].value) < 0.02 for name in ("noise", "flat"))


def test_the_manuals_plugin_runs_and_recommends(sample, cli, tmp_path):
    plugin, folder = EXAMPLES / "features.py", sample / "stars"
    words = (
        "--plugin",
        plugin,
        "--plugin",
        EXAMPLES / "raw_fields.py",
        "--preset",
        "fast",
        "--workdir",
        tmp_path,
        "--no-cache",
    )
    out = cli("validate", folder, *words)[1]
    assert all(name in out for name in ("harshness", "street", "shouting", "with only the rest"))
    train = pl.read_csv(folder / "yelp_train.csv")
    medians = dict(train.group_by("business_id").agg(pl.median("stars")).rows())
    listed = podium.recommend(folder, train["user_id"][0], plugins=plugin)
    assert listed.method == "item-median"
    assert all(each.score == medians[each.business] == 5 for each in listed.recommendations)


@pytest.mark.parametrize("task", ["visits", "top-k"])
def test_recommend_takes_an_estimator(sample, task):
    own = {"predictors": {"ridge": podium.Estimator(Ridge())}}
    asked = {"user": 4, "among": "1-100"} if task == "visits" else {"user": None, "all": True}
    listed = podium.recommend(sample / task, **asked, **own)
    first = listed if task == "visits" else listed.lists[0]
    assert (first.method, len(first.recommendations)) == ("ridge", 5)
    with pytest.raises(InputError, match="name the --method"):
        podium.recommend(sample / task, **asked, features=[harshness])


def test_the_manual_shows_its_examples_whole_and_every_yelp_column(sample):
    manual = "".join(page.read_text(encoding="utf-8") for page in EXAMPLES.parent.glob("*.md"))
    assert all(example.read_text() in manual for example in EXAMPLES.glob("*.py"))
    page, data = (EXAMPLES.parent / "plugins.md").read_text(), seen_by_plugins(sample / "stars")
    tables = [data.known, *(v for v in vars(data.sides).values() if isinstance(v, pl.DataFrame))]
    assert {name for table in tables for name in table.columns if f"`{name}`" not in page} == set()
