"""Sampled studies, checked against SALib."""

import numpy as np
import pandas as pd
import pytest
from SALib.analyze import sobol
from SALib.sample import sobol as sobol_sample

import retick

BARE = {"steps": 0, "num_agents": 1, "fault_prob": 0}
PROBLEM = {"num_vars": 3, "names": ["x1", "x2", "x3"], "bounds": [[-np.pi, np.pi]] * 3}


def ishigami(sim, x1, x2, x3):
    return {"y": np.sin(x1) + 7 * np.sin(x2) ** 2 + 0.1 * x3**4 * np.sin(x1)}


def test_the_indices_are_those_of_salib(tmp_path):
    params = dict.fromkeys(PROBLEM["names"], f"uniform({-np.pi}, {np.pi})")
    study = BARE | {"design": "sobol", "samples": 256}
    with pytest.warns(retick.RetickWarning, match="constant.*num_agents"):
        summary = retick.sweep(study, tmp_path, ishigami, params=params, workers=1)
    outputs = pd.read_csv(summary.results)["y"].to_numpy()
    theirs = sobol.analyze(PROBLEM, outputs, calc_second_order=False, num_resamples=500, seed=1)
    ours = pd.read_csv(tmp_path / "sensitivity.csv").query("metric == 'y'")
    assert list(ours["key"]) == PROBLEM["names"]
    for name in ("s1", "st"):
        np.testing.assert_allclose(ours[name], theirs[name.upper()], atol=1e-12)
        half = (ours[f"{name}_high"] - ours[f"{name}_low"]) / 2
        np.testing.assert_allclose(half, theirs[f"{name.upper()}_conf"], rtol=0.2)


def test_salibs_samples_run_as_given(tmp_path):
    points = sobol_sample.sample(PROBLEM, 8, seed=1)
    design = pd.DataFrame(points, columns=PROBLEM["names"]).assign(dt=0.5)
    table = pd.read_csv(retick.sweep(BARE | {"design": design}, tmp_path, ishigami).results)
    np.testing.assert_allclose(table[PROBLEM["names"]], points, rtol=1e-12)
    np.testing.assert_allclose(table["y"], ishigami(None, *points.T)["y"], atol=1e-12)


def test_own_parameters_are_swept_sampled_extended_and_rerun(tmp_path):
    calls = []

    def run(sim, relays: int, mode, gain, label):
        calls.append((relays, mode, gain, label))

    study = BARE | {"design": "lhs", "samples": 2}
    params = {
        "relays": "uniform(5, 6)",
        "mode": ["a", None],
        "gain": "uniform(0, 1)",
        "label": True,
    }
    retick.sweep(study, tmp_path, run, params=params, workers=1)
    assert sorted(map(repr, (call[0] for call in calls))) == ["5", "5", "6", "6"]
    assert all(0 < gain < 1 and label is True for _, _, gain, label in calls)

    more = params | {"mode": ["a", 0.5, None]}
    table = pd.read_csv(retick.sweep(study, tmp_path, run, params=more, workers=1).results)
    assert [call[1] for call in calls] == ["a", None, "a", None, 0.5, 0.5]
    retick.rerun(tmp_path, 4, run)
    assert calls[-1] == (table["relays"][4], 0.5, pytest.approx(table["gain"][4]), True)

    with pytest.raises(retick.InputError, match="relay"):
        retick.sweep(study, tmp_path, run, params={"relay": [1]})
    with pytest.raises(retick.ConfigError, match="params: relays: a range needs design"):
        retick.sweep(BARE, tmp_path / "b", run, params=params)


def test_a_driven_run_keeps_series_and_meets_its_target(tmp_path):
    def push(sim, force):
        for _ in range(4):
            sim.step([[force, 0, 0]])

    energy = (3.0 * np.arange(5)) ** 2 / 2
    target = {"step": range(5), "kinetic_energy": energy}
    study = BARE | {"steps": 4, "dt": 1, "target": target, "series": ["kinetic_energy"]}
    with pytest.warns(retick.RetickWarning, match="too few runs"):
        summary = retick.sweep(study, tmp_path, push, params={"force": [2, 3]}, workers=2)
    miss = np.sqrt(np.mean((energy * 5 / 9) ** 2)) / energy.std()
    np.testing.assert_allclose(pd.read_csv(summary.results)["distance"], [miss, 0])
    series = pd.read_parquet(tmp_path / "series.parquet")
    np.testing.assert_allclose(series.query("run == 1")["kinetic_energy"], energy)
