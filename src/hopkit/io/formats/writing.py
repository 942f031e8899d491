"""A graph and its rows as the bytes of GraphML, GEXF, GML, JSON or Matrix Market."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_words
from hopkit.graph.interop import row_dictionaries
from hopkit.graph.pairs import side_range
from hopkit.io.writers import (
    as_arrow,
    joined_lines,
)

_KINDS = {
    "boolean": pa.types.is_boolean,
    "long": pa.types.is_integer,
    "double": pa.types.is_floating,
}


@dataclass(frozen=True)
class _Column:
    name: str
    kind: str  # as GraphML and GEXF name it
    texts: Any  # with nulls for what is missing

    @classmethod
    def all_of(cls, table: pd.DataFrame, escaped: Callable[[Any], Any]) -> list["_Column"]:
        columns = []
        for name, column in table.items():
            values = as_arrow(column)
            kind = next((x for x, fits in _KINDS.items() if fits(values.type)), "string")
            texts = values.cast(pa.large_string())
            if kind == "double":
                texts = pc.replace_substring(texts, "inf", "Infinity")
            columns.append(cls(str(name), kind, escaped(texts) if kind == "string" else texts))
        return columns


def _text(*parts: Any) -> Any:
    """Join texts and columns of text. The result is empty where a column is null."""
    wide = [
        x.cast(pa.large_string()) if hasattr(x, "cast") else pa.scalar(x, pa.large_string())
        for x in (*parts, "")
    ]
    return pc.fill_null(pc.binary_join_element_wise(*wide), "")


def _xml(texts: Any) -> Any:
    if pc.any(
        pc.match_substring_regex(texts, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]")
    ).as_py():
        raise HopkitError("a name or attribute holds a control character, which XML cannot")
    for character in '&<>"\t\n\r':
        texts = pc.replace_substring(texts, character, f"&#{ord(character)};")
    return texts


def _one(name: str) -> str:
    return str(_xml(pa.array([name]))[0])


def _ends(graph: Graph, rows: pd.DataFrame) -> tuple[Any, Any, Any]:
    names = _xml(as_arrow(as_words(graph.ids)).cast(pa.large_string()))
    return names, names.take(rows["source"].to_numpy()), names.take(rows["target"].to_numpy())


def _graphml(graph: Graph, rows: pd.DataFrame) -> list[Any]:
    names, sources, targets = _ends(graph, rows)
    head: list[str] = []
    data: dict[str, list[Any]] = {}
    for owner, table in (("node", graph.nodes), ("edge", rows.iloc[:, 2:])):
        data[owner] = []
        for column in _Column.all_of(table, _xml):
            key = f"d{len(head)}"
            head.append(
                f'<key id="{key}" for="{owner}" '
                f'attr.name="{_one(column.name)}" attr.type="{column.kind}"/>\n'
            )
            data[owner].append(_text(f'<data key="{key}">', column.texts, "</data>"))
    opening = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{"".join(head)}<graph edgedefault="{graph.kind.split(",")[0]}">\n'
    )
    nodes = _text('<node id="', names, '">', *data["node"], "</node>")
    edges = _text('<edge source="', sources, '" target="', targets, '">', *data["edge"], "</edge>")
    return [opening.encode(), joined_lines(nodes), joined_lines(edges), b"</graph>\n</graphml>\n"]


def _gexf(graph: Graph, rows: pd.DataFrame) -> list[Any]:
    (names, sources, targets), head, own = _ends(graph, rows), "", {}
    data: dict[str, list[Any]] = {}
    for owner, table, special in (
        ("node", graph.nodes, "label"),
        ("edge", rows.iloc[:, 2:], "weight"),
    ):
        head, data[owner] = f'{head}<attributes class="{owner}">\n', []
        for at, column in enumerate(_Column.all_of(table, _xml)):
            if column.name == special and (column.kind == "string") == (owner == "node"):
                own[owner] = column.texts
                continue
            head += f'<attribute id="{at}" title="{_one(column.name)}" type="{column.kind}"/>\n'
            data[owner].append(_text(f'<attvalue for="{at}" value="', column.texts, '"/>'))
        head += "</attributes>\n"
        data[owner] = ["<attvalues>", *data[owner], "</attvalues>"] if data[owner] else []
    opening = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        f'<graph defaultedgetype="{graph.kind.split(",")[0]}" mode="static">\n{head}<nodes>\n'
    )
    nodes = _text(
        '<node id="',
        names,
        '" label="',
        pc.coalesce(own.get("node", names), names),
        '">',
        *data["node"],
        "</node>",
    )
    weights = [_text(' weight="', own["edge"], '"')] if "edge" in own else []
    ends = '" source="', sources, '" target="', targets, '"'
    edges = _text(
        '<edge id="', pa.array(np.arange(len(rows))), *ends, *weights, ">", *data["edge"], "</edge>"
    )
    return [
        opening.encode(),
        joined_lines(nodes),
        b"</nodes>\n<edges>\n",
        joined_lines(edges),
        b"</edges>\n</graph>\n</gexf>\n",
    ]


def _gml_quoted(texts: Any) -> Any:
    """GML is ASCII, with character references for the rest."""
    if pc.any(pc.match_substring_regex(texts, r'[^ -~]|[&"]')).as_py():
        escaped = (
            x and re.sub(r'[^ -~]|[&"]', lambda found: f"&#{ord(found[0])};", x)
            for x in texts.to_pylist()
        )
        texts = pa.array(escaped, pa.large_string())
    quote = pa.scalar('"', pa.large_string())
    return pc.binary_join_element_wise(quote, texts, quote, pa.scalar("", pa.large_string()))


def _gml(graph: Graph, rows: pd.DataFrame) -> list[Any]:
    def fields(table: pd.DataFrame, taken: set[str]) -> list[Any]:
        parts = []
        for column in _Column.all_of(table, _gml_quoted):
            key = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", column.name, flags=re.ASCII))
            texts = column.texts
            while key in taken:
                key += "_"
            taken.add(key)
            if column.kind == "boolean":
                texts = pc.equal(texts, "true").cast(pa.int8())
            if column.kind == "double":  # a real needs its point
                texts = pc.replace_substring_regex(texts, r"^(-?\d+)(e|$)", r"\1.0\2")
                texts = pc.replace_substring_regex(
                    pc.replace_substring(texts, "Infinity", "INF"), "^INF", "+INF"
                )
            parts.append(_text(f" {key} ", texts))
        return parts

    names = _gml_quoted(as_arrow(as_words(graph.ids)).cast(pa.large_string()))
    nodes = _text(
        "node [ id ",
        pa.array(np.arange(graph.n_nodes)),
        " label ",
        names,
        *fields(graph.nodes, {"id", "label"}),
        " ]",
    )
    ends = [pa.array(rows[side].to_numpy()) for side in ("source", "target")]
    edges = _text(
        "edge [ source ",
        ends[0],
        " target ",
        ends[1],
        *fields(rows.iloc[:, 2:], {"source", "target", "key"}),
        " ]",
    )
    opening = f"graph [\ndirected {graph.directed:d}\n" + "multigraph 1\n" * (
        len(rows) > graph.n_edges
    )
    return [opening.encode(), joined_lines(nodes), joined_lines(edges), b"]\n"]


def _json(graph: Graph, rows: pd.DataFrame) -> list[Any]:
    ids = as_words(graph.ids)
    nodes = graph.nodes.rename(columns={"id": "id_"}).rename(columns=str).assign(id=ids)
    edges = rows.rename(columns=str).assign(source=ids[rows["source"]], target=ids[rows["target"]])
    data = {"directed": graph.directed, "multigraph": len(rows) > graph.n_edges, "graph": {}}
    data |= {"nodes": row_dictionaries(nodes), "edges": row_dictionaries(edges)}
    return [json.dumps(data, default=str).encode()]


def _mtx(graph: Graph, rows: pd.DataFrame) -> list[Any]:
    from scipy.io import mmwrite

    matrix, content = graph.to_scipy(), io.BytesIO()
    if graph.bipartite:
        middle = side_range(graph, "source").stop
        matrix = matrix[:middle, middle:]
    symmetry = "general" if graph.directed or graph.bipartite else "symmetric"
    mmwrite(content, matrix, field="real" if graph.weighted else "pattern", symmetry=symmetry)
    return [content.getvalue()]


WRITERS = {".graphml": _graphml, ".gexf": _gexf, ".gml": _gml, ".json": _json, ".mtx": _mtx}
