"""The splitters of top-k tasks. They hide interactions, and ask the users who made them.

A fold has one row for each user who is asked, in random order, and all their answers as its truth.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from features.arrays import Flags, Integers
from features.columns import ITEM, RATING, TIME, USER
from features.dataset import per_dataset
from features.errors import InputError
from features.log import Log
from features.matrices import Sparse, cell_keys, sparse
from validation.ranking import hits
from validation.splitters.splitter import HOLDOUT_SEED, Fold, Order, Splitter

# After an 80/20 split, the test holds a quarter as many interactions as the log.
ANSWER_SHARE = 0.25
# A re-ranker that learns on a much thinner log than it is used on loses about 3%. So a fold hides
# little, and the estimate hides the interactions of only some users.
FOLD_SHARE = 0.1
HOLDOUT_USER_SHARE, LEAST_HOLDOUT_USERS, MOST_HOLDOUT_USERS = 0.4, 500, 5000
USERS_A_FOLD = 4000


@dataclass(frozen=True, eq=False)
class RandomInteractions(Splitter):
    """Users who are left with no history are asked only if the test has `new_users`."""

    new_users: bool = False

    described: ClassVar[str] = "held-out interactions"
    assumption: ClassVar[str] = (
        "The estimate assumes that the answers are a random sample of the same interactions, a "
        "quarter as many as the log has. With fewer, ndcg and map are lower. If they are no random "
        "sample, as the users' latest are not, every score may be as little as half."
    )

    def holdout(self, data: Log) -> Fold[Log]:
        users = np.random.default_rng(HOLDOUT_SEED).permutation(np.flatnonzero(data.activity))
        size = np.clip(len(users) * HOLDOUT_USER_SHARE, LEAST_HOLDOUT_USERS, MOST_HOLDOUT_USERS)
        hidden = self._draws(data, HOLDOUT_SEED) < ANSWER_SHARE
        hidden &= np.isin(data.known[USER].to_numpy(), users[: int(size)])
        return self.first_fold(data, hidden, MOST_HOLDOUT_USERS, HOLDOUT_SEED)

    def folds(self, data: Log, count: int, seed: int) -> list[Fold[Log]]:
        """Up to `count`, and no more than it takes to ask that many folds' worth of users."""
        return _folds(data, self, count, seed)

    def tuning(self, data: Log, seed: int) -> tuple[Fold[Log], Fold[Log]]:
        (check,) = self.folds(data, 1, seed + 1)
        nobody = check.train.unlabelled.clear()
        return check, self.folds(replace(check.train, unlabelled=nobody), 1, seed + 1)[0]

    def groups(self, data: Log, rows: Integers) -> Integers:
        return data.known[USER].to_numpy()[rows]

    def expected_activity(self, held_out: Log, whole: Log) -> np.ndarray:
        """How many items each user of a holdout stands for, in a log the size of the `whole`."""
        own, full = (self.training_size(log, held_out.unlabelled) for log in (held_out, whole))
        return held_out.activity * full / own

    def training_size(self, data: Log, queries: pl.DataFrame) -> float:
        """A list gains most from its own user's history."""
        return 1 + int(data.counts(USER, data.known)[queries[USER].to_numpy()].sum())

    def cleared(self, decisions: Integers, data: Log) -> Integers:
        is_own = hits(data.excluded[data.unlabelled[USER].to_numpy()], decisions)
        return np.take_along_axis(decisions, np.argsort(is_own, axis=1, kind="stable"), axis=1)

    def parts(self, data: Log, count: int, seed: int) -> Iterator[tuple[Flags, Flags]]:
        """For each fold, the rows that are its answers, and all those that it lacks."""
        draws = self._draws(data, seed)
        # The scored users lose as much again, which shows what the rest of a history is worth.
        is_scored = np.isin(data.known[USER].to_numpy(), data.unlabelled[USER].to_numpy())
        first = draws < np.where(is_scored, ANSWER_SHARE, FOLD_SHARE)
        others = (draws // FOLD_SHARE == fold for fold in range(1, count))
        return ((hidden, hidden) for hidden in (first, *others))

    def _draws(self, data: Log, seed: int) -> np.ndarray:
        """Evenly spread over 0 to 1. Without repeats, a pair's rows share theirs."""
        keys = pl.int_range(pl.len()) if data.repeats else cell_keys(pl.col(USER), pl.col(ITEM))
        units = data.known.select(keys.rank("dense") - 1).to_series().to_numpy()
        count = int(units.max()) + 1
        return np.random.default_rng([seed, len(units)]).permutation(count)[units] / count

    def first_fold(self, data: Log, hidden: Flags, most: int, seed: int) -> Fold[Log]:
        anyone = replace(self, new_users=True)
        for splitter in (self, anyone):
            if fold := splitter.fold(data, hidden, hidden, most, seed):
                return fold
        raise InputError(
            "no interactions can be held out: the log is too short, or its latest rows only "
            "repeat earlier ones. If a list may hold a user's own items, set repeats = true"
        )

    def fold(
        self, data: Log, hidden: Flags, dropped: Flags, most: int, seed: int
    ) -> Fold[Log] | None:
        train, rows = data.drop(np.flatnonzero(dropped)), np.flatnonzero(hidden)
        answers = answers_in(data.known[rows], train)
        users, first = np.unique(data.known[USER].to_numpy()[rows], return_index=True)
        asked = self.asked(users, answers, train, most, seed)
        if not len(asked) or dropped.all():
            return None
        rows = rows[first[asked]]
        unlabelled = pl.concat([data.queries(rows), data.unlabelled])
        return Fold(rows, replace(train, unlabelled=unlabelled), answers[users[asked]])

    def asked(self, users: Integers, answers: Sparse, train: Log, most: int, seed: int) -> Integers:
        """Places among `users`: a sample of those who have an answer."""
        has_history = np.bincount(train.known[USER].to_numpy(), minlength=train.shape[0]) > 0
        eligible = (np.diff(answers.indptr) > 0) & (has_history | self.new_users)
        return np.random.default_rng(seed).permutation(np.flatnonzero(eligible[users]))[:most]


@dataclass(frozen=True, eq=False)
class RandomLikes(RandomInteractions):
    """For comparing methods where no list is graded, so the scores are plainly the holdout's."""

    described: ClassVar[str] = "held-out likes"
    assumption: ClassVar[str] = "A quarter of each of those users' ratings is held out, at random."
    has_learning_curve: ClassVar[bool] = False


@dataclass(frozen=True, eq=False)
class LatestInteractions(RandomInteractions):
    """Windows of time, each predicted from its past alone."""

    name: ClassVar[Order] = "latest"
    described: ClassVar[str] = "latest interactions"
    assumption: ClassVar[str] = (
        "The estimate assumes that the answers are the interactions of the next period, a tenth "
        "as many as the log has. With fewer, ndcg and map are lower."
    )
    has_learning_curve: ClassVar[bool] = False
    # From one window to the next, scores move by about this share more than chance explains.
    harder_by: ClassVar[float] = 0.1

    def holdout(self, data: Log) -> Fold[Log]:
        hidden, _ = next(self.parts(data, 1, HOLDOUT_SEED))
        return self.first_fold(data, hidden, MOST_HOLDOUT_USERS, HOLDOUT_SEED)

    def expected_activity(self, held_out: Log, whole: Log) -> np.ndarray:
        return held_out.activity

    def parts(self, data: Log, count: int, seed: int) -> Iterator[tuple[Flags, Flags]]:
        # Rows of one day are in no order, and a file's own may be by user.
        earliest_first = np.lexsort((self._draws(data, seed), data.known[TIME].to_numpy()))
        windows = np.empty(len(earliest_first), int)
        windows[earliest_first[::-1]] = np.arange(len(windows)) / len(windows) / FOLD_SHARE
        return ((windows == window, windows <= window) for window in range(count))


@per_dataset
def _folds(data: Log, splitter: RandomInteractions, count: int, seed: int) -> list[Fold[Log]]:
    """Kept, since the choice of settings and the stacker may ask for the same."""
    (hidden, _), *others = splitter.parts(data, count, seed)
    wanted = count * USERS_A_FOLD
    folds = [splitter.first_fold(data, hidden, wanted, seed)]
    for hidden, dropped in others:
        left = wanted - sum(len(fold.rows) for fold in folds)
        if left > USERS_A_FOLD / 2 and (fold := splitter.fold(data, hidden, dropped, left, seed)):
            folds.append(fold)
    return folds


def answers_in(rows: pl.DataFrame, train: Log) -> Sparse:
    """Users by items: the interactions among `rows` that a list may hold, given `train`."""
    if train.least_liked is not None and RATING in rows:
        rows = rows.filter((pl.col(RATING) >= train.least_liked).fill_null(True))
    answers = sparse(rows[USER], rows[ITEM], train.shape).sign()
    return answers - answers.multiply(train.excluded)
