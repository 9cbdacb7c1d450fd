"""Real beside generated signal: waveforms, spectra and envelope spectra."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.signal import hilbert, welch

from fd.augment.takes import Played
from fd.evaluation.signal_quality import comparable
from fd.report.page import COLOURS, figure_style, plain
from fd.signals.recording import Recording

_SHOWN = 2048  # samples of a waveform
_CLIPS = 16  # whose spectra are averaged
_ORDERS, _TOP_HZ = 12, 400


@figure_style()
def signal_sheet(played: Played) -> Figure:
    """A row for each class: one recording, and the clips that play it at one speed."""
    figure = Figure(figsize=(11, 0.7 + 1.45 * len(played)))
    for row, (name, pairs) in zip(
        figure.subplots(len(played), 4, squeeze=False), played.items(), strict=True
    ):
        pairs = comparable(pairs)
        first, real = pairs[0][0], pairs[0][0].take.recording
        made = [own for clip, own in pairs if (clip.take.recording.name, clip.rpm) == (real.name, first.rpm)]
        row[1].sharey(row[0])
        for axes, kind, side, colour in zip(
            row, ("real", "generated"), ([real], made[:_CLIPS]), COLOURS, strict=False
        ):
            samples = side[0].samples[:_SHOWN]
            axes.plot(1000 * np.arange(len(samples)) / real.fs_hz, samples - samples.mean(), colour, lw=0.4)
            axes.set_title(plain(f"{name}, {kind}") + (f", {side[0].rpm:.0f} rpm" if side[0].rpm else ""))
            hz, power = _spectrum(
                [own.samples for own in side], real.fs_hz, min(512, len(real), len(made[0]))
            )
            kept = hz < (real.bandwidth_hz or real.fs_hz) * 0.95
            row[2].plot(hz[kept] / 1000, 10 * np.log10(power[kept] + 1e-30), colour, lw=0.8, label=kind)
            row[3].plot(
                *_envelope_spectrum(side, min(len(real), len(made[0]), round(real.fs_hz))), colour, lw=0.8
            )
        row[2].set_title("spectrum, dB")
        row[3].set_title("envelope spectrum")
    for axes, label in zip(row, ("ms", "ms", "kHz", "shaft orders" if real.rpm else "Hz"), strict=True):
        axes.set_xlabel(label)
    figure.legend(*row[2].get_legend_handles_labels(), loc="outside lower right", ncols=2)
    return figure


def _spectrum(signals: Sequence[np.ndarray], fs_hz: float, segment: int) -> tuple[np.ndarray, np.ndarray]:
    hz, power = welch(np.stack(signals), fs_hz, nperseg=segment)
    return hz, power.mean(axis=0)


def _envelope_spectrum(side: Sequence[Recording], segment: int) -> tuple[np.ndarray, np.ndarray]:
    """In shaft orders if the speed is known, so that a fault's lines fall together at any speed."""
    envelopes = [abs(hilbert(np.diff(own.samples, prepend=own.samples[0]))) for own in side]
    hz, power = _spectrum([own / (own.mean() or 1) for own in envelopes], side[0].fs_hz, segment)
    axis, top = (hz * 60 / side[0].rpm, _ORDERS) if side[0].rpm else (hz, _TOP_HZ)
    return axis[axis < top], np.sqrt(power[axis < top])
