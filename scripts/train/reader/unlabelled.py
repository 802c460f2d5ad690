"""New messages for the teacher to label, made by changing words of the written ones."""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from meanings import scaled, teach
from messages import LABELS, Message, Part

UNKNOWN = np.full(len(LABELS), np.nan, np.float32)
# So many of a language's commonest words are left alone, since they carry the grammar.
FUNCTION_WORDS = 150
NEIGHBOURS = 60


class Rewriter:
    def __init__(self, words: list[str], cache: Path, rng: random.Random) -> None:
        """`words` are those of one language, commonest first."""
        self.rng, self.words = rng, [word for word in words if len(word) > 1][FUNCTION_WORDS:]
        self.numbers = {word: number for number, word in enumerate(self.words)}
        vectors = teach(self.words, cache)
        self.vectors = scaled(vectors - vectors.mean(0))
        self.near: dict[str, list[int]] = {}

    def other(self, word: str) -> str:
        """Mostly a word of like meaning, and otherwise any."""
        if self.rng.random() < 0.25:
            return self.rng.choice(self.words)
        if word not in self.near:
            likeness = self.vectors @ self.vectors[self.numbers[word]]
            self.near[word] = np.argpartition(likeness, -NEIGHBOURS)[-NEIGHBOURS:].tolist()
        return self.words[self.rng.choice(self.near[word])]

    def rewritten(self, message: Message) -> Message:
        parts = []
        for part in message.parts:
            text = part.text
            found = [
                each.span(1) for each in re.finditer(r"(?=((?<![\w'’])[a-zß-ÿ]+\b(?!['’])|[一-鿿]{2}))", text)
            ]
            spans = [(start, end) for start, end in found if text[start:end] in self.numbers]
            limit = len(text)
            for start, end in sorted(
                self.rng.sample(spans, min(len(spans), self.rng.choice([1, 2, 3]))), reverse=True
            ):
                if end <= limit:
                    text, limit = text[:start] + self.other(text[start:end]) + text[end:], start
            parts.append(Part(text, UNKNOWN))
        return replace(message, parts=parts)
