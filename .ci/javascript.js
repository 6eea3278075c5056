// Type-checks the JavaScript example as a user would, and runs it in Node and in Chromium.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const EXPECTED = "name and age of people, if age is > 17, and city is = oslo\nat 13, write `,` or `from`";
const CHROMIUM_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

const run = async (program, ...args) => (await promisify(execFile)(program, args, { timeout: 120_000 })).stdout;
const folder = mkdtempSync(join(tmpdir(), "langyard-"));
const server = createServer((request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    try {
        const body = readFileSync(join(folder, path));
        response.writeHead(200, { "content-type": path.endsWith(".js") ? "text/javascript" : "text/html" }).end(body);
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
    const page = await run(process.env.CHROMIUM ?? "chromium", ...flags, "--dump-dom", `http://127.0.0.1:${server.address().port}/index.html`);
    assert.equal(/<pre>([^]*)<\/pre>/.exec(page)?.[1].replaceAll("&gt;", ">"), EXPECTED);
    console.log("The example runs in Node and in Chromium.");
} finally {
    server.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
