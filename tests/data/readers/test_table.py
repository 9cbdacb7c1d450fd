import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fd.data.readers import read_channels, read_recording, table
from fd.data.readers.text import Layout
from fd.errors import InputError

FS = 12000
X = np.random.default_rng(0).normal(size=(1500, 3)).round(4)
PROPERTY = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture
def write(tmp_path):
    def write(content, encoding="utf-8"):
        path = tmp_path / "泵 1, drive end.csv"
        path.write_bytes(content.encode(encoding))
        return path

    return write


def rows(template, count=300):
    return "".join(template.format(i=i, t=i / FS, x=X[i, 0], y=X[i, 1]) + "\n" for i in range(count))


@PROPERTY
@given(
    marks=st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|.", " .", " ,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from([[], ["Pump 3, drive end", "Date: 2024-03-14", ""], ["# 轴承振动 export 7"]]),
    header_rows=st.integers(0, 2),
    extras=st.sets(st.sampled_from(["index", "time", "comment"])),
    channels=st.integers(1, 3),
    length=st.sampled_from([200, 1500]),
    style=st.sampled_from(["{:.4f}", "{:+.4e}", '"{:.4f}"', "{:g}"]),
)
def test_every_spelling_gives_the_clean_result(
    tmp_path_factory, marks, encoding, newline, title, header_rows, extras, channels, length, style
):
    delimiter, decimal = marks
    columns = {
        "index": ["No", "-", *map(str, range(1, length + 1))],
        "time": ["Time", "s", *(f"{i / FS:.6f}".replace(".", decimal) for i in range(length))],
        **{
            c: [f"ch{c}", "g", *(style.format(x).replace(".", decimal) for x in X[:length, c])]
            for c in range(channels)
        },
        "comment": ["Comment", "-", *["ok"] * length],
    }
    kept = [cells for key, cells in columns.items() if key in extras or isinstance(key, int)]
    lines = [delimiter.join(cells) for cells in zip(*kept, strict=True)]
    path = tmp_path_factory.mktemp("table") / "export"
    path.write_bytes(newline.join([*title, *lines[:header_rows], *lines[2:], ""]).encode(encoding))

    found = read_channels(path)

    np.testing.assert_allclose(
        np.array([c.recording(FS).samples for c in found]).T, X[:length, :channels], atol=1e-6
    )
    assert {c.fs_hz for c in found} == {FS if "time" in extras else None}
    assert {c.unit for c in found} == {"g" if header_rows == 2 else None}
    if header_rows:
        assert [c.name for c in found] == [f"ch{c}" for c in range(channels)]


@PROPERTY
@given(
    row=st.integers(0, 1499),
    cell=st.sampled_from(["", "NaN", "#DIV/0!", "inf", "9.9e37", "OVER"]),
    blanks=st.integers(0, 3),
)
def test_a_bad_value_is_reported_at_its_line_and_spoils_one_channel(tmp_path_factory, row, cell, blanks):
    lines = rows("{t:.6f},{x},{y}", 1500).splitlines()
    lines[row] = "\n" * blanks + f"{row / FS:.6f},{cell},{X[row, 1]}"
    path = tmp_path_factory.mktemp("table") / "bad.csv"
    path.write_text("time,a,b\n" + "\n".join(lines) + "\n")
    bad, good = read_channels(path)
    with pytest.raises(InputError, match=f"bad.csv: channel a, line {row + blanks + 2}:"):
        bad.recording()
    np.testing.assert_allclose(good.recording().samples, X[:, 1], atol=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        rows("{x}"),
        rows("{x}").replace(".", ","),
        rows("{x}").rstrip(),
        rows("{x};") + ";\n;\n",
        ",0\n" + rows("{i},{x}"),
        '"accel"\n' + "".join(f'"{i + 1}",{X[i, 0]}\n' for i in range(300)),
        "Time (s)   Accel X (g)\n" + rows("  {t:.6f}   {x:8.4f}"),
        "time,accel\nSensitivity,100\n" + rows("{t:.6f},{x}"),
        "t,accel\n" + rows("{t:.6f},{x}") + "Mean,0.01\nEnd of export",
        "accel,note\n" + rows('{x},"first\nsecond"'),
        "Rate,Speed\n12000,1797\n\ntime,accel\n" + rows("{t:.6f},{x}"),
        "t,accel\n" + rows("{t:.6f},{x}") + "Summary\n,0.01\n",
        "t,accel,drive (Hz)\n" + rows("{t:.6f},{x},{i}.5"),
        ";Headers, time,Ax\n" + rows("{t:.6f},{x}"),
        "accel,note\n" + rows("{x},ok").replace("ok", '"first\nsecond"', 1),
        rows("{x}").replace("0.1", "０．１", 1),
        "FS\n" + rows("{x}"),
        "ball_800rpm\n" + rows("{x}"),
        "fault\n" + rows("{x}"),
        "v_mm_s\n" + rows("{x}"),
        "accel,label,load\n" + rows("{x},1,2"),
        "accel,rpm\n" + rows("{x},").replace(",", ",1797", 1),
    ],
    ids=range(22),
)
def test_only_the_signal_is_taken(write, content):
    np.testing.assert_allclose(read_recording(write(content), FS).samples, X[:300, 0], atol=1e-6)


