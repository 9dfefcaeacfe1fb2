"""A factorisation that learns by telling a user's items from sampled ones.

Users and items are directions, and the loss is a sampled softmax over their cosines. Only items
have parameters. A user is the sum of their items, and an item adds the sum of its users, as in
LightGCN (He et al. 2020). Each step drops some of those links, and uses the whole log.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from features.arrays import Floats
from features.columns import ITEM
from features.log import Log
from features.matrices import Sparse, damped, normalised, scale_columns
from features.svd import directions, leading_axes
from solution.predictor import Context
from solution.settings import Range
from solution.top_k.counts import Focus, Recency
from solution.top_k.scores import DenseProduct

USERS_A_SAMPLE, SAMPLED_ITEMS = 256, 1024
MOMENTUM, FIRST_STEP = 0.7, 0.27
ORDERING_AXES = 10


@dataclass(frozen=True)
class Contrastive:
    """`smoothing` is the weight of an item's users, and `popularity` that of its log count."""

    rank: Annotated[int, Range(16, 256, log=True)] = 128
    temperature: Annotated[float, Range(0.08, 0.4, log=True)] = 0.14
    dropout: Annotated[float, Range(0.0, 0.7)] = 0.3
    smoothing: Annotated[float, Range(0.0, 8.0)] = 4.0
    popularity: Annotated[float, Range(0.0, 1.0)] = 0.4
    recency: Recency = 3.0
    focus: Focus = 0.0
    steps: Annotated[int, Range(1, 300, searched=False, effort=True)] = 28

    def fit(self, data: Log, context: Context) -> DenseProduct:
        # Someone with one item links no two.
        item_weights, is_linking = damped(data.popularity, 0.5), data.activity > 1
        taken, links = data.matrix[is_linking], normalised(data.matrix)[is_linking]
        points = self._points(taken, links, context.seed)
        items = directions(self._smoothed(points, links, links @ points)) / self.temperature
        users = directions(scale_columns(data.weighted(focus=self.focus), item_weights) @ points)
        prior = self.popularity * np.log(data.recent_counts(ITEM, self.recency) + 0.01)
        return DenseProduct(
            np.column_stack([users, users.any(axis=1)]).astype(np.float32),
            np.column_stack([items, prior]).astype(np.float32),
        )

    def _points(self, taken: Sparse, links: Sparse, seed: int) -> Floats:
        """Learn from the leading singular vectors on, of which the first is only popularity.

        With like users, and like items, next to each other, the sparse products take half the time.
        """
        axes = leading_axes(links, min(self.rank + 1, links.shape[1]), seed)[0][:, 1:]
        rough = axes[:, :ORDERING_AXES]
        users, items = (np.lexsort((each > 0).T[::-1]) for each in (links @ rough, rough))
        taken, links = (matrix[users][:, items].sorted_indices() for matrix in (taken, links))
        return self._learn(directions(axes[items]), taken, links, seed)[np.argsort(items)]

    def _learn(self, points: Floats, taken: Sparse, links: Sparse, seed: int) -> Floats:
        """Each point moves by a set length, against a running mean of its gradients."""
        rng, velocity = np.random.default_rng(seed), np.zeros_like(points)
        for step in range(self.steps if taken.nnz else 0):
            kept = links.copy()
            kept.data *= (rng.random(kept.nnz) >= self.dropout) / np.float32(1 - self.dropout)
            kept.eliminate_zeros()
            velocity *= MOMENTUM
            velocity += self._gradient(points, taken, kept, rng)
            points -= FIRST_STEP * min(2 * (1 - step / self.steps), 1) * directions(velocity)
        return points

    def _smoothed(self, points: Floats, links: Sparse, users: Floats) -> Floats:
        return points + self.smoothing * (links.T @ users)

    def _gradient(
        self, points: Floats, taken: Sparse, links: Sparse, rng: np.random.Generator
    ) -> Floats:
        users = links @ points
        items = self._smoothed(points, links, users)
        lengths = [np.linalg.norm(each, axis=1, keepdims=True) + 1e-3 for each in (users, items)]
        users, items = users / lengths[0], items / lengths[1]
        slopes = self._slopes(users, items, taken, rng)
        for slope, direction, length in zip(slopes, (users, items), lengths, strict=True):
            # Only the part that turns a direction changes a cosine.
            slope -= direction * np.einsum("ij,ij->i", slope, direction)[:, None]
            slope /= length
        by_user, by_item = slopes
        return by_item + links.T @ (by_user + self.smoothing * (links @ by_item))

    def _slopes(
        self, users: Floats, items: Floats, taken: Sparse, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Of the loss, by the users' directions and by the items'."""
        by_user, by_item = -(taken @ items), -(taken.T @ users)
        counts, odds = taken.sum(axis=1), np.sqrt(taken.sum(axis=0), dtype=float)
        starts = range(0, len(users), USERS_A_SAMPLE)
        draws = rng.choice(len(items), (len(starts), SAMPLED_ITEMS), p=odds / odds.sum())
        for start, drawn in zip(starts, draws, strict=True):
            rows, sample = slice(start, start + USERS_A_SAMPLE), np.unique(drawn)
            rivals = items[sample]
            weights = np.exp((users[rows] / self.temperature) @ rivals.T)
            shares = (counts[rows] / weights.sum(axis=1))[:, None]
            by_user[rows] += weights @ rivals * shares
            by_item[sample] += weights.T @ (users[rows] * shares)
        return by_user, by_item
