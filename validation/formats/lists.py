"""The cells of a top-k submission: so many different ids, spelt as the sample spells them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from features.folder.id_lists import Spelling
from features.read.lines import quoted


@dataclass(frozen=True, eq=False)
class IdLists:
    """`ids` are the items, by code. A prediction is a row of codes, in which -1 is no item."""

    ids: pl.Series
    k: int
    spelling: Spelling

    def spell(self, predictions: np.ndarray) -> pl.Series:
        codes = predictions[:, : self.k].copy()
        # Whoever has had nearly every item still needs a full list.
        for row in np.flatnonzero((codes < 0).any(axis=1)):
            own = codes[row][codes[row] >= 0]
            codes[row] = np.r_[own, np.setdiff1d(np.arange(self.k), own)][: self.k]
        lists = self.ids.gather(codes.ravel()).reshape((len(codes), self.k))
        return self.spelling.join(lists.arr.to_list())

    def parse(self, cells: pl.Series) -> tuple[np.ndarray, pl.Series]:
        lists = self.spelling.split(cells)
        code = pl.element().replace_strict(self.ids, range(len(self.ids)), default=None)
        codes = lists.list.eval(code.cast(pl.Int32)).list.drop_nulls()
        is_right = (
            (self.spelling.join(lists) == cells)
            & (lists.list.len() == self.k)
            & (codes.list.n_unique() == self.k)
        )
        return codes.filter(is_right).list.to_array(self.k).to_numpy(), is_right

    def fault(self, cell: str) -> str:
        ids = self.spelling.split(pl.Series([cell]))[0]
        if len(ids) != self.k:
            return f"the list must have {self.k} ids, and has {len(ids)}: {quoted(cell)}"
        if len(twice := ids.filter(ids.is_duplicated())):
            return f"the list has {quoted(twice[0])} more than once"
        if len(unknown := ids.filter(~ids.is_in(self.ids.implode()))):
            return f"the list has {quoted(unknown[0])}, which is no item of this competition"
        return f"the list must be spelt {quoted(self.spelling.join(ids.implode())[0])}"
