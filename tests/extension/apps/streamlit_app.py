"""A stock Streamlit chat."""

import streamlit
from bot import answer

history = streamlit.session_state.setdefault("history", [])
for role, text in history:
    streamlit.chat_message(role).markdown(text)

if message := streamlit.chat_input():
    streamlit.chat_message("user").markdown(message)
    history.append(("user", message))
    history.append(("assistant", streamlit.chat_message("assistant").write_stream(answer(message))))
