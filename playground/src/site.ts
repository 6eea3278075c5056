// What `crates/playground` gives the page, and what it takes back.

import type { File, Parameters } from "./protocol";

export interface SiteFile extends File {
    /** All examples with the same key share their edits of the file. */
    key: string;
    canSave: boolean;
}

export interface Example extends Parameters {
    title: string;
    grammar: { files: SiteFile[]; tokens: string | null };
    input: SiteFile;
    /** The title of a page that does not show the grammar. */
    locked: string | null;
}

export interface Group {
    title: string;
    examples: Example[];
}

export async function fetchGroups(): Promise<Group[]> {
    const response = await fetch("examples.json", { cache: "no-cache" });
    if (!response.ok) throw new Error(`the examples cannot be fetched: the status is ${response.status}`);
    return (await response.json()).groups;
}

/** Replaces the file if it still holds `base`, and gives the text that it then has. */
export async function save(key: string, base: string, text: string): Promise<string> {
    const secret = new URLSearchParams(location.search).get("key") ?? "";
    const body = JSON.stringify({ secret, key, base, text: text.toWellFormed() });
    const response = await fetch("api/save", { method: "POST", headers: { "content-type": "application/json" }, body }).catch((cause: unknown) => {
        throw new Error("the server does not answer; is `langyard play` still running?", { cause });
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
}
