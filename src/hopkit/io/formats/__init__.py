"""Graph files that are no plain table. Each reader gives a `Listing`."""

import re
from collections.abc import Callable

from hopkit.graph.columns import usual_ends
from hopkit.io.formats import counted, lists
from hopkit.io.formats.gml import read_gml
from hopkit.io.formats.listing import Listing
from hopkit.io.formats.node_link import read_json
from hopkit.io.formats.pajek import read_pajek
from hopkit.io.formats.xml import read_xml

OPENING = 100_000  # bytes that may show the format

# Each takes UTF-8.
READERS: dict[str, Callable[[bytes], Listing]] = {
    "graphml": lambda text: read_xml(text, "utf-8"),
    "gexf": lambda text: read_xml(text, "utf-8"),
    "gml": read_gml,
    "json": read_json,
    "pajek": read_pajek,
    "mtx": counted.read_mtx,
    "dimacs": counted.read_dimacs,
    "konect": counted.read_konect,
    "metis": lists.read_metis,
    "adjlist": lists.read_adjacency_lists,
    "sif": lists.read_sif,
}
_SIGNATURES = {
    "graphml": re.compile(rb"\s*+<(\?xml|graphml|gexf)\b"),
    "gml": re.compile(rb"(\s*+(#|Creator|Version)[^\n]*+)*+\s*+graph\s*+\["),
    "json": re.compile(rb'\s*+\{\s*+"(directed|multigraph|graph|nodes|links|edges|elements)"\s*+:'),
    "pajek": re.compile(rb"(?i)(\s*+%[^\n]*+)*+\s*+\*(vertices[ \t]+\d|network\b)"),
    "mtx": counted.MATRIX_MARKET,
    "dimacs": counted.DIMACS,
    "konect": counted.KONECT,
}


def format_of(text: bytes, by_suffix: str) -> str:
    """A format's own opening beats the file's name."""
    opening = text[:OPENING]
    for name, signature in _SIGNATURES.items():
        if signature.match(opening):
            return name
    # Tables of edges are called .net or .adj too.
    first_row = re.split(r"[\s,;]+", opening.partition(b"\n")[0].decode(errors="replace").strip())
    if by_suffix == "pajek" and b"*" not in opening:
        return "text"
    if (
        by_suffix in ("adjlist", "metis")
        and not first_row[0].startswith(("#", "%"))
        and usual_ends(first_row)
    ):
        return "text"
    return "adjlist" if by_suffix == "text" and lists.looks_like_lists(opening) else by_suffix
