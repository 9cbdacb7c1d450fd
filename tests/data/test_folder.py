import itertools

import numpy as np
import pytest
import scipy.io
import soundfile
from scipy.signal import resample_poly

from fd.data.folder import Folder
from fd.data.mfpt import Mfpt
from fd.data.splits import Split
from fd.errors import InputError
from fd.signals.catalogue import CATALOGUE

FS = 12000


def noise(seed, shape=FS):
    return np.random.default_rng(seed).normal(0, 0.1, shape)


@pytest.fixture
def put(tmp_path):
    seeds = itertools.count(100)

    def put(name, samples=None, fs_hz=FS):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = noise(next(seeds), fs_hz) if samples is None else samples
        if path.suffix == ".wav":
            soundfile.write(path, samples, fs_hz)
        else:
            np.savetxt(path, samples, "%.4f")

    return put


def test_subfolders_are_classes_at_one_rate(put, tmp_path):
    put("Healthy/a.wav")
    put("NORMAL/2024/b.wav", fs_hz=48000)
    put("外圈 Fault/a.wav", noise(0, 5000))
    recordings = Folder(str(tmp_path)).load()
    assert [(r.name, r.label) for r in recordings] == [
        ("Healthy/a.wav", "normal"),
        ("NORMAL/2024/b.wav", "normal"),
        ("外圈 Fault/a.wav", "外圈 fault"),
    ]
    assert {(r.fs_hz, r.bandwidth_hz, r.bearing_id, r.condition) for r in recordings} == {
        (FS, 4800, None, None)
    }


def test_a_manifest_row_wins_over_the_settings(put, tmp_path, caplog):
    for name in ("a.csv", "b.csv", "unlisted.csv"):
        put(name)
    (tmp_path / "Manifest.CSV").write_text(
        "path,label,fs,rpm,bearing,bearing_id\na.csv,Inner,8000,900,6203,B1\nb.csv,INNER,,,,b1\n"
    )
    first, second = Folder(str(tmp_path), fs=FS, rpm=1500, bearing=6205).read()
    assert (first.fs_hz, first.rpm, first.orders) == (8000, 900, CATALOGUE["6203"].orders)
    assert (second.fs_hz, second.rpm, second.orders) == (FS, 1500, CATALOGUE["6205"].orders)
    assert {(r.label, r.bearing_id) for r in (first, second)} == {("inner", "B1")}
    assert "unlisted.csv" in caplog.text


@pytest.mark.parametrize(
    ("second", "second_hz", "expected"),
    [("b.wav", 8000, [FS, FS]), ("b.wav", 16000, [8000, 16000]), ("b.csv", 8000, [8000, FS])],
)
def test_one_stated_rate_corrects_only_files_that_agree(put, tmp_path, caplog, second, second_hz, expected):
    put("normal/a.wav", fs_hz=8000)
    put(f"normal/{second}", fs_hz=second_hz)
    assert [r.fs_hz for r in Folder(str(tmp_path), fs=FS).read()] == expected
    assert "data.fs=12000" in caplog.text


