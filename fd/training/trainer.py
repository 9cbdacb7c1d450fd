"""Lightning's Trainer, with the accelerator, precision and strategy chosen for this machine."""

import atexit
import inspect
import logging
import warnings
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from fd.components import Settings
from fd.errors import InputError, require_count
from fd.training.ranks import node_count, world_size

# The flow sets these itself.
_RESERVED = {
    "callbacks",
    "logger",
    "max_epochs",
    "min_epochs",
    "plugins",
    "reload_dataloaders_every_n_epochs",
}


def quieten() -> None:
    """Silences the libraries' advice to programmers."""
    for name in ("pytorch_lightning", "lightning_fabric", "lightning.pytorch"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings(
        "ignore", module="(pytorch_lightning|lightning_fabric|torch.autograd|diffusers).*"
    )


quieten()  # on import, so that spawned processes are quiet as well


def work_device(settings: Settings) -> torch.device:
    """Where inputs are computed and test windows scored."""
    on_gpu = settings["accelerator"] in ("auto", "gpu", "cuda") and torch.cuda.is_available()
    if not on_gpu:
        return torch.device("cpu")
    devices = settings["devices"]
    return torch.device("cuda", devices[0] if isinstance(devices, list) else torch.cuda.current_device())


def precision(settings: Settings) -> str:
    """bf16 where the hardware has it."""
    if settings["precision"] != "auto":
        return str(settings["precision"])
    if work_device(settings).type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if native else "32-true"


def make_trainer(settings: Settings, idle_parameters: bool = False, **arguments: Any) -> Trainer:
    """`idle_parameters` says that some steps leave some parameters without a gradient."""
    valid = set(inspect.signature(Trainer).parameters) - _RESERVED
    if unknown := set(settings) - valid:
        raise InputError(f"trainer.{min(unknown)} cannot be set. Valid keys: {', '.join(sorted(valid))}.")
    require_count("trainer.max_steps", settings["max_steps"])
    launched = world_size() > 1
    chosen: dict[str, Any] = {
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
        "log_every_n_steps": 1,
        **settings,
        "max_steps": -1,  # the budget is spent in rounds
        "precision": precision(settings),
        "plugins": None if launched else LightningEnvironment(),
        **arguments,
    }
    if chosen["num_nodes"] == "auto":
        chosen["num_nodes"] = node_count()
    if chosen["devices"] == "auto":  # the networks are small, so a second GPU is used only when asked for
        chosen["devices"] = world_size() // node_count()
    if not launched and chosen["num_nodes"] != 1:
        raise InputError("trainer.num_nodes needs a launcher. Start the command with torchrun or srun.")
    devices = chosen["devices"]
    if launched or (len(devices) if isinstance(devices, list) else devices) != 1:
        # Lightning's plain ddp reruns the script, and with it a whole sweep, so one's own ranks are spawned.
        method: Any = "popen" if launched else "spawn"
        chosen.setdefault(
            "strategy", DDPStrategy(start_method=method, find_unused_parameters=idle_parameters)
        )
    try:
        return Trainer(**chosen)
    except (MisconfigurationException, RuntimeError, ValueError, TypeError) as error:
        raise InputError(f"trainer: {error}") from error


def start_processes(settings: Settings) -> None:
    """Checks the trainer's settings and, under torchrun or SLURM, connects this process to the others."""
    trainer = make_trainer(settings)
    if world_size() > 1 and not torch.distributed.is_initialized():
        trainer.strategy.setup_environment()
        atexit.register(_disconnect)


def _disconnect() -> None:
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
