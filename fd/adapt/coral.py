"""Deep CORAL (Sun and Saenko, 2016): gives both sides' features the same covariance."""

from torch import Tensor

from fd.adapt.base import Alignment


class Coral(Alignment):
    def forward(self, source: Tensor, target: Tensor, progress: float) -> Tensor:
        return self.weight * (source.T.cov() - target.T.cov()).square().mean() / 4
