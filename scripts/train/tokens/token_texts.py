"""The texts that the Claude estimator is fitted on, and the held-out ones that it is judged on."""

import base64
import contextlib
import gettext
import gzip
import itertools
import json
import os
import random
import string
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Texts = dict[str, list[str]]

CODE = [
    ".c",
    ".h",
    ".css",
    ".html",
    ".js",
    ".pl",
    ".py",
    ".rs",
    ".sh",
    ".sql",
    ".toml",
    ".ts",
    ".xml",
    ".yml",
]
LANGUAGES = [
    "ar",
    "cs",
    "de",
    "el",
    "es",
    "fr",
    "he",
    "hi",
    "id",
    "it",
    "ja",
    "ko",
    "nl",
    "pl",
    "pt",
    "ru",
    "th",
    "tr",
]


def load(path: Path) -> Any:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return json.load(file)


def rows(path: Path) -> Iterator[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def documents(parts: Iterable[str], size: int, limit: int) -> list[str]:
    """Joins parts into at most `limit` documents of about `size` characters."""
    joined = [""]
    for part in parts:
        if len(joined[-1]) >= size:
            if len(joined) == limit:
                break
            joined.append("")
        joined[-1] += ("\n" if joined[-1] else "") + part[:size]
    return [document for document in joined if len(document) >= size]


def excerpts(folders: list[Path], suffixes: list[str], each: int, size: int) -> dict[str, list[str]]:
    """The start of up to `each` files of each type, at most two from one folder."""
    found: dict[str, list[str]] = {suffix: [] for suffix in suffixes}
    leaves = sorted((Path(leaf), names) for folder in folders for leaf, _, names in os.walk(folder))
    random.Random(0).shuffle(leaves)
    for leaf, names in leaves:
        for suffix, texts in found.items():
            for name in sorted(name for name in names if name.endswith(suffix))[: 2 * (len(texts) < each)]:
                if (leaf / name).is_file():
                    with (leaf / name).open(encoding="utf-8", errors="ignore") as file:
                        texts.append(file.read(size))
    return found


def in_three_layouts(texts: Iterable[str]) -> list[str]:
    """JSON as programs print it: compact, spaced and indented. What does not parse stays as it is."""
    layouts: list[dict[str, Any]] = [{"separators": (",", ":")}, {}, {"indent": 2}]
    printed = []
    for text, layout in zip(texts, itertools.cycle(layouts)):
        try:
            printed.append(json.dumps(json.loads(text), ensure_ascii=False, **layout))
        except ValueError:
            printed.append(text)
    return printed


def machine_made() -> list[str]:
    """Identifiers, encoded data, repeated characters and every character that can be part of a run."""
    chance = random.Random(0)
    texts = [str(uuid.UUID(bytes=chance.randbytes(16))) for _ in range(2_000)]
    texts += [base64.b64encode(chance.randbytes(60)).decode() for _ in range(1_500)]
    texts += ["".join(chance.choices(string.ascii_uppercase + string.digits, k=6)) for _ in range(4_000)]
    texts += ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 30))) for _ in range(1_500)]
    texts += [
        c * n for c in string.ascii_letters + string.punctuation + " \n\t─━═" for n in (5, 9, 17, 40, 80)
    ]
    return texts + [f"{chr(c)} {chr(c) * 2}" for c in range(0xA1, 0x2C00)]


def messages(folders: list[Path]) -> list[str]:
    """Translated program messages, for the common words of other languages."""
    texts = []
    for language in LANGUAGES:
        lines: list[str] = []
        for path in sorted(path for folder in folders for path in folder.glob(f"locale/{language}/*/*.mo")):
            if not path.name.startswith("iso"):
                with path.open("rb") as file, contextlib.suppress(UnicodeError, IndexError):
                    lines += list(vars(gettext.GNUTranslations(file))["_catalog"].values())[1:150]
        texts += documents(lines, 10_000, 6)
    return texts


def split(data: Path, folders: list[Path]) -> tuple[Texts, Texts]:
    """Training and held-out texts by kind. Held-out English and Chinese come from sets not trained on."""
    cases = itertools.islice(rows(data / "recall/longmemeval_s.jsonl.gz"), 60)
    chats = {turn["content"][:3_000] for case in cases for chat in case["haystack_sessions"] for turn in chat}
    recorded = [row["request"] for row in rows(data / "requests/anthropic_recorded.jsonl.gz")]
    counted = [
        row for row in rows(data / "requests/claude_counted_texts.jsonl.gz") if row["corpus"] == "udhr"
    ]
    files = excerpts(folders, [*CODE, ".json", ".md"], 500, 8_000)
    json_files, notes = files.pop(".json"), files.pop(".md")
    tools = sorted({json.dumps(tool) for request in recorded for tool in request.get("tools") or []})
    trips = [turn for row in load(data / "requests/tau_bench_airline.json.gz") for turn in row["traj"]]
    results = [turn["content"] for turn in trips if turn["role"] == "tool" and turn["content"][:1] in "[{"]
    locomo = [chat["conversation"] for chat in load(data / "recall/locomo.json.gz")]
    talk = [turn for chat in locomo for part in chat.values() if isinstance(part, list) for turn in part]
    people = load(data / "pii/multipriv_zh.json.gz")
    kdconv = [
        line for chats in load(data / "topics/kdconv_zh.json.gz").values() for chat in chats for line in chat
    ]
    diary = [
        row["message"] for case in load(data / "recall/memdaily_zh.json.gz") for row in case["message_list"]
    ]
    answers = (row["response"] for row in rows(data / "rules/ifeval_verdicts.jsonl.gz"))
    training = {
        "english": sorted(chats) + notes,
        "code": [text for texts in files.values() for text in texts[12:]],
        "json": in_three_layouts(json_files[30:] + tools),
        "chinese": [line for chat in load(data / "topics/crosswoz_zh.json.gz") for line in chat],
        "machine": machine_made(),
        "other": [row["text"][:2_500] for row in counted[::2] if row["name"] != "English"]
        + messages(folders),
    }
    held_out = {
        "english": documents(answers, 10_000, 60) + documents((turn["text"] for turn in talk), 10_000, 25),
        "code": [text for texts in files.values() for text in texts[:12] if len(text) > 6_000],
        "json": documents(in_three_layouts(results), 6_000, 30)
        + documents(in_three_layouts(map(json.dumps, talk)), 8_000, 15)
        + documents(in_three_layouts(map(json.dumps, people)), 4_000, 15)
        + documents(in_three_layouts(json_files[:30]), 6_000, 15),
        "chinese": documents(kdconv, 2_500, 30)
        + documents(diary, 2_500, 20)
        + documents((person["naturalParagraph"] for person in people), 2_500, 20),
    }
    return training, held_out
