"""Phrases that several parts of the report share."""

from collections.abc import Mapping

from validation.intervals import Estimate
from validation.metrics import Metric

METRIC_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "coverage": "coverage",
    "coverage-dense": "dense coverage",
    "f1": "pooled F1",
    "user-f1": "per-user F1",
    "mean-f1": "mean F1",
    "recall": "recall",
    "ndcg": "NDCG",
    "map": "MAP",
}


def name_of(metric: Metric) -> str:
    measure, at, cutoff = metric.name.partition("@")
    return METRIC_NAMES[measure] + at + cutoff


def axis_of(metric: Metric) -> str:
    better = "higher" if metric.higher_is_better else "lower"
    return f"{opening(name_of(metric))} ({better} is better)"


def opening(text: str) -> str:
    """With a capital first letter. `str.capitalize` would also turn RMSE into Rmse."""
    return text[:1].upper() + text[1:]


def ends(estimate: Estimate) -> tuple[float, float]:
    """Without an interval, the line has no length."""
    low, high = estimate.interval or (estimate.value, estimate.value)
    return low, high


def extremes(values: Mapping[str, float], style: str) -> str:
    """The least and the greatest value, each with its name."""
    ordered = sorted(values, key=values.__getitem__)
    ends = dict.fromkeys([ordered[0], ordered[-1]])
    return " and ".join(f"{values[name]:{style}} for {name}" for name in ends)
