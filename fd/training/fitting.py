"""Trains any LightningModule in resumable rounds, and keeps its learning curves."""

import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger
from torch import Tensor

from fd.components import Settings
from fd.errors import InputError
from fd.training.console import progress_bar, say
from fd.training.datamodule import Batches, round_seed
from fd.training.ranks import is_leader, leader_decides
from fd.training.trainer import make_trainer

History = dict[str, list[float]]


class Rounds(Callback):
    """Seeds each round, and after it records the scores and writes a checkpoint."""

    def __init__(self, title: str, data: Batches, scores: Sequence[str], checkpoint: Path) -> None:
        self.title, self.data, self.scores, self.checkpoint = title, data, scores, checkpoint

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        done = self.data.steps_after(trainer.current_epoch)
        self.bar = progress_bar(self.title, self.data.steps, done, trainer.is_global_zero)

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        torch.manual_seed(round_seed(self.data.seed, trainer.global_rank, trainer.current_epoch))
        self.losses: list[Tensor] = []

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any) -> None:
        self.losses.append((outputs["loss"] if isinstance(outputs, dict) else outputs).detach())
        self.bar.update()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        loss = float(trainer.strategy.reduce(torch.stack(self.losses).float().mean()))
        step = self.data.steps_after(trainer.current_epoch + 1)
        scores = {"loss": loss} | {name: float(trainer.callback_metrics[name]) for name in self.scores}
        module.get_buffer("history")[trainer.current_epoch] = torch.tensor([step, *scores.values()])
        for logger in trainer.loggers:
            logger.log_metrics(scores, step)
        self.bar.set_postfix(scores, refresh=False)
        if not math.isfinite(loss):
            trainer.should_stop = True
        elif step < self.data.steps and not trainer.should_stop:
            draft = self.checkpoint.with_suffix(".draft")
            trainer.save_checkpoint(draft, weights_only=False)
            if trainer.is_global_zero:
                draft.replace(self.checkpoint)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.bar.close()


def fit(
    module: LightningModule,
    data: Batches,
    config: Settings,
    title: str,
    entry: Path,
    logs: Path,
    scores: Sequence[str] = (),
    callbacks: Sequence[Callback] = (),
) -> History:
    """Goes on from any checkpoint in the cache's `entry`. The module or callbacks log the `scores`."""
    checkpoint = entry / "checkpoint.ckpt"
    resume = leader_decides(lambda: _is_whole(checkpoint))
    if resume:
        say(f"Resuming the {title} from its last checkpoint.")
    columns = ("step", "loss", *scores)
    # As a buffer, the history is in every checkpoint and comes back from spawned processes.
    module.register_buffer("history", torch.zeros(data.rounds, len(columns)))
    trainer = make_trainer(
        config["trainer"],
        idle_parameters=not module.automatic_optimization,
        max_epochs=data.rounds,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
        limit_val_batches=1.0 if data.validation else 0,
        logger=_logger(config["logger"]["name"], logs, title),
        callbacks=[*callbacks, Rounds(title, data, scores, checkpoint)],
        default_root_dir=entry,
    )
    trainer.fit(module, datamodule=data, ckpt_path=checkpoint if resume else None, weights_only=True)
    history = module.get_buffer("history")
    delattr(module, "history")
    history = history[history[:, 0] > 0]
    if not (
        history[:, 1].isfinite().all() and all(weight.isfinite().all() for weight in module.parameters())
    ):
        forget_checkpoint(entry)
        group = "augment" if title == "generator" else "model"
        raise InputError(f"The {title} diverged (NaN) by step {history[-1, 0]:.0f}. Lower {group}.lr.")
    return dict(zip(columns, history.T.tolist(), strict=True))


def forget_checkpoint(entry: Path) -> None:
    if is_leader():
        for path in entry.glob("checkpoint.*"):
            path.unlink()


def _is_whole(checkpoint: Path) -> bool:
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            return archive.testzip() is None
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
        return False


def _logger(name: str, folder: Path, title: str) -> Logger:
    try:
        return {"csv": CSVLogger, "tensorboard": TensorBoardLogger}[name](folder, name=title)
    except ModuleNotFoundError as error:
        raise InputError(
            "logger=tensorboard needs the tensorboard package: pip install tensorboard."
        ) from error
