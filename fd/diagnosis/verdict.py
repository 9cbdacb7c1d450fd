"""From one recording and a model to a verdict with evidence."""

import math
from itertools import pairwise

import numpy as np

from fd.diagnosis.guards import lifeless, signal_problems
from fd.diagnosis.opening import BuiltIn
from fd.diagnosis.result import UNCERTAIN, Curves, Diagnosis, Evidence, in_words
from fd.diagnosis.suitability import completed, reads_orders, too_slow, unfamiliar
from fd.diagnosis.survey import Survey
from fd.errors import InputError
from fd.models.trained import TrainedModel
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.recording import Recording
from fd.signals.windows import Batch

_BLOCK = 1 << 22  # samples prepared at once, so that memory does not grow with the recording
_LEAST_SAMPLES = 256
_LEAST_REVOLUTIONS = 18
_LEAST_PROBABILITY = 0.5
_SPELL_SECONDS = 5.0
_SPEED_NOTE = 0.02


def diagnose_recording(stated: Recording, model: TrainedModel, file: str, channel: str) -> Diagnosis:
    """`stated.name` is how errors refer to the recording."""
    if len(stated) < _LEAST_SAMPLES:
        raise InputError(f"{stated.name}: {len(stated)} samples are too short. Record for several seconds.")
    windows = np.empty((0, len(model.classes)))
    if stated.rpm == 0:
        survey, reasons = Survey(stated), ["The machine is stopped: its speed is given as 0 rpm."]
    elif reason := too_slow(model, recording := completed(model, stated)):
        survey, reasons = Survey(stated), [reason]
    else:
        windows = _predict(model, recording)
        stranger = unfamiliar(model, stated)
        survey = Survey.of(stated if stranger else recording)
        reasons = signal_problems(survey) or ([stranger] if stranger else _baseless(model, survey, windows))

    evidence = Evidence(survey.recording.rpm, survey.faults, survey.other_peaks, survey.indicators)
    if reasons:  # a classifier is as sure of itself on nonsense as on anything, so its figures are withheld
        windows, probabilities = windows[:0], np.full(len(model.classes), 1 / len(model.classes))
    else:
        probabilities = model.pool(windows)
        reasons = _doubts(model, windows, evidence.standing, stated.seconds)
    verdict = UNCERTAIN if reasons else model.classes[probabilities.argmax()]
    return Diagnosis(
        file,
        channel,
        stated.fs_hz,
        len(stated),
        verdict,
        dict(zip(model.classes, probabilities.tolist(), strict=True)),
        calibrated=model.temperature is not None,
        built_in=isinstance(model, BuiltIn),
        reasons=tuple(reasons),
        notes=_notes(stated, survey, verdict),
        evidence=evidence,
        curves=_curves(survey, windows),
    )


def _predict(model: TrainedModel, recording: Recording) -> np.ndarray:
    """`(windows, classes)` probabilities, end to end."""
    samples = recording.seconds * max(recording.fs_hz, model.fs_hz or 0)
    # However slow the shaft, a block holds many windows.
    block = max(_BLOCK, 8 * model.window_length(recording))
    edges = np.linspace(0, len(recording), math.ceil(samples / block) + 1).astype(int)
    return np.concatenate([_predict_block(model, recording.piece(*span)) for span in pairwise(edges)])


def _predict_block(model: TrainedModel, block: Recording) -> np.ndarray:
    prepared = model.prepare(block)
    revolutions = block.seconds * (block.rpm or 0) / 60
    # Loggers often take one-second snapshots, and an order spectrum of a shorter window is only less sharp.
    if (
        reads_orders(model)
        and revolutions >= _LEAST_REVOLUTIONS
        and len(prepared) < model.window_length(prepared)
    ):
        return model.predict_batch(Batch(prepared.samples[None], prepared.machine))
    return model.predict(prepared)


