"""Many worlds stepped in one call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._arguments import Flags, Floats, Path, absolute, count, numbers
from retick._episodes import AnyTask, Episodes, Outcome, Task
from retick._errors import RetickError
from retick._seeds import Seeds
from retick._simulation import Simulation
from retick._worlds import Config

_Self = TypeVar("_Self", bound="VectorEnv")
_Observations = NDArray[np.float32]


class VectorEnv:
    """Many copies of a task, stepped across cores, with arrays in and out.

    Arrays start with the axes (num_envs, num_agents). A world whose episode ends starts its next
    in the same call. World i plays what ``parallel_env`` would with the seed ``seed + i``, and
    the other arguments are those of :class:`retick.pettingzoo.SwarmEnv`. For worlds that differ,
    give a key a list with a value for each, or ``config`` a list with a config for each.

    Attributes:
        num_envs: The number of worlds.
        num_agents: The number of learners in each.
        agent_ids: The learners' IDs in the swarm, which may also have agents that do not learn.
        agent_kinds: The names of the learners' kinds.
        observation_size: The length of one agent's observation.
        action_size: The length of one agent's action, or the number of discrete ones.
        max_cycles: The steps in an episode. It may be changed.
        sims: The worlds.
    """

    def __init__(
        self,
        num_envs: int,
        task: AnyTask = "rendezvous",
        *,
        max_cycles: int = 100,
        num_peers: int = 4,
        max_acceleration: float = 1.0,
        coverage_cap: float | None = None,
        observe_position: bool = True,
        history: bool = False,
        workers: int = 0,
        max_memory: int | None = None,
        config: Config = None,
        actions: Literal["continuous", "discrete"] = "continuous",
        transmit_action: bool = False,
        adjacency: bool = False,
        observe_kinds: bool | None = None,
        observe_rssi: bool = False,
        observe_sensors: bool | None = None,
        num_sensed: int = 4,
        program: Path | None = None,
        **keys: Any,
    ) -> None:
        self.num_envs = count("num_envs", num_envs, 1)
        self.max_cycles = count("max_cycles", max_cycles, 1)
        rules = Task(
            None, num_peers, max_acceleration, coverage_cap, observe_position, actions,
            transmit_action, adjacency, observe_kinds, observe_rssi, observe_sensors, num_sensed,
        )  # fmt: skip
        self._episodes = Episodes(
            self.num_envs, task, rules, config, keys, program, history, workers, max_memory
        )
        self.sims: tuple[Simulation, ...] = self._episodes.sims
        layout = self._episodes.layout
        self.num_agents = len(layout.learners)
        self.agent_ids, self.agent_kinds = tuple(layout.learners), self._episodes.kinds
        self.observation_size = self._episodes.observation_size
        self.action_size = layout.choices or layout.action
        self._cycles = np.zeros(self.num_envs, np.int64)
        self._working = np.ones((self.num_envs, self.num_agents), np.bool_)
        self._history = history
        self._finished: dict[int, bytes] = {}

    def reset(
        self, seed: Seeds = None, options: Mapping[str, Any] | None = None
    ) -> tuple[_Observations, dict[str, NDArray[Any]]]:
        """Start an episode in every world, and return the observations and ``{"faulty": flags}``.

        Args:
            seed: World i takes ``seed + i``, or ``seed[i]``. Without it each goes on with its own
                sequence of episodes.
            options: Keys to change from this episode on, bare or under ``config``, and
                ``reset_mask``, which has a boolean for each world and leaves the others alone.
        """
        outcome, chosen = self._episodes.reset(seed, options)
        self._cycles[chosen] = 0
        self._working = ~outcome.out
        infos = {"faulty": outcome.faulty}
        if outcome.adjacency.size:
            infos["adjacency"] = outcome.adjacency
        return outcome.observations, infos

    def step(
        self, actions: ArrayLike
    ) -> tuple[_Observations, Floats, Flags, Flags, dict[str, NDArray[Any]]]:
        """Step every world with (num_envs, num_agents, action_size) actions, or one integer each.

        Returns:
            Observations, rewards, terminated, truncated and infos. An agent is terminated once, in
            the step in which it fails or is done; its observation and reward are zero from then
            until its world resets. ``infos["reset"]`` says which worlds did that in this call.
            Their observations and ``infos["adjacency"]`` are already the next episode's, and
            ``faulty``, ``final_obs``, ``final_state`` and ``final_adjacency`` are as they were.
        """
        shape = (self.num_envs, *self._episodes.action_shape)
        final = self._episodes.step(numbers("actions", actions, shape))
        self._cycles += 1
        terminated = final.out & self._working
        self._working = ~final.out
        over = self._cycles >= self.max_cycles
        truncated = self._working & over[:, None]
        if terminated.any():
            over |= final.out.all(axis=1)
        now = self._restart(over, final) if over.any() else final
        infos: dict[str, NDArray[Any]] = {"faulty": final.faulty, "reset": over}
        infos["final_obs"], infos["final_state"] = final.observations, final.state
        if final.adjacency.size:
            infos["adjacency"], infos["final_adjacency"] = now.adjacency, final.adjacency
        return now.observations, final.rewards, terminated, truncated, infos

    def _restart(self, over: Flags, final: Outcome) -> Outcome:
        if self._history:
            for i in np.flatnonzero(over).tolist():
                self._finished[i] = bytes(self.sims[i]._array("recording"))
        outcome = self._episodes.restart(over, final)
        self._cycles[over] = 0
        self._working = ~outcome.out
        return outcome

    def state(self) -> _Observations:
        """Return the truth about all agents, a row for each world, for a centralised critic."""
        return self._episodes.state()

    def save(self, world: int, path: Path, *, force: bool = False) -> None:
        """Write the last episode that a world finished as a recording. It needs ``history=True``.

        ``sims[world].save(path)`` writes the episode under way.
        """
        if not self._history:
            raise RetickError("episodes are kept only by an environment made with history=True")
        if world not in self._finished:
            raise RetickError(f"there is no world {world!r} that has finished an episode")
        to = {"path": absolute(path), "force": bool(force)}
        self.sims[0]._handle.engine.call("write", to, self._finished[world])

    def close(self) -> None:
        """Free the worlds. Closing again does nothing."""
        self._episodes.close()

    def __enter__(self: _Self) -> _Self:
        """Return the environment, which the end of the block closes."""
        return self

    def __exit__(self, *exception: object) -> None:
        """Close the environment."""
        self.close()
