"""`evaluate.py`: scores a saved model, searches the SDP's settings, draws the papers' figures, or exports."""

from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from fd.cli.app import as_pairs, job_folder, job_overrides, launch, plain_config
from fd.cli.folders import claim, open_run
from fd.cli.sweep import as_job
from fd.errors import InputError

_TEST_KEYS = ("data.root", "data.test_snr_db", "data.stress_snr_db", "data.test_windows")


def main() -> None:
    launch("evaluate", _task)


def _task(config: DictConfig) -> None:
    if config.task not in _TASKS:
        raise InputError(f"task={config.task} is unknown. Choose from {', '.join(_TASKS)}.")
    as_job(lambda: _TASKS[config.task](plain_config(config), job_folder()), config)


def _score(config: dict[str, Any], folder: Path) -> None:
    run, trained = open_run(config["run"])
    keys = as_pairs(job_overrides())
    for key in keys:
        group = key.split(".")[0]
        if group in ("split", "input", "waveform") or (
            group == "data" and "data" not in keys and key not in _TEST_KEYS
        ):
            raise InputError(
                f"{key} is fixed by the run. Name other data with data=NAME, or set {', '.join(_TEST_KEYS)}."
            )
    if "data" in keys:
        trained["data"] = config["data"]
    else:
        trained["data"] |= {name: value for name, value in config["data"].items() if f"data.{name}" in keys}
    config |= trained
    claim(folder, config)
    from fd.training.rescoring import rescore

    rescore(run, config, "data" not in keys, folder)


def _search(config: dict[str, Any], folder: Path) -> None:
    from fd.evaluation.metrics_file import write_metrics
    from fd.evaluation.sdp_search import class_correlation
    from fd.training.plan import make_plan, open_dataset

    if config["input"]["name"] != "sdp":
        raise InputError("task=sdp_search needs input=sdp.")
    claim(folder, config)
    plan = make_plan(config, open_dataset(config["data"]).load())
    point = {key: config["input"][key] for key in ("L", "g")}
    score = class_correlation(plan.input, plan.train)
    write_metrics(folder, point | {"correlation": score})
    print(f"L={point['L']} g={point['g']}: summed correlation {score:.4f}")


def _figures(config: dict[str, Any], folder: Path) -> None:
    from fd.report.papers import draw_paper_figures
    from fd.training.plan import open_dataset

    claim(folder, config)
    draw_paper_figures(open_dataset(config["data"]).load(), folder)
    print(f"Figures: {folder}")


def _export(config: dict[str, Any], folder: Path) -> None:
    from fd.models.export import export_onnx
    from fd.models.saved import load_model

    run, _ = open_run(config["run"])
    difference = export_onnx(load_model(run), run / "model.onnx")
    print(f"Wrote {run / 'model.onnx'}. Its probabilities are within {difference:.1g} of torch's.")


_TASKS = {"score": _score, "sdp_search": _search, "figures": _figures, "export": _export}
