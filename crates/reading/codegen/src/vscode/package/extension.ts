// Serves one language, with the grammar that the extension carries.

import type { ExtensionContext } from "vscode";

import { Client } from "./client";

let client: Client | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
    const language: string = context.extension.packageJSON.contributes.languages[0].id;
    const args = ["--grammar", context.asAbsolutePath("grammar.json")];
    client = new Client(context, {
        section: language,
        args,
        documents: ["file", "untitled"].map((scheme) => ({ scheme, language })),
    });
    client.offerDebugger(language, args);
    await client.startIfNeeded();
}

export async function deactivate(): Promise<void> {
    await client?.stop();
}
