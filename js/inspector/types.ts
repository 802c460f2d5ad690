// The public types. They must not name Preact's, which a user of the package may not have.
export const VIEWS = ["threads", "profile", "rules", "facts", "health", "activity", "sync", "data"] as const;
export type ViewName = (typeof VIEWS)[number];

/** The `detail` of each event of the element. */
export interface InspectorEvents {
  "kedge-connect": { url: string };
  "kedge-disconnect": null;
  "kedge-clear": null;
  "kedge-thread": { thread: string };
}
