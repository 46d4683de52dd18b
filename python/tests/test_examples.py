"""The examples and the manual's snippets run. scripts/trainers runs the PPO example."""

import re
import runpy

import nbclient
import nbformat
import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_rendezvous_gets_worse_with_latency(root, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    runpy.run_path(str(root / "examples/python/rendezvous.py"))["main"]()
    distances = [float(d) for d in re.findall(r"distance (\S+) m", capsys.readouterr().out)]
    assert distances == sorted(distances)
    assert distances[-1] > 2 * distances[0]
    assert (tmp_path / "rendezvous.png").read_bytes().startswith(b"\x89PNG")


def test_the_notebook_shows_its_pictures(root):
    notebook = nbformat.read(root / "examples/python/tour.ipynb", as_version=4)
    nbclient.execute(notebook, startup_timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2


@pytest.mark.parametrize(
    "page", ["python.md", "rl.md", "first-task.md", "studies.md", "leviathan.md"]
)
def test_the_manuals_snippets(root, page):
    snippets = re.findall(r"(?ms)^```python\n(.*?)^```", (root / "docs" / page).read_text())
    assert snippets
    exec("\n".join(snippets), {})
