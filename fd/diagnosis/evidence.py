"""Which of the bearing's fault frequencies stand out of a recording's envelope spectrum, and by how much."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fd.diagnosis.spectrum import noise_ceiling_db
from fd.diagnosis.thresholds import Thresholds
from fd.signals.bearing import FAULTS
from fd.signals.combs import HARMONICS, SLIP, Combs
from fd.signals.envelope import Spectra
from fd.signals.recording import Recording

SHAFT, MAINS, SLOWER, ANOTHER = "the shaft", "the mains", "a belt or slower shaft", "another bearing"
_FURTHER_DB = 2.0  # less is asked of a harmonic once the first one stands out
# A strong fault leaves fainter lines at the other parts' frequencies, above all at the cage's, since its
# rolling elements strike unequally. Lines this far below the strongest fault's are taken for such an echo.
_ECHO_DB = {"inner": 15.0, "outer": 15.0, "ball": 8.0, "cage": 6.0}
_OVER_SLOWER_DB = 6.0  # by which a comb of its own stands over the other teeth of a slower one
_SAME = 0.002  # frequencies that differ by less than this share cannot be told apart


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
    stands_out: bool  # the first harmonic and at least one more, and nothing else explains them better
    harmonics: tuple[Harmonic, ...]
    rival: str | None = None  # what else could have made lines that are tall enough to stand out
    size: float = 0.0  # the RMS, in the signal's unit, of the vibration that pulses at this rate


@dataclass(frozen=True, eq=False)
class Envelope:
    """A recording's envelope spectra, averaged over stretches spread along it."""

    spectra: Spectra  # with a batch of one
    shaft_hz: float  # as stated: the unit of its orders
    stretches: float  # how many separate ones the average is worth

    @property
    def noise_db(self) -> float:
        """The height that steady noise does not reach."""
        return noise_ceiling_db(self.stretches)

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


def fault_lines(
    combs: Combs, timed: Recording, favoured: str | None, thresholds: Thresholds
) -> tuple[FaultLines, ...]:
    """The lines of each of `FAULTS`: the `favoured` one's first if they are tall, then the strongest.

    A fault's harmonics and sidebands can land on another fault's frequencies, so a line counts only for the
    first fault that explains it. The model has weighed the favoured fault against its rivals already; any
    other stands out only if it has none. `timed` has the speed that the signal shows.
    """
    assert combs.machine.rpm is not None and timed.rpm is not None and timed.orders is not None
    spectra, shaft_hz = combs.spectra, combs.machine.rpm / 60
    orders, rivals = combs.orders.reshape(-1, len(FAULTS)).T, _rivals(combs).reshape(-1, len(FAULTS)).T
    # (faults, candidates, harmonics, bands), where a candidate that one band found is read in all
    heights_db = np.moveaxis(_decibels(spectra.at(orders[None, None, ..., None] * HARMONICS)[0]), 0, -1)
    peaks_db = heights_db.max(axis=-1)
    tall = heights_db >= thresholds.line_db - _FURTHER_DB * (HARMONICS[:, None] > 1)
    tall = (tall & tall[:, :, :1] & (tall.sum(axis=2, keepdims=True) > 1)).any(axis=-1)
    strengths_db = np.average(heights_db, axis=2, weights=1 / HARMONICS)
    # A tall comb without a rival comes before one that is only a little taller.
    ranks = strengths_db.max(axis=-1) + tall[..., 0] * (100 + _OVER_SLOWER_DB * (rivals == ""))
    first = np.array([fault == favoured for fault in FAULTS]) & tall.any(axis=(1, 2))

    knocks_db = np.median(_decibels(spectra.at(combs.speed[..., 0] * np.arange(1, 13))[0]), axis=-1).max()

    found: list[FaultLines] = []
    strongest_db = np.zeros(strengths_db.shape[-1])  # in each band, of the faults that stand out
    for index in np.lexsort((-ranks.max(axis=1), ~first)):
        fault, hz = FAULTS[index], orders[index, :, None] * shaft_hz * HARMONICS
        taken = explains(found, timed, hz, 1.5 * shaft_hz / spectra.revolutions)
        own = tall[index] & ~taken & ~taken[:, :1]
        best = int((ranks[index] + 100 * (own.sum(axis=1) > 1)).argmax())
        rival = str(rivals[index, best]) if tall[index, best, 0] else ""
        # A shaft that knocks loads the bearing so hard that even a sound race shows, far below the knocks.
        if tall[index, best, 0] and peaks_db[index, best, 0] < knocks_db - thresholds.under_db:
            rival = rival or SHAFT
        # Many a sound machine pulses at about its cage frequency, if only because a belt turns at that rate.
        if fault == "cage" and tall[index, best, 0] and not strongest_db.any():
            rival = rival or SLOWER
        # Two faults may ring different resonances, so each is compared with the others in its own best band.
        band = strengths_db[index, best].argmax()
        echo = strongest_db[band] - strengths_db[index, best, band] >= _ECHO_DB[fault]
        # A strong fault's by-products land on one or two of another's harmonics, but hardly on three.
        least = 3 if strongest_db.any() else 2
        stands_out = bool(own[best].sum() >= least and not echo and (first[index] or not rival))
        columns = (HARMONICS, hz[best], peaks_db[index, best], own[best] & stands_out)
        rolling_hz = timed.rpm / 60 * timed.orders.impact(fault) * HARMONICS
        # What belongs to another fault, or lies too far off, must not be shown as this one's.
        if not stands_out and (taken[best, 0] or abs(hz[best, 0] / rolling_hz[0] - 1) > SLIP):
            there_db = _decibels(spectra.at(rolling_hz[None, None] / shaft_hz)[0].max(axis=0))
            columns, rival = (HARMONICS, rolling_hz, there_db, columns[-1]), ""
        harmonics = tuple(map(Harmonic, *(column.tolist() for column in columns), strict=True))
        found.append(FaultLines(fault, harmonics[0].hz, stands_out, harmonics, rival or None))
        if stands_out:
            strongest_db = np.maximum(strongest_db, strengths_db[index, best])
    return tuple(found)


