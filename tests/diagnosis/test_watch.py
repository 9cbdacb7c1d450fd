from fd.data.manifest import Entry
from fd.diagnosis.watch import Watcher


def test_a_file_is_complete_once_it_stops_changing(tmp_path):
    watcher, path = Watcher(settle_s=3), tmp_path / "log.csv"

    def counts(*times, **facts):
        return [len(watcher.completed([Entry(path, **facts)], now)) for now in times]

    assert counts(0) == [0]
    path.touch()
    assert counts(1, 10) == [0, 0]
    path.write_text("1")
    assert counts(11) == [0]
    path.write_text("12")
    assert counts(15, 17, 18, 30) == [0, 0, 1, 0]
    path.write_text("123")
    assert counts(31, 34) == [0, 1]
    assert counts(40, 43, 50, rpm=1500) == [0, 1, 0]  # its row reached the manifest late
