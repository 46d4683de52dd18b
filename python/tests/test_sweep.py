import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import retick


@pytest.fixture
def study(radio):
    return radio | {"steps": 20, "replicates": 3, "average_from": 10, "comm_loss_prob": [0, 0.5]}


def rows(summary):
    with open(summary.results, newline="") as file:
        return list(csv.DictReader(file))


def brake(sim):
    for _ in range(int(sim.config["steps"])):
        sim.step(-sim.get_velocities())
    return {"speed": np.linalg.norm(sim.get_velocities(), axis=1).mean(), "note": "=ok"}


def test_the_command_and_python_write_the_same_bytes(study, tmp_path, cli):
    (tmp_path / "s.sweep").write_text(json.dumps(study))
    cli("sweep", tmp_path / "s.sweep", "--out", tmp_path / "command")
    want = (tmp_path / "command/results.csv").read_bytes()
    ways = {
        "file": (tmp_path / "s.sweep", None, 0),
        "array": (study | {"comm_loss_prob": np.linspace(0, 0.5, 2)}, None, 1),
        "here": (study, lambda sim: sim.run(), 1),
        "processes": (study, lambda sim: None, 3),
    }
    for name, (keys, run, workers) in ways.items():
        summary = retick.sweep(keys, tmp_path / name, run, workers=workers)
        assert (summary.runs, summary.done, summary.failed) == (6, 6, 0)
        assert summary.results.read_bytes() == want, name

    assert retick.sweep(study, tmp_path / "a", shard="1/2").results is None
    merged = retick.sweep(study, tmp_path / "b", shard="2/2", merge=[tmp_path / "a"])
    assert merged.results.read_bytes() == want


def test_a_function_drives_runs_and_adds_columns(tmp_path, cli):
    study = {"steps": 4, "dt": [0.5, 0.25], "init_speed": 2, "fault_prob": 0, "average_from": 3}
    table = rows(retick.sweep(study, tmp_path, brake))
    for row in table:
        speeds = 2 * (1 - float(row["dt"])) ** np.arange(5)
        assert float(row["speed"]) == pytest.approx(speeds[4])
        assert float(row["mean_kinetic_energy"]) == pytest.approx(np.mean(10 * speeds[3:] ** 2 / 2))
        assert row["note"] == "'=ok"

    sim = retick.rerun(tmp_path, 1, brake, record=tmp_path / "1.retick")
    assert sim.hash() == table[1]["hash"] == cli("show", tmp_path / "1.retick", "--json")["hash"]
    with pytest.raises(retick.SimulationError, match="gave the hash"):
        retick.rerun(tmp_path, 1, lambda sim: sim.run(2))
    with pytest.raises(retick.InputError, match="a function drove"):
        retick.rerun(tmp_path, 1)


def test_a_failed_run_is_a_row_until_it_is_retried(tmp_path):
    def fragile(sim):
        sim.run(2)
        return [{"x": 1}, {"x": np.float32(0.5)}, {"hash": 1}, {"x": []}][int(sim.config["seed"])]

    study = {"steps": 5, "seed": range(5), "fault_prob": 0}
    with pytest.warns(retick.RetickWarning, match="3 of 5 runs failed"):
        table = rows(retick.sweep(study, tmp_path, fragile))
    assert [row["x"] for row in table] == ["1.0", "0.5", "", "", ""]
    assert 'already have a column "hash"' in table[2]["error"]
    assert "must be a number or text" in table[3]["error"]
    assert (table[4]["error"], table[4]["step"]) == ("IndexError: list index out of range", "2")

    table = rows(retick.sweep(study, tmp_path, lambda sim: {"x": 7}, retry_failed=True))
    assert [row["x"] for row in table] == ["1.0", "0.5", "7.0", "7.0", "7.0"]


def test_a_bad_or_changed_study_is_refused(study, tmp_path):
    with pytest.raises(retick.ConfigError, match="comm_loss_prob: 2 is out of range"):
        retick.sweep(study | {"comm_loss_prob": (0, 2)}, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    retick.sweep(study, tmp_path)
    with pytest.raises(retick.ConfigError, match="steps was 20 and is now 21"):
        retick.sweep(study | {"steps": 21}, tmp_path)
    with pytest.raises(retick.ConfigError, match="the driver"):
        retick.sweep(study, tmp_path, brake)


# A worker that reaches run 100 says so, and waits for ever. By then the first runs are kept.
STUCK = """
import os, sys, threading, retick
def run(sim):
    if sys.argv[1] == "stick" and int(sim.config["seed"]) >= 100:
        os.write(1, b"stuck\\n")
        threading.Event().wait()
    elif sys.argv[1] == "count":
        os.write(1, b"call\\n")
retick.sweep({"steps": 1, "replicates": 200, "fault_prob": 0}, "out", run, workers=2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the script's function is not importable")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_worker_and_resumes(tmp_path, stop):
    env = os.environ | {"PYTHONPATH": os.path.dirname(os.path.dirname(retick.__file__))}
    command, where = [sys.executable, "-c", STUCK], {"cwd": tmp_path, "env": env}
    with subprocess.Popen([*command, "stick"], stdout=subprocess.PIPE, **where) as first:
        assert first.stdout.readline() == b"stuck\n"
        first.send_signal(stop)
        first.stdout.read()  # The pipe ends only once every worker has.

    calls = subprocess.check_output([*command, "count"], **where).count(b"call")
    assert 100 <= calls < 200
    assert (tmp_path / "out/results.csv").read_text().count("\n") == 201


def test_averages_start_again_with_a_new_first_state(tmp_path):
    def launch(sim):
        sim.set_state(np.zeros((1, 3)), [[2, 0, 0]], [1], [False], 0)

    def warm_up(sim):
        launch(sim)
        sim.run(3)
        sim.reset()

    keys = {"num_agents": 1, "controller": "none", "fault_prob": 0, "steps": 4, "average_from": 0}
    for run, moving in ((launch, True), (warm_up, False)):
        (row,) = rows(retick.sweep(keys, tmp_path / run.__name__, run))
        assert (float(row["kinetic_energy"]) > 0) == moving
        assert row["mean_kinetic_energy"] == row["kinetic_energy"]


def exit_in_run_1(sim):
    if sim.config["seed"] == "1":
        os._exit(3)


def test_a_worker_that_dies_is_explained(tmp_path):
    keys = {"num_agents": 1, "fault_prob": 0, "steps": 1, "replicates": 4}
    with pytest.raises(retick.RetickError, match="worker process died"):
        retick.sweep(keys, tmp_path, exit_in_run_1, workers=2)
    assert retick.sweep(keys, tmp_path, lambda sim: None, workers=1).done == 4
