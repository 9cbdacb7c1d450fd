from dataclasses import replace

import numpy as np

from fd.data.cwru import Cwru
from fd.data.folder import Folder
from fd.diagnosis.familiarity import profile, resemblance, usual_speed
from fd.signals.recording import Recording


def is_familiar(learnt, recording):
    found, expected = resemblance(learnt, recording)
    return found >= expected


def test_no_training_signal_gives_nothing_to_compare_with(vibration):
    assert profile([]) == profile([Recording(vibration()[:100], 12000)]) == {}
    assert resemblance({}, Recording(vibration(), 12000)) is None


def test_the_profile_is_bounded(vibration):
    learnt = profile(
        [Recording(vibration(seconds=0.1), 12000, "normal", str(number)) for number in range(1000)]
    )
    assert len(learnt["signatures"]) <= 64


def test_only_a_machine_with_one_speed_has_a_usual_speed(vibration):
    samples = vibration(seconds=0.2)
    speeds = ([1470, 1490], [1000, 1490], [1490, None], [])
    found = [usual_speed(profile([Recording(samples, 12000, rpm=rpm) for rpm in each])) for each in speeds]
    assert found == [1480, None, None, None]


def test_a_varied_fleet_asks_less_of_a_new_machine(vibration):
    one, fleet = (
        profile(
            [Recording(vibration(rig=rig, seed=n), 12000, "normal", str(n)) for n, rig in enumerate(rigs)]
        )
        for rigs in ([1, 1, 1], [0.6, 0.9, 1.25])
    )
    assert fleet["limit"] < one["limit"]


def test_real_rigs_are_told_apart_but_not_their_bearings_or_speeds(real_data):
    cwru = Cwru(root=str(real_data), loads=[0, 3], healthy_loads=[0]).load()
    uestc = Folder(root=str(real_data / "uestc")).load()
    from_cwru = profile([each for each in cwru if not each.bearing_id.endswith("21")])
    from_uestc = profile([each for each in uestc if each.rpm > 800])
    assert all(is_familiar(from_cwru, replace(each, samples=9.81 * each.samples)) for each in cwru)
    assert all(is_familiar(from_uestc, each) for each in uestc)
    noise = Recording(np.random.default_rng(0).standard_normal(60000), 20000)
    assert not any(is_familiar(from_cwru, each) for each in [*uestc, noise])
    assert not is_familiar(from_uestc, noise)
