"""A top-k competition through each command."""

import shutil
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
import pytest

import podium
from features.errors import InputError
from podium.experiments.selection import climb
from solution.settings import Range
from solution.top_k.kind import LIST_METHODS

PLUGIN = """
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Together:
    def fit(self, data, context):
        counts = data.matrix.T @ data.matrix
        return lambda queries: data.matrix[queries["user"].to_numpy()] @ counts


@dataclass(frozen=True)
class Peeking:
    def fit(self, data, context):
        rows = data.sides.encode(pl.read_csv(Path(FOLDER, "train.csv"), infer_schema=False))
        table = np.full(data.shape, np.nan)
        table[rows["user"], rows["item"]] = 1
        return lambda queries: table[queries["user"]]


def parity(data, pairs):
    return pairs.with_columns(odd=pl.col("item") % 2)
"""


def lists_in(path):
    return {user: items.split() for user, items in pl.read_csv(path, infer_schema=False).rows()}


def pairs_in(path):
    return set(pl.read_csv(path, infer_schema=False).select("user_id", "item_id").rows())


def listed(lists):
    return {(user, item) for user, items in lists.items() for item in items}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return {"workdir": tmp_path_factory.mktemp("work")}


@pytest.fixture(scope="module")
def folder(sample):
    return sample / "top-k"


@pytest.fixture(scope="module")
def submitted(folder, options):
    return podium.submit(folder, **options)


@pytest.fixture(scope="module")
def model(folder, options):
    return podium.fit(folder, **options)


def test_each_user_of_the_sample_gets_ten_known_items_that_they_lack(folder, submitted):
    lists, items = lists_in(submitted.path), pl.read_csv(folder / "items.csv")["item_id"]
    assert list(lists) == list(lists_in(folder / "sample_submission.csv"))
    assert all(len(set(own) & set(items.cast(str))) == 10 for own in lists.values())
    assert not listed(lists) & pairs_in(folder / "train.csv")
    assert podium.check(submitted.path, folder).rows == len(lists)
    assert submitted.metric == "map@10"
    assert any("a tenth as many as the log has" in note for note in submitted.notes)


def test_the_lists_beat_popularity(large_sample, quick, tmp_path):
    folder = large_sample / "top-k"
    ours = podium.submit(folder, **quick)
    popular = podium.submit(folder, tmp_path / "popular.csv", **quick, predictors="popular")
    graded = podium.score(ours.path, folder / "answers.csv", against=popular.path)
    assert graded.gains["recall@10"].low > 0


def test_the_estimate_allows_for_answers_that_crowd_a_dense_logs_lists(quick, tmp_path):
    rng, data = np.random.default_rng(0), tmp_path / "data"
    tastes = rng.normal(size=(1500, 3)) @ rng.normal(size=(3, 200))
    users, items = (tastes + rng.logistic(size=tastes.shape) > 3).nonzero()
    pairs, is_tested = pl.DataFrame({"user": users, "item": items}), rng.random(len(users)) < 0.2
    data.mkdir()
    pairs.filter(~is_tested).write_csv(data / "train.csv")
    pairs.filter(is_tested).write_csv(data / "test.csv")
    made = podium.submit(data, **quick)
    graded = podium.score(made.path, data).scores
    assert all(low < graded[name].value < high for name, (_, low, high) in made.scores.items())
    assert made.measured["map@10"] < 0.85 * graded["map@10"].value


def test_a_test_tables_items_are_never_read_but_by_score(folder, submitted, options, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "data")
    shutil.copy(folder / "answers.csv", copy / "test.csv")
    again = podium.submit(copy, tmp_path / "again.csv", **options)
    assert again.path.read_bytes() == submitted.path.read_bytes()
    by_file = podium.score(again.path, folder / "answers.csv")
    assert podium.score(again.path, copy).scores == by_file.scores


def test_new_users_get_lists_and_a_test_alone_gives_a_plain_file(copy_of, quick):
    data = copy_of("top-k")
    (data / "sample_submission.csv").unlink()
    (data / "test.csv").write_text("user_id\nstranger\n3\nstranger\n")
    path = podium.submit(data, **quick, metric="ndcg@4").path
    assert path.read_text().startswith("user_id,prediction\nstranger,")
    assert {user: len(set(own)) for user, own in lists_in(path).items()} == {"stranger": 4, "3": 4}


