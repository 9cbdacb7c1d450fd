"""No augmentation, as a waveform stage and as a stage on inputs."""

from fd.augment.base import Remedy
from fd.augment.waveform import Waveform


class NoWaveform(Waveform):
    pass


class NoRemedy(Remedy):
    pass
