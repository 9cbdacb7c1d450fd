"""The LightningModule that trains every network."""

import copy
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn import functional
from torchmetrics import MeanMetric
from torchmetrics.classification import MulticlassRecall

from fd.models.network import Network

SCORES = ("validation_loss", "validation_accuracy")


class ClassifierModule(LightningModule):
    """Ends with the weights that scored best on validation, or the last ones if there is no validation."""

    def __init__(self, network: Network, steps: int, class_weights: Tensor | None) -> None:
        super().__init__()
        self.network, self.steps = network, steps
        self.class_weights: Tensor | None
        self.register_buffer("class_weights", class_weights)
        self.accuracy = MulticlassRecall(network.task.classes, average="macro")
        self.loss = MeanMetric(nan_strategy="disable")
        self.best: dict[str, Any] = {}

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return functional.cross_entropy(
            self.network.trainable(batch[0]).float(), batch[1], self.class_weights
        )

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        logits = self.network.trainable(batch[0]).float()
        self.accuracy.update(logits, batch[1])
        self.loss.update(functional.cross_entropy(logits, batch[1], reduction="none"))

    def on_validation_epoch_end(self) -> None:
        loss, accuracy = float(self.loss.compute()), float(self.accuracy.compute())
        self.loss.reset()
        self.accuracy.reset()
        self.log_dict(dict(zip(SCORES, (loss, accuracy), strict=True)), logger=False)
        if not self.best or [accuracy, -loss] > self.best["rank"]:
            with torch.inference_mode(False):
                self.best = {"rank": [accuracy, -loss], "weights": copy.deepcopy(self.network.state_dict())}

    def on_train_end(self) -> None:
        if self.best:
            self.network.load_state_dict(self.best["weights"])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best = checkpoint["best"]

    def configure_optimizers(self) -> Any:
        optimiser, scheduler = self.network.optimiser(self.steps)
        return [optimiser], [{"scheduler": scheduler, "interval": "step"}]
