"""What the first release pickled still loads, and goes on as it did there.

Run this file with that release on the path to make testdata/first-release.pickle.gz again.
"""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import retick
import retick.leviathan
from retick.pettingzoo import parallel_env

STORED = Path(__file__).with_name("testdata") / "first-release.pickle.gz"
RADIO = {"num_agents": 4, "comm_range": 150, "comm_loss_prob": 0.3, "comm_latency_steps": 2}


def play_simulation(sim):
    sim.run(5)
    ahead = sim.hash(), sim.branch, sim.metrics()
    sim.seek(2, "main")
    return ahead, sim.hash()


def play_leviathan(sim):
    sim.step({})
    return sim.hash(), sim.config["boundary"]


def play_vector(envs):
    for _ in range(7):
        *results, infos = envs.step(np.ones((2, 4, 3)))
    return results, infos["final_obs"], envs.state(), [sim.hash() for sim in envs.sims]


def play_parallel(env):
    return env.step({"agent_1": [1, 0, 0]}), env.reset(), env.sim.hash()


PLAYS = [play_simulation, play_leviathan, play_vector, play_parallel]


@pytest.mark.parametrize("play", PLAYS)
def test_a_pickle_of_the_first_release_goes_on_alike(play):
    stored, wanted = pickle.loads(gzip.decompress(STORED.read_bytes()))[play.__name__]
    assert data_equivalence(play(pickle.loads(stored)), wanted, exact=True)


def make():
    sim = retick.Simulation(RADIO, fault_prob=0, controller="flocking", history=True)
    sim.run(8)
    sim.seek(4)
    sim.set(comm_loss_prob=0.9)
    envs, env = retick.VectorEnv(2, max_cycles=5, **RADIO), parallel_env("coverage", **RADIO)
    envs.reset(seed=3)
    env.reset(seed=4)
    play_vector(envs)
    env.step({})
    made = sim, retick.leviathan.Simulation(RADIO, fault_prob=0), envs, env
    pairs = zip(PLAYS, made, strict=True)
    stored = {play.__name__: (pickle.dumps(thing), play(thing)) for play, thing in pairs}
    STORED.write_bytes(gzip.compress(pickle.dumps(stored), mtime=0))


if __name__ == "__main__":
    make()
