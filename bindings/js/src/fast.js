// Runs the WebAssembly parser. Its memory holds tables, the input with end bytes after it, the levels
// of indentation, and last the nodes. It traps when those outgrow the memory, and when it gives up.

import { fromBase64 } from "./port.js";

const PAGE_BYTES = 1 << 16;
const PADDING = 32;
const NODE_BYTES = 16;
const LEVEL_BYTES = 16;
const MAX_KEPT_MEMORY_BYTES = 256 << 20;
/** The last pages are never used, so that no address wraps round. */
const MAX_MEMORY_BYTES = 2 ** 32 - 2 * PAGE_BYTES;

const encoder = new TextEncoder();

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(start: number, length: number, budget: bigint, calls: number, levels: number, nodes: number) => number} parse
 */

export class Fast {
    #grammar;
    /** @type {WebAssembly.Module | undefined} */
    #module;
    /** @type {Exports | undefined} */
    #kept;

    /** @param {import("./parser.js").Grammar} grammar */
    constructor(grammar) {
        this.#grammar = grammar;
    }

    /**
     * With no result, the text has either failed or been given up on.
     * @param {string} text
     * @returns {{ nodes: Uint32Array, byteLength: number } | undefined}
     */
    parse(text) {
        const { inputAddress, depthLimit } = this.#grammar;
        const exports = this.#kept ?? this.#instantiate();
        const memory = exports.memory;
        this.#kept = undefined;
        const inputEnd = inputAddress + 3 * text.length + PADDING;
        if (inputEnd > MAX_MEMORY_BYTES / 2 || !reserve(memory, inputEnd)) return undefined;
        const input = new Uint8Array(memory.buffer, inputAddress);
        const length = encoder.encodeInto(text, input.subarray(0, 3 * text.length)).written;
        input.fill(0xff, length, length + PADDING);
        const levels = aligned(inputAddress + length + PADDING);
        const nodes = levels + aligned(length / 4 + 64) * LEVEL_BYTES;
        const start = text.startsWith("\uFEFF") ? 3 : 0;
        for (let room = 4 * length + PAGE_BYTES; reserve(memory, nodes + room); room = 4 * (memory.buffer.byteLength - nodes)) {
            const lastNode = new Uint32Array(memory.buffer, memory.buffer.byteLength - NODE_BYTES);
            lastNode[0] = 0;
            this.#kept = memory.buffer.byteLength <= MAX_KEPT_MEMORY_BYTES ? exports : undefined;
            try {
                const end = exports.parse(start, length, BigInt(16 * length + PAGE_BYTES), Math.max(depthLimit - 1, 0), levels, nodes) >>> 0;
                if (end === 0) return undefined;
                return { nodes: new Uint32Array(memory.buffer.slice(nodes, end)), byteLength: length };
            } catch {
                // Engines word their traps differently, but no node has the kind 0.
                if (lastNode[0] === 0) break;
            }
        }
        return undefined;
    }

    #instantiate() {
        this.#module ??= new WebAssembly.Module(fromBase64(this.#grammar.wasm));
        return /** @type {Exports} */ (/** @type {unknown} */ (new WebAssembly.Instance(this.#module).exports));
    }
}

/** @param {number} size */
function aligned(size) {
    return Math.ceil(size / NODE_BYTES) * NODE_BYTES;
}

/**
 * Pages cost nothing until they are touched.
 * @param {WebAssembly.Memory} memory
 * @param {number} bytes
 */
function reserve(memory, bytes) {
    const lacking = Math.min(bytes, MAX_MEMORY_BYTES) - memory.buffer.byteLength;
    try {
        if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
        return lacking > 0 || bytes <= MAX_MEMORY_BYTES;
    } catch {
        return false;
    }
}
