"""What every input provides."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from fd.signals.angular import at_steady_speed
from fd.signals.recording import Machine, Recording

if TYPE_CHECKING:  # the built-in model does without torch, which takes a second to import
    from torch import Tensor


@dataclass(frozen=True)
class Input:
    """A batched function of windows. Its fields are its settings, and are saved with the model.

    The result is an image `(batch, channels, height, width)` with values in [0, 1], a sequence
    `(batch, channels, length)` or a vector `(batch, features)`: float32, on the windows' device, finite
    even for a flat window, and unchanged by the signal's unit or offset.
    """

    group: ClassVar[str] = "input"
    # A picture's pixels mean little one by one, so models without convolutions take its texture features.
    picture: ClassVar[bool] = False

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        raise NotImplementedError

    def stacked(self, windows: Tensor, machine: Machine) -> Tensor:
        """Also takes `(batch, channels, samples)`, and joins the channels' results along their first axis."""
        import torch

        if windows.ndim == 2:
            return self(windows, machine)
        return torch.cat([self(own.contiguous(), machine) for own in windows.unbind(1)], dim=1)

    def window(self, machine: Machine, samples: int) -> int:
        """The window length on this machine, given the configured one."""
        return samples

    def prepare(self, recording: Recording) -> Recording:
        """Work done once for each channel of a recording, before it is cut."""
        return at_steady_speed(recording)


def standardise(windows: Tensor) -> Tensor:
    """Each `(batch, samples)` window with zero mean and unit variance; a flat one becomes zeros."""
    import torch

    deviation, mean = torch.std_mean(windows, dim=-1, correction=0, keepdim=True)
    return (windows - mean) / deviation.clamp_min(torch.finfo(windows.dtype).tiny)
