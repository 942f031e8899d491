"""From any graph file to a .hopkit file, within a limit on memory."""

import inspect
import math
import re
from pathlib import Path
from typing import Any

from hopkit.engine.limits import available_memory
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.saving import load_graph
from hopkit.io.blocks import comes_in_blocks
from hopkit.io.files import COMPRESSIONS
from hopkit.io.graphs import read_graph
from hopkit.io.streaming import stream_graph
from hopkit.store.atomic import PathLike

USUAL_LIMIT, LEAST_LIMIT = 4 * 10**9, 10**8
BYTES_PER_BYTE, PACKING = 8, 5  # the memory that reading a file whole may take


def convert(
    path: PathLike, output: PathLike, *, memory_limit: int | str | None = None, **options: Any
) -> Graph:
    """Save a graph file as a .hopkit file, and open that. The options are those of `read_graph`.

    A table, or a folder of Parquet parts, that is too large for the limit is sorted on disk beside
    `output`. The graph is the same either way.

    Args:
        memory_limit: Bytes, or text such as "2GB", beyond the 300 MB of the program itself. By
            default 4 GB, or half of what is free.
    """
    given = inspect.signature(read_graph).bind(path, **options)
    given.apply_defaults()
    options = dict(given.kwargs)
    limit = (
        min(USUAL_LIMIT, available_memory() // 2) if memory_limit is None else _bytes(memory_limit)
    )
    if Path(output).expanduser().resolve() == Path(path).expanduser().resolve():
        raise HopkitError(f"cannot write {output}: it is also the input")
    fits, nodes = _memory_to_read(Path(path).expanduser()) <= limit, options.pop("nodes")
    if not fits and nodes is None and comes_in_blocks(path, options["format"]):
        picks = tuple(options.pop(role) for role in ("source", "target", "weight", "time"))
        stream_graph(path, output, limit, picks=picks, **options)
        return load_graph(output)
    if not fits and memory_limit is not None:
        raise HopkitError(
            f"{path} may not fit the memory limit, and only a file with a table of edges, without "
            "--nodes, is streamed"
        )
    (graph := read_graph(path, nodes=nodes, **options)).save(output)
    return graph


def _bytes(limit: int | str) -> int:
    parts = re.fullmatch(r"(?i)\s*(\d+\.?\d*(?:e\+?\d\d?)?)\s*(?:([kmgt])(i?))?b?\s*", str(limit))
    if parts is None:
        raise HopkitError(f"the memory limit must be a size such as 500MB or 2GB, not {limit!r}")
    size = float(parts[1]) * (1024 if parts[3] else 1000) ** " kmgt".index(
        (parts[2] or " ").lower()
    )
    if size < LEAST_LIMIT:
        raise HopkitError(
            f"the memory limit must be at least {LEAST_LIMIT // 10**6}MB, not {limit!r}"
        )
    return int(size)


def _memory_to_read(path: Path) -> float:
    if path.is_fifo():  # its size is not known
        return math.inf
    files = [file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]
    is_packed = (
        path.suffix.lower() in COMPRESSIONS
        or path.is_dir()
        or path.suffix.lower() in (".parquet", ".pq")
    )
    return (
        sum(file.stat().st_size for file in files) * BYTES_PER_BYTE * (PACKING if is_packed else 1)
    )
