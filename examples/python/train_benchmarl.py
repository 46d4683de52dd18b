"""BenchMARL's MAPPO or QMIX on one of Retick's tasks. It needs BenchMARL.

python examples/python/train_benchmarl.py [mappo|qmix] [--task spread] [--frames N] [--out FOLDER]
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from benchmarl.algorithms import MappoConfig, QmixConfig
from benchmarl.environments import TaskClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from torchrl.data import Composite
from torchrl.envs import ExplorationType, set_exploration_type

from retick.torchrl import SwarmEnv


class RetickTask(TaskClass):  # type: ignore[misc]
    """BenchMARL's view of a task: ``RetickTask("spread", {"num_agents": 4})``."""

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], SwarmEnv]:
        options = self.config | {"actions": "continuous" if continuous_actions else "discrete"}
        return partial(SwarmEnv, num_envs, self.name, seed=seed, device=device, **options)

    def supports_continuous_actions(self) -> bool:
        return True

    def supports_discrete_actions(self) -> bool:
        return True

    def has_render(self, env: SwarmEnv) -> bool:
        return True

    def max_steps(self, env: SwarmEnv) -> int:
        return env.envs.max_cycles

    def group_map(self, env: SwarmEnv) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: SwarmEnv) -> Any:
        spec = env.full_observation_spec_unbatched.clone()
        del spec["state"]
        for group in env.group_map:
            del spec[group, "mask"]
        return spec

    def state_spec(self, env: SwarmEnv) -> Any:
        return Composite(state=env.full_observation_spec_unbatched["state"])

    def action_spec(self, env: SwarmEnv) -> Any:
        return env.full_action_spec_unbatched

    def info_spec(self, env: SwarmEnv) -> None:
        return None

    def action_mask_spec(self, env: SwarmEnv) -> None:
        return None

    @staticmethod
    def env_name() -> str:
        return "retick"


def settings(frames: int, out: Path) -> Any:
    """Return BenchMARL's defaults, scaled down to minutes on one core."""
    config = ExperimentConfig.get_from_yaml()
    config.max_n_frames, config.lr, config.gamma = frames, 2e-3, 0.9
    config.prefer_continuous_actions = False
    config.on_policy_n_envs_per_worker = config.off_policy_n_envs_per_worker = 100
    config.on_policy_collected_frames_per_batch = 5000
    config.off_policy_collected_frames_per_batch = 5000
    config.on_policy_n_minibatch_iters, config.on_policy_minibatch_size = 6, 1000
    config.off_policy_n_optimizer_steps, config.off_policy_memory_size = 150, 100_000
    config.polyak_tau, config.off_policy_train_batch_size = 0.03, 256
    config.evaluation, config.render, config.create_json = False, False, False
    config.loggers, config.save_folder = ["csv"], str(out)
    return config


def score(experiment: Any) -> dict[str, float]:
    """Return each group's mean return on seeds that training never saw."""
    env = experiment.task.get_env_fun(128, experiment.continuous_actions, 10**9, "cpu")()
    with torch.no_grad(), set_exploration_type(ExplorationType.DETERMINISTIC):
        steps = env.rollout(env.envs.max_cycles, experiment.policy)
    return {group: steps["next", group, "reward"].sum(1).mean().item() for group in env.group_map}


def main() -> None:
    algorithms = {"mappo": MappoConfig, "qmix": QmixConfig}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=algorithms, nargs="?", default="mappo")
    parser.add_argument("--task", default="spread")
    parser.add_argument("--frames", type=int, default=300_000)
    parser.add_argument("--out", type=Path, default=Path(), help="where BenchMARL's logs go")
    args = parser.parse_args()
    torch.set_num_threads(1)
    model = MlpConfig(
        num_cells=[64, 64], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh
    )
    experiment = Experiment(
        task=RetickTask(args.task, {"max_cycles": 50}),
        algorithm_config=algorithms[args.algorithm].get_from_yaml(),
        model_config=model,
        seed=0,
        config=settings(args.frames, args.out),
    )
    before = score(experiment)
    experiment.run()
    for group, after in score(experiment).items():
        print(f"{group}: {before[group]:.2f} before, {after:.2f} after")


if __name__ == "__main__":
    main()
