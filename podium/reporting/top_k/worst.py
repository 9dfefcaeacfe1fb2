"""The users and items with the most missed answers."""

from collections.abc import Iterator

import numpy as np

from features.columns import ITEM, USER
from features.log import Log
from podium.reporting.content import Block
from podium.reporting.findings import Findings
from podium.reporting.worst import CAUTION, named, spelt, table_of, worst_of
from validation.ranking import hits


def tables(findings: Findings, log: Log, k: int) -> Iterator[Block]:
    truth, listed = findings.truth, findings.decisions[:, :k].astype(int)
    found, answers = hits(truth, listed), truth.sum(axis=1).astype(int)
    users = log.unlabelled[USER].to_numpy()[findings.split.validation.rows]
    worst = worst_of(missed := np.minimum(answers, k) - found.sum(axis=1))
    columns = {
        "User": named(log, USER, users[worst]),
        "Answers": spelt(answers[worst]),
        "Found": spelt(found.sum(axis=1)[worst]),
        "Items in the history": spelt(log.activity[users[worst]]),
    }
    yield table_of(f"The worst user's list is {missed.max():,} hits short", columns, CAUTION)

    wanted = truth.sum(axis=0).astype(int)
    offered, taken = (
        np.bincount(x, minlength=len(wanted)) for x in (listed[listed >= 0], listed[found])
    )
    worst = worst_of(missed := wanted - taken)
    columns = {
        "Item": named(log, ITEM, worst),
        "An answer for": spelt(wanted[worst]),
        "Found for": spelt(taken[worst]),
        "Listed for": spelt(offered[worst]),
        "Users in training": spelt(log.popularity[worst]),
    }
    yield table_of(f"The worst item is missed for {missed.max():,} users", columns, "")
