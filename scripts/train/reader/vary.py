"""Other ways in which a labelled message might have been typed."""

import random
import re
import tomllib
import unicodedata
from dataclasses import replace
from functools import partial

from messages import HERE, UNSPACED, Message, Part, targets
from templates import Templates

PHRASES = tomllib.loads((HERE / "phrases.toml").read_text(encoding="utf-8"))
QUESTION = re.compile(
    r"(?i)(and |so |but |ok )?(what|how|why|when|where|wh?o|which|"
    r"can|could|should|would|is|are|do (i|you|we)|does|did|any)s?\b"
)
CHINESE_QUESTION = re.compile("[吗嗎呢]|怎[么麼]|什[么麼]|多少|哪|啥|咋")
PUNCTUATION = re.compile(r"[.,!?;]+(?=\s|$)|[，。！？；]")
# How many messages an epoch draws from each language's templates.
TEMPLATED = {"en": 3400, "zh": 1300}
SUBJECT = re.compile(r"(?i)^(i'?m|i am|i'?ve|i) (?=\S+ \S)|^我(?=[在有是不对住])")
LETTERS = "etaoinsrhldcumwgyp"
# A message with one of these colours whatever follows it, so it can only come last.
COLOURING = ("not_own", "starts_mode", "limited", "off_record")
# The `alike` lists whose words also have harmless senses, as in "range anxiety", and the area of each.
TWO_SENSES = {"disorders": "mind", "infections": "sex", "debts": "money"}


def members(lists: dict[str, str]) -> dict[str, list[str]]:
    """For each word of the lists, the list that it is in."""
    split = [[word.strip() for word in words.split(",") if word.strip()] for words in lists.values()]
    return {word: words for words in split for word in words}


