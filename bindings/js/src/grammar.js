// Loading grammars, and what can be asked of one.

import { Handle, ask, toJson } from "./core.js";
import { editorOf } from "./editor.js";
import { Program } from "./program.js";
import { Tree, astOf } from "./results.js";
import { Setup, requireKnown, required } from "./setup.js";
import { Tree as Nodes, classesOf } from "./tree.js";

const { process } = /** @type {any} */ (globalThis);
/** @type {(name: string) => Promise<any> | undefined} */
const fromNode = (name) => process?.versions?.node && import(/* webpackIgnore: true */ /* @vite-ignore */ ["node", name].join(":"));
const [fs, url] = await Promise.all([fromNode("fs"), fromNode("url")]);

/** @param {string} path */
function readText(path) {
    // Opening a pipe could wait for ever.
    if (!fs.statSync(path).isFile()) throw new Error("it is not a file");
    const bytes = fs.readFileSync(path);
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[/** @type {string} */ (bytes.toString("hex", 0, 2))];
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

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
        if (!fs) throw new TypeError("there are no files here: fetch the grammar, and hand it to `Grammar.fromText`");
        /** @type {Map<string, string>} It may have to be loaded again, and must then be the same. */
        const files = new Map();
        const own = String(path instanceof URL ? url.fileURLToPath(path) : path);
        const source = { notation: options.notation, path: process.platform === "win32" ? own.replaceAll("\\", "/") : own };
        return Grammar.#load(source, options.tokens, (name) => {
            try {
                const text = files.get(name) ?? readText(name);
                return files.set(name, text), toJson({ Ok: text });
            } catch (error) {
                return toJson({ Err: /** @type {Error} */ (error).message });
            }
        });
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
        requireKnown(given, ["rule", "partial", "maxDepth"]);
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
