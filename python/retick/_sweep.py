"""Parameter studies. The engine checks the study, keeps its folder and writes its tables."""

from __future__ import annotations

import os
import pathlib
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any

import numpy as np

from retick import _pools, _wire
from retick._arguments import Path, absolute, key_texts, whole
from retick._errors import ConfigError, InputError, RetickWarning
from retick._simulation import Simulation, _options
from retick._study import Driver, Study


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
) -> SweepSummary:
    """Run a parameter study, or resume it, and write its tables and report.

    Args:
        study: The path of a sweep file, or its keys, where a list, range or array is swept.
        out: The study's folder.
        run: Steps each run from state 0, and may return a mapping of more columns. The row is of
            the state that it leaves; if it takes no step, the engine takes them all.
            ``sim.config`` has the run's keys and ``steps``. An exception makes a failed row.
        workers: The most cores to use here, or 0 for all.
        ray_address: Make the runs on this Ray cluster, whose nodes need this package.
        shard: Make only the share ``"I/N"`` of the runs.
        merge: Folders of other shards, whose runs are taken in first.
        retry_failed: Make the runs that failed again.
        max_memory: Bounds the bytes of all the worlds on this machine. The default is 8 GiB.
        force: Drop the folder's earlier results and start afresh.
    """
    if run is not None and not callable(run):
        raise InputError(f"run must be a function of a simulation, not {run!r:.40}")
    request = _describe(study) | _options(False, workers, max_memory)
    request |= {"out": absolute(out), "shard": str(shard or ""), "driven": run is not None}
    others = [merge] if isinstance(merge, str | os.PathLike) else merge
    request |= {"merge": [absolute(other) for other in others]}
    opened = _wire.call("sweep", request | {"retry": bool(retry_failed), "force": bool(force)})
    handle, pending = opened.value["handle"], opened.value["pending"]
    try:
        _warn(opened.value["warnings"])
        recipe = (bytes(opened.arrays[0]), run, request["max_memory"])
        lanes = min(opened.value["lanes"], pending)
        if pending == 0 or (run is None and ray_address is None):
            _show(_in_engine(handle, pending), pending)
        elif ray_address is None and lanes == 1:
            _show(_in_turn(handle, Study(*recipe)), pending)
        else:
            where = ray_address and _pools.cluster(recipe, ray_address)
            with where or _pools.processes(recipe, lanes) as pool:
                _show(_in_pool(handle, pending, pool), pending)
        summary = _wire.send(handle, "finish").value
    finally:
        _wire.send(handle, "close")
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
    """
    row = {"out": absolute(out), "run": whole("number", number)}
    found = _wire.call("study_of", row)
    if found.value and run is None:
        raise InputError("a function drove this study; pass it as run")
    study = Study(bytes(found.arrays[0]), run, _options(True, 0, max_memory)["max_memory"])
    sim = study.spawn(number, history=True)
    try:
        study.drive(sim)
    finally:
        if record is not None:
            sim.save(record, force=force)
    _wire.call("check_rerun", row | {"hash": sim.hash()})
    return sim


def _describe(study: Mapping[str, Any] | Path) -> dict[str, Any]:
    if isinstance(study, str | os.PathLike):
        return {"file": absolute(study), "dir": os.getcwd()}
    if not isinstance(study, Mapping):
        raise ConfigError(f"a study is a path or a mapping from keys to values, not {study!r:.40}")
    keys = []
    for key, value in study.items():
        swept = isinstance(value, list | tuple | range) or np.ndim(value) > 0
        items = [key_texts({key: item}).get(str(key), "") for item in (value if swept else [value])]
        if value is not None:
            keys.append(
                {"key": str(key), "value": ",".join(items), "items": items if swept else None}
            )
    return {"keys": keys, "dir": os.getcwd()}


def _warn(texts: Iterable[str] | None) -> None:
    for text in texts or ():
        warnings.warn(text, RetickWarning, stacklevel=3)


def _next(handle: int, most: int) -> list[int]:
    return list(_wire.send(handle, "next", _wire.pack({"most": most})).value)


# Each of these makes the pending runs, and yields how many are done.


def _in_engine(handle: int, pending: int) -> Iterator[int]:
    while (done := _wire.send(handle, "run").value) < pending:
        yield done


def _in_turn(handle: int, study: Study) -> Iterator[int]:
    done = 0
    while runs := _next(handle, 1):
        _wire.send(handle, "add", study.execute(runs))
        yield (done := done + 1)


def _in_pool(handle: int, pending: int, pool: _pools.Pool) -> Iterator[int]:
    under_way: set[Future[_pools.Batch]] = set()
    size, done = 1, 0
    while done < pending:
        slots = 2 * pool.cores()  # One batch waits behind each that runs.
        most = max(1, min(size, (pending - done) // (2 * slots)))
        while len(under_way) < slots and (runs := _next(handle, most)):
            under_way.add(pool.submit(runs))
        finished, under_way = wait(under_way, 1, FIRST_COMPLETED)
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            batch = future.result()
            _wire.send(handle, "add", batch.records)
            done += batch.runs
            size = min(2 * size + 1, int(pool.batch_seconds * batch.runs / (batch.seconds + 1e-6)))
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
