"""The builders of a Yelp folder, on frames small enough to work out by hand."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from features.builders.assemble import build_features
from features.dataset import Dataset
from features.words import with_words
from features.yelp.builders import YELP_BUILDERS
from features.yelp.fields import BUSINESS_SCHEMA, FIVE_STARS, USER_SCHEMA
from features.yelp.sides import YelpSides

CODES = {"user": pl.Int32, "item": pl.Int32, "day": pl.Int32}
KNOWN = [(0, 0, 10, 5.0), (0, 1, 30, 3.0), (1, 0, 10, 1.0), (1, 2, 50, 2.0), (2, 2, 70, 4.0)]


def data_with(users=None, businesses=None, tips=(), **tables):
    """User 0 is asked about business 2 on day 31."""

    def profiles(columns, schema):
        given = pl.DataFrame({"has_profile": [True] * 3, **(columns or {})})
        return pl.concat([pl.DataFrame(schema=schema), given], how="diagonal_relaxed")

    blank = YelpSides(profiles(users, USER_SCHEMA), profiles(businesses, BUSINESS_SCHEMA))
    filled = {
        name: pl.DataFrame(rows, getattr(blank, name).schema, orient="row")
        for name, rows in tables.items()
    }
    written = pl.DataFrame(list(tips), CODES | {"likes": pl.Int32, "text": pl.String}, orient="row")
    return Dataset(
        pl.DataFrame(KNOWN, CODES | {"rating": pl.Float64}, orient="row"),
        pl.DataFrame([(0, 2, 31)], CODES, orient="row"),
        YelpSides.of(users=blank.users, items=blank.items, tips=with_words(written), **filled),
        FIVE_STARS,
    )


def features(group, data, prefix=""):
    columns = build_features({group: YELP_BUILDERS[group]}, data, data.unlabelled, data.unlabelled)
    return {
        name.removeprefix(f"{group}.").removeprefix(prefix).removesuffix(".value"): values[0]
        for name, values in columns.items()
    }


def test_a_held_out_row_takes_no_part_in_its_own_features():
    data = data_with(
        {"review_count": [4.0] * 3, "average_stars": [3.0] * 3},
        {"name": ["Pie Hut"] * 3, "city": ["Newtown"] * 3},
        tips=[(0, 0, 1, 0, "tasty"), (1, 0, 1, 0, "tasty enough")],
        friends=[(0, 1), (1, 0)],
        categories=[(0, "Pies"), (1, "Pies")],
    )
    changed = replace(data, known=data.known.with_columns(rating=pl.Series([1.0, 3, 1, 2, 4])))
    for group in YELP_BUILDERS:
        first, second = (features(group, d.hold_out(np.array([0]))) for d in (data, changed))
        np.testing.assert_equal(first, second)


def test_totals_give_the_mean_of_the_ratings_not_known():
    users = {"review_count": [4.0] * 3, "average_stars": [3.0] * 3}
    found = features("totals", data_with(users))
    assert (found["user_unseen_mean"], found["user_elsewhere"]) == ((12 - 8) / 2, 1)


def test_friends_ratings_of_the_business_count():
    data = data_with(friends=[(0, 1)])
    found = features("friends", data, "user.friends.")
    assert found["familiarity"] == 1
    assert found["taste"] == pytest.approx(data.residuals["residual"][3] / 3)


def test_a_chain_is_known_by_its_name_in_any_capitals():
    data = data_with(businesses={"name": ["Pie Hut", "Other", "PIE HUT"]})
    found = features("chain", data, "item.chain.")
    assert (found["size"], found["familiarity"]) == (2, 1)
    assert found["taste"] == pytest.approx(data.residuals["residual"][0] / 3)


def test_category_taste_comes_from_businesses_that_share_one():
    data = data_with(categories=[(0, 'Pies "[hot]"'), (1, "Broth"), (2, 'Pies "[hot]"')])
    found = features("categories", data, "item.categories.")
    assert (found["familiarity"], found['is Pies "[hot]"'], found["is Broth"]) == (1, 1, 0)


def test_distance_is_from_the_users_usual_area():
    places = {"latitude": [10.0, 10.0, 11.0], "longitude": [5.0] * 3}
    assert features("place", data_with(businesses=places))["kilometres"] == pytest.approx(111.2)


def test_hours_run_past_midnight():
    found = features("hours", data_with(hours=[(2, 0, 18.0, 2.0), (2, 6, 0.0, 0.0)]), "item.")
    assert (found["weekly_hours"], found["open_weekend_days"]) == (8 + 24, 1)


def test_checkins_and_photos_are_counted():
    data = data_with(
        checkins=[(2, 5, 20, 3), (2, 0, 8, 1)], photos=[(2, "food", 2), (2, "menu", 1)]
    )
    found = features("checkins", data, "item.")
    assert (found["checkins"], found["weekend_checkins"]) == (4, 0.75)
    assert found["checkins_from_8h"] == pytest.approx(1 / (4 + 5))
    found = features("photos", data, "item.")
    assert (found["photos"], found["food_photos"]) == (3, 2)


@pytest.mark.parametrize(("tip", "sign"), [("so tasty", 1), ("not tasty", -1)])
def test_the_lexicon_learns_words_from_rated_tips(tip, sign):
    tips = [(0, 0, 1, 0, "Tasty!"), (1, 0, 1, 0, "Not tasty."), (0, 2, 30, 0, tip)]
    assert np.sign(features("lexicon", data_with(tips=tips))["own"]) == sign


def test_a_tip_from_the_pairs_day_on_is_not_its_own():
    tips = [(0, 2, day, 0, "fine") for day in (30, 31, 32)]
    assert features("tips", data_with(tips=tips))["own"] == 1


def test_a_users_tips_go_from_their_first_held_out_day_on():
    data = data_with(tips=[(user, 1, day, 0, "fine") for user in (0, 1) for day in (30, 31, None)])
    kept = data.sides.before(data.unlabelled).tips.select("user", "day").rows()
    assert kept == [(0, 30), (1, 30), (1, 31), (1, None)]
