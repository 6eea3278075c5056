// Reading files, where there are any.

import { toJson } from "./core.js";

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

/** @param {string | URL} path */
export function pathOf(path) {
    if (!fs) throw new TypeError("there are no files here: fetch the text, and hand that over");
    const own = String(path instanceof URL ? url.fileURLToPath(path) : path);
    return process.platform === "win32" ? own.replaceAll("\\", "/") : own;
}

/**
 * Answers the core when it asks for a file. What it makes may have to be made again, and must then be the same.
 * @param {boolean} isSearch Whether a path may well name no file.
 * @returns {import("./core.js").Answerer}
 */
export function reader(isSearch) {
    /** @type {Map<string, string>} */
    const known = new Map();
    const read = (/** @type {string} */ path) => {
        try {
            return { Ok: readText(path) };
        } catch (error) {
            return { Err: isSearch && !(fs.existsSync(path) && fs.statSync(path).isFile()) ? "" : /** @type {Error} */ (error).message };
        }
    };
    return (path) => {
        const answer = known.get(path) ?? toJson(read(path));
        return known.set(path, answer), answer;
    };
}
