"""A denoising autoencoder (Wu et al. 2016, CDAE) with one hidden layer.

Learning to restore dropped visible visits too gives it several times the examples that the erased
columns alone would, and errors unlike those of ridge regression.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy

from features.arrays import Floats
from features.data import VisitData
from features.matrices import Sparse, scale_rows
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.ease import popular_columns

BATCH = 256
RESTORED_COLUMNS = 400
RESTORING_WEIGHT = 0.5
HIDDEN_DROPOUT = 0.3


@dataclass(frozen=True)
class Autoencoder:
    width: Annotated[int, Range(16, 512, log=True)] = 192
    dropout: Annotated[float, Range(0.05, 0.7)] = 0.4
    learning_rate: Annotated[float, Range(0.001, 0.03, log=True)] = 0.007
    decay: Annotated[float, Range(0.01, 2.0, log=True)] = 0.3
    epochs: Annotated[int, Range(1, 200, searched=False)] = 12

    def fit(self, data: VisitData, context: Context) -> Predict:
        rng = np.random.default_rng(context.seed)
        users, erased = data.target.shape
        restored = popular_columns(data.visible, RESTORED_COLUMNS)
        targets = np.hstack([data.target, data.visible[:, restored].toarray()], dtype=np.float32)
        encoder = rng.standard_normal((data.visible.shape[1], self.width), np.float32) * 0.1
        decoder = rng.standard_normal((self.width, targets.shape[1]), np.float32) * 0.02
        offsets = np.zeros(self.width, np.float32)
        odds = scipy.special.logit(targets.mean(axis=0).clip(1e-4, 1 - 1e-4))
        adam = _Adam([encoder, offsets, decoder, odds])

        batches = [
            rows
            for _ in range(self.epochs)
            for rows in np.array_split(rng.permutation(users), users // BATCH + 1)
        ]
        for step, rows in enumerate(batches):
            seen = data.visible[rows]
            seen.data *= rng.random(seen.nnz) > self.dropout
            inputs = _damped(seen / np.float32(1 - self.dropout))
            kept = rng.random((len(rows), self.width), np.float32) > HIDDEN_DROPOUT
            hidden = inputs @ encoder + offsets
            gates = ((hidden > 0) & kept) / np.float32(1 - HIDDEN_DROPOUT)
            hidden *= gates

            errors = (_sigmoid(hidden @ decoder + odds) - targets[rows]) / len(rows)
            errors[:, erased:] *= (1 - seen[:, restored].toarray()) * RESTORING_WEIGHT
            back = errors @ decoder.T * gates
            gradients = [inputs.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]
            adam.step(gradients, self.learning_rate * (1 - step / len(batches)), self.decay)

        def predict(visits: Sparse) -> Floats:
            hidden = np.maximum(_damped(visits) @ encoder + offsets, 0)
            return _sigmoid(hidden @ decoder[:, :erased] + odds[:erased])

        return predict


def _sigmoid(values: Floats) -> Floats:
    """NumPy's tanh is vectorised, and SciPy's expit is not."""
    return np.tanh(values / 2) / 2 + 0.5


def _damped(visits: Sparse) -> Sparse:
    return scale_rows(visits, (visits.sum(axis=1) + 1) ** -0.4)


class _Adam:
    """Adam with decoupled decay of the matrices (Loshchilov and Hutter 2019), in place."""

    def __init__(self, parameters: list[Floats]) -> None:
        self.states = [
            (values, np.zeros_like(values), np.zeros_like(values)) for values in parameters
        ]
        self.steps = 0

    def step(self, gradients: list[Floats], rate: float, decay: float) -> None:
        self.steps += 1
        for (values, mean, square), gradient in zip(self.states, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            if values.ndim > 1:
                values *= 1 - rate * decay
            values -= rate * (1 - 0.99**self.steps) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
