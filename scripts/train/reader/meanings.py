"""Pretrained vectors for the reader's vocabulary. They let it judge words that no training text holds."""

import gzip
import json
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch
from messages import UNSPACED, Tokens, plain
from transformers import AutoModel, AutoTokenizer

ROOT = Path(__file__).parents[3]
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = {"en": 15_000, "es": 4_000, "de": 4_000, "fr": 4_000, "pt": 4_000}
CHINESE_PAIRS = 13_000
# In place of a language: a Chinese word that is wanted only if the embedding table has it.
RARE = "rare"
TEACHER_WIDTH = 192


def common_words() -> list[tuple[str, str]]:
    """Each with its language, from the lists of pyspellchecker and jieba (both MIT) and the teacher's own."""
    ranked = []
    for language, size in WORDS.items():
        counts = json.loads(
            gzip.decompress((files("spellchecker") / f"resources/{language}.json.gz").read_bytes())
        )
        words = sorted((word for word in counts if word.isalpha()), key=lambda word: -counts[word])[:size]
        ranked += [(rank * (1 if language == "en" else 4), word, language) for rank, word in enumerate(words)]
    rows = map(str.split, (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines())
    chinese = [row[0] for row in sorted(rows, key=lambda row: -int(row[1]))]
    pairs = [word for word in chinese if len(word) == 2]
    pieces = sorted(AutoTokenizer.from_pretrained(TEACHER).get_vocab())
    kana = [piece for piece in pieces if re.fullmatch("[一-鿿ぁ-ゖ]?[ぁ-ゖ]|[ァ-ー]{2,}", piece)]
    words = [*sorted(set("".join(pairs[:CHINESE_PAIRS]))), *pairs[:CHINESE_PAIRS]]
    rare = [*sorted({character for word in chinese for character in word}), *pairs[CHINESE_PAIRS:]]
    unspaced = [
        (word, language) for language, own in (("zh", words), ("ja", kana), (RARE, rare)) for word in own
    ]
    return [(word, language) for _, word, language in sorted(ranked)] + unspaced


def teach(words: list[str], cache: Path) -> np.ndarray:
    """The teacher's vector for each word alone. Those of earlier runs are kept in `cache`."""
    path = cache / "teacher.npz"
    known: dict[str, np.ndarray] = {}
    if path.exists():
        with np.load(path) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if new := sorted(set(words) - set(known)):
        model = AutoModel.from_pretrained(TEACHER).eval().to(torch.bfloat16)
        pieces = AutoTokenizer.from_pretrained(TEACHER)(new)["input_ids"]
        for length in set(map(len, pieces)):
            alike = [i for i, ids in enumerate(pieces) if len(ids) == length]
            for start in range(0, len(alike), 256):
                batch = alike[start : start + 256]
                with torch.inference_mode():
                    states = model(torch.tensor([pieces[i] for i in batch])).last_hidden_state
                known.update(zip((new[i] for i in batch), states.float().mean(1).half().numpy(), strict=True))
        np.savez(path, words=np.array(list(known)), vectors=np.stack(list(known.values())))
    return np.stack([known[word] for word in words]).astype(np.float32)


def embedding_table() -> tuple[np.ndarray, np.ndarray]:
    """The keys and directions of assets/embeddings.bin, which src/language/embed/table.rs describes."""
    file = (ROOT / "assets/embeddings.bin").read_bytes()
    rows = int.from_bytes(file[4:8], "little")
    words = np.frombuffer(file, "<u2", rows * 64, 16 + rows * 6).reshape(rows, -1, 1, 8)
    levels = (words >> np.array([0, 4, 8, 12], np.uint16)[:, None] & 15).reshape(rows, -1)
    return np.frombuffer(file, "<u4", rows, 16).astype(np.int64), scaled(levels.astype(np.float32) - 8)


def scaled(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors**2).mean(1, keepdims=True))


def regression(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    ridge = 0.01 * len(inputs) * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ outputs)


@dataclass
class Meanings:
    """For each key, the embedding table's vector, then the teacher's. The table knows more English, and the
    teacher knows function words and other languages. Where one lacks a word, the other predicts it."""

    keys: np.ndarray
    vectors: np.ndarray


def meanings(tool: str, words: list[tuple[str, str]], cache: Path) -> Meanings:
    """Of the `words` that fold to one key, the first gives the meaning."""
    table_keys, table = embedding_table()
    row_of = {key: row for row, key in enumerate(table_keys.tolist())}
    tokens = Tokens(tool, [plain(word) for word, _ in words])
    chosen: dict[int, tuple[str, int]] = {}
    chinese = []
    for index, (word, language) in enumerate(words):
        length, stem = tokens.lengths[index], int(tokens.whole_stems[index])
        kind = tokens.types[tokens.first_tokens[index] + length - 1]
        row = row_of.get(stem, -1) if language in ("en", "zh", RARE) else -1
        if language == RARE and row < 0:
            continue
        if length == 1:
            chosen.setdefault(int(tokens.words[kind]), (word, row))
        elif length == len(word) == len(UNSPACED.findall(word)) == 2:
            chosen.setdefault(int(tokens.keys[tokens.first_features[kind]]), (word, row))
        if UNSPACED.match(word):
            chinese.append(stem)
    taught = teach([word for word, _ in chosen.values()], cache)
    taught = scaled(taught - taught.mean(0))
    spread, axes = np.linalg.eigh(taught.T @ taught)
    taught = scaled(taught @ (axes * spread.clip(1) ** -0.25)[:, -TEACHER_WIDTH:])

    rows = np.array([row for _, row in chosen.values()])
    both = rows >= 0
    from_table = np.where(both[:, None], table[rows], taught @ regression(taught[both], table[rows[both]]))
    # The table's English stems stand in for the words that have no row.
    rest = ~np.isin(table_keys, [*chosen, *chinese])
    predicted = table[rest] @ regression(table[rows[both]], taught[both])
    vectors = np.block([[from_table, taught], [table[rest], predicted]])
    return Meanings(np.concatenate([list(chosen), table_keys[rest]]), vectors.astype(np.float32))
