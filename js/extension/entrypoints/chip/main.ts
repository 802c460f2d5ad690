// The chip: what will be added to the message being typed, each with a box that removes it.
import { button, make, say } from "../../shared/dom.js";
import { ask, type Chip, onNotice } from "../../shared/messages.js";

const isOpen = (): boolean => innerHeight >= 100;
const [list, summary] = [make("ul"), button("", () => ask("expand", !isOpen()))];
document.documentElement.lang = say("language");
document.querySelector("main")?.append(
  list,
  make(
    "div",
    { className: "pill" },
    summary,
    button(say("pause"), () => ask("pause")),
  ),
);

function show({ items, removed }: Chip): void {
  const gone = new Set(removed);
  const count = (): void => {
    const kept = items.filter((item) => !gone.has(item.id)).length;
    summary.textContent = kept > 0 ? say("chipAdds", kept) : say("chipNothing");
  };
  const row = (item: Chip["items"][number]): HTMLElement => {
    const box = make("input", { type: "checkbox", checked: !gone.has(item.id) });
    box.onchange = () => {
      gone[box.checked ? "delete" : "add"](item.id);
      count();
      void ask("remove", [...gone]);
    };
    return make(
      "li",
      {},
      make(
        "label",
        {},
        box,
        make("span", { className: "quiet" }, say(`kind_${item.kind}`)),
        make("span", { className: "text" }, item.text),
      ),
    );
  };
  list.replaceChildren(...items.map(row));
  count();
}

const refresh = (): void => void ask("chip").then(show);
const reflect = (): void => void (summary.ariaExpanded = String(isOpen()));
onNotice(({ notice }) => notice === "chip" && refresh());
addEventListener("resize", reflect);
addEventListener("keydown", ({ key }) => key === "Escape" && void ask("expand", false));
reflect();
refresh();