def test_a_lone_zero_above_fractions_is_a_header(write):
    [channel] = read_channels(write("0\n" + rows("{x}")))
    assert channel.length == 300 and "above line 2" in channel.notes[0]
    assert read_channels(write("0\n" + "3\n-2\n7\n" * 100))[0].length == 301


def test_a_point_that_is_taken_for_thousands_is_told_of(write):
    [channel] = read_channels(write("RPM;7.125\n" + rows("{x}")))
    assert channel.rpm == 7125 and "7.125 is taken for 7125 rpm" in channel.notes[0]


def test_numbered_headers_are_no_samples(write):
    assert [channel.length for channel in read_channels(write("0,1\n" + rows("{x},{y}")))] == [300, 300]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_chinese_headers_in_a_long_file(write, encoding):
    path = write(
        "时间(毫秒),振动 水平(g),转速,备注\n"
        + "".join(f"{i / 12:.3f},{X[i % 1500, 0]},1797,运行正常\n" for i in range(12000)),
        encoding,
    )
    recording = read_recording(path)
    assert (recording.name, recording.unit, recording.fs_hz, recording.rpm) == ("振动 水平", "g", FS, 1797)


@pytest.mark.parametrize(
    ("title", "fs_hz", "rpm"),
    [
        ("Sample rate: 25.6 kHz, speed: 30 Hz", 25600, 1800),
        ("Sampling frequency (Hz);25.600\nRPM;1.797", 25600, 1797),
        ("# fs=12000", 12000, None),
        ("采样频率：12,800 Hz", 12800, None),
        ("dt;0,00005", 20000, None),
        ('"SampleRate",500,500', 500, None),
        ("RPM: 37.373", None, 37.373),
        ("Speed (rpm);1,480", None, 1480),
        ("Max frequency: 5000 Hz\nSpeed: 30", None, None),
        ("fs: 12000\nfs: 48000", None, None),
    ],
)
def test_a_title_may_state_rate_and_speed(write, title, fs_hz, rpm):
    (channel,) = read_channels(write(f"{title}\naccel\n" + rows("{x}")))
    assert (channel.fs_hz, channel.rpm, channel.length) == (fs_hz, rpm, 300)


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
def test_thousands_separators(write, marks):
    cells = [f"{1000 * x:,.1f}".translate(str.maketrans(",.", marks)) for x in X[:300, 0]]
    path = write("n;counts\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells)))
    np.testing.assert_allclose(read_recording(path, FS).samples, 1000 * X[:300, 0], atol=1e-3)


def test_two_columns_of_counts_need_a_header(write):
    body = "".join(f"{2048 + int(100 * x)},{2048 + int(100 * y)}\n" for x, y, _ in X)
    with pytest.raises(InputError, match="columns or decimals"):
        read_channels(write(body))
    assert len(read_channels(write("x,y\n" + body))) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("time,accel\n", "no table of numbers"),
        (rows("{i},{t:.6f}"), "no signal"),
        ("accel\n" + rows("{x}"), "states no sampling rate.*--fs"),
        ("time,accel\n" + rows("{t:.6f},{x}") + "0.0250", "truncated"),
        ("time,accel\n" + rows("{t:.6f},{x}") + "\0" * 99, "truncated"),
        ("Frequency (Hz),amplitude\n" + rows("{i},{x}"), "spectrum"),
        ("fs: 48000\ntime,accel\n" + rows("{t:.6f},{x}"), "header says 48000 Hz but its time column 12000"),
        ("a,b\n" + rows("{x},{y}"), "2 channels: 0 = a, 1 = b"),
        (rows("{x},{y}").replace(".", ","), "columns or decimals"),
        (rows("{x}").replace("\n", ","), "limit of 256 columns"),
        ("fs=12000\na,b\n" + rows("{i},{x}").replace("\n9,", "\n9,0,"), "line 12: .*has no value"),
        ("X [Hz],Amplitude [g]\n" + rows("{i}.5,{x}"), "spectrum"),
        ("t,axis,value\n" + rows("{t:.6f},x,{x}\n{t:.6f},y,{y}"), "x, y .*long format"),
        ("t,n,value\n" + rows("{t:.6f},1,{x}\n{t:.6f},2,{y}"), "1, 2 .*long format"),
        (rows("x:{x},y:{y}"), "such as 'x:.*without labels"),
        ("t,a,b\n" + rows("{t:.6f},{x} g,{y}"), "text around its numbers"),
        (
            "a\n" + rows("{x}") + "Buffer overflow\n" + rows("{x}"),
            "line 302, 'Buffer overflow', is no sample",
        ),
        ("a,note\n" + rows("{x},ok") + '0.1,"open\n' + rows("{x},ok"), "never closed"),
        ("fs: 1e12\na\n" + rows("{x}"), "sampling rate in Hz is 1e.12"),
        ("\0\1\2" * 99, "not text.*--encoding"),
        ("fs: 12000\na\n(0.25)\n" + rows("{x}"), "line 3: the value is missing"),
        ("1.5," * 100_000, "line is over"),
        ("fs: 12000\na\n" + rows("{x}", 9) + '""\n' + rows("{x}", 9), "line 12: the value is missing"),
    ],
    ids=range(24),
)
def test_refusals_name_file_and_cause(write, content, message):
    with pytest.raises(InputError, match=f"drive end.csv.*{message}"):
        read_recording(write(content))


