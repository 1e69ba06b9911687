"""Many runs of Python code at once, each in a forked process, which has that code already."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

from . import _core

_work: Callable[[int], bytes]


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _serve(work: Callable[[int], bytes], parent: int) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and asks for a stop
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _do(task: int) -> bytes:
    return _work(task)


def distribute(
    count: int,
    workers: int,
    work: Callable[[int, Callable[[], bool]], bytes],
    use: Callable[[int, bytes], None],
    should_stop: Callable[[], bool],
) -> None:
    context = multiprocessing.get_context("fork")
    stop = context.RawValue("b", 0)
    serving = (lambda task: work(task, lambda: bool(stop.value)), os.getpid())
    tasks = iter(range(count))
    running: dict[Future[bytes], int] = {}
    with ProcessPoolExecutor(workers, context, _serve, serving) as pool:
        try:
            while True:
                stop.value = stop.value or should_stop()
                room = 0 if stop.value else 2 * workers - len(running)
                running |= {pool.submit(_do, task): task for task in islice(tasks, room)}
                if not running:
                    return
                for done in wait(running, 0.05, FIRST_COMPLETED).done:
                    use(running.pop(done), done.result())
        except BrokenProcessPool:
            raise _core.RunError("a run's process was killed, perhaps for lack of memory") from None
        finally:
            stop.value = 1
