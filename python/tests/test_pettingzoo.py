"""The environment's protocol: PettingZoo's own tests, and what trainers rely on beyond them."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo import test as zoo

import retick
import retick.pettingzoo
from retick.pettingzoo import env as aec_env
from retick.pettingzoo import parallel_env

FAILING = {"num_agents": 6, "fault_prob": 0.03, "comm_loss_prob": 0.2, "max_cycles": 40}
VARIANTS = [
    {"task": "rendezvous"},
    {"task": "flocking", "dims": 2, "comm_message_size": 2},
    {"task": "coverage", "fixed_roster": True},
]


def sample(env, seed=0):
    draws = np.random.default_rng(seed)
    return {a: draws.uniform(-1, 1, env.action_space(a).shape) for a in env.agents}


@pytest.mark.filterwarnings(
    "error",
    "ignore:.*(infinity|all zeros)",  # Speeds have no bound, and a failed agent sees nothing.
)
@pytest.mark.parametrize("variant", VARIANTS)
def test_pettingzoos_own_tests_with_agents_failing(variant):
    keys = FAILING | variant | {"seed": 1}
    zoo.parallel_api_test(parallel_env(**keys), num_cycles=40)
    zoo.api_test(aec_env(**keys), num_cycles=40)
    zoo.parallel_seed_test(lambda: parallel_env(**FAILING, **variant))
    zoo.seed_test(lambda: aec_env(**FAILING, **variant))
    zoo.state_test(aec_env(**keys), parallel_env(**keys))


def test_pettingzoos_render_and_max_cycles_tests(capsys):
    zoo.render_test(lambda render_mode: aec_env(render_mode=render_mode, num_agents=2))
    assert "\x1b[" in capsys.readouterr().out
    zoo.max_cycles_test(retick.pettingzoo)


def test_a_failed_agent_is_terminated_once_and_absent_after():
    env = parallel_env(**FAILING)
    env.reset(seed=1)
    ended = {}
    while env.agents:
        ignored = {agent: [np.nan] * 3 for agent in ended}
        *results, infos = env.step(sample(env) | ignored)
        assert all(result.keys() == infos.keys() for result in results)
        assert not infos.keys() & ended.keys()
        for agent, terminated in results[2].items():
            assert infos[agent] == {"faulty": terminated}
            if terminated or results[3][agent]:
                ended[agent] = env.sim.step_index
    assert [ended[a] < 40 for a in env.possible_agents] == env.sim.get_faulty().tolist()
    assert min(ended.values()) < 40 == max(ended.values())


def test_a_fixed_roster_ends_all_at_once():
    env = parallel_env(**FAILING, fixed_roster=True)
    env.reset(seed=1)
    for _ in range(40):
        assert env.agents == env.possible_agents
        observations, rewards, terminated, truncated, _ = env.step(sample(env))
    failed = env.sim.get_faulty().tolist()
    assert env.agents == []
    assert list(terminated.values()) == failed == [not t for t in truncated.values()]
    assert [not o.any() for o in observations.values()] == failed
    assert [r == 0 for r in rewards.values()] == failed


@pytest.mark.parametrize("make", [parallel_env, aec_env])
def test_max_cycles_is_writable(make):
    env = make(num_agents=1)
    env.max_cycles = 2
    env.reset()
    for _ in range(2):
        env.step({} if make is parallel_env else np.zeros(3, np.float32))
    assert env.unwrapped.agents == []


def test_results_are_fresh():
    env = parallel_env(num_agents=3)
    env.reset(seed=0)
    first = env.step(sample(env))
    kept = copy.deepcopy(first)
    second = env.step(sample(env))
    assert data_equivalence(first, kept, exact=True)
    assert all(a is not b for a, b in zip(first, second, strict=True))
    assert first[4]["agent_0"] is not second[4]["agent_0"]


def episodes(env, seed):
    """Return the seeds of three episodes."""
    seeds = []
    for episode in range(3):
        env.reset(seed=None if episode else seed)
        seeds.append((env.sim.config["seed"], env.sim.config["comm_seed"]))
    return seeds


def test_resets_continue_the_seeded_sequence_with_a_radio_seed_each():
    seeds = episodes(parallel_env(), 7)
    assert seeds == episodes(parallel_env(), 7) == episodes(parallel_env(seed=7), None)
    assert seeds[0][0] == "7"
    assert len({seed for pair in seeds + episodes(parallel_env(), 8) for seed in pair}) == 12
    assert {radio for _, radio in episodes(parallel_env(comm_seed=4), 7)} == {"4"}
    assert episodes(parallel_env(), None) != episodes(parallel_env(), None)


def test_a_pickle_goes_on_in_mid_episode():
    env = parallel_env(**FAILING, comm_latency_steps=2)
    env.reset(seed=1)
    for _ in range(15):
        env.step(sample(env))
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(twin.step(sample(env)), env.step(sample(env)), exact=True)
    assert data_equivalence(twin.reset(), env.reset(), exact=True)


def test_a_curriculum_changes_keys_from_then_on():
    env = parallel_env(num_agents=5)
    env.reset(seed=0, options={"config": {"comm_loss_prob": 1, "num_agents": 3}, "other": 1})
    env.reset()
    observations = env.step(sample(env))[0]
    assert list(observations) == env.possible_agents[:3]
    assert not observations["agent_0"][7:].any()
    assert env.state() in env.state_space


@pytest.mark.parametrize("change", [{"dims": 2}, {"num_agents": 6}, {"comm_los": 1}, {"dt": -1}])
def test_a_bad_curriculum_changes_nothing(change):
    env, untouched = parallel_env(num_agents=5), parallel_env(num_agents=5)
    env.reset(seed=0)
    untouched.reset(seed=0)
    with pytest.raises(retick.ConfigError, match=next(iter(change))):
        env.reset(options={"config": change})
    assert env.sim.hash() == untouched.sim.hash()
    assert data_equivalence(env.reset(), untouched.reset(), exact=True)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ({"agent_0": [0, 0]}, "agent_0"),
        ({"agent_0": [0, 0, 0], "agent_1": [0, np.nan, 0]}, "agent 1 holds NaN"),
        ({"agent_2": [0, 0, 0]}, "no agent 'agent_2'"),
        (np.zeros((2, 3)), "mapping"),
    ],
)
def test_a_bad_action_changes_nothing(actions, cause):
    env = parallel_env(num_agents=2)
    env.reset()
    before = env.sim.hash()
    with pytest.raises(retick.InputError, match=cause):
        env.step(actions)
    assert env.sim.hash() == before


@pytest.mark.parametrize(
    "option",
    [
        {"task": "flock"},
        {"reward": "coverage"},
        {"steps": 500},
        {"max_memory": 1},
        {"num_peers": -1},
        {"max_acceleration": 0},
        {"coverage_cap": float("nan")},
        {"max_cycles": 0},
        {"render_mode": "svg"},
        {"num_agent": 3},
    ],
)
def test_a_bad_option(option):
    with pytest.raises(retick.ConfigError, match=next(iter(option))):
        parallel_env(**option)


def test_stepping_before_reset_and_after_close():
    env = parallel_env()
    with pytest.raises(retick.RetickError, match="reset"):
        env.step({})
    env.close()
    env.close()
    with pytest.raises(retick.ClosedError):
        env.reset()


def test_an_episode_is_a_recording(cli, tmp_path):
    env = parallel_env(**FAILING, history=True, comm_message_size=1)
    env.reset(seed=1)
    while env.agents:
        env.step(sample(env))
    env.save(tmp_path / "episode.retick")
    cli("verify", tmp_path / "episode.retick")
    assert cli("show", tmp_path / "episode.retick", "--json")["hash"] == env.sim.hash()
    with pytest.raises(retick.RetickError, match="history=True"):
        parallel_env().save(tmp_path / "none.retick")


def test_the_aec_form_has_the_world_and_saves_it(tmp_path):
    turns = retick.pettingzoo.env(num_agents=1, history=True)
    turns.reset(seed=1)
    turns.step(np.ones(3, np.float32))
    turns.save(tmp_path / "episode.retick")
    assert turns.sim.step_index == 1
    assert retick.Simulation.load(tmp_path / "episode.retick").hash() == turns.sim.hash()
