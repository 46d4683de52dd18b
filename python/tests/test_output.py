"""The files that output_path asks for."""

import csv

import numpy as np
import pytest

import retick
from retick import Simulation

KEYS = {"num_agents": 3, "fault_prob": 0}


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_output_has_the_command_lines_bytes(cli, radio, tmp_path):
    keys = radio | {"output_frequency": 4, "output_columns": "soc,velocity"}
    with Simulation(keys, output_path=tmp_path / "ours.csv") as sim:
        sim.run(10)
    cli("run", "swarm", "--steps", 10, output_path=tmp_path / "theirs.csv", **keys)
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "theirs.csv").read_bytes()


def test_own_columns_can_be_read_without_closing(tmp_path):
    sim = Simulation(KEYS, output_path=tmp_path / "out.csv")
    sim.step(columns={"role": ["a", "b,c", "é"], "rank": [3, 1, 2], "score": np.full(3, 0.5)})
    with pytest.raises(retick.InputError, match="late"):
        sim.step(columns={"late": [1, 2, 3]})
    last = rows(tmp_path / "out.csv")[3:]
    assert [(r["role"], r["rank"], r["score"]) for r in last] == [
        ("a", "3", "0.5"),
        ("b,c", "1", "0.5"),
        ("é", "2", "0.5"),
    ]


def test_step_0_is_the_state_that_the_run_left_from(tmp_path):
    with Simulation(KEYS, output_path=tmp_path / "out.csv") as sim:
        with pytest.raises(retick.InputError):
            sim.step(np.full((3, 3), np.nan))
        sim.set_state(np.eye(3), np.zeros((3, 3)), np.ones(3), np.zeros(3), 0)
        sim.step()
    assert [r["position_x"] for r in rows(tmp_path / "out.csv")[:3]] == ["1.0", "0.0", "0.0"]
    assert [p.name for p in tmp_path.iterdir()] == ["out.csv"]


def test_runs_never_mix_or_overwrite(tmp_path):
    path = tmp_path / "out.csv"
    with Simulation(KEYS, output_path=path) as sim:
        sim.run(2)
        sim.fork().run(9)
        sim.reset(seed=1)
        sim.run(1)
    assert (len(rows(path)), len(rows(tmp_path / "out-2.csv"))) == (9, 6)
    with pytest.raises(FileExistsError, match="force=True"):
        Simulation(KEYS, output_path=path)
    Simulation(KEYS, output_path=path, force=True).close()
    assert len(rows(path)) == 3
