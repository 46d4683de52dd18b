"""RLlib's PPO, with an environment runner in another process."""

import math

import pytest
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env

from retick.pettingzoo import parallel_env


@pytest.mark.usefixtures("local_ray")
def test_ppo_trains_while_agents_fail():
    register_env("swarm", lambda keys: ParallelPettingZooEnv(parallel_env(**keys)))
    config = (
        PPOConfig()
        .environment("swarm", env_config={"num_agents": 4, "max_cycles": 25, "fault_prob": 0.02})
        .env_runners(num_env_runners=1, sample_timeout_s=600)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .training(train_batch_size_per_learner=300, minibatch_size=128, num_epochs=2)
    )
    trainer = config.build_algo()
    result = [trainer.train() for _ in range(2)][-1]
    trainer.stop()
    sampled = result["env_runners"]
    assert sampled["num_env_steps_sampled_lifetime"] >= 600
    assert sampled["episode_return_mean"] < 0
    assert sum(sampled["num_agent_steps_sampled_lifetime"].values()) < 4 * 600
    assert math.isfinite(result["learners"]["shared"]["total_loss"])
