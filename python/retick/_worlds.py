"""Keys for the worlds of an environment, which may share them or each have their own."""

from __future__ import annotations

import difflib
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from retick._arguments import Flags, Path, Value
from retick._errors import ConfigError, InputError, RetickWarning
from retick._tables import is_table

_One = Mapping[str, Any] | Path | None
Config = _One | Sequence[_One]
"""One config for all the worlds, or one for each."""

_FIXED_OPTIONS = ("task", "max_cycles", "num_peers", "max_acceleration", "coverage_cap", "actions")


def by_world(
    config: Config, keys: Mapping[str, Any], worlds: int
) -> list[tuple[_One, Mapping[str, Value]]]:
    """Return a config and the keys that beat it: one pair for all the worlds, or one for each."""
    configs: list[Any]
    if isinstance(config, list | tuple):
        configs = _each("config", config, worlds)
    else:
        configs = _split(config, worlds) if isinstance(config, Mapping) else [config]
    over = _split(keys, worlds)
    rows = range(max(len(configs), len(over)))
    return [(configs[i % len(configs)], over[i % len(over)]) for i in rows]


def _split(keys: Mapping[str, Any], worlds: int) -> list[Mapping[str, Value]]:
    lists = {key: _each(key, value, worlds) for key, value in keys.items() if _varies(key, value)}
    rows = range(worlds if lists else 1)
    return [{**keys, **{key: values[i] for key, values in lists.items()}} for i in rows]


def _varies(key: str, value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    is_list = isinstance(value, list | tuple | range) and not is_table(value)
    return is_list and not str(key).startswith("output_")


def _each(name: str, values: Sequence[Any], worlds: int) -> list[Any]:
    if len(values) != worlds:
        raise ConfigError(f"{name}: got {len(values)} values for {worlds} worlds")
    return list(values)


def read_options(
    options: Mapping[str, Any] | None, worlds: int, model_keys: Callable[[], Sequence[str]]
) -> tuple[Flags, list[dict[str, Value]]]:
    """Return the worlds that a reset is for, and the keys that it changes, for all or for each."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a mapping, not {options!r:.40}")
    rest = dict(options or {})
    mask, config = rest.pop("reset_mask", None), rest.pop("config", None)
    chosen = np.ones(worlds, np.bool_) if mask is None else np.array(mask)
    if chosen.dtype != np.bool_ or chosen.shape != (worlds,):
        raise InputError(f"reset_mask must be {worlds} booleans, one for each world")
    changes = []
    for base, over in by_world(config, _keys_among(rest, model_keys()) if rest else {}, worlds):
        if not isinstance(base, Mapping | None):
            raise ConfigError(f"config: a reset takes a mapping of keys, not {base!r:.40}")
        changes.append({str(k).strip().lower(): v for k, v in {**(base or {}), **over}.items()})
        refuse_lookalikes(changes[-1])
    return chosen, changes


def _keys_among(options: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    """Return the options that are keys. Wrappers pass others, so only a near miss warns."""
    found = {}
    for name, value in options.items():
        key = str(name).strip().lower()
        if key in keys or "." in key:
            found[key] = value
        elif key in _FIXED_OPTIONS:
            _warn(f"reset ignores the option {name!r}; give it when you make the environment")
        elif near := difflib.get_close_matches(key, [*keys, "config", "reset_mask"], 1, 0.75):
            _warn(f"reset ignores the option {name!r}; did you mean {near[0]!r}?")
    return found


def _warn(text: str) -> None:
    warnings.warn(text, RetickWarning, stacklevel=6)


def refuse_lookalikes(keys: Mapping[str, object]) -> None:
    """Point from what one might guess to the option that does the job."""
    for key in keys:
        if str(key).startswith("reward"):
            raise ConfigError(f"unknown key {key!r}; give your reward function, or a name, as task")
        if key in ("steps", "max_steps", "max_episode_steps"):
            raise ConfigError(f"{key}: the length of an episode is max_cycles")
