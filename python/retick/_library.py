"""Loads the engine's shared library, and gives a forked child an engine of its own."""

from __future__ import annotations

import ctypes
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

from retick._errors import RetickError

_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
PATH = Path(__file__).with_name("libretick" + _SUFFIX)

# Ctrl-C reaches the whole process group, and is the caller's to act on.
_SERVE = """
import ctypes, os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
library = ctypes.CDLL(sys.argv[1])
library.retickLoadedFrom(os.fsencode(sys.argv[1]))
library.retickServe(int(sys.argv[2]))
"""

_lock = threading.Lock()
_library: ctypes.CDLL | None = None
_needs_server = False
_servers: list[subprocess.Popen[bytes]] = []  # Kept so that none is reported as leaked.


def loaded() -> ctypes.CDLL:
    """Return the library. Loading waits until now, so that importing is safe."""
    global _library
    if _library is None:
        with _lock:
            if _library is None:
                _library = _load()
    return _library


def library() -> ctypes.CDLL:
    """Return the library, with its engine ready for calls."""
    global _needs_server
    if _needs_server:
        with _lock:
            if _needs_server:
                _start_server(loaded())
                _needs_server = False
    return loaded()


def _load() -> ctypes.CDLL:
    try:
        opened = ctypes.CDLL(str(PATH))
    except OSError as error:
        raise RetickError(
            f"cannot load the engine ({error}); install the package with `pip install .`"
        ) from error
    opened.retickLoadedFrom(os.fsencode(PATH))
    # retick_call declares no argument types, since checking them would double the cost of a call.
    opened.retick_call.restype = ctypes.c_void_p
    if sys.platform != "win32":
        opened.retick_exchange.restype = ctypes.c_void_p
    opened.retick_free.argtypes = [ctypes.c_void_p]
    opened.retick_free.restype = None
    return opened


def _start_server(opened: ctypes.CDLL) -> None:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(True)  # Whatever socket.setdefaulttimeout says.
        theirs.setblocking(True)
        command = [sys.executable, "-I", "-S", "-c", _SERVE, str(PATH), str(theirs.fileno())]
        _servers.append(
            subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
        )
        opened.retick_relay_to(ours.detach())


def _after_fork() -> None:
    global _lock, _needs_server
    _lock = threading.Lock()
    _needs_server = _library is not None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
