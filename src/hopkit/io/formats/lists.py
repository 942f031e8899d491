"""Formats with a line for each node: adjacency lists, SIF and METIS."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.ids import as_index
from hopkit.io.formats.listing import Listing, numbered, positions
from hopkit.io.formats.words import Words, lines_of

_COMMENT = r"^%\s.*|(^|\s)#.*"


def looks_like_lists(text: bytes) -> bool:
    """Whether lines of whole numbers have many lengths, and each starts with another."""
    rows = [line.split() for line in text.splitlines()[:-1][:500] if not line.startswith(b"#")]
    if len(rows) < 20 or len({len(row) for row in rows}) < 5:
        return False
    firsts = [row[0] for row in rows if row]
    return len({*firsts}) == len(firsts) and all(word.isdigit() for row in rows for word in row)


def _listed(words: Words, is_target: Array, is_node: Array) -> Listing:
    encoded = words.cells.filter(is_node).dictionary_encode()
    codes = np.zeros(len(is_node), np.int64)
    codes[is_node] = encoded.indices
    return Listing(
        as_index(encoded.dictionary.to_pylist()), codes[words.heads(is_target)], codes[is_target]
    )


def read_adjacency_lists(text: bytes) -> Listing:
    """A node, perhaps a colon or arrow, then its neighbours. Other separators beat blanks."""
    if re.search(rb"\s\{('.*)?\}\s", text[:10_000]):
        raise HopkitError("it is NetworkX's multiline form; read it there, and pass the graph")
    lines = (
        pc.replace_substring_regex(lines_of(text), _COMMENT, "")
        if re.search(rb"[#%]", text)
        else lines_of(text)
    )
    opening = r"^([^\t,;:]*?)\s*(:|\s->|\s--)(\s|$)"
    lines = pc.replace_substring_regex(lines, opening, "\\1\x1f", max_replacements=1)
    marks = next((x for x in "\t;," if pc.any(pc.match_substring(lines, x)).as_py()), r"\s")
    words = (
        Words.of(lines, f"[{marks}\x1f]")
        if marks != r"\s" or re.search(rb"[:-]", text)
        else Words.of(lines)
    )
    listing = _listed(words, words.places > 0, words.places >= 0)
    listing.is_mirrored = True
    return listing


def read_sif(text: bytes) -> Listing:
    """A node, a type of interaction, then its targets. Any tab makes tabs the separator."""
    lines = lines_of(text)
    words = Words.of(lines, "\t" if b"\t" in text else None)
    if (words.sizes == 2).any():
        raise HopkitError(
            f"line {(words.sizes == 2).argmax() + 1} has a type of interaction and no target"
        )
    listing = _listed(words, is_target := words.places > 1, words.places != 1)
    listing.edges = pd.DataFrame({"type": words.cells.take(words.heads(is_target) + 1).to_pandas()})
    return listing


def read_metis(text: bytes) -> Listing:
    """Counts and a code for the weights, then each node's line, which is empty without edges."""
    lines = lines_of(text.lstrip(), "%")
    header = re.fullmatch(
        r"(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,3}))?)?",
        lines[0].as_py() if len(lines) else "",
        re.ASCII,
    )
    if not header:
        raise HopkitError(
            "a METIS file opens with its counts of nodes and edges; for a table, pass --format text"
        )
    n, n_edges, words = int(header[1]), int(header[2]), Words.of(lines[1:])
    has_sizes, has_masses, has_weights = (flag == "1" for flag in (header[3] or "").zfill(3))
    if words.sizes[n:].any() or len(words.sizes) < n - 1:
        raise HopkitError(f"it promises {n:,} nodes, and has lines for {len(words.sizes):,}")
    names = ["size"] * has_sizes + [
        f"weight_{at}" if at else "weight" for at in range(int(header[4] or 1) * has_masses)
    ]
    values, places = words.numbers(), words.places - len(names)
    is_target = (places >= 0) & (places % (1 + has_weights) == 0)
    if (
        (words.sizes[:n] < len(names)) | ((words.sizes[:n] - len(names)) % (1 + has_weights) > 0)
    ).any():
        raise HopkitError("a line lacks a weight that the header promises")
    sources, targets = words.lines[is_target], positions(values[is_target], n)
    if (
        np.count_nonzero(sources < targets) != np.count_nonzero(sources > targets)
        or np.count_nonzero(sources <= targets) != n_edges
    ):
        raise HopkitError(
            f"it promises {n_edges:,} edges, each listed from both ends, and lists "
            f"{len(sources):,} ends"
        )
    nodes = pd.DataFrame({name: values[words.places == at] for at, name in enumerate(names)})
    is_kept = sources <= targets
    edges = pd.DataFrame(
        {"weight": values[np.flatnonzero(is_target)[is_kept] + 1]} if has_weights else {}
    )
    return Listing(
        numbered(n, n),
        sources[is_kept],
        targets[is_kept],
        nodes=nodes,
        edges=edges,
        is_symmetric=True,
    )
