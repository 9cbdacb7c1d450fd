"""The base of the classifiers that are trained by gradient descent."""

import inspect

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from fd.components import Settings, build, construct, keywords, locate, signature_of
from fd.errors import InputError, require_count, require_number
from fd.models.base import Classifier, Task


class Network(Classifier):
    def __init__(self, task: Task, lr: float = 1e-3, batch_size: int = 64) -> None:
        super().__init__(task)
        require_number("model.lr", lr, least=0)
        require_count("model.batch_size", batch_size, least=2)
        self.lr = lr
        self.batch_size = batch_size

    def fixed(self, inputs: Tensor) -> Tensor:
        """A first stage of `forward` that learns nothing, and so can be computed once before training.

        `forward` must take its result in place of the inputs as well.
        """
        return inputs

    def pretrain(self, inputs: Tensor) -> None:
        """Whatever the network learns from the training inputs alone, before it sees a label."""

    def optimizer(self) -> Optimizer:
        return torch.optim.Adam(self.parameters(), self.lr, fused=True)

    def lr_scheduler(self, optimizer: Optimizer, steps: int) -> LRScheduler:
        """It is stepped after each of the optimizer's `steps` steps."""
        return torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)


class Wrapped(Network):
    """Any torch module as a network."""

    def __init__(self, task: Task, module: nn.Module, lr: float = 1e-3, batch_size: int = 64) -> None:
        super().__init__(task, lr, batch_size)
        self.module = module
        if any(map(nn.parameter.is_lazy, module.parameters())):
            module.eval()(torch.zeros(2, *task.shape))
            module.train()

    def forward(self, inputs: Tensor) -> Tensor:
        return self.module(inputs)


def build_model(settings: Settings, task: Task) -> Classifier:
    """A `_target_` may also be a plain torch module, which gets `task` if it has that parameter."""
    target = locate(settings["_target_"]) if "_target_" in settings else Classifier
    if not (inspect.isclass(target) and issubclass(target, nn.Module)) or issubclass(target, Classifier):
        return build(Classifier, settings, task)
    own = keywords(settings)
    training = {key: own.pop(key) for key in ("lr", "batch_size") if key in own}
    if "task" in signature_of(target).parameters:
        own["task"] = task
    return Wrapped(task, construct(target, "model", own), **training)


def require_image(task: Task, model: str) -> None:
    if len(task.shape) != 3:
        raise InputError(
            f"model={model} needs an image, but this input has shape {task.shape}. Use input=sdp, gaf, stft, "
            "wavelet, grayscale or order, or another model: cnn1d, bp, dbn, sae, svm, random_forest, "
            "deep_forest."
        )
