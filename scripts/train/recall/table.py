"""Distils assets/embeddings.bin: one vector for each term, such that the sum over a text's terms lands where
a transformer puts that text. src/language/embed/table.rs describes the file.
It takes about 20 minutes on one core.

    cargo build --release --example recall-terms
    python scripts/train/recall/table.py DATA target/release/examples/recall-terms
"""

import argparse
import hashlib
import random
import re
import struct
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import corpus
import numpy as np
from network import Array
from scipy.sparse import csr_array
from teachers import English, Multilingual

ROOT = Path(__file__).parents[3]
WIDTH = 256
NEIGHBOURS = 6
VOCABULARY = {"w": 24_000, "c": 3_800, "p": 11_500}  # words, Chinese characters, pairs of them
TEXTS = {"english": 120_000, "real": 10_000, "made": 10_000}
STEPS = 1_400
BATCH = 1_024
TEMPERATURE = 0.07
RANKING = 0.1


def terms(tool: str, texts: list[str]) -> list[list[str]]:
    done = subprocess.run(
        [tool], input="\n".join(texts) + "\n", capture_output=True, encoding="utf-8", check=True
    )
    return [line.split() for line in done.stdout.splitlines()]


@dataclass
class Entry:
    term: str
    spelling: str
    count: float


def vocabulary(tool: str, english: list[str], chinese: list[str], known: set[str]) -> list[Entry]:
    """The most common terms of each kind, in the order of their keys. `known` words count for more."""
    counts = Counter(
        word for text in english for word in set(re.findall(r"[a-z][a-z0-9]+|\b\d{1,4}\b", text.lower()))
    )
    counts.update({word: 6 for word in known if word.isascii() and word.isalpha()})
    said = Counter(text[i : i + n] for text in chinese for n in (1, 2) for i in range(len(text) - n + 1))
    for word, count in corpus.chinese_words().items():
        if len(word) == 2:
            counts[word] += count // 20 + 15 * min(said[word], 20)
        for character in word:
            counts[character] += count // 20
    words = sorted(counts, key=lambda word: (-counts[word], word))
    entries: dict[str, Entry] = {}
    for word, found in zip(words, terms(tool, words), strict=True):
        kind = "w" if word.isascii() else "cp"[len(word) - 1]
        own = [term for term in found if term.endswith(kind)]
        if own:
            entries.setdefault(own[-1], Entry(own[-1], word, 0)).count += counts[word]
    ranked = sorted(entries.values(), key=lambda entry: -entry.count)
    kept = [e for kind, size in VOCABULARY.items() for e in [e for e in ranked if e.term[-1] == kind][:size]]
    return [entry for _, entry in sorted({int(entry.term[:-1]): entry for entry in kept}.items())]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def centred(vectors: Array) -> Array:
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(0))


def bags(found: list[list[str]], entries: list[Entry]) -> csr_array:
    """A row for each text: the square root of each term's count, as in src/language/embed/table.rs."""
    column = {entry.term: i for i, entry in enumerate(entries)}
    cells = np.array(
        [(row, column[term]) for row, text in enumerate(found) for term in text if term in column]
    )
    return csr_array((np.ones(len(cells), np.float32), cells.T), (len(found), len(entries))).sqrt()


def softmax_of_others(vectors: Array) -> Array:
    odds = np.exp(vectors @ (vectors.T / TEMPERATURE))
    np.fill_diagonal(odds, 0)
    return odds / odds.sum(1, keepdims=True)


class Adagrad:
    """Steps of a set length for each row, so that a term seen in few texts stays near where it began."""

    def __init__(self, values: Array, rate: float) -> None:
        self.values, self.rate = values, rate
        self.squares = np.full((len(values), 1), 0.05, np.float32)

    def step(self, rows: np.ndarray, gradient: Array, pace: float) -> None:
        self.squares[rows] += np.einsum("ij,ij->i", gradient, gradient)[:, None]
        self.values[rows] -= gradient * (pace * self.rate / np.sqrt(self.squares[rows]))


def fit(texts: csr_array, targets: Array, alone: Array, weights: Array) -> Array:
    """A term's vector starts as the teacher's for the word `alone`, at its weight. The loss asks for the
    teacher's direction for each text, and for the teacher's ranking of the other texts of the batch."""
    rng = np.random.default_rng(0)
    basis = np.linalg.eigh(targets.T @ targets / len(targets) + 0.3 * alone.T @ alone / len(alone))[1][
        :, -WIDTH:
    ]
    start, wanted = unit(alone @ basis), unit(targets @ basis)
    mapping = Adagrad(np.eye(WIDTH, dtype=np.float32), 0.02)
    correction, scale = Adagrad(np.zeros_like(start), 0.08), Adagrad(np.log(weights)[:, None], 0.08)
    usable = rng.permutation(np.flatnonzero(np.diff(texts.indptr)))
    held, usable = usable[:2000], usable[2000:]

    def vectors(rows: np.ndarray) -> Array:
        return (start[rows] @ mapping.values + correction.values[rows]) * np.exp(scale.values[rows])

    for step in range(STEPS + 1):
        batch = rng.choice(usable, BATCH, replace=False) if step % 200 else held
        rows = np.unique(texts[batch].indices)
        bag, table = texts[batch][:, rows], vectors(rows)
        sums = bag @ table
        student = unit(sums)
        if batch is held:
            print(f"step {step}: held-out cosine {(student * wanted[batch]).sum(1).mean():.3f}", flush=True)
            continue
        excess = softmax_of_others(student) - softmax_of_others(targets[batch])
        slope = (excess + excess.T) @ student * (RANKING / TEMPERATURE) - wanted[batch]
        slope -= student * (slope * student).sum(1, keepdims=True)
        gradient = bag.T @ (slope / np.linalg.norm(sums, axis=1, keepdims=True))
        inner, pace = gradient * np.exp(scale.values[rows]), min(1.0, 2 - 2 * step / STEPS)
        mapping.step(np.arange(WIDTH), start[rows].T @ inner, pace)
        correction.step(rows, inner, pace)
        scale.step(rows, (gradient * table).sum(1, keepdims=True), pace)
    # A random rotation evens out the dimensions, so that four bits do for each.
    rotation = np.linalg.qr(rng.normal(size=(WIDTH, WIDTH)))[0].astype(np.float32)
    return vectors(np.arange(len(start))) @ rotation


