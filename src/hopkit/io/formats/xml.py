"""GraphML and GEXF. Expat does the parsing; namespaces are ignored, and no entity is expanded."""

from collections import defaultdict
from typing import Any
from xml.parsers import expat

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.io.formats.listing import DEEPEST, Listing

_LABELS = ("NodeLabel", "EdgeLabel")
_DIRECTIONS = {"directed": True, "undirected": False, "mutual": False}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_OWN = {  # what GEXF writes within a node's or an edge's tag
    name: {"name": name, "type": "double" if name == "weight" else "string"}
    for name in ("label", "weight", "kind", "type", "start", "end", "timestamp")
}


class _Items:
    """The nodes or the edges, with their attributes as text."""

    def __init__(self) -> None:
        self.count = 0
        self.cells: dict[str, dict[int, str]] = defaultdict(dict)  # by key and item
        self.declared: dict[str, dict[str, str]] = {}  # by key: name, type and default

    def table(self) -> pd.DataFrame:
        columns: dict[str, pd.Series] = {}
        for key in dict.fromkeys([*self.cells, *self.declared]):
            about = self.declared.get(key, {})
            cells = self.cells.get(key, {})
            column = pd.Series(list(map(cells.get, range(self.count))), dtype=object)
            column = column.fillna(about["default"]) if "default" in about else column
            if column.notna().any():
                name = about.get("name", key)
                column = _typed(column, about.get("type", "string").lower(), name)
                # NetworkX declares a name once for each type that its values have.
                columns[name] = columns[name].combine_first(column) if name in columns else column
        return pd.DataFrame(columns)


def _typed(column: pd.Series, kind: str, name: str) -> pd.Series:
    if kind in ("boolean", "bool"):
        return column.str.strip().str.lower().map(_BOOLEANS)
    if kind not in ("int", "integer", "long", "short", "byte", "float", "double", "bigdecimal"):
        return column.infer_objects()
    try:
        numbers = column.str.strip().replace("", None).astype(np.float64)
        return (
            column.astype(np.int64)
            if kind[0] not in "fd"
            and (numbers % 1 == 0).all()
            and not column.str.contains(r"[.eE]").any()
            else numbers
        )
    except (ValueError, OverflowError) as error:
        raise HopkitError(f"the attribute {name!r} is declared as {kind}: {error}") from error


class _Reader:
    def __init__(self) -> None:
        self.items = {"node": _Items(), "edge": _Items()}
        self.ids: list[str] = []
        self.ends: tuple[list[str], list[str]] = [], []
        self.directions: list[bool] = []
        self.is_directed, self.n_graphs = False, 0
        self.path: list[str] = []
        self.owners: list[tuple[_Items, int]] = []  # the open nodes and edges
        self.about: dict[str, str] = {}  # the attribute being declared
        self.declaring = "node"
        self.texts: list[str] = []
        self.key = ""
        self.in_label = False

    def start(self, tag: str, fields: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if not self.in_label:
            self.texts.clear()
            self.in_label = tag in _LABELS
        if not self.path and tag not in ("graphml", "gexf"):
            raise HopkitError(f"it is XML that opens with <{tag}>, and not GraphML or GEXF")
        self.path.append(tag)
        if len(self.path) > DEEPEST:
            raise HopkitError(f"its elements are nested past the limit of {DEEPEST}")
        if tag == "data":
            self.key = fields["key"]
        elif tag in self.items:
            self._open_item(tag, fields)
        elif tag == "attvalue":
            self._keep(fields.get("for") or fields["id"], fields.get("value", ""))
        elif tag == "position" and self.owners:
            for axis in ("x", "y"):
                self.owners[-1][0].declared.setdefault(f" {axis}", {"name": axis, "type": "double"})
                self._keep(f" {axis}", fields.get(axis, ""))
        elif tag in ("key", "attribute") and "data" not in self.path:
            name = fields.get("attr.name") or fields.get("title") or fields["id"]
            self.about = {
                "name": name,
                "type": fields.get("attr.type") or fields.get("type", "string"),
            }
            owner = fields.get("for", "all") if tag == "key" else self.declaring
            for kind in {*self.items} & ({owner} if owner != "all" else {*self.items}):
                self.items[kind].declared[fields["id"]] = self.about
        elif tag == "attributes":
            self.declaring = fields.get("class", "node")
        elif tag == "graph" and not self.owners:
            self.n_graphs += 1
            self.is_directed = (
                fields.get("edgedefault", fields.get("defaultedgetype")) == "directed"
            )
        elif tag == "hyperedge":
            raise HopkitError("it has hyperedges, and an edge here has two ends")

    def _open_item(self, tag: str, fields: dict[str, str]) -> None:
        items = self.items[tag]
        self.owners.append((items, items.count))
        items.count += 1
        if tag == "node":
            self.ids.append(fields["id"])
        else:
            self.ends[0].append(fields["source"])
            self.ends[1].append(fields["target"])
            own = _BOOLEANS.get(fields.get("directed", ""), self.is_directed)
            if fields.get("type") in _DIRECTIONS:  # NetworkX puts any attribute named type here
                own = _DIRECTIONS[fields.pop("type")]
            self.directions.append(own)
        for name in () if _OWN.keys().isdisjoint(fields) else _OWN:
            if name in fields and (name != "label" or fields[name] != fields.get("id")):
                items.declared.setdefault(f" {name}", _OWN[name])
                self._keep(f" {name}", fields[name])

    def _keep(self, key: str, text: str) -> None:
        if self.owners:
            items, number = self.owners[-1]
            items.cells[key][number] = text

    def end(self, _: str) -> None:
        tag = self.path.pop()
        if tag in self.items:
            self.owners.pop()
        elif tag == "data" and self.key:
            self._keep(self.key, "".join(self.texts))
        elif tag == "default":
            self.about["default"] = "".join(self.texts)
        elif "data" in self.path:  # yEd's drawing, of which only the label is of use
            self.key = ""
            if tag in _LABELS:
                self.in_label = False
                if label := "".join(self.texts).strip():
                    self._keep("label", label)


def _refuse_entity(name: str, *_: Any) -> None:
    raise HopkitError(f"it declares the XML entity {name!r}, and entities are not expanded")


def read_xml(content: bytes, encoding: str | None) -> Listing:
    reader, parser = _Reader(), expat.ParserCreate(encoding)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = reader.texts.append, _refuse_entity
    try:
        parser.Parse(content.lstrip(), True)
    except KeyError as error:
        raise HopkitError(
            f"line {parser.CurrentLineNumber}: <{reader.path[-1]}> lacks {error}"
        ) from None
    except HopkitError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise HopkitError(f"it is not sound XML: {error}") from error
    if reader.n_graphs != 1:
        raise HopkitError(f"it must hold one graph, and has {reader.n_graphs}")
    nodes, edges = (items.table() for items in reader.items.values())
    directed = np.array(reader.directions) if reader.directions else reader.is_directed
    return Listing.of_names(reader.ids, *reader.ends, directed=directed, nodes=nodes, edges=edges)
