"""An executor on the workers of a Dask scheduler. It only connects, and listens nowhere.

The workers need this release of entworld and nothing else: recipes travel packed, with their files and plugins.
"""

import dataclasses
import io
import logging
import pickle
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import distributed
from distributed.comm.core import CommClosedError

from ...content.saves.saving import release
from ...ecs.definitions import is_ours, module_of
from ...ecs.schema.nodes import error_at
from .errors import WorkerDied
from .recipe import Recipe

CONNECT_SECONDS = 10
_one_world_at_a_time = threading.Lock()  # esper's state is global, and a Dask worker may have several threads


@contextmanager
def connected(address: str) -> Iterator[Executor]:
    """Leaving the block cancels the tasks that are left."""
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise error_at("--scheduler", f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The scheduler at %s has no workers yet. Waiting for one.", address)
        yield _Cluster(client, address)
    finally:
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True  # closing a lost connection would log tracebacks
        try:
            client.close()
        finally:
            log.disabled = was_disabled


class _Cluster(Executor):
    """Dask's own executor leaves a future pending for ever if fetching its result fails."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._packed: dict[str, Recipe] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        task = io.BytesIO()
        _TaskPickler(task, self._packed).dump((fn, args, kwargs))
        if self._client.status != "running":
            raise self._lost()
        local: Future[Any] = Future()
        remote = self._client.submit(_perform, task.getvalue(), release(), pure=False)
        remote.add_done_callback(partial(self._pass_on, local))
        return local

    def _pass_on(self, local: "Future[Any]", remote: Any) -> None:
        """With Dask's ways of failing put in our terms."""
        with suppress(InvalidStateError):  # the caller has cancelled it
            try:
                result = remote.result()
            except distributed.KilledWorker:
                local.set_exception(WorkerDied())
            except BaseException as error:
                is_lost = remote.cancelled() or self._client.status != "running"
                local.set_exception(self._lost() if is_lost or isinstance(error, CommClosedError) else error)
            else:
                local.set_result(result)

    def _lost(self) -> Exception:
        return error_at("--scheduler", f"the connection to {self._address} was lost")


def _perform(task: bytes, senders_release: str) -> Any:
    if senders_release != release():
        raise error_at("--scheduler", f"a worker has entworld {release()}, and this machine has {senders_release}")
    with _one_world_at_a_time:
        function, arguments, keywords = pickle.loads(task)
        return function(*arguments, **keywords)


class _TaskPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Packs each recipe that it meets, wherever in a task that is."""

    def __init__(self, file: io.BytesIO, packed: dict[str, Recipe]) -> None:
        super().__init__(file)
        self._packed = packed

    def reducer_override(self, value: Any) -> Any:
        if value is dataclasses.MISSING:  # in a plugin's class that travels by value
            return getattr, (dataclasses, "MISSING")
        if isinstance(value, PurePath):  # a WindowsPath cannot be made on any other system, nor a PosixPath there
            return Path, (value.as_posix(),)
        if not isinstance(value, Recipe):
            return super().reducer_override(value)
        if value.bundle is None:
            content = repr(dataclasses.replace(value, seed=None))
            if content not in self._packed:
                self._packed[content] = value.packed()
            packed = self._packed[content]
            value = dataclasses.replace(value, plugins=packed.plugins, bundle=packed.bundle)
        value = value.with_slashes()
        for plugin in value.plugins:
            _send_by_value(plugin)
        return Recipe, tuple(getattr(value, each.name) for each in dataclasses.fields(value))


def _send_by_value(definition: object) -> None:
    """A definition from a module that is not installed must travel as code, not as a name."""
    if isinstance(definition, str | Path) or is_ours(definition):
        return
    module = sys.modules.get(module_of(definition))
    if (file := getattr(module, "__file__", None)) and not Path(file).is_relative_to(sysconfig.get_path("purelib")):
        cloudpickle.register_pickle_by_value(module)
