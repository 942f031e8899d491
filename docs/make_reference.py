"""Write reference.md from the registry and docstrings. A test fails when it is out of date."""

import inspect
import re
from pathlib import Path

import hopkit as hk
from hopkit.registry import all_measures

OPENING = """# Reference

`python docs/make_reference.py` writes this page from the registry and the docstrings.
`hopkit COMMAND --help` gives each command's options.

## Measures

| Measure | Of each | Graphs | Cost | Meaning | Options |
|---|---|---|---|---|---|
"""
CHAPTERS = {
    "Graphs and files": ("graph", "io", "store"),
    "Measures of nodes and edges": ("nodes", "registry"),
    "Embeddings": ("embedding",),
    "Pairs": ("links",),
    "Communities and motifs": ("communities",),
    "Kernels": ("kernels",),
    "Predictors, splits and scores": ("tasks",),
    "Generators": ("generators",),
    "Plots and reports": ("plot", "report"),
    "Running": ("engine", "errors"),
}


def page():
    rows = []
    for name, measure in sorted(all_measures().items(), key=lambda item: item[1].level != "node"):
        parameters = list(inspect.signature(measure.function).parameters.values())[1:]
        options = ", ".join(f"`{option.name}={option.default!r}`" for option in parameters)
        cells = f"`{name}`", measure.level, measure.graphs, measure.cost, measure.summary, options
        rows.append(f"| {' | '.join(cells)} |\n")
    return OPENING + "".join(rows) + "".join(map(chapter, CHAPTERS))


def chapter(title):
    public = {name: getattr(hk, name) for name in hk.__all__ if name != "plot"}
    public |= {f"plot.{name}": getattr(hk.plot, name) for name in hk.plot.__all__}
    own = [x for x, value in public.items() if value.__module__.split(".")[1] in CHAPTERS[title]]
    return f"\n## {title}\n" + "".join(
        entry(name, public[name], "###") for name in sorted(own, key=str.lower)
    )


def entry(name, value, heading):
    text = (
        f"\n{heading} "
        f"{name}\n\n{signature(name, value)}{as_markdown(inspect.getdoc(value) or '')}\n"
    )
    if inspect.isclass(value):
        for own, method in inspect.getmembers(value, inspect.isfunction):
            if (
                not own.startswith("_")
                and method.__module__.startswith("hopkit")
                and method.__doc__
            ):
                summary = " ".join(inspect.getdoc(method).partition("\n\n")[0].split())
                text += f"\n- {signature(own, method).strip()}: {summary}"
    return text.rstrip() + "\n"


def signature(name, value):
    if name in ("HopkitError", "Graph", "GraphSet", "Split"):  # nobody calls these
        return ""
    parameters = [
        x for x in inspect.signature(value).parameters.values() if x.name not in ("self", "where")
    ]
    bare = inspect.Signature([x.replace(annotation=x.empty) for x in parameters])
    return f"`{name}{bare}`\n\n"


def as_markdown(docstring):
    """Sections of arguments become lists, and examples code."""
    blocks = []
    for block in docstring.split("\n\n"):
        title, _, body = block.partition("\n")
        if title in ("Args:", "Attributes:"):
            items = re.sub(r"\n {8}", " ", body)
            block = re.sub(r"(?m)^ {4}(.+?): ", r"- `\1`: ", items)
            block = f"Attributes:\n\n{block}" if title == "Attributes:" else block
        elif title == "Returns:":
            block = "Returns: " + " ".join(body.split())
        elif block.startswith(">>>"):
            block = f"```pycon\n{block}\n```"
        blocks.append(block)
    return "\n\n".join(blocks)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
