"""Turns labelled messages into the network's inputs and targets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from messages import AT, Message, Tokens
from tagger import Batch
from torch import Tensor

BATCH_TOKENS = 1800
# A feature seen fewer times in an epoch gets no vector of its own.
COMMON = 2.5
WORD_DROPOUT = 0.04
# This share of cuts is left out, as the reader will miss some.
MISSED_CUTS = 0.08


def spread(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each start and the numbers after it, `count` in all."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


@dataclass
class Wanted:
    labels: Tensor
    weights: Tensor
    cuts: Tensor
    # The messages of which it is only known that some clause is kept.
    with_facts: Tensor


class Examples:
    def __init__(self, tool: str, messages: list[Message], known: np.ndarray, epochs: int, rows: int) -> None:
        """The vocabulary is the `known` keys, then the commonest others, up to `rows` in all."""
        self.tokens = tokens = Tokens(tool, messages)
        self.targets = np.stack([part.targets for message in messages for part in message.parts])
        self.cut = np.array([message.cut for message in messages])
        self.holds_fact = np.array([message.holds_fact for message in messages])
        self.weights = np.array([message.weight for message in messages], np.float32)

        # Positions in all the text laid end to end tell which part each token is in.
        sizes = np.array([len(part.text.encode()) for message in messages for part in message.parts])
        starts, counts = np.cumsum(sizes) - sizes, np.array([len(message.parts) for message in messages])
        positions = np.repeat(starts[np.cumsum(counts) - counts], tokens.lengths) + tokens.bytes
        self.parts = np.searchsorted(starts, positions, "right") - 1

        words = np.where(
            np.isin(tokens.words, known) | ~np.isin(tokens.stems, known), tokens.words, tokens.stems
        )
        self.counts = tokens.counts + 1
        self.first_features = np.cumsum(self.counts) - self.counts
        self.feature_weights = np.insert(tokens.weights, tokens.first_features, 1)
        keys, features = np.unique(np.insert(tokens.keys, tokens.first_features, words), return_inverse=True)
        uses = np.bincount(features, np.repeat(np.bincount(tokens.types), self.counts)) / epochs
        others = np.flatnonzero(~np.isin(keys, known) & (uses >= COMMON))
        others = others[np.argsort(-uses[others], kind="stable")][: rows - len(known)]
        self.keys = np.concatenate([known, keys[others]])
        row_of = {key: row for row, key in enumerate(self.keys.tolist())}
        key_rows = np.array([row_of.get(key, -1) for key in keys.tolist()])
        self.feature_rows = key_rows[features]
        common = key_rows[(uses >= COMMON) & (key_rows >= 0)]
        self.own_rows = np.zeros(len(self.keys), np.int64)
        self.own_rows[common] = np.arange(1, len(common) + 1)

    def groups(self, messages: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """`messages` in batches of like length, in random order."""
        messages = messages[self.tokens.lengths[messages] > self.tokens.contexts[messages]]
        messages = messages[
            np.argsort(self.tokens.lengths[messages] * rng.uniform(0.85, 1.15, len(messages)))
        ]
        numbers = np.cumsum(self.tokens.lengths[messages] + 6) // BATCH_TOKENS
        groups = np.split(messages, np.flatnonzero(np.diff(numbers)) + 1)
        return (groups[index] for index in rng.permutation(len(groups)))

    def batch(self, messages: np.ndarray, rng: np.random.Generator, noise: float = 1) -> tuple[Batch, Wanted]:
        tokens = self.tokens
        lengths, contexts = tokens.lengths[messages], tokens.contexts[messages]
        # Few distinct lengths let oneDNN reuse its kernels.
        columns = np.arange(-(-lengths.max() // 4) * 4)
        real = columns < lengths[:, None]
        numbers = (tokens.first_tokens[messages, None] + columns) * real
        mirror = np.where(real, lengths[:, None] - 1 - columns, columns)
        mirror += len(columns) * np.arange(len(messages))[:, None]

        types = tokens.types[numbers].ravel()
        counts = self.counts[types] * real.ravel()
        features, first_features = spread(self.first_features[types], counts), np.cumsum(counts) - counts
        rows, weights = self.feature_rows[features], self.feature_weights[features]
        weights[first_features[(counts > 0) & (rng.random(len(counts)) < WORD_DROPOUT * noise)]] = 0
        weights[rows < 0] = 0
        distinct, indices = np.unique(rows.clip(0), return_inverse=True)

        places = np.flatnonzero(real & (columns >= contexts[:, None]))
        own, owners = numbers.ravel()[places], places // len(columns)
        parts, opens = self.parts[own], tokens.opens[own]
        starts_part = np.diff(parts, prepend=-1) != 0
        labels = self.targets[parts]
        quoted = labels[:, AT["not_own"]] > 0.5
        missed = (rng.random(len(own)) < MISSED_CUTS * noise) & ~quoted & ~np.roll(quoted, 1)
        starts = np.flatnonzero(opens | starts_part & ~missed)
        may_cut = tokens.may_cut[own] & ~opens & self.cut[messages][owners]
        first_places = np.flatnonzero(np.diff(owners, prepend=-1))
        inputs = (distinct, indices, weights, first_features, mirror.ravel(), places, first_places)
        wanted = (
            np.fmax.reduceat(labels, starts),
            self.weights[messages][owners[starts]],
            starts_part[may_cut].astype(np.float32),
            np.flatnonzero(self.holds_fact[messages]),
        )
        batch = Batch(*map(torch.from_numpy, (*inputs, starts, owners[starts], places[may_cut])))
        return batch, Wanted(*map(torch.from_numpy, wanted))
