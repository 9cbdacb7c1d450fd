"""What the stages of one run share: its folder, seed and cache, and Lightning's Trainer as it is set."""

import json
import math
import time
import traceback
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningDataModule, LightningModule, Trainer
from pytorch_lightning.callbacks import ProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.strategies.launchers import _SubprocessScriptLauncher

from fd.components import Settings, instantiate, locate, signature_of
from fd.errors import InputError, require_count
from fd.report.console import say
from fd.training import cluster
from fd.training.cache import Cache
from fd.training.callbacks import Curves, Flow, History, Resume, StepBar

_REFUSED = {
    "callbacks": "Use the callbacks group",
    "logger": "Use the logger group",
    "barebones": "Use logger=none, enable_checkpointing and enable_progress_bar",
    "plugins": "Use trainer.precision, and torchrun or srun",
    "limit_test_batches": "Use data.test_windows",
    "limit_predict_batches": "Use data.test_windows",
    "use_distributed_sampler": "fd shares the batches out itself",
}
# The classifier's alone: a generator's budget is `augment.steps`.
_BUDGET = (
    *("max_steps", "min_steps", "max_epochs", "min_epochs", "max_time", "overfit_batches"),
    *("limit_train_batches", "limit_val_batches", "val_check_interval", "check_val_every_n_epoch"),
)
_DEFAULTS: dict[str, Any] = {
    "enable_checkpointing": False,
    "enable_model_summary": False,
    "num_sanity_val_steps": 0,
    "use_distributed_sampler": False,  # every rank validates on all, and so keeps the same weights
}
_CHECKS, _LONGEST_INTERVAL = 10, 500  # by default, validation and a checkpoint follow each tenth of the steps


class Job:
    def __init__(self, config: Settings, folder: Path) -> None:
        require_count("seed", config["seed"], least=0)
        self.folder, self.seed = folder, config["seed"]
        self.cache = Cache.at(config["cache_dir"], config["cache_gb"])
        self.seconds = dict.fromkeys(("generator", "sampling", "classifier"), 0.0)
        self._logger, self.hyperparameters = config.get("logger") or {}, config
        self.settings = _resolved(config["trainer"])
        self.shared = {key: value for key, value in self.settings.items() if key not in _BUDGET}
        devices = self.settings["devices"]
        # For cache keys: how many devices there are changes what is learnt, and which ones does not.
        self.arithmetic = self.shared | {"devices": len(devices) if isinstance(devices, list) else devices}
        self.device = _device(self.settings)
        trainer = self.trainer(self.settings, "check")
        if cluster.launcher():
            cluster.connect(trainer.strategy)
        elif isinstance(trainer.strategy.launcher, _SubprocessScriptLauncher):
            raise InputError("trainer.strategy would run the command again for each device. Use ddp_spawn.")

    def logger(self, stage: str) -> Logger | None:
        """Its files go to `logs/STAGE`, unless its settings say otherwise."""
        if not self._logger:
            return None
        places = {"save_dir": str(self.folder / "logs"), "name": stage}
        parameters = signature_of(locate(self._logger.get("_target_"))).parameters
        return instantiate("logger", {key: places[key] for key in places if key in parameters} | self._logger)

    def trainer(
        self,
        settings: Settings,
        stage: str,
        callbacks: Sequence[Callback] = (),
        logger: Logger | None = None,
        idle_parameters: bool = False,
    ) -> Trainer:
        chosen: dict[str, Any] = _DEFAULTS | {"default_root_dir": self.folder}
        chosen |= {key: instantiate(f"trainer.{key}", value) for key, value in settings.items()}
        callbacks = [Flow(self.seed, self.hyperparameters), *callbacks]
        if chosen.get("enable_progress_bar", True) and not any(isinstance(c, ProgressBar) for c in callbacks):
            callbacks.append(StepBar(stage))
        if cluster.launcher() or self.arithmetic["devices"] != 1:
            # Plain ddp reruns the script, and with it a whole sweep, so one's own ranks are spawned.
            method: Any = "popen" if cluster.launcher() else "spawn"
            chosen.setdefault(
                "strategy", DDPStrategy(start_method=method, find_unused_parameters=idle_parameters)
            )
        try:
            environment = cluster.launcher() or LightningEnvironment()
            return Trainer(**chosen, callbacks=callbacks, logger=logger or False, plugins=environment)
        except Exception as error:
            raise InputError(f"trainer: {error}") from error

    def fit(
        self,
        module: LightningModule,
        data: LightningDataModule,
        settings: Settings,
        stage: str,
        entry: Path,
        callbacks: Sequence[Callback] = (),
        logger: Logger | None = None,
        validated: bool = False,
        curves: Any = Curves,
    ) -> History:
        """Goes on from any checkpoint in the cache's `entry`, and returns the learning curves."""
        checkpoint, record = entry / "checkpoint.ckpt", entry / "checkpoint.json"
        if resume := cluster.leader_decides(lambda: _is_whole(checkpoint)):
            say(f"Resuming the {stage} from its last checkpoint.")
        steps = settings["max_steps"]
        interval = min(math.ceil(steps / _CHECKS), _LONGEST_INTERVAL) if steps > 0 else _LONGEST_INTERVAL
        chosen = {"enable_checkpointing": True, "log_every_n_steps": min(interval, 50), **settings}
        if not {"max_epochs", "check_val_every_n_epoch"} & set(settings):
            chosen.setdefault("val_check_interval", interval * settings.get("accumulate_grad_batches", 1))
        if isinstance(chosen.get("val_check_interval"), int):
            chosen.setdefault("check_val_every_n_epoch", None)  # the batches are counted across epochs
        if not validated:
            chosen["limit_val_batches"] = 0
        every = None if chosen.get("limit_val_batches", 1) else interval
        callbacks = [*callbacks, curves(record, every)]
        if chosen["enable_checkpointing"]:
            callbacks.append(Resume(checkpoint, every))
        idle = getattr(module, "idle_parameters", False) or not module.automatic_optimization
        trainer = self.trainer(chosen, stage, callbacks, logger, idle)
        with running():
            trainer.fit(module, datamodule=data, ckpt_path=checkpoint if resume else None, weights_only=True)
        history = cluster.leader_decides(lambda: json.loads(record.read_bytes()))
        if not all(own.isfinite().all() for own in (torch.tensor(history["loss"]), *module.parameters())):
            forget_checkpoint(entry)
            group = "augment" if stage == "generator" else "model"
            raise InputError(f"The {stage} diverged (NaN). Lower {group}.lr.")
        return history

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start


