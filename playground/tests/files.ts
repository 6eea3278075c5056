// Saving, exporting and links.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, folderWith, serveIn, serveStatically, visit } from "./harness";

const GRAMMAR = 'use "std/space.yard";\r\nall = item*;\r\ntoken item = [a-z]+;\r\n';

test("inputs share their grammar, and saving keeps encodings and line breaks", async (context) => {
    const root = folderWith(context, { "all.yard": `\ufeff${GRAMMAR}`, "a.txt": Buffer.from("\ufeffa\r\nb\r\n", "utf16le"), "b.txt": "b\n" });
    const user = await visit(context, await serveIn(context, root, ["all.yard", "a.txt", "b.txt"]));
    assert.deepEqual(await user.read("#grammar .bar select"), ["all.yard"]);
    assert(await user.page.getByRole("button", { name: "Save" }).isDisabled());
    await user.editor("Grammar").press("ControlOrMeta+End");
    await user.press("/", "/", "Enter");
    await user.editor("Input").press("ControlOrMeta+End");
    await user.press("c", "Enter");
    await user.choose("b.txt");
    assert.match(await user.editor("Grammar").innerText(), /\/\//);
    assert.equal(await user.click("Save"), "Saved all.yard. Saved a.txt.");
    assert.equal(readFileSync(join(root, "all.yard"), "utf8"), `\ufeff${GRAMMAR}//\r\n`);
    assert.equal(readFileSync(join(root, "a.txt"), "utf16le"), "\ufeffa\r\nb\r\nc\r\n");
    await user.page.reload();
    assert.equal(user.warnings, 0);
});

test("a file that has changed on disk is not replaced, and no edit is lost", async (context) => {
    const root = folderWith(context, { "all.yard": GRAMMAR, "a.txt": "a" });
    const user = await visit(context, await serveIn(context, root, ["all.yard", "a.txt"]));
    await user.write("Grammar", 'all = "mine";');
    await user.write("Input", "mine");
    writeFileSync(join(root, "a.txt"), "theirs");
    await user.page.reload();
    await user.settle();
    assert.equal(user.warnings, 1);
    assert.deepEqual(await user.read(".cm-content"), ['all = "mine";', "mine"]);
    assert.match((await user.read("#notice"))[0], /^a.txt has changed/);
    assert.match(await user.click("Save"), /^Saved all.yard. Error: a.txt has changed on disk/);
    assert.equal(readFileSync(join(root, "a.txt"), "utf8"), "theirs");
    await user.page.reload();
    await user.page.getByRole("button", { name: "Take the new a.txt" }).click();
    await user.editor("Input").getByText("theirs").waitFor();
    await user.editor("Input").press("ControlOrMeta+z");
    assert.equal(await user.editor("Input").innerText(), "mine");
});

test("both panes and all tabs have the same edits of a file", async (context) => {
    const url = await serveIn(context, folderWith(context, { "all.yard": GRAMMAR }), ["all.yard", "all.yard"]);
    const user = await visit(context, url);
    const [other] = await Promise.all([user.page.waitForEvent("popup"), user.page.evaluate(() => void open(location.href))]);
    await other.locator("main[aria-busy=false]").waitFor();
    await user.write("Grammar", 'all = "mine";');
    assert.deepEqual(await user.read(".cm-content"), ['all = "mine";', 'all = "mine";']);
    await other.locator("#grammar .cm-content", { hasText: "mine" }).waitFor();
});

test("a program has the facts of its project, and the values of --set", async (context) => {
    const files = { "langyard.json": '{ "name": "a", "facts": "facts.json" }', "facts.json": '{ "properties": { "n": { "type": "integer" } }, "required": ["n"] }', "a.clsx": "print(n + 1)" };
    const user = await visit(context, await serveIn(context, folderWith(context, files), ["a.clsx", "--set", "n=2"]));
    assert.deepEqual(await user.read("[role=status]"), ["No problems", "No problems"]);
    await user.open("Output");
    assert.deepEqual(await user.read(".output"), ["3"]);
});

test("an exported site runs the author's language under any path, and a link carries edits", async (context) => {
    const files = { "lang/say.yard": 'use "../parts/word.yard"; use "std/space.yard"; all = "say" it:item => Program([Call(Name("print"), it)]);', "parts/word.yard": "token item = [a-zé]+ => String(text);", "a.say": "say hi" };
    const root = folderWith(context, files);
    const exporting = ["play", join(root, "lang/say.yard"), join(root, "a.say"), "--export", join(root, "www/try")];
    for (let round = 0; round < 2; round++) execFileSync(BINARY, exporting);
    assert(!readFileSync(join(root, "www/try/examples.json"), "utf8").includes(root));
    const user = await visit(context, `${await serveStatically(context, join(root, "www"))}try/`);
    assert.deepEqual(await user.read("#examples option"), ["a.say"]);
    assert(await user.page.getByRole("button", { name: "Save" }).isHidden());
    await user.open("Output");
    assert.equal(await user.output("say olé"), "olé\n");
    await user.click("Link");
    const link = (await user.page.locator("#notice a").getAttribute("href"))!;
    const other = await visit(context, link);
    await other.open("Output");
    assert.deepEqual(await other.read(".output"), ["olé"]);
    assert.match((await (await visit(context, link.slice(0, -9))).read("#notice"))[0], /the link is damaged/);

    appendFileSync(join(root, "www/try/style.css"), "h1 { color: red }");
    assert.match(spawnSync(BINARY, exporting, { encoding: "utf8" }).stderr, /style.css may hold work/);
});

test("a locked site shows only a program and its run, in the project's words", async (context) => {
    const root = folderWith(context, {});
    execFileSync(BINARY, ["new", join(root, "stars"), "--language", "teaching"]);
    execFileSync(BINARY, ["play", join(root, "stars/examples"), "--locked", "--locale", "es", "--export", join(root, "www")]);
    const user = await visit(context, await serveStatically(context, join(root, "www")));
    assert(await user.pane("Grammar").isHidden());
    assert.deepEqual(await user.read("h1, [role=tab]:visible"), ["stars", "Pasos", "Salida"]);
    await user.page.locator(".output", { hasText: "****" }).waitFor();
    await user.write("Input", "repeat 1 times:");
    await user.press("Enter");
    await user.page.keyboard.insertText("say stars(0 - 1), nada");
    await user.page.locator("#input .problems", { hasText: "todavía nada se llama `nada`" }).waitFor();
    await user.write("Input", "say 1 / 0");
    await user.page.locator(".output", { hasText: "división" }).waitFor();
    assert.deepEqual(await user.read("#input .pointed"), ["1 / 0"]);
});
