// A vault with a clock of its own, and chats played through `prepare` and `record`.
import { memoryStore, openMemory } from "kedge";

export const MODEL = "claude-sonnet-5-6";
const KEDGE_BLOCK = /\[Kedge [^]*?\[\/Kedge\]/g;

export class Chats {
  /** @param {import("kedge").Memory} memory @param {{ now: number }} clock */
  constructor(memory, clock) {
    this.memory = memory;
    this.clock = clock;
    this.asked = 0;
  }

  /** @param {import("kedge").MemoryOptions} [options] */
  static async open(options) {
    const clock = { now: Date.UTC(2026, 2, 10) };
    return new Chats(await openMemory({ store: memoryStore(), now: () => new Date(clock.now), ...options }), clock);
  }

  /** @param {string} time */
  at(time) {
    this.clock.now = Date.parse(time);
    return this;
  }

  /**
   * Plays a chat a minute a turn, and gives the text that Kedge added to its last request.
   * @param {string} id
   * @param {[string, string][]} turns
   * @param {import("kedge").ThreadOptions} [options]
   */
  async play(id, turns, options) {
    const thread = this.memory.thread(id, { format: "anthropic", ...options });
    /** @type {{ role: string, content: string | { text: string }[] }[]} */
    const messages = [];
    let sent = messages;
    for (const [said, answer] of turns) {
      this.clock.now += 60_000;
      messages.push({ role: "user", content: said });
      sent = (await thread.prepare({ model: MODEL, max_tokens: 300, messages: [...messages] })).request.messages;
      await thread.record({ role: "assistant", stop_reason: "end_turn", content: [{ type: "text", text: answer }] });
      messages.push({ role: "assistant", content: answer });
    }
    const texts = sent.flatMap(({ content }) =>
      typeof content === "string" ? content : content.map(({ text }) => text),
    );
    return texts.join("\n").match(KEDGE_BLOCK)?.join("\n") ?? "";
  }

  /**
   * What a new chat is given for these messages. The chat is then erased, so that it bears on no later one.
   * @param {string[]} messages
   */
  async ask(messages) {
    const id = `asked ${++this.asked}`;
    const added = await this.play(
      id,
      messages.map((said) => [said, "Go on."]),
    );
    await this.memory.forget(id);
    return added;
  }
}
