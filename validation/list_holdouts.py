"""The users behind the estimate of a top-k task, weighted to be like the test's."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import USER
from features.log import Log
from features.matrices import Sparse
from validation.intervals import LikeRows
from validation.matching import Matching
from validation.splitters.interactions import MOST_HOLDOUT_USERS, RandomInteractions, answers_in
from validation.splitters.splitter import HOLDOUT_SEED

LEAST_VALID_USERS = 100
# A test of nearly everyone is graded on those who turn out to have an answer, as the holdout is.
EVERYONE = 0.9


@dataclass(frozen=True)
class ListHoldout:
    """The unlabelled users of `train` have these `answers`."""

    train: Log
    answers: Sparse
    weights: Floats
    resampler: LikeRows
    basis: str
    assumption: str

    @classmethod
    def of(cls, final: Log, training_rows: int, splitter: RandomInteractions) -> Self:
        """From the validation rows, which follow the `training_rows`, if there are enough."""
        if given := _given(final, training_rows, splitter):
            train, answers = given
            basis = f"{len(train.unlabelled):,} users of the validation table"
            assumption = "The estimate assumes that the answers are like the validation table's."
        else:
            fold = splitter.holdout(replace(final, unlabelled=final.unlabelled.clear()))
            train, answers, assumption = fold.train, fold.truth, splitter.assumption
            basis = f"the {splitter.described} of {len(fold.rows):,} users"
        weights: Floats = np.ones(len(train.unlabelled))
        tested = final.activity[final.unlabelled[USER].to_numpy()]
        if len(tested) and np.count_nonzero(tested) / np.count_nonzero(final.activity) < EVERYONE:
            own = splitter.expected_activity(train, final)[train.unlabelled[USER].to_numpy()]
            weights = Matching.by_activity(own, tested).weights()
            basis += ", matched to the test users by activity"
        resampler = LikeRows(len(tested) or len(weights), weights, harder_by=splitter.harder_by)
        return cls(train, answers, weights, resampler, basis, assumption)


def _given(
    final: Log, training_rows: int, splitter: RandomInteractions
) -> tuple[Log, Sparse] | None:
    if training_rows == len(final.known):
        return None
    train = replace(final, known=final.known.head(training_rows))
    answers = answers_in(final.known.slice(training_rows), train)
    everyone = np.arange(train.shape[0], dtype=np.int32)
    users = everyone[splitter.asked(everyone, answers, train, MOST_HOLDOUT_USERS, HOLDOUT_SEED)]
    if len(users) < LEAST_VALID_USERS:
        return None
    return replace(train, unlabelled=pl.DataFrame({USER: users})), answers[users]
