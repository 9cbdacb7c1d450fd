"""The callbacks that the flow adds to every Trainer."""

import copy
import json
import math
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint, TQDMProgressBar
from pytorch_lightning.callbacks.progress.tqdm_progress import Tqdm
from pytorch_lightning.utilities.exceptions import SIGTERMException

from fd.components import Settings, instantiate
from fd.errors import InputError
from fd.storage import write_text
from fd.training.batches import derived_seed

History = dict[str, list[float]]
# Lightning's advice on what the flow does on purpose. The inputs are computed ahead, so workers gain nothing.
_ADVICE = (
    "The '.*_dataloader' does not have many workers|Checkpoint directory .* exists and is not empty"
    "|The number of training batches .* is smaller than the logging interval|.*LeafSpec.* is deprecated"
    "|You defined a `validation_step` but have no `val_dataloader`|predict returned None"
)


def make_callbacks(key: str, settings: Settings | None) -> list[Callback]:
    """The user's own, from `{NAME: {_target_: ...}}`. One that is null is left out."""
    made = {name: instantiate(f"{key}.{name}", own) for name, own in (settings or {}).items() if own}
    for name, callback in made.items():
        if not isinstance(callback, Callback):
            raise InputError(f"{key}.{name} is no callback. Give a pytorch_lightning.Callback's _target_.")
    return list(made.values())


class Flow(Callback):
    """Seeds each batch by its number, so that a resumed run ends as an unbroken one."""

    def __init__(self, seed: int, hyperparameters: Settings) -> None:
        warnings.filterwarnings("ignore", _ADVICE)
        self.seed, self.hyperparameters = seed, hyperparameters

    def setup(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        warnings.filterwarnings("ignore", _ADVICE)  # again, as spawned processes start without filters
        for logger in trainer.loggers:
            logger.log_hyperparams(dict(self.hyperparameters))

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        seed = derived_seed(self.seed, trainer.global_rank, trainer.current_epoch, index)
        torch.default_generator.manual_seed(seed)  # seeding every kind of device takes longer than a step
        if module.device.type != "cpu":
            torch.get_device_module(module.device).manual_seed(seed)

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        trainer.should_stop |= trainer.global_step == trainer.max_steps  # which validates the last weights

    def on_predict_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if trainer.received_sigterm:
            raise SIGTERMException

    def on_exception(self, trainer: Trainer, module: LightningModule, exception: BaseException) -> None:
        if isinstance(exception, SIGTERMException):
            exception.code = 143  # Lightning would exit as if all had gone well

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict) -> None:
        checkpoint["stopped"] = trainer.should_stop

    def on_load_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict) -> None:
        trainer.should_stop = checkpoint["stopped"]


class Resume(ModelCheckpoint):
    """The one checkpoint that a killed run goes on from. As a subclass, it clashes with no user's."""

    def __init__(self, path: Path, steps: int | None) -> None:
        """Without `steps`, it is written after each validation."""
        super().__init__(
            path.parent,
            path.stem,
            every_n_train_steps=steps,
            save_on_train_epoch_end=False,
            enable_version_counter=False,
        )

    def _should_skip_saving_checkpoint(self, trainer: Trainer) -> bool:
        """Gradients that are still being accumulated are in no checkpoint."""
        return super()._should_skip_saving_checkpoint(trainer) or trainer.fit_loop._should_accumulate()


class Curves(Callback):
    """Records the mean loss and the scores every `steps` steps, or without them after each validation.

    They end in a file, as nothing else comes back from a spawned process.
    """

    def __init__(self, path: Path, steps: int | None) -> None:
        self.path, self.steps = path, steps
        self.history: History = {"step": [], "loss": []}
        self.losses: list[torch.Tensor] = []

    def scores(self, trainer: Trainer, module: LightningModule) -> dict[str, float]:
        names = (
            () if self.steps else ("validation_loss", "validation_accuracy", "validation_balanced_accuracy")
        )
        return {name: float(trainer.callback_metrics.get(name, math.nan)) for name in names}

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any) -> None:
        loss = outputs.get("loss") if isinstance(outputs, dict) else outputs
        self.losses.append(
            torch.zeros(()) if loss is None else loss.detach() * trainer.accumulate_grad_batches
        )
        if self.steps and (trainer.global_step % self.steps == 0 or trainer.should_stop):
            self._record(trainer, module)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._record(trainer, module)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        if self.steps:
            self._record(trainer, module)

    def _record(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.global_step == max(self.history["step"], default=0):
            return
        loss = float(trainer.strategy.reduce(torch.stack(self.losses).float().mean()))
        for name, value in {
            "step": trainer.global_step,
            "loss": loss,
            **self.scores(trainer, module),
        }.items():
            self.history.setdefault(name, []).append(value)
        self.losses = []
        trainer.should_stop |= not math.isfinite(loss)

    def on_fit_end(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.is_global_zero:
            write_text(self.path, json.dumps(self.history))

    def state_dict(self) -> History:
        return self.history

    def load_state_dict(self, state: History) -> None:
        self.history = state


class BestWeights(Callback):
    """Ends with the weights of the best balanced accuracy on validation, and among those the least loss.

    They are part of the checkpoint, so that the two are never out of step.
    """

    def __init__(self) -> None:
        self.best: dict[str, Any] = {}

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        scores = trainer.callback_metrics
        rank = [float(scores["validation_balanced_accuracy"]), -float(scores["validation_loss"])]
        if not trainer.sanity_checking and (not self.best or rank > self.best["rank"]):
            self.best = {"rank": rank, "weights": copy.deepcopy(module.state_dict())}

    def on_fit_end(self, trainer: Trainer, module: LightningModule) -> None:
        if self.best:
            module.load_state_dict(self.best["weights"])

    def state_dict(self) -> dict[str, Any]:
        return self.best

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best = state


class StepBar(TQDMProgressBar):
    """Lightning's bar over all the steps, since an epoch of scarce data may be a single one."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title

    def _bar(self, hidden: bool = False, **options: Any) -> Tqdm:
        interval = 0.2 if sys.stderr.isatty() else 30  # a log file needs few updates
        return Tqdm(desc=self.title, disable=hidden or self.is_disabled, mininterval=interval, **options)

    def init_train_tqdm(self) -> Tqdm:
        return self._bar(total=self.trainer.estimated_stepping_batches, initial=self.trainer.global_step)

    def init_validation_tqdm(self) -> Tqdm:
        return self._bar(hidden=True)

    def init_predict_tqdm(self) -> Tqdm:
        return self._bar(total=self.trainer.num_predict_batches[0])

    def on_predict_batch_end(self, *_: Any, **__: Any) -> None:
        self.predict_progress_bar.update()

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, *_: Any) -> None:
        if self.train_progress_bar.update(trainer.global_step - self.train_progress_bar.n):
            self.train_progress_bar.set_postfix(self.get_metrics(trainer, module), refresh=False)

    def _stay(self, *_: Any, **__: Any) -> None:
        """Where the bar would start again, or be drawn out of turn."""

    on_train_epoch_start = on_train_epoch_end = on_validation_end = on_predict_batch_start = _stay
