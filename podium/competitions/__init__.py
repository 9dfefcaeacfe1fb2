"""The competitions: three courses', and any other that its folder describes."""

from pathlib import Path

from features.errors import InputError, choose
from features.read.files import find
from podium.competitions import described, last_review, stars, visits
from podium.competitions.competition import Competition
from podium.options import Options

# The courses, by the table that marks a folder as theirs.
COURSES = {
    "user-business": visits.VISITS,
    "yelp_train": stars.STARS,
    "review": last_review.LAST_REVIEW,
}
COMPETITIONS = {each.name: each for each in (*COURSES.values(), described.DESCRIBED)}


def detect(folder: Path, options: Options) -> Competition:
    """The folder's competition. `options.task` settles it when the folder holds several."""
    if not folder.is_dir():
        cause = "is a file; name the folder that holds it" if folder.exists() else "no such folder"
        raise InputError.at(folder, None, cause)
    if options.test and not options.test.is_file():
        raise InputError.at(options.test, None, "no such file")
    wanted = options.task and choose(COMPETITIONS, options.task, "task")
    if wanted is described.DESCRIBED or (not wanted and described.is_described(folder)):
        return described.competition_of(folder, options)
    courses = {mark: each for mark, each in COURSES.items() if not wanted or each is wanted}
    found = {path: each for mark, each in courses.items() if (path := find(folder, mark))}
    if len(found) > 1:
        both = " and ".join(f"{each.name} ({path.name})" for path, each in found.items())
        raise InputError.at(folder, None, f"holds files of {both}; choose one with --task")
    if wanted and not found:
        cause = f"holds no competition files; looked for {next(iter(courses))}.* for {options.task}"
        raise InputError.at(folder, None, cause)
    return next(iter(found.values())) if found else described.competition_of(folder, options)
