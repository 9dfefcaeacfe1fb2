import numpy as np
import polars as pl
import pytest

from features.target_leakage import any_pair_column_leaks, leaking_fields

USERS, ITEMS = 400, 200
RNG = np.random.default_rng(0)
QUALITY = RNG.normal(0, 0.6, ITEMS)
RATING = pl.col("rating")


def drawn(rows):
    users, items = np.divmod(RNG.permutation(USERS * ITEMS)[:rows], ITEMS)
    ratings = (3.4 + QUALITY[items] + RNG.normal(0, 1, rows)).round().clip(1, 5)
    return pl.DataFrame({"user": users, "item": items, "day": 0, "rating": ratings})


KNOWN, ELSEWHERE = drawn(3000), drawn(20_000)


def by(side, summary, rows=KNOWN):
    codes = pl.DataFrame({side: range(USERS if side == "user" else ITEMS)})
    summaries = rows.group_by(side).agg(value=summary)
    return codes.join(summaries, side, how="left", maintain_order="left")["value"]


def leaking(dataset, **columns):
    data = dataset(KNOWN.rows(), [], **columns)
    return [(field.side, field.column) for field in leaking_fields(data.known, data.sides)]


@pytest.mark.parametrize(
    "summary",
    [
        pytest.param(RATING.mean(), id="mean"),
        pytest.param(RATING.mean().round(1), id="rounded"),
        pytest.param(RATING.sum(), id="sum"),
        pytest.param((RATING.sum() + 5 * 3.4) / (pl.len() + 5), id="shrunk"),
        pytest.param(RATING.std(), id="spread"),
        pytest.param((RATING >= 4).mean(), id="share liked"),
    ],
)
@pytest.mark.parametrize("side", ["user", "item"])
def test_a_summary_of_the_training_ratings_is_found(dataset, side, summary):
    columns = {"summary": by(side, summary), "rows": by(side, pl.len())}
    assert leaking(dataset, **{f"{side}s": columns}) == [(side, "summary")]


@pytest.mark.parametrize("name", ["grade", "count"])
def test_a_mean_cut_into_labels_is_found(dataset, name):
    grades = by("item", (RATING.mean() * 3).round()).cast(pl.String)
    assert leaking(dataset, items={name: grades}) == [("item", name)]


def test_columns_from_outside_are_kept_however_well_they_predict(dataset):
    columns = {
        "true quality": QUALITY,
        "mean elsewhere": by("item", RATING.mean(), ELSEWHERE),
        "band": pl.Series(QUALITY.round()).cast(pl.String),
        "noise": np.random.default_rng(1).random(ITEMS),
        "constant": np.zeros(ITEMS),
    }
    assert leaking(dataset, items=columns) == []


def test_a_handful_of_values_proves_nothing(dataset):
    assert leaking(dataset, items={"mean": by("item", RATING.mean()).head(10)}) == []


@pytest.mark.parametrize(("rows", "leaks"), [(KNOWN, True), (ELSEWHERE, False)])
@pytest.mark.parametrize("shrinkage", [0, 5])
def test_a_sum_of_both_sides_means_leaks_only_when_it_is_of_these_rows(rows, leaks, shrinkage):
    pairs, offset = KNOWN[:600], (RATING - 3.4).sum() / (pl.len() + shrinkage)
    values = sum(by(side, offset, rows)[pairs[side]].to_numpy() for side in ("user", "item"))
    assert any_pair_column_leaks(KNOWN, pairs, [values], (USERS, ITEMS)) == leaks
