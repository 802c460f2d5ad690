"""A stock Chainlit chat."""

import chainlit
from bot import answer


@chainlit.on_message
async def respond(message: chainlit.Message) -> None:
    reply = chainlit.Message(content="")
    for word in answer(message.content):
        await reply.stream_token(word)
    await reply.send()