def test_a_speed_column_may_say_that_the_machine_is_stopped(write):
    assert read_recording(write("accel,rpm\n" + rows("{x},0")), FS).rpm == 0


def test_a_flat_channel_is_reported_alone(write):
    flat, good = read_channels(write("a,b\n" + rows("0.5,{y}")))
    with pytest.raises(InputError, match="channel a"):
        flat.recording(FS)
    assert len(good.recording(FS)) == 300


def test_lines_are_counted_across_blocks(write, monkeypatch):
    monkeypatch.setattr(table, "_HEAD_CHARACTERS", 12_000)
    monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 12_000)
    body = rows("{x}", 1500)
    with pytest.raises(InputError, match="line 9003:"):
        read_recording(write("a\n" + 3 * body + "\n" + 3 * body + "nan\n" + 3 * body), FS)


@pytest.mark.parametrize(("wanted", "index"), [(1, 1), ("1", 1), ("x105_de_time", 0), ("FE", 1)])
def test_a_channel_is_chosen_by_index_name_or_word(write, wanted, index):
    (channel,) = read_channels(write("time,X105_DE_time,X105_FE_time\n" + rows("{t:.6f},{x},{y}")), wanted)
    assert channel.index == index


def samples_of(channels):
    return np.array([channel.recording(FS).samples for channel in channels]).T


def test_a_serial_monitors_stamp_hides_no_channel(write):
    np.testing.assert_allclose(samples_of(read_channels(write(rows("10:15:20.000 -> {x},{y}")))), X[:300, :2])


def test_settings_beside_the_samples_are_no_channel(write):
    beside = ["Record Length,300", "Sample Interval,8.3e-5", "Source,CH1", "Probe Atten,1.0", *[","] * 296]
    lines = (f"{left},,{row}," for left, row in zip(beside, rows("{t:.6f},{x}").split(), strict=True))
    (channel,) = read_channels(write("\n".join(lines)))
    assert (channel.fs_hz, channel.length) == (FS, 300)
    assert "not used" in channel.notes[0]


