// Talks to a module that `bindings/wasm` has been built into.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(size: number) => number} room
 * @property {(jsonSize: number, size: number) => number} ask
 */

/** @param {string} text */
export function fromBase64(text) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    return bytes;
}

/** Once a request has thrown, the module's state is lost, and the port must be dropped. */
export class Port {
    #exports;

    /**
     * @param {WebAssembly.Module} module
     * @param {WebAssembly.ModuleImports} [host]
     */
    constructor(module, host = {}) {
        this.#exports = /** @type {Exports} */ (/** @type {unknown} */ (new WebAssembly.Instance(module, { host }).exports));
    }

    /**
     * @param {string} json
     * @param {string | Uint8Array} content
     * @returns {[any, ArrayBuffer]}
     */
    ask(json, content) {
        const address = this.#exports.ask(...this.write(json, content)) >>> 0;
        const buffer = this.#exports.memory.buffer;
        const [jsonStart, jsonSize, start, size] = new Uint32Array(buffer, address, 4);
        return [this.read(jsonStart, jsonSize), buffer.slice(start, start + size)];
    }

    /**
     * @param {number} address
     * @param {number} size
     */
    read(address, size) {
        return JSON.parse(decoder.decode(new Uint8Array(this.#exports.memory.buffer, address >>> 0, size)));
    }

    /**
     * Returns the sizes of the two parts.
     * @param {string} head
     * @param {string | Uint8Array} content
     * @returns {[number, number]}
     */
    write(head, content) {
        // Most texts are nearly all ASCII.
        for (const spare of [1.25, 3]) {
            const size = 3 * head.length + Math.ceil(spare * content.length) + 4;
            const address = this.#exports.room(size) >>> 0;
            const room = new Uint8Array(this.#exports.memory.buffer, address, size);
            const first = encoder.encodeInto(head, room).written;
            if (typeof content !== "string") return room.set(content, first), [first, content.length];
            const { read, written } = encoder.encodeInto(content, room.subarray(first));
            if (read === content.length) return [first, written];
        }
        throw new Error("no unit of UTF-16 takes more than three bytes");
    }
}
