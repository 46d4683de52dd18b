"""Stepping and reading a world, against theory and the command line."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import retick
from retick import Simulation


def placed(positions, **keys):
    """Return still agents at those positions."""
    n = len(positions)
    sim = Simulation(num_agents=n, fault_prob=0, controller="none", **keys)
    sim.set_state(positions, np.zeros((n, 3)), np.ones(n), [0] * n, 0)
    return sim


def test_hash_and_metrics_are_the_command_lines(cli, radio):
    sim = Simulation(radio)
    sim.run(60)
    status = cli("run", "swarm", "--steps", 60, "--json", **radio)
    assert (sim.step_index, sim.hash(), sim.metrics()) == (60, status["hash"], status["metrics"])
    assert type(sim.metrics()["comm_delivered"]) is int


def test_set_is_the_command_lines_at(cli, radio):
    sim = Simulation(radio)
    sim.run(10)
    sim.set(comm_loss_prob=0.9)
    assert sim.config["comm_loss_prob"] == "0.9"
    sim.run(10)
    status = cli("run", "swarm", "--steps", 20, "--at", "10:comm_loss_prob=0.9", "--json", **radio)
    assert sim.hash() == status["hash"]


def test_another_model(cli):
    sim = Simulation(model="fish", seed=2)
    sim.run(5)
    assert sim.model == "fish"
    assert sim.hash() == cli("run", "fish", "--steps", 5, "--json", seed=2)["hash"]
    before = len(sim.agents()["agent_id"])
    quiet = sim.fork()
    sim.send("predator", 1, 1)
    sim.step()
    quiet.step()
    assert before > 0
    assert sim.hash() != quiet.hash()
    with pytest.raises(retick.InputError, match="belong to swarm"):
        sim.get_positions()


def test_an_input_that_the_world_refuses_does_not_block_it():
    sim = Simulation(model="fish")
    sim.send("food", -5, 1e6)
    with pytest.raises(retick.InputError, match="dropped"):
        sim.step()
    sim.step()
    assert sim.step_index == 1


def test_a_config_file_with_its_own_files(tmp_path, monkeypatch):
    (tmp_path / "start.csv").write_text("x,y\n1,2\n3,4\n")
    (tmp_path / "run.cfg").write_text("init_file: start.csv\nfault_prob = 0\ndt: 2\nsteps: 7\n")
    monkeypatch.chdir(tmp_path.parent)
    sim = Simulation(f"{tmp_path.name}/run.cfg", dt=0.5)
    (tmp_path / "start.csv").unlink()
    sim.run()
    assert (sim.step_index, sim.config["dt"]) == (7, "0.5")
    sim.reset()
    assert_array_equal(sim.get_positions(), [[1, 2, 0], [3, 4, 0]])


def test_constant_acceleration_follows_semi_implicit_euler():
    sim = placed([[0, 0, 0], [1, 1, 1]], dt=0.5, boundary="open")
    push = np.array([[1.0, -2.0, 0.25], [0, 0, 0]])
    for _ in range(8):
        sim.step(push)
    assert_array_equal(sim.get_velocities(), 4 * push)
    assert_array_equal(sim.get_positions(), [[0, 0, 0], [1, 1, 1]] + push * 0.25 * (8 * 9 / 2))


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.tolist(),
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.int8),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(object),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: dict(enumerate(a.tolist())),
        lambda a: {np.int32(i): a[i] for i in reversed(range(len(a))) if a[i].any()},
    ],
)
def test_every_form_of_actions_is_the_same_step(form, radio):
    actions = np.random.default_rng(0).integers(-1, 2, (40, 3)).astype(float)
    actions[7] = 0
    plain, other = Simulation(radio), Simulation(radio)
    plain.step(actions)
    other.step(form(actions))
    assert other.hash() == plain.hash()


def test_arrays_are_the_callers_to_keep(radio):
    sim = Simulation(radio)
    sim.run(5)
    arrays = [sim.get_positions(), sim.get_energies(), sim.get_faulty(), sim.peers().offset]
    copies, before = [a.copy() for a in arrays], sim.hash()
    twin = sim.fork()
    for array in (twin.get_positions(), twin.get_velocities(), twin.peers().position):
        array[:] = 7
    assert twin.hash() == before
    sim.run(5)
    sim.close()
    for array, copy in zip(arrays, copies, strict=True):
        assert_array_equal(array, copy)


def test_peers_are_what_was_sent_a_latency_ago():
    sim = placed(
        [[-99, 0, 0], [99, 0, 0], [0, 0, 0]],
        comm_range=10,
        comm_latency_steps=2,
        comm_message_size=2,
    )
    assert len(sim.peers()) == 0
    assert sim.peers().message.shape == (0, 2)
    sim.step({0: [0, 1, 0]}, messages=[[1, 2], [3, 4], [5, 6]])
    assert sim.comm_edges().tolist() == [[0, 1], [1, 0]]
    sim.step({}, messages={0: [8, 9]})
    sim.step({})
    peers = sim.peers()
    assert (peers.receiver.tolist(), peers.sender.tolist()) == ([0, 1], [1, 0])
    assert peers.age.tolist() == [2, 2]
    assert peers.position.tolist() == [[99, 0, 0], [-99, 1, 0]]
    assert_allclose(peers.offset, [[-2, -3, 0], [2, 1, 0]])
    assert peers.velocity.tolist() == [[0, 0, 0], [0, 1, 0]]
    assert peers.message.tolist() == [[3, 4], [1, 2]]


def test_a_numpy_controller_matches_the_built_in_one(radio):
    keys = radio | {"controller": "rendezvous", "collision_radius": 0}
    ours, theirs = Simulation(keys), Simulation(keys)
    for _ in range(30):
        peers, pull = ours.peers(), np.zeros((40, 3))
        np.add.at(pull, peers.receiver, peers.offset)
        pull /= np.maximum(np.bincount(peers.receiver, minlength=40), 1)[:, None]
        ours.step(0.05 * pull - 0.5 * ours.get_velocities())
    theirs.run(30)
    assert_allclose(ours.get_positions(), theirs.get_positions(), atol=1e-9)


def test_reset_restores_every_generator_and_keeps_a_new_seed(radio):
    sim = Simulation(radio)
    sim.run(20)
    first = sim.hash()
    sim.set(comm_loss_prob=1)
    sim.step()
    sim.reset()
    sim.run(20)
    assert sim.hash() == first
    sim.reset(seed=8, comm_seed=9)
    sim.reset()
    assert sim.hash() == Simulation(radio, seed=8, comm_seed=9).hash()


def test_state_and_generator_resume_a_run_with_no_radio():
    keys = {"num_agents": 20, "fault_prob": 0.01, "velocity_noise": 0.1, "energy_rate": 1e-4}
    sim, other = Simulation(keys), Simulation(keys)
    sim.run(15)
    state = sim.get_positions(), sim.get_velocities(), sim.get_energies(), sim.get_faulty()
    other.set_state(*state, sim.step_index)
    other.set_rng_state(sim.get_rng_state())
    assert len(sim.get_rng_state().split()) == 625
    sim.run(15)
    other.run(15)
    assert (other.step_index, other.hash()) == (30, sim.hash())


def test_the_default_fault_rate_and_flat_batteries_warn_once():
    with pytest.warns(retick.RetickWarning, match="fault_prob is unset"):
        sim = Simulation()
    sim.run(3)
    with pytest.warns(retick.RetickWarning, match="flat batteries"):
        Simulation(fault_prob=0, energy_rate=10).run(50)


def test_pictures(radio):
    sim = Simulation(radio)
    picture = sim.render(size=200)
    assert picture.dtype == np.uint8
    assert (max(picture.shape[:2]), picture.shape[2]) == (200, 3)
    assert picture[0, 0].tolist() == [0x10, 0x14, 0x1C]
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 2
    assert sim._repr_png_().startswith(b"\x89PNG")
    assert "\x1b[" in sim.render("ansi")
    assert repr(sim) == "<retick.Simulation of swarm at step 0>"
