// Loading grammars, and what can be asked of one.

import { Handle, ask } from "./core.js";
import { editorOf } from "./editor.js";
import { pathOf, reader } from "./files.js";
import { Model } from "./model.js";
import { Pattern } from "./pattern.js";
import { Program } from "./program.js";
import { Tree, astOf } from "./results.js";
import { Setup, requireKnown, required } from "./setup.js";
import { Tree as Nodes, classesOf } from "./tree.js";

/** @type {Map<string, Grammar>} */
const bundled = new Map();

export class Grammar {
    #handle;
    /** @type {[import("./tree.js").Names, ReturnType<typeof classesOf>] | undefined} */
    #names;

    /** @param {Handle} handle */
    constructor(handle) {
        if (!(handle instanceof Handle)) throw new TypeError("a grammar comes from `Grammar.fromYard`, `fromText`, `fromFile` or `bundled`");
        this.#handle = handle;
    }

    /** @param {string} name */
    static bundled(name) {
        const grammar = bundled.get(name) ?? Grammar.#load({ bundled: String(name) }, undefined);
        return bundled.set(name, grammar), grammar;
    }

    static bundledNames() {
        return ask({ what: "bundledNames" })[0];
    }

    static notations() {
        return ask({ what: "notations" })[0];
    }

    /**
     * @param {string} text
     * @param {import("./index.js").TextOptions} options
     */
    static fromYard(text, options = {}) {
        return Grammar.fromText(text, { ...options, notation: "yard" });
    }

    /**
     * @param {string} text
     * @param {import("./index.js").TextOptions} options
     */
    static fromText(text, options = {}) {
        requireKnown(options, ["name", "notation", "modules", "tokens"]);
        if (typeof text !== "string") throw new TypeError("the grammar must be a string");
        const { tokens, modules, ...rest } = options;
        return Grammar.#load({ ...rest, text, modules: { ...modules } }, tokens);
    }

    /**
     * @param {string | URL} path
     * @param {import("./index.js").FileOptions} options
     */
    static fromFile(path, options = {}) {
        requireKnown(options, ["notation", "tokens"]);
        return Grammar.#load({ notation: options.notation, path: pathOf(path) }, options.tokens, reader(false));
    }

    /**
     * @param {object} options
     * @param {unknown} tokens
     * @param {import("./core.js").Answerer} [read]
     */
    static #load(options, tokens, read) {
        if (tokens !== undefined && !(tokens instanceof Grammar)) throw new TypeError("`tokens` must be a grammar");
        return new Grammar(new Handle((number) => ask({ what: "load", of: tokens && tokens.#handle, new: number, options }, "", read)));
    }

    get rules() {
        return this.#ask("rules");
    }

    get hasActions() {
        return this.#ask("hasActions");
    }

    get isModel() {
        return this.#ask("isModel");
    }

    warnings() {
        return this.#ask("warnings");
    }

    toJson() {
        return this.#ask("save");
    }

    toHtml(title = "") {
        return this.#ask("diagrams", title);
    }

    /** @param {import("./index.js").ParseOptions} given */
    withOptions(given) {
        requireKnown(given, ["rule", "partial", "firstReading", "maxDepth"]);
        const options = { ...given };
        return new Grammar(new Handle((number) => ask({ what: "withOptions", of: this.#handle, new: number, options })));
    }

    /** @param {string} name */
    languageOf(name) {
        return new Grammar(new Handle((number) => ask({ what: "scriptLanguage", of: this.#handle, new: number, name })));
    }

    /** @param {string} text */
    parse(text, name = "input") {
        if (!this.#names) {
            const [kinds, fields, hasGaps] = this.#ask("names");
            this.#names = [{ kinds, fields, hasGaps, hasEmptyNodes: false }, classesOf(kinds)];
        }
        const [[errors, byteLength], nodes] = ask({ what: "parse", of: this.#handle, name }, required(text));
        return new Tree(this.#handle, text, new Nodes(...this.#names, text, new Uint32Array(nodes), byteLength).root(), errors);
    }

    /** @param {string} text */
    ast(text, name = "input") {
        return astOf(ask({ what: "ast", of: this.#handle, name }, required(text))[0]);
    }

    /** @param {string} text */
    check(text, setup = {}) {
        return ask({ what: "check", of: this.#handle, ...new Setup(setup).request }, required(text))[0];
    }

    /** @param {string} text */
    compile(text, setup = {}) {
        return new Program(this.#handle, required(text), new Setup(setup));
    }

    /** @param {import("./index.js").LinkOptions} given */
    link(given) {
        requireKnown(given, ["files", "texts", "importRoots"]);
        const { files = [], texts = {}, importRoots = [] } = given;
        const roots = importRoots.map((it) => (files.length > 0 ? pathOf(it) : it));
        const [options, read] = [{ files: files.map(pathOf), texts: Object.entries(texts), roots }, reader(true)];
        return new Model(this, new Handle((number) => ask({ what: "link", of: this.#handle, new: number, options }, "", read)));
    }

    /**
     * @param {string} text
     * @param {import("./index.js").FormatOptions} options
     */
    format(text, options = {}) {
        requireKnown(options, ["width", "range"]);
        return this.#rewriting({ format: { ...options } }, text);
    }

    /**
     * @param {string} code
     * @param {import("./index.js").PatternOptions} options
     */
    pattern(code, options = {}) {
        return new Pattern((question, text) => this.#rewriting(question, text), code, options);
    }

    /**
     * @param {object} options
     * @param {string} text
     */
    #rewriting(options, text) {
        return ask({ what: "rewriting", of: this.#handle, options }, required(text))[0];
    }

    editor(setup = {}) {
        return editorOf(this.#handle, new Setup(setup));
    }

    free() {
        this.#handle.free();
    }

    /**
     * @param {string} what
     * @param {string} [name]
     */
    #ask(what, name) {
        return ask({ what, of: this.#handle, name })[0];
    }
}
