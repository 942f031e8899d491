"""Putting sections on a page, and writing it."""

import platform
from importlib import metadata, resources
from typing import Any

import pandas as pd

from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.io.writers import REPORT_SUFFIXES, opened, output_suffix
from hopkit.report.overview import graph_sections
from hopkit.report.parts import Section, Table
from hopkit.store.atomic import PathLike

_PACKAGES = ("hopkit", "numba", "numpy", "scipy", "pandas", "pyarrow", "scikit-learn")


@takes_graphs
def write_report(
    graph: Graph, path: PathLike, *, title: str = "Graph", random_state: int | None = 0
) -> None:
    """Write one HTML file that works offline: shape, top nodes, communities and a map."""
    output_suffix(path, REPORT_SUFFIXES)
    read = [f"The graph is {graph.kind}. Repeated rows that were merged: {graph.n_merged:,}."]
    sections = [Section("What was read", read), *graph_sections(graph, random_state)]
    write_page(path, title, "", [*sections, reproduction("", {"random_state": random_state})])


def reproduction(command: str, options: dict[str, Any]) -> Section:
    versions = [
        f"Python {platform.python_version()}",
        *(f"{x} {metadata.version(x)}" for x in _PACKAGES),
    ]
    about = (
        "The same input, options and versions give the same result on one kind of processor. Made "
        f"with {', '.join(versions)}."
    )
    table = pd.DataFrame({"option": list(options), "value": list(map(str, options.values()))})
    return Section("To reproduce", [about], code=command, tables=[Table.of(table)])


def write_page(path: PathLike | None, title: str, subtitle: str, sections: list[Section]) -> None:
    import jinja2
    from plotly.offline import get_plotlyjs

    files = resources.files("hopkit.report")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    template, style, script = (
        files.joinpath(f"page.{x}").read_text("utf-8") for x in ("html", "css", "js")
    )
    page = environment.from_string(template).render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        style=style,
        script=script,
        plotly=get_plotlyjs(),
    )
    with opened(path) as file:
        file.write(page.encode(errors="replace"))
