// Running the input as a program, with limits, and with no files and no network.

import { LangyardError, type Setup, type Step } from "langyard";

import type { Run, Texts } from "../protocol";
import { load } from "./loading";

/** A page lays out no more in a moment. */
const MAX_LINES = 5_000;
const MAX_LENGTH = 256 << 10;

/** Has every name that a program gets here, so that the checks know the same ones. */
export const SETUP: Setup = { maxSeconds: 3, maxMemory: 256 << 20, clock: true, args: [], input: () => null };

export function setupOf({ facts, values, locale, messages, input: { name } }: Texts): Setup {
    return { ...SETUP, name, ...(locale && { locale }), ...(messages && { messages }), ...(facts ? { facts } : { parameters: [...new Set(values.map(([key]) => key))] }) };
}

function valueOf(written: string): unknown {
    try {
        return /^-?[1-9]\d{15,17}$/.test(written) ? BigInt(written) : JSON.parse(written);
    } catch {
        return written;
    }
}

export function run(texts: Texts, maxSteps: number): Run {
    let [output, lines] = ["", 0];
    const print = (line: string): void => {
        const all = `${line}\n`.slice(0, MAX_LENGTH - output.length).split(/(?<=\n)/);
        const shown = all.slice(0, MAX_LINES - lines);
        [output, lines] = [output + shown.join(""), lines + shown.length];
        if (shown.length < all.length) throw new Error(`it is longer than its limit of ${MAX_LINES.toLocaleString("en")} lines`);
        if (output.length === MAX_LENGTH) throw new Error(`it is longer than its limit of ${MAX_LENGTH >> 10} KiB`);
    };
    const steps: Run["steps"] = [];
    const step = (it: Step): boolean => steps.push({ ...it, printed: output.length }) < maxSteps;
    let program;
    try {
        program = load(texts).grammar!.compile(texts.input.text, { ...setupOf(texts), print, ...(maxSteps > 0 && { step }) });
        const status = program.runAsCommand(Object.fromEntries(texts.values.map(([name, it]) => [name, valueOf(it)])));
        return { output, status, error: null, place: null, steps };
    } catch (error) {
        if (!(error instanceof LangyardError)) throw error;
        const place = error.diagnostics.filter((it) => it.file === texts.input.name).map((it) => ({ from: it.start, to: it.end }))[0] ?? null;
        return { output, steps, place, status: null, error: error.rendered.slice(0, MAX_LENGTH).split("\n", MAX_LINES).join("\n") };
    } finally {
        program?.free();
    }
}
