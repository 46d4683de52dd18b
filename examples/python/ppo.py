"""PPO learns rendezvous over a lossy radio, with one policy for all agents. It needs PyTorch.

Agents do not know where they are, so they can gather only by what their radios deliver.

    python examples/python/ppo.py [--supersuit] [--out FOLDER]
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn

import retick

WORLDS, AGENTS, STEPS = 16, 6, 50
TASK: dict[str, Any] = {
    "task": "rendezvous",
    "num_agents": AGENTS,
    "max_cycles": STEPS,
    "observe_position": False,
    "dims": 2,
    "boundary": "open",
    "init_spread": 10,
    "dt": 0.3,
    "comm_range": 20,
    "comm_loss_prob": 0.2,
    "comm_latency_steps": 1,
    "comm_ttl_steps": 3,
}
GAMMA, LAMBDA, CLIP, REWARD_SCALE = 0.95, 0.9, 0.2, 0.01

Step = Callable[[Any], tuple[Any, ...]]
"""Takes a row of actions for each agent of each world, and returns observations and rewards."""


def with_vector_env() -> tuple[Any, Step]:
    env = retick.VectorEnv(WORLDS, **TASK)
    return env.reset(seed=0)[0], lambda actions: env.step(actions.reshape(WORLDS, AGENTS, -1))


def with_supersuit() -> tuple[Any, Step]:
    """Wrap the PettingZoo environment as CleanRL does."""
    import supersuit

    from retick.pettingzoo import parallel_env

    env = supersuit.pettingzoo_env_to_vec_env_v1(parallel_env(fixed_roster=True, **TASK))
    envs = supersuit.concat_vec_envs_v1(env, WORLDS, num_cpus=0, base_class="gymnasium")
    return envs.reset(seed=0)[0], envs.step


def rows(array: Any) -> torch.Tensor:
    return torch.as_tensor(array, dtype=torch.float32).reshape(WORLDS * AGENTS, -1)


def network(inputs: int, outputs: int) -> nn.Module:
    layers = nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    return nn.Sequential(*layers)


def train(first: Any, step: Step, updates: int) -> tuple[nn.Module, list[float]]:
    """Return the policy's mean, and the mean reward of the episodes before each update."""
    seen = rows(first)
    actor, critic = network(seen.shape[1], 2), network(seen.shape[1], 1)
    log_std = nn.Parameter(torch.full((2,), -0.5))
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters(), log_std], lr=1e-3)
    curve = []
    for update in range(updates):
        with torch.no_grad():
            rollout = []
            for _ in range(STEPS):  # One episode. The worlds reset themselves at its end.
                policy = torch.distributions.Normal(actor(seen), log_std.exp())
                action = policy.sample()
                after, reward, *_ = step(action.numpy())
                rollout.append((seen, action, policy.log_prob(action).sum(1), rows(reward)[:, 0]))
                seen = rows(after)
            states, actions, odds, rewards = map(torch.stack, zip(*rollout, strict=True))
            values = critic(states)[..., 0]
            gains = torch.zeros_like(values)  # The last step has no successor, and is left out.
            for t in reversed(range(STEPS - 1)):
                surprise = REWARD_SCALE * rewards[t] + GAMMA * values[t + 1] - values[t]
                gains[t] = surprise + GAMMA * LAMBDA * gains[t + 1]
            batch = [x[:-1].flatten(0, 1) for x in (states, actions, odds, gains, gains + values)]
        for picks in [p for _ in range(4) for p in torch.randperm(len(batch[0])).chunk(4)]:
            state, action, old, gain, target = (x[picks] for x in batch)
            new = torch.distributions.Normal(actor(state), log_std.exp()).log_prob(action).sum(1)
            ratio, gain = (new - old).exp(), (gain - gain.mean()) / (gain.std() + 1e-8)
            clipped = torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            optimizer.zero_grad()
            (0.5 * (critic(state)[:, 0] - target).square().mean() - clipped.mean()).backward()
            optimizer.step()
        curve.append(rewards.mean().item())
        if update % 10 == 0:
            print(f"update {update}: mean reward {curve[-1]:.2f}")
    return actor, curve


def evaluate(policy: Callable[[Any], Any], record: Path | None = None) -> float:
    """Return the mean reward on seeds that training never saw."""
    with retick.VectorEnv(64, history=record is not None, **TASK) as env:
        seen, total = env.reset(seed=1000)[0], 0.0
        for _ in range(STEPS):
            seen, reward, *_ = env.step(policy(seen))
            total += reward.mean() / STEPS
        if record:
            env.save(0, record, force=True)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--supersuit", action="store_true", help="use SuperSuit's vector wrappers")
    parser.add_argument("--updates", type=int, default=80)
    parser.add_argument("--out", type=Path, default=Path(), help="where the plot and episode go")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    actor, curve = train(*(with_supersuit if args.supersuit else with_vector_env)(), args.updates)

    draws = np.random.default_rng(0)
    scores = {
        "random": evaluate(lambda seen: draws.uniform(-1, 1, (*seen.shape[:2], 2))),
        "still": evaluate(lambda seen: np.zeros((*seen.shape[:2], 2))),
        "learned": evaluate(lambda s: actor(torch.as_tensor(s)).detach(), args.out / "ppo.retick"),
    }
    for name, score in scores.items():
        print(f"{name}: {score:.2f}")
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    axes.plot(np.arange(len(curve)) * WORLDS * AGENTS * STEPS / 1000, curve, label="PPO")
    axes.axhline(scores["still"], color="grey", linestyle=":", label="standing still")
    axes.axhline(scores["random"], color="grey", linestyle="--", label="random actions")
    axes.set(xlabel="thousands of agent-steps", ylabel="minus the distance to the centroid (m)")
    axes.legend()
    figure.savefig(args.out / "ppo.png")
    print(f"wrote {args.out / 'ppo.png'}; watch an episode: retick view {args.out / 'ppo.retick'}")


if __name__ == "__main__":
    main()
