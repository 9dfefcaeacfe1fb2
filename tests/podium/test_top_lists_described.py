"""`recommend` and `similar` on a competition that is no course's, and on a saved model."""

import json
import re
import shutil
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

import podium
from podium import InputError
from solution.ratings.bayes.model import Bayes
from solution.top_k.kind import LIST_METHODS

YELP_WORDS = re.compile("star|business|visit|review", re.IGNORECASE)
AWKWARD = "<b>$x$ [bold]\x1b"


@pytest.fixture(scope="module")
def films(sample, tmp_path_factory):
    folder = shutil.copytree(sample / "ratings", tmp_path_factory.mktemp("data") / "films")
    movies = pl.read_csv(folder / "movies.csv")
    movies.with_columns(title=pl.format(f"{AWKWARD}{{}}", "movieId")).write_csv(
        folder / "movies.csv"
    )
    return folder


@pytest.fixture(scope="module")
def model(films, tmp_path_factory):
    return podium.fit(films, preset="fast", workdir=tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    return model.save(tmp_path_factory.mktemp("saved") / "films.podium")


@pytest.fixture(scope="module")
def jokes(tmp_path_factory):
    """No side table. From -10 to 10, even users like the even jokes and odd ones the odd."""
    folder, rng = tmp_path_factory.mktemp("jokes"), np.random.default_rng(0)
    user, joke = (rng.random((30, 20)) < 0.6).nonzero()
    rating = np.where(user % 2 == joke % 2, 1, -1) * rng.uniform(0.5, 10, len(user)).round(2)
    pl.DataFrame({"userId": user, "itemId": joke, "rating": rating}).write_csv(folder / "train.csv")
    return folder


def listed(result):
    return [each.item for each in result.recommendations]


@pytest.mark.parametrize("method", [*LIST_METHODS, "bias", "model"])
def test_every_method_lists_new_items_and_a_saved_model_agrees(films, saved, method):
    pairs = [pl.read_csv(films / name).filter(userId=2) for name in ("train.csv", "test.csv")]
    seen = {str(film) for table in pairs for film in table["movieId"]}
    result = podium.recommend(saved, 2, method=method, top=1000)
    assert set(listed(result)) == set(map(str, pl.read_csv(films / "movies.csv")["movieId"])) - seen
    if method != "model":
        assert listed(podium.recommend(films, 2, method=method)) == listed(result)[:5]


def test_a_saved_model_lists_what_it_would_in_python(model, saved, cli):
    status, out, _ = cli("recommend", saved, "--user", 3, "--user", 2, "--json")
    lists, expected = json.loads(out)["lists"], model.recommend([3, 2], k=5)
    assert status == 0
    assert [(each["user"], each["method"]) for each in lists] == [("3", "model"), ("2", "model")]
    entries = [entry for each in lists for entry in each["recommendations"]]
    assert set(entries[0]) == {"item", "name", "score", "reason"}
    assert [entry["item"] for entry in entries] == list(map(str, expected["movieId"]))
    assert [entry["score"] for entry in entries] == pytest.approx(expected["score"].to_list())


def test_a_saved_member_is_not_refitted(saved):
    with patch.object(Bayes, "fit", side_effect=AssertionError("refitted")):
        first = podium.recommend(saved, 2, method="bayes").recommendations[0]
    assert 3.5 < first.score <= 5


def test_liked_items_make_a_history_but_teach_a_predictor_nothing(saved):
    assert podium.recommend(saved, liked=f"{AWKWARD}7").method == "als"
    first, *rest = listed(podium.recommend(saved, 2))
    result = podium.recommend(saved, 2, liked=first, method="model", top=4)
    assert listed(result) == rest
    assert "does not learn from --liked" in result.notes[0]


@pytest.mark.parametrize("method", ["als", "svd", "user-user", "item-item"])
def test_all_gives_each_user_their_own_list(jokes, cli, method):
    out = cli("recommend", jokes, "--all", "--top", 1, "--method", method, "--json")[1]
    firsts = {e["user"]: e["recommendations"][0]["item"] for e in json.loads(out)["lists"]}
    assert set(firsts) == set(map(str, range(30)))
    assert [firsts["7"]] == listed(podium.recommend(jokes, 7, method=method, top=1))
    assert np.mean([int(user) % 2 == int(joke) % 2 for user, joke in firsts.items()]) > 0.8


def test_without_an_item_table_items_go_by_their_ids_and_fans(jokes, cli):
    result = podium.similar(jokes, item=4)
    assert (result.item, result.space) == ("4", "fans")
    assert [int(each.item) % 2 for each in result.similar] == [0] * 5
    out = cli("similar", jokes, "--item", 4)[1]
    assert out.split()[:8] == ["Like", "item", "4,", "by", "fans:", "Item", "Score", "Reason"]
    assert not YELP_WORDS.findall(out + cli("recommend", jokes, "--liked", "1,3")[1])


def test_similar_is_the_same_by_either_flag_and_from_a_saved_model(films, saved, cli):
    result = json.loads(cli("similar", films, "--item", 7, "--json")[1])
    assert result == json.loads(cli("similar", saved, "--business", 7, "--json")[1])
    assert (result["item"], result["space"], "business" in result) == ("7", "content", False)
    genres = dict(pl.read_csv(films / "movies.csv").select("movieId", "genres").rows())
    assert genres[int(result["similar"][0]["item"])] == genres[7]


def test_titles_stay_text_in_a_notebook_and_in_the_terminal(films, cli):
    for result, tables in (podium.recommend(films, [2, 3]), 2), (podium.similar(films, item=7), 1):
        html = result._repr_html_()
        assert html.count("<table><thead><tr><th>Item</th><th>Name</th>") == tables
        assert "&lt;b&gt;<span>$</span>x<span>$</span> [bold]\\x1b" in html
        assert "<b>" not in html
    out = cli("recommend", films, "--user", 2)[1]
    assert "<b>$x$ [bold]\\x1b" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("jokes", {"user": 1, "all": True}, "--all lists every user"),
        ("jokes", {"user": [1, 99]}, "there is no user '99'"),
        ("jokes", {"liked": 99}, "there is no item '99'"),
        ("jokes", {"user": 1, "method": "content"}, "needs item profiles"),
        ("jokes", {"user": 1, "plugins": "mine.py"}, "cannot be read"),
        ("saved", {"user": 2, "task": "stars"}, "are for a folder"),
        ("saved", {"user": 2, "method": "best"}, "choose from: model, als"),
        ("saved", {"liked": 7, "method": "model"}, "needs a --user"),
    ],
)
def test_bad_requests(request, source, arguments, message):
    with pytest.raises(InputError, match=message):
        podium.recommend(request.getfixturevalue(source), **arguments)


def test_a_missing_source_may_have_been_a_model(tmp_path):
    with pytest.raises(InputError, match="no such saved model"):
        podium.similar(tmp_path / "films.podium", item=1)
