"""What `recommend --method` can name. A prefix reaches a predictor with a method's name."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from features.arrays import Flags
from features.columns import USER
from features.dataset import Dataset
from features.errors import InputError, choose
from features.log import Log
from podium.commands.lists import Source
from podium.experiments.configuration import make_pipeline
from solution.fits import answer
from solution.kind import ALONE
from solution.lists import matrix
from solution.lists.predicted import by_ranking_model, by_rating_model
from solution.lists.query import Method
from solution.lists.ranking import POOL_PER_PLACE
from solution.lists.retrieved import by_retriever
from solution.pipeline import Pipeline
from solution.predictor import Predict
from solution.ratings.model import RatingModel
from solution.top_k.kind import LIST_METHODS, TOP_K
from solution.top_k.kind import PREDICTORS as RETRIEVERS
from solution.top_k.model import RankingModel
from solution.top_k.retrieval import retrieve

PREDICTOR_PREFIX = "predictor:"
SAVED_MODEL = "model"
PROBED = 2000  # queries that show whether a plug-in has any answer


class Named(NamedTuple):
    method: Method
    learns_likes: bool = True


def method_named(source: Source, name: str, erased: Flags, top: int) -> Named:
    log, saved = source.catalogue.log, source.model.fitted if source.model else None
    if log is None:
        return _on_matrix(source, name, erased)
    if name in RETRIEVERS and name not in source.own_predictors:
        return Named(partial(by_retriever, RETRIEVERS[name], None, log))
    if isinstance(saved, RankingModel) and name == SAVED_MODEL:
        k = max(min(top * POOL_PER_PLACE, saved.data.candidates), top)
        return Named(partial(by_ranking_model, saved, k), learns_likes=False)
    if isinstance(saved, RatingModel) and name == SAVED_MODEL:
        return Named(partial(by_rating_model, saved), learns_likes=False)
    bare = _predictor(source, name, [*[SAVED_MODEL] * bool(saved), *LIST_METHODS, *RETRIEVERS])
    if isinstance(saved, RankingModel) and bare in saved.pipeline.predictors:
        return _fitted_retriever(saved.pipeline, bare, log, saved.member(bare))
    if source.competition.kind is TOP_K and bare in source.own_predictors:
        pipeline = _alone(source, bare)
        fitted = pipeline.fit_member(bare, log)
        users = log.known.select(USER).unique(maintain_order=True)
        retrieve(bare, fitted, log, users[:PROBED], required=True)
        return _fitted_retriever(pipeline, bare, log, fitted)
    if isinstance(saved, RankingModel) or source.competition.kind is TOP_K:
        return method_named(source, bare, erased, top)
    return Named(partial(by_rating_model, _rating_model(source, saved, bare)), learns_likes=False)


def only_own_predictor(source: Source) -> str:
    if len(own := source.own_predictors) != 1:
        hint = ", ".join(own) or "a predictor that uses features, such as lightgbm"
        raise InputError(f"with a plug-in, name the --method to list by: {hint}")
    return own[0]


def _fitted_retriever(pipeline: Pipeline, name: str, log: Log, fitted: Predict) -> Named:
    model, builders = pipeline.predictors[name], pipeline.context(name).builders
    return Named(partial(by_retriever, model, fitted, log, builders=builders))


def _on_matrix(source: Source, name: str, erased: Flags) -> Named:
    if name in matrix.METHODS and name not in source.own_predictors:
        return Named(partial(map, matrix.METHODS[name]))
    pipeline = _alone(source, bare := _predictor(source, name, matrix.METHODS))
    one = partial(matrix.by_predictor, pipeline, bare, erased)
    return Named(partial(map, one))


def _predictor(source: Source, name: str, methods: Collection[str]) -> str:
    """Its name without the prefix, or the error that lists all there is to choose from."""
    members = source.model.fitted.pipeline.predictors if source.model else {}
    predictors = [*members, *source.own_predictors, *source.competition.kind.predictors]
    if (bare := name.removeprefix(PREDICTOR_PREFIX)) not in predictors:
        listed = [PREDICTOR_PREFIX * (each in methods) + each for each in predictors]
        choose(dict.fromkeys([*methods, *listed]), name, "method")
    return bare


def _alone(source: Source, name: str) -> Pipeline:
    options = replace(source.options, predictors=[name], stacker=ALONE)
    return make_pipeline(source.competition, options, source.plugins)


def _rating_model(source: Source, saved: RatingModel | None, name: str) -> RatingModel:
    if saved and name in saved.pipeline.predictors:
        alone = RatingModel.alone(saved.pipeline.only([name]), saved.data)
        return replace(saved, pipeline=alone.pipeline, stack=alone.stack)
    data = saved.data if saved else source.competition.split(source.path, source.options).final
    assert isinstance(data, Dataset), "what is no matrix holds ratings"
    model = RatingModel.alone(_alone(source, name), data)
    if name in source.own_predictors:
        answer(name, model.member(name), data, data.pairs.tail(PROBED), required=True)
    return model
