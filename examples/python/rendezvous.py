"""A rendezvous controller in numpy, which gets worse as the radio's latency grows.

Each agent steers towards where its peers said they were. The older that news, the longer they
swing past each other.

    python examples/python/rendezvous.py [PLOT.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import retick

AGENTS, STEPS, DT = 5, 400, 0.1
WINDOW = 40  # Steps to a point of the plot: about one swing.
LATENCIES = (0, 3, 6, 9, 15)


def control(sim: retick.Simulation) -> NDArray[np.float64]:
    """Return accelerations from each agent's own velocity and from what its radio delivered."""
    peers, pull = sim.peers(), np.zeros((AGENTS, 3))
    np.add.at(pull, peers.receiver, peers.offset)
    heard = np.bincount(peers.receiver, minlength=AGENTS)
    return pull / np.maximum(heard, 1)[:, None] - 0.4 * sim.get_velocities()


def spread(latency: int) -> list[float]:
    """Return the mean distance to the centroid after each step."""
    sim = retick.Simulation(
        num_agents=AGENTS,
        dt=DT,
        boundary="open",
        init_spread=20,
        fault_prob=0,
        comm_range=80,
        comm_loss_prob=0.1,
        comm_latency_steps=latency,
        comm_ttl_steps=5,
    )
    distances = []
    for _ in range(STEPS):
        sim.step(control(sim))
        distances.append(sim.metrics()["dispersion"])
    return distances


def main(path: str = "rendezvous.png") -> None:
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for latency in LATENCIES:
        distances = spread(latency)
        print(f"latency {latency * DT:.1f} s: mean distance {np.mean(distances):.3f} m")
        times = DT * np.arange(WINDOW / 2, STEPS, WINDOW)
        means = np.reshape(distances, (-1, WINDOW)).mean(axis=1)
        axes.semilogy(times, means, marker="o", label=f"{latency * DT:.1f} s")
    axes.set(xlabel="time (s)", ylabel="mean distance to the centroid (m)")
    axes.legend(title="latency")
    figure.savefig(path)
    print("wrote", path)


if __name__ == "__main__":
    main(*sys.argv[1:2])
