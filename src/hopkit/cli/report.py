"""The command that writes a report, and what the commands with --report share."""

import shlex
import sys
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopkit.cli.options import ARGUMENTS, READING, RUNNING, Output, Reading, Running, check_output
from hopkit.cli.summary import Summary, summarise_graph
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    from hopkit.report.parts import Section


def report(
    edges: Path, *, output: Output = None, reading: Reading = READING, running: Running = RUNNING
) -> None:
    """Write one HTML file about a graph: its shape, top nodes, communities and a map to search.

    Args:
        edges: A table of edges, or a graph file.
        output: A .html file. Without one, the page goes to stdout unless that is a terminal.
    """
    from hopkit.report.overview import graph_sections

    check_report(output, edges, reading.nodes)
    if output is None and not running.json and sys.stdout.isatty():
        raise HopkitError("name a file for the page, as in -o report.html")
    with running.applied():
        summary = summarise_graph(graph := reading.read(edges))
        if running.wants_data(output):
            about = graph_sections(graph, running.random_state)
            write_run(output, edges, summary, list(summary.lines), [], about)
    summary.show(running.json)


def check_report(path: Path | None, *inputs: Path | None) -> None:
    from hopkit.io.writers import REPORT_SUFFIXES

    check_output(path, REPORT_SUFFIXES, *inputs)


def write_run(
    path: Path | None,
    data: Path,
    summary: Summary,
    read: list[str],
    results: list["Section"],
    about: list["Section"],
) -> None:
    """A page with the results first, then what was read, and last what would repeat the run."""
    from hopkit.cli.main import app
    from hopkit.report.page import reproduction, write_page
    from hopkit.report.parts import Section

    arguments = ARGUMENTS.get()
    bound = app.parse_args(arguments)[1]
    bound.apply_defaults()
    options: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        options |= (
            asdict(value) if is_dataclass(value) and not isinstance(value, type) else {name: value}
        )
    given = {
        f"--{name.replace('_', '-')}": value
        for name, value in options.items()
        if value is not None
        and (value is not False or name in ("directed", "header", "bipartite"))
        and name not in ("n_jobs", "cluster", "progress", "json", "output", "report")
    }
    sections = [
        *results,
        Section("What was read", read),
        *about,
        reproduction(shlex.join(["hopkit", *arguments]), given),
    ]
    write_page(path, data.name or str(data), arguments[0] if results else "", sections)
    if path is not None:
        summary.add(f"Wrote the report to {path}.", report=str(path))
