"""`recommend` and `similar` on Yelp folders: dense references, paper cases, planted answers."""

import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import podium
from podium import InputError
from podium.cli.app import app
from solution.top_k.kind import LIST_METHODS

SMALL = [[0, 0, 0, 1, 1], [1, 0, 0, 1, 1], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]]
SMALL_NAMES = ["Twin", "Twin", "Oak", '"Salt, Inc"', "Elm\u2019s"]


def write_matrix(folder, rows, names=None):
    np.savetxt(folder / "user-business.csv", rows, fmt="%d", delimiter=",")
    if names:
        (folder / "business.csv").write_text("\n".join(names), encoding="utf-8")
    return folder


def listed(result):
    return [each.business for each in result.recommendations]


@pytest.fixture
def small(tmp_path):
    return write_matrix(tmp_path, SMALL, SMALL_NAMES)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Even users go to bakeries, which are good, and odd ones to garages. Colour means nothing."""
    folder, rng = tmp_path_factory.mktemp("town"), np.random.default_rng(0)
    profiles = [
        {
            "business_id": f"b{n:02}",
            "name": f"Shop {n}",
            "stars": 2.0 if n % 2 else 4.5,
            "categories": ["Garages" if n % 2 else "Bakeries", "Red" if n % 4 < 2 else "Blue"],
        }
        for n in range(64)
    ]
    pl.DataFrame(profiles).write_ndjson(folder / "business.json")
    rows = [
        (f"u{user}", f"b{2 * n + user % 2:02}", 5, f"2020-01-0{day + 1}")
        for user in range(80)
        for day, n in enumerate(rng.choice(30, 6, replace=False))
    ]
    rows += [("grump", "b00", 1, "2020-01-01"), ("mixed", "b00", 1, "2020-01-01")]
    rows += [("mixed", "b01", 5, "2020-01-02")]
    schema = ["user_id", "business_id", "stars", "date"]
    pl.DataFrame(rows, schema, orient="row").write_csv(folder / "review.csv")
    return folder


def cosines(rows, row):
    return rows @ row / (np.linalg.norm(rows, axis=1) * np.linalg.norm(row)).clip(1e-30)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("method", ["user-user", "item-item", "svd"])
def test_the_cornell_parts_match_their_dense_formulas(tmp_path, method, full):
    matrix = (np.random.default_rng(1).random((70, 40)) < 0.2).astype(float)
    matrix[3, 4:16], matrix[3, 6], matrix[9] = 0, 1, 0
    write_matrix(tmp_path, matrix)
    visible = np.arange(40) if full else np.r_[:4, 16:40]
    if not full:
        matrix[3, 6] = 0
    columns = (matrix if full else np.delete(matrix, 3, axis=0)).T
    left, values, right = np.linalg.svd(matrix)
    expected = {
        "user-user": cosines(matrix[:, visible], matrix[3, visible]) @ matrix,
        "item-item": sum(cosines(columns, columns[own]) for own in np.flatnonzero(matrix[3])),
        "svd": left[3, :10] * values[:10] @ right[:10],
    }[method]
    order = sorted({*range(4, 16)} - {6}, key=lambda column: -expected[column])

    result = podium.recommend(tmp_path, 4, method=method, among="5-16", full_cosine=full, top=12)
    assert listed(result) == [column + 1 for column in order]
    assert [s.score for s in result.recommendations] == pytest.approx(expected[order], abs=1e-10)
    assert "Left out 1 of columns 5-16" in result.notes[0]


def test_a_case_worked_on_paper_with_a_tie(small):
    result = podium.recommend(small, 1, method="user-user", among="1-3")
    assert [(s.business, s.name) for s in result.recommendations] == [
        (1, "Twin"),
        (2, "Twin"),
        (3, "Oak"),
    ]
    assert [s.score for s in result.recommendations] == pytest.approx([1, 0.5**0.5, 0.5**0.5])
    assert result.recommendations[1].reason == "goes with Salt, Inc"


def test_the_reason_starts_with_the_largest_part(small):
    first = podium.recommend(small, 1, method="item-item").recommendations[0]
    assert first.score == pytest.approx(1 + 0.5**0.5)
    assert first.reason == "goes with Elm\u2019s; Salt, Inc"


def test_als_works_on_a_tiny_folder(small):
    first = podium.recommend(small, 1).recommendations[0]
    assert (first.business, first.score > 0.05) == (1, True)


def test_no_history_gives_the_popular_unless_a_method_is_named(small):
    result = podium.recommend(small, 4)
    assert (result.method, listed(result)) == ("popular", [4, 5, 1, 2, 3])
    assert listed(podium.recommend(small, 4, method="user-user")) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("liked", ["4,5", [4, 5], ["salt, inc", "Elm's"], '"Salt, Inc", 5'])
def test_liked_takes_columns_and_names(small, liked):
    result = podium.recommend(small, liked=liked, method="user-user")
    assert (result.user, listed(result)) == (None, [1, 2, 3])
    assert result.recommendations[0].score == pytest.approx(2 / 6**0.5)


@pytest.mark.parametrize("method", ["als", "user-user", "item-item", "svd", "content"])
def test_each_method_finds_the_planted_taste(town, method):
    for user in (0, 1):
        result = podium.recommend(town, f"u{user}", method=method, top=3)
        assert [int(business[1:]) % 2 for business in listed(result)] == [user] * 3


@pytest.mark.parametrize("method", [*LIST_METHODS, "bias"])
def test_never_a_rated_business_nor_the_held_out_one(town, method):
    rated = set(pl.read_csv(town / "review.csv").filter(user_id="u0")["business_id"])
    suggested = listed(podium.recommend(town, "u0", method=method, top=100))
    assert len(suggested) >= 54
    assert not rated & set(suggested)


def test_never_a_validation_or_test_pair(tmp_path):
    (tmp_path / "yelp_train.csv").write_text("user_id,business_id,stars\nu,a,5\nv,a,4\nv,e,4\n")
    (tmp_path / "yelp_val.csv").write_text("user_id,business_id,stars\nu,b,1\n")
    (tmp_path / "yelp_test.csv").write_text("user_id,business_id\nu,c\n")
    (tmp_path / "review_train.json").write_text('{"user_id": "u", "business_id": "d"}\n')
    assert listed(podium.recommend(tmp_path, "u")) == ["e"]


def test_a_low_rating_is_no_reason(town):
    reasons = {s.reason for s in podium.recommend(town, "mixed").recommendations}
    assert reasons == {"goes with Shop 1"}
    assert podium.recommend(town, "grump").method == "popular"


def test_a_business_that_nobody_rated_is_matched_by_its_traits(town):
    result = podium.recommend(town, liked="Shop 62", top=2)
    assert (result.method, listed(result)) == ("content", ["b02", "b06"])
    assert result.recommendations[0].reason == "shares Bakeries; Blue"


def test_explore_trades_score_for_the_less_popular(sample):
    matrix = np.loadtxt(sample / "visits" / "user-business.csv", delimiter=",")
    usual, bold = (podium.recommend(sample / "visits", 1, explore=e) for e in (False, True))
    usual_columns, bold_columns = (matrix.T[np.array(listed(r)) - 1] for r in (usual, bold))
    own = matrix.T[matrix[0] > 0]

    def likeness(columns):
        return np.mean([cosines(own, column).max() for column in columns])

    assert len(set(listed(bold))) == 5
    assert bold_columns.sum() < usual_columns.sum()
    assert likeness(bold_columns) < likeness(usual_columns)
    assert all(each.score > 0 for each in bold.recommendations)


def test_a_registered_predictor_is_a_method(sample, town):
    def scores(method):
        result = podium.recommend(sample / "visits", 2, method=method, among="1-100")
        return {each.business: each.score for each in result.recommendations}

    assert scores("predictor:item-item") == pytest.approx(scores("item-item"), rel=1e-4)
    stars = [each.score for each in podium.recommend(town, "u0", method="bias").recommendations]
    assert 4.5 < stars[-1] <= stars[0] <= 5


def test_a_predictor_gives_the_reasons_of_the_item_cosine(sample):
    def reasons(method):
        result = podium.recommend(sample / "visits", 2, method=method, among="1-100", top=100)
        return {each.business: each.reason for each in result.recommendations}

    assert reasons("ease") == reasons("item-item")


def test_similar_weighs_the_traits_that_predict_stars(town):
    result = podium.similar(town, "shop 0", top=100)
    assert result.weights["Bakeries"] > 3 * result.weights["Red"]
    assert len(result.similar) == 47
    reasons = [each.reason for each in result.similar]
    assert reasons == ["shares Bakeries; Red"] * 15 + ["shares Bakeries"] * 16 + ["shares Red"] * 16
    assert result.similar[0].score == pytest.approx(1)
    assert (result.cluster.name, result.cluster.size) == ("Bakeries / Red", 16)


def test_similar_in_a_matrix_goes_by_visitors(small):
    result = podium.similar(small, 5)
    assert (result.space, [each.business for each in result.similar]) == ("visitors", [4, 1])
    assert [each.score for each in result.similar] == pytest.approx([2 / 6**0.5, 0.5**0.5])
    assert "Elm\u2019s" in result.cluster.name


def test_an_ambiguous_name_lists_the_candidates(small):
    with pytest.raises(InputError, match=r"2 businesses .*\n  1  'Twin'\n  2  'Twin'"):
        podium.similar(small, "twin")


@pytest.mark.parametrize("method", [name for name in LIST_METHODS if name != "content"])
@pytest.mark.parametrize("rows", [[[0]], [[0, 0], [0, 0]], [[1, 0]], [[1, 1], [1, 1]]])
def test_degenerate_matrices(tmp_path, rows, method):
    write_matrix(tmp_path, rows)
    result = podium.recommend(tmp_path, 1, method=method, explore=True, top=1)
    assert len(result.recommendations) == (0 in rows[0])
    assert all(np.isfinite(each.score) for each in result.recommendations)
    assert len(podium.similar(tmp_path, 1).similar) == (rows[0] == [1, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "name a user"),
        ({"user": 0}, "count from 1 to 4"),
        ({"user": "\udcff"}, "no user"),
        ({"liked": "6"}, "count from 1 to 5"),
        ({"liked": "Sal"}, "4  'Salt, Inc'"),
        ({"liked": [""]}, "no business"),
        ({"user": 1, "top": 0}, "at least 1"),
        ({"user": 1, "among": "0-3"}, "within 1-5"),
        ({"user": 1, "among": "3-2"}, "within 1-5"),
        ({"user": 1, "among": "1-6"}, "within 1-5"),
        ({"user": 1, "among": "all"}, "FIRST-LAST"),
        ({"user": 1, "method": "best"}, "choose from: als, .*ease"),
        ({"user": 1, "method": "content"}, "needs business profiles"),
        ({"user": 1, "method": "ease"}, "--among"),
    ],
)
def test_bad_requests(small, arguments, message):
    with pytest.raises(InputError, match=message):
        podium.recommend(small, **arguments)


def test_names_must_match_the_columns(tmp_path):
    with pytest.raises(InputError, match=r"has 4 names, but user-business\.csv has 5 columns"):
        podium.recommend(write_matrix(tmp_path, SMALL, SMALL_NAMES[:4]), 1)


def test_the_command_line_prints_names_as_text(tmp_path):
    write_matrix(tmp_path, SMALL, ["[bold]A\x1b[2J", *SMALL_NAMES[1:]])
    for command in (["recommend", "--user", "1"], ["similar", "--business", "4"]):
        printed = CliRunner().invoke(app, [*command, str(tmp_path)]).stdout
        assert "[bold]A\\x1b[2J" in printed
        assert "\x1b" not in printed
    printed = CliRunner().invoke(app, ["recommend", str(tmp_path), "--liked", "5", "--json"]).stdout
    first = json.loads(printed)["recommendations"][0]
    assert (first["business"], set(first)) == (4, {"business", "name", "score", "reason"})
