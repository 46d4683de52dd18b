"""Checkpoints, recordings, seeks and branches."""

import numpy as np
import pytest

import retick
from retick import Simulation


def steer(sim, steps):
    """Step with random actions, and return the hash of each state on the way."""
    draws, hashes = np.random.default_rng(1), [sim.hash()]
    for _ in range(steps):
        sim.step(draws.normal(size=(40, 3)))
        hashes.append(sim.hash())
    return hashes


@pytest.mark.parametrize("history", [False, True])
def test_a_checkpoint_resumes_with_bundles_in_flight_and_a_change_waiting(radio, history):
    sim = Simulation(radio, history=history)
    sim.run(20)
    sim.set(comm_loss_prob=0.7)
    assert sim.metrics()["comm_bytes_in_flight"] > 0
    other = Simulation(fault_prob=0, history=history)
    other.restore(bytearray(sim.checkpoint()))
    assert steer(other, 10) == steer(sim, 10)


def test_seek_goes_both_ways(radio):
    sim = Simulation(radio, history=True)
    hashes = steer(sim, 300)
    for step in (17, 299, 0, 256, 300):
        sim.seek(step)
        assert (sim.step_index, sim.hash()) == (step, hashes[step])


def test_seek_needs_history(radio):
    with pytest.raises(retick.RetickError, match="history=True"):
        Simulation(radio).seek(0)


def test_a_change_in_the_past_keeps_the_old_future(radio, tmp_path):
    sim = Simulation(radio, history=True)
    hashes = steer(sim, 30)
    sim.seek(10)
    sim.set(controller="rendezvous")
    sim.seek(30)
    branch, changed = sim.branch, sim.hash()
    assert branch != "main"
    assert changed != hashes[30]
    assert sim.fork().hash() == changed
    sim.seek(30, "main")
    assert sim.hash() == hashes[30]
    sim.save(tmp_path / "a.retick")
    assert Simulation.load(f"{tmp_path}/a.retick@{branch}").hash() == changed


def test_a_fork_is_independent_and_has_the_history(radio):
    sim = Simulation(radio, history=True)
    hashes = steer(sim, 12)
    twin = sim.fork()
    twin.seek(4)
    assert (twin.hash(), sim.hash()) == (hashes[4], hashes[12])


def test_recordings_pass_between_python_and_the_command(cli, radio, tmp_path):
    ours, theirs = tmp_path / "new folder" / "é@1.retick", tmp_path / "theirs.retick"
    sim = Simulation(radio, history=True)
    hashes = steer(sim, 25)
    sim.save(ours)
    cli("verify", ours)
    assert cli("show", ours, "--step", 9, "--json")["hash"] == hashes[9]
    assert Simulation.load(ours).hash() == hashes[25]

    end = cli("run", "swarm", "--steps", 30, "--record", theirs, "--json", **radio)["hash"]
    before = theirs.read_bytes()
    with Simulation.load(theirs) as loaded:
        assert loaded.hash() == end
        loaded.run(5)
        loaded.seek(0)
        assert loaded.hash() == hashes[0]
    assert theirs.read_bytes() == before
    with pytest.raises(retick.RetickError, match="history=True"):
        Simulation.load(theirs, history=False).seek(0)


def test_save_without_history_is_a_checkpoint_and_replaces_nothing(radio, tmp_path):
    sim, path = Simulation(radio), tmp_path / "a.retick"
    sim.save(path)
    sim.run(9)
    sim.set(dt=None, comm_loss_prob=1)
    with pytest.raises(FileExistsError, match="force=True"):
        sim.save(path)
    assert Simulation.load(path).step_index == 0
    sim.save(path, force=True)
    assert steer(Simulation.load(path), 5) == steer(sim, 5)
    assert [p.name for p in tmp_path.iterdir()] == ["a.retick"]


@pytest.mark.parametrize("history", [False, True])
def test_a_saved_file_holds_what_was_just_set(radio, tmp_path, history):
    sim = Simulation(radio, history=history)
    sim.run(5)
    sim.set(comm_loss_prob=1)
    sim.save(tmp_path / "a.retick")
    loaded = Simulation.load(tmp_path / "a.retick")
    for each in (sim, loaded):
        each.run(5)
    assert loaded.config["comm_loss_prob"] == "1"
    assert loaded.hash() == sim.hash()


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / "a.cfg").write_text("fault_prob: 0")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(tmp_path)
    sim = Simulation("~/a.cfg")
    sim.save("~/a.retick")
    assert Simulation.load("~/a.retick").hash() == sim.hash()
    assert list(tmp_path.iterdir()) == [home]
