// A generated parser is fast first. Where that fails, a second module finds the errors and recovers.

import { Fast } from "./fast.js";
import { Port, fromBase64 } from "./port.js";
import { Tree, classesOf } from "./tree.js";

/**
 * @typedef {object} Engines Each text is in base 64.
 * @property {string} wasm
 * @property {number} inputAddress
 * @property {number} depthLimit
 * @property {string} plans
 * @property {string} recovery
 *
 * @typedef {Engines & import("./tree.js").Names} Grammar
 * @typedef {import("./syntax.js").Diagnostic} Diagnostic
 */

export class ParseError extends SyntaxError {
    /** @param {Diagnostic[]} errors */
    constructor(errors) {
        const [{ line, column, message, start, expected }] = errors;
        super(`${line}:${column}: ${message}`);
        this.name = "ParseError";
        this.offset = start;
        this.line = line;
        this.column = column;
        this.expected = expected;
        this.errors = errors;
    }
}

/** @param {Grammar} grammar */
export function parserOf(grammar) {
    const [fast, classes] = [new Fast(grammar), classesOf(grammar.kinds)];
    /** @type {WebAssembly.Module | undefined} */
    let module;
    /** @type {Port | undefined} */
    let kept;
    const open = () => {
        const port = new Port((module ??= new WebAssembly.Module(fromBase64(grammar.recovery))));
        return port.ask("", fromBase64(grammar.plans)), port;
    };
    const recover = (/** @type {string} */ text, name = "input") => {
        if (typeof text !== "string") throw new TypeError("the text to parse must be a string");
        const found = fast.parse(text);
        if (found) return { root: new Tree(grammar, classes, text, found.nodes, found.byteLength).root(), errors: [] };
        const port = kept ?? open();
        kept = undefined;
        const [[errors, byteLength], nodes] = port.ask(JSON.stringify([grammar.depthLimit, String(name).replace(/\p{Surrogate}/gu, "\ufffd")]), text);
        kept = port;
        const tree = new Tree({ ...grammar, hasEmptyNodes: false }, classes, text, new Uint32Array(nodes), byteLength);
        return { root: tree.root(), errors: /** @type {Diagnostic[]} */ (errors) };
    };
    const parse = (/** @type {string} */ text) => {
        const { root, errors } = recover(text);
        if (errors.length > 0) throw new ParseError(errors);
        return root;
    };
    return { parse, recover };
}
