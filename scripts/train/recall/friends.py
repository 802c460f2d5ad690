"""Months of short turns between two people, made from Multi-Session Chat. A question is a persona fact
that its crowd workers wrote for a turn, reworded to ask for a part of itself."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from case import DAY, FOLDS, Case, Message, Question
from corpus import load

VAULTS = 40
QUESTIONS = 36
NAMES = "Amara Bruno Carla Dmitri Elif Farid Greta Hugo Ines Jonas Keiko Leon Mina Noor Oscar Priya".split()
PLAIN = set(
    "i im ive id am a an the my me is are was were be been have has had do does did to of in on at "
    "for with and or it that this not dont we our will would can very really lot about as so but "
    "from some".split()
)
# Each takes the person and what is left of the fact.
ASKING_FOR_A_PART = [
    "What does {} {}?",
    "What did {} {}?",
    "Which {1} does {0} have?",
    "What kind of {1} has {0}?",
]
ASKING_ABOUT_IT = ["When did {} {}?", "Why does {} {}?", "How long has {} {}?", "How does {} feel about {}?"]
# A question seldom uses just the words that were said.
PADDING = (
    "activity thing plan event experience hobby recently usually favorite place reason share enjoy".split()
)


def content(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.replace("'", "")) if word.lower() not in PLAIN]


def stems(words: list[str]) -> set[str]:
    return {word.lower().rstrip("s")[:5] for word in words}


def friends(data: Path, rng: random.Random) -> Iterator[Case]:
    chats = load(data / "facts/msc_persona_turns.jsonl.gz")
    # The file holds four sessions of each pair, about a quarter of its length apart.
    quarter = len(chats) // 4
    for n in range(VAULTS):
        pairs = range(n * 12, n * 12 + rng.choice([4, 7, 10]))
        sessions = [chats[pair + nth * quarter] for nth in range(4) for pair in pairs]
        names = rng.sample(NAMES, 2) if n % 4 else None
        messages: list[Message] = []
        facts: list[tuple[int, list[str]]] = []
        at = 19_400 * DAY
        for thread, session in enumerate(sessions):
            at += rng.randint(2, 14) * DAY
            for turn in session:
                speaker = int(turn["speaker"][-1])
                facts += [(len(messages), content(fact)) for fact in (turn["persona"] or "").split(". ")]
                label = f"{names[speaker]}: " if names else ""
                messages.append(Message(thread, ("user", "assistant")[speaker], at, label + turn["text"]))
        yield Case(messages, list(questions(messages, facts, names, n % FOLDS, rng)))


def questions(
    messages: list[Message],
    facts: list[tuple[int, list[str]]],
    names: list[str] | None,
    fold: int,
    rng: random.Random,
) -> Iterator[Question]:
    counts = Counter(stem for message in messages for stem in stems(content(message.text)))
    usable = [(n, words) for n, words in facts if len(words) >= 3 and (names or messages[n].role == "user")]
    for n, words in rng.sample(usable, min(QUESTIONS, len(usable))):
        said, frame = messages[n], rng.choice(ASKING_ABOUT_IT)
        if rng.random() < 0.7:
            hidden = min(words[1:], key=lambda word: counts[min(stems([word]))])
            words, frame = [word for word in words if word != hidden], rng.choice(ASKING_FOR_A_PART)
        gold = {m for m, other in facts if messages[m].role == said.role and stems(words) <= stems(other)}
        if len(gold) > 4 or not words:
            continue
        rest = " ".join(words + rng.sample(PADDING, rng.choice([0, 0, 1, 2])))
        if rng.random() < 0.15:
            day = datetime.fromtimestamp(said.at / 1000 - rng.choice([0, 0, 1, 3]) * 86_400, UTC)
            rest += day.strftime(rng.choice([" in %B %Y", " on %d %B %Y"]))
        text = frame.format(names[said.role != "user"] if names else "I", rest)
        source = "friends" if names else "friends unnamed"
        yield Question(source, fold, messages[-1].at + DAY, text, gold, {messages[m].thread for m in gold})
