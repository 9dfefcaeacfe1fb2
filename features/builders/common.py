"""Steps that several builders share."""

from collections.abc import Callable

import polars as pl

from features.columns import BUSINESS, RESIDUAL, USER


def shrunk_residual(shrinkage: float) -> pl.Expr:
    """The mean residual, as if `shrinkage` more ratings had held no surprise."""
    return pl.col(RESIDUAL).sum() / (pl.len() + shrinkage)


def both_sides(pairs: pl.DataFrame, describe: Callable[[str], pl.DataFrame]) -> pl.DataFrame:
    """Join a table about users and the like table about businesses, prefixing their columns."""
    for side in (USER, BUSINESS):
        table = describe(side).select(side, pl.exclude(side).name.prefix(f"{side}_"))
        pairs = attach(pairs, table, side)
    return pairs


def attach(frame: pl.DataFrame, table: pl.DataFrame, *keys: str) -> pl.DataFrame:
    return frame.join(table, on=keys, how="left", maintain_order="left")


def other_side(side: str) -> str:
    return BUSINESS if side == USER else USER
