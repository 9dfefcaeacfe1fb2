"""Cornell's `a2`: the three recommenders, in the very code that Podium runs, and their answers.

Values enter code only through `repr`.
"""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from features.catalogue import Catalogue
from features.matrices import scale_rows, unit_rows
from features.read.finding import find
from features.svd import truncated_svd
from podium.competitions.competition import require
from podium.handin.notebooks import LOCATE, Cell, executed, located
from podium.handin.plain_files import read_names, read_visits
from podium.handin.write_ups import opening
from solution.lists.ranking import DECIMALS, best
from solution.visits.course import TruncatedSvd, item_item, latent_factors, user_user
from validation.formats import VisitsFormat

USER = 4
MATRIX_COPY, NAMES_COPY = "a2_matrix.csv", "a2_names.csv"

_NOTATION = """\
$R$ is the 0/1 matrix of users by businesses, and $u$ is user {user}. Columns 1 to {erased} of \
that user's row count as erased, and each part ranks those businesses. Rows and columns count \
from 1, and a tie goes to the smaller column. The code needs NumPy and SciPy, and the data files \
beside it."""

_SETTINGS = """\
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg

Sparse, Floats, Integers = sp.csr_array, np.ndarray, np.ndarray


{locate}


MATRIX_FILE = {matrix}
NAMES_FILE = {names}
USER = {user!r}
ERASED = {erased!r}
VISITED = {visited!r}  # the columns that the user is known to have visited
FULL_COSINE = False  # True leaves nothing out of the cosines, as Stanford's CS246 does
DECIMALS = {decimals!r}  # of a score that count in a tie"""

_DATA = """\
R = read_visits(MATRIX_FILE)
names = read_names(NAMES_FILE) if NAMES_FILE else [""] * R.shape[1]

visible = (np.arange(R.shape[1]) >= ERASED) | FULL_COSINE
row = Sparse(R[[USER - 1]] * visible)
others = Sparse(np.delete(R, USER - 1, axis=0))
everyone = Sparse(sp.vstack([others, row]))
print(f"{R.shape[0]:,} users by {R.shape[1]:,} businesses")"""

_ANSWER = '''\
def answer(scores):
    """Print the five best of the erased businesses, less any that the row shows as visited."""
    top = best(scores[0], np.flatnonzero(R[USER - 1, :ERASED] == 0), 5)
    for column in top:
        mark = "  <- visited" if column + 1 in VISITED else ""
        print(f"{scores[0, column]:12.6f}  column {column + 1:<4} {names[column]!r}{mark}")
    if VISITED:
        print(f"Known visits among them: {np.isin(top + 1, VISITED).sum()} of {len(top)}.")'''

_RANK = TruncatedSvd.rank
_PARTS: dict[str, tuple[str, list[Any], str]] = {
    "A: User-user collaborative filtering": (
        r"The score of business $b$ is $\sum_v \cos(u, v) R_{vb}$ over the other users $v$. "
        "The cosine leaves the erased columns out.",
        [user_user],
        "answer(user_user(row, Sparse(others.multiply(visible)), others))",
    ),
    "B: Item-item collaborative filtering": (
        r"The score of business $b$ is $\sum_c R_{uc} \cos(b, c)$ over the businesses $c$. "
        "The cosine leaves the user's row out.",
        [item_item],
        "users = everyone if FULL_COSINE else others\nanswer(item_item(row, users, users))",
    ),
    "C: Latent factors": (
        r"The score of business $b$ is cell $(u, b)$ of $U \Sigma V^T$, "
        f"the best rank-{_RANK} approximation of the uncentred $R$.",
        [truncated_svd, latent_factors],
        f"_, _, axes = truncated_svd(everyone, {_RANK}, seed=0)\nanswer(latent_factors(row, axes))",
    ),
}


def a2_files(
    folder: Path,
    catalogue: Catalogue,
    visited: list[int],
    group: Sequence[str],
    out: Path,
    scratch: Path,
) -> dict[str, bytes]:
    """The notebook, its script, and a plain copy of any data file that NumPy would misread."""
    files = {
        "MATRIX_FILE": require(folder, "user-business"),
        "NAMES_FILE": find(folder, "business"),
    }
    code = {name: path and located(path, out) for name, path in files.items()}
    copies = {}
    for name, (copy, content) in _plain_copies(files, catalogue).items():
        copies[copy], files[name], code[name] = content, scratch / copy, located(out / copy, out)
        (scratch / copy).write_bytes(content)

    sample = find(folder, "sample_bonus_submission")
    values = {
        "user": USER,
        "erased": (VisitsFormat.like(sample) if sample else VisitsFormat).columns,
    }
    paths = {"locate": LOCATE, "matrix": code["MATRIX_FILE"], "names": code["NAMES_FILE"]}
    cells: list[Cell] = [
        opening("Recommending businesses", group, _NOTATION.format(**values)),
        ("code", _SETTINGS.format(visited=visited, decimals=DECIMALS, **values, **paths)),
        ("markdown", "## The data"),
        ("code", _with_sources([read_visits, read_names], _DATA)),
        (
            "markdown",
            "## Cosines and top lists\n\nA cosine is the product of two rows of length one.",
        ),
        ("code", _with_sources([scale_rows, unit_rows, best], _ANSWER)),
    ]
    for title, (formula, functions, call) in _PARTS.items():
        cells.append(("markdown", f"## Part {title}\n\n{formula}"))
        cells.append(("code", _with_sources(functions, call)))
    return executed("a2", cells, files) | copies


def _with_sources(functions: Sequence[Callable[..., Any]], code: str) -> str:
    return "\n\n".join([*map(inspect.getsource, functions), code])


def _plain_copies(files: dict[str, Any], catalogue: Catalogue) -> dict[str, tuple[str, bytes]]:
    copies = {}
    matrix, names = catalogue.liked.toarray(), catalogue.items["name"].to_list()
    if not _reads_as(read_visits, files["MATRIX_FILE"], matrix):
        lines = (",".join(row) + "\n" for row in np.where(matrix, "1", "0").tolist())
        copies["MATRIX_FILE"] = MATRIX_COPY, "".join(lines).encode()
    if files["NAMES_FILE"] and not _reads_as(read_names, files["NAMES_FILE"], names):
        lines = ('"{}"\n'.format(name.replace('"', '""')) for name in names)
        copies["NAMES_FILE"] = NAMES_COPY, "".join(lines).encode()
    return copies


def _reads_as(read: Callable[[Path], Any], path: Path, expected: Any) -> bool:
    try:
        return np.array_equal(read(path), expected)
    except ValueError:
        return False
