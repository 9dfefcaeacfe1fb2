"""Rows by their user's activity and their business's popularity, with cold ones apart."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from features.arrays import Integers
from features.columns import PAIR
from features.data import Data, RatingData, VisitData
from podium.tasks.task import Questions
from validation.segments import ACTIVITY_NAMES, POPULARITY_NAMES

COLD = "cold"


@dataclass(frozen=True)
class Grouping:
    """Each row's position in `names`, the first of which is COLD. `who` have so many `unit`."""

    who: str
    unit: str
    axis: str
    caption: str
    names: tuple[str, ...]
    codes: Integers

    def phrase(self, code: int) -> str:
        return f"{self.who} with {self.names[code]} {self.unit}" if code else f"cold {self.who}"


def groupings(questions: Questions) -> list[Grouping]:
    return _groupings(questions.data, questions)


@singledispatch
def _groupings(data: Data, questions: Questions) -> list[Grouping]:
    raise NotImplementedError


@_groupings.register
def _of_ratings(data: RatingData, questions: Questions) -> list[Grouping]:
    pairs = data.unlabelled[questions.rows]
    activity, popularity = np.divmod(questions.cases.segments, len(POPULARITY_NAMES))
    known_user, known_business = (np.isin(pairs[side], data.known[side]) for side in PAIR)
    caption = "Reviews are counted with or without stars. Cold means no rating to train on."
    users = (COLD, *ACTIVITY_NAMES), (activity + 1) * known_user
    businesses = (COLD, *POPULARITY_NAMES), (popularity + 1) * known_business
    return [
        Grouping("users", "reviews", "User's reviews", caption, *users),
        Grouping("businesses", "reviews", "Business's reviews", caption, *businesses),
    ]


@_groupings.register
def _of_visits(data: VisitData, questions: Questions) -> list[Grouping]:
    codes = (questions.cases.segments + 1) * (data.unlabelled[questions.rows].sum(axis=1) > 0)
    caption = "Cold means no visible visit."
    names = (COLD, *ACTIVITY_NAMES)
    return [Grouping("users", "visible visits", "Visible visits", caption, names, codes)]
