"""Checks of what callers pass, and its conversion to what the engine reads."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._errors import ConfigError, InputError
from retick._tables import TableName, is_table, name_table

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Path = str | os.PathLike[str]


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Table = Mapping[str, Any] | Sequence[Mapping[str, Any]] | _Frame
Value = Path | float | bool | list[str] | np.generic | Table | None
"""The value of a config key. None leaves the key unset."""

ByAgent = ArrayLike | Mapping[int, ArrayLike]
"""A row for every agent, or rows by agent ID."""

_INT64 = range(-(2**63), 2**63)


def absolute(path: Path) -> str:
    """Return a path that means the same in any process, with ``~`` for the home folder."""
    return os.path.abspath(os.path.expanduser(os.fsdecode(path)))


def numbers(name: str, values: object, shape: tuple[int | None, ...]) -> Floats:
    """Return real numbers of any type and stride as floats. None in the shape is any length."""
    array = _as_array(name, values)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.shape != shape and (
        array.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        wanted = str(shape).replace("None", "n")
        raise InputError(f"{name} must have the shape {wanted}, not {array.shape}")
    return array.astype(np.float64, copy=False)


def _as_array(name: str, values: object) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O" and all(isinstance(v, int | float) for v in array.flat):
            return array.astype(np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    return array


def rows_by_agent(name: str, values: ByAgent, width: int | None) -> tuple[bytes | None, Floats]:
    """Return the agents' IDs, unless the rows are everyone's, and the rows."""
    if not isinstance(values, Mapping):
        return None, numbers(name, values, (None, width))
    agents = np.array([whole(f"an agent in {name}", agent) for agent in values], np.int64)
    if not values:
        return b"", np.empty((0, 0))
    try:
        return agents.tobytes(), numbers(name, list(values.values()), (None, width))
    except InputError:
        for agent, row in values.items():  # To name the agent at fault.
            width = len(numbers(f"{name}[{agent}]", row, (width,)))
        raise


def action_rows(actions: ByAgent) -> tuple[bytes | None, Floats]:
    """Return accelerations as :func:`rows_by_agent` does. The engine allows pairs in a plane."""
    first = next(iter(actions.values()), ()) if isinstance(actions, Mapping) else actions
    return rows_by_agent(
        "actions", actions, 2 if _as_array("actions", first).shape[-1:] == (2,) else 3
    )


def power_rows(transmit: ByAgent) -> tuple[bytes | None, Floats]:
    """Return one number for each agent as :func:`rows_by_agent` does."""
    if isinstance(transmit, Mapping):
        rows: dict[int, Any] = {agent: [power] for agent, power in transmit.items()}
        return rows_by_agent("transmit", rows, 1)
    return None, numbers("transmit", transmit, (None,))[:, None]


def memory_array(name: str, values: ArrayLike | None) -> tuple[str, bytes]:
    """Return an array's type, as in ``float64[8,3]``, and its cells as floats. None has neither."""
    if not isinstance(name, str) or not name:
        raise InputError(f"an array of memory needs a name, not {name!r:.40}")
    if values is None:
        return "", b""
    label = f"memory[{name!r}]"
    array = _as_array(label, values)
    cells = numbers(label, array, array.shape)
    if not np.isfinite(cells).all():
        raise InputError(f"{label} holds NaN or infinity; keep a mask beside it instead")
    if array.itemsize > 8 or (array.dtype.kind in "iu" and (np.abs(cells) >= 2**53).any()):
        raise InputError(f"{label} holds numbers that a float64 would round")
    return f"{array.dtype.name}[{','.join(map(str, array.shape))}]", cells.tobytes()


def whole(name: str, value: Any, least: int | None = None) -> int:
    """Return an integer that fits in 64 bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be an integer, not {value!r:.40}") from None
    if number not in _INT64 or (least is not None and number < least):
        raise InputError(f"{name} is out of range: {number}")
    return number


def count(name: str, value: object, least: int) -> int:
    """Return an option that is a whole number."""
    try:
        return whole(name, int(value) if isinstance(value, str) else value, least)
    except ValueError:
        raise ConfigError(f"{name}: {value!r:.40} is not a whole number from {least} up") from None


def column(name: str, values: ArrayLike) -> tuple[dict[str, Any], bytes]:
    """Return the description and the cells of one of the caller's output columns."""
    cells = _as_array(f"the column {name!r}", values)
    if not isinstance(name, str) or not name or cells.ndim != 1:
        raise InputError(f"the column {name!r} needs a name, and one value for each agent")
    if cells.dtype.kind in "iub":
        return {"name": name, "type": "int"}, cells.astype(np.int64).tobytes()
    if all(isinstance(cell, str) for cell in cells):
        return {"name": name, "type": "text", "texts": cells.tolist()}, b""
    floats = numbers(f"the column {name!r}", cells, (None,))
    return {"name": name, "type": "float"}, floats.tobytes()


def key_texts(keys: Mapping[str, Value]) -> dict[str, str]:
    """Return config values as the text that a config file would hold."""
    if not isinstance(keys, Mapping):
        raise ConfigError(f"a config is a mapping from keys to values, not {keys!r:.40}")
    return {str(key): _text(key, value) for key, value in keys.items() if value is not None}


def _text(key: str, value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, TableName):
        return value
    if is_table(value):
        return name_table(str(key).strip().lower(), value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    if isinstance(value, str | int | float):
        return str(value)
    raise ConfigError(f"{key}: {value!r:.40} is not a number, a string, a path or a table")
