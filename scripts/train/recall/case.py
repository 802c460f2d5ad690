"""A vault and the questions asked of it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from corpus import load

DAY = 86_400_000
FOLDS = 5


class Message(NamedTuple):
    thread: int
    role: str
    at: int
    text: str


@dataclass
class Question:
    source: str
    fold: int
    at: int
    text: str
    gold: set[int] = field(default_factory=set)  # message numbers
    threads: set[int] = field(default_factory=set)  # gold threads


@dataclass
class Case:
    messages: list[Message]
    questions: list[Question]


def millis(text: str, layout: str) -> int:
    return int(datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp() * 1000)


def memorybank(data: Path) -> list[Message]:
    """All of MemoryBank's Chinese chats, a thread for each day of each person."""
    people = load(data / "recall/memorybank_zh.json.gz").values()
    days = [day for person in people for day in person["history"].items()]
    return [
        Message(thread, role, millis(date, "%Y-%m-%d"), turn[key])
        for thread, (date, turns) in enumerate(days)
        for turn in turns
        for role, key in (("user", "query"), ("assistant", "response"))
    ]


def table(name: str) -> list[list[str]]:
    """The rows of a tab-separated file beside this one."""
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
