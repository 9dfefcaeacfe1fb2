"""Top-k as a kind of task. One line here registers a retriever or a stacker."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.columns import USER
from features.log import Log
from solution.kind import ALONE, Grids, Kind, Preset
from solution.predictor import Predictor
from solution.top_k.blend import CHOOSING, RankFusion
from solution.top_k.content import ContentBased, has_traits
from solution.top_k.contrastive import Contrastive
from solution.top_k.counts import Habits, Popular
from solution.top_k.factors import Als, TruncatedSvd
from solution.top_k.neighbours import GraphFilter, ItemItem, ItemNeighbours, UserUser
from solution.top_k.reranker import Reranker
from solution.top_k.retrieval import retrieve, shortlist
from validation import segments
from validation.cases import Cases

PREDICTORS: dict[str, Predictor] = {
    "contrastive": Contrastive(),
    "als": Als(),
    "graph": GraphFilter(),
    "item-knn": ItemNeighbours(),
    "content": ContentBased(),
    "habits": Habits(),
    "popular": Popular(),
    "user-user": UserUser(),
    "item-item": ItemItem(),
    "svd": TruncatedSvd(),
}
# What `podium recommend` calls its methods.
LIST_METHODS = ("als", "user-user", "item-item", "svd", "content", "popular")
SEGMENT_NAMES = tuple(f"users with {name} items" for name in segments.ACTIVITY_NAMES)

_RECENCY, _FOCUS = (0.0, 2.0, 5.0, 12.0, 30.0), (0.0, 0.5, 1.0, 2.0)
_DAMPING = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75)
_COUNTS: Grids = {"popular": {"recency": _RECENCY}, "habits": {"recency": (0.0, 3.0, 10.0, 30.0)}}
_GRAPH = {"popularity_damping": _DAMPING, "recency": _RECENCY, "focus": _FOCUS}
FAST_GRIDS: Grids = {"graph": {**_GRAPH, "smoothing": (0.0, 1.0)}, **_COUNTS}
FULL_GRIDS: Grids = {
    "contrastive": {"temperature": (0.14, 0.22)},
    "als": {
        "penalty": (10.0, 30.0, 100.0, 300.0),
        "confidence": (1.0, 3.0, 8.0, 20.0),
        "rank": (16, 32, 64, 128, 256),
    },
    "graph": {
        **_GRAPH,
        "smoothing": (0.0, 0.4, 1.0, 2.5),
        "user_damping": (0.0, 0.3, 0.6, 0.9),
        "item_damping": (0.0, 0.25, 0.5, 0.75),
        "neighbours": (40, 120, 300, 1000),
    },
    "item-knn": {**_GRAPH, "neighbours": (20, 60, 200, 500), "user_damping": (0.0, 0.3, 0.6, 0.9)},
    "content": {"popularity": (0.0, 0.25, 0.5, 1.0), "rarity": (0.0, 1.0, 2.0), "focus": _FOCUS},
    **_COUNTS,
}
FULL = Preset(
    ["contrastive", "als", "graph", "item-knn", "content", "habits", "popular"],
    folds=5,
    settings={
        "als": {
            "rank": 128,
            "confidence": 20.0,
            "penalty": 100.0,
            "sweeps": 4,
            "start_rounds": 3,
            "popularity_damping": 0.35,
        }
    },
    grids=FULL_GRIDS,
    choosing_settings={"contrastive": {"steps": 10}, "als": {"sweeps": 2}},
)
FULL_LISTS = Preset(["contrastive", "graph", "item-knn", *LIST_METHODS], folds=5)


def cases(data: Log, queries: pl.DataFrame, own: object = None) -> Cases:
    users = queries[USER].to_numpy()
    activity = segments.by_activity(data.activity[users])
    return Cases(users, np.ones(len(users)), activity, SEGMENT_NAMES)


def suits(name: str, data: Log) -> bool:
    """Whether a predictor, or a setting, has anything to go on."""
    if name == "content":
        return has_traits(data)
    return {"habits": data.repeats, "recency": data.dated, "focus": data.dated}.get(name, True)


TOP_K = Kind(
    name="top-k",
    predictors=PREDICTORS,
    baseline="popular",
    stackers={"lightgbm": Reranker(), ALONE: RankFusion()},
    presets={
        "full": FULL,
        "best": FULL,
        "fast": Preset(
            ["graph", "habits", "popular"],
            folds=1,
            stacker=ALONE,
            settings={"graph": {"neighbours": 250}},
            grids=FAST_GRIDS,
            choosing_rows=1500,
        ),
    },
    cases=cases,
    answer=retrieve,
    shortlist=shortlist,
    stacked=partial(sp.vstack, format="csr"),
    batch_rows=1024,
    suits=suits,
    choosing=CHOOSING,
)

# On a rating folder the question is which method `recommend` should use, so each is as it is there.
TOP_LISTS = replace(
    TOP_K,
    presets={
        "full": FULL_LISTS,
        "best": FULL_LISTS,
        "fast": Preset(["graph", *LIST_METHODS], folds=1, stacker=ALONE),
    },
)
