"""The three tasks. The files in a folder decide which one it is."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from features.errors import InputError, choose
from features.read.files import SIDE_TABLES, find

if TYPE_CHECKING:
    from podium.tasks.task import Task

STARS_TEST_FILES = ("yelp_test", "yelp_val_in", "yelp_val")

# The first file of each task is the one that marks a folder as holding it.
FILES = {
    "visits": ("user-business", "user-business_test", "sample_bonus_submission", "business"),
    "stars": ("yelp_train", *STARS_TEST_FILES, "review_train", *SIDE_TABLES),
    "last-review": ("review", *SIDE_TABLES),
}

# For each metric that a task can aim at, the file to hand in. The first metric is the default.
OUTPUTS = {
    "visits": dict.fromkeys(("mean-f1", "f1", "user-f1"), "bonus_submission.csv"),
    "stars": {"rmse": "stars_submission.csv"},
    "last-review": {
        "rmse": "last_review_submission.csv",
        "coverage": "last_review_coverage_submission.csv",
        "coverage-dense": "last_review_coverage_dense_submission.csv",
    },
}


def aimed_metric(task: str, wanted: str | None) -> str:
    metric = wanted or next(iter(OUTPUTS[task]))
    choose(OUTPUTS[task], metric, "metric")
    return metric


def output_name(task: str, metric: str | None) -> str:
    return OUTPUTS[task][aimed_metric(task, metric)]


def detect(folder: Path, wanted: str | None = None) -> str:
    """The name of the folder's task. `wanted` settles it when the folder holds several."""
    if not folder.is_dir():
        cause = "is a file; name the folder that holds it" if folder.exists() else "no such folder"
        raise InputError.at(folder, None, cause)
    candidates = {wanted: choose(FILES, wanted, "task")} if wanted else FILES
    found = {name: path for name, files in candidates.items() if (path := find(folder, files[0]))}
    if not found:
        needs = ", ".join(f"{files[0]}.* for {name}" for name, files in candidates.items())
        raise InputError.at(folder, None, f"holds no competition files; looked for {needs}")
    if len(found) > 1:
        both = " and ".join(f"{name} ({path.name})" for name, path in found.items())
        raise InputError.at(folder, None, f"holds files of {both}; choose one with --task")
    return next(iter(found))


def require(folder: Path, *names: str) -> Path:
    """The file of the first of these tables that the folder holds."""
    if path := find(folder, *names):
        return path
    raise InputError.at(folder, None, f"has no {' or '.join(f'{name}.csv' for name in names)}")


def input_files(folder: Path, task: str, test: Path | None) -> list[Path]:
    """Every file that a run of the task may read."""
    if test and not test.is_file():
        raise InputError.at(test, None, "no such file")
    return [path for path in (*(find(folder, name) for name in FILES[task]), test) if path]


def load_task(name: str) -> "Task":
    """Imported on demand, so that a command that fits nothing starts quickly."""
    task: Task = import_module(f"{__name__}.{name.replace('-', '_')}").TASK
    return task
