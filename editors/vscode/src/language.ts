// What the editor must know of a grammar's language. The command works it out, as it does for an
// extension of that language's own, so that no grammar is read here.

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import * as vscode from "vscode";

import type { Client } from "../../../crates/reading/codegen/src/vscode/package/client";

export interface Language {
    /** In small letters, with `*` and `?` as the only wildcards. */
    patterns: string[];
    configuration: vscode.LanguageConfiguration;
    /** The text of the grammar, and then those of its modules. */
    sources: string[];
}

interface Contribution {
    extensions?: string[];
    filenames?: string[];
    filenamePatterns?: string[];
}

type ConfigurationFile = Omit<vscode.LanguageConfiguration, "onEnterRules"> & { onEnterRules?: { beforeText: string }[] };

/** Fails if the grammar has faults, or names no files. */
export async function describe(client: Client, grammar: string): Promise<Language> {
    const folder = await mkdtemp(join(tmpdir(), "langyard-"));
    const read = async <T>(name: string): Promise<T> => JSON.parse((await readFile(join(folder, name), "utf8")).replace(/^\/\/.*/, ""));
    try {
        await client.run(["generate", grammar, "--target", "vscode", "--output", folder, "--diagnostics", "short"]);
        const manifest = await read<{ contributes: { languages: Contribution[] } }>("package.json");
        const saved = await read<{ grammar: { files: { text: string }[] } }>("grammar.json");
        const { comments, brackets, autoClosingPairs, onEnterRules } = await read<ConfigurationFile>("language-configuration.json");
        const action = { indentAction: vscode.IndentAction.Indent };
        return {
            patterns: patternsOf(manifest.contributes.languages[0]),
            configuration: {
                comments,
                brackets,
                autoClosingPairs,
                onEnterRules: onEnterRules?.map(({ beforeText }) => ({ beforeText: new RegExp(beforeText), action })),
            },
            sources: saved.grammar.files.map(({ text }) => text),
        };
    } finally {
        await rm(folder, { recursive: true, force: true });
    }
}

export function isForFile({ patterns }: Language, name: string): boolean {
    return patterns.some((pattern) => matches([...pattern], [...name.toLowerCase()]));
}

function patternsOf({ extensions = [], filenames = [], filenamePatterns = [] }: Contribution): string[] {
    const unescaped = filenamePatterns.map((pattern) => pattern.replace(/\[([[{])\]/g, "$1"));
    return [...extensions.map((ending) => `*${ending}`), ...filenames, ...unescaped].map((pattern) => pattern.toLowerCase());
}

/** A regular expression could take exponential time on a pattern with many stars. */
function matches(pattern: string[], name: string[]): boolean {
    const places = [...name.keys(), name.length];
    let reached = [0];
    for (const mark of pattern) {
        const fits = (place: number): boolean => place < name.length && (mark === "?" || mark === name[place]);
        reached = mark === "*" ? places.filter((place) => place >= reached[0]) : reached.filter(fits).map((place) => place + 1);
    }
    return reached.includes(name.length);
}
