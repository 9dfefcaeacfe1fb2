"""Another tool's predictions, standing in line with the predictors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class External:
    """`answers` has the fitted predictor for each `training_key`, and `content` is their digest."""

    path: Path
    content: str = ""
    answers: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def fit(self, data: Any, context: Any) -> Any:
        return self.answers[training_key(data)]


def training_key(data: Any) -> str:
    """Tells a fit by the rows that it learns from."""
    from podium.store.digests import digest

    return digest(replace(data, unlabelled=data.unlabelled[:0]))
