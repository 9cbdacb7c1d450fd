"""Adaptive batch normalisation (Li et al., 2016): each layer is normalised by the target's statistics."""

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from fd.adapt.base import Adaptation
from fd.models.features import last_layer, recorded
from fd.models.network import Network

_BATCH = 128


class Adabn(Adaptation):
    """A network without batch norm gets the same effect in its hidden dense layers."""

    @torch.no_grad()
    def finish(self, network: Network, source: Tensor, target: Tensor) -> None:
        network.eval()
        if norms := [own for own in network.modules() if isinstance(own, _BatchNorm)]:
            for norm in norms:
                deviation, norm.running_mean = _moments(network, norm, target, output=False)
                norm.running_var = deviation**2
            return
        head = last_layer(network)
        dense = [own for own in network.modules() if isinstance(own, nn.Linear) and own is not head]
        # Attention holds a dense layer only for its weights, and never calls it.
        hidden = [own for own in dense if own.bias is not None and _seen(network, own, source[:1], True)]
        wanted = {own: _moments(network, own, source, output=True) for own in hidden}
        for layer, (deviation, mean) in wanted.items():
            spread, centre = _moments(network, layer, target, output=True)
            gain = deviation / spread
            layer.weight.mul_(gain[:, None])
            layer.bias.sub_(centre).mul_(gain).add_(mean)


def _seen(network: Network, layer: nn.Module, batch: Tensor, output: bool) -> list[Tensor]:
    with recorded(layer, output) as seen:
        network(batch.to(next(network.parameters()).device))
    return seen


def _moments(network: Network, layer: nn.Module, inputs: Tensor, output: bool) -> tuple[Tensor, Tensor]:
    """Each unit's deviation and mean, in what a dense layer gives or a batch norm gets."""
    sums = []
    for batch in inputs.split(_BATCH):
        seen = _seen(network, layer, batch, output)
        for values in (own.movedim(-1 if output else 1, 0).flatten(1).double() for own in seen):
            sums.append(torch.stack([torch.ones_like(values).sum(1), values.sum(1), values.square().sum(1)]))
    count, first, second = torch.stack(sums).sum(dim=0)
    mean = first / count
    return (second / count - mean**2).clamp_min(1e-10).sqrt().float(), mean.float()
