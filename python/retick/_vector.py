"""Many worlds stepped in one call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._arguments import Floats, Path, Value, absolute, numbers
from retick._episodes import Episodes, Reward, Seeds, Task, choose_reward, count
from retick._errors import RetickError
from retick._simulation import Simulation

_Self = TypeVar("_Self", bound="VectorEnv")
_Flags = NDArray[np.bool_]
_Observations = NDArray[np.float32]


class VectorEnv:
    """Many copies of a task, stepped across cores, with arrays in and out.

    Arrays start with the axes (num_envs, num_agents). A world whose episode ends starts its next
    in the same call. World i plays what ``parallel_env`` would with the seed ``seed + i``, and
    the other arguments are those of :class:`retick.pettingzoo.SwarmEnv`.

    Attributes:
        num_envs: The number of worlds.
        num_agents: The number of agents in each.
        observation_size: The length of one agent's observation.
        action_size: The length of one agent's action.
        max_cycles: The steps in an episode. It may be changed.
        sims: The worlds.
    """

    def __init__(
        self,
        num_envs: int,
        task: str | Reward = "rendezvous",
        *,
        max_cycles: int = 100,
        num_peers: int = 4,
        max_acceleration: float = 1.0,
        coverage_cap: float | None = None,
        observe_position: bool = True,
        history: bool = False,
        workers: int = 0,
        max_memory: int | None = None,
        config: Mapping[str, Value] | Path | None = None,
        **keys: Value,
    ) -> None:
        self.num_envs = count("num_envs", num_envs, 1)
        self.max_cycles = count("max_cycles", max_cycles, 1)
        name, reward = choose_reward(task)
        rules = Task(name, num_peers, max_acceleration, coverage_cap, observe_position)
        self._episodes = Episodes(
            self.num_envs, rules, reward, config, keys, history, workers, max_memory
        )
        self.sims: tuple[Simulation, ...] = self._episodes.sims
        self.num_agents = self._episodes.layout.agents
        self.observation_size = self._episodes.layout.observation
        self.action_size = self._episodes.layout.action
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
            options: ``{"config": {...}}`` changes keys from this episode on.
        """
        outcome = self._episodes.reset(seed, options)
        self._cycles[:] = 0
        self._working = ~outcome.faulty
        return outcome.observations, {"faulty": outcome.faulty}

    def step(
        self, actions: ArrayLike
    ) -> tuple[_Observations, Floats, _Flags, _Flags, dict[str, NDArray[Any]]]:
        """Step every world with (num_envs, num_agents, action_size) actions.

        Returns:
            Observations, rewards, terminated, truncated and infos. An agent is terminated once, in
            the step in which it fails; its observation and reward are zero from then until its
            world resets. ``infos["reset"]`` says which worlds did that in this call. Their
            observations are already the next episode's, and ``infos["final_obs"]`` and
            ``infos["faulty"]`` are as they were before.
        """
        shape = (self.num_envs, self.num_agents, self.action_size)
        final, rewards, faulty = self._episodes.step(numbers("actions", actions, shape))
        self._cycles += 1
        terminated = faulty & self._working
        self._working = ~faulty
        over = self._cycles >= self.max_cycles
        truncated = self._working & over[:, None]
        if terminated.any():
            over |= faulty.all(axis=1)
        observations = self._restart(np.flatnonzero(over).tolist()) if over.any() else final
        infos: dict[str, NDArray[Any]] = {"faulty": faulty, "reset": over, "final_obs": final}
        return observations, rewards, terminated, truncated, infos

    def _restart(self, worlds: list[int]) -> _Observations:
        if self._history:
            self._finished.update((i, bytes(self.sims[i]._array("recording"))) for i in worlds)
        outcome = self._episodes.restart(worlds)
        self._cycles[worlds] = 0
        self._working = ~outcome.faulty
        return outcome.observations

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
