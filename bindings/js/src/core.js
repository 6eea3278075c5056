// The one instance of the core, and the objects in it.
//
// A request that fills the engine's stack or the module's memory leaves the instance unusable. The
// next then gets a new one, in which each object is made again when it is needed.

import packed from "../wasm/core.js";
import { Port, fromBase64 } from "./port.js";

/**
 * @typedef {object} Request
 * @property {string} what
 * @property {Handle} [of]
 * @property {number} [new]
 * @property {string} [name]
 * @property {unknown} [options]
 * @property {unknown} [values]
 * @property {unknown} [question]
 *
 * @typedef {(question: any) => string} Answerer It answers what the core asks back, in JSON.
 */

const unpacked = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());

/** @type {Port | undefined} */
let port;
/** @type {Answerer | undefined} */
let answerer;
let lastNumber = 0;

/** A fault of a grammar or of a program, or a limit that a run has met. */
export class LangyardError extends Error {
    /**
     * @param {string} message
     * @param {{ diagnostics?: import("./syntax.js").Diagnostic[], reason?: string | null, status?: number | null }} [details]
     * @param {ErrorOptions} [options]
     */
    constructor(message, { diagnostics = [], reason = null, status = null } = {}, options) {
        super(message, options);
        this.name = "LangyardError";
        this.diagnostics = diagnostics;
        this.reason = reason;
        this.status = status;
    }

    /** @param {readonly import("./syntax.js").Diagnostic[]} errors */
    static throwFor(errors) {
        const lines = errors.map((it) => `${it.file}:${it.line}:${it.column}: error: ${it.message}`);
        if (errors.length > 0) throw new LangyardError(lines.join("\n"), { diagnostics: [...errors] });
    }

    get rendered() {
        return this.diagnostics.map((it) => it.rendered).join("\n\n") || `error: ${this.message}`;
    }
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
    const end = performance.now() + milliseconds;
    try {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
    } catch {
        // A page's own thread may not block.
        while (performance.now() < end);
    }
}

function open() {
    /** @type {Port} */
    const opened = new Port(module, {
        now: (/** @type {number} */ isSince1970) => (isSince1970 ? Date.now() : performance.now()),
        sleep,
        random: Math.random,
        call(/** @type {number} */ address, /** @type {number} */ size) {
            const answer = /** @type {Answerer} */ (answerer)(opened.read(address, size));
            if (port !== opened) throw new Error("a request of the function that was called has failed");
            return opened.write(answer, "")[0];
        },
    });
    return opened;
}

/** Half a surrogate pair has no UTF-8. What replaces it is as long. */
const mend = (/** @type {string} */ json) => (json.includes("\\ud") ? json.replace(/\\(?:ud[89a-f][0-9a-f]{2}|\\)/g, (it) => (it.length > 2 ? "\ufffd" : it)) : json);

/** @param {unknown} value */
export const toJson = (value) => mend(JSON.stringify(value));

/**
 * @param {Request} request
 * @param {string} [text]
 * @param {Answerer} [answer]
 * @returns {[any, ArrayBuffer]}
 */
export function ask(request, text = "", answer) {
    const json = toJson({ ...request, of: request.of?.number() });
    const [asked, outer] = [(port ??= open()), answerer];
    let reply;
    try {
        answerer = answer;
        reply = asked.ask(json, text);
    } catch (cause) {
        if (port === asked) port = undefined;
        // V8 ends the process if the stack runs out while it compiles a regular expression.
        const isDeep = ["stack", "recursion"].some((it) => String(cause).toLowerCase().includes(it));
        throw new LangyardError(isDeep ? "it is nested too deep for the stack of this JavaScript engine" : "the core has run out of memory, or has failed", {}, { cause });
    } finally {
        answerer = outer;
    }
    if (reply[0]?.fault) throw new LangyardError(reply[0].fault.message, reply[0].fault);
    return reply;
}

const unused = new FinalizationRegistry((/** @type {{ number: number, port?: WeakRef<Port> }} */ held) => release(held));

/** @param {{ number: number, port?: WeakRef<Port> }} held */
function release(held) {
    if (port && held.port?.deref() === port) port.ask(toJson({ what: "free", of: held.number }), "");
    held.port = undefined;
}

/** An object of the core. It is freed when this is collected. */
export class Handle {
    /** @type {{ number: number, port?: WeakRef<Port> }} */
    #held = { number: ++lastNumber };
    #make;

    /** @param {(number: number, isFirst: boolean) => void} make It asks for the object, under that number. */
    constructor(make) {
        this.#make = make;
        this.#renew(true);
        unused.register(this, this.#held);
    }

    number() {
        if (!port || this.#held.port?.deref() !== port) this.#renew(false);
        return this.#held.number;
    }

    free() {
        release(this.#held);
    }

    /** @param {boolean} isFirst */
    #renew(isFirst) {
        this.#make(this.#held.number, isFirst);
        this.#held.port = port && new WeakRef(port);
    }
}
