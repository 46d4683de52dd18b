"""Episodes of one task in many worlds, which both kinds of environment are made of."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick import _wire
from retick._arguments import Flags, Floats, Path, count, key_texts, numbers
from retick._batch import BatchTask, OwnTask
from retick._engine import connect
from retick._errors import ConfigError, InputError, RetickError, SimulationError
from retick._handle import Handle, Maker
from retick._seeds import Seeds, Sequences
from retick._simulation import Simulation, describe_config
from retick._tables import folder
from retick._worlds import Config, by_world, read_options, refuse_lookalikes

Reward = Callable[[Simulation], ArrayLike]
"""Returns what each agent of a simulation has earned in the step just taken."""

AnyTask = str | Reward | BatchTask


@dataclass(frozen=True)
class Task:
    """The engine's rl.Task. The later fields have defaults, since old pickles lack them."""

    task: str | None
    num_peers: int
    max_acceleration: float
    coverage_cap: float | None
    observe_position: bool
    actions: str = "continuous"
    transmit_action: bool = False
    adjacency: bool = False
    observe_kinds: bool | None = None
    observe_rssi: bool = False
    observe_sensors: bool | None = None
    num_sensed: int = 4

    def __post_init__(self) -> None:
        """Give the fields the types that the engine reads. It checks their ranges."""
        if self.actions not in ("continuous", "discrete"):
            raise ConfigError(f"actions: {self.actions!r:.40} is not one of continuous, discrete")
        fields = self.__dict__
        for name in ("num_peers", "num_sensed"):
            fields[name] = count(name, fields[name], 0)
        fields["max_acceleration"] = _real("max_acceleration", self.max_acceleration)
        if self.coverage_cap is not None:
            fields["coverage_cap"] = _real("coverage_cap", self.coverage_cap)
        for name in ("observe_position", "transmit_action", "adjacency", "observe_rssi"):
            fields[name] = bool(fields[name])
        for name in ("observe_kinds", "observe_sensors"):
            fields[name] = None if fields[name] is None else bool(fields[name])


class Layout(NamedTuple):
    """The engine's rl.Layout."""

    agents: int
    dims: int
    message: int
    action: int
    observation: int
    state: int
    choices: int = 0
    learners: Sequence[int] = ()
    kind_names: Sequence[str] | None = None
    kind_of: Sequence[int] = ()
    rays: int = 0
    sensed: int = 0
    positions: int = 0


class Outcome(NamedTuple):
    """What each learner of each world sees and has earned."""

    observations: NDArray[np.float32]
    rewards: Floats
    faulty: Flags
    out: Flags
    """Who acts no more in this episode: the faulty, and those that are done."""
    state: NDArray[np.float32]
    adjacency: Flags
    positions: Floats
    """Every agent's, for a task of the caller's."""