def _rivals(combs: Combs) -> np.ndarray:
    """What else could have made each candidate comb; empty where nothing could."""
    same = _SAME + 0.15 / (combs.orders * combs.spectra.revolutions)
    slower_level, slower_order = combs.slower()
    margin_db = _decibels(np.expm1(combs.level()[..., :3].mean(axis=-1))) - _decibels(np.expm1(slower_level))
    # A fault's own sidebands are no slower comb.
    sidebands = np.abs(slower_order / combs.carrier - 1) < SLIP
    return np.select(
        [
            combs.shaft.shows & (combs.off_shaft() < same),
            combs.off_mains() < same,
            (margin_db < _OVER_SLOWER_DB) & ~sidebands,
            combs.shaft.shows & (np.abs(combs.implied_speed / combs.speed - 1) > SLIP / 2),
        ],
        [SHAFT, MAINS, SLOWER, ANOTHER],
        "",
    )


def explains(
    faults: Sequence[FaultLines], timed: Recording, hz: np.ndarray | float, tolerance_hz: float
) -> np.ndarray:
    """Whether each `hz` is a harmonic, or the sideband of one, of a fault that stands out."""
    hz = np.asarray(hz)
    explained = np.zeros(hz.shape, bool)
    for lines in (lines for lines in faults if lines.stands_out):
        assert timed.rpm is not None and timed.orders is not None
        carrier_hz = timed.rpm / 60 * (timed.orders.ftf if lines.fault == "ball" else 1.0)
        sidebands = carrier_hz * np.arange(-4, 5) * (lines.fault != "cage")
        # A ball marks the envelope at its spin too, and at the cage frequency alone (multiple 0).
        spacing_hz = lines.hz / 2 if lines.fault == "ball" else lines.hz
        rest = hz[..., None] - sidebands
        missed = np.abs(rest - spacing_hz * np.rint(rest / spacing_hz)).min(axis=-1)
        explained |= missed <= tolerance_hz + 0.001 * hz
    return explained


def _decibels(heights: np.ndarray) -> np.ndarray:
    return 20 * np.log10(np.maximum(heights, 1))
