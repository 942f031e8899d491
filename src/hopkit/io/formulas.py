"""Keeping users' text from running as a formula when a spreadsheet opens our CSV.

Such a cell gets a leading apostrophe, which our reader takes off again. Text that cannot call
anything, such as "@alice" or "-1", is left alone so that other programs read it unchanged.
"""

from typing import Any

import pyarrow.compute as pc

_FORMULA = r"('*\s*(?:=|[-+@](?s:.*)[(|!=]|[-+](?s:.*)(?:[*/^&]|[^eE][-+])))"


def escape(text: Any) -> Any:
    return pc.replace_substring_regex(text, f"^{_FORMULA}", r"'\1")


def unescape(text: Any) -> Any:
    return pc.replace_substring_regex(text, f"^'{_FORMULA}", r"\1")
