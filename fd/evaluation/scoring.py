"""Scores a trained model on test windows, a batch at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fd.components import Settings, call
from fd.data.windowing import Windowing, Windows
from fd.errors import InputError
from fd.evaluation.labels import SCORE_TITLES
from fd.evaluation.metrics import classification_scores, fit_temperature, verdict_counts
from fd.evaluation.predictions import Predictions, write_predictions
from fd.evaluation.uncertainty import Resampled
from fd.models.base import Examples
from fd.models.trained import TrainedModel
from fd.signals.noise import add_noise


def predict(
    model: TrainedModel, placed: Sequence[Windows], snr_db: float | None = None, seed: int = 0
) -> Predictions:
    """Each window's probabilities, with white noise added at `snr_db` if that is given."""
    if unknown := {own.recording.label for own in placed} - set(model.classes):
        raise InputError(
            f"The test data has classes that the model lacks: {', '.join(sorted(unknown))}. "
            f"It knows {', '.join(model.classes)}."
        )
    rng = np.random.default_rng([seed, 1])
    pieces = defaultdict(list)
    for own in placed:
        for batch in own.batches():
            if snr_db is not None:
                batch = replace(batch, samples=add_noise(batch.samples, snr_db, rng))
            pieces[batch.source, batch.label, own.recording.bearing_id].append(model.predict_batch(batch))
    recordings = {key: np.concatenate(batches) for key, batches in pieces.items()}
    verdicts = [
        {"name": name, "label": label, "bearing": bearing, "verdict": model.classes[model.pool(own).argmax()]}
        for (name, label, bearing), own in recordings.items()
    ]
    places = np.repeat(np.arange(len(recordings)), [len(windows) for windows in recordings.values()])
    labels = np.array([model.classes.index(label) for _, label, _ in recordings])[places]
    return Predictions(np.concatenate(list(recordings.values())), labels, verdicts, places)


def score(predictions: Predictions, classes: Sequence[str]) -> dict[str, Any]:
    scores = classification_scores(predictions.probabilities, predictions.labels, classes)
    return scores | verdict_counts(predictions.verdicts) | {"recordings": predictions.verdicts}


def score_test_part(
    model: TrainedModel,
    test: Sequence[Windows],
    noise: Windowing,
    own: Settings | None,
    seed: int,
    folder: Path,
) -> dict[str, Any]:
    """The probabilities go to the folder's `predictions.npz`. `own` names functions that give more scores."""
    called = predict(model, test, noise.test_snr_db, seed)
    metrics, noisy = score(called, model.classes), None
    if noise.stress_snr_db is not None:
        noisy = predict(model, test, noise.stress_snr_db, seed)
        metrics["noisy_balanced_accuracy"] = score(noisy, model.classes)["balanced_accuracy"]
    write_predictions(folder, columns := called.columns(model.classes, noisy))
    resampled = Resampled([columns])
    metrics["intervals"] = {
        key: own for key, own in resampled.intervals().items() if metrics[key] is not None
    }
    metrics["resampled"] = str(resampled)
    for name, settings in (own or {}).items():
        metrics.setdefault("own_scores", {}).update(call(f"scores.{name}", settings, called))
    return metrics


def calibrate(model: TrainedModel, validation: Examples) -> tuple[TrainedModel, dict[str, float | None]]:
    """The model with its temperature, and its `validation_` scores."""
    called = np.concatenate([model.predict_inputs(inputs) for inputs in validation.inputs.split(256)])
    scores = classification_scores(called, labels := validation.labels.numpy(), model.classes)
    named = {f"validation_{key}": scores[key] for key in (*SCORE_TITLES, "fault_auroc") if key in scores}
    return replace(model, temperature=fit_temperature(called, labels)), named
