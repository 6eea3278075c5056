// Tests and packages `editors/vscode` and a generated extension, and looks into both `.vsix` files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";

const langyard = resolve(process.argv[2]);
const own = resolve(import.meta.dirname, "../editors/vscode");
const folder = mkdtempSync(join(tmpdir(), "langyard-"));

function run(cwd, program, ...args) {
    return execFileSync(program, args, { cwd, env: { ...process.env, LANGYARD: langyard }, encoding: "utf8", stdio: "pipe", timeout: 300_000 });
}

/** Packages an extension, which must hold what its manifest names, `others` and no more. Returns it unpacked. */
function pack(source, name, others) {
    run(source, "npm", "run", "package", "--", "--out", join(folder, `${name}.vsix`));
    run(folder, "unzip", "-q", `${name}.vsix`, "-d", name);
    const unpacked = join(folder, name, "extension");
    const { main, contributes } = manifestOf(unpacked);
    const named = [main, ...contributes.languages.flatMap((it) => it.configuration ?? [])];
    const expected = ["package.json", ...named, ...others].map((it) => posix.join("extension", it));
    const held = run(folder, "unzip", "-Z1", `${name}.vsix`).trim().split("\n");
    assert.deepEqual(held.sort(), ["[Content_Types].xml", "extension.vsixmanifest", ...expected].sort());
    assert.doesNotMatch(readFileSync(join(unpacked, main), "utf8"), /require\("vscode-/, "the client is not bundled");
    const defaults = Object.entries(contributes.configurationDefaults);
    for (const { id } of contributes.languages) {
        assert.ok(defaults.some(([ids, it]) => ids.includes(`[${id}]`) && it["editor.semanticHighlighting.enabled"]), `${id} gets no colours`);
    }
    return unpacked;
}

function manifestOf(extension) {
    return JSON.parse(readFileSync(join(extension, "package.json"), "utf8"));
}

try {
    run(own, "npm", "ci", "--ignore-scripts");
    run(own, "npm", "run", "check");
    run(own, "npm", "test");
    pack(own, "own", ["readme.md"]);

    const source = join(folder, "recipes/vscode");
    run(folder, langyard, "new", "recipes", "--language");
    run(folder, langyard, "generate", "recipes/recipes.yard", "--target", "vscode", "-o", source);
    // So the packages that are installed already will do.
    for (const [name, version] of Object.entries(manifestOf(source).devDependencies)) {
        assert.equal(version, manifestOf(own).devDependencies[name], `the extensions differ in their ${name}`);
    }
    symlinkSync(join(own, "node_modules"), join(source, "node_modules"));
    const unpacked = pack(source, "generated", ["grammar.json"]);

    rmSync(join(folder, "recipes"), { recursive: true });
    writeFileSync(join(folder, "sum.txt"), "print(2 + 3); # five");
    assert.equal(run(folder, langyard, "run", "-g", join(unpacked, "grammar.json"), "sum.txt").trim(), "5");
    console.log("Both kinds of extension pass their tests, and package.");
} catch (error) {
    console.error(error.stdout ?? "");
    throw error;
} finally {
    rmSync(folder, { recursive: true, force: true });
}
