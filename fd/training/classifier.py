"""The LightningModule that trains every network."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchmetrics.classification import MulticlassConfusionMatrix

from fd.adapt.base import Adaptation, Alignment
from fd.components import Settings, build, instantiate, title
from fd.config import option
from fd.errors import InputError
from fd.models.base import Task
from fd.models.features import feature_count, with_features
from fd.models.network import Network, Wrapped, build_model
from fd.module import Module
from fd.thinning import evenly

Choice = str | Settings | Callable[..., Any] | None  # an option, its settings, or a function that builds it
_SCHEDULE_KEYS = ("interval", "frequency", "monitor", "strict")  # Lightning's own
_SOURCE_ROWS = 2000  # training inputs that an adaptation is shown at the end


class ClassifierModule(Module):
    """`model` is the name of an option, its settings, or any torch module from inputs to logits.

    `settings` change the model's keys, such as `lr`. The optimizer and its schedule are the model's own
    unless they are given. `adapt` is an option or its settings, and uses the data module's `unlabelled`.
    """

    def __init__(
        self,
        model: str | Settings | nn.Module | None,
        task: Task | Settings,
        optimizer: Choice = None,
        lr_scheduler: Choice = None,
        class_weights: Tensor | list[float] | None = None,
        adapt: str | Settings | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.task = task if isinstance(task, Task) else Task(**task)
        given: dict[str, Any] = {
            "model": model,
            "optimizer": optimizer,
            "lr_scheduler": lr_scheduler,
            "adapt": adapt,
        }
        given = {key: option(key, own) if isinstance(own, str) else own for key, own in given.items()}
        for key in ("optimizer", "lr_scheduler"):
            if isinstance(given[key], Mapping) and given[key] and "_target_" not in given[key]:
                raise InputError(f"{key} has settings, but no _target_. Choose an option of {key}= first.")
        self.make_optimizer, self.make_schedule = given["optimizer"], given["lr_scheduler"]
        self.network = _network(given["model"], self.task, settings)
        self.adaptation = _adaptation(given["adapt"], self.network)
        weights = None if class_weights is None else torch.as_tensor(class_weights, dtype=torch.float32)
        self.class_weights: Tensor | None
        self.register_buffer("class_weights", weights, persistent=False)
        self.confusion = MulticlassConfusionMatrix(self.task.classes, validate_args=False)
        self.save_hyperparameters(  # as plain values, which load without pickle
            {key: dict(value) if isinstance(value, Mapping) else None for key, value in given.items()}
            | {"task": vars(self.task), "class_weights": None if weights is None else weights.tolist()}
            | settings
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """`(batch, classes)` logits."""
        return self.network(inputs).float()

    def observe(self, inputs: Tensor, labels: Tensor) -> None:
        self.network.pretrain(inputs)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        inputs, labels = batch
        if isinstance(self.adaptation, Alignment):
            target = self._target[torch.randint(len(self._target), (len(inputs),))].to(inputs.device)
            logits, features = with_features(self.network, torch.cat([inputs, target]))
            logits = logits[: len(inputs)]
            gap = self.adaptation(*features.chunk(2), self.global_step / self._steps)
            self.log("adaptation_loss", gap)
        else:
            logits, gap = self(inputs), 0
        loss = functional.cross_entropy(logits, labels, self.class_weights) + gap
        self.log("loss", loss, prog_bar=True)
        return loss

    def on_fit_start(self) -> None:
        if self.adaptation is not None and self._target is None:
            raise InputError(
                "adapt needs unlabelled signal: set adapt.share, or the data module's unlabelled."
            )

    def on_fit_end(self) -> None:
        if self.adaptation is not None:
            source = self.trainer.train_dataloader.dataset.tensors[0]  # type: ignore[union-attr]
            self.adaptation.finish(self.network, evenly(source, _SOURCE_ROWS), self._target)

    @property
    def _target(self) -> Any:
        return getattr(self.trainer.datamodule, "unlabelled", None)  # type: ignore[attr-defined]

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self._score("validation", *batch)

    def test_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self._score("test", *batch)

    def predict_step(self, batch: Tensor | tuple[Tensor, ...]) -> Tensor:
        """`(batch, classes)` probabilities."""
        return self(batch if isinstance(batch, Tensor) else batch[0]).softmax(dim=1)

    def on_validation_epoch_end(self) -> None:
        self._log_accuracy("validation")

    def on_test_epoch_end(self) -> None:
        self._log_accuracy("test")

    def _score(self, part: str, inputs: Tensor, labels: Tensor) -> None:
        logits = self(inputs)
        self.confusion.update(logits.argmax(dim=1), labels)
        loss = functional.cross_entropy(logits, labels)
        self.log(f"{part}_loss", loss, batch_size=len(labels), sync_dist=True)

    def _log_accuracy(self, part: str) -> None:
        counts = self.confusion.compute()
        self.confusion.reset()
        self.log(f"{part}_accuracy", counts.trace() / counts.sum(), sync_dist=True)
        recalls = counts.diagonal() / counts.sum(dim=1)  # NaN for a class that the part lacks
        self.log(f"{part}_balanced_accuracy", recalls.nanmean(), prog_bar=True, sync_dist=True)

    def configure_optimizers(self) -> Any:
        return self.optimization(self.total_steps)

    def optimization(self, steps: int) -> dict[str, Any]:
        optimizer: Any = self.make_optimizer
        self._steps = steps
        if isinstance(optimizer, Mapping) and optimizer:
            settings = {
                **optimizer,
                "lr": self.network.lr if optimizer.get("lr") is None else optimizer["lr"],
            }
            optimizer = instantiate("optimizer", settings, self.network.parameters())
        else:
            optimizer = optimizer(self.network.parameters()) if optimizer else self.network.optimizer()
        if self.adaptation is not None and (own := list(self.adaptation.parameters())):
            optimizer.add_param_group({"params": own})
        schedule: Any = self.make_schedule
        when = {"interval": "step"}
        if isinstance(schedule, Mapping) and schedule:
            settings = {key: steps if value == "total_steps" else value for key, value in schedule.items()}
            when |= {key: settings.pop(key) for key in _SCHEDULE_KEYS if key in settings}
            schedule = instantiate("lr_scheduler", settings, optimizer)
        else:
            schedule = schedule(optimizer) if schedule else self.network.lr_scheduler(optimizer, steps)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, **when}}


def _network(model: Settings | nn.Module | None, task: Task, settings: Settings) -> Network:
    if model is None:
        raise InputError("This checkpoint is of a module of your own: pass a new one as model=.")
    if isinstance(model, nn.Module):
        return model if isinstance(model, Network) and not settings else Wrapped(task, model, **settings)
    if not isinstance(network := build_model({**model, **settings}, task), Network):
        raise InputError(f"model={title(model)} has no gradients. Train it with train.py.")
    return network


def _adaptation(settings: Settings | None, network: Network) -> Adaptation | None:
    if not adapts(settings):
        return None
    own = {key: value for key, value in (settings or {}).items() if key != "share"}  # the data module's
    return build(Adaptation, own, feature_count(network))


def adapts(settings: Settings | None) -> bool:
    return bool(settings and title(settings) != "none")
