"""Generated data in the real file layouts, with planted tastes for a model to find."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from features.errors import InputError
from podium.display.results import Result
from podium.sample.files import save
from podium.sample.layouts import (
    last_review_files,
    ratings_files,
    stars_files,
    top_k_files,
    visits_files,
)
from podium.sample.world import Size

SMALLEST_SCALE = 0.05
COURSES = {"visits": visits_files, "stars": stars_files, "last-review": last_review_files}
DESCRIBED = {"ratings": ratings_files, "top-k": top_k_files}


@dataclass(frozen=True)
class Sample(Result):
    folders: list[Path]

    @classmethod
    def beside(cls, courses: list[Path]) -> Self:
        return cls([*courses, *map(courses[0].with_name, DESCRIBED)])

    def summary(self) -> Iterator[str]:
        return (f"Wrote {folder}." for folder in self.folders)


def write_sample(folder: Path, seed: int = 0, scale: float = 1.0) -> list[Path]:
    """Write a folder for each task inside `folder`, and return the three courses'.

    At scale 1 the rating tasks have 20,000 ratings each, and the visits matrix is 2,000 by 300.
    A file that is already there with other content is an InputError, and nothing is written.
    """
    if not SMALLEST_SCALE <= scale < math.inf:
        raise InputError(f"the sample's scale must be at least {SMALLEST_SCALE}, not {scale}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, and is {seed}")
    size = Size().scaled(scale)
    layouts = COURSES | DESCRIBED
    streams = np.random.default_rng(seed).spawn(len(layouts))
    files = {
        f"{task}/{name}": blocks
        for (task, layout), rng in zip(layouts.items(), streams, strict=True)
        for name, blocks in layout(rng, size).items()
    }
    save(folder, files)
    return [folder / task for task in COURSES]
