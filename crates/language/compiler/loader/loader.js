// Runs a program that langyard has compiled to WebAssembly, in Node 20 or in a browser.
//
//     import { load } from "./app.mjs";
//     const program = await load({ print: (line) => console.log(line) });
//     await program.run();
//
// `node app.mjs ARGS` runs the .clbin of the same name as a command.

/**
 * What a program may use. One that needs more is refused when it is loaded.
 * @typedef {object} Grants
 * @property {(line: string) => void} [print] takes each line without its line break; by default, `console.log`
 * @property {(prompt: string) => string | null} [input] gives `null` at the end of the input
 * @property {string[]} [args] by default, none
 * @property {boolean} [clock] gives `now`, `sleep` and `async.delay`
 * @property {Record<string, Function>} [fs] the functions of that module, by name
 * @property {Record<string, Function>} [http] the same; they may give promises
 * @property {Record<string, unknown>} [host] the functions and values that it was compiled to expect
 * @property {number} [steps] a limit for each run or call
 * @property {number} [memory] a limit in bytes
 *
 * @typedef {{ version: number, files: { name: string, text: string }[], sites: [number, number, number][],
 *     variables: Record<string, number>, parameters: string[], runsMain: boolean, printsValue: boolean, extension?: number, decimalInput?: boolean,
 *     sandbox?: { allowFs: boolean, allowNet: boolean, maxExecutionTime: number | null } }} Description
 */

const VERSION = 3;
/** For a program with decimals or the like, the core of langyard, gzipped and in base 64. */
const CORE = /* core */ "";
/** @type {Record<string, number>} */
const TAGS = { /* tags */ };
const { VOID, NULL, BOOL, INT, FLOAT, STRING, ARRAY, TUPLE, RECORD, EXTENSION, HIDDEN: TOO_DEEP_TO_PASS } = TAGS;
const [RUN, RUN_WITHOUT_MAIN, CALL, GET] = [0, 1, 2, 3];
const [NOTHING, THE_VALUE, STATUS, STATUS_AND_TEXT] = [0, 1, 2, 3];
const [STOP, LATER, WAITING, OUT_OF_MEMORY] = [-1, -2, 1, 4];

// An engine has about 1 MB of stack, and a call may need 8 bytes of it for each of these.
const STACK_BYTES = 100_000;
const MAX_CALLS = 100_000;
const STEPS_AT_ONCE = 1 << 20;
const DEEPEST_JSON = 1000;
const SANDBOX_MILLISECONDS = 5000;
const LONGEST_TIMEOUT = 2 ** 31 - 1;

const GRANTS = ["print", "input", "args", "clock", "fs", "http", "host", "steps", "memory"];

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** An error that the program has not caught, or a limit or an `exit` that has ended it. */
export class ProgramError extends Error {
    /** @type {string[]} `FILE:LINE:COLUMN` of the error, and then of each call that led to it. */
    trace = [];
    /** @type {number | undefined} The status, if it has called `exit`. */
    status;
}