def neighbours(table: Array, entries: list[Entry]) -> tuple[Array, Array]:
    """Each term's nearest terms and their similarity. Common terms are likelier to help."""
    table = unit(table)
    common = 0.02 * np.log1p(np.array([min(entry.count, 2000) for entry in entries], np.float32))
    found = []
    for rows in np.array_split(np.arange(len(table)), 100):
        scores = table[rows] @ table.T + common
        scores[np.arange(len(rows)), rows] = -1
        nearest = np.argpartition(scores, -NEIGHBOURS)[:, -NEIGHBOURS:].copy()
        found.append((nearest, np.take_along_axis(scores, nearest, 1) - common[nearest]))
    return np.vstack([rows for rows, _ in found]), np.vstack([similarity for _, similarity in found])


def encode(table: Array, entries: list[Entry]) -> bytes:
    length = np.linalg.norm(table, axis=1)
    nibbles = (unit(table) * WIDTH**0.5 * 2.8).round().clip(-7, 7).astype(int).reshape(
        len(table), -1, 4, 8
    ) + 8
    nearest, similarity = neighbours(table, entries)
    columns = [
        np.array([int(entry.term[:-1]) for entry in entries], "<u4"),
        (length / np.median(length) * 4096).round().clip(1, 65535).astype("<u2"),
        (nibbles << np.array([0, 4, 8, 12])[:, None]).sum(2).astype("<u2"),
        nearest.astype("<u2"),
        (similarity * 255).round().clip(0, 255).astype("u1"),
    ]
    body = b"".join(column.tobytes() for column in columns)
    return b"KEM1" + struct.pack("<I", len(entries)) + hashlib.sha256(body).digest()[:8] + body


def gather(data: Path, tool: str, cache: Path) -> tuple[list[Entry], csr_array, Array, Array]:
    """The terms, the texts as bags of them, and the teachers' vectors for the texts and for the terms."""
    english, (real, made) = corpus.english(data), corpus.chinese(data, random.Random(0))
    random.Random(0).shuffle(english)
    teach_english, teach_chinese = English(cache), Multilingual(cache)
    entries = vocabulary(tool, english, real, set(teach_english.tokenizer.get_vocab()))
    english = [text for text in english if len(text) < 300][: TEXTS["english"]]
    chinese = [text for text in real if len(text) < 40][: TEXTS["real"]] + made[: TEXTS["made"]]
    spellings = np.array([entry.spelling for entry in entries])
    is_word = np.array([entry.term[-1] == "w" for entry in entries])

    # The multilingual teacher also reads English, which gives the rotation between the two spaces.
    common = [entry.spelling for entry in sorted(entries, key=lambda e: -e.count) if entry.term[-1] == "w"]
    shared = [common[:4000], [text for text in english if len(text) < 80][:1500]]
    left, _, right = np.linalg.svd(
        sum(centred(teach_chinese(t)).T @ centred(teach_english(t)) for t in shared)
    )
    alone = np.empty((len(entries), len(left)), np.float32)
    alone[is_word] = centred(teach_english(spellings[is_word].tolist()))
    alone[~is_word] = centred(teach_chinese(spellings[~is_word].tolist())) @ left @ right
    targets = [centred(teach_chinese(chinese)) @ left @ right, centred(teach_english(english))]
    return entries, bags(terms(tool, chinese + english), entries), np.vstack(targets), alone


def first_weights(entries: list[Entry], texts: csr_array) -> Array:
    """Common terms say little, and a character says less than the pair it is in."""
    holders = np.bincount(texts.indices, minlength=len(entries))
    kinds = np.array([0.4 if entry.term[-1] == "c" else 1 for entry in entries])
    return (kinds * (1 + holders / 60) ** -0.25).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("tool")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/teachers")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    entries, texts, targets, alone = gather(args.data, args.tool, args.cache)
    table = fit(texts, targets, alone, first_weights(entries, texts))
    (ROOT / "assets/embeddings.bin").write_bytes(encode(table, entries))


if __name__ == "__main__":
    main()
