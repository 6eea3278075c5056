// Runs `langyard lsp` from when a document needs it, in a workspace that is trusted.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const COMMAND_TIMEOUT_MS = 30_000;

export interface ClientOptions {
    /** What the names of the setting `path` and of the command `restart` begin with. */
    section: string;
    /** What follows `langyard lsp`. */
    args: string[];
    documents: { scheme: string; language: string }[];
}

export class Client {
    readonly log: vscode.LogOutputChannel;
    private readonly restarting = new vscode.EventEmitter<void>();
    /** Fires when the command may have changed, or may now be run. */
    readonly onRestart = this.restarting.event;
    private server: LanguageClient | undefined;
    /** Whether the command runs. It is tried once, so that its absence is reported once. */
    private probe: Promise<boolean> | undefined;
    /** Starts and stops take turns, or two servers could run. */
    private turn: Promise<void> = Promise.resolve();

    constructor(
        private readonly context: vscode.ExtensionContext,
        private readonly options: ClientOptions,
    ) {
        this.log = vscode.window.createOutputChannel(context.extension.packageJSON.displayName ?? options.section, { log: true });
        context.subscriptions.push(
            this.log,
            this.restarting,
            vscode.commands.registerCommand(`${options.section}.restart`, () => this.restart()),
            vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
            vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(this.setting) && this.restart()),
            vscode.workspace.onDidOpenTextDocument(() => this.startIfNeeded()),
        );
    }

    /** Whether the command is there and may be run. If it is missing, the user is told. */
    async isAvailable(): Promise<boolean> {
        if (!vscode.workspace.isTrusted) return false;
        this.probe ??= this.run(["lsp", "--help"]).then(
            () => true,
            (error: NodeJS.ErrnoException) => {
                void this.reportUnusable(error);
                return false;
            },
        );
        return this.probe;
    }

    async run(args: string[]): Promise<void> {
        await promisify(execFile)(this.command, args, { cwd: this.context.extensionPath, timeout: COMMAND_TIMEOUT_MS });
    }

    startIfNeeded(): Promise<void> {
        return this.inTurn(async () => {
            const { section, args, documents } = this.options;
            const isServed = (document: vscode.TextDocument): boolean => vscode.languages.match(documents, document) > 0;
            if (this.server || !vscode.workspace.textDocuments.some(isServed) || !(await this.isAvailable())) return;
            // Windows looks for a command in the working folder first, so that is not the workspace.
            const program = { command: this.command, args: ["lsp", "--stdio", ...args], options: { cwd: this.context.extensionPath } };
            this.server = new LanguageClient(section, this.log.name, program, { documentSelector: documents, outputChannel: this.log });
            await this.server.start();
        });
    }

    /** Lets VS Code debug programs through `langyard dap`, also with no `launch.json`. */
    offerDebugger(type: string, args: string[]): void {
        this.context.subscriptions.push(
            vscode.debug.registerDebugAdapterDescriptorFactory(type, {
                createDebugAdapterDescriptor: async () => {
                    if (!(await this.isAvailable())) throw new Error(`The command "${this.command}" cannot be run.`);
                    return new vscode.DebugAdapterExecutable(this.command, ["dap", ...args], { cwd: this.context.extensionPath });
                },
            }),
            vscode.debug.registerDebugConfigurationProvider(type, {
                resolveDebugConfiguration: (folder, given) => {
                    const usual = { type, request: "launch", name: "Launch", program: "${file}", cwd: folder?.uri.fsPath ?? "${fileDirname}" };
                    return Object.assign(usual, given);
                },
            }),
        );
    }

    stop(): Promise<void> {
        return this.inTurn(async () => {
            const server = this.server;
            this.server = undefined;
            await server?.dispose();
        });
    }

    private async restart(): Promise<void> {
        await this.stop();
        this.probe = undefined;
        this.restarting.fire();
        await this.startIfNeeded();
    }

    private inTurn(work: () => Promise<void>): Promise<void> {
        this.turn = this.turn.then(work).catch((error: unknown) => this.log.error(String(error)));
        return this.turn;
    }

    private get setting(): string {
        return `${this.options.section}.path`;
    }

    private get command(): string {
        const written = String(vscode.workspace.getConfiguration().get(this.setting) || "langyard");
        if (basename(written) === written) return written;
        const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
        return resolve(folder, written.replace(/^~(?=[/\\])/, homedir));
    }

    private async reportUnusable(error: NodeJS.ErrnoException): Promise<void> {
        this.log.error(error.message);
        const problem = error.code === "ENOENT" ? "was not found" : "does not run as a language server";
        const message = `The command "${this.command}" ${problem}. Install langyard, or put its path in the setting ${this.setting}.`;
        if (await vscode.window.showErrorMessage(message, "Open Settings")) {
            await vscode.commands.executeCommand("workbench.action.openSettings", this.setting);
        }
    }
}
