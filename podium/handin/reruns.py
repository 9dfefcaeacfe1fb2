"""The code that repeats a run: Cornell's bonus notebook, and USC's `competition.py`.

Values enter code only through `repr`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from podium.commands.submit import Submission
from podium.competitions.competition import require
from podium.handin.notebooks import LOCATE, Cell, executed, located
from podium.handin.write_ups import opening
from podium.options import Options
from solution.pipeline import Pipeline

_BONUS_FILES = """\
from pathlib import Path

import podium


{locate}


DATA = {matrix}.parent
OUT = {out!r}
OPTIONS = {options}"""

_BONUS_RUN = """\
result = podium.submit(DATA, OUT, **OPTIONS)
ends = " to ".join(f"{end:.4f}" for end in result.interval or ()) or "no interval"
print(f"Estimated {result.metric}: {result.estimate:.4f} ({ends})")"""

_BONUS_SHOW = """\
for user, line in enumerate(result.path.read_text().splitlines()[:20], 1):
    columns = [column for column, cell in enumerate(line.split(","), 1) if cell == "1"]
    print(f"Test user {user}: columns {columns}")"""

_COMPETITION = """\
{block}
import sys
{pathlib}from tempfile import TemporaryDirectory

import podium
{locate}
OPTIONS = {options}

if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: python competition.py folder test_file output_file")
    folder, test_file, output_file = sys.argv[1:]
    with TemporaryDirectory() as work:
        try:
            podium.submit(folder, output_file, test=test_file, workdir=work, cache=False, **OPTIONS)
        except podium.InputError as error:
            sys.exit(str(error))
"""


def repeating_options(run: Submission, options: Options, untuned: Pipeline) -> dict[str, Any]:
    """What differs from the defaults. Tuned settings are spelt out, to need no work folder."""
    usual = Options().choices
    given = {name: value for name, value in options.choices.items() if value != usual[name]}
    settings: dict[str, dict[str, Any]] = {}
    for model, defaults in untuned.settings.items():
        for name, default in defaults.items():
            if (value := run.settings.get(f"{model}.{name}", default)) != default:
                settings.setdefault(model, {})[name] = value
    files = {"plugins": list(options.plugins), "external": list(options.external)}
    others = {**files, "test": options.test, "settings": settings}
    return {"task": run.task, **given, **{name: each for name, each in others.items() if each}}


def bonus_files(
    folder: Path,
    repeating: Mapping[str, Any],
    write_up: str,
    group: Sequence[str],
    out: Path,
    csv: Path,
    options: Options,
) -> dict[str, bytes]:
    """Its first run writes the `csv`, with the fits in the work folder of these `options`."""
    matrix, literal = located(require(folder, "user-business"), out), _literal(repeating, out)
    cells: list[Cell] = [
        opening("Bonus: predicting new users' visits", group, write_up),
        ("code", _BONUS_FILES.format(locate=LOCATE, matrix=matrix, out=csv.name, options=literal)),
        ("code", _BONUS_RUN),
        ("code", _BONUS_SHOW),
    ]
    work = {"workdir": options.workdir, "cache": options.cache, "settings": {}}
    return executed("bonus", cells, {"DATA": folder, "OUT": csv, "OPTIONS": work | dict(repeating)})


def competition_script(block: str, repeating: Mapping[str, Any], out: Path) -> str:
    options = _literal({name: each for name, each in repeating.items() if name != "test"}, out)
    helpers = {"pathlib": "from pathlib import Path\n", "locate": f"\n\n{LOCATE}\n\n"}
    if not repeating.keys() & {"plugins", "external"}:
        helpers = dict.fromkeys(helpers, "")
    return _COMPETITION.format(block=block, options=options, **helpers)


def _literal(options: Mapping[str, Any], out: Path) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(spelt, value))}]"
        return located(value, out) if isinstance(value, Path) else repr(value)

    return (
        "{\n" + "".join(f"    {name!r}: {spelt(each)},\n" for name, each in options.items()) + "}"
    )
