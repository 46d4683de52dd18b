"""One world of any model, in this process."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick import _wire
from retick._arguments import (
    ByAgent,
    Floats,
    Path,
    Value,
    absolute,
    action_rows,
    column,
    key_texts,
    memory_array,
    numbers,
    power_rows,
    rows_by_agent,
    whole,
)
from retick._engine import BUILT_IN, Engine, connect
from retick._errors import InputError, RetickWarning
from retick._handle import Handle, Maker
from retick._history import Branch
from retick._peers import Peers, Sightings
from retick._tables import folder

_Self = TypeVar("_Self", bound="Simulation")
_Cells = TypeVar("_Cells")
_FLOAT = np.dtype(np.float64)
_ARRAY = np.ndarray


class _Yielding(property):
    """A property that gives way to an attribute of its name, as a subclass may have."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is not None and self._name in vars(instance):
            return vars(instance)[self._name]
        return super().__get__(instance, owner)

    def __set__(self, instance: Any, value: Any) -> None:
        vars(instance)[self._name] = value


if TYPE_CHECKING:
    _later_property = property
else:
    _later_property = _Yielding


class Simulation:
    """One world, stepped by the engine in this process.

    A call that raises :class:`ConfigError`, :class:`InputError` or :class:`RecordingError` has
    changed nothing. Calls release the GIL, and those on one simulation take turns.

    Args:
        config: A mapping of keys, or the path of a config file.
        model: The model's name. Unless the config names one, it is the program's only model, or
            else ``swarm``.
        program: Your own Go program, built on ``app.Main``, to take the model from: its binary, or
            its folder, which is then built. It runs in a subprocess.
        history: Keep every step, for :meth:`seek` and for :meth:`save` to write.
        workers: The most cores that a step may use, or 0 for all. Results do not depend on it.
        max_memory: Refuse a world that needs more bytes than this. The default is 8 GiB.
        force: Let ``output_path`` overwrite an earlier run.
        **keys: More keys, which beat those of ``config``.
    """

    def __init__(
        self,
        config: Mapping[str, Value] | Path | None = None,
        *,
        model: str | None = None,
        program: Path | None = None,
        history: bool = False,
        workers: int = 0,
        max_memory: int | None = None,
        force: bool = False,
        **keys: Value,
    ) -> None:
        request = describe_config(config, keys) | _options(history, workers, max_memory)
        request |= {"model": str(model or ""), "force": bool(force)}
        self._open(connect(program), "new", _wire.pack(request))
        self._warn(self._handle.call("warnings"))

    def _open(self, engine: Engine, name: str, request: bytes) -> None:
        self._handle = Handle(partial(_make, engine, name, request), _plan_copy, engine)

    @classmethod
    def _made_by(cls: type[_Self], engine: Engine, name: str, request: bytes) -> _Self:
        sim = cls.__new__(cls)
        sim._open(engine, name, request)
        return sim

    def _warn(self, reply: _wire.Reply | None) -> None:
        for text in (reply and reply.value) or ():
            warnings.warn(text, RetickWarning, stacklevel=3)

    # Time.

    def step(
        self,
        actions: ByAgent | None = None,
        messages: ByAgent | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
        *,
        transmit: ByAgent | None = None,
        memory: Mapping[str, ArrayLike | None] | None = None,
    ) -> None:
        """Take one step, unless the model is :attr:`done`.

        Args:
            actions: Accelerations, as an (n, 3) array or as ``{agent: [ax, ay, az]}``, where an
                agent left out gets zero. Without them the controller acts. With ``dims: 2``, pairs
                will do.
            messages: What agents' bundles carry from now on: (n, comm_message_size), or by agent.
            columns: Your own columns for ``output_path``, each with a value for every agent.
            transmit: Each agent's power in this step, from 0 (silent) to 1: (n,), or by agent.
            memory: Your controller's arrays, by name, to keep in the state for :meth:`get_memory`.
                One that is left out stays as it is, and None deletes one.
        """
        if messages is None and columns is None and transmit is None and memory is None:
            if actions is None:
                return self._handle.step(b"")
            if type(actions) is _ARRAY and actions.dtype is _FLOAT:
                shape = actions.shape
                if len(shape) == 2 and shape[1] == 3 and shape[0]:
                    return self._handle.step(actions.tobytes())
        given = {
            "actions": None if actions is None else action_rows(actions),
            "messages": None if messages is None else rows_by_agent("messages", messages, None),
            "transmit": None if transmit is None else power_rows(transmit),
        }
        return self._step_with(given, _named("memory", memory), _named("columns", columns))

    def _step_with(
        self,
        given: Mapping[str, tuple[bytes | None, Floats] | None],
        memory: Mapping[str, ArrayLike | None],
        columns: Mapping[str, ArrayLike],
    ) -> None:
        args: dict[str, list[Any]] = {"inputs": [], "memory": [], "columns": []}
        arrays: list[bytes] = []
        for kind, by_agent in given.items():
            if by_agent is not None:
                agents, rows = by_agent
                args["inputs"].append({"kind": kind, "all": agents is None, "shape": rows.shape})
                arrays += (agents or b"", rows.tobytes())
        for name, array in memory.items():
            form, data = memory_array(name, array)
            args["memory"].append((name, form))
            arrays.append(data)
        for name, cells in columns.items():
            description, data = column(name, cells)
            args["columns"].append(description)
            arrays.append(data)
        self._handle.call("step_with", args, *arrays)

    def run(self, steps: int | None = None) -> None:
        """Let the controller take that many steps, or as many as the key ``steps`` says.

        It stops early once the model is :attr:`done`. Ctrl-C stops it at the end of a step.
        """
        left = self._describe()["steps"] if steps is None else whole("steps", steps, 0)
        if left is None:
            raise InputError("say how many steps to run, here or with the key steps")
        while left := self._handle.call("run", {"steps": left}).value:
            pass
        self._warn(self._handle.call("warnings"))

    def reset(self, seed: int | None = None, comm_seed: int | None = None) -> None:
        """Spawn the world again from its config. A seed given here stays for later resets."""
        self._handle.call("reset", {"values": key_texts({"seed": seed, "comm_seed": comm_seed})})

    def seek(self, step: int, branch: str | None = None) -> None:
        """Go to a step, earlier or later, along the logged inputs. It needs ``history=True``.

        New inputs in the past start a :attr:`branch`, and the old future stays on the old one.
        """
        target = {"step": whole("step", step, 0), "branch": str(branch or "")}
        while not self._handle.call("seek", target).value:
            pass

    def set(self, **params: Value) -> None:
        """Change keys from the next step on. ``retick models MODEL`` marks those that can."""
        self._handle.call("set", {"values": key_texts(params)})

    def send(self, kind: str, *args: float) -> None:
        """Give the next step one of the model's inputs, such as food dropped at x and y."""
        values = numbers("args", args, (None,))
        self._handle.call("send", {"kind": str(kind)}, values.tobytes())

    def fail(self, agent: int) -> None:
        """Have an agent of the swarm fail in the next step. The radio and the history are kept."""
        self.send("fail", whole("agent", agent))

    def place(self, agent: int, x: float, y: float, z: float = 0.0) -> None:
        """Move an agent of the swarm in the next step. The radio and the history are kept."""
        self.send("place", whole("agent", agent), x, y, z)

    # Reading.

    def _describe(self) -> dict[str, Any]:
        return dict(self._handle.call("describe").value)

    @property
    def model(self) -> str:
        """The model's name."""
        return str(self._describe()["model"])

    @property
    def config(self) -> dict[str, str]:
        """Every key that is set or has a default, with its value for the next step."""
        return dict(self._describe()["config"])

    @property
    def branch(self) -> str:
        """The name of the branch of history that the present state is on. The first is ``main``."""
        return str(self._describe()["branch"])

    @_later_property
    def branches(self) -> dict[str, Branch]:
        """All the branches of the history, by name, oldest first."""
        found = self._handle.call("branches").value
        return {b["name"]: Branch(b["name"], b.get("parent"), b["start"], b["end"]) for b in found}

    @_later_property
    def done(self) -> bool:
        """Whether the model says that it has come to its end, as when an epidemic is over."""
        return bool(self._handle.call("done").value)

    @property
    def step_index(self) -> int:
        """The number of the present state. The spawn is 0."""
        return int(self._handle.call("step_index").value)

    def hash(self) -> str:
        """Return the hash of the whole state: the 16 hex digits that the command line prints."""
        return str(self._handle.call("hash").value)

    def metrics(self) -> dict[str, float]:
        """Return the model's metrics. Counts are exact integers."""
        rows = self._handle.call("metrics").value
        return {name: int(text) if kind == "int" else float(text) for name, kind, text in rows}

    def agents(self) -> dict[str, NDArray[Any]]:
        """Return a column for each thing that the model tells of its agents."""
        return _columns(self._handle.call("table", {"name": "agents", "optional": True}))

    def table(self, name: str = "agents") -> dict[str, NDArray[Any]]:
        """Return a table of the present step, as the columns that ``pandas.DataFrame`` takes."""
        return _columns(self._handle.call("table", {"name": str(name)}))

    def _array(self, name: str) -> memoryview:
        return self._handle.call(name).arrays[0]

    def get_positions(self) -> Floats:
        """Return the swarm's positions, (n, 3)."""
        return np.frombuffer(self._array("positions")).reshape(-1, 3)

    def get_velocities(self) -> Floats:
        """Return the swarm's velocities, (n, 3)."""
        return np.frombuffer(self._array("velocities")).reshape(-1, 3)

    def get_energies(self) -> Floats:
        """Return the swarm's batteries, (n,), where 1 is full."""
        return np.frombuffer(self._array("energies"))

    def get_faulty(self) -> NDArray[np.bool_]:
        """Return which agents have failed, (n,)."""
        return np.frombuffer(self._array("faulty"), np.bool_)

    def get_memory(self) -> dict[str, NDArray[Any]]:
        """Return the arrays that ``step(memory=)`` has put in the state, as of the present step."""
        reply, arrays = self._handle.call("memory"), {}
        for (name, form), cells in zip(reply.value, reply.arrays, strict=True):
            dtype, _, lengths = form.rstrip("]").partition("[")
            shape = [int(length) for length in lengths.split(",") if length]
            arrays[name] = np.frombuffer(cells).reshape(shape).astype(dtype)
        return arrays

    def get_kinds(self) -> NDArray[np.str_]:
        """Return the name of each agent's kind, (n,). It needs the key ``kinds``."""
        reply = self._handle.call("kinds")
        names: NDArray[np.str_] = np.array(reply.value)[np.frombuffer(reply.arrays[0], np.uint8)]
        return names

    def get_rays(self) -> Floats:
        """Return each agent's distances to obstacles, (n, sensor_rays)."""
        reply = self._handle.call("rays")
        return np.frombuffer(reply.arrays[0]).reshape(reply.value)

    def sensed(self) -> Sightings:
        """Return what each agent's sensors show of the others, now and without the radio."""
        reply = self._handle.call("sensed")
        agent, other, kind = (np.frombuffer(a, np.int64) for a in reply.arrays[:3])
        offset, velocity = (np.frombuffer(a).reshape(-1, 3) for a in reply.arrays[3:])
        return Sightings(agent, other, np.array(reply.value)[kind], offset, velocity)

    def comm_edges(self) -> NDArray[np.int64]:
        """Return (E, 2) senders and receivers: this step's sends that survived the cap and loss."""
        return np.frombuffer(self._array("edges"), np.int32).reshape(-1, 2).astype(np.int64)

    def peers(self) -> Peers:
        """Return what the radio has told each agent. A controller that reads only this is gated."""
        reply = self._handle.call("peers")
        receiver, sender, age = (np.frombuffer(a, np.int64) for a in reply.arrays[:3])
        position, offset, velocity = (np.frombuffer(a).reshape(-1, 3) for a in reply.arrays[3:6])
        message = np.frombuffer(reply.arrays[6]).reshape(len(age), reply.value)
        rssi_dbm = np.frombuffer(reply.arrays[7])
        return Peers(receiver, sender, position, offset, velocity, age, message, rssi_dbm)

    @overload
    def render(self, mode: Literal["rgb_array"] = ..., *, size: int = ...) -> NDArray[np.uint8]: ...
    @overload
    def render(self, mode: Literal["png"], *, size: int = ...) -> bytes: ...
    @overload
    def render(self, mode: Literal["ansi"], *, size: int = ...) -> str: ...
    def render(self, mode: str = "rgb_array", *, size: int = 0) -> NDArray[np.uint8] | bytes | str:
        """Draw the world as a (height, width, 3) array, a PNG file's bytes or terminal text.

        ``size`` is the longer side: 512 pixels or 80 columns unless given.
        """
        reply = self._handle.call("render", {"mode": str(mode), "size": whole("size", size, 0)})
        if mode == "rgb_array":
            return np.frombuffer(reply.arrays[0], np.uint8).reshape(reply.value)
        return bytes(reply.arrays[0]) if mode == "png" else str(reply.arrays[0], "utf-8")

    # Overwriting the state. Each of these starts a new history.

    def set_state(
        self,
        positions: ArrayLike,
        velocities: ArrayLike,
        energies: ArrayLike,
        faulty: ArrayLike,
        step: int,
    ) -> None:
        """Overwrite the agents and the step. It empties the radio and keeps its counters."""
        position = numbers("positions", positions, (None, 3))
        velocity = numbers("velocities", velocities, position.shape)
        energy = numbers("energies", energies, (len(position),))
        failed = numbers("faulty", faulty, (len(position),))
        if not np.isin(failed, (0, 1)).all():
            raise InputError("faulty must hold only 0 and 1, or False and True")
        arrays = (a.tobytes() for a in (position, velocity, energy, failed.astype(np.bool_)))
        self._handle.call("set_state", {"step": whole("step", step, 0)}, *arrays)

    def get_rng_state(self) -> str:
        """Return the swarm's Mersenne Twister, as libstdc++ writes a ``std::mt19937``."""
        return str(self._handle.call("rng_state").value)

    def set_rng_state(self, text: str) -> None:
        """Load what :meth:`get_rng_state` returned."""
        if not isinstance(text, str):
            raise InputError(f"the RNG state must be a string, not {type(text).__name__}")
        self._handle.call("set_rng_state", {"text": text})

    def checkpoint(self) -> bytes:
        """Return the config and the whole state, as the bytes of a ``.retick`` file."""
        return bytes(self._array("checkpoint"))

    def restore(self, data: bytes | bytearray | memoryview) -> None:
        """Take the config and the state of a checkpoint of the same model."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InputError(f"a checkpoint is bytes, not {type(data).__name__}")
        self._warn(self._handle.call("restore", {}, bytes(data)))

    # Files and copies.

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write a recording: all of the history if it is kept, or else a checkpoint.

        ``force`` replaces a file, unless something is still writing it.
        """
        self._warn(self._handle.call("save", {"path": absolute(path), "force": bool(force)}))

    @classmethod
    def load(
        cls: type[_Self],
        path: Path,
        *,
        program: Path | None = None,
        history: bool | None = None,
        workers: int = 0,
        max_memory: int | None = None,
    ) -> _Self:
        """Open a recording, or its branch ``FILE@NAME``, at the last step. The file is only read.

        Unless ``history`` says otherwise, history is kept if the file has any.
        """
        args = _options(history, workers, max_memory) | {"path": absolute(path)}
        sim = cls._made_by(connect(program), "load", _wire.pack(args))
        sim._warn(sim._handle.call("warnings"))
        return sim

    def fork(
        self: _Self,
        name: str | None = None,
        *,
        drop_inputs: bool = False,
        replay_actions: bool = False,
    ) -> _Self:
        """Return an independent copy, with any history. It does not write to ``output_path``.

        Given any argument, the copy starts a branch at once. A branch takes its parent's later
        inputs, but it will not run on logged actions in states that they did not answer.

        Args:
            name: The branch's name.
            drop_inputs: Take none of the parent's later inputs.
            replay_actions: Go on with the parent's logged actions, whatever the states.
        """
        twin = self._made_by(self._handle.engine, "thaw", _freeze(self._handle))
        if name is not None or drop_inputs or replay_actions:
            how = {"drop_inputs": bool(drop_inputs), "replay_actions": bool(replay_actions)}
            twin._handle.call("fork", how | {"name": str(name or "")})
        copies: dict[int, Any] = {id(self): twin, id(self._handle): twin._handle}
        for key, value in vars(self).items():
            try:
                vars(twin)[key] = copy.deepcopy(value, copies)
            except TypeError:  # An open file or a lock has no copy, so the two share it.
                vars(twin)[key] = value
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Pickle and copy the world along with the attributes."""
        world, engine = _freeze(self._handle), self._handle.engine
        return self.__dict__ | {"_handle": world if engine is BUILT_IN else (world, engine)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Make the world of a pickle or a copy."""
        self.__dict__.update(state)
        stored = state["_handle"]
        world, engine = (stored, BUILT_IN) if isinstance(stored, bytes) else stored
        self._open(engine, "thaw", world)

    def close(self) -> None:
        """Finish the output and free the world. Closing again does nothing."""
        self._warn(self._handle.close())

    def __enter__(self: _Self) -> _Self:
        """Return the simulation, which the end of the block closes."""
        return self

    def __exit__(self, *exception: object) -> None:
        """Close the simulation."""
        self.close()

    def __repr__(self) -> str:
        """Name the model and the step."""
        if self._handle.closed:
            return "<retick.Simulation, closed>"
        return f"<retick.Simulation of {self.model} at step {self.step_index}>"

    def _repr_png_(self) -> bytes | None:
        return None if self._handle.closed else self.render("png")


