"""TorchRL's wrapper, its forked workers and its PPO loss."""

import pytest
import torch
from tensordict.nn import NormalParamExtractor, TensorDictModule
from torchrl.envs import ParallelEnv, PettingZooWrapper, check_env_specs
from torchrl.modules import MLP, ProbabilisticActor, TanhNormal
from torchrl.objectives import ClipPPOLoss, ValueEstimators

from retick.pettingzoo import parallel_env


def make(**keys):
    env = parallel_env(num_agents=4, max_cycles=25, **keys)
    return PettingZooWrapper(env, use_mask=True, return_state=True, done_on_any=False, seed=0)


@pytest.mark.parametrize("fault_prob", [0, 0.05])
def test_specs_hold(fault_prob):
    env = make(fault_prob=fault_prob, comm_message_size=2)
    check_env_specs(env)
    episode = env.rollout(100)
    assert env.group_map == {"agent": [f"agent_{i}" for i in range(4)]}
    assert episode["next", "done"][-1]
    assert episode["next", "agent", "terminated"].any() == (fault_prob > 0)


def test_forked_workers_play_the_episodes_of_the_parent():
    push = TensorDictModule(
        lambda s: -s[..., :3], [("agent", "observation")], [("agent", "action")]
    )
    alone = make()
    alone.set_seed(5)
    wanted = alone.rollout(10, push)["next", "agent", "reward"]
    workers = ParallelEnv(2, make, mp_start_method="fork")
    try:
        workers.set_seed(5)
        assert torch.equal(workers.rollout(10, push)[0]["next", "agent", "reward"], wanted)
    finally:
        workers.close()


def test_ppo_fits_a_rollout_in_which_agents_fail():
    torch.manual_seed(0)
    env = make(fault_prob=0.02, bound=2, dt=0.1)
    size = env.observation_spec["agent", "observation"].shape[-1]
    seen, shape = [("agent", "observation")], [("agent", "loc"), ("agent", "scale")]
    actor = ProbabilisticActor(
        TensorDictModule(
            torch.nn.Sequential(MLP(size, 6, num_cells=[32]), NormalParamExtractor()), seen, shape
        ),
        in_keys=shape,
        out_keys=[env.action_key],
        distribution_class=TanhNormal,
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(size, 1, num_cells=[32]), seen, [("agent", "value")])
    loss = ClipPPOLoss(actor, critic, entropy_bonus=False)
    loss.set_keys(
        action=env.action_key,
        reward=env.reward_key,
        value=("agent", "value"),
        done=("agent", "done"),
        terminated=("agent", "terminated"),
    )
    loss.make_value_estimator(ValueEstimators.GAE, gamma=0.9, lmbda=0.9)
    with torch.no_grad():
        data = env.rollout(200, actor, break_when_any_done=False)
        loss.value_estimator(data)
    optimizer, totals = torch.optim.Adam(loss.parameters(), lr=3e-3), []
    for _ in range(30):
        parts = loss(data)
        total = parts["loss_objective"] + parts["loss_critic"]
        optimizer.zero_grad()
        total.backward()
        optimizer.step()
        totals.append(total.item())
    assert data["next", "agent", "terminated"].any()
    assert totals[-1] < totals[0]
