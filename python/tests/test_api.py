"""Pins every public name and signature, since each is a promise.

After adding one on purpose, rewrite the list: python python/tests/test_api.py
"""

import dataclasses
import inspect
from pathlib import Path

import retick
import retick.leviathan
import retick.pettingzoo

PINNED = Path(__file__).with_name("api.txt")


def signature(function):
    """Leave annotations out: how they are spelled is no part of the promise."""
    bare = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(bare))


def describe(name, thing):
    if not inspect.isclass(thing):
        yield name + signature(thing)
        return
    yield f"class {name}({', '.join(base.__name__ for base in thing.__bases__)})"
    if dataclasses.is_dataclass(thing):
        yield from (f"    .{field.name}" for field in dataclasses.fields(thing))
        return
    for key, member in sorted(vars(thing).items()):
        if key == "__init__" or not key.startswith("_"):
            is_call = callable(getattr(thing, key)) and not isinstance(member, property)
            yield f"    .{key}{signature(getattr(thing, key)) if is_call else ''}"


def listing():
    lines = []
    for module in (retick, retick.leviathan, retick.pettingzoo):
        for name in sorted(module.__all__):
            lines += describe(f"{module.__name__}.{name}", getattr(module, name))
    for made in (retick.VectorEnv(1), retick.pettingzoo.parallel_env()):
        public = sorted(key for key in vars(made) if not key.startswith("_"))
        lines.append(f"attributes of {type(made).__name__}: {', '.join(public)}")
    return "\n".join(lines) + "\n"


def test_the_public_calls_are_the_pinned_ones():
    assert listing() == PINNED.read_text()


if __name__ == "__main__":
    PINNED.write_text(listing())
