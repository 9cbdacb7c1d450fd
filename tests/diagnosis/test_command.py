import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

import fd
from fd.cli.diagnose import main
from tests.diagnosis.machines import Machine

ROOT = Path(__file__).parents[2]
MACHINE = ["--rpm", "1500", "--bearing", "6205"]


@pytest.fixture
def run(capsys):
    def command(*arguments):
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return command


@pytest.fixture
def wav(vibration):
    def write(path, *faults):
        soundfile.write(path, vibration(*faults, seconds=2.5) / 30, 12000, format="WAV")
        return path

    return write


def test_bad_files_and_channels_do_not_stop_the_rest(run, wav, vibration, tmp_path):
    wav(tmp_path / "a, 内圈 1.wav", "inner")
    (tmp_path / "b.wav").write_bytes(b"RIFF....")
    soundfile.write(tmp_path / "c.wav", np.stack([np.zeros(48000), vibration("outer") / 30], axis=1), 12000)
    status, out, err = run(tmp_path, tmp_path / "absent.csv", *MACHINE, "--json")
    results = json.loads(out)
    assert status == 2 and err.count("Error:") == 3
    assert [result.get("verdict") for result in results] == ["inner", None, None, "outer", None]
    assert "flat" in results[2]["error"] and results[4]["file"].endswith("absent.csv")
    assert (results[0]["fs"], results[0]["samples"], results[0]["channel"]) == (12000, 30000, "0")
    assert sum(results[0]["probabilities"].values()) == pytest.approx(1)
    assert results[0]["evidence"]["faults"][0]["harmonics"][0]["height_db"] > 14


def test_normal_is_no_clean_bill_of_health(run, wav, tmp_path):
    status, out, _ = run(wav(tmp_path / "a.wav"), *MACHINE, "--unit", "g")
    assert status == 0
    for words in (
        "no bearing-fault pattern found",
        "not a clean bill",
        "simulated",
        "kurtosis",
        "crest",
        "mm/s",
    ):
        assert words in out


def test_a_stated_rate_overrules_a_lone_file_but_not_one_of_a_batch(run, wav, vibration, tmp_path):
    np.save(tmp_path / "b.npy", vibration())
    paths = wav(tmp_path / "a.wav"), tmp_path / "b.npy"
    alone, batch = (
        json.loads(run(*each, *MACHINE, "--fs", 11000, "--json")[1]) for each in (paths[:1], paths)
    )
    assert [result["fs"] for result in alone + batch] == [11000, 12000, 11000]
    assert "12000 Hz" in alone[0]["notes"][0] and "11000 Hz" in batch[0]["notes"][0]


def test_a_manifest_gives_each_file_its_facts_and_the_trend_its_order(run, vibration, tmp_path):
    rows = ["path,fs,rpm,bearing,time,point", "lost.npy,12000,1500,6205,2024-05-09,pump"]
    np.save(tmp_path / "off.npy", vibration("inner"))
    rows.append("off.npy,12000,0,6205,2024-05-02,pump")
    for name, day, rpm, faults in [("a", 4, 1200, ["outer"]), ("b", 1, 1500, []), ("c", 3, 1800, ["outer"])]:
        np.save(tmp_path / f"{name}.npy", vibration(*faults, rpm=rpm, seconds=2.5))
        rows.append(f"{name}.npy,12000,{rpm},6205,2024-05-0{day},pump")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    for arguments in ([tmp_path], ["--manifest", tmp_path / "manifest.csv"]):
        status, out, err = run(*arguments, "--json", "--report", tmp_path / "report.html")
        assert status == 2 and "lost.npy" in err
        assert {Path(result["first_fault"]).name for result in json.loads(out) if "verdict" in result} == {
            "c.npy"
        }
        assert "first appeared in c.npy (2024-05-03" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--limits", "7,3"], "lower one first"),
        (["--machine-class", "pump"], "large-rigid"),
        (["--rpm", "900:90"], "LOW:HIGH"),
        (["--bearing", "6312"], "312K"),
        (["--rpm", "1500", "--bearing", "9999"], "6205"),
        (["--rpm", "nan"], "positive"),
        (["--rpm", "1e9"], "1 to 200,000"),
        (["--fs", "1e12"], "1 to 10,000,000"),
        (["--fs", "0.001"], "1 to 10,000,000"),
        (["--encoding", "ansi-ish"], "cp1251"),
        (["--delimiter", ";"], "semicolon"),
        (["--rpm", "1500", "--geometry", "9,8"], "four numbers"),
        (["--rpm", "1500", "--orders", "162,107,70,12"], "not in Hz"),
        ([*MACHINE, "--channel", "3"], "Choose from"),
        ([*MACHINE, "--unit", "volt"], "mm/s"),
        ([*MACHINE, "--model", "nowhere"], "nowhere"),
        ([*MACHINE, "--manifest", "nowhere.csv"], "nowhere.csv"),
        ([*MACHINE, "--report", "recording.csv"], ".html"),
        ([*MACHINE, "--watch"], "folders"),
    ],
)
def test_bad_options_exit_with_a_remedy(arguments, words, run, wav, tmp_path):
    status, _, err = run(wav(tmp_path / "a.wav"), *arguments)
    assert status == 2 and words in err.splitlines()[-1]


