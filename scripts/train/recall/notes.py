"""Chinese vaults: short notes about people, plans and things among MemoryBank's chats, and KdConv's talk."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from case import DAY, FOLDS, Case, Message, Question, table
from corpus import load

VAULTS = 90
HOUR = DAY // 24
CHATTER = (
    "今天天气不错，下午想出去走走。|最近总是睡得很晚，得改改了。|"
    "刚看完一部电影，结局挺意外的。|对了，顺便问一下，"
).split("|")


def notes(filler: list[Message], rng: random.Random) -> Iterator[Case]:
    """Each note gives one detail. A question asks for a detail, for one by way of another, or for several."""
    kinds = defaultdict(list)
    for kind, *cells in table("notes.tsv"):
        kinds[kind].append([cell.split("|") for cell in cells])
    for n in range(VAULTS):
        [subjects, [unnamed]], *details = rng.choice(list(kinds.values()))
        subjects, details = rng.sample(subjects, rng.randint(2, 4)), rng.sample(details, rng.randint(3, 5))
        # The notes are in turn newer than all the other talk, and in the midst of it.
        at = filler[-1].at + (rng.randint(30, 400) if n % 2 else -rng.randint(2, 8)) * DAY
        own: dict[tuple[str, int], tuple[Message, str]] = {}
        for subject in subjects:
            for d, (values, tellings, *_) in rng.sample(list(enumerate(details)), len(details)):
                at, value = at + rng.randint(1, 14) * HOUR, rng.choice(values)
                text = rng.choice(tellings).format(subject, value)
                own[subject, d] = Message(filler[-1].thread + 1 + len(own), "user", at, text), value
        messages = sorted(filler + [message for message, _ in own.values()], key=lambda m: (m.at, m.thread))
        questions = []
        for _ in range(8):
            (subject, other), (d, e) = rng.sample(subjects, 2), rng.sample(range(len(details)), 2)
            asking = rng.choice(details[d][2])
            described = rng.choice(details[e][3]).format(own[subject, e][1]) + unnamed
            text, needed = rng.choice(
                [
                    (asking.format(subject), [(subject, d)]),
                    (asking.format(described), [(subject, d), (subject, e)]),
                    (rng.choice(CHATTER) + asking.format(described), [(subject, d), (subject, e)]),
                    (asking.format(f"{subject}和{other}"), [(subject, d), (other, d)]),
                    (asking.format(f"这几个{unnamed}"), [(each, d) for each in subjects]),
                ]
            )
            gold = {messages.index(own[key][0]) for key in needed}
            threads = {messages[i].thread for i in gold}
            questions.append(Question("notes", n % FOLDS, messages[-1].at + HOUR, text, gold, threads))
        yield Case(messages, questions)


def kdconv(data: Path, rng: random.Random) -> Iterator[Case]:
    """A question from early in a chat is asked again with its subject. Its answer is the evidence."""
    chats = [chat for domain in load(data / "topics/kdconv_zh.json.gz").values() for chat in domain]
    rng.shuffle(chats)
    for fold in range(FOLDS * 2):
        messages: list[Message] = []
        questions = []
        for thread, chat in enumerate(chats[fold :: FOLDS * 2]):
            subject = re.sub(r"知道|听说过|了解|看过|听过|去过|这[部个首位].*|[你吗么，。？?]", "", chat[0])
            for n in [n for n in range(2, min(8, len(chat) - 1)) if chat[n].endswith("？")][:1]:
                text = f"你之前说过{subject}，{chat[n].split('，')[-1]}"
                gold = {len(messages) + n + 1}
                questions.append(Question("kdconv", fold % FOLDS, 60 * DAY, text, gold, {thread}))
            messages += [
                Message(thread, ("user", "assistant")[n % 2], thread * DAY, t) for n, t in enumerate(chat)
            ]
        yield Case(messages, questions)
