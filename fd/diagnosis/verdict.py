"""From one recording and a model to a verdict with evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fd.diagnosis.curves import curves_of
from fd.diagnosis.evidence import MAINS
from fd.diagnosis.guards import lifeless, repaired, signal_problems, signal_state
from fd.diagnosis.judgement import Judgement, impacts_without_verdict, judge
from fd.diagnosis.opening import BuiltIn
from fd.diagnosis.result import RUNNING, STOPPED, UNCERTAIN, Diagnosis, in_words
from fd.diagnosis.suitability import (
    completed,
    lacking,
    reads_orders,
    too_short,
    too_slow,
    unfamiliar,
    unsteady,
)
from fd.diagnosis.survey import Survey
from fd.diagnosis.thresholds import THRESHOLDS, Thresholds
from fd.models.trained import TrainedModel
from fd.signals.angular import at_steady_speed
from fd.signals.bearing import FAULTS, NORMAL, Orders
from fd.signals.catalogue import Bearing
from fd.signals.recording import RPM_ERROR, Recording
from fd.signals.speed import search_speed
from fd.signals.windows import cut_at

_BLOCK = 1 << 22  # samples prepared at once, so that memory does not grow with the recording
_SPEED_NOTE = 0.02


@dataclass(frozen=True, eq=False)
class Hearing:
    """A recording at one stated speed: what was measured, and what the model made of it."""

    survey: Survey
    windows: np.ndarray  # (windows, classes) probabilities; none if the signal is unfit
    reasons: list[str]  # why the model's answer would mean nothing
    signal: str = RUNNING
    standing: bool = False  # a fault's lines stand out at the speed that the signal shows

    def judged(self, model: TrainedModel, thresholds: Thresholds = THRESHOLDS) -> Judgement:
        if not self.reasons:
            return judge(model, self.windows, self.survey, thresholds)
        evidence = self.survey.evidence(None, thresholds)
        # In a few revolutions, impacts cannot be told from a stray knock.
        weighed = self.signal == RUNNING and self.survey.holds_rhythm
        impacts = (
            impacts_without_verdict(evidence, self.survey, thresholds)
            if weighed and not self.standing
            else None
        )
        reasons = [*self.reasons, impacts] if impacts else self.reasons
        return Judgement(UNCERTAIN, reasons, evidence, self.standing or bool(impacts))


@dataclass(frozen=True, eq=False)
class Company:
    """For a model that reads several channels, of which the one in hand gives the evidence."""

    channels: Recording  # all of them
    problems: Sequence[str]  # of the others

    def like(self, own: Recording) -> Recording:
        return replace(self.channels.at_rpm(own.rpm), orders=own.orders, rpm_error=own.rpm_error)


def diagnose_recording(
    stated: Recording,
    model: TrainedModel,
    file: str,
    channel: str,
    bearings: Sequence[Bearing] = (),
    company: Company | None = None,
) -> Diagnosis:
    """Judged against each of `bearings`, which lie near the sensor, in place of the recording's own."""
    recording, problems, notes = repaired(stated)
    outcomes = []
    candidates: Sequence[tuple[str | None, Orders | None]] = bearings or [(None, stated.orders)]
    for name, orders in candidates:
        hearings = [
            hear(each, model, problems, company) for each in _at_each_speed(replace(recording, orders=orders))
        ]
        outcomes.append((*_settled([(hearing, hearing.judged(model)) for hearing in hearings]), name))
    hearing, judgement, bearing = max(outcomes, key=lambda outcome: _claim(model, *outcome[:2]))
    for _, other, name in outcomes:
        if other is not judgement and other.verdict not in (NORMAL, UNCERTAIN):
            rates = [lines.hz for each in (other, judgement) for lines in each.evidence.faults[:1]]
            same = len(rates) == 2 and math.isclose(rates[0], rates[1], rel_tol=0.003)
            also = "The same lines fit" if same else "There are also signs of"
            notes.append(f"{also} another fault: {in_words(other.verdict)} in {name}.")

    windows, evidence = hearing.windows, judgement.evidence
    # A classifier is as sure of itself on nonsense as on anything, so its figures are withheld there.
    probabilities = (
        model.pool(windows) if len(windows) else np.full(len(model.classes), 1 / len(model.classes))
    )
    return Diagnosis(
        file,
        channel,
        stated.fs_hz,
        len(stated),
        judgement.verdict,
        dict(zip(model.classes, probabilities.tolist(), strict=True)),
        calibrated=model.temperature is not None and not model.simulated,
        built_in=isinstance(model, BuiltIn),
        reasons=tuple(judgement.reasons),
        notes=(*notes, *_notes(stated, hearing.survey, judgement)),
        evidence=evidence,
        curves=curves_of(hearing.survey, windows),
        bearing=bearing if len(bearings) > 1 else None,
        signal=hearing.signal,
        impacts=judgement.impacts,
    )


