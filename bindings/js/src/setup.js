// What a program is given, in the form that the core takes.

import { toJson } from "./core.js";
import { flatten, valueOf } from "./values.js";

const LIMITS = ["maxSteps", "maxMemory", "maxCalls", "maxSeconds"];
const KEYS = ["name", "parameters", "functions", "values", "types", "facts", "modules", "print", "input", "step", "explain", "locale", "messages", "clock", "args", ...LIMITS];

/**
 * @param {object} options
 * @param {string[]} keys
 */
export function requireKnown(options, keys) {
    if (typeof options !== "object" || options === null) throw new TypeError("the options must be an object");
    const unknown = Object.keys(options).find((it) => !keys.includes(it));
    if (unknown !== undefined) throw new TypeError(`there is no option \`${unknown}\`: there are ${keys.join(", ")}`);
}

/** @param {string} text */
export function required(text) {
    if (typeof text !== "string") throw new TypeError("the text must be a string");
    return text;
}

/** @param {unknown} thrown */
function messageOf(thrown) {
    try {
        return String(thrown instanceof Error ? thrown.message : thrown);
    } catch {
        return "it has thrown a value that has no text";
    }
}

export class Setup {
    /** @type {Function[]} */
    #callees;

    /** @param {import("./index.js").Setup} given */
    constructor(given) {
        requireKnown(given, KEYS);
        const { name = "input", parameters = [], functions = {}, values = {}, types, facts, print = console.log, input, step, explain, ...rest } = given;
        const isList = Array.isArray(parameters);
        const wrong = Object.entries({ ...functions, print, input: input ?? print, step: step ?? print, explain: explain ?? print }).find(([, it]) => typeof it !== "function");
        if (wrong) throw new TypeError(`\`${wrong[0]}\` must be a function`);
        for (const [key, value] of Object.entries({ parameters: isList ? {} : parameters, functions, values, types, modules: given.modules })) {
            if (value !== undefined && !/Object|Module/.test(Object.prototype.toString.call(value))) throw new TypeError(`\`${key}\` must be a plain object`);
        }
        // JSON would make it `null`, which is no limit.
        const unclear = Object.entries(given).find(([key, it]) => LIMITS.includes(key) && (Number.isNaN(it) || it === -Infinity));
        if (unclear) throw new TypeError(`\`${unclear[0]}\` must be a number from 0 on`);
        this.parameters = isList ? [...parameters] : Object.keys(parameters);
        this.hasFacts = facts !== undefined;
        this.#callees = [(/** @type {string} */ line) => void print(line), input ?? print, ...Object.values(functions), ...(step ? [step] : []), (/** @type {any} */ it) => void explain?.(it)];
        const options = {
            ...rest,
            parameters: this.parameters,
            functions: Object.keys(functions),
            types: { ...(isList ? {} : parameters), ...types },
            facts: typeof facts === "object" ? JSON.stringify(facts) : facts,
            hasInput: input !== undefined,
            hasStep: step !== undefined,
            hasExplain: explain !== undefined,
        };
        // A copy, since the program may have to be compiled again.
        this.request = { name, options: JSON.parse(JSON.stringify(options)), values: flatten(values) };
    }

    /**
     * Runs `request` with an answerer for the calls of the program. What one has thrown becomes the
     * cause of the error that it leads to.
     * @template T
     * @param {(answer: import("./core.js").Answerer) => T} request
     */
    serve(request) {
        /** @type {{ cause: unknown, message: string } | undefined} */
        let thrown;
        try {
            return request(([index, given]) => {
                try {
                    const result = (0, this.#callees[index])(...valueOf(given));
                    if (result instanceof Promise) throw new TypeError("it must give its result at once, and not a promise");
                    return toJson({ Ok: flatten(result) });
                } catch (cause) {
                    thrown = { cause, message: messageOf(cause) };
                    return toJson({ Err: thrown.message });
                }
            });
        } catch (error) {
            const { diagnostics, message } = /** @type {import("./index.js").LangyardError} */ (error);
            if (thrown && (diagnostics?.[0]?.message ?? message).endsWith(thrown.message)) /** @type {Error} */ (error).cause ??= thrown.cause;
            throw error;
        }
    }
}
