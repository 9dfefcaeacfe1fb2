"""The predictors and stackers of the rating tasks. One line here registers one."""

from solution.evidence import Stacker
from solution.predictor import Predictor
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias
from solution.ratings.blend import StarBlend
from solution.ratings.boosted import BoostedStars
from solution.ratings.meta import MetaLearner
from solution.ratings.surprise_svd import SurpriseSvd
from solution.switch import Switch

PREDICTORS: dict[str, Predictor] = {
    "bayes": Bayes(),
    "lightgbm": BoostedStars(),
    "svd": SurpriseSvd(),
    "bias": Bias(),
}

STACKERS: dict[str, Stacker] = {
    "xgboost": MetaLearner(),
    "blend": StarBlend(),
    "switch": Switch(alone=StarBlend()),
}