def describe_config(
    config: Mapping[str, Value] | Path | None, keys: Mapping[str, Value]
) -> dict[str, Any]:
    """Return a config as the call "new" takes it."""
    layers, file = [key_texts(keys)], ""
    if isinstance(config, str | os.PathLike):
        file = absolute(config)
    elif config is not None:
        layers.insert(0, key_texts(config))
    values = (value for layer in layers for value in layer.values())
    return {"file": file, "layers": layers, "dir": folder(values)}


def _options(history: bool | None, workers: int, max_memory: int | None) -> dict[str, Any]:
    return {
        "history": None if history is None else bool(history),
        "workers": whole("workers", workers, 0),
        "max_memory": 0 if max_memory is None else whole("max_memory", max_memory, 1),
    }


def _named(what: str, arrays: Mapping[str, _Cells] | None) -> Mapping[str, _Cells]:
    if arrays is not None and not isinstance(arrays, Mapping):
        raise InputError(f"{what} must be a mapping from names to arrays")
    return arrays or {}


def _columns(reply: _wire.Reply) -> dict[str, NDArray[Any]]:
    return {
        c["name"]: np.array(c["texts"] or [], str)[np.frombuffer(cells, np.int64)]
        if c["dtype"] == "text"
        else np.frombuffer(cells, c["dtype"])
        for c, cells in zip(reply.value, reply.arrays, strict=True)
    }


def _make(engine: Engine, name: str, request: bytes) -> int:
    return int(engine.send(0, name, request).value)


def _freeze(handle: Handle) -> bytes:
    return bytes(handle.call("freeze").arrays[0])


def _plan_copy(handle: Handle) -> Maker:
    return partial(_make, handle.engine, "thaw", _freeze(handle))
