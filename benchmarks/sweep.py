"""A sweep over four ratios, which shares its generator, beside four runs that each train their own."""

import json
import tempfile
from pathlib import Path

from benchmarks.commands import run_script, train
from benchmarks.measure import Row, agree

_RATIOS = ("0", "0.25", "0.5", "1")


def rows() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        places = (f"hydra.sweep.dir='{folder / 'sweep'}'", f"cache_dir='{folder / 'cache'}'")
        sweep = run_script("train", "-m", "model=cnn", f"augment.ratio={','.join(_RATIOS)}", *places)
        swept = [json.loads(path.read_bytes()) for path in sorted(folder.glob("sweep/*/metrics.json"))]
        cold = [
            train(folder / own, folder / f"cache{own}", "model=cnn", f"augment.ratio={own}")
            for own in _RATIOS
        ]
    same = [metrics["confusion"] for metrics in swept] == [metrics["confusion"] for _, metrics in cold]
    text = (
        f"equal confusion matrices; {sweep.cpu_seconds / cold[2][0].cpu_seconds:.2f} x one cold default run"
    )
    text = agree(same, f"{text}, in {sweep.peak_mb:.0f} MB")
    peer_seconds = sum(cost.cpu_seconds for cost, _ in cold)
    return [Row("Four-ratio sweep", "four cold single runs", peer_seconds, sweep.cpu_seconds, text)]
