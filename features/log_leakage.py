"""Side columns that were computed from an interaction log, such as an item's count.

Less the count in a fold, such a column tells how many of an item's rows are held out. The re-ranker
would learn to read that, and the test's rows are not in it.
"""

import polars as pl

from features.builders.common import attach
from features.columns import DAY, PAIR, RATING
from features.sides import NUMBER, Field, Sides
from features.target_leakage import LEAST_OWNERS, leaking_fields

# Rank correlation. Nothing from outside the log orders users or items so nearly as it does.
TOO_CLOSE = 0.9


def fields_from_log(known: pl.DataFrame, sides: Sides) -> list[Field]:
    """Those that follow the counts, the last dates or the ratings too closely."""
    found = leaking_fields(known, sides) if RATING in known and sides.fields else []
    figures = [pl.len(), *([pl.max(DAY)] if DAY in known else [])]
    for side in PAIR:
        if not (fields := sides.select(side, NUMBER)):
            continue
        owners = known.group_by(side).agg(figures)
        for field in fields:
            column = sides.column(field).to_frame("value").with_row_index(side)
            rows = attach(owners, column, side).drop_nulls()
            closeness = rows.select(
                pl.corr("value", name, method="spearman").abs().fill_nan(0).alias(name)
                for name in owners.columns[1:]
            )
            if len(rows) >= LEAST_OWNERS and max(closeness.row(0)) > TOO_CLOSE:
                found.append(field)
    return list(dict.fromkeys(found))
