// Starts the command and the browser, and works the page as a user would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, extname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";

export const BINARY = resolve(process.argv[2] ?? "target/debug/langyard");

type Files = Record<string, string | Buffer>;
type Pane = "Grammar" | "Input";
let launched: Promise<Browser> | undefined;

function browser(): Promise<Browser> {
    const name = process.env.CHROMIUM ?? "chromium";
    const executablePath = (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, name)).find(existsSync);
    assert(executablePath, `${name} is not on the PATH; set CHROMIUM to name the browser`);
    return (launched ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }));
}

export async function closeBrowser(): Promise<void> {
    await (await launched)?.close();
}

/** It is removed when the test ends. */
export function folderWith(test: TestContext, files: Files): string {
    const root = mkdtempSync(join(tmpdir(), "langyard-"));
    for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), content);
    }
    test.after(() => rmSync(root, { recursive: true, maxRetries: 5 }));
    return root;
}

/** Serves a folder as any web server would, and returns its address. */
export async function serveStatically(test: TestContext, root: string): Promise<string> {
    const types: Record<string, string> = { ".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml" };
    const server = createServer((request, response) => {
        const path = join(root, new URL(request.url!, "http://localhost").pathname.replace(/\/$/, "/index.html"));
        if (existsSync(path)) response.writeHead(200, { "content-type": types[extname(path)] ?? "text/plain" }).end(readFileSync(path));
        else response.writeHead(404).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    test.after(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Runs `langyard play` at `start` in a new folder with `files`, until the test ends, and returns its address. */
export async function serve(test: TestContext, args: string[] = [], files: Files = {}, start: string = "."): Promise<string> {
    return serveIn(test, join(folderWith(test, files), start), args);
}

export async function serveIn(test: TestContext, cwd: string, args: string[]): Promise<string> {
    const server = spawn(BINARY, ["play", "--no-open", ...args], { cwd, stdio: ["ignore", "pipe", "inherit"] });
    test.after(() => server.kill());
    for await (const line of createInterface(server.stdout)) return /http:\S+/.exec(line)?.[0] ?? assert.fail(line);
    return assert.fail("the command has printed no address");
}

/** The test fails if the page throws, or asks anything of another server. */
export async function visit(test: TestContext, url: string): Promise<User> {
    const page = await (await browser()).newPage({ viewport: { width: 1400, height: 800 }, colorScheme: "light" });
    const faults: string[] = [];
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && !message.text().includes("409") && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
    test.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    const user = new User(page);
    page.on("dialog", (dialog) => dialog.type() === "beforeunload" ? (user.warnings++, void dialog.accept()) : void (user.agrees ? dialog.accept() : dialog.dismiss()));
    await page.goto(url);
    await user.settle();
    return user;
}

export class User {
    /** How often the page has warned of leaving it. */
    warnings = 0;
    agrees = false;

    constructor(readonly page: Page) {}

    /** Returns the notice that the button leads to. */
    async click(name: string): Promise<string> {
        await this.page.locator("#notice").evaluate((it) => it.replaceChildren());
        await this.page.getByRole("button", { name, exact: true }).click();
        const notice = await this.page.locator("#notice:not(:empty)").innerText();
        await this.settle();
        return notice;
    }

    pane(name: Pane): Locator {
        return this.page.getByRole("region", { name });
    }

    editor(name: Pane): Locator {
        return this.pane(name).getByRole("textbox");
    }

    async settle(): Promise<void> {
        await this.page.locator("main[aria-busy=false]").waitFor();
        await this.page.locator("#summary", { hasNotText: "Running" }).waitFor();
    }

    async choose(label: string): Promise<void> {
        await this.page.getByLabel("Example").selectOption({ label });
        await this.settle();
    }

    async open(name: string): Promise<void> {
        await this.page.getByRole("tab", { name }).click();
        await this.settle();
    }

    async press(...keys: string[]): Promise<void> {
        for (const key of keys) await this.page.keyboard.press(key);
        await this.settle();
    }

    async write(name: Pane, text: string): Promise<void> {
        await this.editor(name).press("ControlOrMeta+a");
        await this.page.keyboard.insertText(text);
        await this.settle();
    }

    /** The text of each match, with single blanks between its parts. */
    async read(selector: string): Promise<string[]> {
        return (await this.page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
    }

    async output(program: string): Promise<string> {
        await this.write("Input", program);
        return this.page.locator(".output").innerText();
    }
}
