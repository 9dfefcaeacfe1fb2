"""The rows, users and items on which the stack does worst."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import ID_OF, ITEM, PAIR, RATING, USER
from features.dataset import Dataset
from features.log import Log
from features.read.files import find
from features.read.matrix import read_names
from podium.reporting.content import Block, Table
from podium.reporting.findings import Findings
from validation.ranking import hits

LISTED = 10
# Under so many rows, the worst user is just the owner of the worst row.
LEAST_ROWS = 5
CAUTION = "These are validation rows: a fix that is made for them flatters the estimate."


def ratings(findings: Findings, data: Dataset) -> Iterator[Block]:
    pairs = data.unlabelled[findings.split.validation.rows].select(PAIR)
    rows = pairs.with_columns(rating=findings.truth, predicted=findings.decisions)
    rows = rows.with_columns(error=pl.col("predicted") - pl.col(RATING))
    worst, noun = _top(rows, pl.col("error").abs()), data.sides.nouns.item
    columns = {
        "User": _named(data, USER, worst[USER]),
        noun.capitalize(): _named(data, ITEM, worst[ITEM]),
        "True": _spelt(worst[RATING], "g"),
        "Predicted": _spelt(worst["predicted"], ".2f"),
        "User's training ratings": _spelt(data.counts(USER, data.known)[worst[USER]]),
        f"{noun.capitalize()}'s training ratings": _spelt(
            data.counts(ITEM, data.known)[worst[ITEM]]
        ),
    }
    yield _table(f"The worst row is {abs(worst['error'][0]):.2f} off", columns, CAUTION)
    for side, who in zip(PAIR, ("user", noun), strict=True):
        error = pl.col("error")
        groups = rows.group_by(side).agg(pl.len(), error.mean(), rmse=(error**2).mean().sqrt())
        least = min(LEAST_ROWS, groups["len"].to_numpy().max())
        worst = _top(groups.filter(pl.col("len") >= least).sort(side), pl.col("rmse"))
        columns = {
            who.capitalize(): _named(data, side, worst[side]),
            "Scored rows": _spelt(worst["len"]),
            "RMSE": _spelt(worst["rmse"], ".2f"),
            "Mean of predicted minus true": _spelt(worst["error"], "+z.2f"),
            "Training ratings": _spelt(data.counts(side, data.known)[worst[side]]),
        }
        caption = f"Among those with {least} scored rows or more." if least > 1 else ""
        yield _table(f"The worst {who} has an RMSE of {worst['rmse'][0]:.2f}", columns, caption)


def visits(findings: Findings) -> Iterator[Block]:
    true, named = findings.truth > 0, findings.decisions > 0
    path = find(findings.folder, "business")
    names = dict(enumerate(read_names(path) if path else []))
    for who, axis, heading, labels in (
        ("user", 1, "Line of the matrix", list(map(str, findings.split.validation.ids[:, 0]))),
        ("business", 0, "Column", [f"{n + 1} {names.get(n, '')}" for n in range(true.shape[1])]),
    ):
        cells = {"True visits": true, "Missed": true & ~named, "Wrongly named": named & ~true}
        counts = {name: each.sum(axis=axis) for name, each in cells.items()}
        wrong = counts["Missed"] + counts["Wrongly named"]
        worst = _most(wrong)
        columns = {name: _spelt(each[worst]) for name, each in counts.items()}
        title = f"The worst {who} has {wrong.max():,} wrong cells"
        yield _table(title, {heading: [labels[n] for n in worst], **columns}, CAUTION)


def lists(findings: Findings, log: Log, k: int) -> Iterator[Block]:
    truth, listed = findings.truth, findings.decisions[:, :k].astype(int)
    found, answers = hits(truth, listed), truth.sum(axis=1).astype(int)
    users = log.unlabelled[USER].to_numpy()[findings.split.validation.rows]
    worst = _most(missed := np.minimum(answers, k) - found.sum(axis=1))
    columns = {
        "User": _named(log, USER, users[worst]),
        "Answers": _spelt(answers[worst]),
        "Found": _spelt(found.sum(axis=1)[worst]),
        "Items in the history": _spelt(log.activity[users[worst]]),
    }
    yield _table(f"The worst user's list is {missed.max():,} hits short", columns, CAUTION)

    wanted = truth.sum(axis=0).astype(int)
    offered, taken = (
        np.bincount(x, minlength=len(wanted)) for x in (listed[listed >= 0], listed[found])
    )
    worst = _most(missed := wanted - taken)
    columns = {
        "Item": _named(log, ITEM, worst),
        "An answer for": _spelt(wanted[worst]),
        "Found for": _spelt(taken[worst]),
        "Listed for": _spelt(offered[worst]),
        "Users in training": _spelt(log.popularity[worst]),
    }
    yield _table(f"The worst item is missed for {missed.max():,} users", columns, "")


def _top(rows: pl.DataFrame, by: pl.Expr) -> pl.DataFrame:
    return rows.sort(by, descending=True, maintain_order=True).head(LISTED)


def _most(values: Integers) -> Integers:
    return np.argsort(-values, kind="stable")[:LISTED]


def _named(data: Dataset, side: str, codes: pl.Series | Integers) -> list[str]:
    rows, title = data.sides.table(side)[codes], data.sides.title if side == ITEM else None
    ids = rows[ID_OF[side]].fill_null("unknown")
    names = rows[title] if title else [None] * len(rows)
    return [f"{name} ({key})" if name else key for key, name in zip(ids, names, strict=True)]


def _spelt(values: pl.Series | np.ndarray, style: str = ",") -> list[str]:
    return [format(value, style) for value in values]


def _table(title: str, columns: dict[str, list[str]], caption: str) -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), caption)
