from collections import Counter

import pytest

from fd.data.cwru_unseen import CwruUnseen
from fd.data.splits import Split
from fd.errors import InputError
from fd.signals.catalogue import CATALOGUE


@pytest.fixture(scope="module")
def recordings(real_data):
    return list(CwruUnseen(root=real_data).read())


def test_a_fault_is_labelled_only_at_its_own_end_and_geometry_follows_the_sensor(recordings):
    assert Counter(r.label for r in recordings) == {"normal": 72, "inner": 24, "outer": 24, "ball": 24}
    for recording in recordings:
        sensor = recording.name[-2:]
        assert (recording.label != "normal") == recording.bearing_id.startswith(sensor)
        assert recording.orders == CATALOGUE[{"DE": "6205", "FE": "6203"}[sensor]].orders


def test_no_fold_shares_a_bearing_or_a_sensors_negatives(recordings, real_data):
    for fold in range(30):
        parts = CwruUnseen(root=real_data).split(recordings, Split(fold=fold), 12000)
        assert Counter(r.label for r in parts.test) == {"normal": 12, "inner": 8, "outer": 8, "ball": 8}
        assert len(parts.train) == 72
        assert not {r.bearing_id for r in parts.train} & {r.bearing_id for r in parts.test}
        sensors = [{r.name[-2:] for r in part if r.label == "normal"} for part in (parts.train, parts.test)]
        assert sensors in ([{"DE"}, {"FE"}], [{"FE"}, {"DE"}])


def test_the_folds_ship_with_fd(tmp_path):
    folds = CwruUnseen(root=tmp_path)._folds()
    assert sorted(folds) == list(range(30)) and {len(held) for held, _ in folds.values()} == {6}


@pytest.mark.parametrize(
    ("row", "split", "message"),
    [
        ("0,7,7,7,7,7,7,DE", Split(fold=1), "not among the 1 folds"),
        ("0,7,7,7,7,7,7,DE", Split("time"), "has its own split"),
        ("0,7,7,7,7,7,7,base", Split(), "cannot be read"),
        ("0,7,7,9,7,7,7,DE", Split(), "cannot be read"),
        ("0,7,7", Split(), "cannot be read"),
    ],
)
def test_a_bad_fold_is_refused(tmp_path, row, split, message):
    header = "fold,DE_inner,DE_outer,DE_ball,FE_inner,FE_outer,FE_ball,train_negatives_sensor"
    (tmp_path / "unseen_bearing_folds.csv").write_text(f"{header}\n{row}\n")
    with pytest.raises(InputError, match=message):
        CwruUnseen(root=tmp_path).split([], split, 12000)
