// The careful run. It walks the unoptimized plan with its stack on the heap, remembers results, which
// keeps it linear, counts nesting, and records what was expected where the text went wrong.

import { FAILED, Level, sameLength, step, take } from "./levels.js";
import { flatten } from "./log.js";

/**
 * @typedef {object} Plan
 * @property {[name: string, flags: number, numbers: number[], viable: number][]} ops
 * @property {number[][]} sets Of the bytes at which an operation may match, as eight words of bits.
 * @property {{ body: number, description: string | null }[]} procs
 * @property {number} entry
 * @property {number} skip
 * @property {number[]} skipStarts
 * @property {number[][]} classes The first and the last character of each range.
 * @property {(string | null)[]} tokens With none, it tests that operators do not chain.
 *
 * @typedef {import("./log.js").Event} Event
 * @typedef {{ before: Captured | undefined, slot: number, start: number, end: number }} Captured
 * @typedef {ReturnType<Careful["save"]>} State
 * @typedef {{ pos: number, name: string | null }} Purpose What a token at `pos` would begin; with no name, an operator.
 * @typedef {{ op: number, state: State, limit: number, isQuiet: boolean }} Key
 * @typedef {Key & { after: State | undefined, isCommitted: boolean, other: Remembered | undefined }} Remembered
 * @typedef {{ op: number, saved: State, count: number, limit: number, purpose: Purpose | undefined, keys: Key[] | undefined }} Frame
 */

/** What to do next is an operation, or one of these. */
const [MATCHED, MISSED] = [-1, -2];
const [USES_TREE, USES_LIMIT, IS_FLEETING] = [1, 2, 4];
const END_BYTE = 0xff;
const MIN_MEMOIZED_STEPS = 48;
/** A loop is remembered from its first round in each block of this many bytes. */
const LOOP_BLOCK_BYTES = 32;
/** A map may have 2 ** 24 entries. */
const MEMO_SHARD_BYTES = 1 << 14;
const MAX_NAMED_OPERATORS = 6;

/** @type {(matched: boolean) => number} */
const verdict = (matched) => (matched ? MATCHED : MISSED);

export class Careful {
    /** @type {Frame[]} */
    #frames = [];
    /** @type {Map<number, Remembered>[]} */
    #memo = [];
    #lastRemembered = -1;
    /** @type {Event | undefined} */
    #log;
    /** @type {Captured | undefined} */
    #captures;
    /** @type {Purpose | undefined} */
    #purpose;
    #limit = 0;
    #isCommitted = false;
    /** Above 0 inside tokens, skipped text and negative look-aheads, whose failures are no errors. */
    #quiet = 0;
    /** @type {{ progress: number, expected: Map<string | null, boolean> }} Each with whether it is an operator. */
    #stop = { progress: 0, expected: new Map() };
    /** @type {string | undefined} */
    #refusal;

    /**
     * @param {import("./parser.js").Grammar} grammar
     * @param {Uint8Array} bytes
     * @param {boolean} mayMatch If not, no nodes are kept.
     */
    constructor({ plan, depthLimit }, bytes, mayMatch) {
        this.plan = plan;
        this.depthLimit = depthLimit;
        this.bytes = bytes;
        this.mayMatch = mayMatch;
        this.first = this.pos = this.end = sameLength(bytes, 0, [0xef, 0xbb, 0xbf]) === 3 ? 3 : 0;
        this.level = new Level(undefined, []);
        this.brackets = 0;
        this.line = -1;
        this.measured = { start: 0, text: bytes.subarray(0, 0) };
        this.steps = 0;
        this.nesting = new Uint32Array(plan.procs.length);
    }

