"""Exports a trained network to ONNX, and keeps the file only if onnxruntime agrees with torch."""

import copy
import json
import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fd.components import title
from fd.errors import InputError, missing_extra
from fd.models.network import Network
from fd.models.trained import TrainedModel
from fd.storage import atomic

TOLERANCE = 1e-4


class _Probabilities(nn.Module):
    def __init__(self, model: TrainedModel) -> None:
        super().__init__()
        self.network = copy.deepcopy(model.classifier).cpu()
        self.temperature = model.temperature or 1.0

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(inputs) / self.temperature
        return logits.softmax(dim=1), logits


def export_onnx(model: TrainedModel, target: str | Path) -> float:
    """Writes the network, from `(batch, *shape)` `inputs` to `(batch, classes)` `probabilities` and `logits`.

    The classes and the preprocessing settings go into the file's metadata, as JSON. Returns the largest
    difference between onnxruntime and torch, in a probability or, relative to the largest, in a logit.
    """
    if not isinstance(model.classifier, Network):
        raise InputError(
            f"model={title(model.model_settings)} is not a network, so it has no ONNX form. "
            "Train one, such as model=cnn or model=bp, or use this model through fd.load_model."
        )
    try:
        import onnxruntime
        import onnxscript  # noqa: F401 (torch's exporter needs it)
    except ImportError as error:
        raise missing_extra("ONNX export", "onnx", error) from error

    network = _Probabilities(model).eval()
    inputs = torch.rand(7, *model.classifier.task.shape, generator=torch.Generator().manual_seed(0))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists every torchvision operator it lacks
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network,
            (inputs[:2],),
            input_names=["inputs"],
            output_names=["probabilities", "logits"],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            verbose=False,
        )
    assert program is not None
    metadata = {
        "classes": model.classes,
        "fs_hz": model.fs_hz,
        "bandwidth_hz": model.bandwidth_hz,
        "window": model.window,
        "channels": model.channels,
        "input": dict(model.input_settings),
    }
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this computer
    program.model.metadata_props.update({key: json.dumps(value) for key, value in metadata.items()})
    with atomic(Path(target)) as draft, torch.inference_mode():
        program.save(draft, external_data=False)
        session = onnxruntime.InferenceSession(draft, providers=["CPUExecutionProvider"])
        # Random inputs may drive every probability to 0 or 1, so the logits are compared as well.
        difference = max(
            float(np.abs(theirs - ours.numpy()).max() / max(1, ours.abs().max().item()))
            for batch in (inputs, inputs[:1])
            for theirs, ours in zip(session.run(None, {"inputs": batch.numpy()}), network(batch), strict=True)
        )
        if not difference <= TOLERANCE:
            raise RuntimeError(f"onnxruntime differs from torch by {difference:.2g}; nothing was written.")
    return difference
