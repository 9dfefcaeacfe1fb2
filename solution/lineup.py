"""The models that compete together, and how their evidence is gathered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Final

from features.arrays import Integers
from features.builders.assemble import Builder, pair_features
from features.data import Data, RatingData
from solution.evidence import Evidence, Stacker, concatenate, take
from solution.fits import Fit, Fold, Output
from solution.predictor import Context, Predict, Predictor
from validation.cases import Cases

FEATURES: Final = "features"


@dataclass(frozen=True)
class FeatureTable:
    """Stands in line with the predictors, so that features are cross-fitted and cached alike."""

    builds_features: ClassVar[bool] = True

    def fit(self, data: RatingData, context: Context) -> Predict:
        return lambda pairs: pair_features(context.builders, data, pairs)


@dataclass(frozen=True)
class Lineup:
    """`plugged_predictors` and `plugged_builders` map the names from plug-ins to their digests."""

    predictors: Mapping[str, Predictor]
    stacker: Stacker
    builders: Mapping[str, Builder]
    seed: int = 0
    plugged_predictors: Mapping[str, str] = field(default_factory=dict)
    plugged_builders: Mapping[str, str] = field(default_factory=dict)

    def fit_of(self, name: str, model: Predictor, fold: Fold | None) -> Fit:
        sources = [self.plugged_predictors.get(name, "")]
        builders = dict(self.builders)
        for group, digest in self.plugged_builders.items():
            if not getattr(model, "builds_features", False):
                builders.pop(group, None)
            elif group in builders:
                sources.append(digest)
        return Fit(name, model, Context(self.seed, builders), fold, tuple(sources))

    def fits(self, data: Data, fold: Fold | None) -> list[tuple[Fit, Data]]:
        """All that the stacker needs to know about one fold."""
        models = dict(self.predictors)
        if getattr(self.stacker, "builds_features", False):
            models[FEATURES] = FeatureTable()
        return [(self.fit_of(name, model, fold), data) for name, model in models.items()]

    def evidence(
        self, folds: Sequence[Mapping[str, Output]], cases: Cases, rows: Integers | None = None
    ) -> Evidence:
        """Join the outputs of `fits`, by name, for one or more folds, and keep these `rows`."""
        joined = {name: concatenate([fold[name].columns for fold in folds]) for name in folds[0]}
        if rows is not None:
            joined = {name: take(columns, rows) for name, columns in joined.items()}
        return Evidence({n: joined[n] for n in self.predictors}, joined.get(FEATURES, {}), cases)
