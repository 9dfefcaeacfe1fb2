"""The Columbia study's networks (jacquelinearaya/Yelp_recommendation_models).

Embeddings of the side tables' labels (there: city, state, open status and categories), and of
popularity and activity, feed three dense layers. Those say too little about who is rating what, so
here the network also embeds the ids, and starts from the bias model, like the wide part of Cheng et
al. 2016, "Wide & deep learning".
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import polars as pl
import scipy

from features.arrays import Columns, Floats
from features.dataset import Dataset
from features.scale import Scale
from solution.baselines.networks.inputs import Tokens
from solution.predictor import SCORE, Context, Predict, probability_columns
from solution.ratings.bias import Bias
from solution.settings import Range, Variant
from validation.sampling import k_fold, random_rows

BIAS_FOLDS = 10
STOPPING_SHARE = 0.1
LEAST_SPREAD = 0.1
TILTS = np.linspace(-3, 3, 121)


@dataclass(frozen=True)
class Network:
    """To `classify` is to end in a softmax over the levels, and not in the standardised rating.

    With `whole` levels it hands in the likeliest, as the study's classifier does, or the nearest.
    """

    classify: bool = False
    categories: bool = True
    embedding: Annotated[int, Range(2, 32, log=True)] = 8
    penalty: Annotated[float, Range(0.1, 1000.0, log=True)] = 1.5
    id_penalty: Annotated[float, Range(0.1, 10000.0, log=True)] = 100.0
    learning_rate: Annotated[float, Range(0.0001, 0.02, log=True)] = 0.002
    epochs: Annotated[int, Range(1, 200, searched=False, effort=True)] = 8
    # Stored studies are named by the `repr`.
    whole: Annotated[bool, Variant((False, True))] = field(default=False, repr=False)

    def fit(self, data: Dataset, context: Context) -> Predict:
        from solution.baselines.networks.training import outputs, train

        tokens, scale = Tokens.of(data, self.categories), data.scale
        mean, spread = data.target.mean(), max(data.target.std(), LEAST_SPREAD * scale.unit)
        classes = scale.nearest(data.target).astype(np.int32)
        counts = np.bincount(classes, minlength=len(scale.levels)) + 0.1

        def describe(pairs: pl.DataFrame, baseline: Floats) -> dict[str, Any]:
            standardised = (baseline[:, None] - mean) / spread
            start = _logits_with_mean(baseline, counts, scale) if self.classify else standardised
            return {**tokens.describe(pairs), "baseline": standardised, "start": start}

        labels = classes if self.classify else (data.target - mean) / spread
        stopping = random_rows(len(labels), STOPPING_SHARE, context.seed)
        # These rows stay out of the biases too. Ids and a fold's biases together can give a row's
        # rating away, and only rows in no fold reveal when the network begins to exploit that.
        rest, checked = data.hold_out(stopping), data.queries(stopping)
        examples = describe(rest.known, _out_of_fold_biases(rest, context))
        check = describe(checked, _biases(rest, checked, context))
        weights = train(
            {**examples, "label": np.delete(labels, stopping)},
            {**check, "label": labels[stopping]},
            penalties=np.where(tokens.is_id, self.id_penalty, self.penalty),
            embedding=self.embedding,
            learning_rate=self.learning_rate,
            epochs=self.epochs,
            seed=context.seed,
        )

        def predict(pairs: pl.DataFrame) -> Floats | Columns:
            answers = outputs(weights, describe(pairs, _biases(data, pairs, context)))
            if not self.classify:
                ratings = mean + spread * answers[:, 0]
                return scale.values[scale.nearest(ratings)] if self.whole else ratings
            if self.whole:
                return scale.values[answers.argmax(axis=1)]
            probabilities = scipy.special.softmax(answers, axis=1)
            return {SCORE: probabilities @ scale.values, **probability_columns(probabilities.T)}

        return predict


def _logits_with_mean(means: Floats, counts: Floats, scale: Scale) -> Floats:
    """For each of the `means`, the overall shares of the levels, tilted until they have it."""

    def tilted(tilts: Floats) -> Floats:
        return np.log(counts) + np.outer(tilts, scale.values / scale.unit)

    reached = scipy.special.softmax(tilted(TILTS), axis=1) @ scale.values
    return tilted(np.interp(means, reached, TILTS))


def _biases(data: Dataset, pairs: pl.DataFrame, context: Context) -> Floats:
    return np.asarray(Bias().fit(data, context)(pairs))


def _out_of_fold_biases(data: Dataset, context: Context) -> Floats:
    """The bias model's predictions, as wrong about the known rows as they will be about others."""
    predicted = np.empty(len(data.known))
    for rows in k_fold(len(predicted), BIAS_FOLDS, context.seed):
        predicted[rows] = _biases(data.hold_out(rows), data.queries(rows), context)
    return predicted
