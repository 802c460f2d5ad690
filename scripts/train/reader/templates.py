"""Messages made from templates/, which cross every way to give an order with every way to limit it."""

import random
import re

from messages import HERE, Message, parse

SLOT = re.compile(r"<(\w+)>")


class Templates:
    def __init__(self, language: str, alike: dict[str, str], rng: random.Random) -> None:
        self.rng = rng
        self.choices = {name: [word.strip() for word in words.split(",")] for name, words in alike.items()}
        self.lines = []
        for line in (HERE / f"templates/{language}.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("{"):
                self.lines.append(line)
            elif line and not line.startswith("#"):
                name, choices = line.split(": ", 1)
                self.choices[name] = choices.split(" | ")

    def fill(self, text: str) -> str:
        return SLOT.sub(lambda slot: self.fill(self.rng.choice(self.choices[slot[1]])), text)

    def draw(self) -> Message:
        line = self.fill(self.rng.choice(self.lines))
        if line.endswith((".", "?")):
            line = re.sub(r"(^|[.?] )(\{[^}]*\})([a-z])", lambda at: at[1] + at[2] + at[3].upper(), line)
        return parse(line)
