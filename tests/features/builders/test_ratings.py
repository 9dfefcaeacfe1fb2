import numpy as np
import pytest

from features.builders.ratings import implicit, repeats, statistics
from features.scale import Scale

KNOWN = [(0, 0, 10, 5.0), (0, 1, 30, 3.0), (1, 0, 10, 1.0), (1, 2, 50, 2.0), (2, 2, 70, 4.0)]


def test_statistics_describe_both_sides(dataset, built):
    found = built(statistics, dataset(KNOWN, [(0, 2, 31)]))
    assert (found["user_count"], found["user_mean"], found["user_share_of_5"]) == (2, 4, 0.5)
    assert (found["item_count"], found["item_mean"]) == (2, 3)


def test_shares_and_noise_do_not_depend_on_the_units(dataset, built):
    stretched = [(*row[:3], row[3] * 5 - 15) for row in KNOWN]
    scale = Scale.of(np.linspace(-10, 10, 41))
    usual = built(statistics, dataset(KNOWN, [(0, 2, 31)]))
    other = built(statistics, dataset(stretched, [(0, 2, 31)], scale=scale))
    for name in ("user_share_of_3", "user_share_of_5", "item_share_of_2", "user_noise"):
        assert other[name] == pytest.approx(usual[name])


def test_pairs_without_a_rating_count_as_company(dataset, built):
    found = built(implicit, dataset(KNOWN, [(0, 2, 31)]))
    assert (found["user_pairs"], found["item_pairs"]) == (3, 3)


def test_repeats_are_described_only_where_there_are_any(dataset, built):
    assert built(repeats, dataset(KNOWN, [(0, 2, 31)])) == {}
    found = built(repeats, dataset([*KNOWN, (0, 1, 40, 4.0)], [(0, 1, 50)]))
    assert (found["count"], found["mean"]) == (2, 3.5)