def hear(
    stated: Recording, model: TrainedModel, problems: Sequence[str] = (), company: Company | None = None
) -> Hearing:
    """`problems` are reasons to withhold a verdict that are known already."""
    none = np.empty((0, len(model.classes)))
    if stated.rpm == 0:
        return Hearing(
            Survey(stated), none, ["The machine is stopped: its speed is given as 0 rpm."], STOPPED
        )
    recording = completed(model, stated)
    unable = lacking(model, recording) or too_slow(model, recording) or too_short(model, recording)
    stranger = None if unable else unfamiliar(model, company.like(stated) if company else stated)
    survey = Survey(stated if unable or stranger else recording)
    if survey.is_brief:
        return Hearing(survey, none, [unable or f"{len(stated)} samples are too short to judge the bearing."])
    problems = [*problems, *signal_problems(survey), *(company.problems if company else ())]
    signal = signal_state(survey, problems)
    if reasons := [*problems, *filter(None, [unable])] or list(
        filter(None, [unsteady(model, survey) or stranger])
    ):
        return Hearing(survey, none, reasons, signal)
    if reads_orders(model) and (rpm := survey.other_rpm):
        standing = (
            Survey(replace(survey.steady, rpm=rpm, rpm_error=RPM_ERROR)).evidence(None, THRESHOLDS).standing
        )
        return Hearing(survey, none, [_contradiction(survey, rpm, standing)], signal, bool(standing))
    heard = survey.steady if reads_orders(model) else at_steady_speed(recording)
    windows = _predict(model, company.like(heard).each(at_steady_speed) if company else heard)
    best = model.classes[model.pool(windows).argmax()]
    # Tones and noise are never a bearing fault. A user's own class, such as unbalance, may be just that.
    if best != NORMAL and (best in FAULTS or not model.profile) and lifeless(survey):
        reason = "The signal holds only steady tones and noise, without the impacts of a damaged bearing."
        return Hearing(survey, none, [reason], signal)
    return Hearing(survey, windows, [], signal)


def _at_each_speed(stated: Recording) -> list[Recording]:
    """The recording as it is or, if its speed is a wide range, at each speed in it that fits the signal."""
    if stated.rpm_error <= RPM_ERROR:
        return [stated]
    survey = Survey(stated)
    speeds = search_speed(survey.steady) if survey.follows_shaft else []
    return [replace(stated, rpm=rpm, rpm_error=RPM_ERROR) for rpm in speeds] or [stated]


def _settled(outcomes: list[tuple[Hearing, Judgement]]) -> tuple[Hearing, Judgement]:
    """The one that names a fault, or failing that has doubts. Two that name different faults cancel out."""
    named = [outcome for outcome in outcomes if outcome[1].verdict not in (NORMAL, UNCERTAIN)]
    hearing, judgement = (named or sorted(outcomes, key=lambda outcome: outcome[1].verdict == NORMAL))[0]
    if len({other.verdict for _, other in named}) < 2:
        return hearing, judgement
    fits = " or ".join(f"{in_words(other.verdict)} at {other.evidence.rpm:.0f} rpm" for _, other in named)
    reason = f"The shaft's speed does not show, and the impacts fit either {fits}. Narrow the range of --rpm."
    return hearing, replace(judgement, verdict=UNCERTAIN, reasons=[reason], impacts=True)


