"""Generate a `stars` folder as large as the real USC one: about 2.8 GB.

python -m benchmarks.usc_size FOLDER
"""

from pathlib import Path

import numpy as np
import typer

from podium.sample.files import save
from podium.sample.layouts import stars_files
from podium.sample.world import Size

USC = Size(
    users=11_270,
    businesses=24_732,
    ratings=740_000,
    strangers=1_490_000,
    stranger_businesses=165_000,
    tips=1_000_000,
    review_words=96,
    stranger_friends=40,
)


def write_usc_size(folder: Path) -> None:
    """Write the competition's files, at their real sizes, into `folder`."""
    save(folder, stars_files(np.random.default_rng(0), USC))


if __name__ == "__main__":
    typer.run(write_usc_size)
