"""The network that src/memory/recall/ranker.rs runs: one hidden layer, whose first unit is linear."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
UNITS = 16


class Network:
    def __init__(self, sample: Array, used: Array, seed: int) -> None:
        """`sample` sets the scale of each feature, and `used` is 0 for those the network must not see."""
        self.rng = np.random.default_rng(seed)
        self.mean = sample.mean(0)
        self.scale = used * (sample.std(0) > 0) / np.maximum(sample.std(0), 0.08)
        self.weights = self.rng.normal(0, 0.05, (sample.shape[1] + 2, UNITS)).astype(np.float32)
        self.weights[-1, 0] = 1

    def hidden(self, inputs: Array) -> Array:
        units = inputs @ self.weights[:-2] + self.weights[-2]
        np.maximum(units[:, 1:], 0, out=units[:, 1:])
        return units

    def __call__(self, features: Array) -> Array:
        return self.hidden((features - self.mean) * self.scale) @ self.weights[-1]

    def fit(
        self, batch: Callable[[], tuple[Array, Callable[[Array], Array]]], steps: int, decay: float
    ) -> None:
        """Adam. `batch` gives features, and the slope of the loss as a function of their scores.
        The linear unit is held back less, so that what all sets agree on is learned first."""
        first, second = np.zeros_like(self.weights), np.zeros_like(self.weights)
        penalty = np.array([decay / 4] + [decay] * (UNITS - 1), np.float32)
        for step in range(1, steps + 1):
            features, slope_of = batch()
            inputs = (features - self.mean) * self.scale
            units = self.hidden(inputs)
            slope = slope_of(units @ self.weights[-1])
            back = slope[:, None] * self.weights[-1] * (units != 0)
            gradient = np.vstack([inputs.T @ back, back.sum(0), slope @ units]) + penalty * self.weights
            gradient[-1, 0] = 0
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            rate = 0.02 * min(step / 20, 1 - step / steps)
            self.weights -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)

    def shift(self, amount: float) -> None:
        self.weights[-2, 0] += amount

    def encode(self) -> bytes:
        """The weights for features as they come, without the scaling."""
        rows = self.weights[:-2] * self.scale[:, None]
        whole = np.round(np.vstack([rows, self.weights[-2] - self.mean @ rows, self.weights[-1]]) * 1024)
        if np.abs(whole).max() > 32767:
            raise ValueError("a weight does not fit in 16 bits")
        return whole.astype("<i2").tobytes()
