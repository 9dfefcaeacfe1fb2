"""What the two Cornell notebooks say and run. Values enter code only through `repr`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

from podium.handin.text import verbatim

Cell: TypeAlias = tuple[Literal["markdown", "code"], str]

USER = 4
MADE_BY = "Podium made this notebook, and the script that is exported from it."

_NOTATION = """\
$R$ is the 0/1 matrix of users by businesses, and $u$ is user {user}. Columns 1 to {erased} of \
that user's row count as erased, and each part ranks those businesses. Rows and columns count \
from 1, and a tie goes to the smaller column."""

_PARTS = {
    "user-user": (
        "User-user collaborative filtering",
        r"The score of business $b$ is $\sum_v \cos(u, v) R_{vb}$ over the users $v$. "
        "The cosine leaves the erased columns out.",
    ),
    "item-item": (
        "Item-item collaborative filtering",
        r"The score of business $b$ is $\sum_c R_{uc} \cos(b, c)$ over the businesses $c$. "
        "The cosine leaves the user's row out.",
    ),
    "svd": (
        "Latent factors",
        r"The score of business $b$ is cell $(u, b)$ of $U_{10} \Sigma_{10} V_{10}^T$, "
        "the best rank-10 approximation of the uncentred $R$.",
    ),
}

_A2_SETUP = """\
import podium

DATA = {data!r}
USER = {user!r}
AMONG = {among!r}
VISITED = {visited!r}  # the columns that the user is known to have visited


def answer(method):
    result = podium.recommend(DATA, USER, method=method, among=AMONG, task="visits")
    for each in result.recommendations:
        mark = "  <- visited" if each.business in VISITED else ""
        print(f"{{each.score:12.6f}}  column {{each.business:<4}} {{each.name!r}}{{mark}}")
    if VISITED:
        hits = sum(each.business in VISITED for each in result.recommendations)
        print(f"Known visits among them: {{hits}} of {{len(result.recommendations)}}.")
    for note in result.notes:
        print(note)"""

_BONUS_RUN = """\
import podium

DATA = {data!r}
OPTIONS = {{
{options}}}

result = podium.submit(DATA, {file!r}, **OPTIONS)
ends = " to ".join(f"{{end:.4f}}" for end in result.interval or ()) or "no interval"
print(f"Estimated {{result.metric}}: {{result.estimate:.4f}} ({{ends}})")"""

_BONUS_SHOW = """\
for user, line in enumerate(result.path.read_text().splitlines()[:20], 1):
    columns = [column for column, cell in enumerate(line.split(","), 1) if cell == "1"]
    print(f"Test user {user}: columns {columns}")"""


def a2_cells(data: Path, erased: int, visited: list[int], names: Sequence[str]) -> list[Cell]:
    setup = _A2_SETUP.format(data=str(data), user=USER, among=f"1-{erased}", visited=visited)
    notation = _NOTATION.format(user=USER, erased=erased)
    cells = [_opening("Recommending businesses", names, notation), ("code", setup)]
    for letter, (method, (title, formula)) in zip("ABC", _PARTS.items(), strict=True):
        cells.append(("markdown", f"## Part {letter}: {title}\n\n{formula}"))
        cells.append(("code", f"answer({method!r})"))
    return cells


def bonus_cells(
    data: Path, options: Mapping[str, Any], file: str, write_up: str, names: Sequence[str]
) -> list[Cell]:
    listed = "".join(f"    {name!r}: {value!r},\n" for name, value in options.items())
    return [
        _opening("Bonus: predicting new users' visits", names, write_up),
        ("code", _BONUS_RUN.format(data=str(data), options=listed, file=file)),
        ("code", _BONUS_SHOW),
    ]


def _opening(title: str, names: Sequence[str], body: str) -> Cell:
    group = [f"Study group: {', '.join(map(verbatim, names))}"] if names else []
    return "markdown", "\n\n".join([f"# {title}", *group, MADE_BY, body])
