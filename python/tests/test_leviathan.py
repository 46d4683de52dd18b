"""Code in the style of Leviathan's binding."""

import pickle
import sys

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


def test_install_gives_the_module_with_its_boundary(monkeypatch):
    for name in ("leviathan", "leviathan_env"):
        monkeypatch.setitem(sys.modules, name, None)
    leviathan.install()
    from leviathan import Simulation
    from leviathan_env import LeviathanEnv

    sim = Simulation(KEYS | {"bound": "10"})
    sim.set_state([[9, 0, 0]] * 3, [[6, 0, 0]] * 3, [1.0] * 3, [0] * 3, 0)
    sim.step({0: [0, 0, 0]})
    assert sim.get_positions()[0].tolist() == [-10, 0, 0]
    assert sim.metrics()["seu_flips_total"] == 0
    assert pickle.loads(pickle.dumps(sim)).hash() == sim.hash()
    assert Simulation(KEYS | {"boundary": "open"}).config["boundary"] == "open"

    env = LeviathanEnv(KEYS | {"seu_rate": "1"})
    first = env.reset()
    assert env.step({1: [2, 0, 0]})["velocities"][1, 0] == pytest.approx(1, rel=0.5)
    assert env.compute_metrics()["seu_flips_total"] == 3
    assert np.array_equal(env.reset()["positions"], first["positions"])


def test_its_key_is_unknown_to_retick():
    with pytest.raises(retick.ConfigError, match="comm_collect_edges"):
        retick.Simulation(KEYS, comm_collect_edges=0)
