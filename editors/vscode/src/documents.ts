// Gives the documents of a project's own languages their language mode.
//
// An extension cannot add a mode while it runs. So they all share one, whose comments and brackets
// are those of the document that is being edited.

import * as vscode from "vscode";

import type { Client } from "../../../crates/reading/codegen/src/vscode/package/client";
import type { Language } from "./language";
import { GRAMMAR_FILE, Projects } from "./projects";

const PROJECT_MODE = "langyard-project";
/** Other extensions know these languages better, even where a project has a grammar for them. */
const BETTER_SERVED = /\.(json|proto|toml|pyi?)$/i;

export class ProjectDocuments {
    private readonly projects: Projects;
    /** The mode that each document had before it was taken. */
    private readonly formerModes = new WeakMap<vscode.TextDocument, string>();
    private configured: { language: Language; registration: vscode.Disposable } | undefined;
    private lastReview: Promise<void> = Promise.resolve();
    private isReviewDue = false;

    constructor(
        context: vscode.ExtensionContext,
        private readonly client: Client,
    ) {
        this.projects = new Projects(context, client, () => void this.review());
        context.subscriptions.push(
            vscode.workspace.onDidOpenTextDocument(() => this.review()),
            vscode.window.onDidChangeActiveTextEditor(() => this.review()),
            { dispose: () => this.configured?.registration.dispose() },
        );
    }

    /** Looks at all open documents. A burst of events leads to one more review, after the present one. */
    review(): Promise<void> {
        if (this.isReviewDue) return this.lastReview;
        this.isReviewDue = true;
        this.lastReview = this.lastReview.then(async () => {
            this.isReviewDue = false;
            for (const document of [...vscode.workspace.textDocuments]) {
                await this.settle(document).catch((error: unknown) => this.client.log.warn(String(error)));
            }
        });
        return this.lastReview;
    }

    private async settle(document: vscode.TextDocument): Promise<void> {
        const isTaken = (): boolean => document.languageId === PROJECT_MODE;
        if (document.uri.scheme !== "file" || !(isTaken() || this.mayTake(document))) return;
        const language = await this.projects.languageOf(document.uri.fsPath);
        const formerMode = this.formerModes.get(document);
        if (language && !isTaken()) {
            this.formerModes.set(document, document.languageId);
            await vscode.languages.setTextDocumentLanguage(document, PROJECT_MODE);
        } else if (!language && isTaken() && formerMode) {
            this.formerModes.delete(document);
            await vscode.languages.setTextDocumentLanguage(document, formerMode);
        }
        if (language && (document === vscode.window.activeTextEditor?.document || !this.configured)) this.configure(language);
    }

    /** A mode that the user has chosen stays, be it by hand or in the settings. */
    private mayTake(document: vscode.TextDocument): boolean {
        const associations = vscode.workspace.getConfiguration("files", document.uri).get<Record<string, string>>("associations", {});
        const isAssociated = ([pattern, language]: [string, string]): boolean =>
            vscode.languages.match({ language, pattern: pattern.includes("/") ? pattern : `**/${pattern}` }, document) > 0;
        const isChosen = this.formerModes.has(document) || Object.entries(associations).some(isAssociated);
        return !isChosen && !GRAMMAR_FILE.test(document.uri.fsPath) && !BETTER_SERVED.test(document.uri.fsPath);
    }

    private configure(language: Language): void {
        if (this.configured?.language === language) return;
        this.configured?.registration.dispose();
        this.configured = { language, registration: vscode.languages.setLanguageConfiguration(PROJECT_MODE, language.configuration) };
    }
}
