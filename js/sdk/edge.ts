// kedge/edge
export { durableObjectStore, type SqliteStorage } from "./stores/durable-object.js";
