"""One diagnosis of several channels, for a model that reads them together."""

from collections.abc import Sequence
from dataclasses import replace

from fd.diagnosis.guards import repaired, signal_problems
from fd.diagnosis.result import UNCERTAIN, Diagnosis
from fd.diagnosis.survey import Survey
from fd.diagnosis.verdict import Company, diagnose_recording
from fd.models.trained import TrainedModel
from fd.signals.catalogue import Bearing
from fd.signals.recording import Recording, stack


def diagnose_together(
    channels: Sequence[Recording],
    model: TrainedModel,
    file: str,
    names: Sequence[str],
    bearings: Sequence[Bearing] = (),
) -> Diagnosis:
    """The model's answer is weighed against each channel's own evidence, and the gravest outcome stands.

    An unfit channel withholds the verdict, and each level is the highest among the channels.
    """
    mended = [repaired(own) for own in channels]
    flaws = [
        [f"Channel {name}: {problem}" for problem in (*problems, *_unfit(recording))]
        for name, (recording, problems, _) in zip(names, mended, strict=True)
    ]
    together, each = stack([recording for recording, _, _ in mended]), []
    for index, (own, name) in enumerate(zip(channels, names, strict=True)):
        others = [flaw for other, found in enumerate(flaws) if other != index for flaw in found]
        each.append(diagnose_recording(own, model, file, name, bearings, Company(together, others)))
    gravest = max(each, key=_gravity)
    indicators = [own.evidence.indicators for own in each]
    bands = {band: None for own in indicators for band in own.levels_db}
    highest = replace(
        max(indicators, key=lambda own: (own.velocity_rms_mm_s or 0, own.rms)),
        levels_db={
            band: max(own.levels_db[band] for own in indicators if band in own.levels_db) for band in bands
        },
    )
    return replace(
        gravest,
        channel="+".join(names),
        evidence=replace(gravest.evidence, indicators=highest),
        notes=(*gravest.notes, f"The lines and curves are those of channel {gravest.channel}."),
    )


def _unfit(recording: Recording) -> list[str]:
    return [] if (survey := Survey(recording)).is_brief else signal_problems(survey)


def _gravity(own: Diagnosis) -> tuple[bool, ...]:
    return own.is_fault, own.impacts, own.verdict == UNCERTAIN, own.verdict in own.evidence.standing
