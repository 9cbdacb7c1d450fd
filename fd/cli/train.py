"""`train.py`: one run, or each job of a sweep."""

from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig

from fd.cli.app import as_pairs, job_folder, job_overrides, launch, plain_config
from fd.cli.folders import claim
from fd.cli.sweep import as_job, summary_despite_crashes
from fd.errors import InputError

_PRESET_KEYS = ("cases", "budgets", "summary", "repeats")


def main() -> None:
    with summary_despite_crashes():
        launch("train", _task)


def _task(config: DictConfig) -> None:
    as_job(lambda: _train(plain_config(config), job_overrides(), job_folder()), config)


def _train(config: dict[str, Any], overrides: list[str], folder: Path) -> None:
    from fd.cli import choosing
    from fd.training.console import say
    from fd.training.plan import open_dataset
    from fd.training.ranks import leader_decides
    from fd.training.run import run
    from fd.training.trainer import start_processes

    added, keys, recordings = choosing.preset_overrides(config), as_pairs(overrides), None
    if choosing.names_a_pipeline(keys):
        added += choosing.fitting_overrides(config, keys)
    else:
        recordings = open_dataset(config["data"]).load()
        chosen, reason = choosing.best_pipeline(recordings)
        say(f"Chose {' '.join(chosen)}: {reason}.")
        added += chosen
    if added:
        try:
            config = plain_config(hydra.compose("train", [*added, *overrides]))
        except HydraException as error:
            raise InputError(f"With {' '.join(added)}: {str(error).splitlines()[0]}") from error
    config = {key: value for key, value in config.items() if key not in _PRESET_KEYS}
    if config["data"]["root"] is not None:  # the run can then be scored again from any folder
        config["data"]["root"] = str(Path(str(config["data"]["root"])).expanduser().resolve())
    _share_devices(config["trainer"])
    start_processes(config["trainer"])
    leader_decides(lambda: claim(folder, config))
    run(config, folder, recordings)


def _share_devices(trainer: dict[str, Any]) -> None:
    """Deals the GPUs out among the joblib launcher's jobs."""
    import torch

    job = HydraConfig.get()
    if job.mode != RunMode.MULTIRUN or job.runtime.choices["hydra/launcher"] != "joblib":
        return
    if trainer["devices"] not in ("auto", 1):
        raise InputError(
            "The joblib launcher's workers cannot start processes of their own. Leave out trainer.devices to "
            "spread the jobs over the devices, or leave out the launcher to give each job all of them."
        )
    if trainer["accelerator"] != "cpu" and torch.cuda.device_count() > 1:
        trainer["devices"] = [job.job.num % torch.cuda.device_count()]
