"""The places where a study's runs can go: processes on this machine, or a Ray cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from retick._errors import RetickError
from retick._study import Driver, Study

Recipe = tuple[bytes, Driver | None, int]
"""The arguments of a Study."""


class Batch(NamedTuple):
    """The results of some runs, and the time that they took."""

    records: bytes
    runs: int
    seconds: float


class Pool(NamedTuple):
    """Somewhere to submit runs."""

    submit: Callable[[Sequence[int]], Future[Batch]]
    cores: Callable[[], int]
    batch_seconds: float
    """How long a batch should be: enough to dwarf the cost of handing it over."""


_studies: dict[str, Study] = {}
"""The study that this worker process is on."""


def _execute(key: str, recipe: Recipe | None, runs: Sequence[int]) -> Batch:
    if key not in _studies and recipe is not None:
        _studies.clear()
        _studies[key] = Study(*recipe)
    start = time.perf_counter()
    return Batch(_studies[key].execute(runs), len(runs), time.perf_counter() - start)


def _start_worker(recipe: Recipe, lifeline: Any, parents_end: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on.
    parents_end.close()

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _studies[""] = Study(*recipe)


@contextmanager
def processes(recipe: Recipe, count: int) -> Iterator[Pool]:
    """Start processes that end with the block, or with this process however it dies."""
    # A fork pickles nothing, so closures and a notebook's functions work. On macOS it is unsafe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start_worker, (recipe, lifeline, our_end))
    with lifeline, our_end:
        try:
            yield Pool(lambda runs: pool.submit(_execute, "", None, runs), lambda: count, 0.05)
        except BrokenExecutor as error:
            raise RetickError(
                "a worker process died, as from a crash in run or a lack of memory; "
                "finished runs are kept, and the same call resumes the study"
            ) from error
        except BaseException:
            our_end.close()
            raise
        finally:
            pool.shutdown()


@contextmanager
def cluster(recipe: Recipe, address: str) -> Iterator[Pool]:
    """Use a Ray cluster, which makes the runs of a lost node again elsewhere."""
    try:
        import ray
    except ImportError as error:
        raise RetickError('ray_address needs Ray: pip install ".[ray]" in the clone') from error
    ours = not ray.is_initialized()
    if ours:
        ray.init(address=address, logging_level="warning")
    under_way: dict[Future[Batch], Any] = {}
    try:
        task = ray.remote(num_cpus=1, max_retries=10)(_execute)
        key, shared = uuid.uuid4().hex, ray.put(recipe)

        def submit(runs: Sequence[int]) -> Future[Batch]:
            for finished in [future for future in under_way if future.done()]:
                del under_way[finished]
            reference = task.remote(key, shared, runs)
            future: Future[Batch] = reference.future()
            under_way[future] = reference
            return future

        yield Pool(submit, lambda: max(int(ray.cluster_resources().get("CPU", 0)), 1), 0.5)
    finally:
        for future, reference in under_way.items():
            if not future.done():
                ray.cancel(reference, force=True)
        if ours:
            ray.shutdown()
