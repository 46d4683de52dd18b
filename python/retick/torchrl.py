"""The swarm as a batched TorchRL environment. It needs the extra ``torchrl``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retick._episodes import AnyTask
from retick._errors import ConfigError
from retick._vector import VectorEnv

try:
    import torch
    from tensordict import TensorDict, TensorDictBase
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase
except ImportError as error:
    raise ImportError(
        f"retick.torchrl needs {error.name}: in a clone, run `pip install '.[torchrl]'`"
    ) from error

__all__ = ["SwarmEnv"]


class SwarmEnv(EnvBase):  # type: ignore[misc]
    """A :class:`retick.VectorEnv` with the batch size ``(num_envs,)``, laid out as TorchRL's are.

    Each group has ``observation``, ``action``, ``reward`` and ``mask``, which is False for an
    agent that is out. The root has ``state``, ``done``, ``terminated``, ``truncated``, and
    ``adjacency`` if that is asked for.

    Args:
        num_envs: The number of worlds.
        task: As for :class:`retick.VectorEnv`.
        group_map: The names of each group's agents, which are ``agent_ID``. By default all are in
            ``agents``, but in ``tag`` each kind is a group.
        seed: Starts the sequences of episodes.
        device: Where the tensors go. The engine runs on the CPU.
        **options: The other arguments of :class:`retick.VectorEnv`, and the swarm's keys.

    Attributes:
        envs: The :class:`retick.VectorEnv`.
        group_map: The groups.
    """

    def __init__(
        self,
        num_envs: int,
        task: AnyTask = "rendezvous",
        *,
        group_map: Mapping[str, Sequence[str]] | None = None,
        seed: int | None = None,
        device: Any = None,
        **options: Any,
    ) -> None:
        envs = VectorEnv(num_envs, task, **options)
        super().__init__(device=device or "cpu", batch_size=torch.Size([envs.num_envs]))
        self.envs, self._next_seed = envs, seed
        rows = {f"agent_{agent}": row for row, agent in enumerate(envs.agent_ids)}
        teams: dict[str, list[str]] = {}
        for name, kind in zip(rows, envs.agent_kinds, strict=True):
            teams.setdefault(kind if task == "tag" else "agents", []).append(name)
        self.group_map = {group: list(names) for group, names in (group_map or teams).items()}
        if sorted(name for names in self.group_map.values() for name in names) != sorted(rows):
            raise ConfigError(f"group_map: it must name each of {', '.join(rows):.200} once")
        self._rows = {group: [rows[n] for n in names] for group, names in self.group_map.items()}
        self._discrete = options.get("actions") == "discrete"
        self._make_specs(bool(options.get("adjacency")))
        self._now: dict[str, NDArray[Any]] = {}
        self._fresh = np.zeros(envs.num_envs, np.bool_)  # Worlds that have just reset themselves.

    def _make_specs(self, adjacency: bool) -> None:
        envs, (worlds,) = self.envs, self.batch_size
        seen, act, earn = (Composite(shape=(worlds,)) for _ in range(3))
        for group, rows in self._rows.items():
            shape = (worlds, len(rows))
            action = (
                Categorical(envs.action_size, shape)
                if self._discrete
                else Bounded(-1, 1, (*shape, envs.action_size))
            )
            observation = Unbounded((*shape, envs.observation_size))
            mask = Categorical(2, shape, dtype=torch.bool)
            seen[group] = Composite(observation=observation, mask=mask, shape=shape)
            act[group] = Composite(action=action, shape=shape)
            earn[group] = Composite(reward=Unbounded((*shape, 1)), shape=shape)
        seen["state"] = Unbounded(envs.state().shape)
        if adjacency:
            n = envs.num_agents
            seen["adjacency"] = Binary(n, (worlds, n, n), dtype=torch.bool)
        flag = Categorical(2, (worlds, 1), dtype=torch.bool)
        ends = {name: flag.clone() for name in ("done", "terminated", "truncated")}
        self.observation_spec, self.action_spec, self.reward_spec = seen, act, earn
        self.done_spec = Composite(ends, shape=(worlds,))

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: TensorDictBase | None = None, **_: Any) -> TensorDictBase:
        wanted = np.ones_like(self._fresh)
        if self._now and tensordict is not None and "_reset" in tensordict:
            wanted = tensordict["_reset"].reshape(-1).numpy(force=True)
        stale = wanted if self._next_seed is not None else wanted & ~self._fresh
        if stale.any():
            observations, infos = self.envs.reset(self._next_seed, {"reset_mask": stale})
            self._now = infos | {"observations": observations}
        self._fresh, self._next_seed = self._fresh & ~wanted, None
        now = self._now | {"state": self.envs.state(), "mask": self.envs._working}
        return self._tensors(now)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        envs = self.envs
        width = () if self._discrete else (envs.action_size,)
        actions = np.zeros((envs.num_envs, envs.num_agents, *width))
        for group, rows in self._rows.items():
            actions[:, rows] = tensordict[group, "action"].numpy(force=True)
        acted = envs._working
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        self._now, self._fresh = infos | {"observations": observations}, infos["reset"]
        final = {"observations": infos["final_obs"], "state": infos["final_state"]}
        if "adjacency" in infos:
            final["adjacency"] = infos["final_adjacency"]
        result = self._tensors(final | {"mask": acted & ~terminated})
        for group, rows in self._rows.items():
            result[group, "reward"] = torch.from_numpy(rewards[:, rows, None].astype(np.float32))
        over, cut = infos["reset"][:, None], truncated.any(axis=1, keepdims=True)
        for name, flags in (("done", over), ("terminated", over & ~cut), ("truncated", cut)):
            result[name] = torch.tensor(flags)
        return result

    def _tensors(self, arrays: Mapping[str, NDArray[Any]]) -> TensorDictBase:
        shared = {
            name: torch.tensor(arrays[name]) for name in ("state", "adjacency") if name in arrays
        }
        result = TensorDict(shared, self.batch_size, device=self.device)
        for group, rows in self._rows.items():
            own = {"observation": arrays["observations"][:, rows], "mask": arrays["mask"][:, rows]}
            tensors = {name: torch.from_numpy(array).contiguous() for name, array in own.items()}
            result[group] = TensorDict(tensors, (*self.batch_size, len(rows)), device=self.device)
        return result

    def render(self, mode: str = "rgb_array") -> NDArray[np.uint8]:
        """Draw the first world."""
        if mode != "rgb_array":
            raise ConfigError(f"mode: {mode!r:.40} is not rgb_array")
        return self.envs.sims[0].render()

    def close(self, *, raise_if_closed: bool = True) -> None:
        """Free the worlds."""
        self.envs.close()
        super().close(raise_if_closed=raise_if_closed)
