"""A task of one's own, over all the worlds at once."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pettingzoo import test as zoo

import retick
from retick import VectorEnv
from retick.pettingzoo import parallel_env

KEYS = {"num_agents": 4, "boundary": "open", "bound": 10, "max_cycles": 6}


class Gather:
    def reward(self, batch):
        weights = ~batch.faulty[..., None]
        centre = (batch.positions * weights).sum(1) / np.maximum(weights.sum(1), 1)
        return -np.linalg.norm(batch.positions - centre[:, None], axis=2)


def test_it_pays_what_the_built_in_task_does():
    ours, built_in = (VectorEnv(9, t, fault_prob=0.2, **KEYS) for t in (Gather(), "rendezvous"))
    for envs in (ours, built_in):
        envs.reset(seed=2)
    for actions in np.random.default_rng(0).uniform(-1, 1, (20, 9, 4, 3)):
        for got, wanted in zip(ours.step(actions)[:4], built_in.step(actions)[:4], strict=True):
            assert_allclose(got, wanted, atol=1e-12)


class Race:
    """Each world has a line of its own, and an agent is done when it has crossed it."""

    def reset(self, batch, worlds):
        if worlds.all():
            self.line = np.zeros(len(worlds))
        assert not batch.steps[worlds].any()
        self.line[worlds] = batch.seeds[worlds] % 7

    def observe(self, batch):
        ahead = self.line[:, None, None] - batch.positions[..., :1]
        return np.concatenate([batch.observations, ahead], axis=2)

    def reward(self, batch):
        return batch.actions[..., 0] + batch.steps[:, None]

    def done(self, batch):
        return batch.positions[..., 0] > self.line[:, None]


def test_the_same_task_serves_both_environments():
    many, single = VectorEnv(5, Race(), **KEYS), parallel_env(Race(), **KEYS)
    seen = many.reset(seed=10)[0]
    assert many.observation_size == VectorEnv(1, **KEYS).observation_size + 1 == seen.shape[2]
    assert_array_equal(list(single.reset(seed=13)[0].values()), seen[3])
    assert_allclose(seen[3, :, -1], 13 % 7 - single.sim.get_positions()[:, 0], rtol=1e-6)
    lengths = set()
    for step in range(25):
        if step == 7:
            many = pickle.loads(pickle.dumps(many))
        rows = [int(agent[6:]) for agent in single.agents]
        seen, *results, infos = many.step(np.full((5, 4, 3), 2))
        alone = single.step({agent: [2] * 3 for agent in single.agents})
        assert set(alone[1].values()) == {1 + single.sim.step_index}
        for ours, theirs in zip([infos["final_obs"], *results], alone, strict=False):
            assert_array_equal(ours[3, rows], list(theirs.values()))
            assert not np.delete(ours[3], rows, axis=0).any()
        assert infos["reset"][3] == (not single.agents)
        if not single.agents:
            lengths.add(single.sim.step_index)
            assert_array_equal(list(single.reset()[0].values()), seen[3])
        assert single.sim.hash() == many.sims[3].hash()
    assert min(lengths) < 6
    zoo.parallel_api_test(parallel_env(Race(), **KEYS))


class Spy:
    def reward(self, batch):
        self.batch = batch
        for name in ("views", "adjacency", "sensed", "rays", "joules", "kinds", "energies"):
            getattr(batch, name)
        return np.zeros(len(batch.sims))


def test_its_arrays_are_those_of_each_world():
    spy = Spy()
    keys = {"comm_message_size": 1, "comm_loss_prob": 0.4, "sensor_rays": 2}
    keys["obstacles"] = [{"shape": "box", "x": 11, "y": 0, "size_x": 1, "size_y": 30}]
    envs = VectorEnv(3, spy, num_peers=3, sensor_range=12, comm_range=15, **KEYS, **keys)
    envs.reset(seed=0)
    envs.step(np.random.default_rng(0).uniform(-1, 1, (3, 4, 4)))
    batch, sim = spy.batch, envs.sims[2]
    peers, sensed = sim.peers(), sim.sensed()
    assert 0 < len(peers) < 12
    assert_array_equal(np.argwhere(batch.adjacency[2]), np.c_[peers.receiver, peers.sender])
    nearest = np.lexsort((np.linalg.norm(peers.offset, axis=1), peers.receiver))
    for name in ("sender", "offset", "velocity", "age", "message"):
        held = getattr(batch.views, name)[2][batch.views.mask[2]]
        assert_array_equal(held, getattr(peers, name)[nearest])
    nearest = np.lexsort((np.linalg.norm(sensed.offset, axis=1), sensed.agent))
    assert len(nearest) > 0
    assert_array_equal(batch.sensed.offset[2][batch.sensed.mask[2]], sensed.offset[nearest])
    assert_array_equal(batch.rays[2], sim.get_rays())
    assert batch.sent.all()
    assert batch.joules[2].sum() == pytest.approx(sim.metrics()["comm_energy_j"], rel=1e-9, abs=0)
    with pytest.raises(ValueError, match="read-only"):
        batch.energies[0] = 0
    with pytest.raises(retick.RetickError, match="moved on"):
        _ = batch.positions


@pytest.mark.parametrize(("paid", "cause"), [(np.zeros((2, 3)), "shape"), ([np.nan] * 2, "NaN")])
def test_a_bad_reward(paid, cause):
    task = Gather()
    task.reward = lambda _: paid
    envs = VectorEnv(2, task, **KEYS)
    envs.reset()
    with pytest.raises(retick.SimulationError, match=cause):
        envs.step(np.zeros((2, 4, 3)))
