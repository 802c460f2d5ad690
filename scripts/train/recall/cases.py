"""The vaults and questions that the ranker is fitted on: the public sets as they are scored, and vaults made
from them that are tiny, or that hold nothing about the question."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from corpus import load

DAY = 86_400_000
FOLDS = 5
# Turns that carry no subject of their own.
SMALL_TALK = (
    "Continue|Go on, please|Tell me more|Sounds good|Great, thanks!|Can you help me?|Explain that again|"
    "Make it shorter|Good morning|Why is that?|Give me an example|That's wrong|Try another one|Let's start|"
    "What else?|Perfect|I don't understand|Fix it|What do you think?|Next|See you later|Do it again"
).split("|")
CHINESE_SMALL_TALK = (
    "继续|好的，谢谢|你好|再说一遍|为什么？|举个例子|不对|还有吗？|短一点|明白了|早上好|帮帮我".split("|")
)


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


def longmemeval(data: Path) -> Iterator[Case]:
    layout = "%Y/%m/%d (%a) %H:%M"
    for n, row in enumerate(load(data / "recall/longmemeval_s.jsonl.gz")):
        question = Question("longmemeval", n % FOLDS, millis(row["question_date"], layout), row["question"])
        messages: list[Message] = []
        for thread, session in enumerate(row["haystack_sessions"]):
            if row["haystack_session_ids"][thread] in row["answer_session_ids"]:
                question.threads.add(thread)
            at = millis(row["haystack_dates"][thread], layout)
            question.gold |= {len(messages) + i for i, turn in enumerate(session) if turn.get("has_answer")}
            messages += [Message(thread, turn["role"], at, turn["content"]) for turn in session]
        yield Case(messages, [question])


def locomo(data: Path) -> Iterator[Case]:
    for fold, row in enumerate(load(data / "recall/locomo.json.gz")):
        chat = row["conversation"]
        messages: list[Message] = []
        numbers = {}
        for thread, name in enumerate(name for name in chat if re.fullmatch(r"session_\d+", name)):
            at = millis(chat[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in chat[name]:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                role = "user" if turn["speaker"] == chat["speaker_a"] else "assistant"
                numbers[turn["dia_id"]] = len(messages)
                messages.append(Message(thread, role, at, f"{turn['speaker']}: {turn['text']}{photo}"))
        questions = []
        for qa in row["qa"]:
            gold = {numbers[id] for id in re.findall(r"D\d+:\d+", " ".join(qa["evidence"])) if id in numbers}
            if gold and qa["category"] != 5:
                threads = {messages[n].thread for n in gold}
                now = messages[-1].at + DAY
                questions.append(Question("locomo", fold % FOLDS, now, qa["question"], gold, threads))
        yield Case(messages, questions)


def memdaily(data: Path, rng: random.Random) -> Iterator[Case]:
    """As scored, the filler is a year older than every answer. Half of the cases come again with the filler
    spread over the same days, so that the ranker cannot lean on that."""

    def time(text: str) -> int:
        return millis(re.sub(r" 周.", "", text), "%Y年%m月%d日 %H:%M")

    people = load(data / "recall/memorybank_zh.json.gz").values()
    days = [day for person in people for day in person["history"].items()]
    filler = [
        Message(thread, role, millis(date, "%Y-%m-%d"), turn[key])
        for thread, (date, turns) in enumerate(days)
        for turn in turns
        for role, key in (("user", "query"), ("assistant", "response"))
    ]
    for n, row in enumerate(load(data / "recall/memdaily_zh.json.gz")):
        asked, notes = row["question_list"][0], row["message_list"]
        own = [Message(len(days) + i, "user", time(m["time"]), m["message"]) for i, m in enumerate(notes)]
        gold = [i for i, note in enumerate(notes) if note["mid"] in asked["target_step_id"]]
        question = Question("memdaily", n % FOLDS, time(asked["time"]), asked["question"])
        question.gold, question.threads = {len(filler) + i for i in gold}, {own[i].thread for i in gold}
        yield Case(filler + own, [question])
        if n % 2:
            times = [rng.randint(own[0].at - 5 * DAY, question.at) for _ in days]
            mixed = [message._replace(at=times[message.thread]) for message in filler] + own
            mixed.sort(key=lambda message: message.at)
            moved = {i for i, message in enumerate(mixed) if message.thread in question.threads}
            yield Case(mixed, [replace(question, source="memdaily mixed", gold=moved)])


def prefeval(data: Path, rng: random.Random) -> Iterator[Case]:
    """A preference among sixty others, and a request that it bears on but seldom shares words with."""
    rows = load(data / "rules/prefeval_explicit.json.gz")
    for n, row in enumerate(rows):
        others = [other for other in rows if other["topic"].split("_")[0] != row["topic"].split("_")[0]]
        texts = [other["preference"] for other in rng.sample(others, 60)]
        place = rng.randint(0, len(texts))
        texts.insert(place, row["preference"])
        messages = [Message(i, "user", i * DAY, text) for i, text in enumerate(texts)]
        yield Case(messages, [Question("prefeval", n % FOLDS, 61 * DAY, row["question"], {place}, {place})])


def tiny(cases: list[Case], rng: random.Random) -> Iterator[Case]:
    """One to eight messages from other vaults, with the answer and without it."""
    asked = [
        (case, q) for case in cases for q in case.questions if len(q.gold) == 1 and "mixed" not in q.source
    ]
    strangers = {
        zh: [
            c
            for c in cases
            if (c.questions[0].source == "memdaily") == zh and "mixed" not in c.questions[0].source
        ]
        for zh in (False, True)
    }
    for case, question in asked:
        chinese = question.source == "memdaily"
        others = [c for c in rng.sample(strangers[chinese], 12) if c is not case]
        if question.source == "prefeval":
            others = [case] * 8
        pool = [
            rng.choice(
                [m for i, m in enumerate(c.messages[:1000]) if c is not case or i not in question.gold]
            )
            for c in others
        ]
        pool = pool[: rng.choice([1, 2, 2, 3, 5, 8])]
        answer = case.messages[min(question.gold)]
        for name, chosen in (("tiny", [answer, *pool[rng.random() < 0.3 :]]), ("unrelated tiny", pool)):
            rng.shuffle(chosen)
            gap = rng.choice([1000, DAY])
            thread = rng.choice([lambda i: i, lambda _: 0])
            messages = [
                m._replace(thread=thread(i), at=answer.at + (i - 4) * gap) for i, m in enumerate(chosen)
            ]
            gold = {i for i, message in enumerate(chosen) if message is answer}
            threads = {messages[i].thread for i in gold}
            yield Case(messages, [replace(question, source=name, gold=gold, threads=threads)])


def everyday(cases: list[Case], rng: random.Random) -> Iterator[Case]:
    """Plain remarks and short questions, in vaults of many sizes, with and without the answer."""
    lines = (Path(__file__).parent / "everyday.tsv").read_text(encoding="utf-8").splitlines()[1:]
    pairs = [line.split("\t") for line in lines]
    for n, (said, asked) in enumerate(pairs):
        others = [text for text, _ in pairs if text.isascii() == said.isascii() and text != said]
        sources = [
            c for c in cases if c.questions[0].source == ("longmemeval" if said.isascii() else "memdaily")
        ]
        for size in (0, 1, 2, 2, 4, 10, 25, 200):
            talk = [message.text for message in rng.choice(sources).messages[:200]]
            texts = talk if size == 200 else rng.sample(others, size)
            before, after = (" ".join(rng.sample(talk, rng.choice([1, 3]))) for _ in range(2))
            answer = rng.choice(
                [said, said, said, f"{rng.choice(others)} {said}", f"{before} {said} {after}"]
            )
            reply = rng.choice(["", "Noted." if said.isascii() else "好的。"])
            gap, apart = rng.choice([0, 1000, DAY]), rng.random() < 0.5
            for name, chosen in (("everyday", [*texts, answer]), ("unrelated everyday", [*texts])):
                rng.shuffle(chosen)
                messages = [
                    Message(i * apart, role, i * gap, words)
                    for i, text in enumerate(chosen)
                    for role, words in (("user", text), ("assistant", reply))
                    if words
                ]
                gold = {i for i, message in enumerate(messages) if message.text == answer}
                threads = {messages[i].thread for i in gold}
                yield Case(messages, [Question(name, n % FOLDS, len(chosen) * gap, asked, gold, threads)])


def add_unrelated(data: Path, cases: list[Case], rng: random.Random) -> None:
    """Asks each vault about what it lacks, and some of its own questions after an unrelated remark."""
    prompts = list(dict.fromkeys(row["prompt"] for row in load(data / "rules/ifeval_verdicts.jsonl.gz")))
    english = [prompt for prompt in prompts if prompt.isascii()]
    chinese = [turns[0] for turns in load(data / "topics/crosswoz_zh.json.gz")]
    chinese += [
        turns[0] for domain in load(data / "topics/kdconv_zh.json.gz").values() for turns in domain
    ] * 2
    texts: dict[str, list[str]] = {}
    for question in (question for case in cases for question in case.questions):
        texts.setdefault(question.source, []).append(question.text)
    for case in cases:
        first = case.questions[0]
        extra = {
            "locomo": [("ifeval", text) for text in english[first.fold :: FOLDS]]
            + [("other", text) for text in rng.sample(texts["longmemeval"], 30)],
            "longmemeval": [("other", rng.choice(english)), ("other", rng.choice(texts["locomo"]))],
            "memdaily": [("chinese", rng.choice(chinese))],
            "prefeval": [("other", rng.choice(english + texts["locomo"]))],
        }.get(first.source, [])
        if first.source == "locomo" or first.source == "longmemeval" or rng.random() < 0.1:
            talk = CHINESE_SMALL_TALK if "memdaily" in first.source else SMALL_TALK
            extra += [
                ("small talk", text) for text in rng.sample(talk, 12 if first.source == "locomo" else 1)
            ]
        for question in case.questions[::4] if first.source in ("locomo", "longmemeval") else []:
            remark = rng.choice(english).split(". ")[0][:160]
            case.questions.append(replace(question, source="wordy", text=f"{remark}. {question.text}"))
        case.questions += [Question(f"unrelated {name}", first.fold, first.at, text) for name, text in extra]


def all_cases(data: Path) -> list[Case]:
    rng = random.Random(0)
    cases = [*longmemeval(data), *locomo(data), *memdaily(data, rng), *prefeval(data, rng)]
    small = [*tiny(cases, rng), *everyday(cases, rng)]
    add_unrelated(data, cases, rng)
    return cases + small
