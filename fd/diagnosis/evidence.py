"""Which of the bearing's fault frequencies stand out of a recording's envelope spectrum, and by how much."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fd.diagnosis.spectrum import noise_ceiling_db, spread
from fd.signals.bearing import FAULTS
from fd.signals.envelope import Spectra, envelope_spectra
from fd.signals.lines import HARMONICS, find_lines, top_order
from fd.signals.recording import Recording

STANDS_OUT_DB = 14.0  # five times the floor; healthy machines have stray lines up to about this height
_FURTHER_DB = 12.0  # asked of a harmonic once the first one stands out
# A strong fault leaves fainter lines at the other parts' frequencies, above all at the cage's, since its
# rolling elements strike unequally. Lines this far below the strongest fault's are taken for such an echo.
_ECHO_DB = {"inner": 15.0, "outer": 15.0, "ball": 15.0, "cage": 6.0}
_REVOLUTIONS = 60
_STRETCHES = 24
_TOP_ORDER = 24.0  # when the bearing is not known


@dataclass(frozen=True)
class Harmonic:
    multiple: int
    hz: float
    height_db: float  # over the floor of the envelope spectrum
    stands_out: bool


@dataclass(frozen=True)
class FaultLines:
    fault: str
    hz: float  # impacts per second, slip included
    stands_out: bool  # the first harmonic and at least one more
    harmonics: tuple[Harmonic, ...]


@dataclass(frozen=True, eq=False)
class Envelope:
    """A recording's envelope spectra, averaged over stretches spread along it."""

    spectra: Spectra  # with a batch of one
    shaft_hz: float
    noise_db: float  # the height that steady noise does not reach

    @property
    def hz(self) -> np.ndarray:
        return self.spectra.orders * self.shaft_hz

    @property
    def heights_db(self) -> np.ndarray:
        """`(points,)`, each in the band where it is highest."""
        return _decibels(self.spectra.heights[0].max(axis=0))

    @property
    def resolution_hz(self) -> float:
        return self.shaft_hz / self.spectra.revolutions


def average_envelope(recording: Recording) -> Envelope:
    assert recording.rpm is not None
    length = round(_REVOLUTIONS * 60 / recording.rpm * recording.fs_hz)
    stretches = spread(recording, length, _STRETCHES, overlap=0.75)
    top = top_order(recording.orders) if recording.orders else _TOP_ORDER
    each = [envelope_spectra(stretch.samples[None], recording.machine, top) for stretch in stretches]
    heights = np.sqrt(np.mean([spectra.heights**2 for spectra in each], axis=0))
    independent = max(1.0, min(len(stretches), len(recording) / length))
    return Envelope(replace(each[0], heights=heights), recording.rpm / 60, noise_ceiling_db(independent))


def fault_lines(envelope: Envelope, recording: Recording) -> tuple[FaultLines, ...]:
    """The lines of each of `FAULTS`, strongest fault first.

    A fault's harmonics and sidebands can land on another fault's frequencies, so a line counts only for the
    strongest fault that explains it.
    """
    assert recording.rpm is not None and recording.orders is not None
    spectra, left = envelope.spectra, list(range(len(FAULTS)))
    strongest_db = np.zeros(spectra.heights.shape[1])  # in each band
    found: list[FaultLines] = []
    while left:
        lines = find_lines(spectra, recording.orders, recording.rpm)
        heights_db = _decibels(lines.heights()[0])  # (bands, faults, harmonics)
        strengths_db = np.average(heights_db, axis=2, weights=1 / HARMONICS)
        strongest_db = np.maximum(strongest_db, strengths_db.max(axis=1))
        index = left.pop(int(strengths_db.max(axis=0)[left].argmax()))
        fault, order, band = FAULTS[index], float(lines.orders[0, index]), strengths_db[:, index].argmax()
        hz, peaks_db = order * envelope.shaft_hz * HARMONICS, heights_db[:, index].max(axis=0)

        stands_out = peaks_db >= np.where(HARMONICS == 1, STANDS_OUT_DB, _FURTHER_DB)
        stands_out &= [not explains(found, recording, at, 1.5 * envelope.resolution_hz) for at in hz]
        # Two faults may ring different resonances, so each is compared with the others in its own best band.
        stands_out &= stands_out[0] & (strongest_db[band] - strengths_db[band, index] < _ECHO_DB[fault])
        harmonics = map(Harmonic, HARMONICS.tolist(), hz.tolist(), peaks_db.tolist(), stands_out.tolist())
        found.append(FaultLines(fault, float(hz[0]), bool(stands_out.sum() > 1), tuple(harmonics)))
        if found[-1].stands_out and fault != "cage":
            spectra = spectra.without(order, 0.001)  # or the search for the next fault would settle on these
    return tuple(found)


def explains(faults: Sequence[FaultLines], recording: Recording, hz: float, tolerance_hz: float) -> bool:
    """Whether `hz` is a harmonic, or the sideband of one, of a fault that stands out."""
    for lines in (lines for lines in faults if lines.stands_out):
        assert recording.rpm is not None and recording.orders is not None
        carrier_hz = recording.rpm / 60 * (recording.orders.ftf if lines.fault == "ball" else 1.0)
        sidebands = carrier_hz * np.arange(-4, 5) * (lines.fault != "cage")
        # A ball marks the envelope at its spin too, and at the cage frequency alone (multiple 0).
        spacing_hz = lines.hz / 2 if lines.fault == "ball" else lines.hz
        multiples = round(hz / spacing_hz) + np.arange(-2, 3)
        family = np.abs(multiples[multiples >= 0, None] * spacing_hz + sidebands)
        if np.abs(family - hz).min() <= tolerance_hz + 0.001 * hz:
            return True
    return False


def _decibels(heights: np.ndarray) -> np.ndarray:
    return 20 * np.log10(np.maximum(heights, 1))
