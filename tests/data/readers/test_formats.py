import json
import subprocess
import sys

import h5py
import nptdms
import numpy as np
import openpyxl
import pandas as pd
import pytest
import pyuff
import scipy.io
import soundfile

from fd.data.readers import Channel, read_channels, read_recording, signal_files
from fd.data.readers.arrays import flatten
from fd.data.readers.text import Layout
from fd.errors import InputError

FS = 12000
X = np.random.default_rng(0).uniform(-0.9, 0.9, size=(2000, 2))
T = np.arange(len(X)) / FS


def mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        struct = file.create_group("run")
        struct.attrs["MATLAB_class"] = np.bytes_("struct")
        for name, value in {"accel": X.T, "Fs": [[float(FS)]]}.items():
            struct.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def xlsx(path):
    book = openpyxl.Workbook()
    book.active.append(["Operator", 7])
    sheet = book.create_sheet("data")
    for row in [["Pump 3"], [], ["Time", "a", "b"], ["ms", "g", "g"], *np.c_[1e3 * T, X].tolist()]:
        sheet.append(row)
    book.save(path)


def tdms(path, *timings):
    with nptdms.TdmsWriter(path) as writer:
        for half, timing in zip(np.split(X, 2), timings or [{"wf_increment": 1 / FS}] * 2, strict=True):
            writer.write_segment(
                [nptdms.ChannelObject("run", n, half[:, c], timing) for c, n in enumerate("ab")]
            )


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.attrs["sample_rate"] = FS
        for name, values in zip("ab", X.T, strict=True):
            file.create_dataset(f"run/{name}", data=values).attrs["units"] = "g"


def uff(path, function=1, unit="s", binary=0):
    common = {
        "rsp_node": 1,
        "rsp_dir": 1,
        "ref_node": 1,
        "ref_dir": 1,
        "abscissa_spacing": 1,
        "binary": binary,
    }
    common |= {"abscissa_axis_units_lab": unit}
    types = {f"{axis}_spec_data_type": 0 for axis in ("abscissa", "ordinate", "orddenom")}
    sets = [
        pyuff.prepare_58(
            func_type=function, data=x.copy(), x=T * (1e3 if unit == "ms" else 1), **common, **types
        )
        for x in X.T
    ]
    pyuff.UFF(str(path)).write_datasets(sets, mode="add")


def lvm(path, second_time="10:00:00,083333", second_step="8,333333E-5"):
    lines = ["LabVIEW Measurement\t", "Separator\tTab", "Multi_Headings\tYes", "***End_of_Header***\t"]
    for half, time, step in zip(
        np.split(X, 2), ["10:00:00,0", second_time], ["8,333333E-5", second_step], strict=True
    ):
        lines += ["\t", "Channels\t2", "Samples\t1000\t1000", f"Delta_X\t{step}\t{step}"]
        lines += ["Date\t2024/03/14\t2024/03/14", f"Time\t{time}\t{time}"]
        lines += ["***End_of_Header***", "X_Value\ta\tb\tComment"]
        lines += [f"\t{a:.6f}\t{b:.6f}".replace(".", ",") for a, b in half]
    path.write_text("\n".join(lines) + "\n")


