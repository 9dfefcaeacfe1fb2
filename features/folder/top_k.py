"""Whether a folder asks for lists, for whom, and how long."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from features.columns import USER_ID
from features.errors import InputError
from features.folder.id_lists import holds_lists, split_lists
from features.folder.listing import Listing
from features.folder.matching import sample_order
from features.folder.roles import is_index
from features.folder.settings import TOML, Section, Settings, cutoff_of
from features.folder.source import Source
from features.folder.summary import unused


def asks_for_lists(settings: Settings, sources: Mapping[str, Sequence[Source]]) -> bool:
    (train, *_), tests, samples = (sources[table] for table in ("train", "test", "sample"))
    is_listed = any(holds_lists(sample.file.last_cells) for sample in samples)
    if is_listed and settings.metric and not cutoff_of(settings.metric):
        cause = f"its rows end in lists of ids, but the metric in {TOML} is {settings.metric}"
        raise InputError.at(samples[0].path, None, cause)
    if is_listed or settings.metric:
        return is_listed or bool(cutoff_of(settings.metric))
    if "rating" in train.roles.columns:
        return bool(tests) and not samples and all(map(_names_only_users, tests))
    if any(source.roles.has_pair for source in (*tests, *samples)):
        # A column that has no role may be the ratings, under an unusual name.
        return not samples and all(map(is_index, train.others))
    return all("user" in source.roles.columns for source in [*tests, *samples][:1])


def user_sources(
    listing: Listing, settings: Settings, sources: Mapping[str, Sequence[Source]]
) -> dict[str, list[Source]]:
    """The test table and the sample, of which only the users are read."""
    like = sources["train"][0].roles.columns
    tests = [source.with_roles(["user"], like, {}) for source in sources["test"]]
    samples = [source.with_roles(["user"], like, {}) for source in sources["sample"]]
    for sample in sources["sample"]:
        if sample.roles.has_pair or not sample.columns.names:
            cause = "must have a row for each user: the user's id, and then the list in one cell"
            raise InputError.at(sample.path, None, cause)
        if replace(sample.columns, names=sample.file.columns[-1:]).has("user", like.get("user")):
            cause = f"must end in its lists, but ends in {sample.file.columns[-1]}"
            raise InputError.at(sample.path, None, cause)
    if not tests and settings.test.file is None:
        tests = _unnamed_tests(listing, like)
    if samples and not samples[0].roles.used and not _shares_a_column(samples[0], tests):
        names = [name for name in samples[0].columns.names if not is_index(name)]
        if len(names) != 1:
            raise samples[0].columns.fault("user", "has no user column by any usual name")
        samples = [samples[0].with_id("user", names[0])]
    for sample in samples:
        _require_lists_last(sample)
    for test in () if samples and samples[0].roles.used else tests:
        if not test.roles.used:
            raise test.columns.fault("user", "has no user column by any usual name")
    return {"test": tests, "sample": samples}


def list_length(samples: Sequence[Source]) -> int:
    """The most ids in a row of the sample."""
    lengths = (split_lists(sample.file.last_cells).list.len() for sample in samples)
    return max((int(each.to_numpy().max()) for each in lengths), default=0)


def read_users(
    tests: Sequence[Source], samples: Sequence[Source]
) -> tuple[pl.DataFrame, list[str]]:
    """`user_id` for each row to hand in, and a sentence for each file."""
    given, summary = pl.DataFrame(schema={USER_ID: pl.String}), []
    for test in tests:
        said = "passed over, as it names no users"
        if test.roles.used:
            given = given.vstack(users := test.read())
            said = f"{users.n_unique():,} test users{unused(test.others)}"
        summary.append(f"{test.path.name}: {said}.")
    if not samples:
        return given.unique(maintain_order=True), summary
    sample = samples[0]
    rows = sample.read() if sample.roles.used else given[sample_order(sample, tests, given)]
    if lacking := len(given.unique().join(rows, USER_ID, "anti")):
        summary.append(
            f"{lacking:,} test users are not in {sample.path.name}, and get no list. If it only "
            f"shows the format, set `file = []` under [sample] in {TOML}."
        )
    return rows, [*summary, f"{sample.path.name}: the sample submission, with {len(rows):,} lists."]


def _require_lists_last(sample: Source) -> None:
    for name in () if holds_lists(sample.file.last_cells) else sample.others:
        if holds_lists(next(sample.file.blocks([name]))[name]):
            cause = f"must end in its lists, but {name} has them and is not its last column"
            raise InputError.at(sample.path, None, cause)


def _names_only_users(source: Source) -> bool:
    return "item" not in source.roles.columns and (
        "user" in source.roles.columns
        and all(is_index(name) or name in source.id_columns() for name in source.others)
    )


def _shares_a_column(sample: Source, tests: Sequence[Source]) -> bool:
    return any(
        test.roles.used and test.columns.named(name)
        for test in tests
        for name in sample.columns.names
    )


def _unnamed_tests(listing: Listing, like: Mapping[str, str]) -> list[Source]:
    """With no file named test, the one that holds nothing but users, such as `target_users.csv`."""
    found = []
    for path in listing.unnamed:
        with suppress(InputError):
            source = Source.open(path, Section(), "test", list(like.values()))
            source = source.with_roles(["user"], like, {})
            if source.roles.used and all(map(is_index, source.others)):
                found.append(source)
    if len(found) != 1:
        return []
    listing.unnamed.remove(found[0].path)
    return found
