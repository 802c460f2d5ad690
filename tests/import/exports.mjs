// Made-up exports in the shapes that ChatGPT and Claude write.

export const DAY = 86_400_000;
export const START = Date.UTC(2025, 0, 1);

/** A conversation that starts `day` days after START. Texts alternate, the user's first, a minute apart. */
export function chatgpt(id, day, texts) {
  const seconds = (START + day * DAY) / 1000;
  const mapping = { 0: { id: "0", message: null, parent: null, children: ["1"] } };
  texts.forEach((text, i) => {
    const message = {
      id: String(i + 1),
      author: { role: i % 2 ? "assistant" : "user", name: null, metadata: {} },
      create_time: seconds + i * 60,
      update_time: null,
      content: { content_type: "text", parts: [text] },
      status: "finished_successfully",
      weight: 1,
      metadata: { citations: [], model_slug: "gpt-4o" },
      recipient: "all",
    };
    mapping[i + 1] = { id: message.id, message, parent: String(i) };
  });
  return {
    title: `Chat ${id}`,
    create_time: seconds,
    mapping,
    current_node: String(texts.length),
    conversation_id: id,
  };
}

/** As `chatgpt`. */
export function claude(id, day, texts) {
  const time = (i) => new Date(START + day * DAY + i * 60_000).toISOString();
  const chat_messages = texts.map((text, i) => ({
    uuid: `${id}-${i}`,
    parent_message_uuid: i ? `${id}-${i - 1}` : "00000000-0000-4000-8000-000000000000",
    sender: i % 2 ? "assistant" : "human",
    created_at: time(i),
    text,
    content: [{ type: "text", text }],
    attachments: [],
    files: [],
  }));
  return { uuid: id, name: `Chat ${id}`, created_at: time(0), chat_messages };
}
