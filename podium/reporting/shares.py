"""Charts of how a whole divides."""

from collections.abc import Mapping

import numpy as np

from features.arrays import Integers
from podium.reporting.content import Bars


def share_bars(
    title: str, x_label: str, y_label: str, amounts: Mapping[str, float], caption: str = ""
) -> Bars:
    total = sum(amounts.values())
    return Bars(
        title=title,
        x_label=x_label,
        y_label=y_label,
        labels=list(amounts),
        series={x_label: [amount / total for amount in amounts.values()]},
        style=".1%",
        caption=caption,
    )


def spread(counts: Integers, who: str, unit: str, caption: str) -> Bars:
    """How many `unit` each of `who` has, in bands that double in width."""
    bands, sizes = np.unique(np.frexp(counts)[1], return_counts=True)
    ends = [(2**band // 2, 2**band - 1) for band in bands.tolist()]
    labels = [f"{low:,}" if low == high else f"{low:,}-{high:,}" for low, high in ends]
    median = np.quantile(counts, 0.5, method="lower")
    title = (
        f"The {len(counts):,} {who} have a median of {median:,} and at most {counts.max():,} {unit}"
    )
    amounts = dict(zip(labels, sizes.tolist(), strict=True))
    return share_bars(title, f"Share of {who}", unit.capitalize(), amounts, caption)
