"""The arithmetic of `order_net`, for torch and for NumPy, so that a diagnosis need not import torch."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from fd.signals.bearing import FAULTS

BAND_COLUMNS = 8  # the last ones, which belong to no fault


def order_logits(
    inputs: Any, dense: Callable[[str, Any], Any], fault: Any, relu: Callable[[Any], Any], xp: ModuleType
) -> Any:
    """`dense(name, values)` applies that layer, `fault` is each fault's embedding, and `xp` the library."""
    batch = inputs.shape[0]
    rows = (inputs.reshape(batch, -1, len(FAULTS), inputs.shape[-1]) - 0.17) * 8  # noise: about 0 +- 0.5
    context = dense("context", rows[..., -BAND_COLUMNS:].reshape(batch, -1, 1, len(FAULTS) * BAND_COLUMNS))
    rows = relu(dense("row.1", relu(dense("lines", rows[..., :-BAND_COLUMNS]) + context + fault)))
    pooled = xp.concatenate([xp.amax(rows, 1), rows.mean(1)], -1).reshape(batch, -1)
    return dense("head.2", relu(dense("head.0", pooled)))
