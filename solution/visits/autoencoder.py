"""Denoising autoencoders (Wu et al. 2016, CDAE).

Learning to restore dropped visible visits too gives them several times the examples that the erased
columns alone would, and errors unlike those of ridge regression.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import scipy

from features.arrays import Columns, Floats, Integers
from features.matrices import Sparse, scale_rows
from features.visit_data import VisitData
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.ease import popular_columns

HIDDEN_DROPOUT = 0.3
RESTORED_COLUMNS, RESTORING_WEIGHT = 400, 0.5
DEEP_RESTORED_COLUMNS, DEEP_RESTORING_WEIGHT, DEEP_WARM_UP = 1000, 2, 0.05


@dataclass(frozen=True)
class Autoencoder:
    """One hidden layer."""

    width: Annotated[int, Range(16, 512, log=True)] = 192
    dropout: Annotated[float, Range(0.05, 0.7)] = 0.4
    learning_rate: Annotated[float, Range(0.001, 0.03, log=True)] = 0.007
    decay: Annotated[float, Range(0.01, 2.0, log=True)] = 0.3
    epochs: Annotated[int, Range(1, 200, searched=False, effort=True)] = 12

    def fit(self, data: VisitData, context: Context) -> Predict:
        from solution import training
        from solution.visits.autoencoder_layers import shallow_loss

        rng, erased = np.random.default_rng(context.seed), data.target.shape[1]
        restored, targets = _targets(data, RESTORED_COLUMNS)

        def corrupted(rows: Integers) -> Any:
            seen = data.visible[rows]
            seen.data *= rng.random(seen.nnz) > self.dropout
            inputs = _damped(seen / np.float32(1 - self.dropout)).toarray()
            kept = rng.random((len(rows), self.width), np.float32) > HIDDEN_DROPOUT
            # A visit that is still in the input would only be copied.
            importance = np.ones((len(rows), targets.shape[1]), np.float32)
            importance[:, erased:] = (inputs.take(restored, 1) == 0) * np.float32(RESTORING_WEIGHT)
            return inputs, kept / np.float32(1 - HIDDEN_DROPOUT), targets[rows], importance

        initial = _initial(data, targets, self.width, rng)
        order = training.shuffled_batches(len(targets), self.epochs, rng)
        rates = self.learning_rate * training.schedule(len(order), warm_up=0)
        learnt = training.train(shallow_loss, initial, map(corrupted, order), rates, self.decay)

        def predict(visits: Sparse) -> Floats:
            hidden = np.maximum(_damped(visits) @ learnt["encoder"] + learnt["offsets"], 0)
            logits = hidden @ learnt["decoder"][:, :erased] + learnt["odds"][:erased]
            return scipy.special.expit(logits)

        return predict


@dataclass(frozen=True)
class DeepAutoencoder:
    """With a residual block. A random share of each row is hidden, up to `most_hidden`."""

    width: Annotated[int, Range(16, 512, log=True)] = 256
    most_hidden: Annotated[float, Range(0.1, 0.9)] = 0.6
    learning_rate: Annotated[float, Range(0.001, 0.02, log=True)] = 0.007
    decay: Annotated[float, Range(0.01, 2.0, log=True)] = 0.5
    epochs: Annotated[int, Range(1, 1000, searched=False, effort=True)] = 120

    def fit(self, data: VisitData, context: Context) -> Predict:
        from solution import training
        from solution.jax_setup import on_device
        from solution.visits.autoencoder_layers import deep_loss, deep_probabilities

        rng, erased, width = np.random.default_rng(context.seed), data.target.shape[1], self.width
        restored, targets = _targets(data, DEEP_RESTORED_COLUMNS)

        def drawn(shares: Any, *shape: int) -> Any:
            return rng.integers(256, size=shape, dtype=np.uint8) < np.uint8(shares * 256)

        def corrupted(rows: Integers) -> Any:
            visits = data.visible[rows].toarray()
            hidden = drawn(rng.random((len(rows), 1)) * self.most_hidden, *visits.shape)
            importance = np.ones((len(rows), targets.shape[1]), np.uint8)
            importance[:, erased:] = hidden.take(restored, 1) * np.uint8(DEEP_RESTORING_WEIGHT)
            kept = drawn(1 - HIDDEN_DROPOUT, 2, len(rows), width)
            return visits * ~hidden, kept, targets[rows], importance

        initial = _initial(data, targets, width, rng) | {
            "activity": _normal((1, width), 0.1, rng),
            "inward": _normal((width, width), width**-0.5, rng),
            "outward": _normal((width, width), 0.3 * width**-0.5, rng),
        }
        order = training.shuffled_batches(len(targets), self.epochs, rng)
        rates = self.learning_rate * training.schedule(len(order), DEEP_WARM_UP)
        learnt = training.train(deep_loss, initial, map(corrupted, order), rates, self.decay)

        def predict(visits: Sparse) -> Floats:
            weights, size = on_device(learnt), visits.shape[0]
            batches = (on_device(visits[r].toarray()) for r in training.batched(np.arange(size)))
            parts = (np.asarray(deep_probabilities(weights, b))[:, :erased] for b in batches)
            return np.vstack([np.empty((0, erased)), *parts])[:size]

        return predict


def _targets(data: VisitData, most: int) -> tuple[Integers, Floats]:
    """The visible columns to restore, and the users by the erased columns and then those."""
    restored = popular_columns(data.visible, most)
    return restored, np.hstack([data.target, data.visible[:, restored].toarray()], dtype=np.float32)


def _initial(data: VisitData, targets: Floats, width: int, rng: np.random.Generator) -> Columns:
    return {
        "encoder": _normal((data.visible.shape[1], width), 0.1, rng),
        "offsets": np.zeros(width, np.float32),
        "decoder": _normal((width, targets.shape[1]), 0.02, rng),
        "odds": scipy.special.logit(targets.mean(axis=0).clip(1e-4, 1 - 1e-4)),
    }


def _normal(shape: tuple[int, int], spread: float, rng: np.random.Generator) -> Floats:
    return rng.standard_normal(shape, np.float32) * spread


def _damped(visits: Sparse) -> Sparse:
    return scale_rows(visits, (visits.sum(axis=1) + 1) ** -0.4)
