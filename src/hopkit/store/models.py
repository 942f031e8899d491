"""Saving and loading fitted models, as JSON and raw arrays. See docs/formats.md.

A model is taken apart into its fields. Only the classes named below are ever put together again,
and the file holds no code. Their names and fields are part of the file format: a change
to one needs a new format version and a migration.
"""

import dataclasses
import importlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.store.atomic import PathLike
from hopkit.store.container import read_container, write_container
from hopkit.store.tables import pack_table, unpack_table

_HOMES = {
    "embedding.attributes": "Coding",
    "embedding.encoders": "SGC SIGN",
    "embedding.fastrp": "FastRP",
    "embedding.netmf": "NetMF",
    "embedding.prone": "ProNE",
    "embedding.spectral": "SpectralEmbedding",
    "graph.attributes": "SparseAttributes",
    "tasks.blending": "Mixture",
    "embedding.node2vec": "DeepWalk Node2Vec",
    "graph.csr": "CSR",
    "graph.graph": "Graph",
    "graph.graph_set": "GraphSet",
    "graph.pairs": "Pairs",
    "kernels.graphlet": "GraphletKernel",
    "kernels.histograms": "LabelKernel DegreeKernel",
    "kernels.random_walk": "RandomWalkKernel",
    "kernels.shortest_path": "ShortestPathKernel",
    "kernels.weisfeiler_lehman": "WeisfeilerLehmanKernel",
    "tasks.graphs.estimators": "GraphClassifier GraphRegressor",
    "tasks.graphs.parts": "ForestPart KernelPart TreePart",
    "tasks.graphs.pooling": "Schema",
    "tasks.labels": "Labels",
    "tasks.links.edge_inputs": "EdgeInputs",
    "tasks.links.edge_models": "EdgeClassifier EdgeRegressor EdgeColumn EdgeFit",
    "tasks.links.evaluation": "Evaluation",
    "tasks.links.history": "History Rules",
    "tasks.links.inputs": "PairInputs",
    "tasks.links.learned": "Learned",
    "tasks.links.learners": "Blend Listwise",
    "tasks.links.predictor": "LinkPredictor",
    "tasks.links.recommender": "Recommender",
    "tasks.nodes.estimators": "NodeClassifier NodeRegressor",
    "tasks.trees": "Trees",
}
_CLASSES = {name: f"hopkit.{module}" for module, names in _HOMES.items() for name in names.split()}


class Saveable:
    def save(self, path: PathLike) -> None:
        """Write the fitted model to a .hopkit file, which `hopkit.load` opens."""
        if not any(name.endswith("_") for name in vars(self)):
            raise HopkitError("the model is not fitted, so there is nothing to save")
        packer = _Packer()
        packer.pack(vars(self).get("estimator"))  # refused by the name that the user knows
        packer.pack(self)
        write_container(path, "model", {"parts": packer.parts}, packer.arrays)


def load(path: PathLike) -> Any:
    """Open a model that its `save` wrote. No code in the file is run."""
    facts, arrays = read_container(path, "model")
    built: list[Any] = []
    try:
        for part in facts["parts"]:
            built.append(_unpacked(part, built, arrays))
        return built[-1]
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise HopkitError(f"{path} is damaged: {error!r}") from error


