"""What every adaptation provides."""

from typing import ClassVar

from torch import Tensor, nn

from fd.errors import require_number
from fd.models.network import Network


class Adaptation(nn.Module):
    """Built as `Adaptation(features, **settings)`, with the width of what the network's last layer gets.

    The source is the training part, and the target is the unlabelled signal.
    """

    group: ClassVar[str] = "adapt"

    def __init__(self, features: int) -> None:
        super().__init__()

    def finish(self, network: Network, source: Tensor, target: Tensor) -> None:
        """Changes the trained network, given inputs of both sides."""


class Alignment(Adaptation):
    """An adaptation that adds to the loss. Any weights of its own are trained with the network's."""

    def __init__(self, features: int, weight: float = 1.0) -> None:
        super().__init__(features)
        require_number("adapt.weight", weight, least=0)
        self.weight = weight

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Tensor:
        """The loss of two `(batch, features)` batches. `progress` runs from 0 to 1 over the training."""
        raise NotImplementedError
