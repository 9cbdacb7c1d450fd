"""`generate.py`: new images or signal from a finished run's generator."""

from omegaconf import DictConfig

from fd.cli.app import job_folder, launch, quieten
from fd.cli.folders import claim, open_run
from fd.components import require_trust
from fd.config import plain
from fd.training.generating import draw_from_run
from fd.training.job import Job
from fd.training.run import open_data


def main() -> None:
    launch("generate", _task)


def _task(given: DictConfig) -> None:
    quieten()
    run, trained = open_run(given.run, plain(given)["trust"], ("data", "split", "waveform", "input"))
    require_trust(run, trained["augment"].get("lessons"), plain(given)["trust"])
    config = plain(given) | trained | ({} if given.seed is None else {"seed": given.seed})
    claim(job_folder(), config)
    job = Job(config, job_folder())
    draw_from_run(run, config, open_data(config, job), job)
