"""Each command's result, for a person to read."""

from typing import TYPE_CHECKING, Any

from podium.cli.terminal import say, say_table

if TYPE_CHECKING:
    from podium.commands.runs import Runs
    from podium.commands.score import Score
    from podium.commands.submit import Submission
    from podium.commands.tune import Tuning
    from podium.commands.validate import Leaderboard
    from validation.intervals import Estimate


def submission(result: "Submission") -> None:
    low, high = result.interval
    say(
        f"{result.task}: wrote {result.path} in {result.seconds:.1f} s, and checked its format.",
        f"Estimated {result.metric}: {result.estimate:.4f} (95% interval {low:.4f} to {high:.4f}),"
        f" from {result.basis}.",
    )
    others = {name: row[0] for name, row in result.scores.items() if name != result.metric}
    say(f"Also: {_listed(others, '.4f')}.")
    _course(result.course)
    weights = {name: weight for name, weight in result.weights.items() if weight}
    say(f"Stack: {result.settings['stacker']} over {_listed(weights, '.0%')}.")
    _choices(result.choices)
    say(*result.notes, f"Kept as run {result.run}.", "")


def leaderboard(result: "Leaderboard") -> None:
    say(f"{result.task}: {result.metric} on {result.basis}.")
    say_table(
        ["Model", f"{result.metric} (95% interval)", "Behind the stack by", "Weight", "Seconds"],
        [
            (
                entry.name,
                entry.score,
                entry.behind and f"{entry.behind.value:+.4f}, {_verdict(entry.behind)}",
                None if entry.weight is None else f"{entry.weight:.0%}",
                f"{entry.seconds:.1f}",
            )
            for entry in result.entries
        ],
    )
    if result.change:
        say(f"On held-out training rows, your change is {_comparison(result.change)}.")
    _choices(result.choices)
    say(*result.notes, *(f"Wrote {path}." for path in result.exported), "")


def score(result: "Score") -> None:
    say(f"Scored {result.rows:,} rows. Misses (rows with no prediction): {result.misses:,}.")
    say(*(f"{name}: {estimate}" for name, estimate in result.scores.items()))
    _course(result.course)
    if signed := result.course.get("signed_errors"):
        say(f"Prediction minus actual: {_listed(signed, ',', ': ')}.")
    for name, gain in result.gains.items():
        say(f"Against the other file, {name} is {_comparison(gain)}.")


def tuning(result: "Tuning") -> None:
    say(f"{result.task}: {result.trials} trials for {result.metric}, kept in {result.study}.")
    say_table(
        [
            "Model",
            "Trials",
            "Pruned",
            "Best in the search",
            "Settings that differ from the defaults",
        ],
        [
            (s.model, s.trials, s.pruned, s.best and f"{s.best:.4f}", _settings(s.settings))
            for s in result.searches
        ],
    )
    say(
        f"On rows that the search never saw: {_listed(result.checked, '.4f')}.",
        f"Against the defaults, the tuned stack is {_comparison(result.gain)}.",
        f"Adopted: submit and validate will use {result.path}."
        if result.adopted
        else f"Not adopted: the {result.winner} did at least as well, and stay.".replace(
            "earlier", "earlier settings"
        ),
        *result.notes,
        "",
    )


def runs(result: "Runs") -> None:
    if result.runs:
        say_table(
            ["Run", "Task", "Estimate (95% interval)", "Seconds", "Differs in"],
            [
                (
                    run.id,
                    run.task,
                    "{} {:.4f} ({:.4f} to {:.4f})".format(run.metric, run.estimate, *run.interval),
                    f"{run.seconds:.1f}",
                    _settings(run.differs),
                )
                for run in result.runs
            ],
        )
        say(f"Each run's file and record are in {result.runs[0].path.parents[1]}, under its name.")
    else:
        say("No runs yet in this work folder.")
    say(*result.notes)


def _course(figures: dict[str, Any]) -> None:
    if "points" in figures:
        say(f"Course points out of 10, if graded by {_listed(figures['points'], '.1f', ': ')}.")
    if "errors" in figures:
        say(f"Absolute errors: {_listed(figures['errors'], ',', ': ')}.")


def _choices(choices: dict[str, str]) -> None:
    if choices:
        say_table(["Chosen on validation for", "Choice"], choices.items())


def _verdict(gain: "Estimate") -> str:
    return "more than noise" if gain.excludes_zero else "within noise"


def _comparison(gain: "Estimate") -> str:
    direction = "worse" if gain.value < 0 else "better"
    interval = f"95% interval of the gain {gain.low:+.4f} to {gain.high:+.4f}"
    return f"{direction} by {abs(gain.value):.4f} ({interval}): {_verdict(gain)}"


def _listed(numbers: dict[str, Any], style: str, between: str = " ") -> str:
    return ", ".join(f"{name}{between}{number:{style}}" for name, number in numbers.items())


def _settings(settings: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(value) or "none"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    return " ".join(f"{name}={spelt(value)}" for name, value in settings.items())
