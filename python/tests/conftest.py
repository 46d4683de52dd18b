import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def radio():
    """A config with every module at work, and bundles always in flight."""
    return {
        "num_agents": 40,
        "bound": 12,
        "dt": 0.1,
        "seed": 3,
        "init_speed": 2,
        "controller": "flocking",
        "fault_prob": 0.002,
        "velocity_noise": 0.01,
        "collision_radius": 0.4,
        "comm_range": 8,
        "comm_loss_prob": 0.2,
        "comm_latency_steps": 3,
        "comm_ttl_steps": 4,
        "comm_seed": 5,
    }


@pytest.fixture(scope="session")
def cli():
    """Run the command that was installed with the package, and return its JSON."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = shutil.which("retick", path=path)
    assert command, "the retick command is not installed; run scripts/test python"

    def run(*args, **keys):
        sets = [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]
        done = subprocess.run([command, *map(str, args), *sets], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    return run
