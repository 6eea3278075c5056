// What a grammar makes of a text: its tree, its tokens and its common AST.

import { LangyardError, ask } from "./core.js";
import { integer } from "./values.js";

/** @typedef {import("./syntax.js").Diagnostic} Diagnostic */

export class Tree {
    #grammar;

    /**
     * @param {import("./core.js").Handle} grammar
     * @param {string} text
     * @param {unknown} root
     * @param {Diagnostic[]} errors
     */
    constructor(grammar, text, root, errors) {
        this.#grammar = grammar;
        this.text = text;
        this.root = root;
        this.errors = errors;
    }

    checked() {
        LangyardError.throwFor(this.errors);
        return this;
    }

    tokens() {
        const [kinds, buffer] = ask({ what: "tokens", of: this.#grammar }, this.text);
        const numbers = new Uint32Array(buffer);
        return Array.from({ length: numbers.length / 3 }, (_, at) => {
            const [start, end, role] = [numbers[3 * at - 3] ?? 0, numbers[3 * at], numbers[3 * at + 2]];
            return { kind: kinds[numbers[3 * at + 1]], text: this.text.slice(start, end), start, end, isSkipped: role > 0, isComment: role > 1 };
        });
    }

    toString() {
        return String(this.root);
    }
}

/**
 * @param {[[string, number, number, [string, any][]][], Diagnostic[]]} data as `bindings/common/src/ast.rs` writes it
 * @returns {import("./index.js").Ast}
 */
export function astOf([rows, errors]) {
    /** @type {import("./index.js").AstNode[]} */
    const nodes = [];
    for (const [kind, start, end, written] of rows) {
        /** @type {import("./index.js").AstNode[]} */
        const children = [];
        const child = (/** @type {number} */ index) => (children.push(nodes[index]), nodes[index]);
        const slot = (/** @type {any} */ it) => {
            if (it === null || typeof it === "string") return it;
            if ("node" in it || "nodes" in it) return it.nodes?.map(child) ?? child(it.node);
            return "int" in it ? integer(it.int) : Number(it.float);
        };
        nodes.push({ kind, start, end, slots: Object.fromEntries(written.map(([name, it]) => [name, slot(it)])), children });
    }
    return { root: nodes[nodes.length - 1], errors };
}
