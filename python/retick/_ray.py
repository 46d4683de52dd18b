"""A study's runs on a Ray cluster, which makes those of a lost node again elsewhere."""

from __future__ import annotations

import ipaddress
import math
import pathlib
import pickle
import site
import socket
import sys
import sysconfig
import uuid
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from types import ModuleType
from typing import Any

from retick import _pools
from retick._errors import InputError, RetickError, RetickWarning


class Cluster:
    """A cluster that this process is connected to."""

    def __init__(self, ray: Any) -> None:
        self._ray = ray

    def _node_cores(self) -> list[int]:
        return [int(node["Resources"].get("CPU", 0)) for node in self._ray.nodes() if node["Alive"]]

    def cores(self) -> int:
        """Return the cores of the largest node."""
        return max([1, *self._node_cores()])

    @contextmanager
    def pool(self, recipe: _pools.Recipe, lanes: int) -> Iterator[_pools.Pool]:
        """Keep a node to that many tasks at once, by having each claim its share of cores."""
        ray, claim = self._ray, math.ceil(self.cores() / lanes)
        task = ray.remote(num_cpus=claim, max_retries=10)(_pools.execute)
        key, shared = uuid.uuid4().hex, ray.put(partial(pickle.loads, self._pack(recipe)))
        under_way: dict[Future[_pools.Batch], Any] = {}

        def submit(runs: Sequence[int]) -> Future[_pools.Batch]:
            for finished in [future for future in under_way if future.done()]:
                del under_way[finished]
            reference = task.remote(key, shared, runs)
            future: Future[_pools.Batch] = reference.future()
            under_way[future] = reference
            return future

        def slots() -> int:
            return max(sum(cores // claim for cores in self._node_cores()), 1)

        try:
            yield _pools.Pool(submit, slots, 0.5)
        finally:
            for future, reference in under_way.items():
                if not future.done():
                    ray.cancel(reference, force=True)

    def _pack(self, recipe: _pools.Recipe) -> bytes:
        """Pickle the function with the code of the user's own modules, which no node has."""
        cloudpickle = self._ray.cloudpickle
        registered = cloudpickle.cloudpickle.list_registry_pickle_by_value()
        local = [module for module in _local_modules() if module.__name__ not in registered]
        for module in local:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(recipe))
        except (TypeError, pickle.PicklingError) as error:
            message = f"run cannot be sent whole ({error}), so each node must have its modules"
            warnings.warn(message, RetickWarning, stacklevel=1)
        finally:
            for module in local:
                cloudpickle.unregister_pickle_by_value(module)
        return bytes(cloudpickle.dumps(recipe))


def _local_modules() -> Iterator[ModuleType]:
    """Yield the loaded modules that are neither Python's, nor installed, nor this package."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    roots = [*map(pathlib.Path, installed), pathlib.Path(__file__).parent]
    for name, module in list(sys.modules.items()):
        own = getattr(module, "__dict__", {})  # Asking a lazy module for an attribute loads it.
        path = pathlib.Path(str(own.get("__file__")))
        elsewhere = "site-packages" in path.parts or any(map(path.is_relative_to, roots))
        if path.suffix == ".py" and not elsewhere and own.get("__name__") == name != "__main__":
            yield module


@contextmanager
def cluster(address: str) -> Iterator[Cluster]:
    """Connect for the block, or use the caller's own connection if that is to the same cluster."""
    try:
        import ray
        import ray.cloudpickle
    except ImportError as error:
        raise RetickError('ray_address needs Ray: pip install ".[ray]" in the clone') from error
    if ray.is_initialized():
        _check_connection(ray, address)
        yield Cluster(ray)
        return
    ray.init(address=address, logging_level="warning")
    try:
        yield Cluster(ray)
    finally:
        ray.shutdown()


def _check_connection(ray: Any, address: str) -> None:
    if address == "auto":
        return
    connected = str(ray.get_runtime_context().gcs_address)
    host, _, port = address.removeprefix("ray://").rpartition(":")
    head, _, head_port = connected.rpartition(":")
    if address.startswith("ray://") and ray.util.client.ray.is_connected():
        message = f"Ray is already connected, so the runs go to the cluster of {connected}"
        warnings.warn(
            message, RetickWarning, stacklevel=1
        )  # A client knows only the inner address.
    elif port != head_port or not _same_host(host.strip("[]"), head.strip("[]")):
        raise InputError(
            f"ray_address is {address}, but Ray is already connected to {connected}; "
            'call ray.shutdown() first, or pass ray_address="auto" to use that cluster'
        )


def _same_host(name: str, head: str) -> bool:
    """Ray names a head on this machine by its outer address, where the caller may say localhost."""
    with suppress(OSError):
        found = socket.getaddrinfo(head, None)[0]
        addresses = {str(info[4][0]) for info in socket.getaddrinfo(name, None)}
        if found[4][0] in addresses:
            return True
        if any(ipaddress.ip_address(address).is_loopback for address in addresses):
            with socket.socket(found[0]) as probe:
                probe.bind(found[4])  # Only an address of this machine can be bound.
            return True
    return False
