"""A denoising autoencoder (Wu et al. 2016, CDAE) with one hidden layer.

Learning to restore dropped visible visits too gives it several times the examples that the erased
columns alone would, and errors unlike those of ridge regression.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy

from features.arrays import Floats, Integers
from features.dataset import VisitData
from features.matrices import Sparse, scale_rows
from solution.predictor import Context, Predict
from solution.settings import Range
from solution.visits.ease import popular_columns

# An epoch's last batch is filled up from its first, so that the step is compiled once.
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
        from solution.visits.autoencoder_training import Batch, train

        rng = np.random.default_rng(context.seed)
        users, erased = data.target.shape
        restored = popular_columns(data.visible, RESTORED_COLUMNS)
        targets = np.hstack([data.target, data.visible[:, restored].toarray()], dtype=np.float32)
        initial = (
            rng.standard_normal((data.visible.shape[1], self.width), np.float32) * 0.1,
            np.zeros(self.width, np.float32),
            rng.standard_normal((self.width, targets.shape[1]), np.float32) * 0.02,
            scipy.special.logit(targets.mean(axis=0).clip(1e-4, 1 - 1e-4)),
        )

        def corrupted(rows: Integers) -> Batch:
            seen = data.visible[rows]
            seen.data *= rng.random(seen.nnz) > self.dropout
            inputs = _damped(seen / np.float32(1 - self.dropout)).toarray()
            kept = rng.random((BATCH, self.width), np.float32) > HIDDEN_DROPOUT
            # A visit that is still in the input would only be copied.
            importance = np.ones((BATCH, targets.shape[1]), np.float32)
            importance[:, erased:] = (inputs.take(restored, 1) == 0) * np.float32(RESTORING_WEIGHT)
            return inputs, kept / np.float32(1 - HIDDEN_DROPOUT), targets[rows], importance

        shape = (-(-users // BATCH), BATCH)
        batches = np.vstack([np.resize(rng.permutation(users), shape) for _ in range(self.epochs)])
        rates = np.linspace(self.learning_rate, 0, len(batches), endpoint=False)
        encoder, offsets, decoder, odds = train(initial, map(corrupted, batches), rates, self.decay)

        def predict(visits: Sparse) -> Floats:
            hidden = np.maximum(_damped(visits) @ encoder + offsets, 0)
            return scipy.special.expit(hidden @ decoder[:, :erased] + odds[:erased])

        return predict


def _damped(visits: Sparse) -> Sparse:
    return scale_rows(visits, (visits.sum(axis=1) + 1) ** -0.4)
