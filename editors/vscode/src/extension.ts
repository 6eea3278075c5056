// Serves grammars, the bundled languages, and the languages of the open projects.

import type { ExtensionContext } from "vscode";

import { Client } from "../../../crates/reading/codegen/src/vscode/package/client";
import { ProjectDocuments } from "./documents";

let client: Client | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
    const languages: { id: string }[] = context.extension.packageJSON.contributes.languages;
    const documents = languages.map(({ id }) => ({ scheme: "file", language: id }));
    client = new Client(context, { section: "langyard", args: [], documents });
    await Promise.all([client.startIfNeeded(), new ProjectDocuments(context, client).review()]);
}

export async function deactivate(): Promise<void> {
    await client?.stop();
}