WRITERS = {
    "16.wav": lambda path: soundfile.write(path, X, FS, "PCM_16"),
    "float.WAV": lambda path: soundfile.write(path, X, FS, "FLOAT"),
    "columns.npy": lambda path: np.save(path, np.c_[T, X]),
    "rows.npy": lambda path: np.save(path, np.c_[T, X].T.astype(np.float32)),
    "records.npy": lambda path: np.save(path, np.rec.fromarrays([T, *X.T], names="time,a,b")),
    "a.npz": lambda path: np.savez(path, a=X[:, 0], b=X[:, 1], sample_rate=FS, gains=[1, 2], note="text"),
    "5.mat": lambda path: scipy.io.savemat(path, {"run": {"t": T, "x": X, "name": "pump"}}),
    "73.mat": mat73,
    "a.parquet": lambda path: (
        pd.DataFrame(X, pd.Timestamp(2024, 3, 14) + pd.to_timedelta(T, "s"), ["a", "b"])
        .assign(note="ok")
        .to_parquet(path)
    ),
    "a.xlsx": xlsx,
    "a.tdms": tdms,
    "a.uff": uff,
    "a.lvm": lvm,
    "rf64.wav": lambda path: soundfile.write(path, X, FS, "PCM_24", format="RF64"),
    "ms.tdms": lambda path: tdms(path, *[{"wf_increment": 1e3 / FS, "wf_xunit_string": "ms"}] * 2),
    "ms.uff": lambda path: uff(path, unit="ms"),
    "binary.ufb": lambda path: uff(path, binary=1),
    "a.h5": hdf5,
    "axis.mat": lambda path: scipy.io.savemat(
        path, {"Signal": {"x_values": {"start_value": 0, "increment": 1 / FS}, "y_values": {"values": X}}}
    ),
    "pretty.json": lambda path: path.write_text(
        json.dumps([{"spacing": 1 / FS, "data": X.T.tolist()}], indent=2)
    ),
    "records.jsonl": lambda path: path.write_text(
        "\n".join(json.dumps({"t": t, "a": a, "b": b, "id": "s1"}) for t, a, b in np.c_[T, X].tolist())
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_signal(tmp_path, name):
    path = tmp_path / f"风机 {name}"
    WRITERS[name](path)
    recordings = [channel.recording() for channel in read_channels(path)]
    np.testing.assert_allclose(np.array([r.samples for r in recordings]).T, X, atol=1e-4)
    assert {(r.fs_hz, r.samples.dtype.name) for r in recordings} == {(FS, "float32")}


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        read_channels(path)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("size", [0, 2400])
def test_a_wav_that_was_never_closed_is_read_whole(tmp_path, subtype, size):
    soundfile.write(path := tmp_path / "a.wav", X, FS, subtype)
    content = bytearray(path.read_bytes())
    start = content.index(b"data") + 4
    content[4:8], content[start : start + 4] = (
        (start - 4 + size).to_bytes(4, "little"),
        size.to_bytes(4, "little"),
    )
    path.write_bytes(content)
    channel = read_channels(path)[1]
    np.testing.assert_allclose(channel.recording().samples, X[:, 1], atol=1e-4)
    assert "did not close" in channel.notes[0] and path.read_bytes() == content


@pytest.mark.parametrize("trailer", [b"LIST\4\0\0\0INFO", b"TAG" + b"x" * 125, bytes(512)])
def test_what_follows_a_wavs_samples_is_no_signal(tmp_path, trailer):
    soundfile.write(path := tmp_path / "a.wav", X, FS)
    path.write_bytes(path.read_bytes() + trailer)
    assert [(channel.length, channel.notes) for channel in read_channels(path)] == [(len(X), ())] * 2


def test_a_tdms_that_was_never_closed_is_read_whole(tmp_path):
    tdms(path := tmp_path / "a.tdms")
    content = bytearray(path.read_bytes())
    start = content.rindex(b"TDSm") + 12
    content[start : start + 8] = b"\xff" * 8
    path.write_bytes(content)
    channel = read_channels(path)[1]
    np.testing.assert_allclose(channel.recording().samples, X[:, 1], atol=1e-6)
    assert "did not close" in channel.notes[0]


def segments(path, time, step_s):
    if path.suffix == ".lvm":
        return lvm(path, time, f"{step_s:E}")
    starts = [np.datetime64(f"2024-03-14T{own}") for own in ("10:00:00.0", time)]
    tdms(
        path,
        *({"wf_start_time": a, "wf_increment": b} for a, b in zip(starts, [1 / FS, step_s], strict=True)),
    )


@pytest.mark.parametrize("name", ["a.lvm", "a.tdms"])
def test_segments_are_joined_only_if_they_are_one_recording(tmp_path, name):
    path = tmp_path / name
    segments(path, "10:00:00.083333", 1 / FS)
    assert [(channel.length, channel.notes) for channel in read_channels(path)] == [(len(X), ())] * 2
    segments(path, "10:00:00.2", 1 / FS)
    assert "pauses" in read_channels(path)[0].notes[0]
    segments(path, "13:00:00.083333", 1 / FS)
    with pytest.raises(InputError, match="gap of 10800 s before sample 1000"):
        read_channels(path)
    segments(path, "10:00:00.083333", 2 / FS)
    with pytest.raises(InputError, match="rate changes from 12000 to 6000 Hz"):
        read_channels(path)


def test_an_axis_that_is_no_time_gives_no_rate(tmp_path):
    uff(tmp_path / "a.uff", unit="rev")
    with pytest.raises(InputError, match="in 'rev', which is no unit of time"):
        read_recording(tmp_path / "a.uff", channel=0)


def test_a_struct_names_its_channel_and_short_arrays_are_told_of(tmp_path):
    named = [
        {"Name": name, "Unit": "g", "Data": x} for name, x in zip(["force", "vibration_1"], X.T, strict=True)
    ]
    scipy.io.savemat(tmp_path / "a.mat", {"Run": {"X": {"Data": T}, "Y": named, "gains": [1, 2]}})
    (channel,) = read_channels(tmp_path / "a.mat", "vibration_1")
    np.testing.assert_allclose(channel.recording().samples, X[:, 1], atol=1e-6)
    assert (channel.unit, channel.fs_hz) == ("g", FS) and "Run.gains" in channel.notes[0]


def test_a_workbook_may_hold_unsplit_lines_and_keeps_its_own_decimal_mark(tmp_path):
    pd.DataFrame([f"{a:.4f},{b:.4f}" for a, b in X]).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert len(read_channels(tmp_path / "a.xlsx")) == 2
    pd.DataFrame([1.234, 2.345, 1.111]).to_excel(tmp_path / "b.xlsx", header=False, index=False)
    (channel,) = read_channels(tmp_path / "b.xlsx", layout=Layout(delimiter="semicolon", decimal="comma"))
    assert channel.head(1) == [1.234]


def test_matlabs_own_records_are_no_signals():
    assert list(dict(flatten({"__function_workspace__": np.arange(999), "x": X}))) == ["x"]


def test_a_spectrum_is_no_time_signal(tmp_path):
    uff(tmp_path / "psd.uff", function=9)
    with pytest.raises(InputError, match="power spectral density"):
        read_channels(tmp_path / "psd.uff")


def test_pickled_arrays_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]))
    with pytest.raises(InputError, match="objects"):
        read_channels(tmp_path / "a.npy")


