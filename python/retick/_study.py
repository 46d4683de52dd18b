"""Makes the runs of a study that it is handed, in whichever process."""

from __future__ import annotations

import json
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from retick import _wire
from retick._arguments import whole
from retick._engine import Engine
from retick._errors import InputError
from retick._handle import Handle
from retick._simulation import Simulation, _plan_copy

Driver = Callable[..., Mapping[str, Any] | None]
"""Steps one run, given its own parameters by name, and returns any more columns for its row."""


class Study:
    """A checked study, from the description that the engine wrote of it."""

    def __init__(
        self, engine: Engine, description: bytes, driver: Driver | None, max_memory: int
    ) -> None:
        self._engine, self._driver = engine, driver
        self._number = engine.call("study", {"max_memory": max_memory}, description).value
        weakref.finalize(self, _release, engine, self._number, os.getpid())

    def _call(self, name: str, **args: object) -> _wire.Reply:
        return self._engine.send(self._number, name, _wire.pack(args))

    def execute(self, runs: Sequence[int]) -> bytes:
        """Make the runs, and return their results as the engine's records."""
        if self._driver is None:
            return bytes(self._call("execute", runs=runs).arrays[0])
        return b"".join(map(self._record, runs))

    def spawn(self, run: int, history: bool = False) -> Simulation:
        """Return a run in its first state."""
        sim = Simulation.__new__(Simulation)
        make = partial(self._call, "spawn", run=run, history=history)
        sim._handle = Handle(lambda: int(make().value), _plan_copy, self._engine)
        return sim

    def drive(self, sim: Simulation, run: int) -> Mapping[str, Any] | None:
        """Take a run to its end, and return what the driver did."""
        columns = None
        if self._driver is not None:
            own = self._call("params", run=run).value
            columns = self._driver(sim, **{name: json.loads(text) for name, text in own.items()})
        if sim.step_index == 0:
            sim.run()
        return columns

    def _record(self, run: int) -> bytes:
        sim, cells, cause = None, [], ""
        try:
            sim = self.spawn(run)
            cells = _cells(self.drive(sim, run))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"  # A traceback would differ between machines.
        if sim is None or sim._handle.closed:
            return bytes(self._call("result", run=run, error=cause).arrays[0])
        with sim:
            reply = self._call("result", run=run, of=sim._handle.number, error=cause, cells=cells)
            return bytes(reply.arrays[0])


def _release(engine: Engine, number: int, owner: int) -> None:
    if os.getpid() == owner:  # In a forked child the number is another object's, or none.
        engine.release(number)


def _cells(columns: object) -> list[dict[str, object]]:
    if columns is None:
        return []
    if not isinstance(columns, Mapping):
        raise InputError(f"run must return a mapping or None, not a {type(columns).__name__}")
    return [_cell(name, value) for name, value in columns.items() if value is not None]


def _cell(name: object, value: object) -> dict[str, object]:
    if not isinstance(name, str) or not name:
        raise InputError(f"a column's name must be text, not {name!r:.40}")
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, int):
        return {"name": name, "type": "int", "int": int(whole(name, value))}
    if isinstance(value, float):
        return {"name": name, "type": "float", "text": repr(value)}
    if isinstance(value, str):
        return {"name": name, "type": "text", "text": value}
    raise InputError(f"the column {name!r} must be a number or text, not a {type(value).__name__}")
