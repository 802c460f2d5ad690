"""A transformer, fine-tuned on the labelled text, that labels much more text for the small network."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from meanings import TEACHER
from messages import AT, LABELS, Message, Part
from public import SENTENCE
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

RATE = 1.6e-4
BATCH_TOKENS = 900
LONGEST = 160
CUT = len(LABELS)


def question(message: Message) -> str:
    """What stands before the message, much as src/language/reader/tokens.rs picks it."""
    if message.system:
        return "SYSTEM"
    last = SENTENCE.findall(message.previous or "")[-3:]
    return "".join(([each for each in last if re.search("[?？]", each)] or last)[-1:]).strip()[-70:]


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(TEACHER)
        self.body = AutoModel.from_pretrained(TEACHER, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
        self.body.embeddings.requires_grad_(False)
        # Each token gives its clause's labels, and whether the clause starts with it.
        self.head = nn.Linear(self.body.config.hidden_size, CUT + 1)
        nn.init.constant_(self.head.bias, -3)

    def batches(
        self, messages: list[Message], size: int
    ) -> list[list[tuple[Message, list[int], np.ndarray]]]:
        """Each message with its tokens and where in the text each starts, which is -1 outside it."""
        rows = []
        encoded = self.tokenizer([each.text for each in messages], return_offsets_mapping=True)
        before = self.tokenizer([question(each) for each in messages])["input_ids"]
        for message, ids, offsets, lead in zip(
            messages, encoded["input_ids"], encoded["offset_mapping"], before, strict=True
        ):
            lead, text = lead if len(lead) > 2 else lead[:1], message.text
            starts = [start + (text[start:end][:1].isspace()) for start, end in offsets[1:-1]]
            if starts and len(lead) + len(ids) <= LONGEST:
                rows.append((message, lead + ids[1:], np.array([-1] * len(lead) + starts + [-1])))
        rows.sort(key=lambda row: len(row[1]))
        numbers = np.cumsum([len(row[1]) for row in rows]) // size
        return [
            [rows[at] for at in group]
            for group in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(numbers)) + 1)
        ]

    def forward(self, batch: list[Any]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence(
            [torch.tensor(row[1]) for row in batch], True, self.tokenizer.pad_token_id
        )
        with torch.autocast("cpu", torch.bfloat16):
            states = self.body(ids, attention_mask=ids != self.tokenizer.pad_token_id).last_hidden_state
        # The factor lets a freshly made head keep up with the body.
        return self.head(states.float() * 3)

    def loss(self, batch: list[Any]) -> Tensor:
        logits = self(batch)
        places: list[int] = []
        firsts: list[int] = []
        labels, weights, cuts, facts = [], [], [], []
        for row, (message, _, starts) in enumerate(batch):
            owners = np.searchsorted(np.cumsum([len(part.text) for part in message.parts]), starts, "right")
            first = len(firsts)
            for number, part in enumerate(message.parts):
                own = np.flatnonzero((owners == number) & (starts >= 0)) + row * logits.shape[1]
                if len(own):
                    firsts.append(len(places))
                    places += own.tolist()
                    labels.append(part.targets)
                    weights.append(message.weight)
                    cuts += [1.0] + [0.0 if message.cut else np.nan] * (len(own) - 1)
            if message.holds_fact:
                facts.append(slice(first, len(firsts)))
        tokens = logits.flatten(0, 1)[places]
        clauses = functional.embedding_bag(
            torch.arange(len(places)), tokens, torch.tensor(firsts), mode="mean"
        )
        total = (
            errors(clauses[:, :CUT], torch.from_numpy(np.stack(labels))) * torch.tensor(weights)[:, None]
        ).sum()
        total += 0.5 * errors(tokens[:, CUT], torch.tensor(cuts)).sum()
        return (total + 0.5 * sum(functional.softplus(-clauses[own, AT["keep"]].max()) for own in facts)) / 80

    def fit(self, epochs: Iterable[list[Message]], count: int) -> None:
        rng = np.random.default_rng(0)
        body = [value for value in self.body.parameters() if value.requires_grad]
        optimiser = torch.optim.AdamW(
            [{"params": body}, {"params": self.head.parameters()}], RATE, (0.9, 0.98), fused=True
        )
        for epoch, messages in enumerate(epochs):
            batches, total = self.batches(messages, BATCH_TOKENS), 0.0
            for step, index in enumerate(rng.permutation(len(batches))):
                done = (epoch + step / len(batches)) / count
                for group, factor in zip(optimiser.param_groups, (1, 8), strict=True):
                    group["lr"] = RATE * factor * min(done / 0.04 + 0.02, 1.15 * (1 - done), 1)
                error = self.loss(batches[index])
                optimiser.zero_grad()
                error.backward()
                nn.utils.clip_grad_norm_(body, 2)
                optimiser.step()
                total += error.item()
            print(f"teacher, epoch {epoch + 1}: loss {total / len(batches):.3f}", flush=True)
        self.body.to(torch.bfloat16)

    @torch.inference_mode()
    def readings(self, messages: list[Message]) -> Iterator[tuple[Message, np.ndarray, np.ndarray]]:
        """Each message that is not too long, in any order, with the start and the logits of each token."""
        for batch in self.batches(messages, 2 * BATCH_TOKENS):
            for (message, _, starts), logits in zip(batch, self(batch).numpy(), strict=True):
                yield message, starts[starts >= 0], logits[np.flatnonzero(starts >= 0)]

    def label(self, messages: list[Message]) -> list[Message]:
        """Cuts the parts of `messages` into clauses, and fills in each label that is not known."""
        labelled = []
        for message, starts, logits in self.readings(messages):
            text, edges = message.text, np.cumsum([0, *(len(part.text) for part in message.parts)])
            cuts = [
                at
                for at in starts[logits[:, CUT] > 0.5]
                if not re.match("[a-zA-Z']{2}", text[at - 1 : at + 1])
            ]
            bounds = sorted({*edges.tolist(), *([] if message.cut else cuts)})
            parts = []
            for start, end in zip(bounds, bounds[1:], strict=False):
                own = logits[(starts >= start) & (starts < end), :CUT]
                chances = 1 / (1 + np.exp(-own.mean(0))) if len(own) else np.full(CUT, np.nan, np.float32)
                for label, given in (("lasting", "keep"), ("limited", "instruction")):
                    chances[AT[label]] = chances[AT[label]] if chances[AT[given]] > 0.3 else np.nan
                known = message.parts[np.searchsorted(edges, start, "right") - 1].targets
                parts.append(Part(text[start:end], np.where(np.isnan(known), chances, known)))
            labelled.append(replace(message, parts=parts, cut=True))
        return labelled


def errors(logits: Tensor, wanted: Tensor) -> Tensor:
    return (
        functional.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
        * ~wanted.isnan()
    )
