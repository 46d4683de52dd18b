"""Memory in the timeline, the choice to send, and scenes that are given as Python's own tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import retick
from retick import Simulation


def integrate(sim, steps):
    for _ in range(steps):
        total = sim.get_memory().get("total", 0) + sim.get_positions()
        sim.step(-0.01 * total, memory={"total": total})


def test_a_controllers_memory_is_rewound_forked_and_saved(radio, cli, tmp_path):
    sim = Simulation(radio, history=True)
    assert sim.get_memory() == {}
    integrate(sim, 20)
    end = sim.hash()
    sim.save(tmp_path / "a.retick")
    cli("verify", tmp_path / "a.retick")
    assert_array_equal(
        Simulation.load(tmp_path / "a.retick").get_memory()["total"], sim.get_memory()["total"]
    )
    assert_array_equal(sim.table()["memory_total_2"], sim.get_memory()["total"][:, 2])
    sim.seek(8)
    twin = sim.fork("again", drop_inputs=True)
    integrate(twin, 12)
    assert twin.hash() == end


def test_memory_keeps_types_and_shapes(radio):
    sim = Simulation(radio)
    arrays = {"gain": np.float32(0.1), "seen": np.eye(40, dtype=bool), "count": np.arange(3)}
    sim.step(memory=arrays | {"gone": [1.0]})
    sim.step(memory={"gone": None})
    assert sim.get_memory().keys() == arrays.keys()
    for name, array in sim.get_memory().items():
        assert_array_equal(array, arrays[name], strict=True)
    for bad, cause in ((np.inf, "infinity"), (2**53 + 1, "round"), ("text", "real numbers")):
        with pytest.raises(retick.InputError, match=cause):
            sim.step(memory={"gain": bad})
    assert sim.step_index == 2


def test_a_plane_takes_pairs():
    pairs, triples, by_agent = (Simulation(num_agents=3, dims=2, fault_prob=0) for _ in range(3))
    pairs.step([[1, 2], [0, 0], [3, 4]])
    triples.step([[1, 2, 0], [0, 0, 0], [3, 4, 0]])
    by_agent.step({0: (1, 2), 2: (3, 4)})
    assert pairs.hash() == triples.hash() == by_agent.hash()
    with pytest.raises(retick.InputError, match=r"\(3, 3\), not \(3, 2\)"):
        Simulation(num_agents=3, fault_prob=0).step(np.zeros((3, 2)))


@pytest.mark.parametrize("channel", ["links", "shared"])
def test_silence_holds_for_one_step(channel):
    sim = Simulation(num_agents=3, bound=5, comm_range=200, comm_channel=channel, fault_prob=0)
    sim.step(transmit=np.array([False, True, False]))
    peers, links = sim.peers(), pd.DataFrame(sim.table("links"))
    assert peers.sender.tolist() == links.sender.tolist() == [1, 1]
    if channel == "shared":
        assert peers.rssi_dbm == pytest.approx(-46.68 - 30 * np.log10(links.distance), abs=1e-4)
    sim.step(transmit={0: 0})
    assert set(sim.peers().sender) == {1, 2}
    sim.step()
    assert len(sim.peers()) == 6
    with pytest.raises(retick.InputError, match=r"\(3,\), not \(2,\)"):
        sim.step(transmit=[1, 1])


COLUMNS = {"kind": ["base", "scout"], "count": [1, 2], "fixed": [True, None]}


@pytest.mark.parametrize(
    "kinds",
    [
        COLUMNS,
        {"base": {"count": 1, "fixed": True}, "scout": {"count": 2}},
        [{"kind": "base", "count": 1, "fixed": 1}, {"kind": "scout", "count": 2}],
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("kind"),
        pl.DataFrame(COLUMNS),
    ],
)
def test_a_table_is_the_file(kinds, tmp_path):
    (tmp_path / "kinds.csv").write_text("kind,count,fixed\nbase,1,1\nscout,2,\n")
    ours, filed = (Simulation(kinds=k, fault_prob=0) for k in (kinds, tmp_path / "kinds.csv"))
    for sim in (ours, filed):
        sim.set(**{"scout.speed_limit": 0.5})
        sim.run(3)
    assert ours.fork().hash() == filed.hash()
    assert ours.get_kinds().tolist() == ours.table()["kind"].tolist() == ["base", "scout", "scout"]


def test_sensors_walls_and_events():
    wall = {"shape": ["box"], "x": [0], "y": [0], "size_x": [2], "size_y": [10]}
    keys = {"num_agents": 3, "dims": 2, "controller": "none", "sensor_range": 20, "sensor_rays": 2}
    sim = Simulation(keys, obstacles=wall, fault_prob=0, history=True)
    for agent, x in enumerate((-9, -5, 5)):
        sim.place(agent, x, 0)
    sim.step()
    sensed = sim.sensed()
    assert (sensed.other.tolist(), sensed.offset[:, 0].tolist()) == ([1, 0], [4, -4])
    assert sim.get_rays().tolist() == [[8, 20], [4, 20], [20, 4]]
    sim.fail(1)
    sim.step()
    assert sim.get_faulty().tolist() == [False, True, False]
    sim.seek(1)
    assert not sim.get_faulty().any()
    with pytest.raises(retick.InputError, match="no agent 3"):
        sim.fail(3)
