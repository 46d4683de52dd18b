"""Tables between the engine and the tools that people use, each at its defaults."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import retick

READERS = {
    "pandas": pd.read_csv,
    "polars": pl.read_csv,
    "duckdb": lambda path: duckdb.read_csv(str(path)).df(),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_floats_that_start_whole_read_as_floats(read, tmp_path):
    agents = 25_000  # More rows than any of them looks at to guess a type.
    path = tmp_path / "out.csv"
    with retick.Simulation(num_agents=agents, dt=0.1, fault_prob=0, output_path=path) as sim:
        sim.run(2)
    assert np.asarray(read(path)["timestamp"])[::agents].tolist() == [0, 0.1, 0.2]

    def extremes(sim):
        return {"edge": [0.0, np.inf, -np.inf, np.nan, 1e-5, 1e300][int(sim.config["seed"]) % 6]}

    study = {"steps": 0, "num_agents": 1, "fault_prob": 0, "dt": [1, 0.5], "replicates": 102}
    table = read(retick.sweep(study, tmp_path / "study", extremes, workers=1).results)
    assert np.asarray(table["dt"])[[0, -1]].tolist() == [1, 0.5]
    want = [0, np.inf, -np.inf, np.nan, 1e-5, 1e300]
    np.testing.assert_array_equal(np.asarray(table["edge"], float)[:6], want)


FRAME = pd.DataFrame(
    {
        "id": np.array([0, 1, 2], np.uint32),
        "mass": [1, None, 3],
        "x": [1.5, -2.25, 1e-5],
        "y": [10, 20, 30],
        "note": ["a b", 'c, "d"', None],
        "vx": [0.5, 0, 1],
        "faulty": [False, True, False],
    }
)
POLARS = pl.from_pandas(FRAME)
WRITERS = {
    "index": FRAME.to_csv,
    "spaces": lambda path: FRAME.to_csv(path, sep=" ", index=False),
    "spaces and index": lambda path: FRAME.to_csv(path, sep=" "),
    "tabs": lambda path: FRAME.to_csv(path, sep="\t", na_rep="NA"),
    "european": lambda path: FRAME.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "quoted": lambda path: FRAME.to_csv(path, quoting=1, encoding="utf-16", float_format="%.3e"),
    "aligned": lambda path: FRAME.drop(columns="note").to_string(path, index=False),
    "parquet": FRAME.to_parquet,
    "reversed": lambda path: FRAME.drop(columns="id").rename_axis("id")[::-1].to_parquet(path),
    "indexed": lambda path: FRAME.set_index("id").to_parquet(path, compression="gzip"),
    "polars": POLARS.write_csv,
    "polars spaces": lambda path: POLARS.write_csv(path, separator=" ", include_bom=True),
    "polars parquet": POLARS.write_parquet,
    "duckdb": lambda path: duckdb.from_df(FRAME).write_parquet(str(path)),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_what_they_write_starts_a_run(write, tmp_path):
    write(tmp_path / "start")
    with retick.Simulation(init_file=tmp_path / "start", fault_prob=0) as sim:
        agents = sim.table("agents")
    assert agents["position_x"].tolist() == [1.5, -2.25, 1e-5]
    assert agents["velocity_x"][[0, 2]].tolist() == [0.5, 1]
    assert agents["faulty"].tolist() == [0, 1, 0]
