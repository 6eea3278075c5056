// Prints the seconds that the npm package takes in Chromium for the texts in `set.json`, and how many of
// them Chromium takes to encode those as UTF-8. It needs `npm ci`.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage();
await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    const path = fileURLToPath(new URL(`../../bindings/js${pathname}`, import.meta.url));
    return route.fulfill(pathname.endsWith(".js") ? { path } : { contentType: "text/html", body: "" });
});
await page.goto("http://localhost/");
const seconds = await page.evaluate(async (/** @type {[string, string, string[]]} */ [, language, texts]) => {
    const grammar = (await import("/src/index.js")).Grammar.bundled(language);
    const [encoder, room] = [new TextEncoder(), new Uint8Array(3 * Math.max(...texts.map((it) => it.length)))];
    const contenders = [(text) => grammar.parse(text).checked(), (text) => encoder.encodeInto(text, room)];
    const best = [Infinity, Infinity];
    for (let turn = 0, began = performance.now(); performance.now() - began < 4000; turn = 1 - turn) {
        // The page's clock is coarse.
        const start = performance.now();
        for (let round = 0; round < 5; round++) texts.forEach(contenders[turn]);
        best[turn] = Math.min(best[turn], (performance.now() - start) / 5000);
    }
    return best;
}, JSON.parse(readFileSync("set.json", "utf8")));
console.log(JSON.stringify(seconds));
await browser.close();
