import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.matrices import Sparse
from validation.cases import Cases
from validation.ranking import at_cutoff

ITEMS = 12
USERS = st.lists(
    st.tuples(
        st.sets(st.integers(0, ITEMS - 1), min_size=1),
        st.permutations([*range(ITEMS), -1, -1]),
    ),
    min_size=1,
    max_size=6,
)


def by_the_textbook(measure, answers, ranked, k):
    places = [place for place, item in enumerate(ranked[:k], start=1) if item in answers]
    ideal = range(1, min(len(answers), k) + 1)
    if measure == "recall":
        return len(places) / len(answers)
    if measure == "ndcg":
        return sum(1 / math.log2(p + 1) for p in places) / sum(1 / math.log2(p + 1) for p in ideal)
    return sum(found / place for found, place in enumerate(places, start=1)) / len(ideal)


def score(measure, k, users):
    answers = Sparse(np.array([[item in own for item in range(ITEMS)] for own, _ in users], float))
    lists = np.array([ranked for _, ranked in users])
    return at_cutoff(measure, k).score(answers, lists, Cases.plain(np.arange(len(users))))


@pytest.mark.parametrize("measure", ["recall", "ndcg", "map"])
@given(users=USERS, k=st.integers(1, 20))
def test_each_metric_is_the_mean_of_the_textbook_formula(measure, users, k):
    expected = np.mean([by_the_textbook(measure, *user, k) for user in users])
    assert score(measure, k, users) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("measure", "expected"), [("recall", 2 / 4), ("ndcg", 1.5 / 2.130930), ("map", 5 / 9)]
)
def test_a_worked_example_in_which_a_user_without_answers_does_not_count(measure, expected):
    users = [({1, 2, 3, 4}, [1, 9, 2, 3]), (set(), [1, 2, 3, 4])]
    assert score(measure, 3, users) == pytest.approx(expected)


def test_no_item_is_no_hit_though_the_last_item_is_an_answer():
    assert score("recall", 2, [({ITEMS - 1}, [-1, -1])]) == 0