class Varier:
    def __init__(
        self,
        language: str,
        messages: list[Message],
        endings: list[str],
        rng: random.Random,
        lengthen: float = 1,
    ) -> None:
        """`endings` are last words of an assistant's that have nothing to do with the message after them.
        `lengthen` scales how often a message is joined to others or given such a context."""
        self.lengthen = lengthen
        self.rng, self.language, self.messages, self.endings = rng, language, messages, endings
        self.phrases = PHRASES.get(language, {})
        self.questions = [message.previous for message in messages if message.previous]
        self.alone = [message for message in messages if not message.previous and not message.system]
        self.leading = [message for message in self.alone if not message.has(*COLOURING)]
        self.quotable = [message for message in self.leading if message.has("keep", "instruction", "forget")]
        openings = [message.parts[0] for message in self.leading]
        self.facts = [part for part in openings if part.has("keep")]
        self.requests = [message.parts[-1] for message in self.leading if not message.parts[-1].has("keep")]
        self.alike = members(self.phrases.get("alike", {}))
        self.areas = {
            word: TWO_SENSES[name]
            for name, listed in self.phrases.get("alike", {}).items()
            if name in TWO_SENSES
            for word in members({name: listed})
        }
        words = "|".join(map(re.escape, sorted(self.alike, key=len, reverse=True))) or "(?!)"
        self.swappable = re.compile(words if language == "zh" else rf"(?i)\b(?:{words})\b")

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def epoch(self) -> list[Message]:
        """Each message once, and a few made from them."""
        made = []
        if self.language in TEMPLATED:
            templates = Templates(self.language, self.phrases["alike"], self.rng)
            made = [templates.draw() for _ in range(TEMPLATED[self.language])]
        varied = [self.joined(message) for message in self.messages + made]
        if "quoting" in self.phrases:
            varied += [self.quoted(self.rng.choice(self.quotable)) for _ in range(len(self.messages) // 30)]
        if "links" in self.phrases:
            varied += [self.aside() for _ in range(len(self.messages) // 8)]
        return [self.placed(self.typed(message)) for message in varied]

    def joined(self, message: Message) -> Message:
        if message.system or not self.chance(0.3 * self.lengthen):
            return message
        others = [self.rng.choice(self.leading) for _ in range(self.rng.choice([1, 1, 1, 2, 4]))]
        at = (
            0
            if message.previous
            else len(others)
            if message.has(*COLOURING)
            else self.rng.randint(0, len(others))
        )
        if message.previous and message.has(*COLOURING):
            return message
        parts: list[Part] = []
        for each in [*others[:at], message, *others[at:]]:
            if parts:
                last = parts[-1].text.rstrip()
                gaps = (
                    [" ", "，", "。", "\n"] if UNSPACED.search(last) else [" ", " ", ", ", ". ", ". ", "\n"]
                )
                gap = self.rng.choice(gaps) if last[-1:].isalnum() else self.rng.choice("   \n")
                parts[-1] = replace(parts[-1], text=last + gap)
            parts += each.parts
        return replace(message, parts=parts)

    def aside(self) -> Message:
        """A fact, at times without its "I", in one breath with a request that has nothing to do with it."""
        fact, request = self.rng.choice(self.facts), self.rng.choice(self.requests)
        if self.chance(0.4):
            fact = replace(fact, text=SUBJECT.sub("", fact.text))
        first, second = (fact, request) if self.chance(0.75) else (request, fact)
        link = self.rng.choice(self.phrases["links"])
        word = link.lstrip(" ,.-，")
        lead = first.text.rstrip(" ,.，。\n") + link[: len(link) - len(word)]
        return Message([replace(first, text=lead), replace(second, text=word + second.text)])

    def quoted(self, message: Message) -> Message:
        """The same words, handed over as someone else's."""
        before, after = self.rng.choice(self.phrases["quoting"]).split("…")
        lead, mark = (before[:-1], before[-1]) if before.endswith(('"', "“", "「")) else (before, "")
        close, rest = (after[0], after[1:]) if mark else ("", after)
        texts = [part.text for part in message.parts]
        texts[0] = mark + texts[0]
        texts[-1] += close + rest[: len(rest) - len(rest.lstrip())]
        parts = [
            Part(lead, targets("-")),
            *(Part(text, targets("x")) for text in texts),
            Part(rest.lstrip(), targets("-")),
        ]
        return Message([part for part in parts if part.text])

    def typed(self, message: Message, swaps: bool = True) -> Message:
        texts = [part.text for part in message.parts]
        if swaps and self.chance(0.6):
            texts = [self.swappable.sub(partial(self.swap, part), part.text) for part in message.parts]
        style = self.rng.random()
        if style < 0.25:
            texts = [self.casual(text, message.has("not_own")) for text in texts]
        elif style < 0.5 and not PUNCTUATION.search(message.text):
            texts = self.formal(texts, message)
        elif style < 0.6:
            texts[-1] = texts[-1].rstrip(".?!。？！") or texts[-1]
        if self.chance(0.15):
            texts = [re.sub("[a-z]{4,}", self.misspelt, text) for text in texts]
        parts = [replace(part, text=text) for part, text in zip(message.parts, texts, strict=True)]
        if self.chance(0.03):
            parts.insert(0, Part(self.rng.choice(PHRASES["stamps"]), targets("-", ("not_own",))))
        elif self.chance(0.08) and "openers" in self.phrases and not message.has("not_own"):
            parts[0] = replace(parts[0], text=self.rng.choice(self.phrases["openers"]) + parts[0].text)
        return replace(message, parts=parts)

    def placed(self, message: Message) -> Message:
        """Most messages follow something, and seldom answer it."""
        if message.previous or message.system or not self.chance(0.4 * self.lengthen):
            return message
        # After a question, a few bare words would be its answer.
        asks = len(message.text.encode()) > 30 and self.chance(0.3) and self.questions
        return replace(message, previous=self.rng.choice(self.questions if asks else self.endings))

    def swap(self, part: Part, found: re.Match[str]) -> str:
        area = self.areas.get(found[0].lower())
        if area and not part.has(area):
            return found[0]
        word = self.rng.choice(self.alike.get(found[0].lower(), [found[0]]))
        return word[0].upper() + word[1:] if found[0][0].isupper() else word

    def casual(self, text: str, quotes: bool) -> str:
        if not quotes:
            text = (
                PUNCTUATION.sub(lambda mark: "" if mark[0].isascii() or self.chance(0.4) else " ", text)
                or text
            )
        text = text.lower()
        if self.language in ("es", "fr", "pt") and self.chance(0.5):
            text = re.sub("[\u0300-\u036f¿¡]", "", unicodedata.normalize("NFD", text)) or text
        return re.sub(r"(?<=\w)['’](?=\w)", "", text) if self.language == "en" else text

    def formal(self, texts: list[str], message: Message) -> list[str]:
        """Adds the capitals and punctuation that the writer left out."""
        written, opens = [], True
        for at, text in enumerate(texts):
            body, last = text.rstrip(" "), at == len(texts) - 1
            if not body[-1:].isalnum():
                written.append(text)
                continue
            asks = not message.parts[at].has("keep", "instruction")
            if UNSPACED.search(body):
                end = (
                    "？"
                    if asks and CHINESE_QUESTION.search(body)
                    else "。"
                    if last or self.chance(0.3)
                    else "，"
                )
                written.append(body.replace(" ", "，") + end)
                continue
            end = "?" if asks and QUESTION.match(body) else "." if last or self.chance(0.5) else ","
            body = re.sub(r"\bi\b", "I", body[0].upper() + body[1:] if opens else body)
            written.append(body + end + ("" if last else " "))
            opens = end != ","
        return written

    def misspelt(self, found: re.Match[str]) -> str:
        word = found[0]
        if not self.chance(0.2):
            return word
        at = self.rng.randrange(1, len(word) - 1)
        slips = [
            word[at + 1],
            word[at + 1] + word[at],
            word[at] + word[at : at + 2],
            self.rng.choice(LETTERS) + word[at + 1],
        ]
        return word[:at] + self.rng.choice(slips) + word[at + 2 :]