class _Packer:
    """Lists each distinct object once, after those that it refers to by their places."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self.arrays: dict[str, Array] = {}
        self._seen: dict[int, tuple[int, Any]] = {}

    def pack(self, value: Any) -> int:
        if id(value) not in self._seen:
            self.parts.append(self._described(value))
            self._seen[id(value)] = len(self.parts) - 1, value  # kept, so that its id stays its own
        return self._seen[id(value)][0]

    def _stored(self, array: Array) -> str:
        self.arrays[name := str(len(self.arrays))] = array
        return name

    def _described(self, value: Any) -> list[Any]:
        kind = type(value).__mro__[type(value).__name__ == "SavedGraph"]
        if _CLASSES.get(kind.__name__) == kind.__module__:
            items = dict(value) if isinstance(value, dict) else {}
            return ["object", kind.__name__, self.pack(_fields(value)), self.pack(items)]
        if value is None or isinstance(value, str | int | float | np.number | np.bool_):
            return ["value", value.item() if isinstance(value, np.generic) else value]
        if kind in (list, tuple):
            return [kind.__name__, list(map(self.pack, value))]
        if kind is dict:
            return ["dict", [[self.pack(key), self.pack(item)] for key, item in value.items()]]
        if isinstance(value, np.ndarray):
            if value.ndim == 2 and value.dtype.kind not in "biuf":
                return ["rows", self.pack(value.tolist())]
            if value.dtype.kind in "biuf":
                return ["array", self._stored(value)]
            return [
                "objects",
                self._stored(pack_table(pd.DataFrame({"": pd.Series(value, dtype=object)}))),
            ]
        if isinstance(value, pd.MultiIndex):
            return ["levels", self.pack((list(value.levels), list(value.codes), list(value.names)))]
        if isinstance(value, pd.Index):
            column = pd.DataFrame({"": pd.Series(value, dtype=value.dtype)})
            return ["index", self._stored(pack_table(column)), self.pack(value.name)]
        if isinstance(value, pd.Series):
            return ["series", self.pack(value.to_frame("")), self.pack(value.name)]
        if isinstance(value, pd.DataFrame):
            return [
                "table",
                self._stored(pack_table(value)),
                self.pack(value.index),
                self.pack(value.columns),
            ]
        if hasattr(value, "tocsr"):
            value = value.tocsr()
            return ["sparse", self.pack((value.data, value.indices, value.indptr)), value.shape]
        raise HopkitError(f"cannot save a model that holds your own {kind.__name__}; use pickle")


def _fields(value: Any) -> dict[str, Any]:
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if dataclasses.is_dataclass(value) and not isinstance(value, Saveable):
        return {x.name: getattr(value, x.name) for x in dataclasses.fields(value) if x.init}
    derived = (x for x in vars(value) if isinstance(getattr(type(value), x, None), cached_property))
    return {name: vars(value)[name] for name in sorted({*vars(value)} - {*derived})}


def _unpacked(part: list[Any], built: list[Any], arrays: Mapping[str, Array]) -> Any:
    match part:
        case ["value", value]:
            return value
        case ["list" | "tuple" as kind, places]:
            return (list if kind == "list" else tuple)(built[at] for at in places)
        case ["dict", pairs]:
            return {built[key]: built[item] for key, item in pairs}
        case ["array", name]:
            return arrays[name]
        case ["rows", at]:
            return np.array(built[at], object)
        case ["objects", name]:
            return unpack_table(arrays[name])[""].to_numpy(object)
        case ["levels", at]:
            return pd.MultiIndex(*built[at][:2], names=built[at][2])
        case ["index", name, at]:
            column = unpack_table(arrays[name])[""]
            return pd.Index(column, dtype=column.dtype, tupleize_cols=False).rename(built[at])
        case ["series", table, name]:
            return built[table][""].rename(built[name])
        case ["table", name, index, columns]:
            table = unpack_table(arrays[name]).reindex(range(len(built[index])))
            return table.set_axis(built[index]).set_axis(built[columns], axis=1)
        case ["sparse", at, shape]:
            from scipy import sparse

            matrix = sparse.csr_array(built[at], tuple(shape), copy=True)
            matrix.check_format()
            return matrix
        case ["object", name, fields, items]:
            return _assembled(name, built[fields], built[items])
    raise ValueError(f"unknown part {part[0]!r}")


def _assembled(name: str, fields: dict[str, Any], items: dict[str, Any]) -> Any:
    kind = getattr(importlib.import_module(_CLASSES[name]), name)
    if issubclass(kind, Saveable | dict):
        value = kind(items) if issubclass(kind, dict) else kind.__new__(kind)
        vars(value).update(fields)
        return value
    return kind(**fields)
