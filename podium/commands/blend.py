"""`podium blend`: one submission from several finished ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from features.errors import InputError
from podium.commands.outputs import require_output
from podium.competitions import detect
from podium.display.results import Result
from podium.experiments.submission import require_format
from podium.options import Options
from podium.store.files import write_whole
from solution.merging import MERGES


@dataclass(frozen=True)
class Blended(Result):
    """`weights` are the shares of the `files`."""

    task: str
    method: str
    files: list[Path]
    weights: list[float]
    path: Path

    def summary(self) -> Iterator[str]:
        shares = (f"{file} ({w:.0%})" for file, w in zip(self.files, self.weights, strict=True))
        yield f"{self.task}: wrote {self.path}, and checked its format."
        yield f"It is {self.method} of {', '.join(shares)}."
        yield "Finished files give no estimate. For one, bring a tool in with --external."


def blend(
    folder: Path,
    files: Sequence[Path],
    weights: Sequence[float] | None,
    options: Options,
    out: Path | None,
) -> Blended:
    shares, competition = _shares(weights, len(files)), detect(folder, options)
    name = competition.outputs[competition.metric(options.metric)]
    path = out or options.workdir / f"blended_{name}"
    require_output(path, [*files, *competition.files(folder, options)], options)
    form, read = competition.format(folder, options), competition.submissions(folder, options)
    method, merge = MERGES[competition.kind.name]
    content = form.render(merge(np.array([read(file) for file in files]), np.array(shares)))
    require_format(form, content, path)
    write_whole(path, content)
    return Blended(competition.name, method, list(files), shares, path)


def _shares(weights: Sequence[float] | None, count: int) -> list[float]:
    if count < 2:
        raise InputError("blend needs two files or more")
    weights = [1.0] * count if weights is None else weights
    if len(weights) != count:
        raise InputError(f"there are {count} files, and {len(weights)} weights")
    if not (min(weights) >= 0 and 0 < sum(weights) < math.inf):
        raise InputError("the weights must be zero or more, and not all zero")
    return [weight / sum(weights) for weight in weights]
