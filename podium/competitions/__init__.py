"""The competitions: three courses', and any other that its folder describes."""

import re
from pathlib import Path

from features.errors import InputError, choose
from features.folder import Layout, describe
from features.folder.listing import PACKED
from features.folder.settings import TOML, cutoff_of
from features.read.finding import find, parts_of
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
_COMPANIONS = {
    ("user-business_test", "sample_bonus_submission"): "user-business.csv",
    (*stars.TEST_FILES, "review_train"): "yelp_train.csv",
    ("business", "checkin", "tip"): "review.json, yelp_train.csv or user-business.csv",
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
    if options.test and not (options.test.exists() and parts_of(options.test)):
        raise InputError.at(options.test, None, "no such file")
    wanted = options.task and choose(COMPETITIONS, options.task, "task")
    if wanted in DESCRIBED or (not wanted and described.is_described(folder)):
        return _described(describe(folder, options.test), options)
    courses = {mark: each for mark, each in COURSES.items() if not wanted or each is wanted}
    found = {path: each for mark, each in courses.items() if (path := find(folder, mark))}
    if len(found) > 1:
        both = " and ".join(f"{each.name} ({path.name})" for path, each in found.items())
        raise InputError.at(folder, None, f"holds files of {both}; choose one with --task")
    if wanted and not found:
        cause = f"holds no competition files; looked for {next(iter(courses))}.* for {options.task}"
        raise InputError.at(folder, None, cause)
    if found:
        return next(iter(found.values()))
    try:
        layout = describe(folder, options.test)
    except InputError:
        _require_whole(folder)
        raise
    # These would pass for the training table.
    if find(folder, "business", *stars.TEST_FILES) and layout.sources["train"][0].path in (
        find(folder, "review_train"),
        find(folder, "tip"),
    ):
        _require_whole(folder)
    return _described(layout, options)


def _require_whole(folder: Path) -> None:
    """Name what a course's folder lacks, unless it has a training table of another kind."""
    names = [path.name for path in sorted(folder.iterdir())]
    if any(re.search(r"(?i)(?<!review_)train(?!ing_set)|ratings", name) for name in names):
        return
    for present, missing in _COMPANIONS.items():
        if path := find(folder, *present):
            raise InputError.at(folder, None, f"has {path.name}, but no {missing}")
    for name in names:
        if re.fullmatch(PACKED, name.lower()) and "yelp" in name.lower():
            cause = (
                f"holds {name}, which is still packed. Unzip it if it is a zip, run tar -xf on the "
                "tar, and name the folder that then holds the .json files"
            )
            raise InputError.at(folder, None, cause)


def _described(layout: Layout, options: Options) -> Competition:
    is_top_k = layout.k is not None
    found = top_k.competition_of(layout, options) if is_top_k else described.competition_of(layout)
    if options.task not in (None, found.name):
        cause = f"holds {found.name}, not {options.task}; `metric` in {TOML} says which"
        raise InputError.at(layout.folder, None, cause)
    return found
