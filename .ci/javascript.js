// Type-checks the JavaScript example as a user would, and runs it and a compiled program in Node and
// in Chromium.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const EXPECTED = "name and age of people, if age is > 17, and city is = oslo\nat 13, write `,` or `from`";
const TOUR = "crates/cli/tests/stored/1/tour.clsx";
const TOUR_PAGE = `<!doctype html><meta charset="utf-8"><pre></pre><script type="module">
    import { load } from "./tour.mjs";
    await (await load({ clock: true, print: (line) => document.querySelector("pre").append(line, "\\n") })).run();
    await fetch("done");
</script><img src="until-done">`;
const CHROMIUM_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

const run = async (program, ...args) => (await promisify(execFile)(program, args, { timeout: 120_000 })).stdout;
const folder = mkdtempSync(join(tmpdir(), "langyard-"));
let finish;
const done = new Promise((resolve) => (finish = resolve));
const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    // Chromium prints a page once it has loaded, which this image holds up.
    if (path === "/until-done") await done;
    if (path === "/done") finish();
    try {
        const body = readFileSync(join(folder, path));
        response.writeHead(200, { "content-type": /\.m?js$/.test(path) ? "text/javascript" : "text/html" }).end(body);
    } catch {
        response.writeHead(404).end();
    }
});
try {
    cpSync("examples/javascript", folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    await run(process.argv[2], "generate", "examples/query.yard", "--target", "js", "-o", join(folder, "query-parser"));
    await run("node_modules/.bin/tsc", "--strict", "--module", "nodenext", join(folder, "main.ts"));
    assert.equal((await run("node", join(folder, "main.js"))).trim(), EXPECTED);

    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    // As root, Chromium starts only without its sandbox.
    const flags = [...CHROMIUM_FLAGS.split(" "), `--user-data-dir=${join(folder, "profile")}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
    const shown = async (name) => {
        const page = await run(process.env.CHROMIUM ?? "chromium", ...flags, "--dump-dom", `http://127.0.0.1:${server.address().port}/${name}`);
        return /<pre>([^]*)<\/pre>/.exec(page)?.[1].replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    };
    assert.equal(await shown("index.html"), EXPECTED);

    const interpreted = await run(process.argv[2], "run", TOUR);
    await run(process.argv[2], "build", TOUR, "--target", "wasm", "--loader", "-o", join(folder, "tour.clbin"));
    writeFileSync(join(folder, "tour.html"), TOUR_PAGE);
    assert.equal(await run("node", join(folder, "tour.mjs")), interpreted);
    assert.equal(await shown("tour.html"), interpreted);
    console.log("The example and the compiled program run in Node and in Chromium.");
} finally {
    server.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
