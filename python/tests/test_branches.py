"""A branch is the experiment that was asked for."""

import threading

import numpy as np
import pytest

import retick
from retick import Simulation


@pytest.fixture
def driven(radio):
    """A run that numpy drove for 40 steps, at step 10, with its hashes in ``path``."""
    sim, draws = Simulation(radio, history=True), np.random.default_rng(1)
    sim.actions, sim.path = draws.normal(size=(40, 40, 3)), [sim.hash()]
    for actions in sim.actions:
        sim.step(actions)
        sim.path.append(sim.hash())
    sim.seek(10)
    return sim


def afresh(radio, actions, **keys):
    """Return a run without a future, with those keys set after the actions."""
    sim = Simulation(radio)
    for rows in actions:
        sim.step(rows)
    sim.set(**keys)
    return sim


def test_a_changed_branch_does_not_run_on_logged_actions(driven, radio):
    branch = driven.fork()
    branch.set(comm_loss_prob=1)
    for go_on in (lambda: branch.run(30), branch.step, lambda: branch.seek(40)):
        with pytest.raises(retick.InputError, match=r"fork\(replay_actions=True\)"):
            go_on()
    assert (branch.step_index, branch.config["comm_loss_prob"]) == (10, "1")

    replayed = branch.fork("jammed", replay_actions=True)
    replayed.run(30)
    wanted = afresh(radio, driven.actions[:10], comm_loss_prob=1)
    for rows in driven.actions[10:]:
        wanted.step(rows)
    assert (replayed.branch, replayed.hash()) == ("jammed", wanted.hash())
    assert replayed.branches == {
        "main": retick.Branch("main", None, 0, 40),
        "jammed": retick.Branch("jammed", "main", 10, 40),
    }


@pytest.mark.parametrize("drop", [False, True])
def test_a_built_in_controller_takes_over(driven, radio, drop):
    keys = {} if drop else {"controller": "flocking"}
    branch, wanted = driven.fork(drop_inputs=drop), afresh(radio, driven.actions[:10], **keys)
    branch.set(**keys)
    for sim in (branch, wanted):
        sim.run(30)
    assert branch.hash() == wanted.hash() != driven.path[40]


def test_new_actions_inherit_no_message_from_the_old_future():
    sim = Simulation(num_agents=2, comm_range=500, comm_message_size=1, fault_prob=0, history=True)
    for message in (1, 99, 99):
        sim.step(np.zeros((2, 3)), np.full((2, 1), message))
    sim.seek(1)
    for _ in range(2):
        sim.step(np.ones((2, 3)))
        assert sim.peers().message.tolist() == [[1], [1]]


def test_a_fork_copies_a_subclasses_attributes(radio):
    class Mine(Simulation):
        def __init__(self):
            super().__init__(radio)
            self.memory, self.branches, self.done = np.zeros(2), ["mine"], "soon"
            self.me, self.lock = self, threading.Lock()

    sim = Mine()
    twin = sim.fork()
    twin.memory += 1
    assert (sim.memory.sum(), twin.memory.sum()) == (0, 2)
    assert (twin.branches, twin.done, twin.me, twin.lock) == (["mine"], "soon", twin, sim.lock)


def test_saving_and_loading_name_the_branch(driven, tmp_path):
    path = tmp_path / "a.retick"
    driven.set(controller="rendezvous", comm_loss_prob=1)
    with pytest.warns(retick.RetickWarning, match=r"a\.retick@branch-1"):
        driven.save(path)
    with pytest.warns(retick.RetickWarning, match=r"a\.retick@branch-1"):
        assert Simulation.load(path).hash() == driven.path[40]
    assert Simulation.load(f"{path}@main").hash() == driven.path[40]
    loaded = Simulation.load(f"{path}@branch-1")
    for sim in (driven, loaded):
        sim.run(5)
    assert (loaded.step_index, loaded.hash()) == (15, driven.hash())


def test_diff_names_the_step_and_the_agent(driven, tmp_path):
    driven.save(tmp_path / "a.retick")
    nudged = driven.actions[10].copy()
    nudged[7, 0] += 1
    branch = driven.fork()
    branch.step(nudged)
    with pytest.warns(retick.RetickWarning, match="only those in both"):
        found = retick.diff(tmp_path / "a.retick", branch)
    assert (bool(found), found.step, found.fields[0].agent) == (True, 11, 7)
    assert found.input_steps == (10,)
    assert isinstance(found.fields[0].a, float)
    assert "agent 7" in str(found)
    assert not retick.diff(driven, tmp_path / "a.retick")


def test_diff_of_two_worlds_without_history(radio):
    found = retick.diff(Simulation(radio), Simulation(radio, seed=4))
    assert (found.step, found.config) == (0, {"seed": ("3", "4")})
