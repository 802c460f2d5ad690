"""The vaults and questions that the ranker is fitted on: LongMemEval, the stand-ins made from other
permissive sets, and vaults that are tiny, or that hold nothing about the question."""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from case import DAY, FOLDS, Case, Message, Question, memorybank, millis, table
from corpus import load
from friends import friends
from long_chats import long_chats
from notes import kdconv, notes

# Turns that carry no subject of their own.
SMALL_TALK = (
    "Continue|Go on, please|Tell me more|Sounds good|Great, thanks!|Can you help me?|Explain that again|"
    "Make it shorter|Good morning|Why is that?|Give me an example|That's wrong|Try another one|Let's start|"
    "What else?|Perfect|I don't understand|Fix it|What do you think?|Next|See you later|Do it again"
).split("|")
CHINESE_SMALL_TALK = (
    "继续|好的，谢谢|你好|再说一遍|为什么？|举个例子|不对|还有吗？|短一点|明白了|早上好|帮帮我".split("|")
)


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


def is_chinese(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def tiny(cases: list[Case], rng: random.Random) -> Iterator[Case]:
    """One to eight messages from other vaults, with the answer and without it."""
    asked = [(case, q) for case in cases for q in case.questions[:12] if len(q.gold) == 1]
    strangers = {zh: [c for c in cases if is_chinese(c.questions[0].text) == zh] for zh in (False, True)}
    for case, question in asked:
        others = [c for c in rng.sample(strangers[is_chinese(question.text)], 12) if c is not case]
        pool = [rng.choice(c.messages[:300]) for c in others][: rng.choice([1, 2, 2, 3, 5, 8])]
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


def everyday(talk: dict[bool, list[list[Message]]], rng: random.Random) -> Iterator[Case]:
    """Plain remarks and short questions, in vaults of many sizes, with and without the answer. `talk`
    holds other chats, by whether they are in Chinese."""
    pairs = table("everyday.tsv")
    for n, (said, asked) in enumerate(pairs):
        chinese = is_chinese(said)
        others = [text for text, _ in pairs if is_chinese(text) == chinese and text != said]
        for size in (0, 1, 2, 2, 4, 10, 25, 200):
            filler = [message.text for message in rng.choice(talk[chinese])[:200]]
            texts = filler if size == 200 else rng.sample(others, size)
            before, after = (" ".join(rng.sample(filler, rng.choice([1, 3]))) for _ in range(2))
            answer = rng.choice(
                [said, said, said, f"{rng.choice(others)} {said}", f"{before} {said} {after}"]
            )
            reply = rng.choice(["", "好的。" if chinese else "Noted."])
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


def same_frame(rng: random.Random) -> Iterator[Case]:
    """Requests worded alike on other subjects are unrelated, unlike one on the same subject."""
    for frames, subjects in ([cell.split("|") for cell in row] for row in table("frames.tsv")):
        for n in range(60):
            subject, *others = rng.sample(subjects, rng.randint(3, len(subjects)))
            texts = [rng.choice(frames).format(other) for other in others]
            asked = rng.choice([frame for frame in frames if frame.format(others[0]) == texts[0]])
            name, gold = "unrelated frame", set()
            if n % 3 == 0:
                name, gold = "same subject", {rng.randrange(len(texts) + 1)}
                texts.insert(min(gold), rng.choice([f for f in frames if f != asked]).format(subject))
            messages = [Message(i, "user", i * DAY, text) for i, text in enumerate(texts)]
            yield Case(messages, [Question(name, n % FOLDS, 30 * DAY, asked.format(subject), gold, gold)])


def restated(rng: random.Random) -> Iterator[Case]:
    """A question in the very words of its answer, which must not be taken for a shared frame."""
    remarks = [said for said, _ in table("everyday.tsv")]
    for n, said in [*enumerate(remarks)] * 4:
        chinese = is_chinese(said)
        words = list(said) if chinese else said.split()
        kept = words[: max(3, round(len(words) * rng.uniform(0.5, 0.9)))]
        kept += rng.choice([[], [], ["来着" if chinese else rng.choice(["usually", "exactly", "called"])]])
        others = [text for text in remarks if is_chinese(text) == chinese and text != said]
        texts = [said, *rng.sample(others, rng.choice([0, 0, 1, 3, 10]))]
        messages = [Message(i, "user", i * rng.choice([0, DAY]), text) for i, text in enumerate(texts)]
        asked = ("" if chinese else " ").join(kept) + "?"
        yield Case(messages, [Question("restated", n % FOLDS, 12 * DAY, asked, {0}, {0})])


def ifeval(data: Path) -> list[str]:
    prompts = dict.fromkeys(row["prompt"] for row in load(data / "rules/ifeval_verdicts.jsonl.gz"))
    return [prompt for prompt in prompts if prompt.isascii()]


def add_unrelated(data: Path, cases: list[Case], rng: random.Random) -> None:
    """Asks each vault about what it lacks, and some of its own questions after an unrelated remark."""
    english = ifeval(data)
    travel = [turns[0] for turns in load(data / "topics/crosswoz_zh.json.gz")]
    arts = [turns[0] for domain in load(data / "topics/kdconv_zh.json.gz").values() for turns in domain]
    personal = [case.questions[0].text for case in cases if case.questions[0].source == "longmemeval"]
    for case in cases:
        first = case.questions[0]
        own_fold = english[first.fold :: FOLDS]
        source = first.source.split()[0]
        kinds = {
            "friends": [("ifeval", own_fold, 30), ("other", personal, 3), ("small talk", SMALL_TALK, 3)],
            "longmemeval": [("other", own_fold, 2), ("small talk", SMALL_TALK, 1)],
            "notes": [("chinese", travel + arts * 2, 3), ("small talk", CHINESE_SMALL_TALK, 1)],
        }
        for question in case.questions[::8] if source in ("friends", "longmemeval") else []:
            remark = rng.choice(own_fold).split(". ")[0][:160]
            case.questions.append(replace(question, source="wordy", text=f"{remark}. {question.text}"))
        for name, texts, count in kinds.get(source, []):
            case.questions += [
                Question(f"unrelated {name}", first.fold, first.at, text) for text in rng.sample(texts, count)
            ]


def all_cases(data: Path) -> list[Case]:
    rng = random.Random(0)
    chats, filler = list(longmemeval(data)), memorybank(data)
    cases = [*chats, *friends(data, rng), *notes(filler, rng)]
    talk = {False: [chat.messages for chat in chats], True: [filler[start:] for start in range(0, 900, 100)]}
    made = [
        *tiny(cases, rng),
        *everyday(talk, rng),
        *same_frame(rng),
        *restated(rng),
        *kdconv(data, rng),
        *long_chats(chats, rng),
    ]
    add_unrelated(data, cases, rng)
    return cases + made
