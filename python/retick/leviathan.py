"""Stands in for Leviathan's binding. After :func:`install`, ``import leviathan`` gives Retick."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import sys
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

import retick
from retick._arguments import ByAgent, Floats, Value, key_texts
from retick._errors import ConfigError

__all__ = ["ConfigError", "LeviathanEnv", "Simulation", "install"]


class Simulation(retick.Simulation):
    """A :class:`retick.Simulation` that also takes ``comm_collect_edges``."""

    def __init__(self, config: Mapping[str, Value] | None = None, **keys: Any) -> None:
        merged = {**key_texts(config or {}), **keys}
        merged.pop("comm_collect_edges", None)  # Edges are always there for the asking.
        self._adapt(merged)
        ours = {key: merged.pop(key) for key in keys if key in merged}
        super().__init__(merged, **ours)

    def _adapt(self, keys: dict[str, Any]) -> None:
        if _is_zero(keys.get("seu_rate")):  # Such a run has always been one without upsets.
            del keys["seu_rate"]

    def step(
        self,
        actions: ByAgent | None = None,
        messages: ByAgent | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
        *,
        transmit: ByAgent | None = None,
        memory: Mapping[str, ArrayLike | None] | None = None,
    ) -> None:
        """Take one step. An empty mapping of actions leaves it to the controller."""
        if isinstance(actions, Mapping) and not actions:
            actions = None
        super().step(actions, messages, columns, transmit=transmit, memory=memory)


class _Installed(Simulation):
    """Leviathan's Simulation, with its boundary, and its count of upsets in every run."""

    def _adapt(self, keys: dict[str, Any]) -> None:
        given = {key.strip().lower() for key, value in keys.items() if value is not None}
        defaults = {"boundary": "teleport", "seu_rate": "0"}
        keys.update({key: value for key, value in defaults.items() if key not in given})


class LeviathanEnv:
    """Leviathan's environment: a swarm behind ``reset``, ``step`` and ``compute_metrics``.

    Args:
        config: The swarm's keys. Unless it is set, ``boundary`` is ``teleport``.
        **keys: More keys, and the options of :class:`retick.Simulation`.

    Attributes:
        sim: The world.
    """

    def __init__(self, config: Mapping[str, Value] | None = None, **keys: Any) -> None:
        self.sim: Simulation = _Installed(config, **keys)

    def reset(self) -> dict[str, Floats]:
        """Spawn the swarm again, and return its ``positions`` and ``velocities``."""
        self.sim.reset()
        return self._state()

    def step(self, actions: ByAgent | None = None) -> dict[str, Floats]:
        """Take one step, and return the ``positions`` and ``velocities``."""
        self.sim.step(actions)
        return self._state()

    def compute_metrics(self) -> dict[str, float]:
        """Return the swarm's metrics."""
        return self.sim.metrics()

    def _state(self) -> dict[str, Floats]:
        return {"positions": self.sim.get_positions(), "velocities": self.sim.get_velocities()}


def install() -> None:
    """Make ``import leviathan`` and ``import leviathan_env`` give Retick, in this process.

    Their ``Simulation`` has Leviathan's default boundary, ``teleport``.
    """
    names = {"Simulation": _Installed, "LeviathanEnv": LeviathanEnv, "ConfigError": ConfigError}
    for name in ("leviathan", "leviathan_env"):
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
        vars(module).update(names)
        sys.modules[name] = module


def _is_zero(value: Any) -> bool:
    try:
        return float(value) == 0
    except (TypeError, ValueError):
        return False
