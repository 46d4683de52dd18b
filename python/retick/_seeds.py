"""The seeded sequence of episodes that each world of an environment plays."""

from __future__ import annotations

import copy
import hashlib
import operator
import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._arguments import Flags
from retick._errors import ConfigError

Seeds = int | Sequence[int | None] | NDArray[np.integer[Any]] | None


class Sequences:
    """For each world: its seed, the number of its next episode, and whether it keeps its comm_seed.

    A world that was given no seed draws one, and draws again in each copy of this object, be that
    a pickle or a forked process. Otherwise all the copies would play the same episodes.
    """

    def __init__(self, seeds: Sequence[int], numbers: Sequence[int], fixed: ArrayLike) -> None:
        self._numbers = np.array(numbers, np.int64)
        self._given = np.full(len(numbers), bool(seeds))
        self._seeds = np.array(seeds or numbers, np.int64)
        self._fixed_radio = np.array(np.broadcast_to(fixed, len(numbers)), np.bool_)
        self._process: int | None = None
        self._random: np.random.Generator | None = None

    @classmethod
    def of(cls, configs: Sequence[Mapping[str, str]], worlds: int) -> Sequences:
        """Return the sequences that follow from one config for all the worlds, or one for each."""
        return cls((), [0] * worlds, False).changed(None, configs, np.ones(worlds, np.bool_))

    def __getstate__(self) -> dict[str, Any]:
        """Have a copy draw its own seeds."""
        return self.__dict__ | {"_process": None}

    def changed(
        self, seed: Seeds, configs: Sequence[Mapping[str, str]], chosen: Flags
    ) -> Sequences:
        """Return these sequences after a reset of some worlds with that seed and those keys."""
        if seed is None and not any(configs):
            return self
        new, worlds = copy.copy(self), len(chosen)
        new._process = self._process
        for name in ("_seeds", "_numbers", "_given", "_fixed_radio"):
            setattr(new, name, getattr(self, name).copy())
        new._fixed_radio |= chosen & np.array(["comm_seed" in keys for keys in configs])
        if seed is None:
            keyed = [_whole(keys["seed"]) if "seed" in keys else None for keys in configs]
            seed = keyed[0] if len(set(keyed)) == 1 else keyed
        if isinstance(seed, list | tuple | range | np.ndarray):
            if len(seed) != worlds:
                raise ConfigError(f"seed: got {len(seed)} seeds for {worlds} worlds")
            seeds = [None if one is None else _whole(one) for one in seed]
        else:
            seeds = [] if seed is None else list(range(_whole(seed), _whole(seed) + worlds))
        for world, one in enumerate(seeds):
            if one is not None and chosen[world]:
                new._seeds[world], new._numbers[world], new._given[world] = _fit(one), 0, True
                new._random = None
        return new

    def _draw(self) -> None:
        if self._process != os.getpid():
            self._process, free = os.getpid(), ~self._given
            self._seeds[free] = secrets.randbits(52) + np.flatnonzero(free)
            if free[0]:
                self._random = None

    def rows(self, chosen: Flags, own_keys: bool) -> NDArray[np.int64]:
        """Return the next episode of each chosen world, as the engine's call "start" takes it."""
        self._draw()
        worlds = np.arange(len(chosen), dtype=np.int64)
        columns = worlds, self._seeds, self._numbers, self._fixed_radio, worlds * own_keys
        return np.stack(columns, axis=1)[chosen].astype(np.int64)

    def advance(self, chosen: Flags) -> None:
        """Count those episodes as started."""
        self._numbers += chosen

    def random(self) -> np.random.Generator:
        """Return the generator that goes with the first world's seed."""
        self._draw()
        if self._random is None:
            self._random = np.random.default_rng(self._seeds[0])
        return self._random


def _whole(seed: Any) -> int:
    try:
        if (number := int(seed) if isinstance(seed, str) else operator.index(seed)) >= 0:
            return number
    except (TypeError, ValueError):
        pass
    raise ConfigError(f"seed: {seed!r:.40} is not a whole number from 0 up")


def _fit(seed: int) -> int:
    """Return a seed of any size as one of 63 bits."""
    if seed < 2**63:
        return seed
    return int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:8], "little") >> 1
