"""Trains and packs the network that src/topics/network.rs runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Array = NDArray[Any]

SLOTS, GROUPS, CUE_WIDTH, HIDDEN, CUE_UNIT, LAYER_UNIT = 8_192, 5, 4, 32, 1 / 16, 1 / 96
POOLED = GROUPS * CUE_WIDTH
EPOCHS, BATCH, RATE, CUE_RATE, DECAY, CUE_DECAY = 8, 256, 0.004, 0.02, 0.03, 0.05
CUE_DROPOUT, GROUP_DROPOUT, HIDDEN_DROPOUT = 0.3, 0.15, 0.1


@dataclass
class Network:
    fingerprints: Array
    vectors: Array
    # The biases, then a row for each pooled cue and each measure.
    hidden: Array
    output: Array

    def inputs(self, cues: Any, measures: Array) -> Array:
        pooled = (cues @ self.vectors).reshape(-1, POOLED)
        return np.hstack([np.ones((len(measures), 1), np.float32), pooled, measures])

    def scores(self, cues: Any, measures: Array) -> Array:
        scores: Array = np.maximum(self.inputs(cues, measures) @ self.hidden, 0) @ self.output
        return scores

    def round(self) -> bytes:
        """Rounds the weights to what the file holds, and returns the file."""
        packed = self.fingerprints.tobytes()
        for weights, unit in ((self.vectors, CUE_UNIT), (self.output, LAYER_UNIT), (self.hidden, LAYER_UNIT)):
            steps = np.clip(np.round(weights / unit), -127, 127).astype(np.int8)
            weights[:] = steps * unit
            packed += steps.tobytes()
        return packed


def place(cues: Array) -> tuple[Array, Array]:
    """The home slot and the fingerprint of each cue."""
    return cues >> 19, np.maximum(cues >> 11 & 255, 1).astype(np.uint8)


def vocabulary(cues: Array, votes: Array) -> Array:
    """The fingerprints of a table that holds the cues with the most votes."""
    distinct, which = np.unique(cues, return_inverse=True)
    best = distinct[np.argsort(-np.bincount(which, votes))[: 3 * SLOTS // 2]]
    fingerprints = np.zeros(SLOTS, np.uint8)
    for home, fingerprint in zip(*place(best), strict=True):
        for slot in (home, home ^ 1):
            if fingerprints[slot] in (0, fingerprint):
                fingerprints[slot] = fingerprint
                break
    return fingerprints


def pooling(fingerprints: Array, cues: Array, examples: Array, count: int) -> Any:
    """The matrix that pools slots into a row for each group of each example."""
    home, fingerprint = place(cues)
    slots = np.where(fingerprints[home] == fingerprint, home, home ^ 1)
    known = fingerprints[slots] == fingerprint
    rows = examples * GROUPS + (cues & 7).astype(np.int32)
    shares = np.bincount(rows)[rows[known]].astype(np.float32) ** -0.5
    return sparse.csr_matrix((shares, (rows[known], slots[known])), shape=(count * GROUPS, SLOTS))


def train(fingerprints: Array, cues: Any, measures: Array, labels: Array, weights: Array) -> Network:
    """AdamW on the logistic loss. Examples are drawn in proportion to their weights."""
    chance = np.random.default_rng(0)

    def noise(scale: float, *shape: int) -> Array:
        return scale * chance.standard_normal(shape, np.float32)

    def kept(dropout: float, *shape: int) -> Array:
        return (chance.random(shape, np.float32) >= dropout) / np.float32(1 - dropout)

    mean = measures.mean(axis=0)
    measures = measures - mean
    net = Network(fingerprints, noise(0.01, SLOTS, CUE_WIDTH), noise(0.1, 1 + POOLED + len(mean), HIDDEN), noise(0.2, HIDDEN))
    parts = [(net.vectors, CUE_RATE, CUE_DECAY), (net.hidden, RATE, DECAY), (net.output, RATE, DECAY)]
    moments = [np.zeros((2, *values.shape), np.float32) for values, _, _ in parts]
    batches = chance.choice(len(labels), (EPOCHS * len(labels) // BATCH, BATCH), p=weights / weights.sum())
    for step, batch in enumerate(batches, 1):
        seen = cues[(batch[:, None] * GROUPS + np.arange(GROUPS)).ravel()]
        seen.data *= kept(CUE_DROPOUT, seen.nnz) * np.repeat(kept(GROUP_DROPOUT, BATCH * GROUPS), np.diff(seen.indptr))
        inputs = net.inputs(seen, measures[batch])
        sums = inputs @ net.hidden
        gates = (sums > 0) * kept(HIDDEN_DROPOUT, BATCH, HIDDEN)
        error = (0.5 + 0.5 * np.tanh((sums * gates) @ net.output / 2) - labels[batch]) / BATCH
        back = np.outer(error, net.output) * gates
        to_cues = seen.T @ (back @ net.hidden[1 : 1 + POOLED].T).reshape(-1, CUE_WIDTH)
        gradients = [to_cues, inputs.T @ back, error @ (sums * gates)]
        pace = min(step / 200, 1 - step / len(batches))
        for (values, rate, decay), (first, second), gradient in zip(parts, moments, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += max(0.002, 1 / step) * (gradient**2 - second)
            values -= pace * rate * (first / (np.sqrt(second) + 1e-4) + decay * values)
    net.hidden[0] -= mean @ net.hidden[1 + POOLED :]
    # A unit's weights in and out can trade scale freely. This fits those going in to a byte.
    scale = 127 * LAYER_UNIT / np.abs(net.hidden).max(axis=0)
    net.hidden *= scale
    net.output /= scale
    net.output *= 127 * LAYER_UNIT / np.abs(net.output).max()
    return net
