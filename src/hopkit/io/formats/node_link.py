"""Node-link JSON, in NetworkX's and D3's layout or in Cytoscape's."""

import json
from typing import Any

import pandas as pd

from hopkit.errors import HopkitError
from hopkit.io.formats.listing import Listing


def read_json(text: bytes) -> Listing:
    try:
        data = json.loads(text)
    except RecursionError:
        raise HopkitError("its brackets are nested too deeply") from None
    except ValueError as error:
        raise HopkitError(f"it is not sound JSON: {error}") from error
    data = data if isinstance(data, dict) else {"edges": data}
    nodes, edges = _records(data)
    key = "name" if nodes and "id" not in nodes[0] else "id"
    has_names = bool(nodes) and all(type(node.get(key)) is not int for node in nodes)
    are_numbers = has_names and all(str(node.get(key)).isdecimal() for node in nodes)
    by_place = (
        has_names and not are_numbers and all(type(edge.get("source")) is int for edge in edges)
    )
    name = key
    if by_place:
        nodes, key = [node | {"": at} for at, node in enumerate(nodes)], ""
    links = _table(edges, "source", "target")
    links = links.drop(columns=["key"] * bool(data.get("multigraph")), errors="ignore")
    listing = Listing.of_tables(_table(nodes, key), links, key, data.get("directed") is True)
    return listing.named_by(name) if by_place else listing


def _records(data: dict[str, Any]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    def listed(items: Any) -> list[Any]:
        if not isinstance(items, list):
            raise HopkitError(
                'it needs a list of "edges" or "links", each with a source and a target'
            )
        is_wrapped = "elements" in data
        return [
            x["data"] if is_wrapped and isinstance(x, dict) and "data" in x else x for x in items
        ]

    if isinstance(inner := data.get("elements", data), dict):
        nodes = listed(inner.get("nodes", []))
        edges = listed(inner.get("edges", inner.get("links")))
    else:
        items = [item for item in listed(inner) if isinstance(item, dict)]
        nodes, edges = (
            [x for x in items if ("source" in x) == is_edge] for is_edge in (False, True)
        )
    edges = [
        dict(zip(("source", "target", "weight"), x, strict=False))
        if isinstance(x, list) and len(x) < 4
        else x
        for x in edges
    ]
    edges = listed(edges if all(isinstance(edge, dict) for edge in edges) else None)
    return [node if isinstance(node, dict) else {"id": node} for node in nodes], edges


def _table(records: list[dict[str, Any]], *id_keys: str) -> pd.DataFrame:
    """An inner record gives columns such as position_x."""
    ids = {
        key: pd.Series([_as_id(x.pop(key, None)) for x in records], dtype=object) for key in id_keys
    }
    if any(isinstance(value, dict) for record in records for value in record.values()):
        return pd.json_normalize(records, sep="_", max_level=5).assign(**ids)
    return pd.DataFrame(records).assign(**ids)


def _as_id(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and depth < 10:
        return tuple(_as_id(part, depth + 1) for part in value)
    if isinstance(value, list | dict):
        raise HopkitError("an id must be a number, text or a list of those")
    return value
