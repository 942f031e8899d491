"""Excel workbooks. A sheet is read as the text table that it shows, and text is written as text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import pyarrow as pa

from hopkit.engine.limits import require_memory
from hopkit.engine.process import own_warning_filters
from hopkit.errors import HopkitError
from hopkit.io.formulas import escape

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767  # Excel's own
_OTHER_NAMES = {"nodes": "vertices", "edges": "links"}


@contextmanager
def _workbook(content: bytes, name: str) -> Iterator[Any]:
    import openpyxl  # with defusedxml, it expands no entity

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_memory(
                4 * sum(x.file_size for x in archive.infolist()),
                f"reading {name}",
                "save it as CSV",
            )
        with own_warning_filters():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like
            yield openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (HopkitError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook can fail in any way
        raise HopkitError(f"cannot read {name} as an xlsx workbook: {str(error)[:200]}") from error


def _named(book: Any, wanted: str) -> Any:
    names = wanted, _OTHER_NAMES[wanted]
    return next((sheet for sheet in book.worksheets if sheet.title.strip().lower() in names), None)


def has_sheet(content: bytes, name: str, wanted: str) -> bool:
    with _workbook(content, name) as book:
        return _named(book, wanted) is not None and len(book.worksheets) > 1


def sheet_as_text(content: bytes, name: str, wanted: str) -> bytes:
    with _workbook(content, name) as book:
        avoided = _named(book, "nodes" if wanted == "edges" else "edges")
        rows: list[list[str]] = []
        for sheet in (
            [own]
            if (own := _named(book, wanted))
            else sorted(book.worksheets, key=lambda x: x is avoided)
        ):
            sheet.reset_dimensions()  # the size that it claims
            rows = []
            for row in sheet.iter_rows(values_only=True):
                rows.append(list(map(_as_text, row)))
                while rows[-1] and not rows[-1][-1]:
                    rows[-1].pop()
                if len(rows) > MOST_ROWS:
                    raise HopkitError(f"{name} has more rows than a sheet can")
            if any(rows):
                break
    first = min((next(at for at, cell in enumerate(row) if cell) for row in rows if row), default=0)
    width, text = max(map(len, rows), default=0), io.StringIO()
    require_memory(50 * width * len(rows), f"reading {name}", "remove its stray cells")
    rows = [row[first:] + [""] * (width - len(row)) if row else [] for row in rows]
    cells = iter(escape(pa.array([cell for row in rows for cell in row], pa.string())).to_pylist())
    # Quotes keep a name such as "# 1" from passing for a comment.
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
        [next(cells) for _ in row] for row in rows
    )
    return text.getvalue().encode()


def _as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "" if value is None else str(value).strip()


def write_workbook(sheets: dict[str, Any], file: Any) -> None:
    """A sheet for each Arrow table."""
    import xlsxwriter

    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "in_memory": True,
        "remove_timezone": True,
    }
    book = xlsxwriter.Workbook(
        content := io.BytesIO(), options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    )
    book.set_properties({"created": datetime(2000, 1, 1)})  # so that the bytes repeat
    for title, table in sheets.items():
        if len(table) >= MOST_ROWS or table.num_columns > MOST_COLUMNS:
            raise HopkitError(
                f"a sheet cannot hold {len(table):,} rows of {table.num_columns:,}; write .csv"
            )
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            for row, value in enumerate([name, *column.to_pylist()]):
                if isinstance(value, bool | datetime) or (
                    isinstance(value, int | float)
                    and abs(value) < (10**15 if isinstance(value, int) else 1e308)
                ):
                    sheet.write(row, at, value)
                elif (
                    value is not None and value == value and sheet.write_string(row, at, str(value))
                ):
                    raise HopkitError(
                        f"a cell cannot hold over {LONGEST_CELL:,} characters; write .csv"
                    )
    book.close()
    file.write(content.getvalue())
