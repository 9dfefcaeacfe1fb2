"""Fitted models and their data as JSON, NumPy and Arrow files. Reading them runs no code."""

import io
import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from features.biases import Biases
from features.dataset import Dataset
from features.log import Log
from features.scale import Scale
from features.sides import Field, Sides
from features.tables import Names
from features.yelp.sides import YelpSides
from solution.predictor import Parameters, Restorable
from solution.ratings.bayes.model import FittedBayes
from solution.ratings.bias import FittedBias
from solution.ratings.blend import FittedBlend
from solution.ratings.meta import FittedMetaLearner
from solution.ratings.surprise_svd import FittedSvd
from solution.switch import FittedSwitch
from solution.top_k.blend import FittedFusion
from solution.top_k.reranker import FittedReranker
from solution.top_k.scores import DenseProduct, SameForAll, SparseProduct
from solution.visits.stackers import FittedVisitBlend, FittedVote

INDEX = "index.json"

# The only classes that are ever built from a file. Saved models hold these names, and the fields'.
CLASSES: dict[str, Any] = {
    "dataset": Dataset,
    "scale": Scale,
    "sides": Sides,
    "yelp-sides": YelpSides,
    "field": Field,
    "names": Names,
    "biases": Biases,
    "bayes": FittedBayes,
    "bias": FittedBias,
    "svd": FittedSvd,
    "parameters": Parameters,
    "blend": FittedBlend,
    "xgboost": FittedMetaLearner,
    "switch": FittedSwitch,
    "visit-blend": FittedVisitBlend,
    "vote": FittedVote,
    "log": Log,
    "sparse-product": SparseProduct,
    "dense-product": DenseProduct,
    "same-for-all": SameForAll,
    "rank-fusion": FittedFusion,
    "reranker": FittedReranker,
}
_NAMES = {cls: name for name, cls in CLASSES.items()}


def is_storable(value: object) -> bool:
    return type(value) in _NAMES or isinstance(value, Restorable)


def pack(value: object) -> dict[str, bytes]:
    """Files by name. In the index, an object's one key says what kind of value it is."""
    members: dict[str, bytes] = {}

    def member(kind: str, content: bytes) -> dict[str, str]:
        members[name := f"{len(members)}.{kind}"] = content
        return {kind: name}

    def encode(value: Any) -> Any:
        match value:
            case np.ndarray():
                np.save(stream := io.BytesIO(), value, allow_pickle=False)
                return member("npy", stream.getvalue())
            case pl.DataFrame():
                return member("arrow", value.write_ipc(None, compression="zstd").getvalue())
            case sp.csr_array():
                return {"sparse": encode(((value.data, value.indices, value.indptr), value.shape))}
            case bytes():
                return member("bytes", value)
            case dict():
                return {"dict": {key: encode(inner) for key, inner in value.items()}}
            case tuple():
                return {"tuple": [encode(inner) for inner in value]}
            case list():
                return [encode(inner) for inner in value]
            case Restorable():
                return encode(value.parameters)
            case _ if is_storable(value):
                parts = {field.name: encode(getattr(value, field.name)) for field in fields(value)}
                return {_NAMES[type(value)]: parts}
        return value

    return {INDEX: json.dumps(encode(value)).encode(), **members}


def unpack(members: Mapping[str, bytes]) -> Any:
    def decode(node: Any) -> Any:
        if isinstance(node, list):
            return [decode(inner) for inner in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        match kind:
            case "npy":
                return np.load(io.BytesIO(members[content]), allow_pickle=False)
            case "arrow":
                return pl.read_ipc(members[content])
            case "bytes":
                return members[content]
            case "sparse":
                (matrix := sp.csr_array(*decode(content))).check_format()
                return matrix
            case "tuple":
                return tuple(decode(content))
        parts = {key: decode(inner) for key, inner in content.items()}
        return parts if kind == "dict" else CLASSES[kind](**parts)

    return decode(json.loads(members[INDEX]))
