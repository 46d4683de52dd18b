"""Installing as a user would. These tests build with Go, and pip fetches hatchling and numpy."""

import json
import os
import re
import runpy
import shutil
import struct
import subprocess
import sys
import zipfile

import pytest

KEYS = {"num_agents": 300, "bound": 20, "fault_prob": 0.001, "comm_range": 5, "seed": 9}
SCRIPT = f"import retick; sim = retick.Simulation({KEYS}); sim.run(50); print(sim.hash())"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def install(what, venv, **options):
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin" / "python"]
    run(*pip, "install", "--no-compile", what, **options)


def hashes(venv):
    """Return the hashes of the package and the command, with nothing else on PATH."""
    alone = {"env": {"PATH": str(venv / "bin"), "HOME": str(venv)}, "cwd": venv}
    sets = [f"--set={key}={value}" for key, value in KEYS.items()]
    status = run("retick", "run", "swarm", "--steps=50", "--json", *sets, **alone)
    return run("python", "-c", SCRIPT, **alone), json.loads(status)["hash"]


@pytest.fixture
def wanted(cli):
    return (cli("run", "swarm", "--steps", 50, "--json", **KEYS)["hash"],) * 2


def test_a_wheel_needs_no_go(root, tmp_path, wanted):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, root)
    (wheel,) = tmp_path.glob("*.whl")
    assert re.fullmatch(r"retick-.*-py3-none-(?!any).*\.whl", wheel.name)
    if sys.platform == "linux":
        audited = re.search(
            r'"(manylinux_2_(\d+)_\w+)"', run(sys.executable, "-m", "auditwheel", "show", wheel)
        )
        assert audited[1] in wheel.name or (int(audited[2]) < 17 and "manylinux_2_17" in wheel.name)
    assert "retick/py.typed" in zipfile.ZipFile(wheel).namelist()
    venv = tmp_path / "venv"
    install(wheel, venv, env=os.environ | {"PATH": str(tmp_path)})
    assert hashes(venv) == wanted
    run("retick", "site", "fish", "--out", tmp_path / "site", env={"PATH": str(venv / "bin")})
    assert list((tmp_path / "site").rglob("*.wasm*"))


@pytest.mark.parametrize(("cpu", "machine"), [(0x0100000C, "arm64"), (0x01000007, "x86_64")])
def test_a_macos_wheel_names_its_one_architecture(root, cpu, machine):
    tag = runpy.run_path(str(root / "python" / "build_engine.py"))["platform_tag"]
    header = struct.pack("<II", 0xFEEDFACF, cpu)
    assert tag("macosx-10.9-universal2", header) == f"macosx_12_0_{machine}"


def test_a_git_url(root, tmp_path, wanted):
    # A repository of the working tree, so that this tests what is not committed yet too.
    clone = tmp_path / "repository"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    for name in listed.split("\0"):
        if (root / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, clone / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-C", clone]
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message=Copy the working tree")
    install(f"git+{clone.as_uri()}", tmp_path / "venv")
    assert hashes(tmp_path / "venv") == wanted
