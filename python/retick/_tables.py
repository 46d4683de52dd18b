"""Tables that callers give in place of a file, such as ``kinds``."""

from __future__ import annotations

import csv
import hashlib
import io
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from retick._errors import ConfigError


class TableName(str):
    """What a key is set to in place of a path. It follows from the table's cells."""

    csv: str


def is_table(value: object) -> bool:
    """Return whether a key's value is a mapping, a data frame or a list of rows."""
    if isinstance(value, list | tuple):
        return bool(value) and all(_is_row(row) for row in value)
    return isinstance(value, Mapping) or hasattr(value, "columns")


def _is_row(row: object) -> bool:
    return isinstance(row, Mapping) and not any(
        isinstance(cell, Mapping) or np.ndim(cell) for cell in row.values()
    )


def name_table(key: str, table: Any) -> TableName:
    """Return a table as a key's value."""
    columns = _columns(key, table)
    lengths = {len(cells) for cells in columns.values() if isinstance(cells, list)} or {1}
    if len(lengths) > 1:
        raise ConfigError(f"{key}: the columns differ in length: {sorted(lengths)}")
    rows = lengths.pop()
    whole = (cells if isinstance(cells, list) else [cells] * rows for cells in columns.values())
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(str, columns))
    writer.writerows([_cell(key, cell) for cell in row] for row in zip(*whole, strict=True))
    name = TableName(f"<{key} {hashlib.sha256(text.getvalue().encode()).hexdigest()[:12]}>")
    name.csv = text.getvalue()
    return name


def _columns(key: str, table: Any) -> dict[Any, Any]:
    """Return a list for each column, or one cell for all its rows."""
    if hasattr(table, "to_pydict"):  # Arrow.
        table = table.to_pydict()
    elif hasattr(table, "reset_index"):  # pandas, whose index may hold a column.
        if table.index.name is None and key == "kinds" and "kind" not in table:
            table = table.rename_axis("kind")
        table = table.reset_index(drop=table.index.name is None or table.index.name in table)
    if isinstance(table, Mapping) and all(isinstance(row, Mapping) for row in table.values()):
        if key == "kinds" and "kind" not in table:
            table = [{"kind": kind, **row} for kind, row in table.items()]
        else:  # As DataFrame.to_dict() gives it.
            table = {name: list(cells.values()) for name, cells in table.items()}
    if isinstance(table, list | tuple):
        header = dict.fromkeys(name for row in table for name in row)
        return {name: [row.get(name) for row in table] for name in header}
    names = table if isinstance(table, Mapping) else table.columns
    return {name: _cells(table[name]) for name in names}


def _cells(column: Any) -> Any:
    return list(column) if isinstance(column, Iterable) and not isinstance(column, str) else column


def _cell(key: str, cell: Any) -> str | float:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return ""
    if isinstance(cell, bool):
        return int(cell)
    if isinstance(cell, str | int | float):
        return cell
    raise ConfigError(f"{key}: the cell {cell!r:.40} is neither a number nor text")


def folder(values: Iterable[object] = ()) -> dict[str, Any]:
    """Return where the engine finds the files that those values of keys name."""
    tables = {value: value.csv for value in values if isinstance(value, TableName)}
    return {"path": os.getcwd(), "tables": tables}
