"""A stock Gradio ChatInterface."""

from collections.abc import Iterator
from itertools import accumulate

import gradio
from bot import answer


def respond(message: str, history: object) -> Iterator[str]:
    yield from accumulate(answer(message))


gradio.ChatInterface(respond).launch()
