// The notation's suite, and the manual's examples. `CHECKOUT` names the repository.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Grammar, LangyardError } from "langyard";

const CHECKOUT = process.env.CHECKOUT ?? fileURLToPath(new URL("../../..", import.meta.url));
const SUITE = join(CHECKOUT, "crates/reading/parser/tests/suite");
const toml = createRequire(join(CHECKOUT, "package.json"))("smol-toml");

/** The suite counts columns in code points. */
function lines(text, found) {
    const column = (it) => [...text.slice(it.start - it.column + 1, it.start)].length + 1;
    return found.map((it) => `${it.line}:${column(it)} ${it.message}`).join("\n");
}

/** A token's text as Rust quotes it. */
const shown = (tree) => String(tree).replace(/\\u(\w{4})|\x7f/g, (it, hex) => `\\u{${(hex ? parseInt(hex, 16) : it.charCodeAt(0)).toString(16)}}`).replaceAll("\\u{0}", "\\0").replaceAll('"', "'");

const cases = readdirSync(SUITE).filter((it) => it.endsWith(".toml")).flatMap((it) => toml.parse(readFileSync(join(SUITE, it), "utf8")).case);
assert(cases.length > 50);
for (const { name, grammar: source, rule, partial, depth_limit: maxDepth, refused, trees = {}, recovered = {}, spans = {}, errors = {}, rejects = [], large = [] } of cases) {
    test(name, () => {
        const load = () => Grammar.fromYard(source).withOptions({ rule, partial, maxDepth });
        if (refused) return assert.throws(load, (error) => error instanceof LangyardError && !assert.equal(lines(source, error.diagnostics), refused.trim()));
        const grammar = load();
        for (const [text, tree] of Object.entries(trees)) assert.equal(shown(grammar.parse(text).checked()), tree.trim());
        for (const [text, tree] of Object.entries(recovered)) assert.equal(shown(grammar.parse(text)), tree.trim());
        for (const [text, all] of Object.entries(spans)) {
            const span = (node) => `${node.kind} ${[node.start, node.end].map((it) => Buffer.byteLength(text.slice(0, it))).join("..")}`;
            assert.equal(Array.from(grammar.parse(text).root.descendants(), span).join(", "), all.trim());
        }
        for (const [text, all] of Object.entries(errors)) assert.equal(lines(text, grammar.parse(text).errors), all.trim());
        for (const text of rejects) assert.notEqual(grammar.parse(text).errors.length, 0);
        for (const { parts, error } of large) {
            const text = parts.map(([part, times]) => part.repeat(times)).join("");
            const last = lines(text, grammar.parse(text).errors.slice(-1));
            assert(error ? last.startsWith(error) : !last, last);
        }
    });
}

test("the manual", () => {
    const blocks = [...readFileSync(join(CHECKOUT, "docs/guides/javascript.md"), "utf8").matchAll(/^```js\n([^]*?)^```/gm)].map((it) => it[1]);
    const code = blocks.join("").replace(/^(.*); \/\/ → (.*)$/gm, "assert.deepEqual($1, $2);");
    assert(code.split("assert.").length > 5);
    execFileSync(process.execPath, ["--input-type=module"], { input: `import assert from "node:assert/strict";\n${code}`, cwd: new URL(".", import.meta.url) });
});

test("the README", () => {
    const code = /^```js\n([^]*?)^```/m.exec(readFileSync(join(CHECKOUT, "README.md"), "utf8"))[1];
    const input = code.replace('"rules.yard"', JSON.stringify(join(CHECKOUT, "examples/rust/rules.yard"))).replace(/^(.*); \/\/ → (.*)$/m, "console.log($1 === $2);");
    assert.equal(String(execFileSync(process.execPath, ["--input-type=module"], { input, cwd: new URL(".", import.meta.url) })), "true\n");
});

test("words and explanations", () => {
    const [cls, heard] = [Grammar.bundled("cls"), []];
    const [found] = cls.check("nada", { locale: "es" });
    assert.deepEqual([found.message, found.code], ["el nombre `nada` no está declarado", "undeclared-name"]);
    cls.compile("if (n > 2) { 1 }", { parameters: ["n"], explain: (it) => heard.push([it.text, it.holds]) }).run({ n: 3 });
    assert.deepEqual(heard, [["n > 2", true]]);
});
