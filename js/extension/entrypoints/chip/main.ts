// The chip: what will be added to the message being typed, each with a box that removes it. The content script is
// told before the list changes and after, so that it never sends anything but what is on screen.
import type { Addition } from "kedge";
import { button, make, say } from "../../shared/dom.js";
import { ask, type Offer, onNotice, type Preview, type Unticked } from "../../shared/messages.js";

const isOpen = (): boolean => innerHeight >= 100;
const expand = (open: boolean): void => void ask("tell", { notice: "expand", open });
const [list, summary] = [make("ul"), button(say("chipLooking"), () => expand(!isOpen()))];
const pause = button(say("pause"), () => ask("pause"));
document.documentElement.lang = say("language");
document.querySelector("main")?.append(list, make("div", { className: "pill" }, summary, pause));

let preview: Preview | undefined;
let listed: Addition[] = [];
let unticked: Unticked = [];
/** What is on screen. */
let drawn = "";
/** Grows with each tick and each new message, either of which makes an offer that is on its way wrong. */
let revision = 0;
let [isBehind, isUpdating] = [false, false];

function count(): void {
  const ticked = list.querySelectorAll(":checked").length;
  summary.textContent = ticked > 0 ? say("chipAdds", ticked) : say("chipNothing");
}

function row(item: Addition, checked: boolean): HTMLElement {
  const box = make("input", { type: "checkbox", checked });
  box.onchange = () => {
    const others = (unticked === "all" ? listed : unticked).filter(
      ({ id, text }) => id !== item.id && text !== item.text,
    );
    if (box.checked) unticked = others;
    else unticked = list.querySelector(":checked") ? [...others, item] : "all";
    [drawn, revision] = ["", revision + 1];
    count();
    void update();
  };
  const [kind, text] = [
    make("span", { className: "quiet" }, say(`kind_${item.kind}`)),
    make("span", { className: "text" }, item.text),
  ];
  return make("li", {}, make("label", {}, box, kind, text));
}

function draw({ items, given }: Offer): void {
  const isGiven = (item: Addition): boolean => given.some(({ id }) => id === item.id);
  listed = items;
  const texts = [...list.querySelectorAll(".text")].map(({ textContent }) => textContent);
  // Drawing the same rows again would take the keyboard's focus from them.
  if (texts.length === items.length && items.every(({ text }, at) => text === texts[at]))
    list.querySelectorAll("input").forEach((box, at) => (box.checked = isGiven(items[at] as Addition)));
  else list.replaceChildren(...items.map((item) => row(item, isGiven(item))));
  count();
}

async function updateOnce({ serial, draft }: Preview): Promise<void> {
  if (!draft) return;
  const started = revision;
  const offer = await ask("offer", { draft, unticked }).catch(() => undefined);
  const additions = offer && { blocks: offer.blocks, given: offer.given };
  const next = JSON.stringify([offer?.items, offer?.given]);
  if (revision !== started) return;
  if (next !== drawn) {
    if (!(await ask("tell", { notice: "changing" })) || revision !== started) return;
    draw(offer ?? { items: [], given: [], blocks: "" });
    drawn = next;
  }
  await ask("tell", { notice: "shown", serial, additions });
}

/** Makes one offer at a time, always for the latest draft. */
async function update(): Promise<void> {
  isBehind = true;
  if (isUpdating) return;
  isUpdating = true;
  while (isBehind && preview) {
    isBehind = false;
    await updateOnce(preview).catch(console.warn);
  }
  isUpdating = false;
}

onNotice((notice) => {
  if (notice.notice !== "preview" || notice.chip !== location.hash.slice(1)) return;
  preview = notice;
  if (notice.draft) return void update();
  [unticked, drawn, revision] = [[], "", revision + 1];
  list.replaceChildren();
  summary.textContent = say("chipLooking");
});
const reflect = (): void => void (summary.ariaExpanded = String(isOpen()));
addEventListener("resize", reflect);
addEventListener("keydown", ({ key }) => key === "Escape" && expand(false));
reflect();
