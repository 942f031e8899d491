"""Charts, as the data and layout that Plotly's JavaScript takes."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.layout.colors import FAINT, GREY, INK, PALETTE, commonest
from hopkit.layout.degrees import DegreeChart

Chart = dict[str, Any]


def plain(value: Any, longest: int = 60) -> str:
    """Plotly reads some HTML in any text."""
    text = str(value)
    return escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)


def _chart(
    about: str,
    data: list[dict[str, Any]],
    height: int,
    x: dict[str, Any],
    y: dict[str, Any],
    **more: Any,
) -> Chart:
    axis = {"automargin": True, "gridcolor": FAINT, "zeroline": False, "fixedrange": True}
    layout = {"height": height, "xaxis": axis | x, "yaxis": axis | y, "showlegend": False}
    layout |= {"margin": {"l": 4, "r": 12, "t": 8, "b": 4}, "hovermode": "closest"}
    return {"about": about, "data": data, "layout": layout | more}


def _titled(text: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": plain(text), "standoff": 10}, **more}


def counts(chart: DegreeChart, of: str, meaning: str) -> Chart:
    trace = {
        "x": chart.degrees.tolist(),
        "y": chart.heights.tolist(),
        "marker": {"color": PALETTE[0]},
    }
    trace |= {"type": "scatter", "mode": "markers"} if chart.has_tail else {"type": "bar"}
    trace |= {"hovertemplate": f"{of} %{{x:,}}: %{{y:,}}<extra></extra>"}
    x = (
        {"type": "log", "dtick": 1}
        if chart.has_tail
        else {"showgrid": False} | _whole(chart.degrees)
    )
    y = {"type": "log", "dtick": 1} if chart.has_tail else _whole(np.append(chart.heights, 0))
    return _chart(
        f"{meaning}, by {of.lower()}", [trace], 300, _titled(of, **x), _titled(meaning, **y)
    )


def _whole(values: Array) -> dict[str, Any]:
    return {"dtick": 1} if len(values) and np.ptp(values) < 10 else {}


def intervals(scores: pd.Series, margins: pd.Series, chosen: str, metric: str) -> Chart:
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": scores.tolist(),
        "y": [plain(name).replace("_", " ") for name in scores.index],
        "error_x": {
            "array": margins.where(np.isfinite(margins), 0).tolist(),
            "color": INK,
            "thickness": 1.2,
            "width": 4,
        },
        "marker": {
            "size": 12,
            "color": [PALETTE[0] if name == chosen else GREY for name in scores.index],
        },
        "hovertemplate": "%{y}: %{x:.3f}<extra></extra>",
    }
    y = {
        "range": [len(scores) - 0.4, -0.6],
        "type": "category",
        "showgrid": False,
        "ticksuffix": "  ",
    }
    return _chart(
        f"{metric} of each method",
        [trace],
        70 + 36 * len(scores),
        _titled(metric, rangemode="tozero"),
        y,
    )


def node_map(
    points: Array, texts: list[str], kinds: pd.Series, areas: Array, edges: Array
) -> Chart:
    """`edges` has two rows of places in `points`."""
    lines = np.full((edges.shape[1], 3, 2), None)
    lines[:, :2] = points[edges.T]
    data: list[dict[str, Any]] = [
        {
            "x": lines[..., 0].ravel().tolist(),
            "y": lines[..., 1].ravel().tolist(),
            "mode": "lines",
            "line": {"color": FAINT, "width": 0.8},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    codes, names = commonest(kinds)
    for code in np.unique(codes):
        own = np.flatnonzero(codes == code)
        marker = {
            "color": PALETTE[code] if code >= 0 else GREY,
            "size": areas[own].round(1).tolist(),
        }
        data.append(
            {
                "x": points[own, 0].tolist(),
                "y": points[own, 1].tolist(),
                "text": [texts[at] for at in own],
                "name": plain(names[code], 24) if code >= 0 else "other",
                "legendrank": int(code) if code >= 0 else len(names),
                "mode": "markers",
                "marker": marker | {"opacity": 0.85, "line": {"width": 0}},
                "hoverinfo": "text",
            }
        )
    hidden = {"visible": False, "fixedrange": False}
    legend = {
        "orientation": "h",
        "y": 0,
        "yanchor": "top",
        "itemsizing": "constant",
        "title": {"text": plain(kinds.name), "side": "top"},
    }
    return _chart(
        "A map of the nodes",
        data,
        560,
        hidden,
        hidden | {"scaleanchor": "x"},
        showlegend=True,
        legend=legend,
    )
