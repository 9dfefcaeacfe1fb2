"""The rating builders, on frames small enough to work out by hand."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.builders.assemble import build_features
from features.builders.groups import RATING_BUILDERS
from features.dataset import Dataset
from features.errors import InputError
from features.sides import BUSINESS_SCHEMA, USER_SCHEMA, Sides
from features.words import with_words

CODES = {"user": pl.Int32, "business": pl.Int32, "day": pl.Int32}
KNOWN = [(0, 0, 10, 5.0), (0, 1, 30, 3.0), (1, 0, 10, 1.0), (1, 2, 50, 2.0), (2, 2, 70, 4.0)]


def data_with(users=None, businesses=None, asked=((0, 2, 31),), **tables):
    def profiles(columns, schema):
        given = pl.DataFrame({"has_profile": [True] * 3, **(columns or {})})
        return pl.concat([pl.DataFrame(schema=schema), given], how="diagonal_relaxed")

    sides = Sides(profiles(users, USER_SCHEMA), profiles(businesses, BUSINESS_SCHEMA))
    filled = {
        name: pl.DataFrame(rows, getattr(sides, name).schema, orient="row")
        for name, rows in tables.items()
    }
    sides = replace(sides, **filled)
    return Dataset(
        pl.DataFrame(KNOWN, CODES | {"stars": pl.Float64}, orient="row"),
        pl.DataFrame(list(asked), CODES, orient="row"),
        replace(sides, tips=with_words(sides.tips)),
    )


def features(group, data, builder=None):
    builders = {group: builder or RATING_BUILDERS[group]}
    columns = build_features(builders, data, data.unlabelled, data.unlabelled)
    return {name.removeprefix(f"{group}."): values[0] for name, values in columns.items()}


def test_statistics_describe_both_sides():
    found = features("statistics", data_with())
    assert (found["user_count"], found["user_mean"], found["user_share_of_5"]) == (2, 4, 0.5)
    assert (found["business_count"], found["business_mean"]) == (2, 3)


def test_a_held_out_row_takes_no_part_in_its_own_features():
    data = data_with()
    changed = replace(data, known=data.known.with_columns(stars=pl.Series([1.0, 3, 1, 2, 4])))
    for group in RATING_BUILDERS:
        first, second = (features(group, d.hold_out(np.array([0]))) for d in (data, changed))
        np.testing.assert_equal(first, second)


def test_totals_give_the_mean_of_the_ratings_not_known():
    users = {"review_count": [4.0] * 3, "average_stars": [3.0] * 3}
    found = features("totals", data_with(users))
    assert (found["user_unseen_mean"], found["user_elsewhere"]) == ((12 - 8) / 2, 1)


def test_residuals_decay_with_the_days_apart_both_ways():
    data = data_with(asked=[(0, 2, 20), (1, 1, 11)])
    found, residuals = features("time", data), data.residuals["residual"]
    weight = math.exp(-10 / 20)
    assert found["user_weight_20"] == pytest.approx(2 * weight)
    assert found["user_residual_20"] == pytest.approx(
        weight * residuals[:2].sum() / (2 * weight + 1)
    )
    assert (found["since_previous"], found["until_next"], found["previous_stars"]) == (10, 10, 5)


def test_friends_ratings_of_the_business_count():
    data = data_with(friends=[(0, 1)])
    found = features("friends", data)
    assert found["raters"] == 1
    assert found["residual"] == pytest.approx(data.residuals["residual"][3] / 3)


def test_a_chain_is_known_by_its_name_in_any_capitals():
    data = data_with(businesses={"name": ["Pie Hut", "Other", "PIE HUT"]})
    found = features("chain", data)
    assert (found["size"], found["familiarity"]) == (2, 1)
    assert found["taste"] == pytest.approx(data.residuals["residual"][0] / 3)


def test_category_taste_comes_from_businesses_that_share_one():
    data = data_with(categories=[(0, 'Pies "[hot]"'), (1, "Broth"), (2, 'Pies "[hot]"')])
    found = features("categories", data)
    assert (found["familiarity"], found['is Pies "[hot]"'], found["is Broth"]) == (1, 1, 0)


def test_distance_is_from_the_users_usual_area():
    places = {"latitude": [10.0, 10.0, 11.0], "longitude": [5.0] * 3}
    assert features("place", data_with(businesses=places))["kilometres"] == pytest.approx(111.2)


def test_hours_run_past_midnight():
    found = features("hours", data_with(hours=[(2, 0, 18.0, 2.0), (2, 6, 0.0, 0.0)]))
    assert (found["weekly"], found["weekend_days"]) == (8 + 24, 1)


def test_checkins_and_photos_are_counted():
    data = data_with(
        checkins=[(2, 5, 20, 3), (2, 0, 8, 1)], photos=[(2, "food", 2), (2, "menu", 1)]
    )
    found = features("checkins", data)
    assert (found["count"], found["weekend"], found["from_6h"]) == (4, 0.75, 0.25)
    assert (features("photos", data)["count"], features("photos", data)["food"]) == (3, 2)


@pytest.mark.parametrize(("tip", "sign"), [("so tasty", 1), ("not tasty", -1)])
def test_the_lexicon_learns_words_from_rated_tips(tip, sign):
    tips = [(0, 0, 1, 0, "Tasty!"), (1, 0, 1, 0, "Not tasty."), (0, 2, 30, 0, tip)]
    assert np.sign(features("lexicon", data_with(tips=tips))["own"]) == sign


def test_a_tip_from_the_pairs_day_on_is_not_its_own():
    tips = [(0, 2, day, 0, "fine") for day in (30, 31, 32)]
    assert features("tips", data_with(tips=tips))["own"] == 1


@pytest.mark.parametrize(
    ("builder", "cause"),
    [
        (lambda data, pairs: data.known.select("user", "stars"), "one row for each"),
        (lambda data, pairs: pairs.with_columns(label=pl.lit("a")), "not a number"),
        (lambda data, pairs: [1], "Polars DataFrame"),
    ],
)
def test_a_builders_mistake_is_named(builder, cause):
    with pytest.raises(InputError, match=cause):
        features("mine", data_with(), builder)