@contextmanager
def running() -> Iterator[None]:
    """Tells an interruption, and a setting that Lightning refuses late, from a fault."""
    try:
        yield
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
    except Exception as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if frame.f_globals["__name__"].startswith("pytorch_lightning.") and not isinstance(error, OSError):
            raise InputError(f"Check the trainer's and the callbacks' keys. {error}") from error
        raise


def forget_checkpoint(entry: Path) -> None:
    if cluster.is_leader():
        for path in entry.glob("checkpoint.*"):
            path.unlink()


def _resolved(settings: Settings) -> dict[str, Any]:
    """The `trainer` group, with what `auto` means on this machine."""
    valid = sorted(set(signature_of(Trainer).parameters) - set(_REFUSED))
    for key in sorted(set(settings) - set(valid)):
        remedy = _REFUSED.get(key) or f"Valid keys: {', '.join(valid)}"
        raise InputError(f"trainer.{key} cannot be set. {remedy}.")
    if settings["max_steps"] != -1 or not (settings.get("max_epochs") or settings.get("max_time")):
        require_count("trainer.max_steps (or -1, with max_epochs or max_time)", settings["max_steps"])
    if settings.get("limit_train_batches") == 0 or settings.get("max_epochs") == 0:
        raise InputError(
            "With trainer.limit_train_batches or max_epochs 0 nothing would be learnt. Raise it."
        )
    if str(settings["precision"]) not in ("auto", "32", "32-true", "16", "16-mixed", "bf16", "bf16-mixed"):
        raise InputError(
            "trainer.precision: models are kept in float32. Use 32-true, bf16-mixed or 16-mixed."
        )
    if not cluster.launcher() and settings["num_nodes"] not in ("auto", 1):
        raise InputError("trainer.num_nodes needs a launcher. Start the command with torchrun or srun.")
    if settings["accelerator"] == "auto":
        # Not Apple's MPS, where batch norm's backward pass fails on channels-last input.
        settings = {**settings, "accelerator": "cuda" if _cuda_works() else "cpu"}
    if _device(settings).type == "cuda":
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        bf16 = torch.cpu._is_avx512_bf16_supported()
    auto = cluster.layout() | {"precision": "bf16-mixed" if bf16 else "32-true"}
    return {key: auto.get(key, value) if value == "auto" else value for key, value in settings.items()}


def _cuda_works() -> bool:
    """Torch also finds cards for which its build has no kernels."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError as error:
        say(f"Using the CPU, as this build of torch cannot use the GPU: {str(error).splitlines()[0]}")
        return False


def _device(settings: Settings) -> torch.device:
    """Where inputs are computed and test windows scored."""
    if not (settings["accelerator"] in ("gpu", "cuda") and torch.cuda.is_available()):
        return torch.device("cpu")
    devices = settings["devices"]
    return torch.device("cuda", devices[0] if isinstance(devices, list) else torch.cuda.current_device())


def _is_whole(checkpoint: Path) -> bool:
    """Undamaged, and readable without pickle."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            return not (archive.testzip() or torch.serialization.get_unsafe_globals_in_checkpoint(checkpoint))
    except OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile:
        return False
