"""The figures of the GAF and deep-forest papers, from one window or a few of each class."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from fd.data.splits import by_label
from fd.errors import InputError
from fd.inputs.gaf import Gaf
from fd.inputs.picture import unit_range
from fd.inputs.wavelet_packet import WaveletPacket
from fd.report.figures import save_png
from fd.report.page import figure_style, plain
from fd.signals.recording import Recording
from fd.signals.windows import cut
from fd.training.datamodule import VibrationDataModule

_PACKET_WINDOW = 2000  # samples, as in the deep-forest paper
_GAF_SECONDS, _GAF_SIZE = 0.1, 227  # as in the GAF paper


def draw(data: VibrationDataModule, folder: Path) -> None:
    draw_paper_figures(data.recordings, folder)
    print(f"Figures: {folder}")


def draw_paper_figures(recordings: Sequence[Recording], folder: Path) -> None:
    """Writes `gaf.png` and `bands.png`, each class being shown by its longest recording's first channel."""
    examples = {label: max(members, key=len).channel(0) for label, members in by_label(recordings).items()}
    for recording in examples.values():
        if len(recording) < _PACKET_WINDOW:
            raise InputError(
                f"{recording.name}: the figures need {_PACKET_WINDOW} samples. Record for longer."
            )
    save_png(gaf_figure(examples), folder / "gaf.png")
    save_png(bands_figure(examples), folder / "bands.png")


@figure_style()
def gaf_figure(examples: Mapping[str, Recording]) -> Figure:
    """A column per class: the window in polar coordinates, then its two fields as the paper resizes them."""
    figure = Figure(figsize=(0.4 + 1.9 * len(examples), 5.9))
    grid = figure.add_gridspec(3, len(examples))
    fields = Gaf(_GAF_SIZE, resize="bilinear", stretch=False)
    for column, (label, recording) in enumerate(examples.items()):
        window = torch.tensor(recording.samples[None, : round(_GAF_SECONDS * recording.fs_hz)])
        angles = (2 * unit_range(window)[0] - 1).arccos().numpy()
        polar = figure.add_subplot(grid[0, column], projection="polar")
        polar.plot(angles, np.linspace(0, 1, len(angles)), ".", markersize=1)
        polar.set(title=plain(label), xlim=(0, np.pi), xticks=[], yticks=[])
        for row, (name, field) in enumerate(
            zip(("GASF", "GADF"), fields(window, recording.machine)[0], strict=True)
        ):
            axes = figure.add_subplot(grid[1 + row, column], frame_on=False)
            axes.imshow(field.numpy(), vmin=0, vmax=1)
            axes.set(xticks=[], yticks=[], ylabel="" if column else name)
    return figure


@figure_style()
def bands_figure(examples: Mapping[str, Recording]) -> Figure:
    """A row per class: a window, the spectrum of the first second, and the windows' mean band energies."""
    figure = Figure(figsize=(9.5, 0.6 + 1.25 * len(examples)))
    panels = figure.subplots(len(examples), 3, sharex="col", squeeze=False, width_ratios=(3, 3, 2))
    for (waveform, spectrum, bands), (label, recording) in zip(panels, examples.items(), strict=True):
        batch = next(cut(recording, _PACKET_WINDOW))
        waveform.plot(1000 * np.arange(_PACKET_WINDOW) / recording.fs_hz, batch.samples[0], linewidth=0.5)
        waveform.set_ylabel(plain(label + (f" ({recording.unit})" if recording.unit else "")))

        second = recording.samples[: round(recording.fs_hz)]
        amplitudes = 2 * np.abs(np.fft.rfft(second - second.mean(), norm="forward"))
        spectrum.plot(np.fft.rfftfreq(len(second), 1 / recording.fs_hz), amplitudes, linewidth=0.5)

        shares = WaveletPacket()(torch.from_numpy(batch.samples), batch.machine).numpy()
        bands.bar(range(1, shares.shape[1] + 1), shares.mean(axis=0), yerr=shares.std(axis=0))
        bands.set(ylim=(0, 1), xticks=range(1, shares.shape[1] + 1))
    for axes, title in zip(panels[0], ("Waveform", "Amplitude spectrum", "Share of the energy"), strict=True):
        axes.set_title(title)
    for axes, name in zip(panels[-1], ("ms", "Hz", "wavelet-packet band, low to high"), strict=True):
        axes.set_xlabel(name)
    return figure
