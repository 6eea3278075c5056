// What the server refuses, and where it stops a program.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { test } from "node:test";
import { BINARY, serve, visit } from "./harness";

async function statusOf(url: string, headers: OutgoingHttpHeaders, body?: string): Promise<number | undefined> {
    const sent = request(url, { method: body ? "POST" : "GET", headers: { "content-type": "application/json", ...headers }, agent: false });
    const [response]: IncomingMessage[] = await once(sent.end(body), "response");
    return response.resume().statusCode;
}

test("other origins, other host names and bad requests are refused", async (context) => {
    const url = await serve(context, ["a.json"], { "a.json": "1" });
    const { origin, port } = new URL(url);
    const strangers = [{ host: `example.test:${port}` }, { host: "localhost.example.test" }, { origin: "http://example.test" }, { origin: "http://127.0.0.1:1" }, { origin: "null" }, { "sec-fetch-site": "cross-site" }];
    for (const route of ["", "examples.json"]) {
        for (const headers of [{ origin }, { host: `localhost:${port}` }]) assert.equal(await statusOf(`${origin}/${route}`, headers), 200);
        for (const headers of strangers) assert.equal(await statusOf(`${origin}/${route}`, headers), 403, JSON.stringify(headers));
    }
    const saving = (secret: string | null, key: string): string => JSON.stringify({ secret, key, base: "1", text: "2" });
    const { key } = (await (await fetch(`${origin}/examples.json`)).json()).groups[0].examples[0].input;
    const secret = new URL(url).searchParams.get("key");
    for (const [body, status] of [["{", 400], [saving("", key), 403], [saving(secret, "a.json"), 404], [" ".repeat((16 << 20) + 1), 413], [saving(secret, key), 200]] as const) {
        assert.equal(await statusOf(`${origin}/api/save`, {}, body), status);
    }

    const second = spawnSync(BINARY, ["play", "--no-open", "--port", port], { encoding: "utf8" });
    assert.equal(second.status, 2);
    assert.match(second.stderr, new RegExp(`cannot listen on port ${port}`));
});

test("a grammar cannot use a file that it did not come with", async (context) => {
    const files = { "own.yard": 'use "part.yard"; all = part;', "part.yard": 'part = "a";', "other.yard": 'part = "b";' };
    const user = await visit(context, await serve(context, ["own.yard"], files));
    assert.deepEqual(await user.read("[role=status]"), ["No problems", "No problems"]);
    await user.write("Grammar", 'use "other.yard"; all = part;');
    assert.match((await user.read("#grammar .problems li"))[0], /there is no module `other.yard`/);
});

test("a program has limits, and neither files nor the network", async (context) => {
    const url = await serve(context, ["a.clsx"], { "a.clsx": "print(1)", "other.clsx": "print(2)" });
    const user = await visit(context, url);
    await user.open("Output");
    assert.match(await user.output("import 'fs'; print(fs.readFile('a.clsx'))"), /error: .*fs/);
    assert.match(await user.output(`import 'http'; print(http.get('${url}'))`), /error: .*http/);
    assert.match(await user.output("import './other.clsx'"), /error: .*other/);
    assert.match(await user.output("print('before'); loop {}"), /before\s+error: .*limit/);
    assert.match(await user.output("var s = 'x'; loop { s = s + s }"), /error: .*memory/);
    assert.match(await user.output("loop { print('é'.repeat(999)) }"), /error: .*256 KiB/);
    assert.match(await user.output("loop { print(1) }"), /error: .*5,000 lines/);
    const box = await user.page.locator("samp.error").boundingBox();
    assert(box && box.y < user.page.viewportSize()!.height, JSON.stringify(box));
    assert.match(await user.output("print('still here')"), /still here/);
});

test("stale work is ended", async (context) => {
    const user = await visit(context, await serve(context, ["a.clsx"], { "a.clsx": "print(1)" }));
    await user.open("Output");
    const ended = Promise.race(user.page.workers().map((it) => new Promise((resolve) => it.once("close", resolve))));
    await user.editor("Input").fill("loop {}");
    await user.page.locator("#summary", { hasText: "Running" }).waitFor();
    assert.equal(await user.output("print(2)"), "2\n");
    await ended;
});
