"""A set of the bearing-datasets package, built from local files through a loopback server."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module

import numpy as np
import pytest
import yaml

from fd.data.catalog import Catalog
from fd.data.cwru import Cwru
from fd.data.simulated import Simulated
from fd.errors import InputError

BUILDER = """
import numpy as np

CHANNELS = {
    "current": {"sensor_location": "motor_supply", "quantity": "current", "unit": "A"},
    "far": {"sensor_location": "support_bearing", "quantity": "acceleration", "unit": "g"},
    "near": {"sensor_location": "test_bearing", "quantity": "acceleration", "unit": "g"},
}

def recordings(raw):
    for path in sorted(raw.glob("*.npy")):
        fault, number, rpm = path.stem.split("_")
        place = "none" if fault == "normal" else "support_bearing" if fault == "cage" else "test_bearing"
        samples = np.load(path)
        yield {
            "recording_id": path.stem, "native_label": fault.upper(), "fs": 12000,
            "fault_type": fault.replace("ball", "rolling_element"), "fault_location": place,
            "bearing_id": fault + number, "speed_rpm": float(rpm[:-3]), "operating_condition": rpm,
            "bpfi": 5.415, "bpfo": 3.585, "bsf": 2.357, "ftf": 0.398,
            "signals": {"current": np.sin(np.arange(len(samples))), "far": samples[::-1], "near": samples},
        }
"""
SIMULATED = Simulated(bearings=2, speeds=[1.0, 0.9], seconds=1, healthy_seconds=1)


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes the files in a folder the package's only set."""
    package, servers = import_module("bearing_datasets.build"), []
    monkeypatch.setattr(package, "DATASETS_DIR", tmp_path / "specs")
    monkeypatch.setenv("BEARING_DATASETS_ROOT", str(tmp_path / "built"))

    def publish(spec, folder, files):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.append(server)
        source = {"type": "http", "base_url": f"http://127.0.0.1:{server.server_port}/"}
        (tmp_path / "specs" / spec["name"]).mkdir(parents=True, exist_ok=True)
        text = yaml.safe_dump(spec | {"sources": [source], "files": files})
        (tmp_path / "specs" / spec["name"] / "dataset.yaml").write_text(text)
        return tmp_path / "specs" / spec["name"]

    yield publish
    for server in servers:
        server.shutdown()


@pytest.fixture
def bench(publish, tmp_path):
    (tmp_path / "site").mkdir()
    for recording in SIMULATED.read():
        np.save(tmp_path / "site" / f"{recording.name}.npy", recording.samples)
    spec = {"name": "bench", "license": "CC BY-NC 4.0", "citation": "A. Maker\n<b>2020</b>"}
    folder = publish(spec, tmp_path / "site", [path.name for path in (tmp_path / "site").iterdir()])
    (folder / "builder.py").write_text(BUILDER)
    return folder


def test_a_set_is_downloaded_and_served_with_all_that_it_states(bench, caplog):
    served, originals = list(Catalog(dataset="bench").read()), {own.name: own for own in SIMULATED.read()}
    assert {own.label for own in served} == {"normal", "inner", "outer", "ball"}
    for own in served:
        original = originals[own.name]
        np.testing.assert_array_equal(own.samples, original.samples)
        assert (own.label, own.rpm, own.condition) == (original.label, original.rpm, original.condition)
        assert (own.bearing_id, own.unit) == (original.bearing_id.replace("_", ""), "g")
        assert (own.orders.bpfi, own.orders.bsf, own.channels) == (5.415, 2.357, ("near",))
    assert "4 recording(s) of bench are left out: their fault is at another sensor" in caplog.text
    assert "CC BY-NC 4.0" in caplog.text


def test_channels_rows_labels_and_length_can_be_chosen(bench):
    where = {"fault_type": ["normal", "cage"], "speed_rpm": 1797}
    chosen = Catalog(dataset="bench", channel=["near", 1], where=where, label="native_label", seconds=0.5)
    served = list(chosen.read())
    assert sorted(own.label for own in served) == ["CAGE", "CAGE", "NORMAL", "NORMAL"]
    assert {(own.samples.shape, own.channels) for own in served} == {((2, 6000), ("near", "far"))}


def test_a_run_holds_out_bearings_and_shows_the_licence(bench, train, compose):
    data = compose("data=catalog", "data.name=bench", "model=bp")["data"]
    folder, metrics = train("model=bp", "augment=none", "report=true", data=data)
    assert (metrics["data"], metrics["split"], metrics["resampled"]) == ("bench", "bearing", "4 bearings")
    assert "CC BY-NC 4.0. Cite: A. Maker &lt;b&gt;2020" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dataset": "bnech"}, "choose from bench"),
        ({"channel": "x"}, "choose from current, far, near"),
        ({"where": {"colour": 1}}, "no column colour"),
        ({"where": {"speed_rpm": 5}}, "Choose from 1617, 1797"),
    ],
)
def test_bad_settings_name_the_choices(bench, settings, message):
    with pytest.raises(InputError, match=message):
        Catalog(**{"dataset": "bench"} | settings).load()


def test_a_folder_of_code_is_never_built(bench):
    with pytest.raises(InputError, match="is not built"):
        Catalog(dataset=str(bench)).load()


def test_a_huge_or_failed_download_says_what_to_do(bench):
    for size, message in ((10**11, "a download of 100 GB"), (5, "could not be built")):
        (bench / "files.lock.json").write_text(json.dumps([{"name": "a", "size": size, "sha256": "0" * 64}]))
        with pytest.raises(InputError, match=message):
            Catalog(dataset="bench").load()


def test_the_packages_cwru_agrees_with_ours(publish, real_data, tmp_path):
    own = import_module("bearing_datasets").__path__[0] + "/datasets/cwru"
    folder = shutil.copytree(own, tmp_path / "specs" / "cwru")
    files, spec = ["97.mat", "105.mat"], yaml.safe_load((folder / "dataset.yaml").read_text())
    lock = [entry for entry in json.loads((folder / "files.lock.json").read_text()) if entry["name"] in files]
    (folder / "files.lock.json").write_text(json.dumps(lock))
    header, *rows = (folder / "files.csv").read_text().splitlines()
    (folder / "files.csv").write_text(
        "\n".join([header, *(row for row in rows if set(files) & set(row.split(",")))])
    )
    publish(spec, real_data / "cwru", files)
    theirs = {recording.label: recording for recording in Catalog(dataset="cwru").read()}
    for ours in Cwru(loads=0, healthy_loads=0, sizes=7).read():
        if ours.source in files:
            np.testing.assert_allclose(theirs[ours.label].samples, ours.samples)
            assert theirs[ours.label].fs_hz == ours.fs_hz
            assert theirs[ours.label].orders.bpfi == pytest.approx(ours.orders.bpfi, rel=1e-3)