def test_a_validation_table_gives_the_estimate_and_then_trains(copy_of, quick):
    data = copy_of("top-k")
    shutil.copy(data / "answers.csv", data / "valid.csv")
    made = podium.submit(data, **quick)
    assert "users of the validation table" in made.basis
    assert not listed(lists_in(made.path)) & pairs_in(data / "valid.csv")


def test_with_repeats_the_lists_hold_what_users_come_back_to(tmp_path, quick):
    rng, rows = np.random.default_rng(0), 3000
    users = rng.integers(100, size=rows)
    items = np.where(rng.random(rows) < 0.6, users * 7 % 150, rng.integers(150, size=rows))
    log = pl.DataFrame({"user": users, "item": items, "timestamp": 10**9 + np.arange(rows)})
    best = podium.fit(log, repeats=True, **quick).recommend(range(100), 1)
    assert (best["item"] == best["user"] * 7 % 150).mean() > 0.95
    plain = podium.fit(log, **quick)
    assert plain.recommend(range(100)).join(log, ["user", "item"]).is_empty()
    assert any("set repeats = true" in note for note in plain.notes)


def test_a_row_labelled_zero_is_no_interaction(quick):
    rows = [(user, item, int(item != 0)) for user in range(40) for item in (0, 1 + user % 5, 9)]
    log = pl.DataFrame(rows, ["user", "item", "label"], orient="row")
    model = podium.fit(log, metric="ndcg@3", **quick)
    assert model.recommend("stranger", 1)["item"].to_list() == [9]


def test_the_model_lists_what_was_submitted_and_so_does_its_file(model, submitted, tmp_path):
    lists = lists_in(submitted.path)
    top = model.recommend([int(user) for user in lists])
    assert top.columns == ["user_id", "item_id", "rank", "score"]
    assert top["item_id"].cast(str).to_list() == [item for own in lists.values() for item in own]
    assert (model.estimate, model.interval) == (submitted.estimate, submitted.interval)
    assert model.predict(top.reverse()).tolist() == top["score"].reverse().to_list()

    loaded = podium.load(path := model.save(tmp_path / "model.podium"))
    assert loaded.recommend([int(user) for user in lists]).equals(top)
    everyone = {each.user: each for each in podium.recommend(path, all=True, top=10).lists}
    assert {u: [each.item for each in everyone[u].recommendations] for u in lists} == lists


def test_a_list_may_be_longer_than_the_candidates(model, folder):
    had = {item for user, item in pairs_in(folder / "train.csv") if user == "3"}
    everything = model.recommend(3, 10_000)["item_id"].cast(str)
    assert sorted([*everything, *had], key=int) == [
        str(n + 1) for n in range(len(everything) + len(had))
    ]
    assert len(everything) > 100
    assert model.recommend([]).is_empty()


def test_validate_ranks_the_retrievers_and_exports_ids(folder, submitted, options, tmp_path):
    board = podium.validate(folder, tmp_path, **options)
    names = {"stack", "contrastive", "als", "graph", "item-knn", "content", "popular"}
    assert {entry.name for entry in board.entries} == names
    assert board.entries[0].score.value == submitted.estimate
    truth, candidates, splits, predictions = (
        pl.read_parquet(tmp_path / f"{name}.parquet")
        for name in ("truth", "out_of_fold", "splits", "predictions")
    )
    pair = ["user_id", "item_id"]
    assert {*truth[pair].rows()} <= pairs_in(folder / "train.csv") - {*splits[pair].rows()}
    assert candidates.filter("answer").join(splits, [*pair, "fold"], "anti").is_empty()
    assert set(predictions.columns) == {"user_id", "row_id", *names}


def test_the_report_has_the_parts_that_lists_need(folder, options):
    page = podium.report(folder, **options).path.read_text()
    for part in ("candidates hold", "of the catalogue", "The head is", "baseline (popular)"):
        assert part in page


def test_tuning_searches_the_retrievers_and_the_reranker(large_sample, quick):
    named = {"predictors": "graph,popular", "stacker": "lightgbm"}
    tuned = podium.tune(large_sample / "top-k", trials=4, **quick, **named)
    assert {search.model for search in tuned.searches} == {"graph", "popular", "lightgbm"}
    assert tuned.trials == 4
    assert max(tuned.checked.values()) == tuned.checked[tuned.winner]


