"""Trains and packs the mixture of experts that src/language/topics/network.rs runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

Array = NDArray[Any]
Prior = tuple[float, float, float]

STYLES, HIDDEN, CUE_UNIT = 4, 24, 1 / 12
SUBJECT = 4
# For each expert, and for the gate: the L2 penalty, and the scale of measures and of hidden units beside
# cues. The first expert has few distinct sentences to learn from, so it leans on the measures.
EXPERTS = [(3.0, 0.35, 0.35), (2.0, 0.15, 0.1), (1.0, 0.15, 0.1), (1.0, 0.15, 0.1)]
GATE = (2.0, 0.15, 0.1)


@dataclass
class Inputs:
    measures: Array
    # Pooled cues, a column for each slot: those that the experts read, and those that the gate reads.
    cues: Any
    subject: Any


@dataclass
class Network:
    fingerprints: Array
    cue_weights: Array
    # The first row of each layer is the biases.
    hidden: Array
    output: Array

    def dense(self, measures: Array) -> Array:
        return np.hstack([measures, np.maximum(self.hidden[0] + measures @ self.hidden[1:], 0)])

    def chances(self, inputs: Inputs) -> Array:
        experts, gate = np.hsplit(self.output[0] + self.dense(inputs.measures) @ self.output[1:], 2)
        shares = softmax(gate + inputs.subject @ self.cue_weights, axis=1)
        chances: Array = (shares * expit(experts + inputs.cues @ self.cue_weights)).sum(axis=1)
        return chances

    def pack(self) -> bytes:
        steps = np.round(self.cue_weights.T / CUE_UNIT).astype(np.int8)
        layers = np.concatenate([self.hidden.ravel(), self.output.ravel()]).astype("<f4").view("<u4")
        return self.fingerprints.tobytes() + steps.tobytes() + (layers >> 16).astype("<u2").tobytes()


def bfloat16(values: Array) -> Array:
    return ((values.astype(np.float32).view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)


def stepped(weights: Array) -> Array:
    return np.clip(np.round(weights / CUE_UNIT), -127, 127) * CUE_UNIT


def place(cues: Array, slots: int) -> tuple[Array, Array]:
    """The home slot and the fingerprint of each cue."""
    return (cues >> 16) % slots, np.maximum(cues >> 8 & 255, 1).astype(np.uint8)


def vocabulary(cues: Array, votes: Array, slots: int) -> Array:
    """The fingerprints of a table that holds the cues with the most votes."""
    distinct, which = np.unique(cues, return_inverse=True)
    tally = np.bincount(which, votes) * np.choose(distinct & 7, [3, 1, 0.4, 0.2, 0.05])
    fingerprints = np.zeros(slots, np.uint8)
    best = distinct[np.argsort(-tally)[: 3 * slots // 2]]
    for home, fingerprint in zip(*place(best, slots), strict=True):
        for slot in (home, home ^ 1):
            if fingerprints[slot] in (0, fingerprint):
                fingerprints[slot] = fingerprint
                break
    return fingerprints


def pool(fingerprints: Array, measures: Array, cues: Array, owners: Array) -> Inputs:
    home, fingerprint = place(cues, len(fingerprints))
    slots = np.where(fingerprints[home] == fingerprint, home, home ^ 1)
    known, groups = fingerprints[slots] == fingerprint, (cues & 7).astype(np.int32)
    pools = owners * 8 + groups

    def matrix(kept: Array) -> Any:
        shares = np.bincount(pools)[pools[kept]] ** -0.5
        return sparse.csr_matrix(
            (shares, (owners[kept], slots[kept])), shape=(len(measures), len(fingerprints))
        )

    return Inputs(measures, matrix(known & (groups != SUBJECT)), matrix(known & (groups == SUBJECT)))


def logistic(dense: Array, cues: Any, labels: Array, weights: Array, prior: Prior) -> tuple[Array, Array]:
    """A column for each output: of the bias and the dense weights, and of the cues' weights."""
    penalty, *scales = prior
    shrink = np.repeat(scales, [dense.shape[1] - HIDDEN, HIDDEN])
    mean, scale = dense.mean(axis=0), shrink / (dense.std(axis=0) + 0.1)
    model = LogisticRegression(alpha=penalty, max_iter=150, tol=3e-5)
    model.fit(sparse.hstack([sparse.csr_matrix((dense - mean) * scale), cues], "csr"), labels, weights)
    rows = bfloat16(model.coef_[:, : len(mean)] * scale).T
    return np.vstack([bfloat16(model.intercept_ - mean @ rows), rows]), model.coef_[:, len(mean) :].T


def train(fingerprints: Array, inputs: Inputs, labels: Array, styles: Array, weights: Array) -> Network:
    """Fits the hidden layer on the first style's measures, each expert on its style, and then the gate."""
    mean = inputs.measures.mean(axis=0)
    first = MLPClassifier(
        (HIDDEN,), alpha=0.03, batch_size=512, learning_rate_init=0.003, max_iter=25, random_state=0
    )
    first.fit(inputs.measures[styles == 0] - mean, labels[styles == 0], weights[styles == 0])
    first.coefs_[0][inputs.measures.std(axis=0) == 0] = 0
    hidden = bfloat16(np.vstack([first.intercepts_[0] - mean @ first.coefs_[0], first.coefs_[0]]))
    net = Network(fingerprints, np.zeros(0), hidden, np.zeros(0))
    dense = net.dense(inputs.measures)
    if not styles.any():
        # With one style, every expert's place but the first is empty, and the gate always picks the first.
        rows, cues = logistic(dense, inputs.cues, labels, weights, EXPERTS[0])
        net.output, net.cue_weights = rows * np.eye(1, 2 * STYLES), stepped(cues) * np.eye(1, STYLES)
        net.output[0, STYLES] = 64
        net.output += 0.0  # Makes each -0.0 a 0.0, which compresses better.
        return net
    experts = [
        logistic(dense[own], inputs.cues[own], labels[own], weights[own], prior)
        for own, prior in ((styles == style, prior) for style, prior in enumerate(EXPERTS))
    ]
    # Style 0, a chat with an assistant, is what Kedge mostly sees, so the gate leans to it.
    lean = np.where(styles == 0, 3.0, 1.0)
    gate = logistic(dense[::2], inputs.subject[::2], styles[::2], lean[::2], GATE)
    net.output = np.hstack([rows for rows, _ in [*experts, gate]])
    # A slot holds one cue, so it serves the gate or the experts, whichever reads it more.
    for_gate = np.asarray(inputs.subject.sum(axis=0) > inputs.cues.sum(axis=0)).T
    net.cue_weights = stepped(np.where(for_gate, gate[1], np.hstack([cues for _, cues in experts])))
    return net
