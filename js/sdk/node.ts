// kedge/node
export { fileStore } from "./stores/file.js";
