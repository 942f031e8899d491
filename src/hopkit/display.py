"""How objects show themselves at a prompt and in a notebook."""

from html import escape
from typing import Any

ROWS_SHOWN = 5
_LEFT = 'style="text-align: left"'


def as_html(title: str, facts: dict[str, Any], table: Any = None) -> str:
    """A heading, some facts, and the first rows of a DataFrame."""
    rows = "".join(
        f"<tr><th {_LEFT}>{escape(name)}</th><td {_LEFT}>{escape(str(value))}</td></tr>"
        for name, value in facts.items()
    )
    more = (
        ""
        if table is None
        else table.head(ROWS_SHOWN).to_html(float_format="{:.4g}".format, max_cols=12)
    )
    # The classes keep a notebook from taking a name with $ signs for mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<b>{escape(title)}</b><table>{rows}</table>{more}</div>"


def listed(names: Any, most: int = 8) -> str:
    names = list(map(str, names))
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more or "none"


class Described:
    """An estimator that tells, once it is fitted, what it has learned."""

    def _facts(self) -> dict[str, Any]:
        raise NotImplementedError

    def _details(self) -> Any:
        """A table for a notebook, or None."""

    def _is_fitted(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __repr__(self, *limits: Any, **more: Any) -> str:
        facts = self._facts() if self._is_fitted() else {}
        lines = (f"\n  {name}: {value}" for name, value in facts.items())
        return super().__repr__(*limits, **more) + "".join(lines)

    def _repr_html_(self) -> str:
        if not self._is_fitted():
            return as_html(super().__repr__(), {"fitted": "not yet"})
        return as_html(super().__repr__(), self._facts(), self._details())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
