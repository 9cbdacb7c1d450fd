"""One row of the speed table, and how its times are taken."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from fd.config import Loader
from fd.training.job import Job


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    peer_seconds: float
    our_seconds: float
    agreement: str  # how closely the two outputs agree

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds


def timed[T](function: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least CPU time of `repeats` calls on one thread, in seconds, and the last call's result."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    seconds = []
    try:
        with threadpool_limits(1):
            for _ in range(repeats):
                start = time.process_time()
                result = function()
                seconds.append(time.process_time() - start)
    finally:
        torch.set_num_threads(threads)
    return min(seconds), result


def agree(holds: bool, text: str) -> str:
    """A row's `agreement`. A time means nothing beside a peer that did other work, so that is an error."""
    if not holds:
        raise AssertionError(f"the outputs disagree: {text}")
    return text


def job(folder: str, steps: int, accelerator: str = "cpu") -> Job:
    """With the default trainer and logger."""
    settings = (f"trainer.max_steps={steps}", f"trainer.accelerator={accelerator}", f"cache_dir='{folder}'")
    return Job(Loader().compose(*settings), Path(folder))