def _claim(model: TrainedModel, hearing: Hearing, judgement: Judgement) -> tuple[int, float]:
    """How well one bearing accounts for the signal. All must be cleared for the verdict to be `normal`."""
    if judgement.verdict in (NORMAL, UNCERTAIN):
        return judgement.verdict == UNCERTAIN, judgement.impacts
    return 2, model.pool(hearing.windows)[model.classes.index(judgement.verdict)]


def _contradiction(survey: Survey, rpm: float, standing: list[str]) -> str:
    reason = f"The signal shows a shaft at {rpm:.0f} rpm, and none at the stated {survey.steady.rpm:.0f}."
    if standing:
        reason += f" At that speed these lines stand out: {', '.join(map(in_words, standing))}."
    return f"{reason} Check the speed and the sampling rate, or give a range, as in --rpm LOW:HIGH."


def _predict(model: TrainedModel, recording: Recording) -> np.ndarray:
    """`(windows, classes)` probabilities, end to end."""
    samples = recording.seconds * max(recording.fs_hz, model.fs_hz or 0)
    # However slow the shaft, a block holds many windows.
    block = max(_BLOCK, 8 * model.window_length(recording))
    edges = np.linspace(0, len(recording), math.ceil(samples / block) + 1).astype(int)
    return np.concatenate([_predict_block(model, recording.piece(*span)) for span in pairwise(edges)])


def _predict_block(model: TrainedModel, block: Recording) -> np.ndarray:
    prepared = model.prepare(block)
    if not reads_orders(model):
        return model.predict(prepared)
    # These windows are long, so they overlap rather than leave the end unread. A shorter one is less sharp.
    length = min(len(prepared), model.window_length(prepared))
    starts = np.linspace(0, len(prepared) - length, math.ceil(len(prepared) / length - 0.15)).astype(int)
    return np.concatenate([model.predict_batch(batch) for batch in cut_at(prepared, length, starts)])


def _notes(stated: Recording, survey: Survey, judgement: Judgement) -> list[str]:
    notes, evidence, verdict = [], judgement.evidence, judgement.verdict
    if not evidence.faults and verdict != UNCERTAIN:
        notes.append(
            "The fault frequencies were not checked: the recording is too short, or its rate too low."
            if evidence.rpm and survey.recording.orders
            else "Give the shaft speed and the bearing to see which fault frequencies stand out."
        )
    if evidence.faults and stated.orders is None:
        notes.append("The bearing is taken to be the one that the model was trained on.")
    if evidence.rpm and stated.rpm is None:
        notes.append("The speed is taken to be about that of the training recordings. If not, give --rpm.")
    if stated.rpm and stated.rpm_error > RPM_ERROR and survey.recording.rpm_error > RPM_ERROR:
        notes.append("No speed in the range shows in the signal.")
    elif stated.rpm and verdict != UNCERTAIN and (rpm := survey.other_rpm):
        notes.append(f"The signal shows a shaft at {rpm:.0f} rpm, and none at the stated {stated.rpm:.0f}.")
    elif (
        stated.rpm
        and evidence.rpm
        and stated.rpm_error == RPM_ERROR
        and abs(evidence.rpm / stated.rpm - 1) > _SPEED_NOTE
    ):
        notes.append(f"The signal shows a speed of {evidence.rpm:.0f} rpm, not the stated {stated.rpm:.0f}.")
    if evidence.speed_change > _SPEED_NOTE:
        notes.append(f"The speed changes by {evidence.speed_change:.0%}; frequencies are those at its mean.")
    for lines in (lines for lines in evidence.faults if lines.fault == verdict):
        if not lines.stands_out:
            notes.append("The verdict rests on the model: this fault's lines do not stand out by themselves.")
        elif lines.rival == MAINS:
            notes.append(
                "These impacts keep step with the mains. Record at another speed "
                "to rule out an electrical cause."
            )
    return notes
