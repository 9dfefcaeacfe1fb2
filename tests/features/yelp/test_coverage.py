import numpy as np
import polars as pl
import pytest

from features.yelp.coverage import why_not_covered

USERS, ITEMS = 1500, 100
RNG = np.random.default_rng(0)
USER_BIAS, ITEM_BIAS = RNG.normal(0, 0.3, USERS), RNG.normal(0, 0.8, ITEMS)


def drawn(rows):
    users, items = np.divmod(RNG.permutation(USERS * ITEMS)[:rows], ITEMS)
    stars = (3.3 + USER_BIAS[users] + ITEM_BIAS[items] + RNG.normal(0, 0.7, rows)).round()
    table = pl.DataFrame({"user": users, "item": items, "day": 0, "rating": stars.clip(1, 5)})
    return table.cast({"user": pl.Int32, "item": pl.Int32})


ROWS = drawn(15_000)
TRAIN, VALID, TEST, ELSEWHERE = ROWS[:9000], ROWS[9000:11_000], ROWS[11_000:13_000], ROWS[13_000:]
PRESENT = [TRAIN, VALID, TEST]


@pytest.fixture
def verdict(dataset):
    """On the users' totals, where the counts and the averages each cover some tables."""

    def total(tables, summary):
        found = pl.concat(tables).group_by("user").agg(value=summary)
        codes = pl.DataFrame({"user": range(USERS)}, {"user": pl.Int32})
        return codes.join(found, "user", how="left", maintain_order="left")["value"].cast(float)

    def verdict(counted, averaged, hidden=(TEST, VALID)):
        users = {
            "review_count": total(counted, pl.len()),
            "average_stars": total(averaged, pl.mean("rating").round(2)),
        }
        pairs = [rows.select("user", "item") for rows in hidden]
        return why_not_covered(dataset(TRAIN.rows(), [], users), "user", pairs)

    return verdict


@pytest.mark.parametrize("covered", [PRESENT, [*PRESENT, ELSEWHERE]])
def test_totals_of_every_rating_are_trusted(verdict, covered):
    assert verdict(covered, covered) is None


def test_a_few_stale_profiles_are_forgiven(verdict):
    stale = [rows.filter((pl.col("user") >= 15) | (rows is TRAIN)) for rows in PRESENT]
    assert verdict(stale, stale) is None


@pytest.mark.parametrize("covered", [[TRAIN], [TRAIN, VALID], [TRAIN, TEST]])
def test_counts_that_leave_out_either_hidden_table_are_caught(verdict, covered):
    assert verdict(covered, covered) == "their counts leave out hidden ratings"


@pytest.mark.parametrize("averaged", [[TRAIN], [TRAIN, ELSEWHERE], [TRAIN, VALID, ELSEWHERE]])
def test_averages_that_leave_them_out_are_caught_beside_real_counts(verdict, averaged):
    assert verdict([*PRESENT, ELSEWHERE], averaged) == "their averages leave out hidden ratings"


@pytest.mark.parametrize("hidden", [[], [TEST.clear()], [TRAIN.head(50)]])
def test_nothing_is_assumed_without_hidden_pairs(verdict, hidden):
    assert verdict(PRESENT, PRESENT, hidden) == "there are no hidden pairs to check them on"
