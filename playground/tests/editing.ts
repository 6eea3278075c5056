// Examples, files, and what is marked in the editors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve, visit } from "./harness";

test("every example is sound, and has a tree", async (context) => {
    const user = await visit(context, await serve(context));
    const titles = await user.page.locator("#examples option").allTextContents();
    for (const title of ["rules.yard", "settings.pest", "links.bnf", "sentences.ne", "cls", "json", "mini", "python", "toml", "wist"]) {
        assert(titles.includes(title), title);
    }
    for (const title of titles.filter((it) => it !== "blank")) {
        await user.choose(title);
        assert.deepEqual(await user.read("[role=status]"), ["No problems", "No problems"], title);
        assert.notDeepEqual(await user.read("#input select"), ["input"], `${title} has only a random input`);
        assert((await user.read(".row")).length > 3, title);
    }
});

test("errors are marked while typing, also after characters of several bytes", async (context) => {
    const user = await visit(context, await serve(context));
    await user.write("Input", 'let seats = 1 say "é😀", sets');
    assert.deepEqual(await user.read("#input .cm-lintRange-error"), ["sets"]);
    assert.match((await user.read("#input .problems li")).join(), /1:25 `sets` is not declared/);
    await user.press("ArrowLeft", "ArrowLeft", "a");
    assert.deepEqual(await user.read("#input .cm-lintRange-error"), []);
    assert.deepEqual(await user.read("#input .colour-keyword"), ["let", "say"]);
    assert.deepEqual(await user.read("#input .colour-string"), ['"é😀"']);

    await user.write("Grammar", '// 😀\nstart = "a" nothing;');
    assert.deepEqual(await user.read("#grammar .cm-lintRange-error"), ["nothing"]);
    assert.deepEqual(await user.read("#grammar .colour-comment"), ["// 😀"]);
    assert.deepEqual(await user.read("#grammar .colour-function"), ["start", "nothing"]);
    assert.deepEqual(await user.read("#summary"), ["The grammar has errors"]);
    assert.deepEqual(await user.read("#input [role=status]"), ["Not checked"]);
});

test("the list of problems does not cover the cursor", async (context) => {
    const user = await visit(context, await serve(context));
    await user.write("Input", `${"say 1\n".repeat(60)}say sets`);
    await user.page.waitForFunction(() => {
        const [mark, list] = [".cm-lintRange-error", ".problems"].map((it) => document.querySelector(`#input ${it}`)?.getBoundingClientRect());
        return mark && list && mark.bottom <= list.top + 1;
    });
});

test("edits outlast a reload and another example, until they are reset", async (context) => {
    const user = await visit(context, await serve(context));
    await user.write("Input", "say 42");
    await user.choose("json");
    await user.page.reload();
    await user.settle();
    assert.deepEqual(await user.read("#input select"), ["planets.json"]);
    await user.choose("rules.yard");
    assert.equal(await user.editor("Input").innerText(), "say 42");
    const [download] = await Promise.all([user.page.waitForEvent("download"), user.page.getByLabel("Download the input").click()]);
    assert.equal((await (await download.createReadStream()).toArray()).join(""), "say 42");
    await user.page.getByRole("button", { name: "Reset" }).click();
    assert.equal(await user.editor("Input").innerText(), "say 42");
    user.agrees = true;
    await user.page.getByRole("button", { name: "Reset" }).click();
    await user.editor("Input").getByText("guests").first().waitFor();
});

test("edits are stored when the tab is hidden", async (context) => {
    const user = await visit(context, await serve(context));
    await user.write("Input", "say 42");
    const stored = await user.page.evaluate(() => {
        document.dispatchEvent(new Event("visibilitychange"));
        return JSON.stringify(localStorage);
    });
    assert.match(stored, /say 42/);
});

test("a named grammar opens with its faults and its modules, and inputs keep their line breaks", async (context) => {
    const files = {
        "syntax/lines.yard": 'use "parts/word.yard";\nlines = (item "\\r\\n")*;',
        "syntax/parts/word.yard": "token item = [a-zé]+ (;",
        "first.txt": Buffer.from("\ufeffcafé\r\ntea\r\n", "utf16le"),
        "second.txt": "\ufeffjam\r\n",
    };
    const user = await visit(context, await serve(context, ["syntax/lines.yard", "first.txt", "second.txt"], files));
    await user.pane("Grammar").getByRole("button", { name: "syntax/parts/word.yard:1:" }).first().click();
    assert.equal(await user.editor("Grammar").innerText(), files["syntax/parts/word.yard"]);
    await user.write("Grammar", "token item = [a-zé]+;");
    assert.deepEqual(await user.read("[role=status]"), ["No problems", "No problems"]);
    assert.deepEqual(await user.read(".row"), ["lines", "item café", "item tea"]);
    await user.choose("second.txt");
    assert.match(await user.editor("Input").innerText(), /^jam/);
});

test("a module that is reached in two ways is still one", async (context) => {
    const files = { "app/all.yard": 'use "../lib/a.yard"; use "b.yard"; all = a b;', "app/b.yard": 'b = "b";', "lib/a.yard": 'use "../app/b.yard"; a = "a" b;' };
    const user = await visit(context, await serve(context, ["all.yard"], files, "app"));
    assert.deepEqual(await user.read(".row"), ["all", "a", "b", "b"]);
});

test("a nearley grammar takes its tokens from --tokens", async (context) => {
    const files = { "pair.ne": '@lexer lexer\npair -> %number "," %number', "lexer.yard": 'token number = [0-9]+; skip blank = " ";', "in.txt": "12 , 3" };
    const user = await visit(context, await serve(context, ["-g", "pair.ne", "--tokens", "lexer.yard", "in.txt"], files));
    assert.deepEqual(await user.read(".row"), ["pair", "number 12", "number 3"]);
});

test("from a blank start, a pasted grammar is offered its notation, and any rule can be the start", async (context) => {
    const user = await visit(context, await serve(context));
    assert.deepEqual(await user.read("#grammar .bar select"), ["rules.yard"]);
    await user.choose("blank");
    await user.write("Grammar", 'pair = { item ~ "," ~ item }\nitem = @{ ASCII_DIGIT+ }');
    await user.write("Input", "12");
    await user.page.getByRole("button", { name: "This is a .pest grammar" }).click();
    await user.settle();
    assert.deepEqual(await user.read("[role=status]"), ["No problems", "1 error"]);
    await user.page.getByLabel("Start from").selectOption("item");
    await user.settle();
    assert.deepEqual(await user.read("[role=status]"), ["No problems", "No problems"]);
    const [page] = await Promise.all([user.page.waitForEvent("popup"), user.page.getByRole("link", { name: "The notation" }).click()]);
    await page.getByRole("heading", { name: "Keywords" }).waitFor();
});

test("it is light or dark, as the system or the button says", async (context) => {
    const { page } = await visit(context, await serve(context));
    const isDark = (): Promise<boolean> => page.locator("#input").evaluate((pane) => parseInt(getComputedStyle(pane).backgroundColor.slice("rgb(".length)) < 128);
    assert(!(await isDark()));
    await page.emulateMedia({ colorScheme: "dark" });
    await page.getByRole("button", { name: "Dark", pressed: true }).waitFor();
    assert(await isDark());
    await page.getByRole("button", { name: "Dark" }).press("Enter");
    assert(!(await isDark()));
});
