"""Every agent's peer view, as flat arrays."""

from __future__ import annotations

from dataclasses import dataclass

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

    def __len__(self) -> int:
        """Return the number of entries, E."""
        return len(self.receiver)
