"""What a folder holds, told from competition.toml, the files' names and their headers."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from features.errors import InputError
from features.folder.id_lists import holds_lists
from features.folder.listing import Listing, list_folder
from features.folder.roles import words
from features.folder.settings import (
    MOST_LISTED,
    TOML,
    Holdout,
    Settings,
    cutoff_of,
    read_settings,
    settings_file,
)
from features.folder.side_files import find_sides
from features.folder.source import Source, open_queries
from features.folder.top_k import asks_for_lists, list_length, user_sources
from features.folder.values import COLUMNS
from features.read.files import require_size
from features.read.finding import parts_of
from features.read.header import column_key

MAX_SAMPLE_MEGABYTES = 1024


@dataclass(frozen=True)
class Layout:
    """`sources` has the files of each table, by its section's name in competition.toml.

    `k` is the length of a top-k folder's lists, or 0 if nothing says. Any other folder has None.
    """

    folder: Path
    settings: Settings
    sources: dict[str, list[Source]]
    passed_over: dict[Path, str]
    metric: str | None
    holdout: Holdout | None
    k: int | None = None

    @property
    def files(self) -> list[Path]:
        """Every file that a run reads."""
        toml = [path for path in [settings_file(self.folder)] if path.exists()]
        tables = (source.path for table in self.sources.values() for source in table)
        return [*toml, *(part for path in tables for part in parts_of(path))]

    @property
    def sample(self) -> Path | None:
        return next((source.path for source in self.sources["sample"]), None)


def describe(folder: Path, test: Path | None = None) -> Layout:
    """`test` replaces the folder's test table, and a sample that goes with that."""
    settings = read_settings(settings_file(folder))
    listing = list_folder(folder, settings)
    listing.tables["train"] = listing.tables["train"] or _unnamed_train(folder, listing, settings)
    for table in ("train", "valid", "test", "sample"):
        paths = listing.tables[table]
        if len(paths) > 1 and (settings.sections[table].file is None or table == "sample"):
            names = " and ".join(path.name for path in paths)
            cause = f"{names} could each be the {table} file; set `file` under [{table}] in {TOML}"
            raise InputError.at(folder, None, cause)

    def opened(table: str, like: Mapping[str, str]) -> list[Source]:
        section, likely = settings.sections[table], [*like.values(), *settings.split]
        return [Source.open(path, section, table, likely) for path in listing.tables[table]]

    for path in listing.tables["sample"]:
        if path.is_dir():
            raise InputError.at(path, None, "is a folder of parts, but a sample must be one file")
        require_size(path, MAX_SAMPLE_MEGABYTES)
    samples = [_sample(source) for source in opened("sample", settings.train.stated)]
    # The sample's last column is often named as the ratings are.
    is_rated = samples and not (holds_lists(samples[0].file.last_cells) or _ends_in_id(samples[0]))
    like = {"rating": samples[0].file.columns[-1]} if is_rated else {}
    train = [_paired(source, like, settings) for source in opened("train", like)]
    like = train[0].roles.columns
    unrated = [role for role in ("user", "item", "time") if role != "time" or role in like]
    sources = {
        "train": train,
        "valid": [_paired(source, like, settings, unrated) for source in opened("valid", like)],
        "test": [s.with_roles(unrated, like, settings.split) for s in opened("test", like)],
        "sample": [s.without_last().with_roles(unrated, like, settings.split) for s in samples],
    }
    k = None
    if asks_for_lists(settings, sources):
        sources |= user_sources(listing, settings, sources)
        k = max(list_length(samples), cutoff_of(settings.metric) or 0)
        if k > MOST_LISTED:
            raise InputError.at(samples[0].path, None, f"lists more than {MOST_LISTED:,} ids a row")
    if test and [test.resolve()] != [source.path.resolve() for source in sources["test"]]:
        _replace_test(test, sources, listing, settings, is_top_k=k is not None)
    if k is None:
        _require_ratings(sources)
    sources |= find_sides(listing, settings, like)
    passed_over = dict(sorted(listing.passed_over.items()))
    return Layout(folder, settings, sources, passed_over, settings.metric, settings.holdout, k)


