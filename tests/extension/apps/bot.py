"""What the three chat apps share: a slow bot that notes each message in the working folder."""

import json
import time
from collections.abc import Iterator


def answer(message: str) -> Iterator[str]:
    """Yields the words of a numbered answer, after noting the message as the app received it."""
    with open("received.jsonl", "a+", encoding="utf-8") as file:
        file.write(json.dumps(message) + "\n")
        file.seek(0)
        number = len(file.readlines())
    for word in ["Noted, ", "and ", "this ", "is ", "reply ", f"{number}."]:
        time.sleep(0.15)
        yield word
