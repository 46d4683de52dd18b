"""Ownership of objects in the engine, which lasts across a fork.

A forked child cannot reach its parent's objects. So just before a fork each handle notes how to
make its object again, and the child does that in its own engine when it first needs to.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from retick import _wire
from retick._engine import BUILT_IN, Engine
from retick._errors import ClosedError, RetickError

Maker = Callable[[], int]
"""Makes an object in an engine of this process, and returns its number."""

_handles: weakref.WeakSet[Handle] = weakref.WeakSet()
_lock = threading.RLock()


class Handle:
    """One object in the engine. It is closed when collected, or at exit."""

    def __init__(
        self, make: Maker, plan_copy: Callable[[Handle], Maker], engine: Engine = BUILT_IN
    ) -> None:
        self.engine = engine
        self._plan_copy = plan_copy
        self._copy: Maker | None = None
        self._adopt(make())
        with _lock:
            _handles.add(self)

    def _adopt(self, number: int) -> None:
        self._entry = self.engine.entry()
        self._closer = weakref.finalize(self, self.engine.release, number)
        self._number = number

    @property
    def number(self) -> int:
        """The object's number in this process's engine."""
        if not self._number:
            with _lock:
                if self._copy is not None:
                    self._adopt(self._copy())
                    self._copy = None
            if not self._number:
                raise ClosedError("this simulation or environment is closed")
        return self._number

    @property
    def closed(self) -> bool:
        """Whether the object is gone."""
        return not self._number and self._copy is None

    def call(self, name: str, args: Mapping[str, Any] | None = None, *arrays: bytes) -> _wire.Reply:
        """Call the object."""
        return self.send(name, b"" if args is None else _wire.pack(args, *arrays))

    def send(self, name: str, data: bytes, out: memoryview | None = None) -> _wire.Reply:
        """Call the object with bare bytes, and let it write to ``out``."""
        engine = self.engine  # Before the number, in case another thread closes the handle.
        return engine.send(self.number, name, data, out)

    def step(self, actions: bytes) -> None:
        """Call "step" in as few instructions as can be, since a small world's step is as short."""
        header = _pack_header(self._number or self.number, len(actions), 0, b"step")
        if fault := self._entry(header, actions, None):
            _wire.receive(fault)

    def close(self) -> _wire.Reply | None:
        """Free the object, and return its last reply. Closing again does nothing."""
        self._number, self._copy = 0, None
        # A program ends with the last reference to it.
        self.engine, self._entry = BUILT_IN, _no_entry
        return self._closer()

    def _before_fork(self) -> None:
        if self._number:
            try:
                self._copy = self._plan_copy(self)
            except RetickError as error:
                self._copy = partial(_lost, str(error))

    def _after_fork(self, in_child: bool) -> None:
        if in_child:
            self._closer.detach()
            self._number = 0
        elif self._number:
            self._copy = None


_pack_header = _wire.HEADER.pack


def _no_entry(*_: object) -> NoReturn:
    raise ClosedError("this simulation or environment is closed")


def _lost(cause: str) -> int:
    raise RetickError(f"this object could not be copied into the forked process: {cause}")


def _before_fork() -> None:
    _lock.acquire()
    for handle in list(_handles):
        handle._before_fork()


def _after_fork(in_child: bool) -> None:
    for handle in list(_handles):
        handle._after_fork(in_child)
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=partial(_after_fork, False),
        after_in_child=partial(_after_fork, True),
    )
