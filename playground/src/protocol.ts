// What the worker takes and gives. All offsets count units of UTF-16.

import type { Step } from "langyard";

export const TABS = ["tree", "tokens", "ast", "diagrams", "steps", "output"] as const;
export type Tab = (typeof TABS)[number];

export interface File {
    name: string;
    text: string;
}

export interface Parameters {
    /** A JSON Schema. */
    facts: string | null;
    /** Each is JSON, or else a string. */
    values: [name: string, value: string][];
    locale: string | null;
    /** The text of a catalogue. */
    messages: string | null;
}

export interface Texts extends Parameters {
    /** The grammar comes first, and then its modules. `tokens` names a nearley grammar's lexer. */
    grammar: { files: File[]; tokens: string | null };
    input: File;
    choices: Choices;
}

/** What the user has picked in place of what the grammar itself says. */
export interface Choices {
    notation?: string;
    rule?: string;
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
    /** The endings of all, the one that the grammar was read in, and another in which it would load. */
    notation: { all: string[]; used: string; better: string | null };
    /** Those that a parse can start from, and the one that it did. */
    rules: { all: string[]; used: string } | null;
    /** There is none if the grammar cannot be loaded. */
    reading: Reading | null;
}

export interface Run {
    output: string;
    status: number | null;
    error: string | null;
    /** Where in the input that is. */
    place: Span | null;
    /** The first of them, if they were asked for. `printed` is the length of the output by then. */
    steps: (Step & { printed: number })[];
}

export type Question = { what: "analyze"; texts: Texts; tab: Tab } | { what: "run"; texts: Texts; maxSteps: number };

export type Answer = { value: Analysis | Run } | { failure: string };
