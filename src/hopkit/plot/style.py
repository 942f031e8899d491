"""What all plots do alike: their axes, their text and their colours."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError, import_extra
from hopkit.graph.ids import as_index, check_most_match, locate, positions_in
from hopkit.layout.colors import FAINT, GREY, INK, PALETTE, commonest

Axes: TypeAlias = Any

LONGEST_TEXT = 28
MOST_KINDS = 12  # whole numbers with more values are an amount
_KINDS = {"community", "color", "label", "connected_components", "block", "class"}
_WIDE_FONTS = ["Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback"]
_WIDE_FONTS += [
    "Arial Unicode MS",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Noto Sans",
]


def new_axes(ax: Axes, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    if ax is None:
        ax = import_extra("matplotlib.pyplot").subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def blank(ax: Axes) -> None:
    """For a picture in which only nearness means anything."""
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()


def finished(ax: Axes, title: str = "", x: str = "", y: str = "") -> Axes:
    ax.set_title(title, loc="left", fontsize=10, color=INK, wrap=True)
    ax.set(xlabel=x, ylabel=y)
    if x and y and not ax.images:
        ax.grid(color=FAINT, linewidth=0.6)
        ax.set_axisbelow(True)
    for owner in (ax, *ax.child_axes):
        for item in owner.findobj(lambda artist: hasattr(artist, "set_fontfamily")):
            if not item.get_text().isascii():
                item.set_fontfamily([*item.get_fontfamily(), *_wide_fonts()])
    return ax


@cache
def _wide_fonts() -> list[str]:
    """Matplotlib's own font lacks Chinese, Japanese and Korean."""
    installed = import_extra("matplotlib.font_manager").get_font_names()
    return [name for name in _WIDE_FONTS if name in installed]


def text(value: Any, longest: int = LONGEST_TEXT) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    words = " ".join(str(value).split())
    words = words if len(words) <= longest else f"{words[: longest - 1]}…"
    return words.replace("$", r"\$")


def names_of(ids: pd.Index) -> list[str]:
    return list(map(text, ids.get_level_values(-1)))


def to_name(labels: Any, ids: pd.Index, ranked: Array) -> Array:
    """The positions of some ids, or the first so many of `ranked`, or with True all of those."""
    if pd.api.types.is_integer(labels) or pd.api.types.is_bool(labels):
        return ranked if labels is True else ranked[:labels]
    return positions_in(ids, as_index(labels))


def by_id(values: Any, ids: pd.Index) -> pd.Series:
    """From a Series or mapping indexed by id, which may lack some, or from a list in order."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | dict):
        if np.ndim(values) != 1 or len(values) != len(ids):
            raise HopkitError("expected a Series indexed by id, or one value for each node")
        return pd.Series(values).reset_index(drop=True)
    values = pd.Series(values)
    values = values[~values.index.duplicated()].map(
        lambda x: x[0] if isinstance(x, list) and x else x
    )
    known = as_index(values.index)
    if len(known) <= len(ids):
        check_most_match(ids, known)
    return values.reset_index(drop=True).reindex(locate(known, ids)).reset_index(drop=True)


def is_amount(values: pd.Series) -> bool:
    if values.dtype.kind not in "iuf" or values.name in _KINDS:
        return False
    return bool(values.nunique() > MOST_KINDS or (values.dropna() % 1 != 0).any())


def dots(ax: Axes, points: Array, color: pd.Series | None, sizes: Any, **style: Any) -> None:
    """Points coloured by kind with a legend, or by amount with a bar."""
    style = {"s": sizes, "edgecolors": "white", "linewidths": 0.5, "zorder": 2} | style
    if color is None:
        ax.scatter(*points.T, color=PALETTE[0], **style)
        return
    title = "" if color.name is None else text(color.name).replace("_", " ")
    if is_amount(color):
        values = color.to_numpy(np.float64, na_value=np.nan)
        is_skewed = (color.min() > 0) and color.max() > 30 * color.median()
        colors = import_extra("matplotlib").colormaps["viridis"].with_extremes(bad=GREY)
        drawn = ax.scatter(
            *points.T,
            c=values,
            cmap=colors,
            norm="log" if is_skewed else None,
            plotnonfinite=True,
            **style,
        )
        color_bar(ax, drawn, title)
        return
    codes, kinds = commonest(color)
    ax.scatter(*points.T, color=np.array([*PALETTE, GREY])[codes], **style)
    names = [
        text(int(kind) if isinstance(kind, float) and kind % 1 == 0 else kind) for kind in kinds
    ]
    rest = ["other"] * (color.nunique() > len(kinds)) + ["unknown"] * bool(color.isna().any())
    entries = list(zip(names, PALETTE, strict=False)) + [(" or ".join(rest), GREY)] * bool(rest)
    line = import_extra("matplotlib.lines").Line2D
    marks = [line([], [], marker="o", linestyle="", color=own) for _, own in entries]
    legend(
        ax,
        marks,
        [name for name, _ in entries],
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
    )


def legend(ax: Axes, marks: list[Any], names: list[str], **place: Any) -> None:
    names = [f" {name}" if name.startswith("_") else name for name in names]  # or it is hidden
    ax.legend(marks, names, frameon=False, fontsize=9, title_fontsize=9, alignment="left", **place)


def color_bar(ax: Axes, drawn: Any, title: str) -> None:
    bar = ax.figure.colorbar(drawn, cax=ax.inset_axes([1.03, 0.2, 0.025, 0.6]), label=title)
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize=8)


def name_some(ax: Axes, points: Array, names: list[str], sizes: Any = 20) -> None:
    """Write names above points, in order, leaving out any that would cover an earlier one."""
    stroke = import_extra("matplotlib.patheffects").withStroke(linewidth=2.2, foreground="white")
    ax.autoscale_view()
    ax.apply_aspect()
    taken: list[Any] = []
    for point, name, size in zip(points, names, np.broadcast_to(sizes, len(names)), strict=True):
        x, y = ax.transData.transform(point) * 72 / ax.figure.dpi + (0, size**0.5 / 2)
        half = 2.4 * len(name) + 2
        if all(abs(x - x2) > half + half2 or abs(y - y2) > 9 for x2, y2, half2 in taken):
            taken.append((x, y, half))
            style = {
                "ha": "center",
                "va": "bottom",
                "fontsize": 8,
                "color": INK,
                "path_effects": [stroke],
            }
            ax.annotate(
                name, point, (0, size**0.5 / 2), textcoords="offset points", zorder=3, **style
            )