class Episodes:
    """Worlds that share a task, each with its own seeded sequence of episodes."""

    _own: OwnTask | None = None

    def __init__(
        self,
        worlds: int,
        task: AnyTask,
        rules: Task,
        config: Config,
        keys: Mapping[str, Any],
        program: Path | None,
        history: bool,
        workers: int,
        max_memory: int | None,
    ) -> None:
        refuse_lookalikes(keys)
        own = hasattr(task, "reward")
        self._task = rules if own or callable(task) else replace(rules, task=str(task))
        self._reward = task if callable(task) and not own else None
        self._workers = count("workers", workers, 0)
        request = {
            "history": bool(history),
            "workers": self._workers if worlds == 1 else 1,
            "max_memory": 0 if max_memory is None else count("max_memory", max_memory, 1),
            "environment": {"worlds": worlds, "task": asdict(self._task)},
        }
        make = partial(Simulation._made_by, connect(program))
        sims = [
            make("new", _wire.pack(describe_config(*layers) | request))
            for layers in by_world(config, keys, worlds)
        ]
        sims[0]._warn(sims[0]._handle.call("warnings"))
        self._sequences = Sequences.of([sim._describe()["given"] for sim in sims], worlds)
        self._started = False
        twin = _wire.pack({"of": sims[0]._handle.number})
        self.sims = (*sims, *(make("twin", twin) for _ in range(worlds - len(sims))))
        self._connect(0)
        if own:
            self._own = OwnTask(task, self)  # type: ignore[arg-type]

    def _connect(self, agents: int) -> None:
        args = {"task": asdict(self._task), "agents": agents, "workers": self._workers}
        make = partial(_make_batch, args, self.sims)
        self._handle = Handle(make, partial(_make_again, make), self.sims[0]._handle.engine)
        self.layout = Layout(**self._handle.call("layout").value)
        self._all = np.ones(len(self.sims), np.bool_)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the batch, which holds nothing but its worlds."""
        return {name: value for name, value in self.__dict__.items() if name != "_handle"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Make the batch again."""
        self.__dict__.update(state)
        if "_seeds" in state:  # As the first release stored them.
            self._sequences = Sequences(state["_seeds"], state["_numbers"], state["_fixed_radio"])
        self._connect(self.layout.agents)

    @property
    def observation_size(self) -> int:
        """The length of an observation, whoever makes it."""
        return (self._own and self._own.observation_size) or self.layout.observation

    @property
    def action_shape(self) -> tuple[int, ...]:
        """The shape of one world's actions."""
        rows = len(self.layout.learners)
        return (rows,) if self.layout.choices else (rows, self.layout.action)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The name of each learner's kind."""
        names = self.layout.kind_names or ["agent"]
        return tuple(names[self.layout.kind_of[agent]] for agent in self.layout.learners)

    @property
    def random(self) -> np.random.Generator:
        """Draws for wrappers, which follow from the first world's seed."""
        return self._sequences.random()

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> tuple[Outcome, Flags]:
        """Start the first episode of a seed's sequence, or else the next, and say where."""
        chosen, changes = read_options(options, len(self.sims), self._keys)
        if not self._started and not chosen.all():
            raise RetickError("reset every world once before you give a reset_mask")
        texts = [key_texts(keys) for keys in changes]
        sequences = self._sequences.changed(seed, texts, chosen)
        values = (value for keys in texts for value in keys.values())
        self._start(chosen, sequences, {"changes": texts, "dir": folder(values)})
        self._started = True
        return self.observe(), chosen

    def _keys(self) -> list[str]:
        return list(self.sims[0]._handle.call("keys").value)

    def restart(self, chosen: Flags, last: Outcome) -> Outcome:
        """Start the next episode in some worlds, and put their outcome in a copy of the last."""
        self._start(chosen, self._sequences, {"changes": [{}], "automatic": True})
        fresh = self.observe(chosen)
        if len(fresh.rewards) == len(self.sims):
            return fresh
        merged: list[Any] = [array.copy() for array in last]
        for whole, part in zip(merged, fresh, strict=True):
            whole[chosen] = part
        return Outcome(*merged)

    def _start(self, chosen: Flags, sequences: Sequences, args: dict[str, Any]) -> None:
        rows = sequences.rows(chosen, own_keys=len(args["changes"]) > 1)
        seeds = np.frombuffer(self._handle.call("start", args, rows.tobytes()).arrays[0], np.int64)
        self._sequences = sequences
        sequences.advance(chosen)
        if self._own is not None:
            self._own.begin(self, chosen, seeds[::2])

    def observe(self, chosen: Flags | None = None) -> Outcome:
        """Return the outcome for the chosen worlds as they stand."""
        chosen = self._all if chosen is None else chosen
        outcome = self.plain(chosen)
        return outcome if self._own is None else self._own.observe(self, chosen, outcome)

    def plain(self, chosen: Flags) -> Outcome:
        """Return that outcome as the engine gives it, without a task of the caller's."""
        return self._outcome("observe", chosen.tobytes(), int(chosen.sum()))

    def step(self, actions: Floats) -> Outcome:
        """Step every world."""
        if not self._started:
            raise RetickError("call reset() before step()")
        if self._own is not None:
            actions = self._own.allowed(actions)
        outcome = self._outcome("act", actions.tobytes(), len(self.sims))
        if self._own is not None:
            return self._own.judge(self, actions, outcome)
        if self._reward is not None:
            self._pay(self._reward, outcome)
        return outcome

    def _pay(self, reward: Reward, outcome: Outcome) -> None:
        for sim, earned in zip(self.sims, outcome.rewards, strict=True):
            agents, returned = len(sim.get_faulty()), reward(sim)
            try:
                paid = numbers("the reward", returned, (agents,))
            except InputError as error:  # Which would promise that no step was taken.
                raise SimulationError(str(error)) from None
            earned[:agents] = paid[list(self.layout.learners[:agents])]
        outcome.rewards[outcome.faulty] = 0
        if not np.isfinite(outcome.rewards).all():
            raise SimulationError("the reward function paid a working agent NaN or infinity")

    def _outcome(self, name: str, data: bytes, worlds: int) -> Outcome:
        layout = self.layout
        learners, truth = len(layout.learners), layout.agents * layout.state
        rows, heard = worlds * learners, learners if self._task.adjacency else 0
        at_seen = 8 * (rows + worlds * layout.positions)
        at_state = at_seen + 4 * rows * layout.observation
        at_faulty = at_state + 4 * worlds * truth
        at_done = at_faulty + rows
        block = np.empty(at_done + worlds + rows * heard, np.uint8)
        self._handle.send(name, data, block.data)
        faulty = _ARRAY((worlds, learners), np.bool_, block, at_faulty)
        return Outcome(
            _ARRAY((worlds, learners, layout.observation), np.float32, block, at_seen),
            _ARRAY((worlds, learners), np.float64, block),
            faulty,
            faulty | _ARRAY((worlds, 1), np.bool_, block, at_done),
            _ARRAY((worlds, truth), np.float32, block, at_state),
            _ARRAY((worlds, learners, heard), np.bool_, block, at_done + worlds),
            _ARRAY((worlds, layout.positions // 3, 3), np.float64, block, 8 * rows),
        )

    def gather(self, name: str) -> Floats:
        """Return the numbers of one of the arrays that internal/python/rl/gather.go lists."""
        return np.frombuffer(self._handle.send("gather", name.encode()).arrays[0])

    def state(self) -> NDArray[np.float32]:
        """Return the truth about every agent, a row for each world."""
        state = np.empty((len(self.sims), self.layout.agents * self.layout.state), np.float32)
        self._handle.send("state", b"", state.data)
        return state

    def close(self) -> None:
        """Free the worlds."""
        self._handle.close()
        for sim in self.sims:
            sim._handle.close()


_ARRAY = np.ndarray


def _real(name: str, value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise ConfigError(f"{name}: {value!r:.40} is not a finite number")


def _make_batch(args: dict[str, Any], sims: Sequence[Simulation]) -> int:
    worlds = [sim._handle.number for sim in sims]
    return int(sims[0]._handle.engine.call("batch", args | {"worlds": worlds}).value)


def _make_again(make: Maker, _: Handle) -> Maker:
    return make
