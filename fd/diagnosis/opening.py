"""Opens the model that a diagnosis is to use."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import safetensors.numpy
from scipy.special import softmax

from fd.bundle import load_bundle
from fd.inputs.order import Order
from fd.models.order_logits import order_logits
from fd.models.trained import TrainedModel
from fd.signals.windows import Batch

BUILT_IN = Path(__file__).with_name("builtin")


@dataclass(frozen=True, eq=False)
class _NumpyOrderNet:
    weights: dict[str, np.ndarray]

    def state_dict(self) -> dict[str, np.ndarray]:
        return self.weights

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return order_logits(inputs, self._dense, self.weights["fault"], partial(np.maximum, 0), np)

    def _dense(self, name: str, values: np.ndarray) -> np.ndarray:
        return values @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]


class BuiltIn(TrainedModel):
    """The model that ships with fd, which has seen simulated signal only. It runs without torch."""

    def predict_batch(self, batch: Batch) -> np.ndarray:
        image = cast(Order, self.input).image(batch.samples, batch.machine)
        return softmax(self.classifier(image).astype(np.float64) / (self.temperature or 1), axis=1)


def open_model(model: TrainedModel | str | Path | None, trust: Collection[str] = ()) -> TrainedModel:
    """A model as it is, the one in a folder, or the built-in one for None."""
    if model is None:
        return _built_in()
    if isinstance(model, TrainedModel):
        return model
    from fd.models.saved import load_model

    return load_model(model, trust)


@cache
def _built_in() -> BuiltIn:
    def restore(stored: dict[str, Any], weights: dict[str, Any]) -> BuiltIn:
        network: Any = _NumpyOrderNet(weights)
        stages = tuple(stored["classes"]), stored["input"], stored["model"]
        return BuiltIn(network, *stages, None, None, 0, temperature=stored["temperature"], simulated=True)

    return load_bundle(BUILT_IN, "model", restore, safetensors.numpy.load)
