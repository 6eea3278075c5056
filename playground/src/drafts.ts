// Keeps edits while other examples are open, and over a reload of the tab.

import type { Texts } from "./protocol";

const CHOICE = "example";

/** `original` tells a draft from one of a file that has since changed on disk. */
interface Draft {
    original: Texts;
    edited: Texts;
}

const drafts = new Map<string, Draft>();

export function keepDraft(key: string, draft: Draft): void {
    drafts.set(key, draft);
}

export function findDraft(key: string, original: Texts): Texts | undefined {
    const draft: Draft | null = drafts.get(key) ?? JSON.parse(stored(key) ?? "null");
    return JSON.stringify(draft?.original) === JSON.stringify(original) ? draft?.edited : undefined;
}

export function lastChoice(): string | null {
    return stored(CHOICE);
}

/** Returns whether the browser had room for all. */
export function storeDrafts(choice: string): boolean {
    try {
        sessionStorage.setItem(CHOICE, choice);
        drafts.forEach((draft, key) => sessionStorage.setItem(key, JSON.stringify(draft)));
        return true;
    } catch {
        return false;
    }
}

function stored(key: string): string | null {
    try {
        return sessionStorage.getItem(key);
    } catch {
        // The browser may forbid all storage.
        return null;
    }
}