    /** @returns {Uint32Array | import("./error.js").Stop} */
    parse() {
        const mostSteps = 2000 * this.bytes.length + 2 ** 26;
        let next = this.plan.entry;
        while (next >= 0 || this.#frames.length > 0) {
            next = next >= 0 ? this.#enter(next) : this.#resume(next === MATCHED);
            if (++this.steps > mostSteps) this.#refusal = "parsing this input takes too much work";
            if (this.#refusal) return { pos: this.pos, expected: [], message: this.#refusal };
        }
        if (next === MATCHED) return flatten(this.#log);
        const { progress, expected } = this.#stop;
        const named = (/** @type {boolean} */ areOperators) => [...expected].flatMap(([name, is]) => (name && is === areOperators ? [name] : []));
        const operators = named(true).length > MAX_NAMED_OPERATORS ? ["an operator"] : named(true);
        const message = expected.has(null) ? "this operator cannot follow another of its level: they do not chain" : undefined;
        return { pos: Math.floor(progress / 2), expected: [...named(false), ...operators], message };
    }

    /** The registers that backtracking restores. */
    save() {
        const { pos, end, level, brackets, line } = this;
        return { pos, end, level, brackets, line, log: this.#log, captures: this.#captures };
    }

    /** @param {State} state */
    #restore(state) {
        ({ pos: this.pos, end: this.end, level: this.level, brackets: this.brackets, line: this.line } = state);
        this.#log = state.log;
        this.#captures = state.captures;
    }

    /** @param {number} op */
    #enter(op) {
        const { 0: name, 2: numbers, 3: viable } = this.plan.ops[op];
        const byte = this.pos < this.bytes.length ? this.bytes[this.pos] : END_BYTE;
        if (this.#quiet > 0 && !((this.plan.sets[viable][byte >> 5] >> byte) & 1)) return MISSED;
        switch (name) {
            case "Class":
                return this.#moveTo(afterMember(this.plan.classes[numbers[0]], this.bytes, this.pos));
            case "Bytes":
                return this.#moveTo(sameLength(this.bytes, this.pos, numbers) === numbers.length ? this.pos + numbers.length : FAILED);
            case "Call":
                return this.#call(op, numbers);
            case "Token":
                if (this.#quiet > 0) return numbers[0];
                this.#quiet++;
                return this.#within(op, numbers[0]);
            case "Look":
                this.#quiet += numbers[1];
                return this.#within(op, numbers[0]);
            case "Skip":
            case "Mark":
                if (name === "Skip") this.end = this.pos;
                if (name === "Skip" && !((this.plan.skipStarts[byte >> 5] >> byte) & 1)) return MATCHED;
                this.#quiet++;
                return this.#within(op, name === "Skip" ? this.plan.skip : numbers[1]);
            case "Within":
                this.#within(op, 0);
                this.#begin(null);
                return numbers[0];
            case "Seq":
            case "Choice":
            case "Loop":
            case "Count":
            case "Leaf":
            case "Commit":
            case "IfMoved":
            case "Word":
            case "Same":
            case "Capture":
            case "Push":
            case "Progress":
                return this.#within(op, numbers[0]);
            case "Wrap":
            case "WrapBare":
            case "Field":
                return this.#record(name, numbers[0], 0, this.end);
            case "Empty":
            case "Fail":
                return verdict(name === "Empty");
            case "Start":
            case "End":
                return verdict(this.pos === (name === "Start" ? this.first : this.bytes.length));
            case "EndToken":
                this.end = this.pos;
                return MATCHED;
            case "Unskip":
                return this.#moveTo(this.line === this.pos ? this.pos : this.end);
            case "Binds":
                return verdict(numbers[0] >= ((this.#limit >>> numbers[1]) & 0xffff));
            case "Recall": {
                let captured = this.#captures;
                for (; captured && captured.slot !== numbers[0]; this.steps++) captured = captured.before;
                return this.#moveTo(take(this, captured ? [this.bytes.subarray(captured.start, captured.end)] : []));
            }
            default:
                return this.#moveTo(step(this, name, numbers));
        }
    }

    /**
     * Goes on with the innermost operation, now that a part of it has ended.
     * @param {boolean} matched
     */
    #resume(matched) {
        const frame = this.#frames[this.#frames.length - 1];
        const next = this.#nextPart(frame, matched);
        if (next < 0) this.#frames.pop();
        return next;
    }

    /**
     * @param {Frame} frame
     * @param {boolean} matched
     */
    #nextPart(frame, matched) {
        const { saved, op } = frame;
        const { 0: name, 2: numbers } = this.plan.ops[op];
        const mayBacktrack = !matched && !this.#isCommitted;
        const isFirst = frame.count++ === 0;
        switch (name) {
            case "Seq":
                return matched ? (numbers[frame.count] ?? MATCHED) : MISSED;
            case "Choice":
                if (!mayBacktrack || frame.count === numbers.length) return verdict(matched);
                this.#restore(saved);
                return numbers[frame.count];
            case "Call":
                return this.#leave(frame, matched);
            case "Loop":
                if (matched) return this.#nextRound(frame);
                this.#restore(saved);
                return this.#endLoop(frame, mayBacktrack);
            case "Count":
                if (matched) frame.saved = this.save();
                else if (mayBacktrack) this.#restore(saved);
                return matched ? (frame.count < numbers[2] ? numbers[0] : MATCHED) : verdict(mayBacktrack && frame.count > numbers[1]);
            case "Token":
                this.#quiet--;
                if (!matched) this.#failAt(saved, this.plan.tokens[numbers[1]]);
                break;
            case "Skip":
                this.#quiet--;
                break;
            case "Look":
                this.#quiet -= numbers[1];
                this.#isCommitted = false;
                this.#restore(saved);
                if (matched && numbers[1] && this.#quiet === 0) this.#failAt(saved, "");
                return verdict(matched !== Boolean(numbers[1]));
            case "Mark": {
                if (!isFirst) return matched ? this.#record("Unmark", 0, 0, 0) : MISSED;
                const start = this.pos;
                this.#quiet--;
                this.#restore(saved);
                this.#record("Mark", 0, start, 0);
                return numbers[0];
            }
            case "Leaf":
                return matched ? this.#record(name, numbers[1], saved.pos, this.pos) : MISSED;
            case "Commit":
                this.#isCommitted ||= !matched;
                break;
            case "Within":
                this.#purpose = frame.purpose;
                break;
            case "IfMoved":
                if (isFirst && matched && this.pos !== saved.pos) return numbers[1];
                if (isFirst) this.end = saved.end;
                break;
            case "Word":
            case "Same":
                if (isFirst && !matched) return MISSED;
                if (!isFirst && name === "Same") return verdict(matched && this.pos === saved.pos);
                [this.pos, frame.saved] = [saved.pos, this.save()];
                return isFirst ? numbers[1] : verdict(!matched);
            case "Capture":
                this.#captures = { before: this.#captures, slot: numbers[1], start: saved.pos, end: numbers[2] ? this.end : this.pos };
                break;
            case "Push":
                if (matched) this.level = this.level.open(`${saved.pos}-${this.pos}`, this.bytes.subarray(saved.pos, this.pos));
                break;
            case "Progress":
                return verdict(matched && (this.pos !== saved.pos || this.level.number < saved.level.number));
        }
        return verdict(matched);
    }

    /**
     * @param {number} op
     * @param {number} part
     */
    #within(op, part) {
        this.#frames.push({ op, saved: this.save(), count: 0, limit: this.#limit, purpose: this.#purpose, keys: undefined });
        return part;
    }

    /** @param {number} pos */
    #moveTo(pos) {
        if (pos !== FAILED) this.pos = pos;
        return verdict(pos !== FAILED);
    }

    /**
     * @param {string} name
     * @param {number} tag
     * @param {number} start
     * @param {number} end
     */
    #record(name, tag, start, end) {
        if (this.mayMatch) this.#log = { before: this.#log, name, tag, start, end };
        return MATCHED;
    }

    /** @param {string | null} name */
    #begin(name) {
        if (this.#purpose?.pos !== this.pos) this.#purpose = { pos: this.pos, name };
    }

    /**
     * @param {State} state
     * @param {string | null} token
     */
    #failAt({ pos, line }, token) {
        const progress = 2 * pos + Number(line === pos);
        if (progress > this.#stop.progress) this.#stop = { progress, expected: new Map() };
        if (progress < this.#stop.progress || token === "") return;
        const purpose = this.#purpose?.pos === pos ? this.#purpose.name : undefined;
        const [name, { expected }] = [token && (purpose ?? token), this.#stop];
        if (purpose !== null && expected.get(name)) expected.delete(name);
        if (!expected.has(name)) expected.set(name, purpose === null);
    }

    /**
     * @param {number} op
     * @param {number[]} numbers
     */
    #call(op, { 0: proc, 1: mask, 2: bits, 3: nests }) {
        const { body, description } = this.plan.procs[proc];
        const limit = ((this.#limit & mask) | bits) >>> 0;
        const known = this.#recall(body, limit);
        if (known !== undefined) return known;
        if (nests && this.nesting[proc]++ > this.depthLimit) this.#refusal = `the input is nested too deep: the limit is ${this.depthLimit} levels`;
        this.#within(op, body);
        this.#frames[this.#frames.length - 1].count = this.steps;
        this.#limit = limit;
        this.#captures = undefined;
        if (description) this.#begin(description);
        return body;
    }

    /**
     * @param {Frame} frame Its count is that of the steps before the call.
     * @param {boolean} matched
     */
    #leave({ op, saved, count, limit, purpose }, matched) {
        const { 0: proc, 3: nests } = this.plan.ops[op][2];
        if (this.steps - count >= MIN_MEMOIZED_STEPS) {
            this.#remember({ op: this.plan.procs[proc].body, state: saved, limit: this.#limit, isQuiet: this.#quiet > 0 }, matched);
        }
        this.nesting[proc] -= nests;
        this.#limit = limit;
        this.#purpose = purpose;
        this.#captures = saved.captures;
        return verdict(matched);
    }

    /** @param {Frame} frame */
    #nextRound(frame) {
        const { 1: flags, 2: { 0: body } } = this.plan.ops[frame.op];
        const isInNewBlock = Math.floor(this.pos / LOOP_BLOCK_BYTES) !== Math.floor(frame.saved.pos / LOOP_BLOCK_BYTES);
        frame.saved = this.save();
        if (!isInNewBlock || flags & IS_FLEETING) return body;
        const known = this.#recall(frame.op, this.#limit);
        if (known !== undefined) return this.#endLoop(frame, known === MATCHED);
        (frame.keys ??= []).push({ op: frame.op, state: frame.saved, limit: this.#limit, isQuiet: this.#quiet > 0 });
        return body;
    }

    /**
     * @param {Frame} frame
     * @param {boolean} matched
     */
    #endLoop({ keys }, matched) {
        keys?.forEach((key) => this.#remember(key, matched));
        return verdict(matched);
    }

    /**
     * @param {Key} key
     * @param {boolean} matched
     */
    #remember({ op, state, limit, isQuiet }, matched) {
        const shard = (this.#memo[Math.floor(state.pos / MEMO_SHARD_BYTES)] ??= new Map());
        const place = op * MEMO_SHARD_BYTES + (state.pos % MEMO_SHARD_BYTES);
        const after = matched ? this.save() : undefined;
        shard.set(place, { op, state, limit, isQuiet, after, isCommitted: this.#isCommitted, other: shard.get(place) });
        this.#lastRemembered = Math.max(this.#lastRemembered, state.pos);
    }

    /**
     * Does again what `op` did here before, if that is known.
     * @param {number} op
     * @param {number} limit
     */
    #recall(op, limit) {
        const { pos } = this;
        if (pos > this.#lastRemembered) return undefined;
        const flags = this.plan.ops[op][1];
        for (let known = this.#memo[Math.floor(pos / MEMO_SHARD_BYTES)]?.get(op * MEMO_SHARD_BYTES + (pos % MEMO_SHARD_BYTES)); known; known = known.other) {
            const { state, after } = known;
            this.steps++;
            if (known.isQuiet !== this.#quiet > 0 || (flags & USES_LIMIT && known.limit !== limit) || (flags & USES_TREE && state.end !== this.end)) continue;
            if (state.level !== this.level || state.brackets !== this.brackets || (state.line === pos) !== (this.line === pos)) continue;
            this.#isCommitted = known.isCommitted;
            if (!after) return MISSED;
            const replay = { before: this.#log, name: "Replay", tag: 0, start: 0, end: 0, from: state.log, to: after.log };
            this.#restore({ ...after, end: flags & USES_TREE ? after.end : this.end, log: state.log === after.log ? this.#log : replay, captures: this.#captures });
            return MATCHED;
        }
        return undefined;
    }
}

/**
 * @param {number[]} ends
 * @param {Uint8Array} bytes
 * @param {number} pos
 */
function afterMember(ends, bytes, pos) {
    if (pos >= bytes.length) return FAILED;
    const length = bytes[pos] < 0x80 ? 1 : Math.clz32(~bytes[pos] << 24);
    let code = length === 1 ? bytes[pos] : bytes[pos] & (0x7f >> length);
    for (let index = 1; index < length; index++) code = (code << 6) | (bytes[pos + index] & 0x3f);
    let low = 0;
    for (let high = ends.length / 2; low < high; ) {
        const middle = (low + high) >> 1;
        if (ends[2 * middle + 1] < code) low = middle + 1;
        else high = middle;
    }
    return ends[2 * low] <= code ? pos + length : FAILED;
}
