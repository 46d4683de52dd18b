"""The swarm as a PettingZoo environment. It needs the extra ``rl``."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._arguments import Floats, Path, Value, count, numbers
from retick._episodes import AnyTask, Episodes, Outcome, Task
from retick._errors import ConfigError, InputError, RetickError
from retick._simulation import Simulation, _later_property

try:
    from gymnasium.spaces import Box, Discrete, Space
    from pettingzoo import AECEnv, ParallelEnv
    from pettingzoo.utils.conversions import parallel_to_aec_wrapper
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError(
        f"retick.pettingzoo needs {error.name}: in a clone, run `pip install '.[rl]'`"
    ) from error

__all__ = ["SwarmEnv", "env", "parallel_env"]

_Observation = NDArray[np.float32]
_Infos = dict[str, dict[str, Any]]


class SwarmEnv(ParallelEnv[str, _Observation, Any]):
    """A swarm whose agents see only themselves and what their radios have delivered.

    Args:
        task: ``rendezvous``, ``flocking``, ``coverage``, ``spread``, ``tag`` or ``search``. Or your
            own: an object with ``reward(batch)``, and any of ``reset(batch, worlds)``,
            ``observe(batch)`` and ``done(batch)``, which read a :class:`retick.Batch`. Or, slower,
            a function ``reward(sim) -> (n,) array``.
        max_cycles: The steps in an episode. The attribute may be changed.
        num_peers: How many of the nearest delivered peers an observation holds.
        max_acceleration: What an action of 1 comes to.
        coverage_cap: The most that ``coverage`` pays. The default is ``comm_range``.
        observe_position: Whether an agent knows where it is in the box.
        fixed_roster: Keep failed agents, with zero observations and rewards, until the episode
            ends. Vector wrappers need this.
        render_mode: ``rgb_array``, ``ansi``, or ``human``, which draws each step in the terminal.
        history: Keep the episode, for :meth:`save`.
        workers: The most cores that a step may use, or 0 for all.
        max_memory: Refuse worlds that together need more bytes than this. The default is 8 GiB.
        config: A mapping of the swarm's keys, or the path of a config file.
        actions: With ``discrete``, an action is one integer.
        transmit_action: Let an agent choose in each step whether it sends.
        adjacency: Add to each agent's info which learners are in its view.
        observe_kinds: Add the agent's kind and its peers'. The default is the task's.
        observe_rssi: Add the peers' signal strengths.
        observe_sensors: Add the agent's rays and what it senses. The default is the task's.
        num_sensed: How many of the nearest sensed agents of each kind an observation holds.
        program: Your own Go program, to take a ``swarm.Define`` model from.
        **keys: More keys. Unless set, ``fault_prob`` is 0, ``comm_range`` is ``bound``, and each
            episode has its own ``comm_seed``.

    Attributes:
        sim: The world.
        agent_kinds: The name of each agent's kind.
    """

    metadata = {  # noqa: RUF012 - PettingZoo declares it as an instance variable.
        "name": "retick_swarm_v0",
        "render_modes": ["rgb_array", "ansi", "human"],
        "render_fps": 30,
        "is_parallelizable": True,
    }

    def __init__(
        self,
        task: AnyTask = "rendezvous",
        *,
        max_cycles: int = 100,
        num_peers: int = 4,
        max_acceleration: float = 1.0,
        coverage_cap: float | None = None,
        observe_position: bool = True,
        fixed_roster: bool = False,
        render_mode: str | None = None,
        history: bool = False,
        workers: int = 0,
        max_memory: int | None = None,
        config: Mapping[str, Value] | Path | None = None,
        actions: Literal["continuous", "discrete"] = "continuous",
        transmit_action: bool = False,
        adjacency: bool = False,
        observe_kinds: bool | None = None,
        observe_rssi: bool = False,
        observe_sensors: bool | None = None,
        num_sensed: int = 4,
        program: Path | None = None,
        **keys: Value,
    ) -> None:
        if render_mode not in (None, "rgb_array", "ansi", "human"):
            raise ConfigError(f"render_mode: {render_mode!r} is not one of rgb_array, ansi, human")
        self.render_mode = render_mode
        self.max_cycles = count("max_cycles", max_cycles, 1)
        rules = Task(
            None, num_peers, max_acceleration, coverage_cap, observe_position, actions,
            transmit_action, adjacency, observe_kinds, observe_rssi, observe_sensors, num_sensed,
        )  # fmt: skip
        self._episodes = Episodes(
            1, task, rules, config, keys, program, history, workers, max_memory
        )
        self.sim: Simulation = self._episodes.sims[0]
        layout = self._episodes.layout
        self.possible_agents = [f"agent_{i}" for i in layout.learners]
        self.agent_kinds = dict(zip(self.possible_agents, self._episodes.kinds, strict=True))
        self.agents = []
        size = self._episodes.observation_size
        self.observation_spaces = {a: _box(np.inf, size) for a in self.possible_agents}
        self.action_spaces = {
            a: Discrete(layout.choices) if layout.choices else _box(1, layout.action)
            for a in self.possible_agents
        }
        self.state_space = _box(np.inf, layout.agents * layout.state)
        self._ids = {agent: i for i, agent in enumerate(self.possible_agents)}
        self._fixed_roster = fixed_roster
        self._faulty = [False] * len(self._ids)  # Or done, by a task of the caller's.
        self._cycles = 0

    @_later_property
    def np_random(self) -> np.random.Generator:
        """Draws for wrappers. ``reset(seed=)`` seeds it, and the world does not use it."""
        return self._episodes.random

    def observation_space(self, agent: str) -> Space[Any]:
        """Return the space of an agent's own state followed by a slot for each peer."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """Return the space of an acceleration for each axis followed by any message."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, _Observation], _Infos]:
        """Start the first episode of a seed's sequence, or without a seed the next.

        Keys among the ``options``, bare or under ``config``, change from this episode on.
        """
        outcome, _ = self._episodes.reset(seed, options)
        self._cycles, self._faulty = 0, outcome.out[0].tolist()
        self.agents = [a for a, i in self._ids.items() if self._fixed_roster or not self._faulty[i]]
        if self.render_mode == "human":
            self.render()
        return self._by_agent(outcome.observations[0]), self._infos(outcome)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, _Observation], dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        """Take one step. An agent left out does nothing, and a failed agent's action is ignored."""
        if not self.agents and self._cycles:
            self._episodes.state()  # Raises if closed.
            return {}, {}, {}, {}, {}
        outcome = self._episodes.step(self._rows(actions)[None])
        self._cycles += 1
        faulty = self._faulty = outcome.out[0].tolist()
        over = self._cycles >= self.max_cycles or all(faulty)
        report_faults = over or not self._fixed_roster
        terminated = self._by_agent(faulty if report_faults else [False] * len(faulty))
        result = (
            self._by_agent(outcome.observations[0]),
            self._by_agent(outcome.rewards[0].tolist()),
            terminated,
            {agent: over and not ended for agent, ended in terminated.items()},
            self._infos(outcome),
        )
        self.agents = [] if over else [agent for agent, ended in terminated.items() if not ended]
        if self.render_mode == "human":
            self.render()
        return result

    def _rows(self, actions: Mapping[str, ArrayLike]) -> Floats:
        shape = self._episodes.action_shape
        if not isinstance(actions, Mapping):
            raise InputError("actions must be a mapping from agents' names; VectorEnv takes arrays")
        if list(actions) == self.possible_agents:
            try:
                return numbers("actions", list(actions.values()), shape)
            except InputError:
                pass  # Either a failed agent's action, which is ignored, or named below.
        rows = np.zeros(shape)
        for agent, action in actions.items():
            if agent not in self._ids:
                first, last = self.possible_agents[0], self.possible_agents[-1]
                raise InputError(
                    f"there is no agent {agent!r} among the learners {first} to {last}"
                )
            if not self._faulty[self._ids[agent]]:
                rows[self._ids[agent]] = numbers(f"the action of {agent}", action, shape[1:])
        return rows

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        if len(self.agents) == len(self._ids):
            return dict(zip(self._ids, rows))  # noqa: B905 - Ending an array's iterator is slow.
        return {agent: rows[self._ids[agent]] for agent in self.agents}

    def _infos(self, outcome: Outcome) -> _Infos:
        infos = [{"faulty": float(failed)} for failed in outcome.faulty[0].tolist()]
        if outcome.adjacency.size:
            for info, heard in zip(infos, outcome.adjacency[0], strict=True):
                info["adjacency"] = heard
        return self._by_agent(infos)

    def state(self) -> _Observation:
        """Return each agent's position, velocity, battery and a 1 if it works, end to end."""
        state: _Observation = self._episodes.state()[0]
        return state

    def render(self) -> NDArray[np.uint8] | str | None:
        """Draw the world as ``render_mode`` says."""
        if self.render_mode == "rgb_array":
            return self.sim.render()
        if self.render_mode == "ansi":
            return self.sim.render("ansi")
        if self.render_mode is None:
            raise RetickError("pass render_mode when you make the environment")
        picture = self.sim.render("ansi").rstrip("\n")
        height = picture.count("\n") + 1
        over_last = f"\x1b[{height}F" if self._cycles and sys.stdout.isatty() else ""
        print(over_last + picture, flush=True)
        return None

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write the episode so far for ``retick view`` to open. It needs ``history=True``."""
        if not self.sim._describe()["history"]:
            raise RetickError("episodes are kept only by an environment made with history=True")
        self.sim.save(path, force=force)

    def close(self) -> None:
        """Free the world. Closing again does nothing."""
        self._episodes.close()


def _box(limit: float, size: int) -> Space[Any]:
    return Box(-limit, limit, (size,), np.float32)


def parallel_env(task: AnyTask = "rendezvous", **config: Any) -> SwarmEnv:
    """Return a :class:`SwarmEnv`, in which all agents act at once."""
    return SwarmEnv(task, **config)


def env(task: AnyTask = "rendezvous", **config: Any) -> AECEnv[str, _Observation, Any]:
    """Return a :class:`SwarmEnv` in AEC form, in which agents act in turn."""
    return _InTurns(parallel_to_aec_wrapper(SwarmEnv(task, **config)))


class _InTurns(OrderEnforcingWrapper[str, _Observation, Any]):
    """Passes the environment's own attributes through, which PettingZoo's wrappers do not."""

    @property
    def sim(self) -> Simulation:
        return self.unwrapped.sim  # type: ignore[attr-defined, no-any-return]

    def save(self, path: Path, *, force: bool = False) -> None:
        self.unwrapped.save(path, force=force)  # type: ignore[attr-defined]

    @property
    def max_cycles(self) -> int:
        return int(self.unwrapped.max_cycles)  # type: ignore[attr-defined]

    @max_cycles.setter
    def max_cycles(self, cycles: int) -> None:
        self.unwrapped.max_cycles = cycles  # type: ignore[attr-defined]

    def __str__(self) -> str:
        return str(self.unwrapped)
