"""What `recommend --method` can name. A prefix reaches a predictor with a method's name."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from features.arrays import Flags
from features.dataset import Dataset
from features.errors import choose
from podium.commands.lists import Source
from podium.experiments.configuration import make_pipeline
from solution.lists import matrix
from solution.lists.predicted import by_ranking_model, by_rating_model
from solution.lists.query import Method
from solution.lists.ranking import POOL_PER_PLACE
from solution.lists.retrieved import by_retriever
from solution.pipeline import Pipeline
from solution.ratings.model import RatingModel
from solution.top_k.kind import LIST_METHODS, TOP_K
from solution.top_k.kind import PREDICTORS as RETRIEVERS
from solution.top_k.model import RankingModel

PREDICTOR_PREFIX = "predictor:"
SAVED_MODEL = "model"


class Named(NamedTuple):
    method: Method
    learns_likes: bool = True


def method_named(source: Source, name: str, erased: Flags, top: int) -> Named:
    log, saved = source.catalogue.log, source.model.fitted if source.model else None
    if log is None:
        return _on_matrix(source, name, erased)
    if name in RETRIEVERS:
        return Named(partial(by_retriever, RETRIEVERS[name], None, log))
    if isinstance(saved, RankingModel) and name == SAVED_MODEL:
        k = max(min(top * POOL_PER_PLACE, saved.data.candidates), top)
        return Named(partial(by_ranking_model, saved, k), learns_likes=False)
    if isinstance(saved, RatingModel) and name == SAVED_MODEL:
        return Named(partial(by_rating_model, saved), learns_likes=False)
    bare = _predictor(source, name, [*[SAVED_MODEL] * bool(saved), *LIST_METHODS, *RETRIEVERS])
    if isinstance(saved, RankingModel) and bare in saved.pipeline.predictors:
        return Named(
            partial(by_retriever, saved.pipeline.predictors[bare], saved.member(bare), log)
        )
    if isinstance(saved, RankingModel) or source.competition.kind is TOP_K:
        return method_named(source, bare, erased, top)
    return Named(partial(by_rating_model, _rating_model(source, saved, bare)), learns_likes=False)


def _on_matrix(source: Source, name: str, erased: Flags) -> Named:
    if name in matrix.METHODS:
        return Named(partial(map, matrix.METHODS[name]))
    pipeline = _alone(source, bare := _predictor(source, name, matrix.METHODS))
    one = partial(matrix.by_predictor, pipeline.predictors[bare], pipeline.context(bare), erased)
    return Named(partial(map, one))


def _predictor(source: Source, name: str, methods: Iterable[str]) -> str:
    """Its name without the prefix, or the error that lists all there is to choose from."""
    members = source.model.fitted.pipeline.predictors if source.model else {}
    predictors, methods = [*members, *source.competition.kind.predictors], list(methods)
    if (bare := name.removeprefix(PREDICTOR_PREFIX)) not in predictors:
        listed = [PREDICTOR_PREFIX * (each in methods) + each for each in predictors]
        choose(dict.fromkeys([*methods, *listed]), name, "method")
    return bare


def _alone(source: Source, name: str) -> Pipeline:
    return make_pipeline(source.competition, replace(source.options, predictors=[name]), [])


def _rating_model(source: Source, saved: RatingModel | None, name: str) -> RatingModel:
    if saved and name in saved.pipeline.predictors:
        alone = RatingModel.alone(saved.pipeline.only([name]), saved.data)
        return replace(saved, pipeline=alone.pipeline, stack=alone.stack)
    data = saved.data if saved else source.competition.split(source.path, source.options).final
    assert isinstance(data, Dataset), "what is no matrix holds ratings"
    return RatingModel.alone(_alone(source, name), data)
