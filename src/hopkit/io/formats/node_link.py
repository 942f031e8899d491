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
    inner = data["elements"] if isinstance(data.get("elements"), dict) else data
    nodes, edges = inner.get("nodes", []), inner.get("edges", inner.get("links", ""))
    are_lists = isinstance(nodes, list) and isinstance(edges, list)
    if not (are_lists and all(isinstance(edge, dict) for edge in edges)):
        raise HopkitError('it needs a list of "edges" or "links", each with a source and a target')
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    if inner is not data:
        nodes, edges = (
            [x["data"] if isinstance(x.get("data"), dict) else x for x in own]
            for own in (nodes, edges)
        )
    key = "name" if nodes and "id" not in nodes[0] else "id"
    by_place = key == "name" and all(type(edge.get("source")) is int for edge in edges)
    if by_place:
        nodes, key = [node | {"id": at} for at, node in enumerate(nodes)], "id"
    links = _table(edges, "source", "target")
    links = links.drop(columns=["key"] * bool(data.get("multigraph")), errors="ignore")
    listing = Listing.of_tables(_table(nodes, key), links, key, data.get("directed") is True)
    return listing.named_by("name") if by_place else listing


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
