"""Read a described folder's tables."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from features.columns import RATING, TIME
from features.errors import InputError
from features.folder.ids import id_type
from features.folder.layout import Layout
from features.folder.listing import SIDES
from features.folder.matching import sample_order
from features.folder.settings import TOML, Section
from features.folder.sides import read_side
from features.folder.source import Source, open_queries
from features.folder.summary import counted, unrated_mark, unused
from features.folder.top_k import read_users
from features.folder.values import COLUMNS, Bounds
from features.ids import distinct_ids
from features.read import table
from features.tables import Names, Tables


def read_tables(layout: Layout) -> Tables:
    sources, bounds, is_top_k = layout.sources, layout.settings.scale, layout.k is not None
    noun = "interactions" if is_top_k else "ratings"
    train, summary = read_rows(sources["train"], f"training {noun}", bounds)
    if train.is_empty():
        raise InputError.at(sources["train"][0].path, None, f"holds no {noun}")
    summary += [] if is_top_k else unrated_mark(train[RATING])
    valid = None
    if sources["valid"]:
        valid, said = read_rows(sources["valid"], f"validation {noun}", bounds)
        summary += said
    test = None
    if sources["test"] or sources["sample"]:
        test, said = (read_users if is_top_k else read_test)(sources["test"], sources["sample"])
        summary += said
    known = {role: distinct_ids(role, [train, valid, test]) for role in SIDES.values()}
    sides = {}
    for name, role in SIDES.items():
        sides[name], said = read_side(sources[name], role, known[role])
        summary += said
    summary += [f"{path.name}: passed over, as {why}." for path, why in layout.passed_over.items()]
    if not sources["sample"] and (maybe := _like_samples(layout)):
        summary.append(
            f"No sample submission was read. If {' or '.join(maybe)} is one, "
            f"set `file` under [sample] in {TOML}."
        )
    names = _names(layout, {role: id_type(ids) for role, ids in known.items()})
    return Tables(train, valid, test, sides["users"], sides["items"], names, bounds, summary, known)


def pairs_from_file(path: Path, names: Names) -> pl.DataFrame:
    """`user_id`, `item_id`, and `time` if the file and the training rows have one."""
    return pairs_source(path, names).read()


def pairs_source(path: Path, names: Names) -> Source:
    sections = [Section(**json.loads(text)) for text in names.sections.values()]
    return open_queries(path, sections, names.columns, names.split)


def read_rows(
    sources: Sequence[Source], what: str, bounds: Bounds = None
) -> tuple[pl.DataFrame, list[str]]:
    """A table's files, one below the other, and a sentence for each."""
    parts, summary = [], []
    for source in sources:
        parts.append(source.read(bounds))
        if parts[-1].columns != parts[0].columns:
            cause = f"must have the same roles among its columns as {sources[0].path.name}"
            raise source.columns.fault("time", cause)
        if sum(map(len, parts)) > table.MAX_ROWS:
            raise table.too_long(" with ".join(str(each.path) for each in sources))
        rest = [name for name in source.others if name not in source.id_columns()]
        summary.append(f"{source.path.name}: {counted(parts[-1], what)}{unused(rest)}.")
    return pl.concat(parts), summary


def read_test(tests: Sequence[Source], samples: Sequence[Source]) -> tuple[pl.DataFrame, list[str]]:
    """A row for each row to hand in, in the sample's order."""
    if not samples:
        return read_rows(tests, "test rows")
    sample = samples[0]
    rows = sample.read() if sample.roles.has_pair else pl.DataFrame()
    if any(test.roles.used for test in tests):
        given, summary = read_rows(tests, "test rows")
        order = sample_order(sample, tests, given)
        if lacking := len(given) - order.n_unique():
            summary.append(
                f"{lacking:,} test rows are not in {sample.path.name}, and get no prediction. If "
                f"it only shows the format, set `file = []` under [sample] in {TOML}."
            )
        given = given[order]
        rows = pl.DataFrame(given.to_dict() | rows.to_dict())
    else:
        summary = [f"{test.path.name}: passed over, as the sample has the pairs." for test in tests]
    summary.append(
        f"{sample.path.name}: the sample submission, with {len(rows):,} rows to hand in."
    )
    return rows.select(name for name in COLUMNS.values() if name in rows.columns), summary


def _like_samples(layout: Layout) -> list[str]:
    names = [path.name for path in layout.passed_over if path.is_file()]
    if layout.settings.sample.file is not None:
        return []
    return [name for name in names if re.match(r"(?i)submi|example|template|pairs", name)]


def _names(layout: Layout, id_types: dict[str, str]) -> Names:
    named = layout.sources["train"][0].roles.columns
    columns = {"user": "user", "item": "item", "rating": ""} | named
    sections = {
        name: json.dumps(asdict(replace(source.section, file=None, rating=None)))
        for name in ("test", "sample", "train")
        for source in layout.sources[name][:1]
    }
    user, item, rating = (columns[role] for role in ("user", "item", "rating"))
    split = layout.settings.split
    return Names(user, item, rating, columns.get(TIME), split, id_types, sections)
