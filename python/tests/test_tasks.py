"""Actions, observations and rewards, against numpy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import retick
from retick import Simulation
from retick.pettingzoo import parallel_env

KEYS = {
    "num_agents": 12,
    "bound": 10,
    "dt": 0.25,
    "init_speed": 1,
    "comm_range": 9,
    "comm_loss_prob": 0.3,
    "comm_latency_steps": 1,
    "comm_ttl_steps": 3,
    "fault_prob": 0.02,
    "fixed_roster": True,
}


def play(env, steps, seed=0):
    """Return the last step's observations and rewards as arrays."""
    env.reset(seed=seed)
    draws = np.random.default_rng(seed)
    for _ in range(steps):
        actions = {a: draws.uniform(-1, 1, env.action_space(a).shape) for a in env.agents}
        observations, rewards, *_ = env.step(actions)
    return np.array(list(observations.values())), np.array(list(rewards.values()))


def test_an_action_is_clipped_scaled_and_carries_the_message():
    keys = {"num_agents": 2, "dims": 2, "comm_message_size": 1, "comm_range": 500}
    env = parallel_env(max_acceleration=3, **keys)
    env.reset(seed=4)
    seen = env.step({"agent_0": [5, -0.5, -2], "agent_1": [0, 0, 0.25]})[0]
    sim = Simulation(keys, fault_prob=0, seed=4, comm_seed=env.sim.config["comm_seed"])
    sim.step([[3, -1.5, 0], [0, 0, 0]], [[-1], [0.25]])
    assert env.sim.hash() == sim.hash()
    assert (seen["agent_0"][10], seen["agent_1"][10]) == (0.25, -1)


@pytest.mark.parametrize(("dims", "position"), [(3, True), (2, False)])
def test_an_observation_is_own_state_and_the_nearest_delivered_peers(dims, position):
    keys = {"dims": dims, "observe_position": position, "comm_message_size": 2}
    env = parallel_env(num_peers=3, max_acceleration=4, **KEYS, **keys)
    observations, _ = play(env, 15)
    sim, speed = env.sim, np.sqrt(9 * 4)
    peers, velocity = sim.peers(), sim.get_velocities()
    assert np.bincount(peers.receiver).max() > 3
    for agent in np.flatnonzero(~sim.get_faulty()):
        own = [sim.get_positions()[agent, :dims] / 10 * position, velocity[agent, :dims] / speed]
        wanted = [*own, [sim.get_energies()[agent]]]
        rows = np.flatnonzero(peers.receiver == agent)
        for row in sorted(rows, key=lambda row: np.linalg.norm(peers.offset[row]))[:3]:
            wanted += [
                peers.offset[row, :dims] / 9,
                (peers.velocity[row] - velocity[agent])[:dims] / speed,
                [peers.age[row] * 0.25 / np.sqrt(9 / 4), *peers.message[row], 1],
            ]
        wanted = np.concatenate(wanted)
        assert_allclose(observations[agent, : len(wanted)], wanted, rtol=1e-6)
        assert not observations[agent, len(wanted) :].any()


@pytest.mark.parametrize("boundary", ["periodic", "reflect"])
@pytest.mark.parametrize("task", ["rendezvous", "flocking", "coverage"])
def test_rewards(task, boundary):
    env = parallel_env(task, boundary=boundary, coverage_cap=6, **KEYS)
    _, rewards = play(env, 15)
    working = ~env.sim.get_faulty()
    position, velocity = env.sim.get_positions()[working], env.sim.get_velocities()[working]

    def length(offset):
        return np.linalg.norm(
            (offset + 10) % 20 - 10 if boundary == "periodic" else offset, axis=-1
        )

    centre = position.mean(axis=0)
    if boundary == "periodic":
        centre = np.angle(np.exp(1j * np.pi * position / 10).sum(axis=0)) * 10 / np.pi
    heading = velocity / np.linalg.norm(velocity, axis=1, keepdims=True)
    wanted = {
        "rendezvous": -length(position - centre),
        "flocking": heading @ heading.sum(axis=0) / np.linalg.norm(heading.sum(axis=0)),
        "coverage": np.minimum(np.sort(length(position[:, None] - position))[:, 1], 6),
    }
    assert_allclose(rewards[working], wanted[task], rtol=1e-9)
    assert 0 < working.sum() < 12
    assert not rewards[~working].any()


def test_a_reward_of_ones_own():
    env = parallel_env(lambda sim: sim.get_positions()[:, 2], **KEYS)
    _, rewards = play(env, 15)
    assert_array_equal(rewards, np.where(env.sim.get_faulty(), 0, env.sim.get_positions()[:, 2]))
    for bad, cause in (([1, 2], "shape"), (np.full(12, np.nan), "NaN")):
        with pytest.raises(retick.SimulationError, match=cause):
            play(parallel_env(lambda _, bad=bad: bad, **KEYS), 1)


def hidden_moves(seed, mode):
    """Fly one agent differently in two random worlds, and compare what the others see.

    Returns, for each agent and step in which no bundle of the mover was delivered to it in either
    world, whether its two observations were equal. Deliveries come from the edges, not the views.
    """
    draws = np.random.default_rng(seed)
    n, latency, ttl = (int(draws.integers(*limits)) for limits in ((3, 10), (0, 4), (1, 4)))
    keys = KEYS | {
        "num_agents": n,
        "dims": draws.choice([2, 3]),
        "boundary": draws.choice(["periodic", "reflect", "open"]),
        "comm_mode": mode,
        "comm_range": draws.uniform(5, 25),
        "comm_loss_prob": draws.uniform(0.2, 0.9),
        "comm_latency_steps": latency,
        "comm_ttl_steps": ttl,
        "comm_period_steps": draws.integers(1, 3),
        "comm_message_size": draws.integers(0, 3),
        "num_peers": draws.integers(1, 6),
        "max_acceleration": 20,
    }
    envs, mover = [parallel_env(**keys), parallel_env(**keys)], int(draws.integers(n))
    for env in envs:
        env.reset(seed=seed)
    heard, same = [], []
    for step in range(12):
        shape = envs[0].action_space("agent_0").shape
        actions = {agent: draws.uniform(-1, 1, shape) for agent in envs[0].agents}
        one = envs[0].step(actions)[0]
        other = envs[1].step(actions | {f"agent_{mover}": draws.uniform(-1, 1, shape)})[0]
        heard.append({to for env in envs for sender, to in env.sim.comm_edges() if sender == mover})
        held = heard[max(step - latency - ttl + 1, 0) : max(step - latency + 1, 0)]
        for agent in set(range(n)) - set().union({mover}, *held):
            same.append(np.array_equal(one[f"agent_{agent}"], other[f"agent_{agent}"]))
    return same


def test_the_gate_hides_an_agent_whose_bundles_were_not_delivered():
    same = [result for seed in range(60) for result in hidden_moves(seed, "gate")]
    assert len(same) > 1000
    assert all(same)


def test_that_property_fails_without_the_gate():
    assert not all(result for seed in range(10) for result in hidden_moves(seed, "meter"))
