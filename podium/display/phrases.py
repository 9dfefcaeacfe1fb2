"""Phrases that several summaries share."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from podium.display.results import Table

if TYPE_CHECKING:
    from validation.intervals import Estimate


def interval(ends: Sequence[float] | None, style: str = ".4f") -> str:
    return f"95% interval {ends[0]:{style}} to {ends[1]:{style}}" if ends else "no interval"


def estimated(metric: str, value: float, ends: Sequence[float] | None, basis: str) -> str:
    return f"Estimated {metric}: {value:.4f} ({interval(ends)}), from {basis}."


def noise(gain: "Estimate") -> str:
    if not gain.interval:
        return "too few users to tell it from noise"
    return "more than noise" if gain.excludes_zero else "within noise"


def change(gain: float) -> str:
    """In words, since a sign would mean better for one metric and worse for another."""
    if not round(gain, 4):
        return "no different"
    return f"{abs(gain):.4f} {'worse' if gain < 0 else 'better'}"


def span(gain: "Estimate") -> str:
    if not gain.interval:
        return "no interval"
    if gain.excludes_zero:
        least, most = sorted(gain.interval, key=abs)
        return f"95% interval from {abs(least):.4f} to {change(most)}"
    return f"95% interval from {' to '.join(map(change, gain.interval))}"


def comparison(gain: "Estimate") -> str:
    if not any(round(each, 4) for each in (gain.value, *(gain.interval or ()))):
        return change(0)
    return f"{change(gain.value)} ({span(gain)}): {noise(gain)}"


def listed(numbers: dict[str, Any], style: str, between: str = " ") -> str:
    return ", ".join(f"{name}{between}{number:{style}}" for name, number in numbers.items())


def settings(values: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(value) or "none"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    return " ".join(f"{name}={spelt(value)}" for name, value in values.items())


def course(figures: dict[str, Any]) -> Iterator[str]:
    if "points" in figures:
        yield f"Course points out of 10, if graded by {listed(figures['points'], '.1f', ': ')}."
    if "errors" in figures:
        yield f"Absolute errors: {listed(figures['errors'], ',', ': ')}."


def choices(made: dict[str, str]) -> Iterator[Table]:
    if made:
        yield Table(["Chosen out of fold for", "Choice"], list(made.items()))
