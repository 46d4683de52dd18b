"""Bad calls raise, name the cause and change nothing."""

import inspect
import pickle

import numpy as np
import pytest

import retick
from retick import ConfigError, InputError, RecordingError, Simulation

ZEROS, ONES = np.zeros((40, 3)), np.ones(40)


def holding(value):
    rows = ZEROS.copy()
    rows[17, 1] = value
    return rows


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"comm_rnage": 3}, 'did you mean "comm_range"'),
        ({"num_agents": -1}, "num_agents"),
        ({"dt": float("nan")}, "dt"),
        ({"dt": "0,1"}, "ambiguous"),
        ({"dt": [0.1, 0.2]}, "dt"),
        ({"integrator": "rk5"}, "rk4"),
        ({"model": "fihs"}, 'did you mean "fish"'),
        ({"init_file": "nowhere.csv"}, "nowhere.csv"),
        ({"num_agents": 10**6, "max_memory": 10**6}, "max_memory"),
        ({"config": 5}, "mapping"),
        ({"config": "nowhere.cfg"}, "nowhere.cfg"),
    ],
)
def test_a_bad_config(keys, cause):
    with pytest.raises(ConfigError, match=cause):
        Simulation(**keys)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda s: s.step(np.zeros((39, 3))), InputError, r"\(40, 3\), not \(39, 3\)"),
        (lambda s: s.step(np.zeros((0, 3))), InputError, r"\(40, 3\), not \(0, 3\)"),
        (lambda s: s.step(np.zeros((3, 40))), InputError, r"shape \(n, 3\)"),
        (lambda s: s.step(np.zeros(120)), InputError, "shape"),
        (lambda s: s.step([[1, 2, 3], [1]]), InputError, "not an array"),
        (lambda s: s.step(ZEROS.astype(complex)), InputError, "complex"),
        (lambda s: s.step(ZEROS.astype(str)), InputError, "real numbers"),
        (lambda s: s.step([[None] * 3] * 40), InputError, "real numbers"),
        (lambda s: s.step(holding(np.nan)), InputError, "ay of agent 17 is NaN"),
        (lambda s: s.step(holding(np.inf)), InputError, "agent 17"),
        (lambda s: s.step({40: [0, 0, 0]}), InputError, "no agent 40"),
        (lambda s: s.step({-1: [0, 0, 0]}), InputError, "no agent -1"),
        (lambda s: s.step({1.5: [0, 0, 0]}), InputError, "integer"),
        (lambda s: s.step({0: [0, 0, 0], 4: [0, 0]}), InputError, r"actions\[4\]"),
        (lambda s: s.step(messages=np.zeros((20, 4))), InputError, r"\(40, 2\)"),
        (lambda s: s.step(messages={0: [1]}), InputError, "2 numbers"),
        (lambda s: s.step(messages={0: [1, np.nan]}), InputError, "NaN"),
        (lambda s: s.step(columns={"role": [1, 2]}), InputError, r"\(40,\)"),
        (lambda s: s.run(-1), InputError, "steps"),
        (lambda s: s.run(1.5), InputError, "integer"),
        (lambda s: s.run(), InputError, "how many"),
        (lambda s: s.seek(10**30), InputError, "out of range"),
        (lambda s: s.seek(1, "other"), InputError, "other"),
        (lambda s: s.set(comm_loss_prob=1, comm_los=1), ConfigError, "comm_los"),
        (lambda s: s.set(comm_loss_prob=2), ConfigError, "out of range"),
        (lambda s: s.set(num_agents=5), ConfigError, "cannot change"),
        (lambda s: s.set(controller="vicsek"), ConfigError, "vicsek"),
        (lambda s: s.send("food", 1, 2), InputError, "food"),
        (lambda s: s.reset(seed=-1), ConfigError, "seed"),
        (lambda s: s.set_state(ZEROS[1:], ZEROS[1:], ONES[1:], ONES[1:], 0), InputError, "40"),
        (lambda s: s.set_state(ZEROS, holding(np.nan), ONES, ONES, 0), InputError, "17"),
        (lambda s: s.set_state(ZEROS, ZEROS, -ONES, ONES, 0), InputError, "energy"),
        (lambda s: s.set_state(ZEROS, ZEROS, ONES, ONES / 2, 0), InputError, "faulty"),
        (lambda s: s.set_state(ZEROS, ZEROS, ONES, ONES, 2**60), InputError, "step"),
        (lambda s: s.set_rng_state("1 2 3"), InputError, "624"),
        (lambda s: s.restore(b""), RecordingError, "cannot restore"),
        (lambda s: s.restore("text"), InputError, "bytes"),
        (lambda s: s.restore(Simulation(model="fish").checkpoint()), RecordingError, "fish"),
        (lambda s: s.render("svg"), InputError, "rgb_array"),
        (lambda s: s.render(size=10**6), InputError, "8192"),
    ],
)
def test_a_bad_call_changes_nothing(radio, call, error, cause):
    sim = Simulation(radio, comm_message_size=2, history=True)
    sim.run(5)
    sim.set(velocity_noise=0.5)
    untouched = sim.fork()
    with pytest.raises(error, match=cause):
        call(sim)
    assert sim.hash() == untouched.hash()
    sim.run(5)
    untouched.run(5)
    assert sim.hash() == untouched.hash()


def test_a_damaged_checkpoint_never_gives_another_state(radio):
    sim = Simulation(radio)
    sim.run(9)
    data, wanted = sim.checkpoint(), sim.hash()
    sim.step()
    before, refused = sim.hash(), 0
    places = [*range(0, len(data), len(data) // 100), *range(len(data) - 60, len(data))]
    for at in places:
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]):
            try:
                sim.restore(damaged)
            except RecordingError:
                refused += 1
                assert sim.hash() == before
            else:  # Only the index was hit, and the state is whole.
                assert sim.hash() == wanted
                sim.step()
    assert refused >= 190


def test_loading_what_is_no_recording(tmp_path):
    with pytest.raises(FileNotFoundError):
        Simulation.load(tmp_path / "a.retick")
    (tmp_path / "a.retick").write_text("timestamp,agent_id\n")
    with pytest.raises(RecordingError, match=r"a\.retick"):
        Simulation.load(tmp_path / "a.retick")


def test_a_step_that_overflows_names_the_agent_and_a_reset_recovers():
    sim = Simulation(num_agents=2, fault_prob=0, boundary="open", dt=1e10)
    start = sim.hash()
    with pytest.raises(retick.SimulationError, match="agent 1"):
        sim.step({1: [1e300, 0, 0]})
    with pytest.raises(retick.SimulationError):
        sim.step()
    sim.reset()
    assert sim.hash() == start


def test_every_call_after_close_raises(radio, tmp_path):
    with Simulation(radio) as sim:
        data = sim.checkpoint()
    sim.close()
    arguments = {
        "run": [1],
        "seek": [0],
        "send": ["food"],
        "fail": [0],
        "place": [0, 1, 2],
        "restore": [data],
        "save": [tmp_path / "a"],
        "set_rng_state": [""],
        "set_state": [ZEROS, ZEROS, ONES, ONES, 0],
    }
    for name, member in inspect.getmembers(Simulation):
        if not name.startswith("_") and name not in ("close", "load"):
            call = member.fget if isinstance(member, property) else member
            with pytest.raises(retick.ClosedError):
                call(sim, *arguments.get(name, []))
    with pytest.raises(retick.ClosedError):
        sim.step(ZEROS)
    with pytest.raises(retick.ClosedError):
        pickle.dumps(sim)
    assert "closed" in repr(sim)
