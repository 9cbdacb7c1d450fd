import csv
import functools
import http.server
import threading

import numpy as np
import pytest
from scipy.io import savemat

from fd.data.cwru import Cwru
from fd.data.cwru_files import fetch
from fd.errors import InputError


@pytest.fixture
def serve(monkeypatch):
    servers = []

    def serve(folder):
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        monkeypatch.setenv("FD_CWRU_URL", f"http://127.0.0.1:{servers[-1].server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def test_missing_files_are_downloaded(real_data, serve, tmp_path):
    serve(real_data / "cwru")
    fetch([97, 105], tmp_path)
    assert (tmp_path / "105.mat").read_bytes() == (real_data / "cwru" / "105.mat").read_bytes()


def test_a_wrong_download_is_not_kept_and_the_remedy_is_named(serve, tmp_path):
    (tmp_path / "105.mat").write_bytes(b"a login page")
    serve(tmp_path)
    with pytest.raises(InputError, match=r"checksum is wrong.*copy: 105\.mat, 106\.mat"):
        fetch([105, 106], tmp_path / "data")
    with pytest.raises(InputError, match=r"HTTPError.*into .*data.*: 106\.mat"):
        fetch([106], tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


def test_a_file_prefers_its_own_variable(tmp_path):
    savemat(tmp_path / "99.mat", {"X098_DE_time": np.zeros((50, 1)), "X099_DE_time": np.ones((60, 1))})
    (recording,) = Cwru(root=str(tmp_path), healthy_loads=[2], loads=[]).read()
    assert (recording.samples.sum(), recording.fs_hz, recording.rpm) == (60, 48000, 1750)


def test_bad_selections_name_the_choices():
    with pytest.raises(InputError, match="choose from 7, 14, 21"):
        Cwru(sizes=[28])


def test_the_file_table_matches_the_data(real_data):
    with (real_data / "cwru" / "files.csv").open() as file:
        listed = {(r["file"], int(r["fs"]), r["fault"], int(r["load_hp"])) for r in csv.DictReader(file)}
    entries = Cwru(end="both").entries() + Cwru(fs=48000).entries()
    assert {(f"{entry.number}.mat", entry.fs_hz, entry.fault, entry.load) for entry in entries} == listed


def test_no_class_keeps_power_that_another_lacks(real_data):
    recordings = Cwru(classes=10, loads=[0]).load()
    assert len({recording.label for recording in recordings}) == 10
    for recording in recordings:
        power = abs(np.fft.rfft(recording.samples * np.hanning(len(recording)))) ** 2
        assert recording.fs_hz == 12000
        assert power[int(0.81 * len(power)) :].sum() < 1e-8 * power.sum()


def test_known_quirks(real_data):
    assert next(r for r in Cwru(end="FE").read() if r.name == "279.mat:DE").rpm == 1772
    short = next(r for r in Cwru(fs=48000, loads=[0]).read() if r.name == "174.mat:DE")
    assert short.seconds == pytest.approx(1.33, abs=0.01)
    drive, fan, both = (next(Cwru(sensor=sensor).read()).samples for sensor in ("DE", "FE", "product"))
    np.testing.assert_array_equal(drive * fan, both)
