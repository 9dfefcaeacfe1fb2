"""Texts as sets of hashed words, which take little room and need no vocabulary."""

import numpy as np
import polars as pl

from features.columns import TEXT, WORDS
from features.matrices import Sparse

BUCKETS = 2**18


def with_words(table: pl.DataFrame) -> pl.DataFrame:
    """Replace the text column by its words. A negation is kept together with the word after it."""
    text = pl.col(TEXT).str.normalize().str.to_lowercase()
    tokens = text.str.extract_all(r"(?:(?:not|never|no) )?[\w']{2,}")
    hashed = tokens.list.eval((pl.element().hash(seed=0) % BUCKETS).cast(pl.Int32))
    return table.with_columns(hashed.list.unique(maintain_order=True).alias(WORDS)).drop(TEXT)


def word_matrix(words: pl.Series) -> Sparse:
    """Texts by words, with a one where the text has the word."""
    ends = np.concatenate([[0], words.list.len().fill_null(0).cum_sum().to_numpy()])
    cells = words.explode().drop_nulls().to_numpy()
    return Sparse((np.ones(len(cells), np.float32), cells, ends), (len(words), BUCKETS))
