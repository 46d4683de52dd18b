"""Episodes of one task in many worlds, which both kinds of environment are made of."""

from __future__ import annotations

import math
import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick import _wire
from retick._arguments import Floats, Path, Value, key_texts, numbers, whole
from retick._engine import BUILT_IN
from retick._errors import ConfigError, InputError, RetickError, SimulationError
from retick._handle import Handle, Maker
from retick._simulation import Simulation, describe_config

Reward = Callable[[Simulation], ArrayLike]
"""Returns what each agent of a simulation has earned in the step just taken."""

Seeds = int | Sequence[int] | NDArray[np.integer[Any]] | None


@dataclass(frozen=True)
class Task:
    """The engine's rl.Task."""

    task: str | None
    num_peers: int
    max_acceleration: float
    coverage_cap: float | None
    observe_position: bool

    def __post_init__(self) -> None:
        """Give the fields the types that the engine reads. It checks their ranges."""
        fields = self.__dict__
        fields["num_peers"] = count("num_peers", self.num_peers, 0)
        fields["max_acceleration"] = _real("max_acceleration", self.max_acceleration)
        if self.coverage_cap is not None:
            fields["coverage_cap"] = _real("coverage_cap", self.coverage_cap)
        fields["observe_position"] = bool(self.observe_position)


class Layout(NamedTuple):
    """The engine's rl.Layout."""

    agents: int
    dims: int
    message: int
    action: int
    observation: int
    state: int


class Outcome(NamedTuple):
    """What each agent of each world sees and has earned."""

    observations: NDArray[np.float32]
    rewards: Floats
    faulty: NDArray[np.bool_]


class Episodes:
    """Worlds that share a task, each with its own seeded sequence of episodes."""

    def __init__(
        self,
        worlds: int,
        task: Task,
        reward: Reward | None,
        config: Mapping[str, Value] | Path | None,
        keys: Mapping[str, Value],
        history: bool,
        workers: int,
        max_memory: int | None,
    ) -> None:
        _refuse_lookalikes(keys)
        self._task, self._reward = task, reward
        self._workers = count("workers", workers, 0)
        request = describe_config(config, keys) | {
            "model": "swarm",
            "history": bool(history),
            "workers": self._workers if worlds == 1 else 1,
            "max_memory": 0 if max_memory is None else count("max_memory", max_memory, 1),
            "episodes": worlds,
        }
        first = Simulation._made_by(BUILT_IN, "new", _wire.pack(request))
        first._warn(first._handle.call("warnings"))
        given = first._describe()["given"]
        self._fixed_radio = "comm_seed" in given
        self._seeds = _spread(int(given["seed"]), worlds) if "seed" in given else []
        self._numbers = [0] * worlds
        self._started = False
        twin = _wire.pack({"of": first._handle.number})
        self.sims = (
            first,
            *(Simulation._made_by(BUILT_IN, "twin", twin) for _ in range(worlds - 1)),
        )
        self._connect(len(first.get_faulty()))

    def _connect(self, agents: int) -> None:
        args = {"task": asdict(self._task), "agents": agents, "workers": self._workers}
        make = partial(_make_batch, args, self.sims)
        self._handle = Handle(make, partial(_make_again, make))
        self.layout = Layout(**self._handle.call("layout").value)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the batch, which holds nothing but its worlds."""
        return {name: value for name, value in self.__dict__.items() if name != "_handle"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Make the batch again."""
        self.__dict__.update(state)
        self._connect(self.layout.agents)

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> Outcome:
        """Start an episode in every world: the first of a seed's sequence, or else the next."""
        changes = key_texts((options or {}).get("config") or {})
        changes = {key.strip().lower(): value for key, value in changes.items()}
        _refuse_lookalikes(changes)
        worlds, seeds, episodes = len(self.sims), self._seeds, self._numbers
        if "seed" in changes and seed is None:
            seed = count("seed", changes["seed"], 0)
        if seed is not None:
            seeds, episodes = _spread(seed, worlds), [0] * worlds
        elif not seeds:
            seeds = _spread(secrets.randbits(52), worlds)
        fixed_radio = self._fixed_radio or "comm_seed" in changes
        args = {"values": changes, "dir": os.getcwd(), "fixed_radio": fixed_radio}
        self._start(range(worlds), seeds, episodes, args)
        self._seeds, self._numbers = seeds, [number + 1 for number in episodes]
        self._fixed_radio, self._started = fixed_radio, True
        return self.observe()

    def restart(self, worlds: Sequence[int]) -> Outcome:
        """Start the next episode in some worlds."""
        self._start(worlds, self._seeds, self._numbers, {"fixed_radio": self._fixed_radio})
        for world in worlds:
            self._numbers[world] += 1
        return self.observe()

    def _start(
        self, worlds: Sequence[int], seeds: list[int], episodes: list[int], args: dict[str, Any]
    ) -> None:
        rows = np.array([(i, seeds[i], episodes[i]) for i in worlds], np.int64)
        self._handle.call("start", args, rows.tobytes())

    def observe(self) -> Outcome:
        """Return the outcome for the worlds as they stand."""
        return self._outcome("observe", b"")

    def step(self, actions: Floats) -> Outcome:
        """Step every world."""
        if not self._started:
            raise RetickError("call reset() before step()")
        outcome = self._outcome("act", actions.tobytes())
        if self._reward is not None:
            for sim, earned, faulty in zip(self.sims, outcome.rewards, outcome.faulty, strict=True):
                paid = _checked_reward(self._reward(sim), len(sim.get_faulty()))
                earned[: len(paid)] = paid
                earned[faulty] = 0
            if not np.isfinite(outcome.rewards).all():
                raise SimulationError("the reward function paid a working agent NaN or infinity")
        return outcome

    def _outcome(self, name: str, data: bytes) -> Outcome:
        shape, width = (len(self.sims), self.layout.agents), self.layout.observation
        rows = shape[0] * shape[1]
        block = np.empty(rows * (8 + 4 * width + 1), np.uint8)
        _wire.send(self._handle.number, name, data, block.data)
        return Outcome(
            np.ndarray((*shape, width), np.float32, block, 8 * rows),
            np.ndarray(shape, np.float64, block),
            np.ndarray(shape, np.bool_, block, rows * (8 + 4 * width)),
        )

    def state(self) -> NDArray[np.float32]:
        """Return the truth about every agent, a row for each world."""
        state = np.empty((len(self.sims), self.layout.agents * self.layout.state), np.float32)
        _wire.send(self._handle.number, "state", b"", state.data)
        return state

    def close(self) -> None:
        """Free the worlds."""
        self._handle.close()
        for sim in self.sims:
            sim._handle.close()


