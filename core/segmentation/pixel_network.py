"""A multilayer perceptron with logistic outputs, small enough to train in a fraction of a second."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.arrays import Array

_HIDDEN = (48, 24)
_BATCH = 384
_RATE = 0.012
_DECAY = 0.05
_BLOCK = 4096  # rows at a time, so that the activations stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Perceptron:
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def probabilities(self, features: Array) -> Array:
        """The (n, outputs) logistic outputs for (n, inputs) features."""
        blocks = [self._activations(features[at : at + _BLOCK])[-1] for at in range(0, len(features) or 1, _BLOCK)]
        return _logistic(np.concatenate(blocks))

    def _activations(self, rows: Array) -> list[Array]:
        layers = [rows]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights)
            layers[-1] += bias
        return layers


def fit_perceptron(features: Array, targets: Array, steps: int, rng: np.random.Generator) -> Perceptron:
    """Minimise the cross-entropy to (n, outputs) targets from 0 to 1 by AdamW."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    rows, targets = (features - mean) / spread, targets.astype(np.float32)
    shapes = list(pairwise([features.shape[1], *_HIDDEN, targets.shape[1]]))
    # All parameters are views of one vector, so that an update is a few operations.
    values, gradient, momentum, energy = np.zeros((4, sum((m + 1) * n for m, n in shapes)), np.float32)
    network, slopes = _views(values, shapes), _views(gradient, shapes)
    for weights in network.weights:
        weights[:] = rng.normal(size=weights.shape) / np.sqrt(len(weights))
    for step, batch in enumerate(rng.integers(len(rows), size=(steps, _BATCH)), 1):
        *inputs, logits = network._activations(rows[batch])
        error = _logistic(logits) - targets[batch]
        for layer in reversed(range(len(shapes))):
            np.matmul(inputs[layer].T, error, out=slopes.weights[layer])
            error.sum(axis=0, out=slopes.biases[layer])
            if layer:
                error = (error @ network.weights[layer].T) * (inputs[layer] > 0)
        momentum += 0.1 * (gradient - momentum)
        energy += 0.01 * (gradient * gradient - energy)
        rate = _RATE * min(step / 20, 1) * (1.02 - step / steps)
        values -= rate * (momentum / (np.sqrt(energy / (1 - 0.99**step)) + 1e-4) + _DECAY * values)
    first = network.weights[0] / spread[:, None]
    return Perceptron((first, *network.weights[1:]), (network.biases[0] - mean @ first, *network.biases[1:]))


def _views(vector: Array, shapes: list[tuple[int, int]]) -> Perceptron:
    ends = np.cumsum([(m + 1) * n for m, n in shapes])[:-1]
    layers = [part.reshape(-1, n) for part, (_, n) in zip(np.split(vector, ends), shapes, strict=True)]
    return Perceptron(tuple(layer[:-1] for layer in layers), tuple(layer[-1] for layer in layers))


def _logistic(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
