"""Copies, threads, forks, signals and memory."""

import copy
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import retick
from retick import Simulation, VectorEnv
from retick.pettingzoo import parallel_env

# Forking beside other threads is the very thing under test.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

# Large enough for the engine to use its workers, which is what hangs in a forked child.
LARGE = {"num_agents": 20_000, "bound": 50, "comm_range": 3, "fault_prob": 0, "init_speed": 1}


def finish(sim):
    sim.run(5)
    sim.step(np.full((len(sim.get_faulty()), 3), 0.5))
    return sim.hash(), float(sim.peers().offset.sum())


def fresh(keys):
    return finish(Simulation(keys))


def in_child(method, function, *args):
    """Call a function in another process. Under fork its arguments are inherited, not pickled."""
    context = multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    child = context.Process(target=answer, args=(theirs, function, args))
    child.start()
    theirs.close()
    try:
        assert ours.poll(120), "the child hung"
        return ours.recv()
    finally:
        child.kill()
        child.join()


def answer(pipe, function, args):
    pipe.send(function(*args))


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_copies_go_on_alike(radio, duplicate, history):
    sim = Simulation(radio, history=history)
    sim.run(9)
    sim.set(comm_loss_prob=0.5)
    twin = duplicate(sim)
    assert finish(twin) == finish(sim)
    sim.reset()
    twin.reset()
    assert twin.hash() == sim.hash()


def test_threads_with_a_world_each_or_one_between_them(radio):
    configs = [radio | {"seed": seed} for seed in range(8)]
    shared, alone = Simulation(radio), Simulation(radio)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fresh, configs)) == [fresh(keys) for keys in configs]
        list(pool.map(lambda _: (shared.step(), shared.peers()), range(200)))
    alone.run(200)
    assert shared.hash() == alone.hash()


def test_a_run_releases_the_gil_and_another_thread_may_close_it(radio):
    sim = Simulation(radio)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(sim.run, 10**12)
        while sim.step_index == 0:
            pass
        sim.close()
        with pytest.raises(retick.ClosedError):
            running.result(60)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_gives_the_parents_hashes(method):
    sim = Simulation(LARGE, workers=2)
    sim.run(3)
    inherited, made_there = in_child(method, finish_both, sim)
    assert (inherited, made_there) == (finish(sim), fresh(LARGE))


def finish_both(sim):
    return finish(sim), fresh(LARGE)


def test_a_pool_of_forked_workers(radio):
    configs = [radio | {"seed": seed} for seed in range(4)]
    wanted = [fresh(keys) for keys in configs]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(fresh, configs).get(120) == wanted


def test_a_child_has_errors_threads_and_children_of_its_own(radio):
    def child(sim):
        with pytest.raises(retick.InputError, match="NaN"):
            sim.step(np.full((40, 3), np.nan))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: sim.step(), range(20)))
        return in_child("fork", finish, sim), finish(sim)

    sim = Simulation(radio)
    results = in_child("fork", child, sim)
    sim.run(20)
    assert results == (finish(sim),) * 2


def test_a_child_inherits_environments_in_mid_episode():
    def play(env, many):
        for _ in range(6):
            seen = many.step(np.ones((3, 4, 3)))[0]
        return (
            env.step({"agent_1": [1, 0, 0]})[1],
            env.reset()[0]["agent_0"].tolist(),
            seen.tolist(),
        )

    env, many = parallel_env(num_agents=4), VectorEnv(3, num_agents=4, max_cycles=4)
    env.reset(seed=1)
    many.reset(seed=2)
    env.step({})
    assert in_child("fork", play, env, many) == play(env, many)


def test_a_child_leaves_its_parents_output_alone(tmp_path):
    with Simulation(num_agents=2, fault_prob=0, output_path=tmp_path / "out.csv") as sim:
        sim.step()
        in_child("fork", finish, sim)
        sim.step()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 2 * 3


def interrupt(keys):
    """Interrupt an endless run, and report whether it stopped at a whole step."""
    sim = Simulation(keys)
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sim.run(10**12)
    straight = Simulation(keys)
    straight.run(sim.step_index)
    return sim.hash() == straight.hash()


@pytest.mark.parametrize("forked", [False, True])
def test_ctrl_c_stops_a_run_at_a_step(radio, forked):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    Simulation(radio)
    try:
        assert in_child("fork", interrupt, radio) if forked else interrupt(radio)
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_childs_engine_ends_with_it(radio):
    def engine_pid():
        fresh(radio)
        return retick._library._servers[-1].pid

    fresh(radio)
    state = ["ps", "-o", "stat=", "-p", str(in_child("fork", engine_pid))]
    deadline = time.monotonic() + 60
    while subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] not in ("", "Z"):
        assert time.monotonic() < deadline


def test_importing_loads_neither_the_engine_nor_the_extras():
    script = (
        "import sys, retick, retick.leviathan\n"
        "assert retick._library._library is None\n"
        "assert not {'pettingzoo', 'gymnasium', 'ray'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def growth_over_resets():
    import resource

    sim = Simulation(num_agents=10, fault_prob=0, comm_range=50)
    peaks = []
    for resets in (10_000, 100_000):
        for seed in range(resets):
            sim.reset(seed)
            if seed % 50 == 0:
                sim.step()
                sim.fork().get_positions()  # Dropped without being closed.
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks[1] / peaks[0]


def test_memory_is_flat_over_100_000_resets():
    script = f"import runpy; print(runpy.run_path({__file__!r})['growth_over_resets']())"
    # Through a shell that forks, since a process's peak starts from that of its parent.
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", script]
    assert float(subprocess.run(command, capture_output=True, check=True).stdout) < 1.15
