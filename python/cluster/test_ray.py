"""Sweeps on a real Ray cluster, a head and two worker nodes, which talks only to itself."""

import csv
import fcntl
import os
import sys
import threading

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
        patch.setenv("RAY_raylet_start_wait_time_s", "300")  # A busy machine starts nodes slowly.
        from ray.cluster_utils import Cluster  # Ray reads its settings on import.

        nodes = Cluster()
        small = {"object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
        try:
            nodes.add_node(num_cpus=0, include_dashboard=False, **small)
            for cores in (1, 2):
                nodes.add_node(num_cpus=cores, **small)
            yield nodes
        finally:
            nodes.shutdown()


def test_ray_writes_the_bytes_of_one_worker(cluster, tmp_path):
    want = retick.sweep(STUDY, tmp_path / "here", workers=1).results.read_bytes()
    summary = retick.sweep(STUDY, tmp_path / "ray", ray_address=cluster.address)
    assert summary.results.read_bytes() == want


def test_a_started_ray_must_be_the_cluster_that_is_named(cluster, tmp_path):
    import ray

    port = int(cluster.address.rpartition(":")[2])
    with ray.init(address=cluster.address):
        with pytest.raises(retick.InputError, match="already connected"):
            retick.sweep(STUDY, tmp_path, ray_address=f"127.0.0.1:{port + 1}")
        assert retick.sweep(STUDY, tmp_path, ray_address=f"localhost:{port}").done == 24


def test_a_function_from_a_local_module_is_shipped(cluster, tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("def twice(x):\n    return 2 * x\n")
    (tmp_path / "mine.py").write_text(
        "import helper\ndef run(sim, k):\n    return {'y': helper.twice(k)}\n"
    )
    with monkeypatch.context() as patch:  # Ray would pass the path on to workers on this machine.
        patch.syspath_prepend(tmp_path)
        import mine
    (tmp_path / "helper.py").unlink()
    (tmp_path / "mine.py").unlink()
    keys, params = {"steps": 1, "fault_prob": 0}, {"k": [20, 21]}
    done = retick.sweep(keys, tmp_path / "a", mine.run, params=params, ray_address=cluster.address)
    del sys.modules["mine"], sys.modules["helper"]
    assert done.failed == 0
    assert ",42," in done.results.read_text()


def test_the_tasks_of_a_node_share_max_memory(cluster, tmp_path):
    def claim(sim):
        import ray

        return {"cores": ray.get_runtime_context().get_assigned_resources()["CPU"]}

    keys = {"steps": 1, "replicates": 4, "num_agents": 100_000, "fault_prob": 0}
    fits = 1 << 20
    while True:  # It ends between the need of one world and of two.
        try:
            retick.Simulation(num_agents=100_000, fault_prob=0, max_memory=fits).close()
            break
        except retick.RetickError:
            fits = fits * 3 // 2
    for limit, cores in ((fits, "2.0"), (4 * fits, "1.0")):
        out = tmp_path / str(limit)
        done = retick.sweep(keys, out, claim, max_memory=limit, ray_address=cluster.address)
        assert done.failed == 0
        with done.results.open() as file:
            assert [row["cores"] for row in csv.DictReader(file)] == [cores] * 4


def test_the_runs_of_a_killed_node_are_made_again(cluster, tmp_path):
    victim = next(iter(cluster.worker_nodes))
    victim_id, stuck, gate = victim.node_id, tmp_path / "stuck", tmp_path / "gate"
    os.mkfifo(stuck)

    def steer(sim):
        sim.run(10)
        sim.step(-sim.get_velocities())
        return {"top": sim.get_positions().max()}

    def steer_or_stick(sim):
        import ray

        if ray.get_runtime_context().get_node_id() == victim_id:
            stuck.write_text("")
            threading.Event().wait()
        with gate.open() as file:  # So that the other node cannot finish the study alone.
            fcntl.flock(file, fcntl.LOCK_SH)
        return steer(sim)

    def kill():
        with closed:
            stuck.read_text()
            cluster.remove_node(victim, allow_graceful=False)

    want = retick.sweep(STUDY, tmp_path / "here", steer, workers=1).results.read_bytes()
    closed = gate.open("w")
    fcntl.flock(closed, fcntl.LOCK_EX)
    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    summary = retick.sweep(STUDY, tmp_path / "ray", steer_or_stick, ray_address=cluster.address)
    killer.join()
    assert len(cluster.worker_nodes) == 1
    assert summary.results.read_bytes() == want
