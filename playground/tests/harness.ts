// Starts the command and the browser, and works the page as a user would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";

export const BINARY = resolve(process.argv[2] ?? "target/debug/langyard");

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

/** Runs `langyard play` at `start` in a new folder with `files`, until the test ends, and returns its address. */
export async function serve(test: TestContext, args: string[] = [], files: Record<string, string | Buffer> = {}, start: string = "."): Promise<string> {
    const root = mkdtempSync(join(tmpdir(), "langyard-"));
    for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), content);
    }
    const server = spawn(BINARY, ["play", "--no-open", ...args], { cwd: join(root, start), stdio: ["ignore", "pipe", "inherit"] });
    test.after(() => {
        server.kill();
        rmSync(root, { recursive: true, maxRetries: 5 });
    });
    for await (const line of createInterface(server.stdout)) return /http:\S+/.exec(line)?.[0] ?? assert.fail(line);
    return assert.fail("the command has printed no address");
}

/** The test fails if the page throws, or asks anything of another server. */
export async function visit(test: TestContext, url: string): Promise<User> {
    const page = await (await browser()).newPage({ viewport: { width: 1400, height: 800 }, colorScheme: "light" });
    const faults: string[] = [];
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    test.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    await page.goto(url);
    const user = new User(page);
    await user.settle();
    return user;
}

export class User {
    constructor(readonly page: Page) {}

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
