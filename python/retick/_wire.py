"""Calls into the engine, in the format that the Go package internal/python/binding reads."""

from __future__ import annotations

import ctypes
import json
import struct
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from retick import _errors
from retick._library import loaded

HEADER = struct.Struct("<qqq24s")
"""A handle, the sizes of the input and the output, and the name of the call."""

NO_ENGINE = 1
"""What a call returns if the engine in another process cannot be reached."""

_LARGE = 1 << 20
_SIZE = struct.Struct("<q")
_FAULTS: dict[str, type[Exception]] = {
    "config": _errors.ConfigError,
    "input": _errors.InputError,
    "recording": _errors.RecordingError,
    "closed": _errors.ClosedError,
    "simulation": _errors.SimulationError,
    "exists": FileExistsError,
    "missing": FileNotFoundError,
    "file": OSError,
}


class Reply(NamedTuple):
    """What a call returns. The arrays are writable, and the caller's to keep."""

    value: Any
    arrays: Sequence[memoryview]


_NOTHING = Reply(None, ())


def pack(args: Mapping[str, Any], *arrays: bytes) -> bytes:
    """Encode a request: JSON and then arrays, each behind its size and padded to 8 bytes."""
    pieces: list[bytes] = []
    for part in (json.dumps(args).encode(), *arrays):
        pieces += (_SIZE.pack(len(part)), part, bytes(-len(part) % 8))
    return b"".join(pieces)


def receive(address: int | None) -> Reply:
    """Decode and free what the library returned, and raise it if it is an error."""
    if address is None:
        return _NOTHING
    if address == NO_ENGINE:
        raise _errors.RetickError("this forked process has lost the subprocess with its engine")
    message, parts = _take(address), []
    while message:
        (size,) = _SIZE.unpack_from(message)
        parts.append(message[8 : 8 + size])
        message = message[8 + size + -size % 8 :]
    head = json.loads(bytes(parts[0])) if parts[0] else {}
    if "error" in head:
        raise _FAULTS.get(head["kind"], _errors.RetickError)(head["error"])
    return Reply(head.get("value"), parts[1:])


def _take(address: int) -> memoryview:
    """Return the bytes of a reply, which a large one lends until its last array is dropped."""
    size = ctypes.c_int64.from_address(address).value
    if size > _LARGE:
        block = (ctypes.c_char * size).from_address(address + 8)
        weakref.finalize(block, loaded().retick_free, address).atexit = False
        return memoryview(block).cast("B")
    try:
        message = memoryview(bytearray(size))
        ctypes.memmove(ctypes.byref(ctypes.c_char.from_buffer(message)), address + 8, size)
        return message
    finally:
        loaded().retick_free(address)
