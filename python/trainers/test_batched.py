"""retick.torchrl, BenchMARL on top of it, and the study of whether talk matters."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torchrl.envs import check_env_specs

from retick import VectorEnv
from retick.torchrl import SwarmEnv

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


@pytest.mark.parametrize(
    "options",
    [
        {"task": "tag"},
        {"task": "search", "actions": "discrete", "transmit_action": True, "adjacency": True},
        {"num_agents": 3, "fault_prob": 0.2, "comm_message_size": 2},
    ],
)
def test_specs_hold(options):
    env = SwarmEnv(3, max_cycles=5, **options)
    check_env_specs(env)
    assert env.rollout(12, break_when_any_done=False)["next", "done"].sum() >= 6
    assert list(env.group_map) == (
        ["chaser", "runner"] if "tag" in options.values() else ["agents"]
    )


def test_it_plays_what_vector_env_does_across_resets():
    keys = {"num_agents": 2, "max_cycles": 8, "fault_prob": 0.2}
    env, ours = SwarmEnv(6, **keys), VectorEnv(6, **keys)
    env.set_seed(4)
    steps, seen = env.rollout(30, break_when_any_done=False), ours.reset(seed=4)[0]
    for step in steps.unbind(1):
        np.testing.assert_array_equal(step["agents", "observation"], seen)
        seen, rewards, _, truncated, infos = ours.step(step["agents", "action"].numpy())
        after = step["next"]
        np.testing.assert_array_equal(after["agents", "observation"], infos["final_obs"])
        np.testing.assert_array_equal(after["state"], infos["final_state"])
        np.testing.assert_array_equal(after["agents", "reward"][..., 0], rewards.astype("f4"))
        np.testing.assert_array_equal(after["done"][:, 0], infos["reset"])
        np.testing.assert_array_equal(after["truncated"][:, 0], truncated.any(axis=1))
    assert torch.any(steps["next", "terminated"])
    assert torch.any(steps["next", "truncated"])


def printed(script, *args):
    command = [sys.executable, EXAMPLES / script, *args]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(text)
    return text


@pytest.mark.parametrize("algorithm", ["mappo", "qmix"])
def test_benchmarl_learns_spread(algorithm, tmp_path):
    text = printed("train_benchmarl.py", algorithm, "--out", tmp_path)
    before, after = map(float, re.search(r"agents: (\S+) before, (\S+) after", text).groups())
    assert after > 0.85 * before  # Returns are negative.


def test_search_is_learned_best_with_a_working_radio(tmp_path):
    text = printed("search.py", "--out", tmp_path)
    returns = {name: float(score) for name, score in re.findall(r"(?m)^(\w+): (\S+)$", text)}
    assert returns["radio"] > 0.8 * returns["silent"]
    assert returns["radio"] > returns["congested"]
    assert (tmp_path / "search.png").exists()
