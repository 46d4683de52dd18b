"""Many worlds in one call."""

import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from numpy.testing import assert_array_equal

import retick
from retick import VectorEnv
from retick.pettingzoo import parallel_env

KEYS = {
    "num_agents": 3,
    "max_cycles": 12,
    "fault_prob": 0.08,
    "comm_loss_prob": 0.3,
    "comm_latency_steps": 1,
    "comm_message_size": 1,
}


def height(sim):
    return sim.get_positions()[:, 2]


@pytest.mark.parametrize("task", ["rendezvous", "flocking", "coverage", height])
def test_each_world_is_the_single_environment_with_its_seed(task):
    many = VectorEnv(100, task, **KEYS)
    singles = {i: parallel_env(task, **KEYS) for i in (0, 41, 42, 99)}
    observations, _ = many.reset(seed=10)
    for i, env in singles.items():
        assert_array_equal(list(env.reset(seed=10 + i)[0].values()), observations[i])
    draws, early = np.random.default_rng(0), 0
    for _ in range(50):
        actions = draws.uniform(-2, 2, (100, 3, many.action_size))
        observations, *results, infos = many.step(actions)
        for i, env in singles.items():
            ids = [env.possible_agents.index(agent) for agent in env.agents]
            single = env.step(dict(zip(env.possible_agents, actions[i], strict=True)))
            for ours, theirs in zip([infos["final_obs"], *results], single, strict=False):
                assert_array_equal(ours[i, ids], list(theirs.values()))
                assert not np.delete(ours[i], ids, axis=0).any()
            assert infos["reset"][i] == (not env.agents)
            if not env.agents:
                early += env.sim.step_index < 12
                assert_array_equal(list(env.reset()[0].values()), observations[i])
            assert env.sim.hash() == many.sims[i].hash()
    assert early > 0
    assert_array_equal(many.state()[99], singles[99].state())


def test_workers_and_pickling_change_nothing():
    one, seven = VectorEnv(200, workers=1, **KEYS), VectorEnv(200, workers=7, **KEYS)
    one.reset(seed=list(range(5, 205)))
    seven.reset(seed=5)
    for step in range(20):
        actions = np.full((200, 3, 4), step % 3 - 1, np.float32)
        assert data_equivalence(one.step(actions), seven.step(actions), exact=True)
        if step == 8:
            seven = pickle.loads(pickle.dumps(seven))


def test_a_bad_action_steps_no_world():
    many = VectorEnv(100, num_agents=4)
    many.reset(seed=0)
    actions = np.zeros((100, 4, 3))
    actions[99, 2, 0] = np.nan
    with pytest.raises(retick.InputError, match="world 99: the action of agent 2 holds NaN"):
        many.step(actions)
    with pytest.raises(retick.InputError, match=r"\(100, 4, 3\)"):
        many.step(actions[:50])
    assert {sim.step_index for sim in many.sims} == {0}
    many.sims[3].close()
    with pytest.raises(retick.ClosedError):
        many.step(np.zeros((100, 4, 3)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**9}, "memory"),
        ({"num_envs": 2, "output_path": "out.csv"}, "output_path"),
        ({"num_envs": 2, "config": {"model": "fish"}}, "fish"),
    ],
)
def test_a_bad_config(options, cause):
    with pytest.raises(retick.ConfigError, match=cause):
        VectorEnv(**options)


def test_a_finished_episode_is_a_recording(cli, tmp_path):
    with VectorEnv(2, history=True, num_agents=3, max_cycles=5) as many:
        many.reset(seed=0)
        with pytest.raises(retick.RetickError, match="finished"):
            many.save(1, tmp_path / "a.retick")
        rewards = [many.step(np.ones((2, 3, 3)))[1] for _ in range(7)]
        many.save(1, tmp_path / "a.retick")
    cli("verify", tmp_path / "a.retick")
    status = cli("show", tmp_path / "a.retick", "--json")
    assert status["step"] == 5
    assert status["metrics"]["dispersion"] == pytest.approx(-rewards[4][1].mean())


@pytest.mark.parametrize(
    "keys",
    [
        KEYS | {"comm_ttl_steps": 3, "init_speed": 1, "energy_rate": 0.01, "comm_seed": 4},
        KEYS | {"seu_rate": 0.1, "comm_stats": True, "collision_radius": 20},
        {"task": "tag", "max_cycles": 5, "sensing_noise": 0.1},
        {"task": "search", "max_cycles": 5, "comm_fading": "rayleigh", "battery_j": 1e-5},
    ],
)
def test_a_world_that_restarts_in_place_is_a_new_one(keys):
    reused, new = VectorEnv(4, **keys), VectorEnv(4, history=True, **keys)
    for envs in (reused, new):
        envs.reset(seed=1)
    shape = (38, 4, new.num_agents, new.action_size)
    for actions in np.random.default_rng(0).uniform(-1, 1, shape):
        assert data_equivalence(reused.step(actions), new.step(actions), exact=True)
    for ours, theirs in zip(reused.sims, new.sims, strict=True):
        assert (ours.step_index, ours.config) == (theirs.step_index, theirs.config)
        assert ours.hash() == theirs.hash()
        ours.reset()
        theirs.reset()
        assert ours.hash() == theirs.hash()
