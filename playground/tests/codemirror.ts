// The npm package's extension for CodeMirror: the manual's example, bundled as a user would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build } from "esbuild";
import { folderWith, serveStatically, visit } from "./harness";

test("the extension for CodeMirror colours, checks, completes and explains", async (context) => {
    const contents = /```ts\n([^]*?)```/.exec(readFileSync("docs/guides/javascript.md", "utf8"))![1];
    const alias = { "langyard/codemirror": "./bindings/js/src/codemirror.js", langyard: "./bindings/js/src/index.js" };
    const { outputFiles } = await build({ stdin: { contents, resolveDir: "." }, alias, bundle: true, format: "esm", write: false });
    const html = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><main aria-busy="false"><p id="summary">-</main><script type="module" src="main.js"></script>';
    const { page } = await visit(context, await serveStatically(context, folderWith(context, { "index.html": html, "main.js": outputFiles[0].text })));
    assert.equal(await page.locator(".langyard-number").innerText(), "2");
    await page.getByRole("textbox").press("End");
    await page.keyboard.type(" + weig");
    await page.getByRole("option", { name: "weight" }).waitFor();
    assert.equal(await page.locator(".cm-lintRange-error").innerText(), "weig");
    await page.keyboard.press("Escape");
    await page.locator(".cm-line > span").first().hover();
    await page.locator(".langyard-hover", { hasText: "weight" }).waitFor();
});
