"""Times the whole diagnose command, start-up included, on simulated WAV files. It needs Linux or macOS."""

import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.commands import Cost, run_script
from benchmarks.measure import Row, agree
from fd.signals.angular import at_steady_speed
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Machine, Recording, SpeedProfile
from fd.signals.rig import Rig

_MACHINE = Machine(20000, 1797, CATALOGUE["6205"].orders)
_IMPORT = "importing scipy.signal (wall time)"


def write_faults(folder: Path, count: int, seconds: int, ramp: float = 0.0) -> Path:
    """Outer-race faults. The speed changes by the share `ramp` over each minute."""
    rig, rng = Rig(severity_db=(0, 0)), np.random.default_rng(0)
    folder.mkdir()
    for number in range(count):
        length = min(seconds, 60)
        piece = rig.record(rig.mount("outer", _MACHINE.fs_hz, rng), _MACHINE, length * _MACHINE.fs_hz, rng)
        if ramp:  # evening out a speed that was steady makes it vary
            rpm = _MACHINE.rpm * (1 + ramp * np.array([-0.5, 0.5, -0.5]))
            speed = SpeedProfile(np.linspace(0, length, 3), rpm)
            piece = at_steady_speed(Recording(piece, _MACHINE.fs_hz, speed=speed)).samples
        soundfile.write(
            folder / f"{number}.wav", np.tile(piece, max(1, seconds // 60)), _MACHINE.fs_hz, "FLOAT"
        )
    return folder


def diagnose(path: Path, *options: object, one_thread: bool = False) -> tuple[Cost, float]:
    """With the share of files in which the fault is named."""
    stated = ("--rpm", _MACHINE.rpm, "--bearing", "6205", "--json")
    with tempfile.TemporaryDirectory() as cache:
        cost = run_script("diagnose", path, *stated, "--cache", cache, *options, one_thread=one_thread)
    return cost, float(np.mean([result["verdict"] == "outer" for result in json.loads(cost.output)]))


def rows() -> Iterator[Row]:
    command = [sys.executable, "-c", "import scipy.signal"]
    import_seconds = min(timeit.repeat(lambda: subprocess.run(command, check=True), number=1, repeat=5))
    with tempfile.TemporaryDirectory() as name:
        one = write_faults(Path(name, "one"), 1, 2) / "0.wav"
        cost, named = min((diagnose(one) for _ in range(5)), key=lambda own: own[0].seconds)
        yield Row(
            "diagnose.py, one 2 s file",
            _IMPORT,
            import_seconds,
            cost.seconds,
            agree(named == 1, "names the fault"),
        )
        cost, named = diagnose(write_faults(Path(name, "many"), 500, 1))
        text = agree(named > 0.9, f"names {named:.0%} of the faults; two cores")
        yield Row("diagnose.py, 500 files of 1 s", _IMPORT, import_seconds, cost.seconds, text)
        cost, named = diagnose(write_faults(Path(name, "hour"), 1, 3600) / "0.wav", one_thread=True)
        text = agree(named == 1, f"names the fault; peak memory {cost.peak_mb:.0f} MB")
        yield Row("diagnose.py, an hour of signal", "real time", 3600, cost.cpu_seconds, text)
