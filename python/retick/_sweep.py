"""Parameter studies. The engine checks the study, keeps its folder and writes its tables."""

from __future__ import annotations

import os
import pathlib
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from retick import _pools, _ray, _wire
from retick._arguments import Path, absolute, whole
from retick._engine import Engine, connect
from retick._errors import InputError, RetickWarning
from retick._simulation import Simulation, _options
from retick._study import Driver, Study
from retick._sweep_keys import describe_own, describe_study

_Start = Callable[[_pools.Recipe, int], AbstractContextManager[_pools.Pool]]
"""Starts a pool with that many lanes on each machine."""


@dataclass(frozen=True, kw_only=True)
class SweepSummary:
    """How far a study has come. The paths are None until every run is done."""

    runs: int
    done: int
    failed: int
    results: pathlib.Path | None
    report: pathlib.Path | None


def sweep(
    study: Mapping[str, Any] | Path,
    out: Path,
    run: Driver | None = None,
    *,
    workers: int = 0,
    ray_address: str | None = None,
    shard: str | None = None,
    merge: Sequence[Path] = (),
    retry_failed: bool = False,
    max_memory: int | None = None,
    force: bool = False,
    params: Mapping[str, Any] | None = None,
    program: Path | None = None,
) -> SweepSummary:
    """Run a parameter study, or resume or extend it, and write its tables and report.

    Args:
        study: The path of a sweep file, or its keys, where a list, range or array is swept,
            and text like ``"uniform(0, 1)"`` is sampled. ``design`` and ``target`` take tables.
        out: The study's folder.
        run: Steps each run from state 0, and may return a mapping of more columns. The row is of
            the state that it leaves; if it takes no step, the engine takes them all.
            ``sim.config`` has the run's keys and ``steps``. An exception makes a failed row.
        workers: The most cores to use here, or 0 for all.
        ray_address: Make the runs on this Ray cluster, whose nodes need this package.
        shard: Make only the share ``"I/N"`` of the runs.
        merge: Folders of other shards, whose runs are taken in first.
        retry_failed: Make the runs that failed again.
        max_memory: Bounds the bytes of all the worlds on one machine. The default is 8 GiB.
        force: Drop the folder's earlier results and start afresh.
        params: Parameters of ``run`` itself, which it gets by name. They are swept and sampled as
            keys are. A range gives floats, unless the parameter is annotated ``int``.
        program: Your own Go program or its folder, whose models to run.
    """
    if run is not None and not callable(run):
        raise InputError(f"run must be a function of a simulation, not {run!r:.40}")
    request = describe_study(study) | _options(False, workers, max_memory)
    request |= {"out": absolute(out), "shard": str(shard or ""), "driven": run is not None}
    others = [merge] if isinstance(merge, str | os.PathLike) else merge
    request |= {"merge": [absolute(other) for other in others], "own": describe_own(run, params)}
    engine = connect(program)
    opened = engine.call("sweep", request | {"retry": bool(retry_failed), "force": bool(force)})
    folder = _Folder(engine, opened.value["handle"], bytes(opened.arrays[0]), run)
    try:
        _warn(opened.value["warnings"])
        folder.audit(request["max_memory"])
        if pending := folder.call("begin"):
            if ray_address is not None:
                with _ray.cluster(ray_address) as cluster:
                    folder.share_out(pending, cluster.cores(), cluster.pool, remote=True)
            elif run is not None:
                folder.share_out(pending, request["workers"], _pools.processes, remote=False)
            else:
                _show(folder.in_engine(pending), pending)
        folder.audit(request["max_memory"])  # A node or another shard may have another build.
        summary = folder.call("finish")
    finally:
        engine.release(folder.handle)
    _warn(summary.pop("warnings"))
    for name in ("results", "report"):
        summary[name] = pathlib.Path(summary[name]) if summary[name] else None
    return SweepSummary(**summary)