COPIES = {
    "scaled": ("copy.csv", 9.81 * noise(0) + 3, FS),
    "beginning": ("copy.wav", noise(0)[:5000], FS),
    "excerpt": ("copy.wav", noise(0)[3333:8000], FS),
    "resampled excerpt": ("copy.wav", resample_poly(noise(0), 4, 1)[13333:], 4 * FS),
    "resampled": ("copy.wav", resample_poly(noise(0), 4, 1), 4 * FS),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_kept_once_and_refused_under_another_label(put, tmp_path, kind):
    name, samples, fs_hz = COPIES[kind]
    put("inner/a.wav", noise(0))
    put("inner/other.wav")
    put(f"inner/{name}", samples, fs_hz)
    assert [r.name for r in Folder(str(tmp_path), fs=FS).load()] == ["inner/a.wav", "inner/other.wav"]
    put(f"outer/{name}", samples, fs_hz)
    with pytest.raises(InputError, match="same signal under different labels"):
        Folder(str(tmp_path), fs=FS).load()


def test_a_stretch_that_two_files_share_is_kept_once(put, tmp_path):
    whole = noise(0, 3 * FS)
    put("inner/a.wav", whole[: 2 * FS])
    put("inner/b.wav", whole[FS + 500 :])
    assert [(len(r), r.start) for r in Folder(str(tmp_path)).load()] == [(2 * FS, 0), (FS, FS - 500)]


def test_signals_that_differ_only_at_low_frequencies_are_distinct(put, tmp_path):
    put("normal/a.wav", noise(0))
    put("unbalance/a.wav", noise(0) + 0.1 * np.sin(2 * np.pi * 30 * np.arange(FS) / FS))
    assert [len(r) for r in Folder(str(tmp_path)).load()] == [FS] * 2


def test_takes_of_a_very_regular_fault_are_distinct(put, tmp_path):
    ring = np.exp(-np.arange(200) / 25) * np.sin(1.3 * np.arange(200))
    impacts = 0.5 * np.convolve(np.arange(FS) % 111 == 0, ring)[:FS]
    for seed in range(3):
        put(f"outer/{seed}.wav", impacts + 0.02 * noise(seed))
    assert [len(r) for r in Folder(str(tmp_path)).load()] == [FS] * 3


def test_recordings_that_share_a_strong_tone_are_distinct(put, tmp_path):
    for seed in range(3):
        put(f"normal/{seed}.wav", 0.8 * np.sin(2 * np.pi * 30 * np.arange(FS) / FS) + 0.02 * noise(seed))
    assert len(Folder(str(tmp_path)).load()) == 3


@pytest.mark.parametrize("fold", range(3))
@pytest.mark.parametrize("second_label", ["normal", "outer"])
def test_the_channels_of_a_file_stay_on_one_side(put, tmp_path, fold, second_label):
    rows = ["path,label,channel", "z.wav,outer,0", "y.wav,outer,0"]
    for seed, name in enumerate("abcyz"):
        put(f"{name}.wav", noise(seed, (FS, 2)))
    rows += [f"{name}.wav,{label},{c}" for name in "abc" for c, label in enumerate(["normal", second_label])]
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    dataset = Folder(str(tmp_path))
    parts = dataset.split(dataset.load(), Split(fold=fold), 1024)
    assert not {r.name[0] for r in parts.train} & {r.name[0] for r in parts.test}
    assert {r.label for r in parts.train} == {r.label for r in parts.test} == {"normal", "outer"}


def test_a_short_recording_is_left_out_by_name(put, tmp_path, caplog):
    put("inner/long.wav")
    put("inner/short.wav", noise(0, 100))
    dataset = Folder(str(tmp_path))
    assert dataset.split(dataset.load(), Split(), 1024).kind == "time"
    assert "short.wav is too short" in caplog.text
    with pytest.raises(InputError, match=r"long\.wav is too short"):
        dataset.split(dataset.load(), Split(), 2 * FS)


def test_every_bad_file_is_named_at_once(put, tmp_path):
    put("a/flat.wav", np.zeros(FS))
    put("a/no_rate.csv")
    put("a/stereo.wav", noise(0, (FS, 2)))
    with pytest.raises(
        InputError, match=r"flat\.wav.*\n.*no_rate\.csv.*\n.*stereo\.wav has 2 channels: 0, 1"
    ):
        Folder(str(tmp_path)).load()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "no manifest.csv"),
        ("path\na.wav", "line 2: no label"),
        ("path,label\nb.wav,x", "line 2: there is no file"),
    ],
)
def test_a_folder_that_says_too_little_is_refused(put, tmp_path, manifest, message):
    put("a.wav")
    if manifest:
        (tmp_path / "manifest.csv").write_text(manifest)
    with pytest.raises(InputError, match=message):
        Folder(str(tmp_path)).load()


