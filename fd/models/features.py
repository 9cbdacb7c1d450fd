"""Looks inside any network: at what its last layer gets, and at which parts of an input count."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from fd.models.network import Network

_STEPS = 16  # along the path of the integrated gradients


def last_layer(network: Network) -> nn.Module | None:
    """The dense layer that gives the logits, if one does."""
    dense = (own for own in reversed(list(network.modules())) if isinstance(own, nn.Linear))
    return next((own for own in dense if own.out_features == network.task.classes), None)


@contextmanager
def recorded(layer: nn.Module, output: bool) -> Iterator[list[Tensor]]:
    """What the layer gets, or gives, while the block runs."""
    seen: list[Tensor] = []
    with layer.register_forward_hook(lambda _, given, result: seen.append(result if output else given[0])):
        yield seen


def with_features(network: Network, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The logits, and the `(batch, features)` that the last dense layer makes them of, or else the logits."""
    with recorded(last_layer(network) or nn.Identity(), output=False) as seen:
        logits = network(inputs)
    return logits.float(), (seen[-1] if seen else logits).flatten(1).float()


@torch.no_grad()
def feature_count(network: Network) -> int:
    training = network.training
    count = with_features(network.eval(), torch.zeros(2, *network.task.shape))[1].shape[1]
    network.train(training)
    return count


def attribution(network: Network, inputs: Tensor, label: int, start: Tensor) -> Tensor:
    """What each value adds to the class's lead over the mean logit, on the way from the one input `start`.

    `inputs` and `start` have been through `network.fixed`, which need not have a gradient.
    """
    from captum.attr import IntegratedGradients

    def lead(batch: Tensor) -> Tensor:
        logits = network.eval()(batch)
        return logits[:, label] - logits.mean(dim=1)

    integrated = IntegratedGradients(lead)
    return integrated.attribute(inputs, start[None], n_steps=_STEPS, internal_batch_size=64).detach()