/** A `Decimal`, `Date`, `DateTime`, `Duration` or `Regex`, as its text. */
export class TypedValue {
    /**
     * @param {string} type
     * @param {string} text
     */
    constructor(type, text) {
        this.type = String(type);
        this.text = String(text);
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

/** A float, even if it is whole. */
class Float {
    /** @param {number} value */
    constructor(value) {
        this.value = value;
    }
}

/**
 * @param {unknown} value
 * @param {Description} description
 * @param {number[]} [head]
 */
function encode(value, description, head = []) {
    /** @type {ArrayLike<number>[]} */
    const parts = [head];
    /** @type {(tag: number, word: ArrayBufferView) => void} */
    const add = (tag, word) => void parts.push([tag], new Uint8Array(word.buffer));
    /** @type {(it: any, depth: number) => void} */
    const write = (it, depth) => {
        if (depth > DEEPEST_JSON + 1) throw new RangeError("the value holds itself, or is nested too deep");
        if (it === undefined || it === null) return void parts.push([it === null ? NULL : VOID]);
        if (typeof it === "boolean") return void parts.push([BOOL, Number(it)]);
        if (typeof it === "bigint" && BigInt.asIntN(64, it) !== it) throw new RangeError(`${it} is too large for an Int`);
        if (typeof it === "bigint" || (Number.isSafeInteger(it) && !Object.is(it, -0))) return add(INT, BigInt64Array.of(BigInt(it)));
        if (description.decimalInput && Number.isFinite(it)) return write(new TypedValue("Decimal", it), depth);
        if (typeof it === "number" || it instanceof Float) return add(FLOAT, Float64Array.of(it instanceof Float ? it.value : it));
        if (typeof it === "string") {
            if (/\p{Surrogate}/u.test(it)) throw new RangeError("a string has half of a surrogate pair");
            const bytes = encoder.encode(it);
            add(STRING, Uint32Array.of(bytes.length));
            return void parts.push(bytes);
        }
        const kind = Object.prototype.toString.call(it).slice("[object ".length, -1);
        if (kind === "TypedValue" && description.extension) return parts.push([EXTENSION]), write(it.type, depth), write(it.text, depth);
        if (!["Array", "Map", "Object"].includes(kind)) throw new TypeError(`a program cannot take a ${kind}`);
        const isList = Array.isArray(it);
        const items = isList ? it : [...(it instanceof Map ? it : Object.entries(it))].flatMap(([key, own]) => [String(key), own]);
        add(isList ? ARRAY : RECORD, Uint32Array.of(items.length / (isList ? 1 : 2)));
        for (const item of items) write(item, depth + 1);
    };
    write(value, 0);
    const all = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
    parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
    return all;
}

/**
 * An integer that no number can hold is a `bigint`, and what JavaScript lacks is `undefined`.
 * @param {Uint8Array} bytes
 * @returns {any}
 */
function decode(bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    let next = 0;
    const pass = (/** @type {number} */ size) => (next += size) - size;
    /** @returns {unknown} */
    const read = () => {
        const tag = bytes[pass(1)];
        if (tag === BOOL) return bytes[pass(1)] !== 0;
        if (tag === FLOAT) return view.getFloat64(pass(8), true);
        if (tag === INT) {
            const whole = view.getBigInt64(pass(8), true);
            return Number.isSafeInteger(Number(whole)) ? Number(whole) : whole;
        }
        if (tag === EXTENSION) return new TypedValue(String(read()), String(read()));
        if (tag === TOO_DEEP_TO_PASS) throw new RangeError("the value holds itself, or is too deep or too large to pass");
        if (tag < STRING || tag > RECORD) return tag === NULL ? null : undefined;
        const length = view.getUint32(pass(4), true);
        if (tag === STRING) return decoder.decode(bytes.subarray(pass(length), next));
        return tag <= TUPLE ? Array.from({ length }, read) : Object.fromEntries(Array.from({ length }, () => [read(), read()]));
    };
    return read();
}

/** @param {number} number */
function floatText(number) {
    const sign = number < 0 || Object.is(number, -0) ? "-" : "";
    if (!Number.isFinite(number)) return Number.isNaN(number) ? "NaN" : `${sign}inf`;
    // Of two shortest texts that are equally near, JavaScript picks the even one, and the interpreter the
    // greater. So does JavaScript once it is told how many digits to give.
    const shortest = Math.abs(number).toExponential();
    const greater = Math.abs(number).toExponential(Math.max(shortest.indexOf("e") - 2, 0));
    const [mantissa, exponent] = (Number(greater) === Math.abs(number) ? greater : shortest).split("e");
    const [digits, point] = [mantissa.replace(".", ""), Number(exponent) + 1];
    if (point <= 0) return `${sign}0.${"0".repeat(-point)}${digits}`;
    return sign + (point < digits.length ? `${digits.slice(0, point)}.${digits.slice(point)}` : digits.padEnd(point, "0"));
}

/**
 * @param {string} source
 * @param {number} status
 */
function checkedStatus(source, status) {
    if (status < 0 || status > 255) throw new ProgramError(`${source}: a status must be 0 to 255, not ${status}`);
    return status;
}

/**
 * `JSON.parse` checks the text, but cannot tell `1` from `1.0`, and loses digits. So each number goes
 * through it as a string, and each string gets a mark.
 * @param {string} text
 */
function parseJson(text) {
    JSON.parse((text = text.replace(/^\uFEFF/, "")));
    const marked = text.replace(/"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g, (it) => (it[0] === '"' ? `"s${it.slice(1)}` : `"n${it}"`));
    /** @type {(it: any, depth: number) => unknown} */
    const restore = (it, depth) => {
        if (depth > DEEPEST_JSON) throw new Error(`it is nested deeper than ${DEEPEST_JSON} levels`);
        if (Array.isArray(it)) return it.map((item) => restore(item, depth + 1));
        if (it && typeof it === "object") return new Map(Object.entries(it).map(([key, own]) => [key.slice(1), restore(own, depth + 1)]));
        if (typeof it !== "string" || it[0] === "s") return typeof it === "string" ? it.slice(1) : it;
        const digits = it.slice(1);
        if (!Number.isFinite(Number(digits))) throw new Error("number out of range");
        const isWhole = /^-?\d+$/.test(digits);
        if (isWhole && BigInt.asIntN(64, BigInt(digits)) !== BigInt(digits)) throw new Error(`no Int holds ${digits}`);
        return isWhole ? BigInt(digits) : new Float(Number(digits));
    };
    return restore(JSON.parse(marked), 0);
}

/**
 * Whether the last four bytes are the CRC-32 of the others.
 * @param {BufferSource} source
 */
function isWhole(source) {
    const view = ArrayBuffer.isView(source) ? new DataView(source.buffer, source.byteOffset, source.byteLength) : new DataView(source);
    let sum = -1;
    for (let at = 0; at < view.byteLength - 4; at++) {
        sum ^= view.getUint8(at);
        for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (0xedb88320 & -(sum & 1));
    }
    return view.byteLength > 4 && ~sum === view.getInt32(view.byteLength - 4, true);
}

/**
 * @param {URL} url
 * @returns {Promise<BufferSource>}
 */
async function download(url) {
    if (url.protocol === "file:") return (await fromNode("fs")).readFileSync(url);
    const response = await fetch(url);
    if (!response.ok) throw new Error(`cannot fetch ${url}: the status is ${response.status}`);
    return response.arrayBuffer();
}

/** @returns {Promise<BufferSource>} */
async function ownModule() {
    try {
        return await download(new URL(import.meta.url.replace(/\.m?js([?#].*)?$/, ".clbin"), import.meta.url));
    } catch (cause) {
        const cure = "A bundler may have left it behind, or dropped `import.meta.url`: pass its bytes as the second argument of `load`";
        throw new Error(`cannot read the .clbin that belongs beside the loader (${/** @type {Error} */ (cause).message}). ${cure}`, { cause });
    }
}

/** @param {string} permission */
function forbid(permission) {
    throw new Error(`the sandbox forbids this: the manifest does not set \`${permission}\``);
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
    const end = performance.now() + milliseconds;
    try {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds || 0);
    } catch {
        // A page's own thread may not block.
        while (performance.now() < end);
    }
}

/**
 * Starts the core, and gives a function that finds a built-in of it, or with arguments, calls one.
 * @param {boolean[]} options whether there is a clock, and whether numbers come in as decimals
 * @returns {Promise<(name: string, given?: Uint8Array) => Uint8Array | undefined>}
 */
async function builtins(options) {
    if (!CORE) throw new Error("the program has decimals, dates or regular expressions, so it needs the loader that was written for it");
    const packed = new Blob([Uint8Array.from(atob(CORE), (it) => it.charCodeAt(0))]);
    const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    const host = { now: Date.now, sleep, random: Math.random, call: () => 0 };
    const { memory, room, ask } = /** @type {any} */ ((await WebAssembly.instantiate(bytes, { host })).instance.exports);
    const request = (/** @type {object} */ fields, /** @type {Uint8Array} */ given = new Uint8Array()) => {
        const json = encoder.encode(JSON.stringify(fields));
        const address = room(json.length + given.length) >>> 0;
        new Uint8Array(memory.buffer, address).set(json);
        new Uint8Array(memory.buffer, address + json.length).set(given);
        const words = ask(json.length, given.length) >>> 0;
        const [jsonStart, jsonSize, start, size] = new Uint32Array(memory.buffer, words, 4);
        const verdict = JSON.parse(decoder.decode(new Uint8Array(memory.buffer, jsonStart, jsonSize)));
        if (verdict?.fault) throw new ProgramError(verdict.fault.diagnostics[0]?.message ?? verdict.fault.message);
        return verdict ? new Uint8Array(memory.buffer, start, size).slice() : undefined;
    };
    request({ what: "builtins", new: 1, options });
    return (name, given) => request({ what: given ? "call" : "find", of: 1, name }, given);
}

/**
 * @param {Grants} [grants]
 * @param {BufferSource} [bytes] by default, the `.clbin` beside this file
 */
export async function load(grants = {}, bytes) {
    const unknown = Object.keys(grants).find((it) => !GRANTS.includes(it));
    if (unknown) throw new TypeError(`there is no grant \`${unknown}\`; there are ${GRANTS.join(", ")}`);
    for (const name of /** @type {const} */ (["steps", "memory"])) {
        const limit = grants[name];
        if (limit === undefined || limit === Infinity || (Number.isInteger(limit) && limit >= 0)) continue;
        throw new TypeError(`\`${name}\` must be a whole number that is not negative, not the ${typeof limit} ${limit}`);
    }
    bytes ??= await ownModule();
    if (!isWhole(/** @type {BufferSource} */ (bytes))) throw new Error("the program is damaged, or is none that langyard has compiled");
    const module = await WebAssembly.compile(/** @type {BufferSource} */ (bytes));
    const [section] = WebAssembly.Module.customSections(module, "langyard");
    /** @type {Description} */
    const description = section && JSON.parse(decoder.decode(section));
    if (!(description?.version <= VERSION)) throw new Error(`this is no program of langyard's format ${VERSION}`);

    /** @type {Uint8Array} */
    let pending = new Uint8Array();
    /** @type {{ cause?: number, outcome?: Uint8Array, stop?: unknown, steps: number, end: number, replies: [number, Uint8Array][], wake?: () => void }} */
    let run = { steps: 0, end: Infinity, replies: [] };
    const memory = (/** @type {number} */ address, /** @type {number} */ size) => new Uint8Array(exports.memory.buffer, address, size);
    const stop = (/** @type {unknown} */ why) => ((run.stop = why), STOP);
    const print = grants.print ?? console.log;
    const { sandbox } = description;
    const timeLimit = sandbox ? (sandbox.maxExecutionTime ?? SANDBOX_MILLISECONDS) : Infinity;
    const timeLeft = () => run.end - performance.now();
    const outOfTime = () => new ProgramError(`the program takes more time than its limit of ${timeLimit / 1000}s`);

    /** @type {(label: string, given: unknown) => (address: number, size: number, request: number) => number} */
    const outlet = (label, given) => (address, size, request) => {
        const own = run;
        const failure = (/** @type {any} */ error) => encode((error instanceof ProgramError ? "" : `${label}: `) + (error?.message ?? error), description, [1]);
        try {
            const result = typeof given === "function" ? given(...decode(memory(address, size))) : given;
            if (own.stop) return STOP;
            if (timeLeft() <= 0) return stop(outOfTime());
            if (result instanceof Promise) {
                if (!request) throw new Error("it gives a promise, and was not compiled as a function that waits");
                result.then((it) => encode(it, description, [0])).catch(failure).then((reply) => (own.replies.push([request, reply]), own.wake?.()));
                return LATER;
            }
            pending = encode(result, description, [0]);
        } catch (error) {
            pending = failure(error);
        }
        return pending.length;
    };

    /** @type {Record<string, Record<string, any> | undefined>} Those that take numbers and bytes. */
    const plain = {
        langyard: {
            take: (/** @type {number} */ address) => memory(address, pending.length).set(pending),
            finish: (/** @type {number} */ cause, /** @type {number} */ address, /** @type {number} */ size) => {
                Object.assign(run, { cause, outcome: memory(address, size).slice() });
            },
            refuel: (/** @type {bigint} */ overdrawn) => {
                if (timeLeft() <= 0) return BigInt(stop(outOfTime()));
                const fuel = Math.min((run.steps -= Number(overdrawn)), STEPS_AT_ONCE);
                run.steps -= fuel;
                return BigInt(fuel < 0 ? stop(new ProgramError(`the program takes more steps than its limit of ${grants.steps}`)) : fuel);
            },
        },
        io: {
            print: (/** @type {number} */ address, /** @type {number} */ size) => {
                try {
                    return (print(decoder.decode(memory(address, size - 1))), 1);
                } catch (error) {
                    return (stop(error), 0);
                }
            },
        },
        text: {
            fromFloat: (/** @type {number} */ number, /** @type {number} */ address) => encoder.encodeInto(floatText(number), memory(address, 400)).written,
        },
        clock: grants.clock ? { deadline: (/** @type {number} */ wait) => performance.now() + Math.min(Math.max(wait || 0, 0), 1e13) } : {},
        math: {
            remainder: (/** @type {number} */ left, /** @type {number} */ right) => left % right,
            pow: (/** @type {number} */ base, /** @type {number} */ power) => (base === 1 || (base === -1 && Math.abs(power) === Infinity) ? 1 : base ** power),
            sin: Math.sin, cos: Math.cos, tan: Math.tan, log: Math.log, random: Math.random,
        },
    };
    const { input } = grants;
    const ask = (/** @type {string} */ prompt) => {
        const line = input?.(prompt);
        if (line === null) throw new Error("the input has ended");
        if (typeof line !== "string") throw new TypeError("it must give a string, and at once");
        return line.trimEnd();
    };
    /** @type {Record<string, Record<string, unknown> | undefined>} Those that take values. */
    const outlets = {
        langyard: {
            exit: (/** @type {number} */ status) =>
                stop(Object.assign(new ProgramError(`the program has exited with the status ${checkedStatus("exit", status)}`), { status })),
        },
        io: { args: grants.args ?? [], input: input && ask },
        clock: grants.clock ? { now: Date.now, sleep: (/** @type {number} */ time) => sleep(Math.min(time, timeLeft() + 1)) } : {},
        text: {
            upper: (/** @type {string} */ text) => text.toUpperCase(),
            lower: (/** @type {string} */ text) => text.toLowerCase(),
            // Only files of version 1 have it. JavaScript's own has exponents.
            toFixed: (/** @type {number} */ number, /** @type {number} */ digits) =>
                Math.abs(Number(number)) < 1e21 ? Number(number).toFixed(digits) : floatText(Number(number)) + (Number.isFinite(number) ? (0).toFixed(digits).slice(1) : ""),
            toFloat: (/** @type {string} */ text) => {
                if (!/^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(text) || !Number.isFinite(Number(text))) throw new ProgramError(`cannot convert '${text}' to Float`);
                return new Float(Number(text));
            },
        },
        json: { parse: parseJson },
        fs: grants.fs,
        http: grants.http,
        host: grants.host,
    };
    const core = description.extension ? await builtins([Boolean(grants.clock), Boolean(description.decimalInput)]) : undefined;
    /** @type {(name: string) => (address: number, size: number) => number} */
    const builtin = (name) => (address, size) => {
        try {
            pending = core?.(name, memory(address, size)) ?? pending;
            return timeLeft() <= 0 ? stop(outOfTime()) : pending.length;
        } catch (error) {
            return stop(error);
        }
    };
    /** @type {Record<string, Record<string, Function>>} */
    const imports = Object.create(null);
    for (const { module: group, name } of WebAssembly.Module.imports(module)) {
        if (group === "builtin") {
            if (!core?.(name)) throw new Error(`the program needs \`${name.replace(/^\./, "")}\`: that takes the grant \`clock\`, or a host in Rust`);
            (imports[group] ??= Object.create(null))[name] = builtin(name);
            continue;
        }
        const [own, granted] = [plain, outlets].map((all) => (Object.hasOwn(all[group] ?? {}, name) ? all[group]?.[name] : undefined));
        const permission = /** @type {const} */ ({ fs: "allowFs", http: "allowNet" })[group];
        const given = sandbox && permission && !sandbox[permission] ? () => forbid(permission) : granted;
        const grant = { clock: "clock", io: name }[group] ?? `${group}.${name}`;
        if (own === undefined && given === undefined) throw new Error(`the program needs \`${grant}\`, which must be granted in a call of \`load\``);
        const label = ["fs", "http", "json"].includes(group) ? `${group}.${name}` : name;
        (imports[group] ??= Object.create(null))[name] = own ?? outlet(label, given);
    }
    const exports = /** @type {any} */ ((await WebAssembly.instantiate(module, imports)).exports);

    const place = (/** @type {number} */ site) => {
        const [file, start] = description.sites[site - 1];
        const lines = decoder.decode(encoder.encode(description.files[file].text).subarray(0, start)).split(/\r\n?|\n/);
        return `${description.files[file].name}:${lines.length}:${[...lines[lines.length - 1]].length + 1}`;
    };
    const outOfMemory = () => new ProgramError(`the program needs more memory than its limit of ${grants.memory ?? 2 ** 31} bytes`);

    /** @type {(action: number, index: number, form: number, given: unknown[]) => Promise<any>} */
    async function act(action, index, form, given) {
        run = { steps: grants.steps ?? Number.MAX_SAFE_INTEGER, end: performance.now() + timeLimit, replies: [] };
        exports.limit(STACK_BYTES, -MAX_CALLS, BigInt(Math.min(grants.memory ?? Infinity, 2 ** 40)), Math.random() * 2 ** 32, 0);
        pending = encode(given, description);
        try {
            exports.begin(action, index, form, pending.length);
            for (let request = 0; exports.resume(request, pending.length, performance.now()) === WAITING; ) {
                if (timeLeft() <= 0) throw outOfTime();
                const wait = Math.min(Math.max(exports.deadline() - performance.now(), 0), timeLeft(), LONGEST_TIMEOUT);
                let timer;
                if (!run.replies.length) await new Promise((wake) => (timer = setTimeout((run.wake = () => wake(0)), wait)));
                clearTimeout(timer);
                [request, pending] = run.replies.shift() ?? [0, pending];
            }
        } catch (error) {
            if (exports.has_run_out_of_memory()) throw outOfMemory();
            throw error instanceof RangeError ? new ProgramError("stack overflow") : error;
        }
        const outcome = run.outcome && decode(run.outcome);
        if (run.cause === 0) return outcome;
        const [message, site, frames] = outcome;
        const error = run.stop ?? (run.cause === OUT_OF_MEMORY ? outOfMemory() : new ProgramError(message));
        if (error instanceof ProgramError) {
            error.trace = [site, ...frames.slice(0, 40).filter((/** @type {unknown} */ it) => typeof it === "number")].filter(Boolean).map(place);
        }
        throw error;
    }

    // One run or call at a time, in the order in which they are asked for.
    let [last, hasRun] = [Promise.resolve(), false];
    /** @type {(work: () => Promise<any>) => Promise<any>} */
    const inTurn = (work) => {
        const result = last.then(work);
        last = result.then(() => {}, () => {});
        return result;
    };
    const start = (/** @type {number} */ form, /** @type {unknown[]} */ given) => inTurn(async () => {
        const wanted = description.parameters;
        if (given.length !== wanted.length) throw new TypeError(`the program has the parameters [${wanted}], and was given ${given.length}`);
        hasRun = true;
        return act(RUN, 0, form, given);
    });
    const use = (/** @type {number} */ action, /** @type {string} */ name, /** @type {unknown[]} */ given) => inTurn(async () => {
        if (!hasRun && !description.parameters.length) hasRun = await act(RUN_WITHOUT_MAIN, 0, NOTHING, []).then(() => true);
        const index = description.variables[name];
        if (typeof index !== "number" || !exports.is_set(index)) throw new TypeError(`the program has no \`${name}\``);
        return act(action, index, THE_VALUE, given);
    });
    return {
        /** Runs it with a value for each parameter, and gives its value. */
        run: (/** @type {unknown[]} */ ...parameters) => start(THE_VALUE, parameters),
        /** Calls a function that it declares at its top, after running it without `main` if it has not run. */
        call: (/** @type {string} */ name, /** @type {unknown[]} */ ...given) => use(CALL, name, given),
        /** Reads a variable that it declares at its top. */
        get: (/** @type {string} */ name) => use(GET, name, []),
        /** Runs it as `langyard run` does, and gives its exit status. */
        async runAsCommand(/** @type {unknown[]} */ ...parameters) {
            try {
                const [status, text] = await start(description.printsValue ? STATUS_AND_TEXT : STATUS, parameters);
                if (text !== null) print(text);
                return checkedStatus("main", description.runsMain ? (status ?? 0) : 0);
            } catch (error) {
                if (error instanceof ProgramError && error.status !== undefined) return error.status;
                throw error;
            }
        },
    };
}

/** @type {(name: string) => Promise<any>} */
function fromNode(name) {
    return import(/* webpackIgnore: true */ /* @vite-ignore */ `node:${name}`);
}

/** @param {any} process */
async function runIfCommand(process) {
    const [fs, url] = await Promise.all([fromNode("fs"), fromNode("url")]);
    if (!fs.existsSync(process.argv[1] ?? "") || url.pathToFileURL(fs.realpathSync(process.argv[1])).href !== import.meta.url) return;
    // In a bundle, the file is another program, which has only imported this one.
    if ((await import(/* webpackIgnore: true */ /* @vite-ignore */ import.meta.url)).load !== load) return;
    const input = (/** @type {string} */ prompt) => {
        /** @type {number[]} */
        const line = [];
        const byte = new Uint8Array(1);
        for (process.stdout.write(prompt); line.at(-1) !== 10 && fs.readSync(0, byte); ) line.push(byte[0]);
        return line.length ? new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(line)) : null;
    };
    process.stdout.on("error", () => process.exit());
    try {
        const program = await load({ print: (line) => process.stdout.write(`${line}\n`), input, args: process.argv.slice(2), clock: true });
        process.exitCode = await program.runAsCommand();
    } catch (error) {
        const [first, ...calls] = error instanceof ProgramError ? error.trace : [];
        console.error(`${first ? `${first}: ` : ""}error: ${/** @type {Error} */ (error).message}${calls.map((it) => `\n  from ${it}`).join("")}`);
        process.exitCode = 1;
    }
}

const { process } = /** @type {any} */ (globalThis);
if (process?.versions?.node) void runIfCommand(process);
