"""Pajek's .net files: sections of vertices, arcs, edges, lists and matrices."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hopkit.errors import HopkitError
from hopkit.io.formats.listing import Listing, numbered, positions
from hopkit.io.formats.words import Words, lines_of

_HEADING = re.compile(rb"\n[ \t]*\*([A-Za-z]+)([^\r\n]*)")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_VERTEX = (
    r'^(?P<number>\d+)(?:\s+(?:"(?P<quoted>[^"]*)"|(?P<bare>\S+)))?'
    rf"(?:\s+(?P<x>{_NUMBER})\s+(?P<y>{_NUMBER}))?"
)


def read_pajek(text: bytes) -> Listing:
    pieces = _HEADING.split(b"\n" + text)
    sections = [
        (kind.decode().lower(), rest.decode(), body)
        for kind, rest, body in zip(*[iter(pieces[1:])] * 3, strict=True)
    ]
    sections = [section for section in sections if section[0] != "network"]
    counts = (
        re.match(r"\s*(\d{1,18})(?:\s+(\d{1,18}))?", sections[0][1], re.ASCII) if sections else None
    )
    if counts is None or sections[0][0] != "vertices":
        raise HopkitError("a Pajek file opens with *Vertices and their number")
    n = int(counts[1])
    n_first = int(counts[2]) if counts[2] and 0 < int(counts[2]) < int(counts[1]) else None
    ids = numbered(n, len(text))
    nodes = _vertices(lines_of(sections[0][2], "%|$"), n)
    parts = [
        pd.DataFrame({"source": np.zeros(0, int), "target": np.zeros(0, int), "directed": False})
    ]
    for kind, rest, body in sections[1:]:
        if kind in ("partition", "vector", "permutation", "cluster"):  # a project's later parts
            break
        part = _edges(kind, Words.of(lines_of(body, "%|$")), n, n_first)
        if relation := re.match(r'\s*:\s*(\d+)(?:\s+"([^"]*)")?', rest):
            part["type"] = relation[2] or relation[1]
        parts.append(part)
    edges = pd.concat(parts, ignore_index=True)
    sources, targets, directed = (
        edges.pop(name).to_numpy() for name in ("source", "target", "directed")
    )
    if "weight" in edges and (edges["weight"].fillna(1) == 1).all():
        del edges["weight"]
    return Listing(
        ids, sources, targets, directed & (n_first is None), nodes, edges, n_first
    ).named_by("label")


def _vertices(lines: Any, n: int) -> pd.DataFrame:
    found = pc.extract_regex(lines, _VERTEX)
    if found.null_count:
        raise HopkitError(f"{lines.filter(found.is_null())[0].as_py()[:40]!r} is not a vertex")
    table = pd.DataFrame({field.name: found.field(field.name).to_pandas() for field in found.type})
    table.index = positions(table["number"].astype(float), n)
    if not table.index.is_unique:
        raise HopkitError(
            f"the vertex {table.index[table.index.duplicated()][0] + 1} is declared twice"
        )
    nodes = table[["x", "y"]].replace("", None).astype(np.float64)
    nodes["label"] = (table["quoted"] + table["bare"]).replace("", None)
    if not len(table):
        return pd.DataFrame()
    nodes = nodes.reindex(range(n))
    nodes = nodes.dropna(axis=1, how="all")
    return nodes.loc[:, [name == "label" or nodes[name].any() for name in nodes]]


def _edges(kind: str, words: Words, n: int, n_first: int | None) -> pd.DataFrame:
    columns: dict[str, Any] = {"directed": kind.startswith("arcs")}
    if kind == "matrix":
        values, shape = words.numbers(), (n, n) if n_first is None else (n_first, n - n_first)
        if len(values) != shape[0] * shape[1]:
            raise HopkitError(
                f"its matrix has {len(values):,} entries, not {shape[0]:,} by {shape[1]:,}"
            )
        matrix = values.reshape(shape)
        columns["directed"] = n_first is not None or not np.array_equal(matrix, matrix.T)
        sources, targets = np.nonzero(matrix if columns["directed"] else np.triu(matrix))
        return pd.DataFrame(
            {
                "source": sources,
                "target": targets + (n_first or 0),
                **columns,
                "weight": matrix[sources, targets],
            }
        )
    if kind in ("arcslist", "edgeslist"):
        nodes, is_target = positions(np.abs(words.numbers()), n), words.places > 0
        return pd.DataFrame(
            {"source": nodes[words.heads(is_target)], "target": nodes[is_target], **columns}
        )
    if kind not in ("arcs", "edges"):
        raise HopkitError(f"it has a section *{kind} where arcs or edges were expected")
    if (words.sizes < 2).any():
        raise HopkitError(f"a line of *{kind} has one vertex")
    is_weight = words.places == 2
    is_weight[is_weight] = pc.match_substring_regex(words.cells.filter(is_weight), f"^{_NUMBER}$")
    weights = np.ones(len(words.sizes))
    weights[words.lines[is_weight]] = words.numbers(is_weight)
    sources, targets = (positions(words.numbers(words.places == at), n) for at in (0, 1))
    return pd.DataFrame({"source": sources, "target": targets, **columns, "weight": weights})
