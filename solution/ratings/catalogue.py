"""The predictors and stackers of the rating tasks. One line here registers one."""

from features.columns import USER
from solution.evidence import Stacker
from solution.predictor import Predictor
from solution.ratings.als.model import Als
from solution.ratings.baselines import GlobalMean, MostPopular
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias
from solution.ratings.blend import StarBlend
from solution.ratings.boosted import BoostedStars
from solution.ratings.content import ContentBased
from solution.ratings.demographic import Demographic
from solution.ratings.meta import MetaLearner
from solution.ratings.neighbours.model import USC_NEIGHBOURS, Neighbours
from solution.ratings.networks.model import Network
from solution.ratings.social import Social
from solution.ratings.surprise_svd import SurpriseSvd
from solution.ratings.usc_hybrid import UscHybrid
from solution.switch import Switch

PREDICTORS: dict[str, Predictor] = {
    "bayes": Bayes(),
    "lightgbm": BoostedStars(),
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

STACKERS: dict[str, Stacker] = {
    "xgboost": MetaLearner(),
    "blend": StarBlend(),
    "switch": Switch(alone=StarBlend()),
}
