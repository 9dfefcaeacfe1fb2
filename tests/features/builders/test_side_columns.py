import numpy as np
import pytest

from features.builders.side_columns import SideColumns

KNOWN = [(0, 0, 10, 5.0), (0, 1, 30, 3.0), (1, 0, 10, 1.0), (1, 2, 50, 2.0), (2, 2, 70, 4.0)]
ASKED = [(0, 2, 31), (0, 3, 31)]
USERS, ITEMS = SideColumns("user-columns"), SideColumns("item-columns")


def test_a_number_is_passed_on_in_its_own_group_and_is_missing_without_a_profile(dataset, built):
    data = dataset(KNOWN, ASKED, {"age": [30.0, 40.0, 50.0]}, {"year": [1990.0, None, 2001.0]})
    assert built(USERS, data) == {"user.age.value": 30}
    assert built(ITEMS, data) == {"item.year.value": 2001}
    assert np.isnan(built(ITEMS, data, row=1)["item.year.value"])


def test_a_category_gives_the_users_taste_and_the_level_of_the_others_in_it(dataset, built):
    data = dataset(KNOWN, ASKED, items={"genre": ["noir", "farce", "noir"]})
    assert built(ITEMS, data) == pytest.approx(
        {
            "item.genre.size": 2,
            "item.genre.level": data.biases.item[0] / 3,
            "item.genre.is noir": 1,
            "item.genre.is farce": 0,
            "item.genre.familiarity": 1,
            "item.genre.taste": data.residuals["residual"][0] / 3,
        },
        abs=1e-6,
    )


def test_lists_are_alike_by_their_cosine(dataset, built):
    data = dataset(KNOWN, ASKED, items={"tags": [["a", "b"], ["b"], ["a"], []]})
    assert built(ITEMS, data)["item.tags.familiarity"] == pytest.approx(0.5**0.5)
    assert built(ITEMS, data, row=1)["item.tags.familiarity"] == 0


def test_a_users_category_gives_what_such_users_made_of_the_item(dataset, built):
    data = dataset(KNOWN, ASKED, users={"job": ["cook", "cook", "judge"]})
    assert built(USERS, data)["user.job.taste"] == pytest.approx(data.residuals["residual"][3] / 3)


def test_a_graph_of_items_gives_the_users_residuals_at_the_linked_ones(dataset, built):
    data = dataset(KNOWN, ASKED, items={"sequels": [[], [], [0, 1]]})
    found = built(ITEMS, data)
    assert (found["item.sequels.count"], found["item.sequels.familiarity"]) == (2, 2)
    assert found["item.sequels.taste"] == pytest.approx(data.residuals["residual"][:2].sum() / 4)


def test_labels_that_nobody_shares_and_empty_columns_give_nothing(dataset, built):
    data = dataset(KNOWN, ASKED, items={"code": ["a", "b", "c"], "blank": [None] * 3})
    assert built(ITEMS, data) == {}


def test_unrated_features_do_not_move_with_the_ratings(dataset, built):
    items = {"genre": ["noir", "noir", "noir"], "year": [1.0, 2.0, 3.0], "links": [[1], [2], [0]]}
    unrated = SideColumns("item-columns", rated=False)
    for known in (KNOWN, [(*row[:3], 6 - row[3]) for row in KNOWN]):
        found = built(unrated, dataset(known, ASKED, items=items))
        assert found == {"item.genre.is noir": 1, "item.year.value": 3}
