// Code with holes, and what it finds.

import { requireKnown, required } from "./setup.js";

const RELATIONS = /** @type {const} */ (["inside", "notInside", "has", "notHas"]);

/** @typedef {[kind: string, place: [number, number], line: number, column: number, holes: Record<string, [number, number]>]} Row */

export class Pattern {
    #ask;
    /** @type {object} */
    #code;

    /**
     * @param {(options: object, text: string) => unknown} ask
     * @param {string} code
     * @param {import("./index.js").PatternOptions} options
     */
    constructor(ask, code, options) {
        requireKnown(options, ["kind", "where", "sign", ...RELATIONS]);
        const { kind = [], where = {}, sign } = options;
        const related = RELATIONS.map((key) => {
            const other = options[key];
            return [key, other instanceof Pattern ? other.#code : other && { code: other, sign }];
        });
        this.#ask = ask;
        this.#code = { code: required(code), sign, kind: [kind].flat(), where: { ...where }, ...Object.fromEntries(related) };
        this.find("");
    }

    /** @param {string} text */
    find(text) {
        /** @param {[number, number]} place */
        const part = ([start, end]) => ({ text: text.slice(start, end), start, end });
        return /** @type {Row[]} */ (this.#ask({ find: this.#code }, text)).map(([kind, place, line, column, holes]) => ({
            ...part(place),
            line,
            column,
            kind,
            holes: Object.fromEntries(Object.entries(holes).map(([name, it]) => [name, part(it)])),
        }));
    }

    /**
     * @param {string} text
     * @param {string} template
     */
    rewrite(text, template) {
        return /** @type {string} */ (this.#ask({ rewrite: [this.#code, required(template)] }, text));
    }
}