def choose_reward(task: str | Reward) -> tuple[str | None, Reward | None]:
    """Return the name of a built-in reward, or else the caller's own."""
    return (None, task) if callable(task) else (str(task), None)


def _checked_reward(paid: ArrayLike, agents: int) -> Floats:
    try:
        return numbers("the reward", paid, (agents,))
    except InputError as error:  # Which would promise that no step was taken.
        raise SimulationError(str(error)) from None


def _refuse_lookalikes(keys: Mapping[str, object]) -> None:
    """Point from what one might guess to the option that does the job."""
    for key in keys:
        if str(key).startswith("reward"):
            raise ConfigError(f"unknown key {key!r}; give your reward function, or a name, as task")
        if key in ("steps", "max_steps", "max_episode_steps"):
            raise ConfigError(f"{key}: the length of an episode is max_cycles")


def count(name: str, value: object, least: int) -> int:
    """Return an option that is a whole number."""
    try:
        return whole(name, int(value) if isinstance(value, str) else value, least)
    except ValueError:
        raise ConfigError(f"{name}: {value!r:.40} is not a whole number from {least} up") from None


def _real(name: str, value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise ConfigError(f"{name}: {value!r:.40} is not a finite number")


def _spread(seed: Seeds, worlds: int) -> list[int]:
    if not isinstance(seed, list | tuple | range | np.ndarray):
        first = count("seed", seed, 0)
        return [count("seed", first + i, 0) for i in range(worlds)]
    if len(seed) != worlds:
        raise ConfigError(f"seed: got {len(seed)} seeds for {worlds} worlds")
    return [count("seed", one, 0) for one in seed]


def _make_batch(args: dict[str, Any], sims: Sequence[Simulation]) -> int:
    return int(_wire.call("batch", args | {"worlds": [sim._handle.number for sim in sims]}).value)


def _make_again(make: Maker, _: Handle) -> Maker:
    return make