def rerun(
    out: Path,
    number: int,
    run: Driver | None = None,
    *,
    record: Path | None = None,
    max_memory: int | None = None,
    force: bool = False,
    program: Path | None = None,
) -> Simulation:
    """Make one run of a study again, with its history, and return it at its last step.

    It raises :class:`SimulationError` unless that gives the row's hash. A failed run raises its
    error again, with the traceback. Either way the recording is written first.

    Args:
        out: The study's folder.
        number: The value of the column ``run`` in results.csv.
        run: The function that drove the study, if one did.
        record: Where to save the run as a recording.
        max_memory: Refuse a world that needs more bytes than this. The default is 8 GiB.
        force: Let ``record`` overwrite a file.
        program: The Go program that ran the study, if one of your own did.
    """
    row = {"out": absolute(out), "run": whole("number", number)}
    engine = connect(program)
    found = engine.call("study_of", row)
    if found.value and run is None:
        raise InputError("a function drove this study; pass it as run")
    limit = _options(True, 0, max_memory)["max_memory"]
    study = Study(engine, bytes(found.arrays[0]), run, limit)
    sim = study.spawn(number, history=True)
    try:
        study.drive(sim, number)
    finally:
        if record is not None:
            sim.save(record, force=force)
    engine.call("check_rerun", row | {"hash": sim.hash()})
    return sim


def _warn(texts: Iterable[str] | None) -> None:
    for text in texts or ():
        warnings.warn(text, RetickWarning, stacklevel=3)


@dataclass(frozen=True)
class _Folder:
    """A study's folder, which internal/python/binding/sweep.go keeps."""

    engine: Engine
    handle: int
    description: bytes
    driver: Driver | None

    def call(self, name: str, **args: object) -> Any:
        return self.engine.send(self.handle, name, _wire.pack(args)).value

    def recipe(self, max_memory: int) -> _pools.Recipe:
        return self.engine, self.description, self.driver, max_memory

    def audit(self, max_memory: int) -> None:
        """Prove that this build gives the rows that others left in the folder."""
        if self.driver is None:
            while not self.call("verify"):
                pass
        elif self.call("doubts"):
            study = Study(*self.recipe(max_memory))
            while runs := self.call("doubt"):
                self.engine.send(self.handle, "confirm", study.execute(runs))
            self.call("vouch")

    def share_out(self, pending: int, cores: int, start: _Start, remote: bool) -> None:
        """Make the runs on machines with that many cores, and then in fewer lanes any too large."""
        lanes = self.call("lanes", cores=cores)
        while pending:
            lanes = min(lanes, pending)
            recipe = self.recipe(self.call("share", lanes=lanes))
            if lanes == 1 and not remote:
                _show(self.in_turn(Study(*recipe)), pending)
            else:
                with start(recipe, lanes) as pool:
                    _show(self.in_pool(pending, pool), pending)
            pending, lanes = self.call("starved"), max(lanes // 2, 1)

    # Each of these makes the pending runs, and yields how many are done.

    def in_engine(self, pending: int) -> Iterator[int]:
        while (done := self.call("run")) < pending:
            yield done

    def in_turn(self, study: Study) -> Iterator[int]:
        done = 0
        while runs := self.call("next", most=1):
            self.engine.send(self.handle, "add", study.execute(runs))
            yield (done := done + 1)

    def in_pool(self, pending: int, pool: _pools.Pool) -> Iterator[int]:
        under_way: set[Future[_pools.Batch]] = set()
        size, done = 1, 0
        while done < pending:
            slots = 2 * pool.lanes()  # One batch waits behind each that runs.
            most = max(1, min(size, (pending - done) // (2 * slots)))
            while len(under_way) < slots and (runs := self.call("next", most=most)):
                under_way.add(pool.submit(runs))
            finished, under_way = wait(under_way, 1, FIRST_COMPLETED)
            for future in sorted(finished, key=lambda future: future.exception() is not None):
                batch = future.result()
                self.engine.send(self.handle, "add", batch.records)
                done += batch.runs
                fitting = pool.batch_seconds * batch.runs / (batch.seconds + 1e-6)
                size = min(2 * size + 1, int(fitting))
            yield done


def _show(counts: Iterator[int], total: int) -> None:
    """Go through the counts, with a progress bar if standard error is a terminal."""
    visible, drawn = sys.stderr is not None and sys.stderr.isatty(), 0.0
    try:
        for done in counts:
            if visible and time.monotonic() - drawn > 0.2:
                drawn, bar = time.monotonic(), "█" * (30 * done // total)
                print(f"\r|{bar:30}| {done}/{total} runs", end="", file=sys.stderr, flush=True)
    finally:
        if drawn:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
