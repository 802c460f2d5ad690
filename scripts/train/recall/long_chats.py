"""Very long chats with long messages, made from LongMemEval: one thread, mostly on one subject."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from case import Case, Message

# A message, and whether it is evidence.
Turn = tuple[Message, bool]
ON_THE_SUBJECT = 45


def sessions(case: Case) -> dict[int, list[Turn]]:
    turns = [(message, n in case.questions[0].gold) for n, message in enumerate(case.messages)]
    return {thread: list(group) for thread, group in groupby(turns, lambda turn: turn[0].thread)}


def words(session: list[Turn]) -> set[str]:
    said = " ".join(message.text[:400] for message, _ in session if message.role == "user")
    return set(re.findall(r"[a-z]{4,}", said.lower()))


def lengthen(session: list[Turn], rng: random.Random) -> Iterator[Turn]:
    """Joins up to three exchanges into one."""
    while session:
        size = 2 * rng.choice([1, 2, 2, 3])
        run, session = session[:size], session[size:]
        for role in ("user", "assistant"):
            if own := [turn for turn in run if turn[0].role == role]:
                text = "\n\n".join(message.text for message, _ in own)
                yield own[0][0]._replace(thread=0, text=text), any(gold for _, gold in own)


def long_chats(cases: list[Case], rng: random.Random) -> Iterator[Case]:
    by_opening = {
        session[0][0].text: session
        for case in cases
        for thread, session in sessions(case).items()
        if thread not in case.questions[0].threads
    }
    pool = list(by_opening.values())
    vocabularies = [words(session) for session in pool]
    holders = defaultdict(list)
    for n, vocabulary in enumerate(vocabularies):
        for word in vocabulary:
            holders[word].append(n)
    # Each question comes twice, with its messages joined and dated differently.
    for case in [case for case in cases if case.questions[0].gold] * 2:
        question, own = case.questions[0], sessions(case)
        chosen = [own[thread] for thread in sorted(question.threads)]
        likeness: dict[int, float] = defaultdict(float)
        for word in sorted(set().union(*map(words, chosen))):
            for n in holders[word] if len(holders[word]) < len(pool) / 20 else []:
                likeness[n] += math.log(len(pool) / len(holders[word])) / math.sqrt(len(vocabularies[n]) + 30)
        for n, _ in Counter(likeness).most_common(ON_THE_SUBJECT):
            at = rng.choice(case.messages).at
            chosen.append([(message._replace(at=at), False) for message, _ in pool[n]])
        chosen.sort(key=lambda session: session[0][0].at)
        turns = [turn for session in chosen for turn in lengthen(session, rng)]
        gold = {n for n, (_, is_gold) in enumerate(turns) if is_gold}
        yield Case(
            [message for message, _ in turns], [replace(question, source="long chat", gold=gold, threads={0})]
        )
