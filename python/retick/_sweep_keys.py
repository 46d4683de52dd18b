"""A study's keys and its function's own parameters, as the engine reads them."""

from __future__ import annotations

import inspect
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from retick import _tables
from retick._arguments import Path, absolute, key_texts
from retick._errors import ConfigError, InputError
from retick._study import Driver


def _is_swept(value: object) -> bool:
    if _tables.is_table(value):
        return False
    return isinstance(value, list | tuple | range) or np.ndim(value) > 0  # type: ignore[arg-type]


def describe_study(study: Mapping[str, Any] | Path) -> dict[str, Any]:
    """Return the part of a request that says what to run."""
    if isinstance(study, str | os.PathLike):
        return {"file": absolute(study), "dir": _tables.folder()}
    if not isinstance(study, Mapping):
        raise ConfigError(f"a study is a path or a mapping from keys to values, not {study!r:.40}")
    keys, texts = [], []
    for key, value in study.items():
        if value is None:
            continue
        swept = _is_swept(value)
        if swept and str(key).lower() in ("design", "target") and np.ndim(value) > 1:
            raise ConfigError(f"{key}: an array has no names; pass dict(zip(names, array.T))")
        items = [key_texts({key: item}).get(str(key), "") for item in (value if swept else [value])]
        keys.append({"key": str(key), "value": ",".join(items), "items": items if swept else None})
        texts += items
    return {"keys": keys, "dir": _tables.folder(texts)}


def describe_own(run: Driver | None, params: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    """Return the given parameters, and then those that a table of points could give."""
    params = {} if params is None else params
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise InputError("params must be a mapping from names to values")
    if run is None:
        if params:
            raise InputError("params go to a function; pass it as run")
        return []
    named = _named_parameters(run, params)
    own = []
    for name in {**params, **named}:
        described: dict[str, Any] = {"name": name}
        if name in params:
            swept = _is_swept(params[name])
            values = params[name] if swept else [params[name]]
            described |= {"listed": swept, "values": [_literal(name, value) for value in values]}
        own.append(described | {"whole": name in named and named[name].annotation in (int, "int")})
    return own


def _named_parameters(run: Driver, params: Mapping[str, Any]) -> dict[str, inspect.Parameter]:
    """Return what the function takes by name after the simulation, which must include params."""
    try:
        signature = inspect.signature(run)
    except ValueError:  # A function that is not written in Python may not say.
        return {}
    try:
        signature.bind_partial(None, **params)
    except TypeError as error:
        raise InputError(f"run cannot take a simulation and those params: {error}") from None
    after = list(signature.parameters.values())[1:]
    return {p.name: p for p in after if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def _literal(name: str, value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if value is not None and not isinstance(value, int | float | str):
        raise InputError(
            f"params: {name}: {value!r:.40} is not a number or text; "
            "sweep names for such things, and look them up in run"
        )
    return json.dumps(value, ensure_ascii=False)
