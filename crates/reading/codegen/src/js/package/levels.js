// The levels of indentation, which also serve as pest's stack of texts.

const [TAB, LINE_FEED, RETURN, SPACE] = [9, 10, 13, 32];
export const FAILED = -1;

/** Equal stacks are one object, as the keys of the memo need. */
export class Level {
    /** @type {Map<string, Level> | undefined} */
    #inner;

    /**
     * @param {Level | undefined} parent
     * @param {ArrayLike<number>} text
     */
    constructor(parent, text) {
        this.parent = parent;
        this.text = text;
        /** @type {{ count: number }} */
        this.all = parent?.all ?? { count: 0 };
        this.number = this.all.count++;
    }

    /**
     * @param {string} key
     * @param {ArrayLike<number>} text
     */
    open(key, text) {
        const level = this.#inner?.get(key) ?? new Level(this, text);
        (this.#inner ??= new Map()).set(key, level);
        return level;
    }
}

/**
 * How many of the wanted bytes stand at `pos`.
 * @param {ArrayLike<number>} bytes
 * @param {number} pos
 * @param {ArrayLike<number>} wanted
 */
export function sameLength(bytes, pos, wanted) {
    let same = 0;
    while (same < wanted.length && bytes[pos + same] === wanted[same]) same++;
    return same;
}

/** @type {(whole: ArrayLike<number>, part: ArrayLike<number>) => boolean} */
const startsWith = (whole, part) => sameLength(whole, 0, part) === part.length;

/** @typedef {import("./careful.js").Careful} Careful */

/**
 * Takes a step that changes nothing but the levels, and returns the new `pos` or `FAILED`.
 * @param {Careful} run
 * @param {string} name
 * @param {number[]} numbers
 */
export function step(run, name, numbers) {
    const { pos, level } = run;
    switch (name) {
        case "MayBreak":
            return run.brackets === 0 && run.line !== pos ? pos : FAILED;
        case "Measure":
            return measure(run, pos);
        case "Align":
            return (run.line = align(run));
        case "Indent":
        case "Dedent":
            return changeLevel(run, name === "Indent");
        case "Settled":
            return waitingLine(run) === FAILED ? pos : FAILED;
        case "Open":
        case "Close":
            run.brackets = Math.max(0, run.brackets + (name === "Open" ? 1 : -1));
            return pos;
        case "Bracketed":
            return run.brackets > 0 ? pos : FAILED;
        case "PushText":
            run.level = level.open(`=${numbers}`, numbers);
            return pos;
        case "Drop":
            run.level = level.parent ?? level;
            return level.parent ? pos : FAILED;
        case "Clear":
            for (; run.level.parent; run.steps++) run.level = run.level.parent;
            return pos;
        case "Peek":
            return level.parent ? take(run, [level.text]) : FAILED;
        default:
            return peekMany(run, name === "Slice" ? numbers : undefined);
    }
}

/**
 * @param {Careful} run
 * @param {ArrayLike<number>[]} texts
 */
export function take(run, texts) {
    let pos = run.pos;
    for (const text of texts) {
        const same = sameLength(run.bytes, pos, text);
        run.steps += same >> 3;
        if (same < text.length) return FAILED;
        pos += same;
    }
    return pos;
}

/**
 * All texts from the top down, or a slice from the bottom up.
 * @param {Careful} run
 * @param {number[] | undefined} ends
 */
function peekMany(run, ends) {
    const texts = [];
    for (let level = run.level; level.parent; level = level.parent) texts.push(level.text);
    run.steps += texts.length;
    if (!ends) return take(run, texts);
    const places = ends.map((end) => end | 0).map((end) => (end < 0 ? texts.length + end : end));
    return places.some((place) => place < 0 || place > texts.length) ? FAILED : take(run, texts.reverse().slice(places[0], places[1]));
}

/**
 * @param {Careful} run
 * @param {number} start
 */
function measure(run, start) {
    let end = start;
    while (run.bytes[end] === SPACE || run.bytes[end] === TAB) end++;
    run.measured = { start, text: run.bytes.subarray(start, end) };
    return end;
}

/** @param {Careful} run */
function align({ bytes, pos, level, measured: { start, text } }) {
    if (pos === bytes.length || (text.length === level.text.length && startsWith(text, level.text))) return pos;
    const before = bytes[Math.min(start, pos) - 1];
    return before === LINE_FEED || before === RETURN ? start - 1 : start;
}

/**
 * Where the line starts whose `INDENT` or `DEDENT` is due, if `pos` waits before one.
 * @param {Careful} run
 */
function waitingLine({ bytes, pos, line, level }) {
    if (line !== pos) return FAILED;
    if (bytes[pos] === LINE_FEED || bytes[pos] === RETURN) return pos + 1;
    return bytes[pos] === SPACE || bytes[pos] === TAB || (pos === bytes.length && level.parent) ? pos : FAILED;
}

/**
 * @param {Careful} run
 * @param {boolean} opens
 */
function changeLevel(run, opens) {
    const [start, level] = [waitingLine(run), run.level];
    if (start === FAILED) return FAILED;
    const [end, { text }] = [measure(run, start), run.measured];
    if (opens && text.length > level.text.length && startsWith(text, level.text)) run.level = level.open(`${start}`, text);
    if (!opens && level.parent && startsWith(level.parent.text, text)) run.level = level.parent;
    return run.level === level ? FAILED : end;
}
