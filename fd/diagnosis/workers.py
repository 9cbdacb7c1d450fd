"""Shares a batch's files among the cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from fd.data.manifest import Entry
from fd.diagnosis.result import Result

Work = Callable[[Entry], list[Result]]
_FILES_EACH = 8  # fewer do not repay starting a process
_MOST_BYTES = 1e9  # of the files that are in memory at once
_work: Work


def each_result(work: Work, entries: Sequence[Entry]) -> Iterator[list[Result]]:
    """In the order of the entries."""
    cores = os.process_cpu_count() or 1
    workers = min(
        cores, len(entries) // _FILES_EACH, int(_MOST_BYTES / max(map(_bytes, entries), default=1)), 60
    )
    if workers < 2:
        yield from map(work, entries)
        return
    # A forked worker need not import the libraries again.
    context = get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(work,))
    try:
        yield from pool.map(_do, entries, chunksize=_FILES_EACH // 2)
    finally:
        pool.shutdown(cancel_futures=True)


def _bytes(entry: Entry) -> int:
    with suppress(OSError, ValueError):  # its reader will say what is wrong
        return entry.path.stat().st_size + 1
    return 1


def _start(work: Work) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process answers Ctrl-C for all
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def _do(entry: Entry) -> list[Result]:
    return _work(entry)
