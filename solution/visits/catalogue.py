"""The predictors and stackers of `visits`. One line here registers one."""

from solution.evidence import Stacker
from solution.predictor import Predictor
from solution.switch import Switch
from solution.visits.als import ImplicitAls
from solution.visits.autoencoder import Autoencoder
from solution.visits.boosted import BoostedVisits
from solution.visits.course import ItemItem, TruncatedSvd, UserUser
from solution.visits.ease import Ease
from solution.visits.stackers import Blend, Vote

PREDICTORS: dict[str, Predictor] = {
    "lightgbm": BoostedVisits(rounds=100, learning_rate=0.08),
    "autoencoder": Autoencoder(),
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

STACKERS: dict[str, Stacker] = {"blend": Blend(), "vote": Vote(), "switch": Switch(alone=Blend())}
