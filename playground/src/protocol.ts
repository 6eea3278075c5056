// What the server in `crates/playground` takes and gives. All offsets count units of UTF-16.

export const TABS = ["tree", "tokens", "ast", "diagrams", "output"] as const;
export type Tab = (typeof TABS)[number];

export interface File {
    name: string;
    text: string;
}

export interface Texts {
    /** The grammar comes first, and then its modules. `tokens` names a nearley grammar's lexer. */
    grammar: { files: File[]; tokens: string | null };
    input: File;
}

export interface Group {
    title: string;
    examples: { title: string; texts: Texts }[];
}

export interface Span {
    from: number;
    to: number;
}

export interface Problem extends Span {
    file: number;
    severity: "error" | "warning";
    message: string;
    help: string | null;
}

/** Spans in the order of the text, by column. `class` holds indices of `names`. */
export interface Colours {
    names: string[];
    class: number[];
    from: number[];
    to: number[];
}

export interface Marks {
    problems: { listed: Problem[]; errors: number; warnings: number };
    /** For each file. */
    colours: Colours[];
}

export const TONES = ["node", "token", "skipped", "error", "missing"] as const;

/** Rows, parents first, by column. `kind`, `field` and `value` hold indices of `names`, and `tone` of `TONES`. */
export type Outline = { names: string[] } & Record<"depth" | "kind" | "field" | "value" | "tone" | "from" | "to", number[]>;

export interface Reading {
    input: Marks;
    hasActions: boolean;
    outline: Outline | null;
    diagrams: string | null;
}

export interface Analysis {
    grammar: Marks;
    /** There is none if the grammar cannot be loaded. */
    reading: Reading | null;
}

export interface Run {
    output: string;
    status: number | null;
    error: string | null;
}

export const fetchExamples = (): Promise<Group[]> => ask("examples", {});
export const analyze = (texts: Texts, tab: Tab): Promise<Analysis> => ask("analyze", posting({ texts, tab }));
export const run = (texts: Texts, signal: AbortSignal): Promise<Run> => ask("run", { ...posting(texts), signal });

function posting(body: object): RequestInit {
    // Half a surrogate pair has no UTF-8. What replaces it is as long, so offsets stay right.
    const mend = (_key: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);
    return { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body, mend) };
}

async function ask<T>(route: string, request: RequestInit): Promise<T> {
    const response = await fetch(`api/${route}`, request).catch((cause: unknown) => {
        throw new Error("the server does not answer; is `langyard play` still running?", { cause });
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
}
