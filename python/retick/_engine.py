"""Where calls go: to the engine in this process, or to a user's program in another."""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import os
import shutil
import socket
import subprocess
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from retick import _wire
from retick._arguments import Path, absolute
from retick._errors import ConfigError, RetickError
from retick._library import library, loaded

Entry = Callable[[bytes, bytes, Any], int | None]
"""Takes a header, the input and room for the output, and returns the address of any reply."""

_GREETING = b"retick engine 2\n"  # As in internal/python/binding/program.go.
_PATIENCE = 30  # Seconds for a program to greet us, or to end.


class Engine:
    """The engine in this process, which has the built-in models."""

    program: str | None = None
    """What :func:`connect` takes to reach the same models from any process."""

    def entry(self) -> Entry:
        """Return the function that makes a call."""
        return library().retick_call

    def call(self, name: str, args: Mapping[str, Any], *arrays: bytes) -> _wire.Reply:
        """Call one of the engine's own functions, which internal/python/binding/engine.go lists."""
        return self.send(0, name, _wire.pack(args, *arrays))

    def send(
        self, handle: int, name: str, data: bytes = b"", out: memoryview | None = None
    ) -> _wire.Reply:
        """Call an object with bare bytes, and let it write to ``out``."""
        room = ctypes.byref(ctypes.c_char.from_buffer(out)) if out else None
        header = _wire.HEADER.pack(handle, len(data), out.nbytes if out else 0, name.encode())
        return _wire.receive(self.entry()(header, data, room))

    def release(self, handle: int) -> _wire.Reply | None:
        """Close an object, and return its last reply."""
        return self.send(handle, "close")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the way to the engine."""
        return connect, (self.program,)

    def __deepcopy__(self, memo: object) -> Engine:
        """Keep a copy of a world in the same build of its program."""
        return self


class _Program(Engine):
    """A program built on app.Main. It runs for as long as something refers to this object."""

    def __init__(self, program: str, binary: str) -> None:
        self.program, self._binary = program, binary
        self._lock = threading.RLock()  # A finalizer may close an object between two calls.
        self._socket: socket.socket | None = None
        self.fate = ""

    def entry(self) -> Entry:
        """Start the program, unless this process has done so already."""
        with self._lock:
            if self._socket is None:
                self._start()
        return self._exchange

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            theirs.setblocking(True)  # Whatever socket.setdefaulttimeout says.
            try:
                self._process = subprocess.Popen(
                    [self._binary, "python-engine"], stdin=theirs.fileno()
                )
            except OSError as error:
                ours.close()
                raise ConfigError(f"program: cannot run {self._binary}: {error.strerror}") from None
        self._stop = weakref.finalize(self, _stop, ours, self._process)
        ours.settimeout(_PATIENCE)
        greeting = b""
        with contextlib.suppress(OSError):
            greeting = ours.recv(len(_GREETING))
        if greeting != _GREETING:
            self._process.kill()
            self._stop()
            cause = (
                "was built with another version of Retick than this package"
                if greeting.startswith(_GREETING[:-2])
                else "did not answer: it is not built on app.Main, or its Retick is too old"
            )
            raise ConfigError(
                f"program: {self.program} {cause}; build it with this version, "
                "which `retick new` puts in a new project"
            )
        ours.setblocking(True)
        self._socket = ours

    def _exchange(self, header: bytes, data: bytes, room: Any) -> int | None:
        with self._lock:
            if self._socket is not None and not self.fate:
                address: int | None = loaded().retick_exchange(
                    self._socket.fileno(), header, data, room
                )
                if address != _wire.NO_ENGINE:
                    return address
                self._stop()
                status = self._process.returncode
                self.fate = f"by signal {-status}" if status < 0 else f"with exit status {status}"
        raise RetickError(
            f"the program {self.program} has ended {self.fate}, and its worlds are lost; "
            "what it printed is on standard error"
        )

    def release(self, handle: int) -> _wire.Reply | None:
        """Close an object, unless it went with the program."""
        try:
            return super().release(handle)
        except RetickError:
            if self.fate:
                return None
            raise

    def disown(self) -> None:
        """Leave the process to the parent of this forked child, which starts one of its own."""
        if self._socket is not None:
            self._stop.detach()
            self._socket.close()
            self._process.returncode = 0  # It is no child of ours, so not ours to wait for.
        self._socket, self._lock, self.fate = None, threading.RLock(), ""


def _stop(ours: socket.socket, process: subprocess.Popen[bytes]) -> None:
    ours.close()
    try:
        process.wait(_PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


BUILT_IN = Engine()
_programs: weakref.WeakValueDictionary[tuple[str, int], _Program] = weakref.WeakValueDictionary()


def connect(program: Path | None) -> Engine:
    """Return the engine of a binary, of a project folder once it is built, or the built-in one."""
    if program is None:
        return BUILT_IN
    if not isinstance(program, str | os.PathLike):
        raise ConfigError(f"program: {program!r:.40} is not a path")
    path = absolute(program)
    if not os.path.exists(path):
        raise FileNotFoundError(f"program: there is no file or folder {path}")
    binary = _build(path) if os.path.isdir(path) else path
    identity = path, os.stat(binary).st_ino  # Another build is another file.
    engine = _programs.get(identity)
    if engine is None or engine.fate:
        engine = _programs[identity] = _Program(path, binary)
    return engine


def _build(folder: str) -> str:
    """Return the folder's binary. Go leaves one that is up to date as it is."""
    if shutil.which("go") is None:
        raise ConfigError(f"program: building {folder} needs Go on PATH; or name a built binary")
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    binary = os.path.join(cache, "retick", "programs", digest, os.path.basename(folder))
    command = ["go", "build", "-o", binary, "."]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if built.returncode:
        raise ConfigError(f"program: {folder} does not build:\n{built.stderr.strip()}")
    return binary


def _after_fork() -> None:
    for engine in list(_programs.values()):
        engine.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
