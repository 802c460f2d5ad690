"""Labelled messages, in the notation of labels.md, and the calls to tool.rs that read them."""

import json
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).parent
AREAS = ["health", "mind", "sex", "money", "law", "love"]
# The network's outputs, in the order of src/language/reader/clause.rs, with the marks that set each.
MARKS = {
    "keep": "K k",
    "lasting": "K",
    "instruction": "r t",
    "limited": "t",
    "lifts": "l",
    "not_own": "x",
    "forget": "f",
    "off_record": "n",
    "changes": "c",
    "starts_mode": "m",
    "ends_mode": "e",
    "past": "p",
    "all_instances": "a",
    "personal": "u",
} | {area: area for area in AREAS}
LABELS = list(MARKS)
AT = {label: index for index, label in enumerate(LABELS)}
MARK = "|".join(["[-Kkrtlxfncmepau]", *AREAS])
BRACES = re.compile(rf"\{{((?:{MARK})(?: (?:{MARK}))*)\}}")
UNSPACED = re.compile("[ぁ-ー一-鿿]")


@dataclass(frozen=True)
class Part:
    """A clause with the space after it, and a target for each label. NaN means that it is not known."""

    text: str
    targets: np.ndarray

    def has(self, *labels: str) -> bool:
        return any(self.targets[AT[label]] > 0.5 for label in labels)


@dataclass(frozen=True)
class Message:
    parts: list[Part]
    previous: str | None = None
    system: bool = False
    # Whether the parts are clauses. If not, they are sentences, and say nothing of where to cut.
    cut: bool = True
    # Whether some part is worth keeping, where only that much is known.
    holds_fact: bool = False
    weight: float = 1.0

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    def has(self, *labels: str) -> bool:
        return any(part.has(*labels) for part in self.parts)


def targets(marks: str, unknown: tuple[str, ...] = ()) -> np.ndarray:
    given = set(marks.split())
    row = np.array([bool(given & set(own.split())) for own in MARKS.values()], np.float32)
    if not row[AT["keep"]]:
        unknown += ("lasting",)
    if not row[AT["instruction"]]:
        unknown += ("limited",)
    if "x" in given and not given & set(AREAS):
        unknown += tuple(AREAS)
    row[[AT[label] for label in unknown]] = np.nan
    return row


def parse(line: str) -> Message:
    previous, _, said = line.partition(" >> ") if not BRACES.match(line) else ("", "", line)
    before, *pieces = BRACES.split(said.replace("\\n", "\n"))
    if before or not pieces:
        raise ValueError(f"a message must start with its labels: {line}")
    parts = [
        Part(text, targets(marks)) for marks, text in zip(pieces[::2], pieces[1::2], strict=True) if text
    ]
    if previous == "SYSTEM":
        return Message(parts, system=True)
    return Message(parts, previous.replace("\\n", "\n") or None)


def written(paths: Iterable[Path] | None = None) -> dict[str, list[Message]]:
    """The messages of `paths`, or of all of text/, by the language that starts each file's name."""
    found: dict[str, list[Message]] = {}
    for path in sorted(HERE.glob("text/*.txt") if paths is None else paths):
        lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
        found.setdefault(path.stem.split("-")[0], []).extend(map(parse, lines))
    return found


def plain(text: str, previous: str | None = None) -> Message:
    return Message([Part(text, targets("-"))], previous)


def call(command: list[str], messages: list[Message]) -> bytes:
    lines = "".join(json.dumps([each.text, each.previous, each.system]) + "\n" for each in messages)
    return subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout


def clauses(tool: str, reader: Path, messages: list[Message]) -> list[list[dict[str, Any]]]:
    """What the fitted reader makes of each message."""
    found = [json.loads(line) for line in call([tool, str(reader)], messages).splitlines()]
    for message, own in zip(messages, found, strict=True):
        for clause in own:
            clause |= zip(AREAS, clause["areas"], strict=True)
            clause["text"] = message.text.encode()[clause["range"]["start"] : clause["range"]["end"]].decode()
    return found


class Tokens:
    """The tables that tool.rs describes."""

    def __init__(self, tool: str, messages: list[Message]) -> None:
        rest = np.frombuffer(call([tool], messages), "<u4")
        tables = []
        for width in (3, 4, 3, 2):
            tables.append(rest[1 : 1 + rest[0]].reshape(-1, width).T)
            rest = rest[1 + rest[0] :]
        self.lengths, self.contexts, self.whole_stems = tables[0].astype(np.int64)
        self.types, self.bytes = tables[1][:2].astype(np.int32)
        self.opens, self.may_cut = tables[1][2:].astype(bool)
        self.words, self.stems, self.counts = tables[2].astype(np.int64)
        self.keys, self.weights = tables[3][0].astype(np.int64), tables[3][1].copy().view("<f4")
        self.first_tokens = np.cumsum(self.lengths) - self.lengths
        self.first_features = np.cumsum(self.counts) - self.counts
