"""What libraries for multi-agent learning ask of an environment, and the tasks that have scenes."""

import copy

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from numpy.testing import assert_allclose, assert_array_equal
from pettingzoo import test as zoo

import retick
from retick import VectorEnv
from retick.pettingzoo import parallel_env


def still(envs):
    return envs.step(np.zeros((envs.num_envs, envs.num_agents, envs.action_size)))


def test_each_discrete_action_is_a_continuous_one():
    keys = {"num_agents": 20, "dims": 2, "comm_message_size": 2, "transmit_action": True}
    discrete, continuous = VectorEnv(1, actions="discrete", **keys), VectorEnv(1, **keys)
    moves = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]]
    talks = [[0, 0, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1]]
    for envs, actions in (
        (discrete, range(20)),
        (continuous, [m + t for t in talks for m in moves]),
    ):
        envs.reset(seed=0)
        envs.step([list(actions)])
    assert discrete.sims[0].hash() == continuous.sims[0].hash()
    assert set(discrete.sims[0].peers().sender) == set(range(5, 20))
    assert parallel_env(actions="discrete", **keys).action_space("agent_0") == Discrete(20)
    for bad in (20, -1, 0.5):
        with pytest.raises(retick.InputError, match="from 0 to 19"):
            discrete.step(np.full((1, 20), bad))


def test_adjacency_and_the_final_state_are_of_their_own_episodes():
    keys = {"num_agents": 6, "comm_loss_prob": 0.5, "comm_latency_steps": 1, "adjacency": True}
    ending, going_on = VectorEnv(3, max_cycles=2, **keys), VectorEnv(3, **keys)
    for envs in (ending, going_on):
        assert not envs.reset(seed=1)[1]["adjacency"].any()
        still(envs)
    ended, infos = still(ending)[4], still(going_on)[4]
    peers = going_on.sims[2].peers()
    assert len(peers) > 0
    assert_array_equal(np.argwhere(infos["adjacency"][2]), np.c_[peers.receiver, peers.sender])
    assert_array_equal(ended["final_adjacency"], infos["adjacency"])
    assert not ended["adjacency"].any()
    assert_array_equal(ended["final_state"], going_on.state())
    assert not np.array_equal(ended["final_state"], ending.state())


def test_a_mask_resets_only_its_worlds():
    envs, mask = VectorEnv(3, max_cycles=3), np.array([False, True, False])
    envs.reset(seed=0)
    before = still(envs)[0]
    seen = envs.reset(seed=7, options={"reset_mask": mask, "comm_loss_prob": 0.5})[0]
    assert_array_equal(seen[~mask], before[~mask])
    assert_array_equal(seen[1], VectorEnv(1).reset(seed=8)[0][0])
    assert [sim.config["comm_loss_prob"] for sim in envs.sims] == ["0", "0.5", "0"]
    still(envs)
    assert_array_equal(still(envs)[4]["reset"], ~mask)
    with pytest.raises(retick.InputError, match="3 booleans"):
        envs.reset(options={"reset_mask": [0, 2]})


def losses(envs):
    return [float(sim.config["comm_loss_prob"]) for sim in envs.sims]


def test_each_world_keeps_its_own_keys_through_automatic_resets():
    envs = VectorEnv(2, max_cycles=1, comm_loss_prob=np.array([0.1, 0.2]), num_agents=[2, 3])
    assert envs.reset(seed=0)[1]["faulty"].tolist() == [[False, False, True], [False] * 3]
    envs.sims[0].set(comm_loss_prob=1)
    for _ in range(3):
        still(envs)
        envs = copy.deepcopy(envs)
        assert losses(envs) == [1, 0.2]
    envs.reset()
    assert losses(envs) == [0.1, 0.2]
    envs.reset(options={"config": [{}, {"comm_loss_prob": 0.7}]})
    still(envs)
    assert losses(envs) == [0.1, 0.7]
    with pytest.raises(retick.ConfigError, match="3 values for 2 worlds"):
        envs.reset(options={"comm_loss_prob": [0, 0, 0]})


def test_an_option_is_applied_or_warned_of():
    env = parallel_env()
    env.reset(options={"comm_loss_prob": 0.9})
    assert env.sim.config["comm_loss_prob"] == "0.9"
    with pytest.warns(retick.RetickWarning, match="comm_loss_prob") as caught:
        env.reset(options={"comm_los_prob": 0.1})
    assert caught[0].filename == __file__


