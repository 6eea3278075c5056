// Both kinds of extension in a stand-in for the editor, with the real command that `LANGYARD` names.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterEach, beforeEach, test } from "node:test";

import type { ExtensionContext } from "vscode";

import * as generated from "../../../crates/reading/codegen/src/vscode/package/extension";
import * as extension from "../src/extension";
import { isForFile } from "../src/language";
import { type Document, events, reset, state, Uri } from "./editor";

const LANGYARD = resolve(process.env.LANGYARD ?? "../../target/debug/langyard");
const MANIFEST: object = JSON.parse(readFileSync("package.json", "utf8"));
const PROJECT_MODE = "langyard-project";

let folder: string;
let subscriptions: { dispose(): unknown }[];

beforeEach(() => {
    reset();
    [folder, subscriptions] = [mkdtempSync(join(tmpdir(), "langyard-test-")), []];
    state.settings["langyard.path"] = LANGYARD;
});

afterEach(async () => {
    subscriptions.forEach((it) => it.dispose());
    await Promise.all([extension.deactivate(), generated.deactivate()]);
    assert.equal(state.servers.size, 0);
    rmSync(folder, { recursive: true });
});

function contextOf(packageJSON: object): ExtensionContext {
    const asAbsolutePath = (path: string): string => join(tmpdir(), path);
    return { subscriptions, asAbsolutePath, extensionPath: tmpdir(), extension: { packageJSON } } as ExtensionContext;
}

const activate = (): Promise<void> => extension.activate(contextOf(MANIFEST));
const lineComment = (): string | undefined => state.configurations.get(PROJECT_MODE)?.comments?.lineComment;
const grammar = (files: string, comment = "#"): string => `files "${files}"; all = "a"; skip note = "${comment}" [^\\n]*;`;

async function save(files: Record<string, string>): Promise<void> {
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
        await events.saved.fire(Uri.file(join(folder, name)));
    }
}

async function open(name: string, languageId = "plaintext"): Promise<Document> {
    const document = { uri: Uri.file(join(folder, name)), languageId };
    state.documents.push(document);
    state.active = document;
    await events.opened.fire(document);
    return document;
}

/** Waits for what an event has begun. */
const settled = (): Promise<unknown> => events.focused.fire();

test("one server starts, with the first document that needs it", async () => {
    await activate();
    await open("notes.txt");
    assert.equal(state.servers.size, 0);
    await Promise.all([open("a.yard", "yard"), open("b.wist", "langyard-wist")]);
    assert.deepEqual([...state.servers].map(({ program }) => [program.command, ...program.args]), [[LANGYARD, "lsp", "--stdio"]]);
});

test("restarts that overlap leave one new server", async () => {
    await open("a.yard", "yard");
    await activate();
    const [old] = state.servers;
    await Promise.all([1, 2, 3].map(() => state.commands.get("langyard.restart")?.()));
    assert.deepEqual([state.servers.size, state.servers.has(old)], [1, false]);
});

