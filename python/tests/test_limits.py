"""Results are counted before they are built, and no file is replaced while it is written."""

import pytest

import retick
from retick import Simulation

CROWD = {"num_agents": 1000, "comm_range": 1000, "comm_message_size": 1024, "fault_prob": 0}


def test_a_result_over_the_limit_is_refused_and_the_run_goes_on():
    sim = Simulation(CROWD, max_memory=256 << 20)
    sim.step()
    for look, cause in (
        (sim.peers, "comm_message_size"),
        (lambda: sim.render(size=8192), "size"),
    ):
        with pytest.raises(retick.ConfigError, match=f"{cause}.*max_memory"):
            look()
    sim.step()
    small = Simulation(CROWD, comm_message_size=0, max_memory=64 << 20)
    small.step()
    with pytest.raises(retick.ConfigError, match=r"table peers.*max_memory"):
        small.table("peers")


def test_an_environment_counts_its_observations():
    with pytest.raises(retick.ConfigError, match=r"num_peers.*max_memory"):
        retick.VectorEnv(8, num_agents=4000, num_peers=1024, comm_range=1, max_memory=64 << 20)


def test_force_leaves_a_file_that_is_being_written(tmp_path):
    path = tmp_path / "out.csv"
    with Simulation(fault_prob=0, output_path=path) as writer:
        writer.step()
        before = path.read_bytes()
        with pytest.raises(OSError, match="another writer"):
            Simulation(fault_prob=0).save(path, force=True)
        assert path.read_bytes() == before
    Simulation(fault_prob=0).save(path, force=True)
