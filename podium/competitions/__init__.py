"""The competitions: three courses', and any other that its folder describes."""

from pathlib import Path

from features.errors import InputError, choose
from features.folder import describe
from features.folder.settings import TOML, cutoff_of
from features.read.files import find
from podium.competitions import described, last_review, stars, top_k, visits
from podium.competitions.competition import Competition
from podium.options import Options
from solution.ratings.kind import RATINGS

# The courses, by the table that marks a folder as theirs.
COURSES = {
    "user-business": visits.VISITS,
    "yelp_train": stars.STARS,
    "review": last_review.LAST_REVIEW,
}
DESCRIBED = (described.DESCRIBED, top_k.TOP_K)
COMPETITIONS = {each.name: each for each in (*COURSES.values(), *DESCRIBED)}


def detect(folder: Path, options: Options) -> Competition:
    """The folder's competition. `options.task` settles it when the folder holds several."""
    found = _own(folder, options)
    if found.kind is RATINGS and options.metric and cutoff_of(options.metric):
        return top_k.of_likes(found, options.metric)
    return found


def named(task: str, metric: str) -> Competition:
    """For a model that has no folder."""
    return top_k.scored_by(metric) if cutoff_of(metric) else COMPETITIONS[task]


def _own(folder: Path, options: Options) -> Competition:
    if not folder.is_dir():
        cause = "is a file; name the folder that holds it" if folder.exists() else "no such folder"
        raise InputError.at(folder, None, cause)
    if options.test and not options.test.is_file():
        raise InputError.at(options.test, None, "no such file")
    wanted = options.task and choose(COMPETITIONS, options.task, "task")
    if wanted in DESCRIBED or (not wanted and described.is_described(folder)):
        return _described(folder, options)
    courses = {mark: each for mark, each in COURSES.items() if not wanted or each is wanted}
    found = {path: each for mark, each in courses.items() if (path := find(folder, mark))}
    if len(found) > 1:
        both = " and ".join(f"{each.name} ({path.name})" for path, each in found.items())
        raise InputError.at(folder, None, f"holds files of {both}; choose one with --task")
    if wanted and not found:
        cause = f"holds no competition files; looked for {next(iter(courses))}.* for {options.task}"
        raise InputError.at(folder, None, cause)
    return next(iter(found.values())) if found else _described(folder, options)


def _described(folder: Path, options: Options) -> Competition:
    layout = describe(folder, options.test)
    is_top_k = layout.k is not None
    found = top_k.competition_of(layout, options) if is_top_k else described.competition_of(layout)
    if options.task not in (None, found.name):
        cause = f"holds {found.name}, not {options.task}; `metric` in {TOML} says which"
        raise InputError.at(folder, None, cause)
    return found
