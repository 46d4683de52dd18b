"""The Python sides of the python suite: Retick's own, MPE's and VMAS's.

Each line of input is JSON that names a side, its arguments and a number of steps. The answer is a
line with the seconds that those steps took. A side is built at its first use, and then goes on.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import retick
import retick.pettingzoo

EPISODE = 100
Run = Callable[[int], str]
"""Takes some steps, and returns a state hash if it has one."""


def simulation(config: dict[str, str], actions: list[float]) -> Run:
    sim, rows = retick.Simulation(config, workers=1), np.reshape(actions, (-1, 3))
    there, back = rows, -rows

    def run(steps: int) -> str:
        for _ in range(steps // 2):
            sim.step(there)
            sim.step(back)
        return sim.hash()

    return run


def task(agents: int) -> dict[str, Any]:
    """Return a task like simple_spread: in an open plane, where everyone observes everyone."""
    plane = {"dims": 2, "boundary": "open", "init_spread": 1, "dt": 0.1}
    world = {"num_agents": agents, "comm_range": 100, **plane}
    return {"task": "coverage", "num_peers": agents - 1, "max_cycles": EPISODE, **world}


def episodes(env: Any, low: float) -> Run:
    env.reset(seed=0)
    shape = (EPISODE, len(env.agents), *env.action_space(env.agents[0]).shape)
    rows = np.random.default_rng(0).uniform(low, 1, shape).astype(np.float32)
    script = [dict(zip(env.agents, step, strict=True)) for step in rows]

    def run(steps: int) -> str:
        for _ in range(steps // EPISODE):
            for actions in script:
                env.step(actions)
            assert not env.agents
            env.reset()
        return ""

    return run


def parallel_env(agents: int) -> Run:
    return episodes(retick.pettingzoo.parallel_env(**task(agents), workers=1), -1)


def mpe(agents: int) -> Run:
    from mpe2 import simple_spread_v4

    env = simple_spread_v4.parallel_env(N=agents, max_cycles=EPISODE, continuous_actions=True)
    return episodes(env, 0)


class Gather:
    """The built-in task rendezvous, as a user would write it."""

    def reward(self, batch: retick.Batch) -> Any:
        offsets = batch.positions - batch.positions.mean(axis=1, keepdims=True)
        return -np.linalg.norm(offsets, axis=2)


def vector_env(worlds: int, agents: int, reward: str = "coverage") -> Run:
    options = task(agents)
    options["task"] = Gather() if reward == "own" else reward
    env = retick.VectorEnv(worlds, **options)
    env.reset(seed=0)
    script = np.random.default_rng(0).uniform(-1, 1, (EPISODE, worlds, agents, 2)).astype("f4")

    def run(steps: int) -> str:
        for step in range(steps):
            env.step(script[step % EPISODE])
        return ""

    return run


def vmas(worlds: int, agents: int) -> Run:
    import torch
    from vmas import make_env

    env = make_env("simple_spread", num_envs=worlds, n_agents=agents, seed=0)
    script = [list(step) for step in torch.rand(EPISODE, agents, worlds, 2) * 2 - 1]

    def run(steps: int) -> str:
        with torch.inference_mode():
            for step in range(steps):
                if step % EPISODE == 0:
                    env.reset()
                env.step(script[step % EPISODE])
        return ""

    return run


def main() -> None:
    sides: list[Callable[..., Run]] = [simulation, parallel_env, mpe, vector_env, vmas]
    builders, built = {side.__name__: side for side in sides}, {}
    answers, sys.stdout = sys.stdout, sys.stderr  # The peers print greetings.
    for line in sys.stdin:
        request = json.loads(line)
        key = json.dumps([request["side"], request["args"]])
        if key not in built:
            built[key] = builders[request["side"]](**request["args"])
        start = time.perf_counter()
        state = built[key](request["steps"])
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "hash": state}), file=answers, flush=True)


if __name__ == "__main__":
    main()
