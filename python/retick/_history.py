"""What a history is made of, and how two differ."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from retick._arguments import Path, absolute, whole
from retick._engine import connect
from retick._errors import InputError, RetickWarning

if TYPE_CHECKING:
    from retick._simulation import Simulation


@dataclass(frozen=True)
class Branch:
    """One line of history."""

    name: str
    parent: str | None
    start: int
    """The last step that it shares with its parent."""
    end: int
    """Its last step so far."""


@dataclass(frozen=True, kw_only=True)
class FieldDifference:
    """The first place at which one field of two states differs."""

    field: str
    agent: int | None
    cell: tuple[int, ...] | None
    """The x and y of a grid's cell."""
    only: str | None
    """``A`` or ``B``, if the agent exists in that run alone."""
    a: Any
    b: Any


@dataclass(frozen=True, kw_only=True)
class Difference:
    """How two runs differ. It is true if they do, and prints as ``retick diff`` does."""

    equal: bool
    """Whether every step that both runs have is the same in both."""
    step: int | None
    """The first step that is not."""
    fields: tuple[FieldDifference, ...]
    """What differs there, with agents' fields first and changed keys last."""
    effect: FieldDifference | None
    """Where no agent differs at ``step``, the first that does, at ``effect_step``."""
    effect_step: int | None
    config: dict[str, tuple[str, str]]
    """The keys that differ from the start."""
    input_steps: tuple[int, ...]
    """The first 20 steps whose inputs differ."""
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        """Return whether the runs differ."""
        return not self.equal

    def __str__(self) -> str:
        """Return the difference in words."""
        return self._text


def diff(
    a: Simulation | Path,
    b: Simulation | Path,
    *,
    program: Path | None = None,
    max_memory: int | None = None,
) -> Difference:
    """Find the first step, field and agent at which two runs differ.

    Args:
        a: A simulation, on its present branch, or a recording, as ``FILE`` or ``FILE@BRANCH``.
            A simulation without history has only its present step to compare.
        b: The same, for the other run.
        program: Where the model of two recordings is, if it is your own.
        max_memory: Refuse a world that needs more bytes than this. The default is 8 GiB.
    """
    paths, worlds, engine = ["", ""], [b"", b""], connect(program)
    for i, side in reversed(list(enumerate((a, b)))):
        if isinstance(side, str | os.PathLike):
            paths[i] = absolute(side)
        elif hasattr(side, "_handle"):
            worlds[i] = bytes(side._handle.call("freeze").arrays[0])
            engine = side._handle.engine
        else:
            raise InputError(f"diff takes simulations or paths, not {side!r:.40}")
    limit = 0 if max_memory is None else whole("max_memory", max_memory, 1)
    found = engine.call("diff", {"paths": paths, "max_memory": limit}, *worlds).value
    for text in found["warnings"] or ():
        warnings.warn(text, RetickWarning, stacklevel=2)
    return Difference(
        equal=found["equal"],
        step=None if found["equal"] else found["step"],
        fields=tuple(map(_field, found["fields"])),
        effect=found["effect"] and _field(found["effect"]),
        effect_step=found["effect"] and found["effect_step"],
        config={key["key"]: (key["a"], key["b"]) for key in found["config"] or ()},
        input_steps=tuple(found["inputs"]),
        _text=found["text"].rstrip("\n"),
    )


def _field(found: dict[str, Any]) -> FieldDifference:
    a, b = (float(v[0]) if isinstance(v, list) else v for v in (found["a"], found["b"]))
    return FieldDifference(
        field=found["field"],
        agent=found["agent"] if found["agent"] >= 0 else None,
        cell=tuple(found["cell"]) if "cell" in found else None,
        only=found.get("only"),
        a=a,
        b=b,
    )
