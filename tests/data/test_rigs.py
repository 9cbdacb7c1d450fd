import pytest

from fd.data.rigs import Rigs
from fd.data.splits import Split
from fd.errors import InputError
from fd.training.datamodule import VibrationDataModule

SMALL = {"name": "simulated", "bearings": 1, "speeds": [1.0], "seconds": 1, "healthy_seconds": 3}
RIGS = {"a": SMALL, "b": SMALL | {"seed": 1, "fs": 20000}, "c": SMALL | {"seed": 2}, "gone": None}


@pytest.mark.parametrize(("split", "held"), [(Split(test="b"), "b"), (Split(fold=5), "c")])
def test_a_whole_rig_is_held_out(split, held):
    data = VibrationDataModule(Rigs(rigs=RIGS, seconds=2), split=split)
    parts = data.plan.parts
    assert {own.name[0] for own in parts.test} == {held}
    assert {own.name[0] for own in parts.train + parts.validation} == set("abc") - {held}
    assert (parts.kind, parts.bearings_seen("inner"), data.dataset.simulated) == ("rig", False, True)
    assert len({own.bearing_id for own in data.recordings}) == 15
    assert {own.fs_hz for own in data.recordings} == {12000}
    assert max(own.seconds for own in data.recordings) == pytest.approx(2, abs=1e-3)


def test_a_rig_need_not_have_every_class():
    rigs = Rigs(rigs=RIGS)
    data = VibrationDataModule(rigs, split=Split(test="a"))
    data.recordings = [own for own in rigs.load() if own.name[0] != "a" or own.label == "outer"]
    assert data.test.labels.unique().tolist() == [data.classes.index("outer")]


@pytest.mark.parametrize("test", ["gone", ["a", "b", "c"]])
def test_the_test_names_some_of_the_rigs(test):
    with pytest.raises(InputError, match="of the rigs a, b, c"):
        Rigs(rigs=RIGS).split([], Split(test=test), 64)