def test_mfpt_in_the_publishers_layout(tmp_path):
    files = {
        "1 - Three Baseline Conditions/baseline_1.mat": (97656, 270),
        "2 - Three Outer Race Fault Conditions/OuterRaceFault_1.mat": (97656, "270"),
        "4 - Seven Inner Race Fault Conditions/InnerRaceFault_vload_2.mat": (48828, "50"),
        "6 - Real World Examples/OilPumpBearing.mat": (24414, 0),
    }
    for seed, (name, (fs_hz, load)) in enumerate(files.items()):
        (tmp_path / name).parent.mkdir()
        scipy.io.savemat(
            tmp_path / name, {"bearing": {"gs": noise(seed), "sr": fs_hz, "rate": 25, "load": load}}
        )
    recordings = Mfpt(str(tmp_path)).load()
    assert [(r.label, r.condition) for r in recordings] == [
        ("normal", "270"),
        ("outer", "270"),
        ("inner", "50"),
    ]
    assert {(r.fs_hz, r.rpm, r.orders, r.bearing_id) for r in recordings} == {
        (48828, 1500, CATALOGUE["MFPT"].orders, None)
    }


def test_real_folders(real_data, tmp_path):
    for label in ("normal", "inner", "outer", "ball"):
        (tmp_path / label).symlink_to(real_data / "uestc" / label)
    for root, kind in ((real_data / "uestc", "condition"), (tmp_path, "recording")):
        dataset = Folder(str(root))
        parts = dataset.split(dataset.load(), Split(), 2048)
        assert (len(parts.train), len(parts.test), parts.kind) == (12, 4, kind)
    assert {r.label for r in Mfpt(str(real_data)).load()} >= {"inner", "outer"}


def test_a_tachometer_in_the_manifest_steadies_the_speed_for_training(tmp_path):
    from fd.inputs.raw import Raw

    rpm = 1200 * (1 + 0.3 * np.linspace(-0.5, 0.5, 24000))
    turns = np.cumsum(rpm) / 60 / 8000
    np.save(tmp_path / "a.npy", np.stack([np.sin(2 * np.pi * 10 * turns), turns % 1 < 0.3], axis=1))
    (tmp_path / "manifest.csv").write_text("path,label,fs,tacho,unit\na.npy,normal,8000,1,g\n")
    [recording] = Folder(root=str(tmp_path)).load()
    assert (recording.rpm, recording.rpm_error, recording.unit) == (pytest.approx(1200, rel=0.002), 0, "g")
    power = np.abs(np.fft.rfft(Raw().prepare(recording).samples * np.hanning(24000))) ** 2
    assert power[597:604].sum() > 0.99 * power.sum()


def test_training_takes_a_stated_layout_and_tells_what_it_leaves_out(compose, tmp_path, caplog):
    (tmp_path / "Note 2 pump").mkdir()
    for seed in range(2):
        lines = (f"{n / 4},{2048 + int(900 * x)},{n % 50},1\n" for n, x in enumerate(noise(seed)))
        (tmp_path / "Note 2 pump" / f"{seed}.csv").write_text("".join(lines))
    (tmp_path / "plot.png").touch()
    data = compose(
        "data=folder",
        f"data.root={tmp_path}",
        "data.delimiter=comma",
        "data.columns=[time_ms,accel_g,-,load]",
    )["data"]
    stated = {key: data[key] for key in ("encoding", "delimiter", "decimal", "first_line", "columns")}
    recordings = Folder(str(tmp_path), **stated).read()
    assert [(r.label, r.fs_hz, r.unit) for r in recordings] == [("note 2 pump", 4000, "g")] * 2
    assert "0.csv and 1 more: Column load" in caplog.text and "plot.png" in caplog.text


def test_every_bad_row_is_named_at_once(put, tmp_path):
    put("a.wav")
    (tmp_path / "manifest.csv").write_text("path,label,rpm\na.wav,Käfig,fast\nb.wav,x,\n", encoding="cp850")
    with pytest.raises(InputError, match=r"line 2: rpm is 'fast'.*\n.*line 3: there is no file"):
        Folder(str(tmp_path), encoding="cp850").read()


@pytest.mark.parametrize("key", ["fs", "rpm"])
def test_an_absurd_rate_or_speed_is_refused(key):
    with pytest.raises(InputError, match=f"data.{key} is 1e.12"):
        Folder(**{key: 1e12})
