// Files whose names are linked. The core knows a node by the number of its file and its place in the tree.

import { LangyardError, ask } from "./core.js";
import { placeOf } from "./tree.js";

/** @typedef {import("./index.js").ModelFile} ModelFile */

export class Model {
    #handle;
    /** @type {ModelFile[]} With the preludes. */
    #files;
    /** @type {Map<unknown, number>} By the root of its tree. */
    #numbers = new Map();

    /**
     * @param {import("./grammar.js").Grammar} grammar
     * @param {import("./core.js").Handle} handle
     */
    constructor(grammar, handle) {
        this.#handle = handle;
        /** @type {[string, boolean, number[]][]} */
        const rows = this.#ask("files");
        this.#files = rows.map(([name, , imports], number) => {
            /** @type {any} */
            let tree;
            const parse = () => ((tree = grammar.parse(this.#ask("text", number), name)), this.#numbers.set(tree.root, number), tree);
            const imported = () => imports.map((it) => this.#files[it]);
            return {
                name,
                get tree() {
                    return tree ?? parse();
                },
                get imports() {
                    return imported();
                },
                diagnostics: () => this.#ask("diagnostics", number),
                toJson: () => this.#ask("json", number),
            };
        });
        this.files = this.#files.filter((_, number) => !rows[number][1]);
    }

    diagnostics() {
        return this.files.flatMap((it) => it.diagnostics());
    }

    checked() {
        LangyardError.throwFor(this.diagnostics().filter((it) => it.severity === "error"));
        return this;
    }

    /** @param {any} reference */
    follow(reference) {
        return this.#node(this.#askOf("follow", reference));
    }

    /** @param {any} reference */
    path(reference) {
        return this.#askOf("path", reference).map((/** @type {number[]} */ it) => this.#node(it));
    }

    /** @param {string} name */
    find(name) {
        return this.#node(this.#ask("find", 0, 0, String(name)));
    }

    /** @param {any} node */
    qualifiedName(node) {
        return this.#askOf("qualifiedName", node) ?? undefined;
    }

    /** @param {any} node */
    members(node) {
        return this.#askOf("members", node).map((/** @type {number[]} */ it) => this.#node(it));
    }

    /** @param {any} node */
    doc(node) {
        return this.#askOf("doc", node);
    }

    /** @param {any} node */
    fileOf(node) {
        return this.#files[this.#number(node)];
    }

    free() {
        this.#handle.free();
    }

    /** @param {any} node */
    #number(node) {
        while (node?.parent) node = node.parent;
        const number = this.#numbers.get(node);
        if (number === undefined) throw new TypeError("this is no node of this model's files");
        return number;
    }

    /** @param {string} what */
    #ask(what, file = 0, node = 0, name = "") {
        return ask({ what: "model", of: this.#handle, question: [what, file, node, name] })[0];
    }

    /** @type {(what: string, node: any) => any} */
    #askOf(what, node) {
        return this.#ask(what, this.#number(node), placeOf(node) / 4);
    }

    /** @param {number[] | null} place */
    #node(place) {
        if (!place) return undefined;
        /** @type {any} */
        let node = this.#files[place[0]].tree.root;
        // A node stands after all that is inside it.
        while (placeOf(node) !== 4 * place[1]) {
            let [low, high] = [0, node.children.length - 1];
            while (low < high) {
                const middle = (low + high) >> 1;
                [low, high] = placeOf(node.children[middle]) < 4 * place[1] ? [middle + 1, high] : [low, middle];
            }
            node = node.children[low];
        }
        return node;
    }
}
