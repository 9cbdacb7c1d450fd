"""`generate.py`: new images from a finished run's generator."""

from omegaconf import DictConfig

from fd.cli.app import job_folder, launch, plain_config
from fd.cli.folders import claim, open_run


def main() -> None:
    launch("generate", _task)


def _task(given: DictConfig) -> None:
    run, trained = open_run(given.run)
    config = plain_config(given) | trained | ({} if given.seed is None else {"seed": given.seed})
    claim(job_folder(), config)
    from fd.training.drawing import draw_from_run
    from fd.training.job import Job

    draw_from_run(run, given.count, Job(config, job_folder()))
