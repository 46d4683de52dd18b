"""Sweeps on a real Ray cluster, a head and two worker nodes, which talks only to itself."""

import os
import threading
import time

import pytest

import retick

STUDY = {
    "steps": 20,
    "replicates": 12,
    "average_from": 10,
    "num_agents": 20,
    "bound": 8,
    "controller": "flocking",
    "fault_prob": 0,
    "comm_range": 5,
    "comm_loss_prob": [0, 0.5],
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Without this file the head asks the clouds' metadata services where it is, statistics or not.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("PYTHONPATH", os.path.dirname(os.path.dirname(retick.__file__)))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_USAGE_STATS_REPORT_URL", "none")  # It would report that they are off.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system: loopback only.
        patch.setenv("RAY_health_check_period_ms", "1000")
        from ray.cluster_utils import Cluster  # Ray reads its settings on import.

        nodes = Cluster()
        small = {"object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
        try:
            nodes.add_node(num_cpus=0, include_dashboard=False, **small)
            for _ in range(2):
                nodes.add_node(num_cpus=1, **small)
            yield nodes
        finally:
            nodes.shutdown()


def test_ray_writes_the_bytes_of_one_worker(cluster, tmp_path):
    want = retick.sweep(STUDY, tmp_path / "here", workers=1).results.read_bytes()
    summary = retick.sweep(STUDY, tmp_path / "ray", ray_address=cluster.address)
    assert summary.results.read_bytes() == want


def test_the_runs_of_a_killed_node_are_made_again(cluster, tmp_path):
    victim = next(iter(cluster.worker_nodes))
    victim_id, stuck = victim.node_id, tmp_path / "stuck"

    def steer(sim):
        sim.run(10)
        sim.step(-sim.get_velocities())
        return {"top": sim.get_positions().max()}

    def steer_or_stick(sim):
        import ray

        if ray.get_runtime_context().get_node_id() == victim_id:
            stuck.touch()
            time.sleep(600)
        while not stuck.exists():  # So that the other node cannot finish the study alone.
            time.sleep(0.05)
        return steer(sim)

    def kill():
        while not stuck.exists():
            time.sleep(0.05)
        cluster.remove_node(victim, allow_graceful=False)

    want = retick.sweep(STUDY, tmp_path / "here", steer, workers=1).results.read_bytes()
    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    summary = retick.sweep(STUDY, tmp_path / "ray", steer_or_stick, ray_address=cluster.address)
    killer.join()
    assert len(cluster.worker_nodes) == 1
    assert summary.results.read_bytes() == want
