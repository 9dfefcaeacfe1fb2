"""Each method in words for a grader, who knows the field and has not seen Podium."""

from podium.execution.external import External
from solution.baselines.als.model import Als
from solution.baselines.content import ContentBased
from solution.baselines.demographic import Demographic
from solution.baselines.means import GlobalMean, MostPopular
from solution.baselines.networks.model import Network
from solution.baselines.social import Social
from solution.baselines.usc_hybrid import UscHybrid
from solution.estimator import Estimator
from solution.implicit_als import ImplicitAls
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias
from solution.ratings.blend import RatingBlend
from solution.ratings.boosted import BoostedRatings
from solution.ratings.boosted_bayes import BoostedBayes
from solution.ratings.history.model import HistoryNetwork
from solution.ratings.meta import MetaLearner
from solution.ratings.neighbours.model import Neighbours
from solution.ratings.surprise_svd import SurpriseSvd
from solution.switch import Switch
from solution.visits.autoencoder import Autoencoder, DeepAutoencoder
from solution.visits.boosted import BoostedVisits
from solution.visits.course import ItemItem, TruncatedSvd, UserUser
from solution.visits.ease import Ease
from solution.visits.stackers import Blend, Vote

DESCRIPTIONS: dict[type, str] = {
    Bayes: "Bayesian matrix factorisation, fitted by Gibbs sampling. What is known of a user or "
    "business sets the prior of its bias and factors, which helps most where it has few ratings.",
    Bias: "A baseline: the global mean, plus an offset for the user and one for the business.",
    BoostedRatings: "Gradient-boosted trees (LightGBM) over features of the user and the business.",
    BoostedBayes: "Gradient-boosted trees (LightGBM) that correct a small Bayesian factorisation.",
    HistoryNetwork: "An attention network over the user's and the business's other ratings.",
    SurpriseSvd: "Matrix factorisation with biases, by stochastic gradient descent (Surprise).",
    Als: "Matrix factorisation with biases, by alternating least squares.",
    Neighbours: "Neighbourhood collaborative filtering: a mean of ratings, weighted by similarity.",
    UscHybrid: "A hybrid of item-based collaborative filtering and XGBoost over the profiles.",
    ContentBased: "Content-based filtering, by the user's taste for the business's categories.",
    Social: "The baseline, corrected by how the user's friends rated the business.",
    Demographic: "Gradient-boosted trees from the user's profile to their mean rating.",
    Network: "A neural network over embeddings of the user, the business and its labels.",
    GlobalMean: "The mean of all training ratings.",
    MostPopular: "The business's mean rating, shrunk towards the global mean.",
    Ease: "Ridge regression from a user's visible visits to the erased ones (EASE).",
    Autoencoder: "A denoising autoencoder with one hidden layer.",
    DeepAutoencoder: "A deep autoencoder that learns to restore hidden parts of a user's row.",
    ImplicitAls: "Matrix factorisation for implicit feedback, by alternating least squares.",
    BoostedVisits: "Gradient-boosted trees (LightGBM) over ridge scores and features.",
    UserUser: "User-user collaborative filtering, by cosine similarity.",
    ItemItem: "Item-item collaborative filtering, by cosine similarity.",
    TruncatedSvd: "A low-rank approximation of the matrix, by truncated SVD.",
    MetaLearner: "XGBoost starts from the weighted mean of those predictions, and corrects it with "
    "features of the user and the business. It is stopped early on rows that are kept from it.",
    RatingBlend: "The result is the weighted mean of those predictions.",
    Blend: "Each predictor's scores are calibrated to probabilities and averaged by weight. Each "
    "user then gets the set of businesses with the best expected F1.",
    Vote: "Each predictor names its own best set, and a business needs a quorum of them.",
    Switch: "Each segment of the rows goes to the predictor that did best there.",
}


def describe(model: object) -> str:
    if isinstance(model, External):
        return "Predictions from another tool, made on the same folds."
    if isinstance(model, Estimator):
        return f"{type(model.model).__name__}, over features of the user and the business."
    return DESCRIPTIONS.get(type(model), "A model of our own.")
