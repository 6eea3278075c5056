import type { Extension } from "@codemirror/state";

import type { Grammar, Setup } from "./index.js";

/** Colours, errors, completion and hover for the texts of a grammar. A colour is the class `langyard-KIND`. */
export function langyard(grammar: Grammar, setup?: Setup): Extension;
