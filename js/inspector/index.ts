// The entry of `kedge/inspector`. Importing it defines <kedge-inspector>; on a server it does nothing.
import type { InspectorEvents } from "./types.js";
import { KedgeInspector } from "./element.js";

export type { InspectorEvents, ViewName } from "./types.js";
export { KedgeInspector };

declare global {
  interface HTMLElementTagNameMap {
    "kedge-inspector": KedgeInspector;
  }
  interface HTMLElementEventMap {
    "kedge-connect": CustomEvent<InspectorEvents["kedge-connect"]>;
    "kedge-disconnect": CustomEvent<null>;
    "kedge-clear": CustomEvent<null>;
    "kedge-thread": CustomEvent<InspectorEvents["kedge-thread"]>;
  }
}

if (typeof customElements !== "undefined" && !customElements.get("kedge-inspector")) {
  customElements.define("kedge-inspector", KedgeInspector);
}
