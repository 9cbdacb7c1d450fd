from datetime import datetime, timedelta

import numpy as np
import pytest

from fd.data.readers import read_channel, read_recording
from fd.errors import InputError


def stamp(start, form):
    return lambda t: (start + timedelta(seconds=t)).strftime(form)


@pytest.fixture
def export(tmp_path):
    def export(times, header="time", spell="{:.6f}".format):
        samples = np.random.default_rng(0).normal(size=len(times))
        path = tmp_path / "a.csv"
        lines = (f"{spell(t)};{x:.4f}\n" for t, x in zip(times.tolist(), samples, strict=True))
        path.write_text((f"{header};accel\n" if header else "") + "".join(lines), encoding="utf-8")
        return path

    return export


CLOCKS = {
    "three decimals": ("time", "{:.3f}".format),
    "four decimals, no header": ("", "{:.4f}".format),
    "six digits across a decade": ("t", lambda t: f"{t + 99.5:g}"),
    "milliseconds": ("Time [ms]", lambda t: f"{1e3 * t:.2f}"),
    "microseconds": ("time_us", lambda t: f"{1e6 * t:.0f}"),
    "seconds since 1970": ("timestamp", lambda t: f"{1.7e9 + t:.6f}"),
    "milliseconds since 1970": ("timestamp", lambda t: f"{1.7e12 + 1e3 * t:.0f}"),
    "nanoseconds since 1970": ("timestamp", lambda t: str(17 * 10**17 + round(1e9 * t))),
    "across midnight": ("Date", stamp(datetime(2024, 3, 14, 23, 59, 59, 500000), "%Y-%m-%dT%H:%M:%S.%fZ")),
    "day first": ("", stamp(datetime(2024, 2, 1, 8), "%d/%m/%Y %H:%M:%S,%f")),
    "minutes and seconds": ("Zeit", stamp(datetime(2024, 2, 1), "%M:%S.%f")),
}


@pytest.mark.parametrize("fs_hz", [9600, 12000, 25600])
@pytest.mark.parametrize("clock", CLOCKS)
def test_the_rate_is_exact_however_time_is_written(export, clock, fs_hz):
    assert read_channel(export(np.arange(fs_hz) / fs_hz, *CLOCKS[clock])).fs_hz == fs_hz


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_gap_is_found_however_time_is_written(export, clock):
    header, spell = CLOCKS[clock]
    path = export(np.delete(np.arange(5000), range(2000, 2100)) / 12000, header, spell)
    with pytest.raises(InputError, match=f"line {2001 + bool(header)}: .* has a gap"):
        read_recording(path, fs_hz=12000)


@pytest.mark.parametrize(("header", "step"), [("time", 1e-4), ("time", 1 / 12000), ("index", 1)])
def test_one_lost_sample_is_a_gap(export, header, step):
    with pytest.raises(InputError, match=r"line 502: .* has a gap"):
        read_channel(export(np.delete(np.arange(2000), 500) * step, header))


@pytest.mark.parametrize("order", [np.r_[0:500, 0:500], np.arange(1000)[::-1]])
def test_time_may_not_run_backwards(export, order):
    with pytest.raises(InputError, match="runs backwards"):
        read_channel(export(order / 12000))


@pytest.mark.parametrize(
    ("times", "doubt"),
    [
        (np.arange(2000) / 12, "names no unit"),
        (np.arange(2000) // 900, "too few digits"),
        (np.random.default_rng(0).exponential(1e-4, 2000).cumsum(), "unevenly"),
        (np.r_[[1 / 12000] * 1000, [1 / 10000] * 1000].cumsum(), "unevenly"),
    ],
)
def test_a_doubtful_rate_is_left_to_the_user(export, times, doubt):
    channel = read_channel(export(times))
    with pytest.raises(InputError, match=doubt):
        channel.recording()
    assert channel.recording(5000).fs_hz == 5000


def test_a_rising_temperature_is_no_clock(export):
    assert read_channel(export(40 + np.arange(5000) // 900 / 10, header="")).fs_hz is None


def test_the_stated_rate_wins_and_says_so(export):
    channel = read_channel(export(np.arange(500) / 12000))
    assert channel.recording(48000).fs_hz == 48000
    assert "12000 Hz" in channel.rate_conflict(48000)
    assert channel.rate_conflict(12001) is None