def test_a_setting_may_stand_below_its_name(write):
    (channel,) = read_channels(write("X,CH1,Start,Increment,\nSequence,Volt,0,2.5e-04\n" + rows("{i},{x},")))
    assert (channel.name, channel.unit, channel.fs_hz, channel.notes) == ("CH1", "Volt", 4000, ())


def test_a_legend_among_the_settings_names_the_channels(write):
    title = "Title:\tball\nLegend\tmotor\tgear\t\nOn/Off\tON\tON\t\nVolts/Unit\t1\t1\t\n\nData\t\t\n"
    (channel,) = read_channels(write(title + rows("{x}\t{y}\t")), "gear")
    np.testing.assert_allclose(channel.recording(FS).samples, X[:300, 1])


def test_zeros_between_speed_readings_are_no_standstill(write):
    assert read_recording(write("a,rpm\n" + rows("{x},0").replace(",0\n", ",1480\n", 1)), FS).rpm == 1480


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,load\n" + rows("{x},2"), "Column load"),
        ("a,temperature (°C)\n" + rows("{x},{t:.3f}"), "Column temperature"),
        ("a,speed\n" + rows("{x},30"), "no speed in a known unit"),
        ("stamp,a\n" + rows("10:15:20:{i:03},{x}"), "Column stamp"),
        ("a,b\n" + rows("{i},{x}") + "Total,12.5\n", "line 302, 'Total 12.5'"),
        ("name,a\n" + rows("ok,{x}") + "Total,12.5\n", "line 302, 'Total 12.5'"),
        ("acc\n" + rows("{x}").replace(f"\n{X[9, 0]}\n", f"\n{X[9, 0]}\nacc\n"), "line 12, 'acc'"),
        ("12000\nt,a\n" + rows("{t:.6f},{x}"), "above line 3"),
    ],
    ids=range(8),
)
def test_numbers_that_are_left_out_are_told_of(write, content, words):
    (channel,) = read_channels(write(content))
    np.testing.assert_allclose(channel.recording(FS).samples, X[:300, 0], atol=1e-6)
    assert words in " ".join(channel.notes)


COUNTS = "".join(f"{2000 + int(90 * x)},{500 + int(90 * y)}\n" for x, y, _ in X)


@pytest.mark.parametrize(
    ("content", "stated", "first"),
    [
        (COUNTS, {"delimiter": "comma"}, [2011, 489]),
        (COUNTS, {"decimal": "comma"}, [2011.489]),
        ("1.200\n950\n1.013\n" * 9, {"decimal": "comma"}, [1200]),
        ("7\n8\n9\n7\n" + rows("{x}"), {"first_line": 5}, X[0, :1]),
        (rows("{x},{y},{x} g"), {"columns": ["-", "b", "-"]}, X[0, 1:2]),
    ],
    ids=range(5),
)
def test_a_stated_layout_settles_what_the_file_does_not(write, content, stated, first):
    np.testing.assert_allclose(samples_of(read_channels(write(content), layout=Layout(**stated)))[0], first)


def test_stated_names_and_encoding_are_used(write):
    path = write("t,вибрация\n" + rows("{i}.0,{x}").replace(".0,", ","), "cp1251")
    assert read_channels(path, layout=Layout("cp1251"))[0].name == "вибрация"
    (channel,) = read_channels(path, layout=Layout(columns=["time (ms)", "a (g)"]))
    assert (channel.name, channel.unit, channel.fs_hz) == ("a", "g", 1000)


@pytest.mark.parametrize(
    "stated",
    [{"encoding": "hex"}, {"delimiter": "x"}, {"decimal": ";"}, {"first_line": 0}, {"columns": "a,b"}],
    ids=str,
)
def test_a_bad_layout_is_refused_by_its_key(stated):
    with pytest.raises(InputError, match=next(iter(stated))):
        Layout(**stated)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"columns": ["a"]}, "2 columns, but --columns names 1"),
        ({"columns": ["-", "-"]}, "leaves out every"),
        ({"first_line": 1}, "line 1, 'acc,gyr', is no sample"),
        ({"first_line": 999}, "no table of numbers"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(write, stated, message):
    with pytest.raises(InputError, match=message):
        read_channels(write("acc,gyr\n" + rows("{x},{y}")), layout=Layout(**stated))
