"""Code in the style of Leviathan's binding."""

import pickle

import numpy as np
import pytest

import retick
import retick.leviathan as leviathan

KEYS = {"num_agents": "3", "fault_prob": "0.0", "comm_range": "5", "dt": "0.5"}


def test_its_calls_with_its_keys_and_plain_lists():
    sim = leviathan.Simulation(KEYS | {"comm_collect_edges": "1", "seu_rate": "0.0"})
    sim.set_state([[0, 0, 0], [3, 0, 0], [50, 0, 0]], [[0, 0, 0]] * 3, [1.0] * 3, [0] * 3, 0)
    sim.step({i: [2.0, 0.0, 0.0] for i in range(3)})
    assert np.asarray(sim.get_positions())[:, 0].tolist() == [0.5, 3.5, 50.5]
    assert [(s, r) for s, r in sim.comm_edges()] == [(0, 1), (1, 0)]
    assert dict(sim.metrics())["comm_delivered"] == 2
    assert type(pickle.loads(pickle.dumps(sim))) is leviathan.Simulation


def test_no_actions_leave_the_step_to_the_controller():
    sim, ours = leviathan.Simulation(KEYS, history=True), retick.Simulation(KEYS)
    sim.step({})
    ours.step()
    assert sim.hash() == ours.hash()


@pytest.mark.parametrize("rate", ["1e-9", "often", "nan"])
def test_upsets_are_refused(rate):
    with pytest.raises(leviathan.ConfigError, match="seu_rate"):
        leviathan.Simulation(KEYS | {"seu_rate": rate})


def test_its_keys_are_unknown_to_retick():
    with pytest.raises(retick.ConfigError, match="seu_rate"):
        retick.Simulation(KEYS, seu_rate=0)
