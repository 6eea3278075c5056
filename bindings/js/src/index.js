export { LangyardError } from "./core.js";
export { highlightGrammar } from "./editor.js";
export { Grammar } from "./grammar.js";
export { TypedValue } from "./values.js";
