// Finds the language of a file among the grammars of its project, and notices when they change.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";

import * as vscode from "vscode";

import type { Client } from "../../../crates/reading/codegen/src/vscode/package/client";
import { describe, isForFile, type Language } from "./language";

const MANIFEST_NAMES = ["langyard.json", "cls.json"];
export const GRAMMAR_FILE = /\.(yard|bnf|pest|ne|g4|lark|abnf)$/i;
const WATCHED = "*.{yard,bnf,pest,ne,g4,lark,abnf,json}";

export class Projects {
    /** By the path of the grammar. */
    private readonly languages = new Map<string, Promise<Language | undefined>>();
    /** A grammar that is being written often has faults, and its files are to keep their language. */
    private readonly lastSound = new Map<string, Language>();
    private readonly listedBy = new Map<string, string[]>();
    private readonly watchedFolders = new Set<string>();

    constructor(
        private readonly context: vscode.ExtensionContext,
        private readonly client: Client,
        private readonly onChange: () => void,
    ) {
        this.watch(`**/${WATCHED}`);
        context.subscriptions.push(client.onRestart(() => this.forget()));
    }

    async languageOf(file: string): Promise<Language | undefined> {
        const manifest = nearestManifest(dirname(file));
        const grammars = manifest ? await this.grammarsOf(manifest) : [];
        if (grammars.length === 0 || !(await this.client.isAvailable())) return undefined;
        const languages = (await Promise.all(grammars.map((grammar) => this.load(grammar)))).filter((it) => it !== undefined);
        // As for the command, a grammar comes before those that it uses.
        const used = new Set(languages.flatMap(({ sources }) => sources.slice(1)));
        const fitting = languages.filter((language) => isForFile(language, basename(file)));
        return fitting.find(({ sources }) => !used.has(sources[0])) ?? fitting[0];
    }

    private async grammarsOf(manifest: string): Promise<string[]> {
        this.watchFolderOf(manifest);
        try {
            const { grammars = [] }: { grammars?: string[] } = JSON.parse((await readFile(manifest, "utf8")).trim());
            this.listedBy.set(manifest, grammars.map((path) => resolve(dirname(manifest), path)));
        } catch (error) {
            this.client.log.warn(`${manifest}: ${error}`);
        }
        return this.listedBy.get(manifest) ?? [];
    }

    private load(grammar: string): Promise<Language | undefined> {
        const loadAnew = async (): Promise<Language | undefined> => {
            this.watchFolderOf(grammar);
            try {
                this.lastSound.set(grammar, await describe(this.client, grammar));
            } catch (error) {
                this.client.log.warn(String(error));
            }
            return this.lastSound.get(grammar);
        };
        const language = this.languages.get(grammar) ?? loadAnew();
        this.languages.set(grammar, language);
        return language;
    }

    /** The first watcher sees only the workspace, and a project may begin above that. */
    private watchFolderOf(file: string): void {
        const folder = vscode.Uri.file(dirname(file));
        if (vscode.workspace.getWorkspaceFolder(folder) || this.watchedFolders.has(folder.fsPath)) return;
        this.watchedFolders.add(folder.fsPath);
        this.watch(new vscode.RelativePattern(folder, WATCHED));
    }

    private watch(pattern: vscode.GlobPattern): void {
        const watcher = vscode.workspace.createFileSystemWatcher(pattern);
        const notice = ({ fsPath }: vscode.Uri): void => {
            if (GRAMMAR_FILE.test(fsPath) || MANIFEST_NAMES.includes(basename(fsPath)) || this.languages.has(fsPath)) this.forget();
        };
        this.context.subscriptions.push(watcher, watcher.onDidCreate(notice), watcher.onDidChange(notice), watcher.onDidDelete(notice));
    }

    private forget(): void {
        this.languages.clear();
        this.onChange();
    }
}

function nearestManifest(folder: string): string | undefined {
    const manifest = MANIFEST_NAMES.map((name) => join(folder, name)).find((path) => existsSync(path));
    return manifest ?? (dirname(folder) === folder ? undefined : nearestManifest(dirname(folder)));
}