def _baseless(model: TrainedModel, survey: Survey, windows: np.ndarray) -> list[str]:
    """Tones and noise are never a bearing fault. A user's own class, such as unbalance, may be just that."""
    best = model.classes[model.pool(windows).argmax()]
    if best != NORMAL and (best in FAULTS or not model.profile) and lifeless(survey):
        return ["The signal holds only steady tones and noise, without the impacts of a damaged bearing."]
    return []


def _doubts(model: TrainedModel, windows: np.ndarray, standing: list[str], seconds: float) -> list[str]:
    """Why the model's answer is not passed on, although the signal is fit for it."""
    pooled = model.pool(windows)
    best = model.classes[pooled.argmax()]
    # Two faults that are both there share the probability between them.
    support = pooled[np.isin(model.classes, standing)].sum() if best in standing else pooled.max()
    if support < _LEAST_PROBABILITY:
        rivals = " and ".join(f"{model.classes[i]} ({pooled[i]:.0%})" for i in np.argsort(-pooled)[:2])
        return [f"The model cannot decide between {rivals}. A longer recording may settle it."]
    if best != NORMAL:
        return []
    # Many a healthy bearing pulses at its cage frequency.
    if faults := [in_words(fault) for fault in standing if fault != "cage"]:
        return [f"The model finds no fault, but these lines stand out: {', '.join(faults)}. Have it checked."]
    count = int(min(20, len(windows) / 4, seconds / _SPELL_SECONDS))
    spells = np.array([model.pool(spell) for spell in np.array_split(windows, max(1, count))])
    faulty = np.flatnonzero(spells[:, pooled.argmax()] < 0.1)
    if len(faulty):
        fault = model.classes[spells[faulty].mean(axis=0).argmax()]
        return [
            f"A fault pattern ({fault}) shows in only part of the recording, from about "
            f"{faulty[0] / len(spells) * seconds:.0f} s. Record again."
        ]
    return []


def _notes(stated: Recording, survey: Survey, verdict: str) -> tuple[str, ...]:
    notes, measured = [], survey.recording
    if not survey.faults and verdict != UNCERTAIN:
        notes.append(
            "The fault frequencies were not checked: the recording is too short, or its rate too low."
            if measured.rpm and measured.orders
            else "Give the shaft speed and the bearing to see which fault frequencies stand out."
        )
    if survey.faults and stated.orders is None:
        notes.append("The bearing is taken to be the one that the model was trained on.")
    if measured.rpm and stated.rpm is None:
        notes.append("The speed is taken to be about that of the training recordings. If not, give --rpm.")
    if stated.rpm and measured.rpm and abs(measured.rpm / stated.rpm - 1) > _SPEED_NOTE:
        notes.append(f"The signal shows a speed of {measured.rpm:.0f} rpm, not the stated {stated.rpm:.0f}.")
    if any(lines.fault == verdict and not lines.stands_out for lines in survey.faults):
        notes.append(
            "The verdict rests on the model: this fault's lines do not clearly stand out by themselves."
        )
    return tuple(notes)


def _curves(survey: Survey, windows: np.ndarray) -> Curves:
    samples, envelope = survey.recording.samples, survey.envelope
    middle = max(0, len(samples) // 2 - 1000)
    starts = _starts(len(windows), 120)
    return Curves(
        np.stack(
            [bound.reduceat(samples, _starts(len(samples), 400)) for bound in (np.minimum, np.maximum)], 1
        ),
        samples[middle : middle + 2000].copy(),
        np.maximum.reduceat(envelope.heights_db, _starts(len(envelope.hz), 1200)),
        float(envelope.hz[-1]),
        np.add.reduceat(windows, starts) / np.diff(starts, append=len(windows))[:, None],
    )


def _starts(length: int, most: int) -> np.ndarray:
    """Where each of up to `most` equal stretches begins."""
    return np.linspace(0, length, min(length, most), endpoint=False).astype(int)
