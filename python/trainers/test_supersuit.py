"""SuperSuit's vector wrappers as CleanRL uses them, and PPO learning through them."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supersuit

from retick import VectorEnv
from retick.pettingzoo import parallel_env

KEYS = {"num_agents": 3, "max_cycles": 10, "fault_prob": 0.05}


@pytest.mark.parametrize("processes", [0, 2])
def test_wrapped_copies_play_what_vector_env_does(processes):
    env = supersuit.pettingzoo_env_to_vec_env_v1(parallel_env(fixed_roster=True, **KEYS))
    theirs = supersuit.concat_vec_envs_v1(env, 4, num_cpus=processes, base_class="gymnasium")
    ours, draws = VectorEnv(4, **KEYS), np.random.default_rng(0)
    try:
        seen = theirs.reset(seed=3)[0]
        worlds = [int(np.argmax([np.array_equal(s, w) for s in spawns()])) for w in seen[::3]]
        assert len(set(worlds)) > 1
        ours.reset(seed=worlds)
        for _ in range(35):
            actions = draws.uniform(-1, 1, (4, 3, 3)).astype(np.float32)
            seen, rewards, *_ = theirs.step(actions.reshape(12, 3))
            wanted = ours.step(actions)
            np.testing.assert_array_equal(seen, wanted[0].reshape(12, -1))
            np.testing.assert_array_equal(rewards, wanted[1].ravel().astype(np.float32))
    finally:
        theirs.close()


def spawns():
    """Return what agent 0 first sees under each seed, since SuperSuit picks its copies' seeds."""
    return VectorEnv(16, **KEYS).reset(seed=0)[0][:, 0]


@pytest.mark.parametrize("flags", [["--supersuit"], []])
def test_ppo_learns_rendezvous(flags, tmp_path):
    script = Path(__file__).parents[2] / "examples" / "python" / "ppo.py"
    command = [sys.executable, script, "--out", tmp_path, *flags]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    distance = {name: -float(score) for name, score in re.findall(r"(?m)^(\w+): (\S+)$", printed)}
    assert distance["learned"] < 0.5 * min(distance["random"], distance["still"])
    assert {path.name for path in tmp_path.iterdir()} == {"ppo.png", "ppo.retick"}


def test_copies_of_an_environment_that_was_reset_differ():
    env = parallel_env(fixed_roster=True, **KEYS)
    env.reset()
    envs = supersuit.concat_vec_envs_v1(
        supersuit.pettingzoo_env_to_vec_env_v1(env), 4, base_class="gymnasium"
    )
    assert len(np.unique(envs.reset()[0][::3], axis=0)) == 4


def test_frames_are_skipped():
    env = supersuit.frame_skip_v0(parallel_env(num_agents=2), 3)
    env.reset(seed=0)
    env.step({agent: np.zeros(3, np.float32) for agent in env.agents})
    assert env.unwrapped.sim.step_index == 3
