"""Scores a trained model on test windows, a batch at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fd.data.windowing import Cut
from fd.errors import InputError
from fd.evaluation.metrics import classification_scores, verdict_counts
from fd.evaluation.resampled import resampled_accuracy
from fd.models.trained import TrainedModel
from fd.signals.noise import add_noise


@dataclass(frozen=True, eq=False)
class Predictions:
    probabilities: np.ndarray  # (windows, classes)
    labels: np.ndarray  # (windows,)
    verdicts: list[dict[str, Any]]  # one for each recording


def predict(
    model: TrainedModel, cuts: Sequence[Cut], snr_db: float | None = None, seed: int = 0
) -> Predictions:
    """Each window's probabilities, with white noise added at `snr_db` if that is given."""
    if unknown := {cut.recording.label for cut in cuts} - set(model.classes):
        raise InputError(
            f"The test data has classes that the model lacks: {', '.join(sorted(unknown))}. "
            f"It knows {', '.join(model.classes)}."
        )
    rng = np.random.default_rng([seed, 1])
    pieces = defaultdict(list)
    for cut in cuts:
        for batch in cut.batches():
            if snr_db is not None:
                batch = replace(batch, samples=add_noise(batch.samples, snr_db, rng))
            pieces[cut.recording.name, cut.recording.label].append(model.predict_batch(batch))
    recordings = {key: np.concatenate(batches) for key, batches in pieces.items()}
    verdicts = [
        {"name": name, "label": label, "verdict": model.classes[int(model.pool(windows).argmax())]}
        for (name, label), windows in recordings.items()
    ]
    labels = [np.full(len(windows), model.classes.index(label)) for (_, label), windows in recordings.items()]
    return Predictions(np.concatenate(list(recordings.values())), np.concatenate(labels), verdicts)


def score(predictions: Predictions, classes: Sequence[str]) -> dict[str, Any]:
    scores = classification_scores(predictions.probabilities, predictions.labels, classes)
    scores |= resampled_accuracy(predictions.probabilities.argmax(axis=1) == predictions.labels)
    return scores | verdict_counts(predictions.verdicts) | {"recordings": predictions.verdicts}
