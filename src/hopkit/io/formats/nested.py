"""GML and node-link JSON: nested records of nodes and edges."""

import html
import json
import re
from typing import Any

import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.ids import as_index, some_of
from hopkit.io.formats.listing import Listing, names_or_numbers
from hopkit.io.formats.xml import DEEPEST

# A key with its value, a closing bracket, a comment, or a stray word.
_GML = re.compile(r'([A-Za-z_][\w.]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)|(\])|#[^\n]*+|(\S++)')


def read_gml(text: str) -> Listing:
    top: dict[str, Any] = {}
    stack, lists = [top], dict[str, list[dict[str, Any]]](graph=[], node=[], edge=[])
    for key, value, closing, stray in _GML.findall(text):
        if value == "[":
            if len(stack) > DEEPEST:
                raise HopkitError(f"its brackets are nested past the limit of {DEEPEST}")
            record: dict[str, Any] = {}
            if key.lower() in lists and len(stack) == 1 + (key.lower() != "graph"):
                lists[key.lower()].append(record)
            else:
                stack[-1][key] = record
            stack.append(record)
        elif key:
            stack[-1][key] = _gml_value(value)
        elif stray or (closing and len(stack) == 1):
            raise HopkitError(f"{(stray or closing)[:40]!r} is out of place in GML")
        elif closing:
            stack.pop()
    if len(stack) > 1 or len(lists["graph"]) != 1:
        raise HopkitError("it is cut short" if len(stack) > 1 else "it must hold one graph")
    listing = _listing(lists["node"], lists["edge"], "id", lists["graph"][0].get("directed") == 1)
    if "label" in listing.nodes:
        listing.ids, are_ids = names_or_numbers(listing.nodes["label"], listing.ids)
        listing.nodes = listing.nodes.drop(columns=["label"] * are_ids)
    return listing


def _gml_value(text: str) -> Any:
    if text[0] == '"':
        return html.unescape(text[1:-1])
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def read_json(text: str) -> Listing:
    """NetworkX's and D3's layout, or Cytoscape's."""
    try:
        data = json.loads(text)
    except RecursionError:
        raise HopkitError("its brackets are nested too deeply") from None
    except ValueError as error:
        raise HopkitError(f"it is not sound JSON: {error}") from error
    data = data if isinstance(data, dict) else {"edges": data}
    inner = data["elements"] if isinstance(data.get("elements"), dict) else data
    nodes, edges = inner.get("nodes", []), inner.get("edges", inner.get("links"))
    if not (
        isinstance(nodes, list)
        and isinstance(edges, list)
        and all(isinstance(x, dict) for x in edges)
    ):
        raise HopkitError('it needs a list of "edges" or "links", each with a source and a target')
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    if inner is not data:
        nodes, edges = (
            [x["data"] if isinstance(x.get("data"), dict) else x for x in own]
            for own in (nodes, edges)
        )
    key = "name" if nodes and "id" not in nodes[0] else "id"
    if key == "name" and all(
        type(edge.get("source")) is int for edge in edges
    ):  # places in the list
        listing = _listing(
            [x | {"id": at} for at, x in enumerate(nodes)],
            edges,
            "id",
            data.get("directed") is True,
        )
        if "name" in listing.nodes:
            listing.ids, are_ids = names_or_numbers(listing.nodes["name"].map(_as_id), listing.ids)
            listing.nodes = listing.nodes.drop(columns=["name"] * are_ids)
        return listing
    if data.get("multigraph"):
        edges = [{name: x for name, x in edge.items() if name != "key"} for edge in edges]
    return _listing(nodes, edges, key, data.get("directed") is True)


def _listing(
    nodes: list[dict[str, Any]], edges: list[dict[str, Any]], key: str, directed: bool
) -> Listing:
    try:
        ids = [_as_id(node.pop(key)) for node in nodes]
        ends = [[_as_id(edge.pop(side)) for edge in edges] for side in ("source", "target")]
    except KeyError as error:
        raise HopkitError(f"a node or an edge lacks its {error}") from None
    listing = Listing.of_names(
        ids, ends[0], ends[1], directed=directed, nodes=_flat(nodes), edges=_flat(edges)
    )
    if ids and len(listing.ids) > len(ids):
        raise HopkitError(
            f"an edge names {some_of(as_index(listing.ids[len(ids) :]))}, which is no node"
        )
    return listing


def _as_id(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and depth < 10:
        return tuple(_as_id(part, depth + 1) for part in value)
    if not isinstance(value, str | int | float) or value != value:
        raise HopkitError(
            f"an id must be a number, text or a list of those, not {type(value).__name__}"
        )
    return value


def _flat(records: list[dict[str, Any]]) -> pd.DataFrame:
    """An inner record gives columns such as graphics_x."""
    if not any(records):
        return pd.DataFrame()
    if any(isinstance(value, dict) for record in records for value in record.values()):
        return pd.json_normalize(records, sep="_", max_level=5)
    return pd.DataFrame(records)
