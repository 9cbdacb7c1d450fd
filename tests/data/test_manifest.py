from datetime import date, datetime, time

import openpyxl
import pytest

from fd.data.manifest import Entry, find_manifest, read_manifest
from fd.errors import InputError
from fd.signals.bearing import Orders
from fd.signals.catalogue import CATALOGUE

CLEAN = (
    "path,label,fs,rpm,channel,bearing_id,bearing,time\n"
    "外圈/run 1.csv,外圈,12000,1797.5,0,B1,6205,2024-03-14 12:30\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "manifest.csv").write_bytes(content.encode(encoding))
        return read_manifest(tmp_path / "manifest.csv")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("\n", "\r\n\r\n"),
        "Survey, March\n\n" + CLEAN.replace(",", " , ") + ",,,,,,,\n",
        "sep=;\nTime;PATH;Label;Fs (kHz);RPM;Channel;Bearing ID;Bearing;Notes\n"
        '14.03.2024 12:30;外圈\\run 1.csv;外圈;12;1.797,5;0.0;B1;6205.0;"one;\ntwo"\n',
        "file,label,fs,speed,channel,bearing_id,bearing,date,time\n,,Hz,rpm,-\n"
        '外圈/run 1.csv,外圈,"12,000",1797.5 rpm,0,B1,6205,3/14/2024,12:30 PM\n',
    ],
    ids=range(5),
)
def test_every_spelling_gives_the_clean_result(read, tmp_path, content, encoding):
    (entry,) = read(content, encoding)
    assert entry == Entry(
        tmp_path / "外圈" / "run 1.csv", entry.line, "外圈", 12000, 1797.5, "0",
        bearing_id="B1", bearings=(("6205", CATALOGUE["6205"].orders),), time=datetime(2024, 3, 14, 12, 30),
    )  # fmt: skip


def test_empty_cells_are_unknown(read, tmp_path):
    assert read("path,fs,bearing_id\na.csv,,n/a\n") == [Entry(tmp_path / "a.csv", line=2)]


def test_orders_and_time_zones(read):
    (entry,) = read("path,orders,time\na.csv,5.4 3.6 2.4 0.4,2024-03-14T12:00+08:00\n")
    assert (entry.orders, entry.time) == (Orders(5.4, 3.6, 2.4, 0.4), datetime(2024, 3, 14, 4))


def test_one_plain_date_settles_the_others(read):
    assert read("path,time\na,01/02/2024\nb,13/02/2024\n")[0].time == datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.csv,inner\n", "no header with a `path`"),
        ("path,label\n", "lists no files"),
        ("path,fs,Sample rate\na.csv,1,2\n", "two columns give the fs"),
    ],
)
def test_a_table_that_is_no_manifest_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,label\n,inner\n", "line 2: the path is empty"),
        ("path,fs\n\na.csv,fast\n", "line 3: fs is 'fast'"),
        ("path,fs\na.csv,1e12\n", "line 2: fs is 1e+12"),
        ("path,rpm\na.csv,-5\n", "line 2: rpm is '-5'"),
        ("path,rpm\na.csv,900000\n", "line 2: rpm is 900000"),
        ("path,rpm\na.csv,1797,5\n", "line 2: 3 cells"),
        ("path;rpm\na.csv;37.373\n", "Write 37.3730 or 37373"),
        ("path,bearing\na.csv,9999\n", "not in the catalogue"),
        ("path,time\na.csv,01/02/2024\n", "line 2: the time '01/02/2024'"),
        ('path,note\na.csv,"open\nb.csv,shut"\n', "never closed"),
    ],
)
def test_a_bad_row_names_line_and_cause_and_spares_the_next(read, tmp_path, content, message):
    bad, good = read(content + "good.csv\n")
    assert message in bad.error and "manifest.csv, line" in bad.error
    assert (good.path, good.error) == (tmp_path / "good.csv", None)


@pytest.mark.parametrize(
    ("content", "rpm"),
    [
        ("path,rpm\na,37.373", 37.373),
        ("path,rpm\na,7.125", 7.125),
        ('path,rpm\na,"1,480"', 1480),
        ("path;rpm\na;37,373\nb;12,5", 37.373),
        ("path;rpm\na;1.480\nb;12,5", 1480),
        ("path;speed (Hz)\na;24,125", 1447.5),
    ],
)
def test_a_speed_is_read_by_the_manifests_decimal_mark(read, content, rpm):
    assert read(content)[0].rpm == rpm


@pytest.mark.parametrize(
    ("label", "encoding"), [("Käfig", "cp1252"), ("côté", "utf-8"), ("内圈", "gbk"), ("Außenring", "utf-16")]
)
def test_a_lone_word_keeps_its_letters(read, label, encoding):
    assert read(f"path,label\na.wav,{label}\n", encoding)[0].label == label


def test_any_other_encoding_can_be_stated(tmp_path):
    (tmp_path / "m.csv").write_text("path,label\na.wav,норма\n", encoding="cp1251")
    assert read_manifest(tmp_path / "m.csv", encoding="cp1251")[0].label == "норма"


@pytest.mark.parametrize("total", ["Total,,3000", ",TOTAL:,3000", "合计,,3000"])
def test_a_total_is_no_file(read, total):
    assert [entry.path.name for entry in read(f"path,label,rpm\ntotal.wav,a,3000\n{total}\n")] == [
        "total.wav"
    ]


def test_an_accent_is_found_however_the_file_system_stores_it(read, tmp_path):
    (tmp_path / "co\u0302te\u0301.wav").touch()
    assert read("path\ncôté.wav\n")[0].path.exists()


def test_a_workbook_is_a_manifest_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Survey of March"])
    sheet = book.create_sheet("files")
    sheet.append(["File", "Label", "RPM", "Bearing", "Date", "Time"])
    sheet.append(["a, 1.wav", "Käfig", 37.373, 6205, date(2024, 2, 1), time(12, 30)])
    book.save(tmp_path / "Manifest.xlsx")
    (entry,) = read_manifest(find_manifest(tmp_path))
    assert (entry.path.name, entry.label, entry.rpm) == ("a, 1.wav", "Käfig", 37.373)
    assert (entry.orders, entry.time) == (CATALOGUE["6205"].orders, datetime(2024, 2, 1, 12, 30))


def test_a_point_has_one_spelling_and_a_plants_unit_is_no_signals(read):
    first, second = read("path,point,unit,BPFO\na.csv,Pump 1,m/s²,88\nb.csv,pump\u00a01,Unit 3,88\n")
    assert (first.point, second.point, first.unit, second.unit) == ("Pump 1", "Pump 1", "m/s²", None)
