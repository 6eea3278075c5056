// Asks the worker one question at a time. Work that nobody waits for is ended by ending its worker.

import type { Analysis, Answer, Question, Run, Tab, Texts } from "./protocol";

/** Stale work may go on for so long, since a new worker has to load the grammar again. */
const GRACE_MILLISECONDS = 100;

interface Started {
    worker: Worker;
    ready: Promise<unknown>;
}

function nextMessage<T>(worker: Worker): Promise<T> {
    return new Promise((resolve, reject) => {
        worker.onmessage = (event) => resolve(event.data);
        worker.onerror = (event) => reject(new Error(event.message ?? "the worker cannot be loaded; is the server still running?"));
    });
}

function start(): Started {
    const worker = new Worker("worker.js", { type: "module" });
    const ready = nextMessage(worker);
    ready.catch(() => {});
    return { worker, ready };
}

let current = start();
/** It is ready by the time that it is needed. */
let spare: Started | undefined;
let last: Promise<unknown> = Promise.resolve();

async function answer(question: Question, signal: AbortSignal): Promise<Answer> {
    const { worker, ready } = current;
    const replace = (): void => {
        worker.terminate();
        [current, spare] = [spare ?? start(), undefined];
    };
    await ready.catch((error: Error) => (replace(), Promise.reject(error)));
    signal.throwIfAborted();
    let timer: number | undefined;
    return new Promise<Answer>((resolve, reject) => {
        const fail = (why: Error): void => (replace(), reject(why));
        signal.onabort = () => (timer = window.setTimeout(() => fail(signal.reason), GRACE_MILLISECONDS));
        nextMessage<Answer>(worker).then(resolve, fail);
        worker.postMessage(question);
    }).finally(() => {
        clearTimeout(timer);
        signal.onabort = null;
        spare ??= start();
    });
}

async function ask<T>(question: Question, signal: AbortSignal): Promise<T> {
    const due = last.then(() => answer(question, signal));
    last = due.catch(() => {});
    const given = await due;
    if ("failure" in given) throw new Error(given.failure);
    return given.value as T;
}

export const analyze = (texts: Texts, tab: Tab, signal: AbortSignal): Promise<Analysis> => ask({ what: "analyze", texts, tab }, signal);

export const run = (texts: Texts, maxSteps: number, signal: AbortSignal): Promise<Run> => ask({ what: "run", texts, maxSteps }, signal);
