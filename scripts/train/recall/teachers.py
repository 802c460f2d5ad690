"""The two transformers that the embedding table learns from, run on a CPU and cached on disk."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from network import Array
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

CHUNK = 10_000
WIDTH = 384


class Teacher:
    def __init__(self, repository: str, cache: Path) -> None:
        self.repository, self.cache = repository, cache
        self.tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
        self.tokenizer.no_padding()

    def tokens(self, ids: NDArray[np.int64]) -> Array:
        """The vector of each token of a batch of texts of equal length."""
        raise NotImplementedError

    def embed(self, texts: list[str]) -> Array:
        ids = [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]
        by_length = defaultdict(list)
        for i, tokens in enumerate(ids):
            by_length[len(tokens)].append(i)
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for length, group in by_length.items():
            for rows in np.array_split(group, 1 + len(group) * length // 768):
                vectors[rows] = self.tokens(np.array([ids[i] for i in rows])).mean(1)
        return vectors

    def __call__(self, texts: list[str]) -> Array:
        chunks = []
        for start in range(0, len(texts), CHUNK):
            chunk = texts[start : start + CHUNK]
            name = hashlib.sha256(json.dumps([self.repository, chunk]).encode()).hexdigest()[:16]
            if not (path := self.cache / f"{name}.npy").exists():
                np.save(path, self.embed(chunk).astype(np.float16))
            chunks.append(np.load(path).astype(np.float32))
        return np.vstack(chunks)


class English(Teacher):
    """all-MiniLM-L6-v2 (Apache-2.0), quantised."""

    def __init__(self, cache: Path) -> None:
        super().__init__("Xenova/all-MiniLM-L6-v2", cache)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = hf_hub_download(self.repository, "onnx/model_quantized.onnx")
        self.session = onnxruntime.InferenceSession(model, options)

    def tokens(self, ids: NDArray[np.int64]) -> Array:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self.session.run(None, inputs)[0]


class Multilingual(Teacher):
    """paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0). It is a plain BERT, so NumPy spares us PyTorch."""

    LAYERS = HEADS = 12

    def __init__(self, cache: Path) -> None:
        super().__init__("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", cache)
        self.weights = load_file(hf_hub_download(self.repository, "model.safetensors"))

    def dense(self, name: str, x: Array) -> Array:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name: str, x: Array) -> Array:
        x = x - x.mean(1, keepdims=True)
        x /= np.sqrt((x * x).mean(1, keepdims=True) + 1e-12)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def tokens(self, ids: NDArray[np.int64]) -> Array:
        texts, length = ids.shape
        word, position, kind = (
            self.weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
        )
        x = self.norm("embeddings", (word[ids] + position[:length] + kind[0]).reshape(-1, WIDTH))
        for layer in (f"encoder.layer.{n}" for n in range(self.LAYERS)):
            query, key, value = (
                self.dense(f"{layer}.attention.self.{name}", x)
                .reshape(texts, length, self.HEADS, -1)
                .swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) * (WIDTH / self.HEADS) ** -0.5
            scores = np.exp(scores - scores.max(3, keepdims=True))
            mixed = (scores / scores.sum(3, keepdims=True) @ value).swapaxes(1, 2).reshape(-1, WIDTH)
            x = self.norm(
                f"{layer}.attention.output", x + self.dense(f"{layer}.attention.output.dense", mixed)
            )
            inner = self.dense(f"{layer}.intermediate.dense", x)
            inner *= 0.5 + 0.5 * np.tanh(inner * (0.7978846 + 0.0356774 * inner * inner))
            x = self.norm(f"{layer}.output", x + self.dense(f"{layer}.output.dense", inner))
        return x.reshape(texts, length, WIDTH)
