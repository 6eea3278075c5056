// Values on their way to and from a program. `bindings/wasm/src/values.rs` has their form.

const MAX_DEPTH = 128;
/** A value that holds another twice, level by level, has no end in practice. */
const MAX_PARTS = 1 << 24;
const TYPES = ["Decimal", "Date", "DateTime", "Duration", "Regex"];

/** @typedef {[tag: string, content: any][]} Flat */

export class TypedValue {
    /**
     * @param {string} type
     * @param {string} text
     */
    constructor(type, text) {
        if (!TYPES.includes(type)) throw new TypeError(`there is no type \`${type}\`: there are ${TYPES.join(", ")}`);
        if (typeof text !== "string") throw new TypeError(`a ${type} is made from a string`);
        this.type = type;
        this.text = text;
        Object.freeze(this);
    }

    get [Symbol.toStringTag]() {
        return "TypedValue";
    }

    toString() {
        return this.text;
    }

    toJSON() {
        return this.text;
    }
}

/**
 * @param {unknown} value
 * @returns {Flat}
 */
export function flatten(value) {
    /** @type {Flat} */
    const flat = [];
    /** @type {(it: any, depth: number) => unknown} */
    const write = (it, depth) => {
        if (depth > MAX_DEPTH || flat.length > MAX_PARTS) throw new RangeError("the value holds itself, or is too deep or too large");
        if (it === undefined || it === null) return flat.push(["Null", null]);
        if (typeof it === "boolean") return flat.push(["Bool", it]);
        if (typeof it === "bigint" && BigInt.asIntN(64, it) !== it) throw new RangeError(`${it} is too large for an Int`);
        if (typeof it === "bigint" || (Number.isSafeInteger(it) && !Object.is(it, -0))) return flat.push(["Int", String(it)]);
        if (typeof it === "number") return flat.push(["Float", Object.is(it, -0) ? "-0" : String(it)]);
        if (typeof it === "string" && /\p{Surrogate}/u.test(it)) throw new RangeError("a string has half of a surrogate pair");
        if (typeof it === "string") return flat.push(["String", it]);
        const kind = Object.prototype.toString.call(it).slice("[object ".length, -1);
        if (kind === "TypedValue") return flat.push([new TypedValue(it.type, it.text).type, it.text]);
        if (kind === "Date") return flat.push(["DateTime", it.toISOString()]);
        if (!["Array", "Map", "Object"].includes(kind)) throw new TypeError(`a program cannot take a ${kind}`);
        const items = kind === "Array" ? it : [...(kind === "Map" ? it : Object.entries(it))].flatMap(([key, own]) => [String(key), own]);
        flat.push(kind === "Array" ? ["List", items.length] : ["Record", items.length / 2]);
        for (const item of items) write(item, depth + 1);
    };
    write(value, 0);
    return flat;
}

/** @param {string} digits */
export const integer = (digits) => (Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits));

/**
 * @param {Flat} flat
 * @returns {any}
 */
export function valueOf(flat) {
    let next = 0;
    /** @returns {unknown} */
    const read = () => {
        const [tag, content] = flat[next++];
        if (tag === "Int") return integer(content);
        if (tag === "Float") return Number(content);
        if (tag === "List") return Array.from({ length: content }, read);
        if (tag === "Record") return Object.fromEntries(Array.from({ length: content }, () => [read(), read()]));
        return TYPES.includes(tag) ? new TypedValue(tag, content) : content;
    };
    return read();
}
