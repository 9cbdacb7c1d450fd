"""The inputs' speed beside the usual libraries, per 2048-sample window of simulated signal."""

import math
from collections.abc import Callable, Iterable, Iterator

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
from fd.inputs.picture import CEILING_DB, FLOOR_DB, unit_range
from fd.inputs.sdp import Sdp
from fd.inputs.wavelet import OMEGA, Wavelet, frequencies
from fd.inputs.wavelet_packet import WaveletPacket
from fd.signals.recording import Machine
from fd.signals.windows import cut

SIZE = 64
MACHINE = Machine(Simulated.fs)


def rows() -> Iterator[Row]:
    windows, _ = simulated_windows(256, 2048)  # one batch, as training and diagnosis cut them
    for row in (sdp, morlet, morlet_fcwt, morlet_ssqueezepy, gaf, packets):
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
    return Row("SDP, 2048 samples", "matplotlib scatter", peer_seconds / len(few), seconds, agreement)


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


def _morlet_row(windows: torch.Tensor, peer: str, transform: Callable[[np.ndarray], Iterable]) -> Row:
    """`transform` gives each window's complex `(scales, samples)`. Its time includes pooling that."""

    def pooled(rows: np.ndarray) -> np.ndarray:
        values = np.ascontiguousarray(rows, np.complex64).view(np.float32).reshape(SIZE, SIZE, -1)
        return np.einsum("ijk,ijk->ij", values, values)

    seconds, images = _ours(Wavelet(SIZE), windows)
    peer_seconds, power = timed(lambda: np.stack(list(map(pooled, transform(windows.numpy())))))
    ours_db = images[:, 0] * (CEILING_DB - FLOOR_DB)
    # Each library weighs the scales in its own way, and pads the ends in its own way.
    gaps = (10 * np.log10(power) - ours_db)[..., 8:-8]
    error_db = np.median(np.abs(gaps - np.median(gaps, axis=(0, 2), keepdims=True)))
    agreement = agree(error_db < 0.3, f"median difference {error_db:.2f} dB, after a gain for each scale")
    return Row("Morlet image, 64 scales", peer, peer_seconds / len(windows), seconds, agreement)


def morlet(windows: torch.Tensor) -> Row:
    wavelet = pywt.ContinuousWavelet(f"cmor{2 * (OMEGA / (2 * math.pi)) ** 2:.6f}-1")
    scales = 1 / frequencies(SIZE)
    return _morlet_row(
        windows, "PyWavelets", lambda own: pywt.cwt(own, scales, wavelet, method="fft")[0].swapaxes(0, 1)
    )


def morlet_fcwt(windows: torch.Tensor) -> Row:
    import fcwt

    wavelet, hz = fcwt.Morlet(OMEGA / (2 * math.pi)), frequencies(SIZE) * MACHINE.fs_hz
    scales = fcwt.Scales(wavelet, fcwt.FCWT_LOGSCALES, int(MACHINE.fs_hz), hz[-1], hz[0], SIZE)
    peer, result = fcwt.FCWT(wavelet, 1, False, True), np.zeros((SIZE, windows.shape[1]), np.complex64)
    return _morlet_row(
        windows, "fCWT", lambda rows: (peer.cwt(own, scales, result) or result for own in rows)
    )


def morlet_ssqueezepy(windows: torch.Tensor) -> Row:
    import ssqueezepy

    wavelet, scales = ssqueezepy.Wavelet(("morlet", {"mu": OMEGA})), OMEGA / (2 * math.pi * frequencies(SIZE))
    return _morlet_row(
        windows, "ssqueezepy", lambda own: ssqueezepy.cwt(own, wavelet, scales, padtype=None)[0]
    )


def gaf(windows: torch.Tensor) -> Row:
    seconds, images = _ours(Gaf(SIZE, resize="paa", stretch=False), windows)
    peers = [GramianAngularField(SIZE, method=method) for method in ("summation", "difference")]
    signals = windows.double().numpy()
    peer_seconds, fields = timed(lambda: [peer.transform(signals) for peer in peers], repeats=7)
    error = np.abs(np.stack(fields, axis=1) - (2 * images - 1)).max()
    agreement = agree(error < 1e-3, f"largest difference {error:.0e}")
    return Row("GAF, both fields, 64 x 64", "pyts", peer_seconds / len(windows), seconds, agreement)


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
        "Wavelet-packet energies", "pywt.WaveletPacket", peer_seconds / len(windows), seconds, agreement
    )
