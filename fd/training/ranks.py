"""Keeps the processes in step when torchrun or SLURM starts several, each running the whole flow."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def _variable(torchrun: str, slurm: str, default: int) -> int:
    if "TORCHELASTIC_RUN_ID" in os.environ:
        return int(os.environ[torchrun])
    # Only srun sets a step's variables; a batch script's own shell is one process.
    launched = "SLURM_STEP_NUM_TASKS" in os.environ
    return int(os.environ.get(slurm, default)) if launched else default


def world_size() -> int:
    return _variable("WORLD_SIZE", "SLURM_NTASKS", 1)


def node_count() -> int:
    return _variable("GROUP_WORLD_SIZE", "SLURM_NNODES", 1)


def is_leader() -> bool:
    return _variable("RANK", "SLURM_PROCID", 0) == 0


def leader_decides(decide: Callable[[], T]) -> T:
    """Calls `decide` in the first process only, and gives its answer, or its error, to all."""
    if world_size() == 1:
        return decide()
    from torch import distributed

    answer: list[Any] = [None]
    if is_leader():
        try:
            answer = [decide()]
        except Exception as error:
            answer = [error]
    distributed.broadcast_object_list(answer)
    if isinstance(answer[0], Exception):
        raise answer[0]
    return answer[0]


def wait_for_all() -> None:
    if world_size() > 1:
        from torch import distributed

        distributed.barrier()
