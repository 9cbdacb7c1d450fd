"""Each command at its usual size and at ten times that: `python -m benchmarks.scaling`."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.commands import Cost, run_script, train
from benchmarks.diagnosis import diagnose, write_faults
from benchmarks.tables import RESULTS
from fd.storage import write_csv

_FS_HZ, _FILE_SECONDS = 12000, 360
_CLASSES = ("normal", "normal", "normal", "inner", "outer")
_SHORT = ("model=cnn", "augment.steps=100", "augment.ratio=0.05", "trainer.max_steps=100")


def write_noise(folder: Path, hours: int) -> None:
    """Only the amount of signal matters here."""
    rng = np.random.default_rng(0)
    for index in range(hours * 3600 // _FILE_SECONDS):
        own = folder / _CLASSES[index % len(_CLASSES)]
        own.mkdir(parents=True, exist_ok=True)
        np.save(own / f"{index}.npy", rng.standard_normal(_FS_HZ * _FILE_SECONDS, np.float32))


def measure(folder: Path, scale: int) -> dict[str, Cost]:
    write_noise(folder / "data", scale)
    data = ("data=folder", f"data.root='{folder / 'data'}'", f"data.fs={_FS_HZ}")
    run, cache = f"run='{folder / 'cnn'}'", f"cache_dir='{folder}'"
    fleet = write_faults(folder / "fleet", 200 * scale, 1)
    rows = [
        {"path": f"{n}.wav", "point": n // 20, "time": f"2024-01-{n % 20 + 1:02}"} for n in range(200 * scale)
    ]
    write_csv(fleet / "manifest.csv", rows)
    pages = ("--report", folder / "fleet.html", "--summary", folder / "fleet.csv")
    return {
        "train.py, DDPM and CNN, 1 h": train(folder / "cnn", folder, *data, *_SHORT)[0],
        "train.py, default pipeline, 1 h": train(folder / "default", folder, *data)[0],
        "train.py, waveform DDPM and CNN, 1 h": train(
            folder / "wave", folder, *data, *_SHORT, "augment=ddpm_wave"
        )[0],
        "evaluate.py, 1 h": run_script("evaluate", run, cache, f"hydra.run.dir='{folder / 'again'}'"),
        "generate.py, 100 a class": run_script(
            "generate", run, cache, f"count={100 * scale}", f"hydra.run.dir='{folder / 'drawn'}'"
        ),
        "diagnose.py, 1 min at a varying speed": diagnose(
            write_faults(folder / "ramp", 1, 60 * scale, 0.1), one_thread=True
        )[0],
        "diagnose.py with a report, 200 files of 10 points": diagnose(fleet, *pages, one_thread=True)[0],
    }


if __name__ == "__main__":
    sizes = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            sizes.append(measure(Path(name), scale))
    rows = [
        {
            "command": command,
            "cpu_seconds": usual.cpu_seconds,
            "peak_mb": usual.peak_mb,
            "tenfold_cpu_seconds": sizes[1][command].cpu_seconds,
            "tenfold_peak_mb": sizes[1][command].peak_mb,
        }
        for command, usual in sizes[0].items()
    ]
    write_csv(RESULTS / "scaling.csv", rows)
    print(*rows, sep="\n")
