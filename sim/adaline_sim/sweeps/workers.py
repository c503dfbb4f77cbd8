"""Running jobs on this machine."""

import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import loky
import psutil  # type: ignore[import-untyped]

from adaline_sim.sweeps.outcomes import Failed

if TYPE_CHECKING:
    from adaline_sim.sweeps.jobs import Job

_ATTEMPTS = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """The plainest workers: this process, one job after another."""

    def share(self, value: object) -> object:
        """What to pass as an argument in place of a large `value` that many jobs need."""
        return value

    def each(self, jobs: Mapping[str, "Job"]) -> Iterator[tuple[str, Any]]:
        """Start the jobs in order, and give each one's key and result as it ends."""
        for key, job in jobs.items():
            yield key, job.function(*job.arguments)

    def close(self) -> None:
        """Stop whatever is still running."""


class Processes(Workers):
    """Each process has an executor of its own, so that one that dies takes only its own job."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._idle: list[Any] = []
        self._busy: dict[Future[Any], tuple[str, Any]] = {}

    def each(self, jobs: Mapping[str, "Job"]) -> Iterator[tuple[str, Any]]:
        waiting, losses = deque(jobs), Counter[str]()
        while waiting or self._busy:
            while waiting and len(self._busy) < self._count:
                key = waiting.popleft()
                self._start(key, jobs[key])
            for future in wait(self._busy, return_when=FIRST_COMPLETED).done:
                key, executor = self._busy.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    self._idle.append(executor)
                    yield key, future.result()
                    continue
                losses[key] += 1
                if losses[key] < _ATTEMPTS:
                    waiting.append(key)
                else:
                    why = f"its worker died {_ATTEMPTS} times; if memory ran out, lower --jobs"
                    yield key, Failed(why)

    def _start(self, key: str, job: "Job") -> None:
        if self._idle:
            executor = self._idle.pop()
        else:
            executor = loky.ProcessPoolExecutor(
                1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
            )
        try:
            future = executor.submit(job.function, *job.arguments)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self._busy[future] = key, executor

    def close(self) -> None:
        for executor in (*self._idle, *(executor for _, executor in self._busy.values())):
            executor.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it, tools and all, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        for tool in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                tool.kill()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
