"""Deterministic multi-agent simulation, with the engine in this process.

``retick.pettingzoo`` and ``retick.torchrl`` have learning environments, and ``retick.leviathan``
serves code written for Leviathan's binding. The engine is loaded at first use, not at import.
"""

from retick._batch import Batch
from retick._errors import (
    ClosedError,
    ConfigError,
    InputError,
    RecordingError,
    RetickError,
    RetickWarning,
    SimulationError,
)
from retick._history import Branch, Difference, FieldDifference, diff
from retick._peers import Peers, Sightings
from retick._simulation import Simulation
from retick._sweep import SweepSummary, rerun, sweep
from retick._vector import VectorEnv

__version__ = "0.1.0"

__all__ = [
    "Batch",
    "Branch",
    "ClosedError",
    "ConfigError",
    "Difference",
    "FieldDifference",
    "InputError",
    "Peers",
    "RecordingError",
    "RetickError",
    "RetickWarning",
    "Sightings",
    "Simulation",
    "SimulationError",
    "SweepSummary",
    "VectorEnv",
    "diff",
    "rerun",
    "sweep",
]

# Tracebacks and pickles then name the public place, so the private modules are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