test("a missing command is reported once, and mending the setting starts the server", async () => {
    state.settings["langyard.path"] = join(folder, "absent");
    await activate();
    await open("a.yard", "yard");
    await open("b.yard", "yard");
    assert.equal(state.messages.length, 1);
    assert.match(state.messages[0], /absent" was not found.*langyard\.path/);
    state.settings["langyard.path"] = LANGYARD;
    await events.configured.fire({ affectsConfiguration: (section) => section === "langyard.path" });
    assert.equal(state.servers.size, 1);
});

test("nothing runs until the workspace is trusted", async () => {
    state.isTrusted = false;
    await save({ "langyard.json": '{ "grammars": ["a.yard"] }', "a.yard": grammar("*.a") });
    await open("a.yard", "yard");
    const document = await open("x.a");
    await activate();
    assert.deepEqual([state.servers.size, document.languageId], [0, "plaintext"]);
    state.isTrusted = true;
    await events.trusted.fire();
    await settled();
    assert.deepEqual([state.servers.size, document.languageId], [1, PROJECT_MODE]);
});

test("a project's languages get the mode, with the comments of the active one", async () => {
    await save({
        "cls.json": '{ "grammars": ["syntax/base.yard", "syntax/more.yard", "query.pest"] }',
        "syntax/base.yard": grammar("*.a", "##"),
        "syntax/more.yard": 'use "base.yard"; skip remark = ";" [^\\n]*;',
        "query.pest": 'all = { "a" } COMMENT = _{ "--" ~ (!NEWLINE ~ ANY)* }',
        "inner/langyard.json": "{}",
    });
    await activate();
    assert.deepEqual([(await open("deep/X.A")).languageId, lineComment()], [PROJECT_MODE, ";"]);
    assert.deepEqual([(await open("x.query", "sql")).languageId, lineComment()], [PROJECT_MODE, "--"]);
    assert.equal((await open("inner/x.a")).languageId, "plaintext");
    assert.equal(state.servers.size, 1);
});

test("modes follow the manifest and the grammar, but not their faults", async () => {
    await activate();
    const documents = [await open("x.a"), await open("x.b", "ini")];
    const after = async (files: Record<string, string>): Promise<string[]> => {
        await save(files);
        await settled();
        return documents.map((it) => it.languageId);
    };
    assert.deepEqual(await after({ "a.yard": grammar("*.a"), "langyard.json": '{ "grammars": ["a.yard"] }' }), [PROJECT_MODE, "ini"]);
    assert.deepEqual(await after({ "a.yard": grammar("*.b") }), ["plaintext", PROJECT_MODE]);
    assert.deepEqual(await after({ "a.yard": "all = (", "langyard.json": '{ "grammars": 1' }), ["plaintext", PROJECT_MODE]);
    assert.deepEqual(await after({ "langyard.json": "{}" }), ["plaintext", "ini"]);
});

test("grammars, the files of other extensions and the user's choices keep their modes", async () => {
    await save({ "langyard.json": '{ "grammars": ["a.yard"] }', "a.yard": grammar("*") });
    state.settings["files.associations"] = { "chosen.a": "ini" };
    await activate();
    for (const [name, mode] of [["a.yard", "yard"], ["x.json", "json"], ["x.py", "python"], ["chosen.a", "ini"]]) {
        assert.equal((await open(name, mode)).languageId, mode);
    }
    const document = await open("x.a");
    assert.equal(document.languageId, PROJECT_MODE);
    document.languageId = "markdown";
    await events.opened.fire(document);
    assert.equal(document.languageId, "markdown");
});

test("a line that opens a block is followed by indentation", async () => {
    await save({ "langyard.json": '{ "grammars": ["a.yard"] }', "a.yard": 'files "*.a"; use "std/python/python.yard";' });
    await activate();
    await open("x.a");
    const lines = ["if a:", "  else:  # why", 'if a == "\\"#":', "a = b[1:]", "a # note:"];
    const [rule] = state.configurations.get(PROJECT_MODE)?.onEnterRules ?? [];
    assert.deepEqual(lines.filter((line) => rule.beforeText.test(line)), lines.slice(0, 3));
});

test("patterns have two wildcards", () => {
    const fits = (pattern: string, name: string): boolean => isForFile({ patterns: [pattern], configuration: {}, sources: [] }, name);
    assert.ok(fits("a?*.[b]", "A🙂.[b]") && fits("*a*", "a"));
    assert.ok(!fits("a?*.b", "a.b") && !fits("*.b", "a.bc") && !fits(`${"*a".repeat(40)}b`, "a".repeat(200)));
});

test("a generated extension serves its language with the grammar that it carries", async () => {
    state.settings["a-language.path"] = LANGYARD;
    await open("x.a", "a-language");
    await generated.activate(contextOf({ contributes: { languages: [{ id: "a-language" }] } }));
    assert.deepEqual([...state.servers].map(({ program }) => program.args), [["lsp", "--stdio", "--grammar", join(tmpdir(), "grammar.json")]]);
    const adapter = await state.adapters.get("a-language")?.createDebugAdapterDescriptor();
    assert.deepEqual([adapter?.command, adapter?.args], [LANGYARD, ["dap", "--grammar", join(tmpdir(), "grammar.json")]]);
    const launch = state.launchers.get("a-language")?.resolveDebugConfiguration(undefined, { program: "b.a" });
    assert.deepEqual(launch, { type: "a-language", request: "launch", name: "Launch", program: "b.a", cwd: "${fileDirname}" });
});
