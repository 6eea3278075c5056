// The answers for an editor. Each comes from the whole text as it is now.

import { ask } from "./core.js";
import { required } from "./setup.js";

/** @param {[string[], ArrayBuffer]} reply */
function highlightsOf([kinds, buffer]) {
    const numbers = new Uint32Array(buffer);
    return Array.from({ length: numbers.length / 3 }, (_, at) => ({ start: numbers[3 * at], end: numbers[3 * at + 1], kind: kinds[numbers[3 * at + 2]] }));
}

/** @param {string} text */
export function highlightGrammar(text, notation = "yard") {
    return highlightsOf(ask({ what: "highlightGrammar", name: notation }, required(text)));
}

/**
 * @param {import("./core.js").Handle} grammar
 * @param {import("./setup.js").Setup} setup
 * @returns {import("./index.js").Editor}
 */
export function editorOf(grammar, setup) {
    /** @type {(text: string, question: unknown) => [any, ArrayBuffer]} */
    const answer = (text, question) => ask({ what: "editor", of: grammar, question, ...setup.request }, required(text));
    const whole = (/** @type {string} */ question) => (/** @type {string} */ text) => answer(text, question)[0];
    const at = (/** @type {string} */ question) => (/** @type {string} */ text, /** @type {number} */ index) => answer(text, { [question]: index })[0];
    // A fault of the setup is to show at once.
    answer("", "folds");
    return {
        diagnostics: whole("diagnostics"),
        highlights: (text) => highlightsOf(answer(text, "highlights")),
        folds: whole("folds"),
        symbols: whole("symbols"),
        completions: at("completions"),
        hover: at("hover"),
        signature: at("signature"),
        definition: at("definition"),
        references: at("references"),
        rename: (text, index, name) => answer(text, { rename: [index, name] })[0],
    };
}
