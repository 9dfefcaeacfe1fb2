"""Invented ids, names and prose."""

import string
from itertools import product

import numpy as np
import polars as pl
from numpy.random import Generator

_ID_LETTERS = np.frombuffer(f"{string.ascii_letters}{string.digits}-_".encode(), np.uint8)
_ID_LENGTH = 22
_SYLLABLES = ["ba", "dre", "fo", "gli", "ku", "lom", "ne", "pra", "qui", "sto", "vu", "zel"]
_SPELLINGS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_WORDS = pl.Series(np.random.default_rng(0).permutation(_SPELLINGS))
# The first words carry a verdict, from the angriest to the most delighted.
_VERDICT_WORDS = 50
_VERDICT_SHARE = 0.3


def invent_ids(rng: Generator, count: int) -> pl.Series:
    """Ids in Yelp's alphabet, so that some begin with a hyphen."""
    letters = rng.choice(_ID_LETTERS, (count, _ID_LENGTH))
    return pl.Series(letters.view(f"S{_ID_LENGTH}").ravel()).cast(pl.String)


def invent_names(rng: Generator, count: int) -> pl.Series:
    """Two-word names, some with the punctuation and accents that trouble CSV readers."""
    first, second = (pick(rng, _WORDS, count).str.to_titlecase() for _ in range(2))
    return first + pick(rng, pl.Series([" ", " ", " ", " & ", "'s ", ", ", "é "]), count) + second


def invent_prose(rng: Generator, stars: np.ndarray, mean_words: int) -> pl.Series:
    """A text for each rating, in words that follow its stars."""
    writer = np.repeat(np.arange(len(stars)), 1 + rng.poisson(mean_words - 1, len(stars)))
    verdict = np.clip(rng.normal((stars[writer] - 0.5) / 5, 0.15), 0, 0.999) * _VERDICT_WORDS
    filler = _VERDICT_WORDS + rng.random(len(writer)) ** 3 * (len(_WORDS) - _VERDICT_WORDS)
    word = np.where(rng.random(len(writer)) < _VERDICT_SHARE, verdict, filler).astype(int)
    return join_by(writer, _WORDS.gather(word), len(stars), " ") + "."


def pick(rng: Generator, values: pl.Series, count: int) -> pl.Series:
    """Draw from `values` with replacement."""
    return values.gather(rng.integers(len(values), size=count))


def join_by(owner: np.ndarray, texts: pl.Series, owners: int, separator: str) -> pl.Series:
    """Each owner's texts as one string, which is null for an owner without any."""
    joined = (
        pl.DataFrame({"owner": owner, "text": texts})
        .group_by("owner")
        .agg(pl.col("text").str.join(separator))
    )
    blank = pl.repeat(None, owners, dtype=pl.String, eager=True)
    return blank.scatter(joined["owner"], joined["text"])