def _replace_test(
    test: Path,
    sources: dict[str, list[Source]],
    listing: Listing,
    settings: Settings,
    is_top_k: bool,
) -> None:
    like, wanted = sources["train"][0].roles.columns, ["user"] if is_top_k else ["user", "item"]
    if sources["test"] or any(source.roles.has(wanted) for source in sources["sample"]):
        for source in (*sources["test"], *sources["sample"]):
            listing.passed_over[source.path] = f"{test.name} gives the test rows"
        sources["sample"] = []
    sources["test"] = [open_queries(test, [settings.test], like, settings.split, wanted)]
    listing.unnamed = [path for path in listing.unnamed if path.resolve() != test.resolve()]
    listing.passed_over.pop(test, None)


def _unnamed_train(folder: Path, listing: Listing, settings: Settings) -> list[Path]:
    """With no file named train, those that hold ratings, or else the one that holds pairs."""
    rated, unrated = list[Path](), list[Path]()
    for path in listing.unnamed:
        with suppress(InputError):
            source = Source.open(path, settings.train, "train", list(settings.split))
            roles = source.with_roles(["user", "item"], {}, settings.split).roles
            if roles.has_pair:
                has_ratings = source.columns.has("rating", settings.train.rating)
                (rated if has_ratings else unrated).append(path)
    if not (found := rated or unrated):
        others = [path.name for paths in listing.tables.values() for path in paths]
        lack = f"has {', '.join(others)} but no" if others else "holds no competition files: no"
        cause = f"{lack} training table. Name one train.csv, or set `file` under [train] in {TOML}"
        near = [
            f". {path.name} is passed over: {why}"
            for path, why in listing.passed_over.items()
            if "train" in path.name.lower() or "archive" in why
        ]
        raise InputError.at(folder, None, cause + "".join(near[:3]))
    listing.unnamed = [path for path in listing.unnamed if path not in found]
    return found


def _paired(
    source: Source, like: Mapping[str, str], settings: Settings, wanted: Sequence[str] = (*COLUMNS,)
) -> Source:
    source = source.with_roles([*dict.fromkeys([*wanted, "rating"])], like, settings.split)
    source.columns.require_pair(source.roles)
    return source


def _sample(source: Source) -> Source:
    last = source.file.columns[-1] if source.file.columns else "0"
    if re.fullmatch(r"[-\d. ]+", last):
        cause = f"has no header; set `header` under [sample] in {TOML}"
        raise InputError.at(source.path, None, cause)
    if source.file.last_cells.is_empty():
        raise InputError.at(source.path, None, "the sample submission has no rows")
    return source


def _ends_in_id(sample: Source) -> bool:
    last = sample.file.columns[-1]
    return words(last)[-1:] == ["id"] or column_key(last) in ("user", "item")


def _require_ratings(sources: Mapping[str, Sequence[Source]]) -> None:
    """And pairs to predict them for."""
    tests, samples = sources["test"], sources["sample"]
    for sample in samples:
        if _ends_in_id(sample):
            cause = f"must end in the predictions, but ends in {sample.file.columns[-1]}"
            raise InputError.at(sample.path, None, cause)
    for source in (*sources["train"], *sources["valid"]):
        if "rating" not in source.roles.columns:
            raise source.columns.fault("rating", "has no rating column")
    if any(sample.roles.has_pair for sample in samples):
        return
    for test in tests:
        test.columns.require_pair(test.roles)
    if samples and not tests:
        cause = (
            "names no users and items, and there is no test table. Set `file` under [test] in "
            f"{TOML}, or if {samples[0].columns.split_advice}"
        )
        raise InputError.at(samples[0].path, None, cause)
