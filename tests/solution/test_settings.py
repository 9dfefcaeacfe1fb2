"""Checking settings."""

from dataclasses import dataclass
from typing import Annotated

import pytest

from features.errors import InputError
from solution.settings import Choice, Range, configure

ALLOWED = {
    "rank": "a whole number from 1 to 8",
    "penalty": "a number from 0.5 to 4.0",
    "loss": "one of 'l1', 'l2'",
}


@dataclass(frozen=True)
class Model:
    rank: Annotated[int, Range(1, 8)] = 2
    penalty: Annotated[float, Range(0.5, 4.0)] = 1.0
    loss: Annotated[str, Choice(("l1", "l2"))] = "l2"


def test_allowed_values_are_kept_as_given():
    """Studies are named by the model's repr."""
    model = configure(Model(), {"rank": 8, "penalty": 4, "loss": "l1"})
    assert repr(model) == "Model(rank=8, penalty=4, loss='l1')"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("rank", value) for value in (0, 9, 2.0, True, "2")),
        *(("penalty", value) for value in (0.4, True, "1", float("nan"), float("inf"), [1.0])),
        ("loss", "l3"),
    ],
)
def test_a_refusal_names_the_setting_and_its_allowed_values(name, value):
    with pytest.raises(InputError) as caught:
        configure(Model(), {name: value})
    assert str(caught.value) == f"{name} is {value!r}, and must be {ALLOWED[name]}"


def test_an_unknown_setting_lists_the_known_ones():
    with pytest.raises(InputError, match="no setting 'size'; there are: rank, penalty, loss"):
        configure(Model(), {"size": 1})