def test_init_describes_the_folder_as_it_was_read(copy_of, quick):
    data = copy_of("top-k")
    before = podium.submit(data, **quick).path.read_bytes()
    assert 'metric = "map@10"\nholdout = "latest"\nrepeats = false' in podium.init(data).text
    assert podium.submit(data, **quick).path.read_bytes() == before


def test_a_plugin_adds_a_retriever_and_features_but_may_not_peek(folder, quick, tmp_path):
    def plugin(name, ending):
        (path := tmp_path / name).write_text(f"FOLDER = {str(folder)!r}\n{PLUGIN}\n{ending}")
        return path

    honest = plugin("honest.py", 'PREDICTORS, FEATURES = {"mine": Together()}, {"odd": parity}')
    board = podium.validate(folder, **quick, plugins=honest)
    assert "mine" in [entry.name for entry in board.entries]
    assert board.change
    assert not board.leak
    with pytest.raises(InputError, match="likely leak"):
        podium.submit(folder, **quick, plugins=plugin("peek.py", 'PREDICTORS = {"a": Peeking()}'))


def test_a_rating_folder_ranks_its_top_list_methods(sample, quick):
    board = podium.validate(sample / "ratings", **quick, metric="ndcg@10")
    assert {entry.name for entry in board.entries} == {"stack", "graph", *LIST_METHODS}
    with pytest.raises(InputError, match="asks for ratings"):
        podium.submit(sample / "ratings", **quick, metric="ndcg@10")


def test_score_takes_lists_in_any_spelling_and_counts_a_repeat_once(tmp_path):
    files = {
        "truth.csv": "user,items\n1,a b\n2,c\n",
        "pairs.csv": "user,item,rank\n2,c,2\n2,x,1\n1,a,1\n1,a,2\n",
        "lists.csv": "user,items\n1,\"['a', 'a']\"\n2,\"['x', 'c']\"\n3,[]\n",
        "short.csv": "user,items\n1,a b\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for name in ("pairs.csv", "lists.csv"):
        scores = podium.score(tmp_path / name, tmp_path / "truth.csv").scores
        assert (scores["map@2"].value, scores["recall@2"].value) == (0.5, 0.75)
    assert podium.score(tmp_path / "short.csv", tmp_path / "truth.csv").misses == 1


def test_ratings_that_end_in_a_time_or_have_a_rank_are_no_lists(tmp_path):
    (truth := tmp_path / "truth.csv").write_text(
        "user,item,rating,date\n1,2,4,2018-05-29 17:30:00\n"
    )
    (file := tmp_path / "mine.csv").write_text("user,item,rank,prediction\n1,2,1,3.5\n")
    assert podium.score(file, truth).scores["rmse"].value == 0.5


def test_a_rating_folder_gives_a_top_k_model_under_its_own_names(sample, quick):
    model = podium.fit(sample / "ratings", **quick, metric="recall@5", predictors="graph")
    top, rated = model.recommend(range(1, 50), 5), pl.read_csv(sample / "ratings/train.csv")
    assert len(top) == 49 * 5
    assert top.join(rated, ["userId", "movieId"]).is_empty()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"metric": "recall@11"}, "the lists hold 10 items"),
        ({"metric": "rmse"}, "choose from: map@10, ndcg@10, recall@10"),
        ({"task": "ratings"}, "holds top-k, not ratings"),
    ],
)
def test_bad_requests(folder, quick, given, message):
    with pytest.raises(InputError, match=message):
        podium.submit(folder, **quick, **given)


def test_a_sample_with_empty_lists_needs_a_metric(copy_of, quick):
    (data := copy_of("top-k")).joinpath("sample_submission.csv").write_text("user_id,items\n3,\n")
    with pytest.raises(InputError, match="its lists are empty"):
        podium.submit(data, **quick)
    assert len(lists_in(podium.submit(data, **quick, metric="map@7").path)["3"]) == 7


@dataclass(frozen=True)
class Hill:
    x: Annotated[int, Range(0, 9)] = 2
    y: Annotated[int, Range(0, 9)] = 2


def test_a_climb_moves_each_setting_for_as_long_as_that_gains():
    steps, tried = climb(Hill(), {"x": range(10), "y": range(10)}), []
    asked = next(steps)
    try:
        while True:
            tried += asked
            asked = steps.send([20 - abs(each.x - 6) - abs(each.y - 1) for each in asked])
    except StopIteration as top:
        found = top.value
    assert found == Hill(6, 1)
    assert len(tried) == len(set(tried)) == 10
