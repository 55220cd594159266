"""Runs a function over the blocks of a grid, on threads or a cluster, in bounded memory."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from geolwp.feedback import progress
from geolwp.io.block_cache import borrowed
from geolwp.io.grid import Window
from geolwp.settings import settings
from geolwp.tooling.scope import placement

T = TypeVar("T")
Job = TypeVar("Job")

_is_limited = ContextVar("is_limited", default=False)


def blocks_of(window: Window) -> list[Window]:
    return list(window.tiles(settings().block_size))


def sweep(
    function: Callable[[Window], T],
    windows: Sequence[Window],
    then: Callable[[Window, T], None],
    label: str,
) -> None:
    """`for_each` over windows in rows from the top, on the tool's cluster if it has one.

    `function` may run in another process, so it must return all that it finds.
    """
    with borrowed("sweep"):
        for_each(function, windows, then, label, scheduler=placement().scheduler)


def for_each(
    function: Callable[[Job], T],
    jobs: Sequence[Job],
    then: Callable[[Job, T], object],
    label: str,
    *,
    scheduler: str | None = None,
) -> None:
    """Run `function` on threads or a cluster, and `then` on this thread in the order of `jobs`."""
    waiting, running = iter(jobs), deque[Future[T]]()
    with _workers(function, scheduler) as (start, most_running):
        for job in progress(jobs, label, len(jobs)):
            # Running only a little ahead of `then` is what keeps memory flat.
            running.extend(map(start, islice(waiting, most_running - len(running))))
            then(job, running.popleft().result())


@contextmanager
def one_thread_a_library() -> Iterator[None]:
    """Keeps BLAS and OpenCV from running threads of their own, which spin beside ours.

    Only the outermost block searches for the libraries: that is slow, and can hang while another
    thread loads one.
    """
    if _is_limited.get():
        yield
        return
    token = _is_limited.set(True)
    try:
        with threadpool_limits(1), ExitStack() as undoing:
            if opencv := sys.modules.get("cv2"):
                undoing.callback(opencv.setNumThreads, opencv.getNumThreads())
                opencv.setNumThreads(0)
            yield
    finally:
        _is_limited.reset(token)


@contextmanager
def _workers(
    function: Callable[[Job], T], scheduler: str | None
) -> Iterator[tuple[Callable[[Job], Future[T]], int]]:
    if scheduler:
        from geolwp.engine.cluster import cluster_workers

        with cluster_workers(function, scheduler) as (start, threads):
            yield start, 3 * threads  # each job waits on the network twice
    else:
        threads = settings().workers
        with one_thread_a_library(), ThreadPoolExecutor(threads) as pool:
            try:
                yield lambda job: pool.submit(function, job), threads + 2
            finally:
                pool.shutdown(cancel_futures=True)  # after a failure, waiting jobs are in vain