def test_a_copy_draws_afresh_unless_it_was_seeded():
    for seed, worlds in ((None, 3), (5, 1), (2**63, 1), (2**127, 1)):
        env = parallel_env()
        env.reset(seed=seed)
        copies = [copy.deepcopy(env) for _ in range(3)]
        assert len({c.np_random.integers(2**60) for c in copies}) == worlds
        assert len({c.reset()[0]["agent_0"].tobytes() for c in copies}) == worlds


KINDS = {
    "base": {"count": 1, "fixed": True},
    "pupil": {"count": 2},
    "drone": {"count": 1, "controller": "random"},
}


def test_only_free_kinds_learn_and_what_is_asked_for_comes_last():
    keys = {"kinds": KINDS, "dims": 2, "bound": 5, "comm_channel": "shared", "comm_range": 200}
    keys |= {"sensor_range": 50, "sensor_rays": 2, "num_peers": 3, "boundary": "open"}
    keys["obstacles"] = [{"shape": "cylinder", "x": 0, "y": 20, "radius": 1}]
    plain = VectorEnv(1, **keys)
    rich = VectorEnv(1, observe_kinds=True, observe_rssi=True, observe_sensors=True, **keys)
    assert (rich.agent_ids, rich.agent_kinds) == ((1, 2), ("pupil", "pupil"))
    for envs in (plain, rich):
        envs.reset(seed=0)
    basic, seen, sim = still(plain)[0][0, 0], still(rich)[0][0, 0], rich.sims[0]
    assert sim.get_velocities().any(axis=1).tolist() == [False, False, False, True]
    assert_array_equal(seen[: len(basic)], basic)
    kinds, rssi, rays, sensed = np.split(seen[len(basic) :], [12, 15, 17])
    peers = sim.peers()
    rows = np.flatnonzero(peers.receiver == 1)
    rows = rows[np.argsort(np.linalg.norm(peers.offset[rows], axis=1))]
    names = np.array(list(KINDS))[kinds.reshape(4, 3).argmax(axis=1)]
    assert names.tolist() == sim.get_kinds()[[1, *peers.sender[rows]]].tolist()
    assert_allclose(rssi, (peers.rssi_dbm[rows] + 100) / 50, rtol=1e-6)
    assert rays.tolist() == [1, 1]
    offsets = (sim.get_positions() - sim.get_positions()[1])[[0, 2, 1, 3], :2]
    assert_allclose(sensed.reshape(4, 5)[:, :2], offsets / 50, rtol=1e-6)
    assert sensed[4::5].tolist() == [1, 1, 0, 1]


def gaps(sim, of, to):
    """Return how many bounds each agent of some kinds is from the nearest of some others."""
    a, b = (sim.get_positions()[np.isin(sim.get_kinds(), kinds)] for kinds in (of, to))
    return np.linalg.norm(a[:, None] - b, axis=2).min(axis=1) / float(sim.config["bound"])


def tag(sim):
    gap = gaps(sim, "runner", "chaser")
    runners = gap / 10 - (gap <= 0.15)
    return [-runners.mean()] * 6 + list(runners)


REWARDS = {
    "spread": lambda sim: [-gaps(sim, "landmark", "agent").mean()] * 8,
    "tag": tag,
    "search": lambda sim: -gaps(sim, ["scout", "follower"], "target"),
}


@pytest.mark.parametrize("task", REWARDS)
def test_a_task_with_a_scene(task):
    envs = VectorEnv(20, task, num_agents=8)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).uniform(-1, 1, (3, 20, 8, 2)):
        rewards = envs.step(actions)[1]
    assert_allclose(rewards, [REWARDS[task](sim) for sim in envs.sims], rtol=1e-9)
    zoo.parallel_api_test(parallel_env(task, actions="discrete", max_cycles=10, adjacency=True))
    with pytest.raises(retick.ConfigError, match=f"{task} needs"):
        VectorEnv(1, task, kinds=KINDS)


def test_in_search_a_follower_learns_nothing_of_the_target_without_the_radio():
    envs = VectorEnv(2, "search", comm_loss_prob=1)
    envs.reset(seed=[3, 3])
    envs.sims[1].place(5, 1, 2)
    seen = still(envs)[0]
    assert envs.agent_kinds == ("scout", *["follower"] * 4)
    assert (seen[0] != seen[1]).any(axis=1).tolist() == [True] + [False] * 4
