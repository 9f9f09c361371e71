"""The one way to run work in parallel.

A task is a top-level function with a `Recipe` and plain data for arguments, so that any process can run it.
"""

import atexit
import gc
import importlib.util
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from .errors import WorkerDied

K = TypeVar("K")
T = TypeVar("T")
R = TypeVar("R")

_SENT_TO_A_CLUSTER = 2000
_MOST_ON_WINDOWS = 61  # it waits on 63 handles at most, and the pool needs two
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's 700, the cycle collector takes a tenth of a short run
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(frozen=True, slots=True)
class Workers:
    """Where tasks run."""

    count: int | None = None
    """Processes on this machine. None means one for each core, and 1 means this very process."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers are used instead."""
    pool: Executor | None = None
    """One that is running already, and is used instead of either."""

    @classmethod
    def of(cls, workers: "int | Workers | None", scheduler: str | None) -> "Workers":
        """From the keywords of a public function."""
        return workers if isinstance(workers, Workers) else cls(workers, scheduler)


Results: TypeAlias = Generator[tuple[K, R | WorkerDied], None, None]
Job: TypeAlias = Generator[Sequence[Callable[[], Any]], list[Any], None]
"""Yields the tasks that it needs done next, and is sent their results."""


def own_the_process() -> None:
    """Tune the cycle collector of a process that runs nothing but entworld."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python walks all of Numba several times on its way out


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def executor(
    workers: Workers, most_tasks: int | None = None, warm_up: Callable[[], object] | None = None
) -> Iterator[Executor]:
    """An executor with no more processes than `most_tasks`. An error or Ctrl-C ends its processes at once.

    With `warm_up`, its own processes start now and call that, while the caller gets their first tasks ready.
    """
    count = workers.count or cores()
    count = count if most_tasks is None else min(count, most_tasks)
    place: AbstractContextManager[Executor]
    if workers.pool:
        place, warm_up = nullcontext(workers.pool), None
    elif workers.scheduler:
        place = _cluster(workers.scheduler)
    else:
        place = processes(count) if count > 1 else nullcontext(_InProcess())
    with place as pool:
        if warm_up and isinstance(pool, ProcessPoolExecutor):
            for _ in range(count):
                pool.submit(_call, warm_up)  # an error in it is left for a real task to meet
        yield pool


def _call(function: Callable[[], object]) -> None:
    """Its result is not sent back."""
    function()


def interleave(pool: Executor, jobs: Iterable[Job]) -> None:
    """Run jobs to their ends. None waits for another, so the pool has work while any of them has."""
    waiting: dict[Job, list[Future[Any]]] = {}

    def go_on(job: Job, results: Any) -> None:
        with suppress(StopIteration):
            waiting[job] = [pool.submit(task) for task in job.send(results)]

    for job in jobs:
        go_on(job, None)
    while waiting:
        unfinished = {future for futures in waiting.values() for future in futures if not future.done()}
        ready = [job for job, futures in waiting.items() if unfinished.isdisjoint(futures)]
        for job in ready:
            go_on(job, [future.result() for future in waiting.pop(job)])
        if not ready:
            wait(unfinished, return_when=FIRST_COMPLETED)


@contextmanager
def each_result(workers: Workers, work: Callable[[T], R], tasks: Mapping[K, T]) -> Iterator[Results[K, R]]:
    """The result of each task with its key, as they finish. One that kills its worker gives `WorkerDied`."""
    if workers.scheduler:
        results = _on_cluster(workers.scheduler, work, tasks)
    elif (count := workers.count or cores()) > 1:
        results = _on_processes(count, work, tasks)
    else:
        results = ((key, work(task)) for key, task in tasks.items())
    with closing(results):
        yield results


def _on_cluster(address: str, work: Callable[[T], R], tasks: Mapping[K, T]) -> Results[K, R]:
    with _cluster(address) as pool:
        for key, future in _as_finished(pool, work, tasks, deque(tasks), _SENT_TO_A_CLUSTER):
            error = future.exception()
            yield key, error if isinstance(error, WorkerDied) else future.result()


def _on_processes(count: int, work: Callable[[T], R], tasks: Mapping[K, T]) -> Results[K, R]:
    waiting = deque(tasks)
    while waiting:
        suspects = []  # one death fails every task that the pool has been given
        with processes(min(count, len(waiting))) as pool:
            for key, future in _as_finished(pool, work, tasks, waiting, 2 * count):
                if isinstance(future.exception(), BrokenProcessPool):
                    suspects.append(key)
                else:
                    yield key, future.result()
        for key in suspects:
            with processes(1) as pool:
                future = pool.submit(work, tasks[key])
                if not isinstance(future.exception(), BrokenProcessPool):
                    yield key, future.result()
                    continue
            with processes(1) as pool:
                pool.submit(int).result()  # if no process can even start, the task is not to blame
            yield key, WorkerDied()


def _as_finished(
    pool: Executor, work: Callable[[T], R], tasks: Mapping[K, T], waiting: deque[K], most: int
) -> Iterator[tuple[K, "Future[R]"]]:
    """Takes keys from `waiting`, `most` at a time, until there are none or the pool breaks."""
    sent: dict[Future[R], K] = {}
    while True:
        with suppress(BrokenProcessPool):
            while waiting and len(sent) < most:
                sent[pool.submit(work, tasks[waiting[0]])] = waiting[0]
                waiting.popleft()
        if not sent:
            return
        for future in wait(sent, return_when=FIRST_COMPLETED).done:
            yield sent.pop(future), future


def _cluster(address: str) -> AbstractContextManager[Executor]:
    if importlib.util.find_spec("distributed") is None:
        from ...ecs.schema.nodes import error_at

        raise error_at("--scheduler", "this needs Dask: pip install 'entworld[cluster]'")
    from .cluster import connected

    return connected(address)


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """New processes, even if only one is asked for."""
    limited = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(limited, "1"))  # the processes inherit it, and already fill the cores
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    pool = _ProcessPool(count, multiprocessing.get_context("spawn"), _serve_parent)
    try:
        yield pool
    except BaseException:
        for process in list((pool._processes or {}).values()):
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for name in limited:
            del os.environ[name]


class _ProcessPool(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        """This is where workers start. One that is cut off halfway is unknown to the pool, and ends in a traceback."""
        with _ctrl_c_put_off(), _ctrl_c_blocked():
            return super().submit(fn, *args, **kwargs)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A block is not enough: any other thread can take the signal, and Python still raises in the main one."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *arguments: pressed.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            handler(*pressed[0])


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A new worker inherits the block, which protects it while it is still importing."""
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    own_the_process()

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


class _InProcess(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def map(self, fn: Callable[..., Any], *iterables: Any, **_: Any) -> Iterator[Any]:
        """One task at a time, as results are asked for, so that progress shows."""
        return map(fn, *iterables)
