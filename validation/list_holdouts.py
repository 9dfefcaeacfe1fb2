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
    notes: list[str]

    @classmethod
    def of(
        cls, log: Log, valid: pl.DataFrame | None, final: Log, splitter: RandomInteractions
    ) -> Self:
        """From the `valid` rows if there are enough, and else from `final`, which holds them."""
        given = None if valid is None else _given(log, valid, splitter)
        if given:
            train, answers = given
            basis = f"{len(train.unlabelled):,} users of the validation table"
            assumption = "The estimate assumes that the answers are like the validation table's."
        else:
            fold = splitter.holdout(replace(final, unlabelled=final.unlabelled.clear()))
            train, answers, assumption = fold.train, fold.truth, splitter.assumption
            basis = f"{len(fold.rows):,} {splitter.described}, then trained on too"
        weights, tested = np.ones(len(train.unlabelled)), final.unlabelled[USER].to_numpy()
        activity = final.activity[tested]
        if 0 < len(tested) and np.count_nonzero(activity) < EVERYONE * np.count_nonzero(
            final.activity
        ):
            own = splitter.expected_activity(train, final)[train.unlabelled[USER].to_numpy()]
            weights = Matching.by_activity(own, activity).weights()
            basis += ", matched to the test users by activity"
        resampler = LikeRows(len(tested) or len(weights), weights, harder_by=splitter.harder_by)
        return cls(train, answers, weights, resampler, basis, [assumption])


def _given(
    log: Log, valid: pl.DataFrame, splitter: RandomInteractions
) -> tuple[Log, Sparse] | None:
    answers, everyone = answers_in(valid, log), np.arange(log.shape[0], dtype=np.int32)
    users = everyone[splitter.asked(everyone, answers, log, MOST_HOLDOUT_USERS, HOLDOUT_SEED)]
    if len(users) < LEAST_VALID_USERS:
        return None
    return replace(log, unlabelled=pl.DataFrame({USER: users})), answers[users]
