"""Every agent's peer view, and what it senses, as flat arrays."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Peers:
    """A row for each entry of each view, sorted by receiver and then by sender."""

    receiver: NDArray[np.int64]
    sender: NDArray[np.int64]
    position: NDArray[np.float64]
    """(E, 3): where the sender said it was."""
    offset: NDArray[np.float64]
    """(E, 3): the shortest way from where the receiver is now to ``position``."""
    velocity: NDArray[np.float64]
    """(E, 3): the sender's velocity when it sent."""
    age: NDArray[np.int64]
    """Steps since the bundle was sent."""
    message: NDArray[np.float64]
    """(E, comm_message_size)."""
    rssi_dbm: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """How strongly the bundle arrived. It is NaN unless ``comm_channel`` is ``shared``."""

    def __len__(self) -> int:
        """Return the number of entries, E."""
        return len(self.receiver)


@dataclass(frozen=True, eq=False)
class Sightings:
    """A row for each agent that another senses, sorted by the one that senses."""

    agent: NDArray[np.int64]
    other: NDArray[np.int64]
    kind: NDArray[np.str_]
    """The other's kind, which is ``agent`` in a swarm without kinds."""
    offset: NDArray[np.float64]
    """(E, 3): the way from the agent to the other."""
    velocity: NDArray[np.float64]
    """(E, 3): the other's velocity."""

    def __len__(self) -> int:
        """Return the number of rows, E."""
        return len(self.agent)
