"""What fitting a pipeline's members leaves behind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from features.arrays import Columns, Floats, Integers
from features.dataset import Data
from solution.fits import Output
from solution.stacking import MetaFeatures, take


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Every member's fit on one dataset. Rows count from after the `skipped` unlabelled ones."""

    data: Data
    outputs: dict[str, Output]
    skipped: int = 0

    @property
    def kept(self) -> dict[str, Any]:
        """The fitted members that are at hand."""
        return {name: output.fitted for name, output in self.outputs.items() if output.fitted}

    def columns(self, rows: Integers) -> dict[str, Columns]:
        return {name: take(out.columns, rows + self.skipped) for name, out in self.outputs.items()}

    def queries(self, rows: Integers) -> Any:
        return self.data.unlabelled[rows + self.skipped]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """The known rows of each fold, in turn: their meta-features, and their answers."""

    folds: list[Integers]
    meta: MetaFeatures
    truth: Floats

    @property
    def rows(self) -> Integers:
        return np.concatenate(self.folds)
