from dataclasses import replace
from datetime import datetime

import pytest

import fd
from fd.diagnosis.trend import trends


@pytest.fixture(scope="module")
def snapshot(vibration, stubborn):
    diagnosis = fd.diagnose(vibration(seconds=1), stubborn(), fs=12000)
    return lambda file, verdict, **rest: replace(diagnosis, file=file, verdict=verdict, **rest)


@pytest.mark.parametrize(
    ("verdicts", "onset"),
    [
        ("normal normal outer outer", 2),
        ("normal outer normal inner uncertain inner", 3),
        ("normal normal outer", 2),
        ("outer outer outer", 0),
        ("normal outer normal", None),
        ("uncertain uncertain uncertain", None),
    ],
)
def test_the_onset_is_the_first_fault_that_lasts(verdicts, onset, snapshot):
    series = [snapshot(f"run{8 + number}.wav", verdict) for number, verdict in enumerate(verdicts.split())]
    [trend] = trends(series[::-1])
    assert trend.onset is (None if onset is None else series[onset])
    assert ("not confirmed" in trend.summary) == ("outer normal" in verdicts)


def test_early_signs_are_named(vibration, stubborn, snapshot):
    signs = fd.diagnose(vibration("outer"), stubborn(), fs=12000, rpm=1500, bearing="6205").evidence
    series = [snapshot("a", "normal"), snapshot("b", "uncertain", evidence=signs), snapshot("c", "outer")]
    assert "already stood out in b." in trends(series)[0].summary


def test_times_win_over_names_and_points_and_channels_stay_apart(snapshot):
    pump = [
        snapshot(name, verdict, point="pump", time=datetime(2024, 3, day))
        for name, verdict, day in [("a", "outer", 9), ("b", "normal", 1), ("c", "outer", 5)]
    ]
    second_channel = [replace(each, verdict="normal", channel_index=1) for each in pump]
    found = trends([*pump, *second_channel, snapshot("d", "inner", point="fan")])
    assert [[each.file for each in trend.snapshots] for trend in found] == [["b", "c", "a"]] * 2
    assert "c (2024-03-05 00:00:00)" in found[0].summary and found[1].onset is None
