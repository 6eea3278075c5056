// A parse is fast first and careful second.

import { Careful } from "./careful.js";
import { ParseError } from "./error.js";
import { Fast } from "./fast.js";
import { Tree, classesOf } from "./tree.js";

/**
 * @typedef {object} Grammar
 * @property {string} wasm In base 64.
 * @property {number} inputAddress
 * @property {number} depthLimit
 * @property {import("./tree.js").Kind[]} kinds
 * @property {string[]} fields
 * @property {boolean} hasGaps
 * @property {boolean} hasEmptyNodes
 * @property {import("./careful.js").Plan} plan
 */

/** @param {Grammar} grammar */
export function parserOf(grammar) {
    const fast = new Fast(grammar);
    const classes = classesOf(grammar.kinds);
    return (/** @type {string} */ text) => {
        if (typeof text !== "string") throw new TypeError("the text to parse must be a string");
        const { nodes, byteLength, hasFailed } = fast.parse(text);
        if (nodes) return new Tree(grammar, classes, text, nodes, byteLength).root();
        const bytes = new TextEncoder().encode(text);
        const result = new Careful(grammar, bytes, !hasFailed).parse();
        if (result instanceof Uint32Array) return new Tree(grammar, classes, text, result, bytes.length).root();
        const before = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, result.pos));
        throw new ParseError(text, before.length, result);
    };
}
