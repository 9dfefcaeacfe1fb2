import polars as pl
import pytest

from features.errors import InputError


@pytest.mark.parametrize(
    ("builder", "cause"),
    [
        (lambda data, pairs: data.known.select("user", "rating"), "one row for each"),
        (lambda data, pairs: pairs.with_columns(label=pl.lit([1])), "neither a number"),
        (lambda data, pairs: pairs.cast({"user": str}), "integer codes"),
        (lambda data, pairs: [1], "Polars DataFrame"),
    ],
)
def test_a_builders_mistake_is_named(dataset, built, builder, cause):
    with pytest.raises(InputError, match=cause):
        built(builder, dataset([(0, 0, 10, 5.0), (0, 1, 30, 3.0)], [(0, 2, 31)]))