def test_a_large_offset_does_not_round_the_signal_away():
    samples = Channel.of(1e8 + X[:, 0]).recording(FS).samples
    np.testing.assert_allclose(samples, X[:, 0] - X[:, 0].mean(), atol=1e-6)


def test_limits_are_checked_before_reading(tmp_path):
    with pytest.raises(InputError, match="samples per channel"):
        Channel.of(np.broadcast_to(1.0, 2_000_000_000))
    with (tmp_path / "a.xlsx").open("wb") as file:
        file.truncate(300_000_000)
    with pytest.raises(InputError, match=r"limit of 0\.25 GB"):
        read_channels(tmp_path / "a.xlsx")


def test_a_folder_lists_its_signals_in_natural_order(tmp_path):
    wanted = ["2004.02.12.10.32.39", "a/run2.csv", "a/run10.csv"]
    for name in [
        *wanted,
        "Manifest.csv",
        "README.txt",
        "a/.DS_Store",
        "a/~$run.xlsx",
        "a/plot.PNG",
        ".git/x",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert signal_files(tmp_path) == [tmp_path / name for name in wanted]


def test_notes_and_json_count_as_signals_by_their_content(tmp_path):
    (tmp_path / "Note 2 pump").mkdir()
    wanted = [tmp_path / name for name in ("a.json", "Note 2 pump/a.csv", "notes 3.csv", "Notes-side.wav")]
    for path in wanted:
        path.write_text(str(X.tolist()))
    for name in ("notes 2024.txt", "settings.json"):
        (tmp_path / name).write_text('{"pump": "Bearing changed on 3 March"}\n' * 2000)
    assert signal_files(tmp_path) == wanted


def test_libraries_are_imported_only_when_needed():
    code = "import sys, fd.data.manifest; print({'torch', 'pandas', 'pyarrow', 'h5py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "channels", "length", "fs_hz", "rpm", "first"),
    [
        ("formats/short.lvm", 2, 10, 25600, None, 0.914018),
        ("formats/long_single_header_multi_ch.lvm", 3, 16384, 1 / 0.000977, None, 0.052530),
        ("formats/with_comments.lvm", 3, 9, None, None, 1.833787),
        ("formats/Sample_UFF58b_bin.uff", 1, 79292, 65536, None, None),
        ("formats/big_endian.tdms", 2, 3500, 1000, None, None),
        ("formats/cwru_OR01.csv", 3, 7336, None, 1797, 0.693192),
        ("formats/Bearing1_1_acc_02803.csv", 2, 2560, 25600, None, 0.656),
        ("formats/Bearing1_4_acc_01428.csv", 2, 2560, 25600, None, 4.947),
        ("formats/2004.02.12.10.32.39", 4, 20480, None, None, -0.049),
        ("formats/normal_train0701.xlsx", 2, 1024, None, None, 0.010421),
        ("mfpt/InnerRaceFault_vload_1.mat", 1, 146484, 48828, 1500, None),
        ("uestc/ball/800rpm.mat", 1, 120000, 20000, None, None),
        ("cwru/105.mat", 3, 121265, None, 1797, None),
    ],
)
def test_real_exports(real_data, name, channels, length, fs_hz, rpm, first):
    found = read_channels(real_data / name)
    assert [(c.length, c.fs_hz, c.rpm) for c in found] == [
        (length, fs_hz and pytest.approx(fs_hz, rel=1e-5), rpm)
    ] * channels
    assert first is None or found[0].recording(FS).samples[0] == pytest.approx(first, abs=1e-6)


@pytest.mark.parametrize("name", ["non_ascii_header.uff", "sample_dataset58_psd.uff"])
def test_real_spectra_are_refused(real_data, name):
    with pytest.raises(InputError, match="not a time signal"):
        read_recording(real_data / "formats" / name)
