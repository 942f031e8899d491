"""Write reference.md from the registry. A test fails when the page is out of date."""

import inspect
from pathlib import Path

from hopkit.registry import all_measures

OPENING = """# Reference of measures

`python docs/make_reference.py` writes this page from the registry. `help(hk.pagerank)` and the like
give the formula, the paper and each option's meaning.

| Measure | Of each | Graphs | Cost | Meaning | Options |
|---|---|---|---|---|---|
"""


def page():
    rows = []
    for name, measure in sorted(all_measures().items(), key=lambda item: item[1].level != "node"):
        parameters = list(inspect.signature(measure.function).parameters.values())[1:]
        options = ", ".join(f"`{option.name}={option.default!r}`" for option in parameters)
        cells = f"`{name}`", measure.level, measure.graphs, measure.cost, measure.summary, options
        rows.append(f"| {' | '.join(cells)} |\n")
    return OPENING + "".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