def test_a_bad_row_stops_no_other_and_no_file_is_passed_over_unsaid(run, wav, tmp_path):
    for name in ("a.wav", "Notes-side bearing.wav"):
        wav(tmp_path / name, "outer")
    (tmp_path / "notes.txt").write_text("Greased on Monday.")
    (tmp_path / "manifest.csv").write_text(
        "path,rpm\na.wav,fast\n,1500\nNotes-side bearing.wav,1500\nTotal,3000\n"
    )
    status, out, err = run(tmp_path, "--bearing", "6205", "--json")
    assert status == 2 and [result.get("verdict") for result in json.loads(out)] == [None, "outer", None]
    assert "line 2: rpm is 'fast'" in err and "line 3: the path is empty" in err
    assert err.splitlines()[-1].endswith(f"1 file(s) were taken for no recordings: {tmp_path / 'notes.txt'}")


def test_results_saved_beside_the_recordings_are_not_read(run, wav, tmp_path):
    for number in range(9):
        wav(tmp_path / f"{number}.wav", "outer")
    (tmp_path / "results.json").write_text(run(tmp_path, *MACHINE, "--json")[1])
    status, _, err = run(tmp_path, *MACHINE)
    assert status == 0 and "results.json" in err


def test_a_printed_layout_can_be_corrected_and_given_back(run, vibration, tmp_path):
    path = tmp_path / "a.csv"
    lines = (f"{n / 12:.4f};{x:.4f};3\n".replace(".", ",") for n, x in enumerate(vibration("outer")))
    path.write_text("Pump 3\nt;a;load\n" + "".join(lines))
    status, out, _ = run(path, "--show-layout")
    layout = re.search("Layout: (.*)", out)[1].split()
    assert status == 0 and "Channel 0: a, 48000 samples" in out and "names no unit" in out
    assert layout[1:] == ["--delimiter=semicolon", "--decimal=comma", "--first-line=3", "--columns=t,a,load"]
    [result] = json.loads(run(path, *layout[:-1], "--columns=time (ms),a,load", *MACHINE, "--json")[1])
    assert (result["fs"], result["verdict"]) == (12000, "outer") and "Column load" in result["notes"][0]
    [diagnosis] = fd.diagnose_file(path, columns=["time (ms)", "a", "-"], rpm=1500, bearing="6205")
    assert (diagnosis.fs, diagnosis.verdict) == (12000, "outer")


def test_one_second_at_a_low_rate_shows_its_fault(run, vibration, tmp_path):
    soundfile.write(
        tmp_path / "a.wav", resample_poly(vibration("outer", seconds=1, rig=0.7), 8, 15) / 30, 6400
    )
    assert json.loads(run(tmp_path / "a.wav", *MACHINE, "--json")[1])[0]["verdict"] == "outer"


def test_an_empty_folder_is_an_error(run, tmp_path):
    status, _, err = run(tmp_path, *MACHINE)
    assert status == 2 and "no recordings" in err


def test_a_watch_diagnoses_each_new_file_once(run, wav, tmp_path, monkeypatch):
    def logger():
        whole = wav(tmp_path / "2.part", "outer").read_bytes()
        for size in (1000, 20000, len(whole)):
            (tmp_path / "2.wav").write_bytes(whole[:size])
            yield
        yield from range(3)
        raise KeyboardInterrupt

    wav(tmp_path / "1.wav")
    steps = logger()
    monkeypatch.setattr("fd.cli.diagnosing.sleep", lambda _: next(steps))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    report = tmp_path / "live.html"
    status, out, _ = run(tmp_path, *MACHINE, "--watch", "--settle", 1e-9, "--json", "--report", report)
    assert status == 0
    assert [json.loads(line)["verdict"] for line in out.splitlines()] == ["normal", "outer"]
    assert "2.wav" in report.read_text("utf-8")


def test_the_report_is_offline_escaped_and_bounded(vibration, tmp_path):
    diagnosis = fd.diagnose(vibration("outer"), fs=12000, rpm=1500, bearing="6205", unit=r"$\bad{$")
    names = [f"<script>{number}内圈\udcff.wav" for number in range(1500)]
    fd.write_diagnosis_report([replace(diagnosis, file=name) for name in names], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script>" not in page and "&lt;script&gt;14内圈" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    for title in ("Trend", "Envelope spectrum", "Waveform", "Probability over time"):
        assert title in page
    assert len(page) < 5e6


def test_the_command_loads_no_training_or_plotting_library(wav, tmp_path):
    code = (
        "import sys, fd; assert 'numpy' not in sys.modules;"
        "from fd.cli.diagnose import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, wav(tmp_path / "a.wav", "outer"), *MACHINE]
    out = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    heavy = {"pytorch_lightning", "diffusers", "sklearn", "matplotlib", "scipy.signal", "hydra", "pandas"}
    heavy |= {"pyarrow", "chardet", "h5py"}
    assert "Verdict: outer" in out and not heavy & set(out.split())


def test_the_built_in_model_needs_no_torch_and_a_batch_keeps_its_order(tmp_path):
    for number in range(16):
        np.save(
            tmp_path / f"{number}.npy",
            Machine(seconds=1, seed=number).knocks(3.585 if number % 2 else 5.415).samples,
        )
    stated = [str(tmp_path), "--fs=16000", "--rpm=1480", "--bearing=6205", "--json", "--no-cache"]
    script = f"import sys; sys.modules['torch'] = None; from fd.cli.diagnose import main; main({stated})"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert [own["verdict"] for own in json.loads(printed)] == ["inner", "outer"] * 8
