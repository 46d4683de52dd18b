"""A place where a study's runs can go, and the one that is processes on this machine."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from retick._engine import Engine
from retick._errors import RetickError
from retick._study import Driver, Study

Recipe = tuple[Engine, bytes, Driver | None, int]
"""The arguments of a Study."""


class Batch(NamedTuple):
    """The results of some runs, and the time that they took."""

    records: bytes
    runs: int
    seconds: float


class Pool(NamedTuple):
    """Somewhere to submit runs."""

    submit: Callable[[Sequence[int]], Future[Batch]]
    lanes: Callable[[], int]
    """How many batches can be under way at once."""
    batch_seconds: float
    """How long a batch should be: enough to dwarf the cost of handing it over."""


_studies: dict[str, Study] = {}
"""The study that this worker process is on."""


def execute(key: str, recipe: Callable[[], Recipe] | None, runs: Sequence[int]) -> Batch:
    """Make runs in a worker, which sets the study up once for each key."""
    if key not in _studies and recipe is not None:
        _studies.clear()
        _studies[key] = Study(*recipe())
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
            yield Pool(lambda runs: pool.submit(execute, "", None, runs), lambda: count, 0.05)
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
