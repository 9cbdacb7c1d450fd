"""Keeps the processes in step when torchrun or SLURM starts several, each running the whole flow."""

import atexit
import os
from collections.abc import Callable
from typing import Any

from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import Strategy
from torch import distributed

from fd.errors import InputError


def launcher() -> ClusterEnvironment | None:
    """What started this process as one of several, if anything did."""
    if TorchElasticEnvironment.detect():
        return torchrun if (torchrun := TorchElasticEnvironment()).world_size() > 1 else None
    # Lightning's own test takes a batch script's shell for a task, and misses srun under salloc.
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) == 1:
        return None
    try:
        return SLURMEnvironment(auto_requeue=False)
    except RuntimeError as error:
        raise InputError(str(error)) from error


def connect(strategy: Strategy) -> None:
    """Joins the other processes before any Trainer runs, as the flow's own steps need them too."""
    if not distributed.is_initialized():
        strategy.setup_environment()
        atexit.register(lambda: distributed.destroy_process_group() if distributed.is_initialized() else None)


def layout() -> dict[str, int]:
    """The Trainer's `devices` and `num_nodes`, which Lightning's environments check but do not give."""
    if not (cluster := launcher()):
        return {"devices": 1, "num_nodes": 1}  # the networks are small: a second GPU only when asked for
    devices = int(os.environ.get("LOCAL_WORLD_SIZE") or os.environ["SLURM_NTASKS_PER_NODE"])
    return {"devices": devices, "num_nodes": cluster.world_size() // devices}


def is_leader() -> bool:
    return not (cluster := launcher()) or cluster.global_rank() == 0


def leader_decides[T](decide: Callable[[], T]) -> T:
    """Calls `decide` in the first process only, and gives its answer, or its error, to all."""
    if not launcher():
        return decide()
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
    if launcher():
        distributed.barrier()
