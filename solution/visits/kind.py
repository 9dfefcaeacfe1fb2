"""Visits as a kind of task. One line here registers a predictor or a stacker."""

import numpy as np

from features.arrays import Floats
from features.matrices import Sparse
from features.visit_data import VisitData
from solution.implicit_als import ImplicitAls
from solution.kind import Kind, Preset, Settings
from solution.predictor import Predictor
from solution.switch import Switch
from solution.visits.autoencoder import Autoencoder, DeepAutoencoder
from solution.visits.boosted import BoostedVisits
from solution.visits.course import ItemItem, TruncatedSvd, UserUser
from solution.visits.ease import Ease
from solution.visits.stackers import Blend, Vote
from validation import segments
from validation.cases import Cases

PREDICTORS: dict[str, Predictor] = {
    "lightgbm": BoostedVisits(rounds=100, learning_rate=0.08),
    "autoencoder": Autoencoder(),
    "deep-autoencoder": DeepAutoencoder(),
    "ease": Ease(),
    "ease-weighted": Ease(user_damping=1.0),
    "ease-normalised": Ease(user_damping=0.5, row_damping=0.25),
    "ease-popularity": Ease(user_damping=0.5, popularity_damping=0.5),
    "ease-kernel": Ease(user_damping=1.0, landmarks=500),
    "user-user": UserUser(),
    "item-item": ItemItem(),
    "svd": TruncatedSvd(),
    "als": ImplicitAls(),
}
FULL = ["autoencoder", "ease-kernel", "ease-popularity", "als"]
BEST = ["deep-autoencoder", "ease-kernel", "ease-popularity"]
# Users times columns times epochs: about a minute and a half on one core.
DEEP_WORK = 1.5e9
SEGMENT_NAMES = tuple(f"users with {name} visits" for name in segments.ACTIVITY_NAMES)


def cases(data: VisitData, visits: Sparse, own: Floats | None = None) -> Cases:
    users = np.arange(visits.shape[0])
    return Cases(
        users, np.ones(len(users)), segments.by_activity(visits.sum(axis=1)), SEGMENT_NAMES
    )


def deep_epochs(data: VisitData) -> Settings:
    cells = len(data.target) * (data.visible.shape[1] + data.target.shape[1])
    return {
        "deep-autoencoder": {"epochs": int(np.clip(DEEP_WORK / cells, 5, DeepAutoencoder.epochs))}
    }


VISITS = Kind(
    name="visits",
    predictors=PREDICTORS,
    baseline="user-user",
    stackers={"blend": Blend(), "vote": Vote(), "switch": Switch(Blend())},
    presets={
        "full": Preset(FULL, folds=1),
        "fast": Preset(["ease-weighted", "ease-popularity"], folds=1),
        "best": Preset(BEST, folds=2, sized=deep_epochs),
    },
    cases=cases,
    feature_user="lightgbm",
)
