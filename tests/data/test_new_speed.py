import pytest

from fd.data.new_speed import NewSpeed
from fd.data.splits import Split
from fd.errors import InputError
from tests.augment.test_takes import FS, faulty, healthy

RECORDINGS = [make(rpm) for make in (healthy, faulty) for rpm in (800, 1000, 1200)]


def test_faults_are_tested_at_other_speeds_and_health_on_its_later_half():
    parts = NewSpeed(fault_rpm=1000).split(RECORDINGS, Split(), 2048)
    trained, tested = (
        [(own.name, own.start, len(own)) for own in part] for part in (parts.train, parts.test)
    )
    assert trained == [*((f"normal{rpm}", 0, FS - 2048) for rpm in (800, 1000, 1200)), ("outer1000", 0, FS)]
    assert tested == [
        *((f"normal{rpm}", FS, FS) for rpm in (800, 1000, 1200)),
        ("outer800", 0, FS),
        ("outer1200", 0, FS),
    ]


def test_a_speed_without_the_fault_is_refused():
    with pytest.raises(InputError, match="fault_rpm=900"):
        NewSpeed(fault_rpm=900).split(RECORDINGS, Split(), 2048)
