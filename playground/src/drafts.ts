// Keeps the edits of each file while other examples are open, and in the browser's storage.

import type { Choices } from "./protocol";
import type { SiteFile } from "./site";

interface Draft {
    /** The text that the edits began from. */
    base: string;
    text: string;
}

/** With `undefined` for what is known to be absent. Several sites may share an origin, so keys begin with the path. */
const known = new Map<string, unknown>();
const unstored = new Set<string>();

function read<T>(key: string): T | undefined {
    if (!known.has(key)) {
        try {
            known.set(key, JSON.parse(localStorage.getItem(location.pathname + key) ?? "null") ?? undefined);
        } catch {
            // The browser may forbid all storage.
        }
    }
    return known.get(key) as T | undefined;
}

function write(key: string, value: unknown): void {
    // What this tab has not changed must not replace the work of another.
    if (JSON.stringify(read(key)) === JSON.stringify(value)) return;
    known.set(key, value);
    unstored.add(key);
}

/** Returns whether the browser had room for all. */
export function storeDrafts(): boolean {
    for (const key of unstored) {
        try {
            if (known.get(key) === undefined) localStorage.removeItem(location.pathname + key);
            else localStorage.setItem(location.pathname + key, JSON.stringify(known.get(key)));
            unstored.delete(key);
        } catch {
            // It stays among those that are not stored.
        }
    }
    return unstored.size === 0;
}

export const findDraft = (file: SiteFile): Draft | undefined => read(`file:${file.key}`);

/** With no text, the file has no edits. */
export function keepDraft(file: SiteFile, text: string | undefined): void {
    write(`file:${file.key}`, text === undefined ? undefined : { base: findDraft(file)?.base ?? file.text, text });
}

export const findChoices = (root: SiteFile): Choices => read(`choices:${root.key}`) ?? {};

export function keepChoices(root: SiteFile, choices: Choices): void {
    write(`choices:${root.key}`, choices.notation || choices.rule ? choices : undefined);
}

/** `site` tells the files of one run of the command from those of another. */
export const lastExample = (site: string): number | undefined => read(`example:${site}`);

export const keepExample = (site: string, index: number): void => write(`example:${site}`, index);

/** Takes over the drafts that other tabs of the site store, so that no tab replaces the edits of another. */
export function followOtherTabs(onChange: (fileKey: string) => void): void {
    const prefix = `${location.pathname}file:`;
    addEventListener("storage", ({ key }) => {
        if (!key?.startsWith(prefix) || unstored.has(key.slice(location.pathname.length))) return;
        known.delete(key.slice(location.pathname.length));
        onChange(key.slice(prefix.length));
    });
}
