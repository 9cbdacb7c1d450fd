"""The inputs' speed beside the usual libraries, per 2048-sample window of simulated signal."""

import math
from collections.abc import Iterator

import numpy as np
import pywt
import torch
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from pyts.image import GramianAngularField

from benchmarks.measure import Row, agree, timed
from fd.data.simulated import Simulated
from fd.inputs.base import Input, standardise
from fd.inputs.gaf import Gaf
from fd.inputs.picture import CEILING_DB, FLOOR_DB, grey_levels, unit_range
from fd.inputs.sdp import Sdp
from fd.inputs.wavelet import OMEGA, Wavelet, frequencies
from fd.inputs.wavelet_packet import WaveletPacket
from fd.signals.recording import Machine
from fd.signals.windows import cut

SIZE = 64
MACHINE = Machine(Simulated.fs)


def rows() -> Iterator[Row]:
    windows, _ = simulated_windows(256, 2048)  # one batch, as training and diagnosis cut them
    for row in (sdp, morlet, gaf, packets):
        yield row(standardise(windows))


def simulated_windows(count: int, length: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Windows of the five classes in a fixed random order, and their labels."""
    recordings = Simulated(healthy_seconds=Simulated.seconds).load()
    batches = [batch for recording in recordings for batch in cut(recording, length)]
    labels = np.unique([batch.label for batch in batches for _ in batch.samples], return_inverse=True)[1]
    chosen = np.random.default_rng(0).permutation(len(labels))[:count]
    return torch.tensor(np.concatenate([batch.samples for batch in batches])[chosen]), torch.tensor(
        labels[chosen]
    )


def _ours(transform: Input, windows: torch.Tensor) -> tuple[float, np.ndarray]:
    seconds, result = timed(lambda: transform(windows, MACHINE), repeats=7)
    return seconds / len(windows), result.numpy()


def sdp(windows: torch.Tensor) -> Row:
    pattern = Sdp(SIZE)
    seconds, _ = _ours(pattern, windows)
    few = unit_range(windows[:16]).numpy()
    peer_seconds, _ = timed(lambda: [_scatter(z, pattern, SIZE) for z in few])
    # matplotlib moves dots to whole pixels, so the plots that are compared are drawn finer, untimed.
    plots = np.stack(
        [_scatter(z, pattern, 8 * SIZE).reshape(SIZE, 8, SIZE, 8).mean(axis=(1, 3)) for z in few]
    )
    # Opaque dots hide one another: where n fall on a pixel on average, a plot inks 1 - exp(-n) of it.
    dots = pattern.density(windows[: len(few)]).numpy() * 12 * windows.shape[1] / SIZE**2
    correlation = np.corrcoef(1 - np.exp(-dots.ravel()), 1 - plots.ravel() / 255)[0, 1]
    agreement = agree(correlation > 0.95, f"ink correlates by {correlation:.3f}")
    return Row("SDP, 2048 samples", "matplotlib scatter", peer_seconds / len(few), seconds, 200, agreement)


def _scatter(z: np.ndarray, pattern: Sdp, pixels: int) -> np.ndarray:
    radii, angles = z[: -pattern.L], pattern.g * z[pattern.L :]
    figure = Figure(figsize=(1, 1), dpi=pixels)
    one_pixel = 4 / math.pi * (72 / SIZE) ** 2  # a dot's squared diameter, in points
    axes = figure.add_axes((0, 0, 1, 1), projection="polar")
    for arm in range(0, 360, 60):
        for side in (-1, 1):
            axes.scatter(np.radians(arm + side * angles), radii, s=one_pixel, c="k", linewidths=0)
    axes.set_ylim(0, 1)
    axes.set_axis_off()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., 0]


def morlet(windows: torch.Tensor) -> Row:
    seconds, images = _ours(Wavelet(SIZE), windows)
    few, centres = windows[:32].numpy(), frequencies(SIZE)
    wavelet = pywt.ContinuousWavelet(f"cmor{2 * (OMEGA / (2 * math.pi)) ** 2:.6f}-1")
    peer_seconds, (coefficients, _) = timed(lambda: pywt.cwt(few, 1 / centres, wavelet, method="fft"))
    power = (np.abs(coefficients) ** 2).reshape(SIZE, len(few), SIZE, -1).mean(axis=3).swapaxes(0, 1)
    # PyWavelets' wavelet has another norm, and its differenced integral weakens high frequencies by a sinc.
    power = power * OMEGA / math.sqrt(math.pi) / np.sinc(centres)[:, None] ** 2
    error_db = np.abs(grey_levels(torch.from_numpy(power)).numpy() - images[: len(few), 0]).mean()
    error_db *= CEILING_DB - FLOOR_DB
    agreement = agree(error_db < 0.3, f"mean difference {error_db:.2f} dB")
    return Row(
        "Morlet image, 64 scales", "pywt.cwt, FFT method", peer_seconds / len(few), seconds, 3, agreement
    )


def gaf(windows: torch.Tensor) -> Row:
    seconds, images = _ours(Gaf(SIZE, resize="paa", stretch=False), windows)
    peers = [GramianAngularField(SIZE, method=method) for method in ("summation", "difference")]
    signals = windows.double().numpy()
    peer_seconds, fields = timed(lambda: [peer.transform(signals) for peer in peers], repeats=7)
    error = np.abs(np.stack(fields, axis=1) - (2 * images - 1)).max()
    agreement = agree(error < 1e-3, f"largest difference {error:.0e}")
    return Row("GAF, both fields, 64 x 64", "pyts", peer_seconds / len(windows), seconds, 2, agreement)


def packets(windows: torch.Tensor) -> Row:
    def energies(window: np.ndarray) -> np.ndarray:
        nodes = pywt.WaveletPacket(window, "dmey", "periodization", maxlevel=3).get_level(3, "freq")
        bands = np.array([node.data @ node.data for node in nodes])
        return bands / bands.sum()

    seconds, shares = _ours(WaveletPacket(), windows)
    peer_seconds, expected = timed(
        lambda: np.stack([energies(window) for window in windows.numpy()]), repeats=7
    )
    error = np.abs(shares - expected).max()
    agreement = agree(error < 1e-5, f"largest difference {error:.0e}")
    return Row(
        "Wavelet-packet energies", "pywt.WaveletPacket", peer_seconds / len(windows), seconds, 5, agreement
    )
