"""Stands in for Leviathan's binding: ``import retick.leviathan as leviathan``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

import retick
from retick._arguments import ByAgent, Value, key_texts
from retick._errors import ConfigError

__all__ = ["ConfigError", "Simulation"]


class Simulation(retick.Simulation):
    """A :class:`retick.Simulation` that also takes ``comm_collect_edges`` and ``seu_rate``."""

    def __init__(self, config: Mapping[str, Value] | None = None, **keys: Any) -> None:
        merged = {**key_texts(config or {}), **keys}
        merged.pop("comm_collect_edges", None)  # Edges are always there for the asking.
        rate = merged.pop("seu_rate", 0)
        if not _is_zero(rate):
            raise ConfigError(f"seu_rate: must be 0, not {rate!r:.40}; upsets are not simulated")
        ours = {key: merged.pop(key) for key in keys if key in merged}
        super().__init__(merged, **ours)

    def step(
        self,
        actions: ByAgent | None = None,
        messages: ByAgent | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Take one step. An empty mapping of actions leaves it to the controller."""
        if isinstance(actions, Mapping) and not actions:
            actions = None
        super().step(actions, messages, columns)


def _is_zero(value: Any) -> bool:
    try:
        return float(value) == 0
    except (TypeError, ValueError):
        return False
