"""How like real signal the generated signal is, beside a control: noise with the recording's spectrum."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.signal import correlate
from torch import Tensor

from fd.augment.takes import Clip, Played
from fd.evaluation.quality import Scores, mean_scores, mmd, told_apart, with_control
from fd.inputs.spectrum import Spectrum
from fd.signals.excitation import coloured
from fd.signals.recording import Recording

_WINDOW, _MOST = 2048, 128  # samples, and windows of each class
_FEATURES, _SPECTRUM = Spectrum(segment=256), Spectrum(segment=256, bands=0)


def comparable(pairs: Sequence[tuple[Clip, Recording]]) -> Sequence[tuple[Clip, Recording]]:
    """The first channel of those at a condition where the class was recorded, if there are any."""
    pairs = [(clip, own.channel(0)) for clip, own in pairs]
    return [own for own in pairs if own[0].background is None and own[0].factor == 1] or pairs


def signal_quality(played: Played) -> Scores:
    """Each score's mean over the classes. A clip is compared with a window of the take that it plays."""
    rng, rows, controls = np.random.default_rng(0), [], []
    for pairs in played.values():
        # In the order of the signal, so that `told_apart` keeps overlapping windows together.
        pairs = sorted(
            comparable(pairs)[:_MOST],
            key=lambda own: (own[0].take.recording.name, own[0].take.recording.start),
        )
        clips = [clip for clip, _ in pairs]
        length = min(_WINDOW, *(min(len(clip.take.recording), len(own)) for clip, own in pairs))
        real = [_real_window(clip, clips, index, length) for index, clip in enumerate(clips)]
        noise = [clip.recording(rng.standard_normal(length), rng).samples for clip in clips]
        rows.append(_scores([own.samples[:length] for _, own in pairs], real, clips))
        controls.append(_scores(noise, real, clips))
    return with_control(mean_scores(rows), mean_scores(controls))


def _real_window(clip: Clip, clips: Sequence[Clip], index: int, length: int) -> np.ndarray:
    """The clips that play one take get evenly spread windows of it."""
    same, samples = [n for n, own in enumerate(clips) if own.take is clip.take], clip.take.recording.samples
    start = round((len(samples) - length) * (same.index(index) + 0.5) / len(same))
    return samples[start : start + length]


def _scores(made: Sequence[np.ndarray], real: Sequence[np.ndarray], clips: Sequence[Clip]) -> Scores:
    machine = clips[0].take.recording.machine
    sides = [torch.from_numpy(np.stack(own).astype(np.float32)) for own in (made, real)]
    ours, theirs = (_FEATURES(own, machine) for own in sides)
    bins = _SPECTRUM(sides[0][:1], machine).shape[1]
    deviation = theirs.std(dim=0, correction=0).clamp_min(0.02)

    def gap(columns: slice) -> Tensor:
        return (ours.mean(dim=0) - theirs.mean(dim=0))[columns].abs()

    return {
        "real_vs_generated": told_apart(theirs.numpy(), ours.numpy()),
        "envelope_gap": float((gap(slice(bins, None)) / deviation[bins:]).mean()),
        "mmd": mmd(ours / deviation, theirs / deviation),
        "spectrum_gap_db": float(gap(slice(bins)).mean() * 10 / np.log(10)),
        "copying": float(np.mean([_copying(*own) for own in list(zip(made, clips, strict=True))[::8]])),
    }


def _copying(window: np.ndarray, clip: Clip) -> float:
    """The greatest correlation of its excitation with any stretch of the take's."""
    source = clip.take.excitation.astype(np.float64)
    own = coloured(window, -clip.take.colour)[-len(source) :].astype(np.float64)
    energies = correlate(source**2, np.ones(len(own)), "valid").clip(1e-12) * max(own @ own, 1e-12)
    return float((abs(correlate(source, own, "valid")) / np.sqrt(energies)).max())
