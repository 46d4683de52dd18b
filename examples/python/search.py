"""Does talk matter? PPO learns ``search`` with a radio, under congestion and without one.

One scout sees the target and four followers do not. All five share one policy, and are paid minus
their distance to the target. A follower can learn where to go only from the scout's bundles.
It needs PyTorch and matplotlib.

    python examples/python/search.py [--updates N] [--out FOLDER]
"""

import argparse
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import retick

RADIOS: dict[str, dict[str, Any]] = {
    "radio": {},
    # A bundle takes 0.05 s of a 0.5 s step, and nobody listens before sending.
    "congested": {"comm_bw_kbps": 16, "comm_mac": "aloha"},
    "silent": {"comm_loss_prob": 1},
}
WORLDS, STEPS = 32, 100
GAMMA, LAMBDA, CLIP = 0.9, 0.8, 0.2


def network(inputs: int, outputs: int) -> nn.Module:
    layers = nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    return nn.Sequential(*layers)


def episode(envs: retick.VectorEnv, actor: nn.Module, seed: int) -> list[torch.Tensor]:
    """Return observations, actions, their log odds and rewards, over (steps, worlds, agents)."""
    seen, rows = torch.from_numpy(envs.reset(seed=seed)[0]), []
    for _ in range(STEPS):
        policy = Categorical(logits=actor(seen).detach(), validate_args=False)
        action = policy.sample()
        after, reward, *_ = envs.step(action.numpy())
        rows.append((seen, action, policy.log_prob(action), torch.from_numpy(reward).float()))
        seen = torch.from_numpy(after)
    return [torch.stack(column) for column in zip(*rows, strict=True)]


def train(radio: dict[str, Any], updates: int) -> list[float]:
    """Return the mean return on unseen seeds, at the start and after every tenth update."""
    torch.manual_seed(0)
    envs, unseen = (
        retick.VectorEnv(n, "search", actions="discrete", **radio) for n in (WORLDS, 128)
    )
    actor = network(envs.observation_size, envs.action_size)
    critic = network(envs.observation_size, 1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], lr=3e-3)
    curve = []
    for update in range(updates + 1):
        if update % 10 == 0:
            curve.append(episode(unseen, actor, seed=10**9)[3].sum(0).mean().item())
        seen, actions, odds, rewards = episode(envs, actor, seed=update * WORLDS)
        with torch.no_grad():
            values = critic(seen)[..., 0]
        gains = torch.zeros_like(values)  # The last step has no successor, and is left out.
        for t in reversed(range(STEPS - 1)):
            surprise = (1 - GAMMA) * rewards[t] + GAMMA * values[t + 1] - values[t]
            gains[t] = surprise + GAMMA * LAMBDA * gains[t + 1]
        batch = [x[:-1].flatten(0, 2) for x in (seen, actions, odds, gains, gains + values)]
        for picks in [p for _ in range(2) for p in torch.randperm(len(batch[0])).chunk(16)]:
            state, action, old, gain, target = (x[picks] for x in batch)
            policy = Categorical(logits=actor(state), validate_args=False)
            ratio, gain = (policy.log_prob(action) - old).exp(), (gain - gain.mean()) / gain.std()
            clipped = torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            optimizer.zero_grad()
            ((critic(state)[:, 0] - target).square().mean() - clipped.mean()).backward()
            optimizer.step()
    return curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=80)
    parser.add_argument("--out", type=Path, default=Path(), help="where the plot goes")
    args = parser.parse_args()
    torch.set_num_threads(1)
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, radio in RADIOS.items():
        curve = train(radio, args.updates)
        print(f"{name}: {curve[-1]:.1f}", flush=True)
        axes.plot(np.arange(len(curve)) * 10 * WORLDS, curve, marker="o", label=name)
    axes.set(xlabel="episodes of training", ylabel="return on 128 unseen seeds")
    axes.legend()
    figure.savefig(args.out / "search.png")


if __name__ == "__main__":
    main()
