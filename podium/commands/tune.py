"""`podium tune`: search for better settings, and keep them if they hold on other rows."""

import time
from pathlib import Path

from features.errors import InputError
from podium.competitions import detect
from podium.experiments.experiment import open_experiment
from podium.options import Options
from podium.store.inputs import Inputs
from podium.tuning.tuner import Tuning, tune_experiment


def tune(
    folder: Path, options: Options, trials: int | None = None, minutes: float | None = None
) -> Tuning:
    if (trials is not None and trials < 1) or (minutes is not None and not minutes > 0):
        raise InputError("--trials and --minutes must be above zero")
    competition, inputs, start = detect(folder, options), Inputs(), time.monotonic()
    digests = inputs.digests(competition.files(folder, options))
    with open_experiment(competition, folder, options) as experiment:
        if not inputs.unchanged(digests):
            raise InputError.at(folder, None, "a file was saved as it was read; run tune again")
        return tune_experiment(experiment, sorted(digests.values()), start, trials, minutes)
