/**
 * Where a parse has stopped, in bytes, and why.
 * @typedef {{ pos: number, expected: string[], message?: string }} Stop
 */

const MAX_LISTED = 8;

export class ParseError extends SyntaxError {
    /**
     * @param {string} text
     * @param {number} offset
     * @param {Stop} stop
     */
    constructor(text, offset, { expected, message }) {
        const lines = text.slice(text.startsWith("\uFEFF") ? 1 : 0, offset).split(/\r\n|\r|\n/);
        const [line, column] = [lines.length, lines[lines.length - 1].length + 1];
        const what = found(text.slice(offset, offset + 30));
        const usual = expected.length > 0 ? `expected ${list(expected)}, found ${what}` : `unexpected ${what}`;
        super(`${line}:${column}: ${message ?? usual}`);
        this.name = "ParseError";
        this.offset = offset;
        this.line = line;
        this.column = column;
        this.expected = expected;
    }
}

/** @param {string} rest */
function found(rest) {
    if (rest === "") return "the end of the input";
    if (/^[\r\n]/.test(rest)) return "the end of the line";
    const word = /^(?:[\p{L}\p{N}_]+|[^])/u.exec(rest)?.[0] ?? "";
    return `\`${/\p{C}/u.test(word) ? JSON.stringify(word).slice(1, -1) : word}\``;
}

/** @param {string[]} names */
function list(names) {
    const shown = names.length > MAX_LISTED ? MAX_LISTED - 1 : names.length - 1;
    const last = names.length > MAX_LISTED ? `${names.length - shown} more` : names[shown];
    return shown === 0 ? last : `${names.slice(0, shown).join(", ")} or ${last}`;
}
