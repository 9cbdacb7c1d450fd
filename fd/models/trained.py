"""A classifier together with the preprocessing that it was trained with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fd.components import Settings, build
from fd.errors import InputError
from fd.inputs.base import Input
from fd.signals.bearing import Orders
from fd.signals.recording import Recording
from fd.signals.resample import convert
from fd.signals.windows import Batch, cut

if TYPE_CHECKING:
    from torch import Tensor

    from fd.models.base import Classifier


@dataclass(frozen=True, eq=False)
class TrainedModel:
    classifier: Classifier
    classes: tuple[str, ...]
    input_settings: Settings
    model_settings: Settings
    fs_hz: float | None  # None: the model works at any rate
    bandwidth_hz: float | None
    window: int  # samples, unless the input measures its own windows
    orders: Orders | None = None  # of the training bearing, if there was just one kind
    temperature: float | None = None  # fitted on validation data; None: the probabilities are uncalibrated
    profile: dict[str, Tensor] = field(default_factory=dict)  # what the training signal looked like
    simulated: bool = False  # it has seen no real signal, so its calibration says nothing of any
    channels: tuple[str | int, ...] = ()  # if it reads several together: what picks each from a file

    @cached_property
    def input(self) -> Input:
        return build(Input, self.input_settings)

    @property
    def reading(self) -> str:
        """Its channels, for messages."""
        return (
            f"{len(self.channels)} channels together ({', '.join(map(str, self.channels))})"
            if self.channels
            else "one channel"
        )

    def prepare(self, recording: Recording) -> Recording:
        """The recording at the model's rate and bandwidth, ready to be cut."""
        if (count := len(recording.by_channel)) != (len(self.channels) or 1):
            raise InputError(
                f"{recording.name} has {count} channel(s), and the model reads {self.reading}. Give it those."
            )
        if self.fs_hz is not None:
            recording = convert(recording, self.fs_hz, self.bandwidth_hz)
        return recording.each(self.input.prepare)

    def window_length(self, prepared: Recording) -> int:
        return self.input.window(prepared.machine, self.window)

    def predict_inputs(self, inputs: Tensor) -> np.ndarray:
        """`(batch, classes)` probabilities."""
        import torch

        with torch.inference_mode():
            logits = self.classifier.eval()(inputs).double()
        return (logits / (self.temperature or 1.0)).softmax(dim=1).cpu().numpy()

    def predict_batch(self, batch: Batch) -> np.ndarray:
        import torch

        weight = next(self.classifier.parameters(), torch.empty(0))
        windows = torch.from_numpy(batch.samples).to(weight.device)
        inputs, shape = self.input.stacked(windows, batch.machine), tuple(self.classifier.task.shape)
        if windows.shape[-1] == self.window and inputs.shape[1:] != shape:
            raise InputError(
                f"The window and input in the model's model.json give shape {tuple(inputs.shape[1:])}, but "
                f"it was trained on {shape}. Copy the model again or retrain it."
            )
        return self.predict_inputs(inputs)

    def predict(self, prepared: Recording, hop: int | None = None) -> np.ndarray:
        """`(windows, classes)` probabilities for a prepared recording."""
        length = self.window_length(prepared)
        if len(prepared) < length:
            raise InputError(
                f"{prepared.name}: {prepared.seconds:.3g} s is too short; this model needs at least "
                f"{length / prepared.fs_hz:.3g} s. Record for longer."
            )
        return np.concatenate([self.predict_batch(batch) for batch in cut(prepared, length, hop)])

    def pool(self, probabilities: np.ndarray) -> np.ndarray:
        """One recording's `(classes,)` probabilities from its windows'."""
        return probabilities.mean(axis=0)
