"""Ratings as a kind of task. One line here registers a predictor or a stacker."""

import numpy as np
import polars as pl

from features.arrays import Floats, Integers
from features.columns import PAIR, USER
from features.dataset import Dataset, per_dataset
from solution.baselines.als.model import Als
from solution.baselines.content import ContentBased
from solution.baselines.demographic import Demographic
from solution.baselines.means import GlobalMean, MostPopular
from solution.baselines.networks.model import Network
from solution.baselines.social import Social
from solution.baselines.usc_hybrid import UscHybrid
from solution.kind import Kind, Preset, Settings
from solution.predictor import Predictor
from solution.ratings import capacity
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias
from solution.ratings.blend import RatingBlend
from solution.ratings.boosted import BoostedRatings
from solution.ratings.boosted_bayes import BoostedBayes
from solution.ratings.history.model import HistoryNetwork
from solution.ratings.meta import MetaLearner
from solution.ratings.neighbours.model import USC_NEIGHBOURS, Neighbours
from solution.ratings.surprise_svd import SurpriseSvd
from solution.switch import Switch
from validation import segments
from validation.cases import Cases, History

PREDICTORS: dict[str, Predictor] = {
    "bayes": Bayes(),
    "history": HistoryNetwork(),
    "lightgbm": BoostedRatings(),
    "lightgbm-bayes": BoostedBayes(rounds=300, learning_rate=0.035, feature_share=0.4),
    "svd": SurpriseSvd(),
    "svdpp": SurpriseSvd(implicit=True),
    "als": Als(),
    "bias": Bias(),
    "mean": GlobalMean(),
    "popular": MostPopular(),
    "item-pearson": Neighbours(),
    "item-cosine": Neighbours(similarity="cosine"),
    "item-adjusted-cosine": Neighbours(similarity="adjusted-cosine"),
    "user-pearson": Neighbours(among=USER),
    "user-cosine": Neighbours(among=USER, similarity="cosine"),
    "user-adjusted-cosine": Neighbours(among=USER, similarity="adjusted-cosine"),
    "usc-neighbours": USC_NEIGHBOURS,
    "usc-hybrid": UscHybrid(),
    "content": ContentBased(),
    "social": Social(),
    "demographic": Demographic(rounds=80, leaves=8, leaf_rows=30),
    "network": Network(),
    "network-no-categories": Network(categories=False),
    "softmax": Network(classify=True),
    "softmax-no-categories": Network(classify=True, categories=False),
}
FULL = ["bayes", "bias"]
BEST = [
    "bayes",
    "history",
    "lightgbm",
    "lightgbm-bayes",
    "svd",
    "item-pearson",
    "user-pearson",
    "bias",
]
FAST_SETTINGS: Settings = {"xgboost": {"learning_rate": 0.12}}
BEST_SETTINGS: Settings = {
    "lightgbm": {"rounds": 400, "learning_rate": 0.035, "feature_share": 0.4},
    "xgboost": {"learning_rate": 0.025, "bags": 6},
}


def cases(data: Dataset, pairs: pl.DataFrame, own: Floats | None = None) -> Cases:
    """Segments count all pairs, with a rating or without. Coverage needs dates and levels."""
    users = pairs[USER].to_numpy()
    activity, popularity = (_pair_counts(data, side)[pairs[side].to_numpy()] for side in PAIR)
    history = _histories(data).of_users(users, own) if data.dated and data.scale.discrete else None
    names = segments.pair_names(data.sides.nouns.items)
    return Cases(users, np.ones(len(users)), segments.by_both(activity, popularity), names, history)


def suits(name: str, data: Dataset) -> bool:
    if name == "history":  # With no dates to choose by, it sees too little of a long history.
        return data.dated or capacity.support(data) < capacity.DENSE
    if name in ("lightgbm", "lightgbm-bayes"):
        return capacity.is_sparse_and_dated(data) == (name == "lightgbm-bayes")
    return True


@per_dataset
def _pair_counts(data: Dataset, side: str) -> Integers:
    return data.counts(side, data.pairs)


@per_dataset
def _histories(data: Dataset) -> History:
    return History.of(np.arange(data.shape[0]), data.known[USER].to_numpy(), data.target)


RATINGS = Kind(
    name="ratings",
    predictors=PREDICTORS,
    baseline="bias",
    stackers={"xgboost": MetaLearner(), "blend": RatingBlend(), "switch": Switch(RatingBlend())},
    presets={
        "full": Preset(FULL, folds=5, sized=capacity.full),
        "fast": Preset(FULL, folds=1, settings=FAST_SETTINGS, sized=capacity.fast),
        "best": Preset(BEST, folds=5, settings=BEST_SETTINGS, sized=capacity.best, past_only=True),
    },
    cases=cases,
    suits=suits,
)
