"""A user's own Go program, driven from Python."""

import gc
import json
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import retick
from retick import Simulation

FOLDER = Path(__file__).with_name("testdata") / "program"


def build(target, *flags):
    subprocess.run(["go", "build", *flags, "-o", target, "."], cwd=FOLDER, check=True)
    return target


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    gocache = subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOCACHE", gocache)
        patch.setenv("XDG_CACHE_HOME", str(cache))
        assert Simulation(program=FOLDER, model="savings").model == "savings"
    (binary,) = cache.glob("retick/programs/*/program")
    return binary


def test_it_gives_the_programs_own_hashes_and_tables(program):
    sim = Simulation(program=program, model="homing", fault_prob=0, history=True)
    sim.run(20)
    command = [program, "run", "homing", "--set=fault_prob=0", "--steps=20", "--json"]
    assert sim.hash() == json.loads(subprocess.check_output(command))["hash"]
    assert sim.get_positions()[:, 0].tolist() == sim.table()["position_x"].tolist()
    assert len(sim.render(size=32)) == 32
    assert pickle.loads(pickle.dumps(sim)).hash() == sim.fork().hash() == sim.hash()
    assert retick.diff(sim, sim.fork()).equal
    with pytest.raises(retick.ConfigError, match="not one of savings, homing"):
        Simulation(program=program, model="fish")


def test_every_table_is_reached_by_name(program):
    sim = Simulation(program=program, model="savings")
    assert sim.table("coins")["serial"].tolist() == [2**64 - 1]
    with pytest.raises(retick.InputError, match='did you mean "coins"'):
        sim.table("coin")


@pytest.mark.parametrize("history", [False, True])
def test_a_run_stops_where_the_model_is_done(program, history):
    sim = Simulation(program=program, model="savings", limit=7, history=history)
    assert not sim.done
    sim.run(100)
    assert (sim.step_index, sim.done) == (7, True)
    sim.step()
    sim.set(limit=9)
    with pytest.raises(retick.InputError, match="come to its end"):
        sim.run(100)
    if history:
        sim.seek(3)
        sim.seek(100)
    assert sim.step_index == 7


def test_an_episode_ends_where_the_model_is_done(program):
    envs = retick.VectorEnv(2, program=program, model="homing", init_spread=0, boundary="open")
    envs.reset(seed=0)
    push = np.ones((2, 3, 3)) * [[[1]], [[0]]]
    ended = [envs.step(push)[2].all(axis=1).tolist() for _ in range(5)]
    assert ended == [[False, False]] * 3 + [[True, False], [False, False]]
    assert [sim.step_index for sim in envs.sims] == [1, 5]


def test_an_edited_model_adds_nothing_to_the_old_ones_recording(program, tmp_path):
    sim = Simulation(program=program, model="savings", history=True)
    sim.run(10)
    sim.save(tmp_path / "a.retick")
    same = Simulation.load(tmp_path / "a.retick", program=program)
    same.run(5)
    assert same.metrics()["total"] == 15
    edited = build(tmp_path / "edited", "-ldflags=-X main.rate=2")
    for history in (True, False):
        with pytest.raises(retick.RecordingError, match="changed"):
            Simulation.load(tmp_path / "a.retick", program=edited, history=history).run(1)


def test_a_panic_has_its_stack_and_a_death_its_status(program):
    sim = Simulation(program=program, model="savings", history=True)
    sim.send("panic")
    with pytest.raises(retick.SimulationError, match=r"(?s)bankrupt.*main\.go"):
        sim.step()
    sim.reset()
    sim.send("exit")
    with pytest.raises(retick.RetickError, match="exit status 3"):
        sim.step()
    sim.close()
    assert Simulation(program=program, model="savings").step_index == 0


def test_what_is_no_such_program(tmp_path):
    with pytest.raises(FileNotFoundError, match="program"):
        Simulation(program=tmp_path / "missing")
    old = tmp_path / "old"
    old.write_text("#!/bin/sh\nexit 2\n")
    old.chmod(0o755)
    with pytest.raises(retick.ConfigError, match="too old"):
        Simulation(program=old)


def alive(pid):
    status = Path(f"/proc/{pid}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_no_process_outlives_its_owner(program):
    gc.collect()
    with Simulation(program=program, model="savings") as sim:
        pid = sim._handle.engine._process.pid
        assert alive(pid)
    assert not alive(pid)

    script = f"""import os, retick
sim = retick.Simulation(program={os.fspath(program)!r}, model="savings")
print(sim._handle.engine._process.pid, flush=True)
os.kill(os.getpid(), 9)"""
    # The program shares the pipe, which therefore ends only when both have.
    pid = int(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE).stdout)
    while alive(pid):
        time.sleep(0)


def test_environments_take_a_swarm_of_ones_own(program):
    ours = retick.VectorEnv(2, program=program, model="homing")
    built_in = retick.VectorEnv(2, num_agents=3, bound=20, comm_range=7)
    for envs in (ours, built_in):
        envs.reset(seed=1)
    for theirs, wanted in zip(
        *(e.step(np.ones((2, 3, 3)))[:2] for e in (ours, built_in)), strict=True
    ):
        np.testing.assert_array_equal(theirs, wanted)
    with pytest.raises(retick.ConfigError, match="swarm"):
        retick.VectorEnv(2, program=program, model="savings")
