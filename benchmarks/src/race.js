// Times the parsers that `javascript.rs` has put beside this file, in turns.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { wasm } from "bnf-parser";
import nearley from "nearley";
import { parse } from "./index.js";
import rules from "./nearley.cjs";

const LONGEST_FOR_PEERS = 60_000;
const grammar = nearley.Grammar.fromCompiled(rules);
const compiled = wasm.Compile2Wasm(readFileSync("json.bnf", "utf8"));
compiled.optimize();
const bnf = wasm.Runner.Create(compiled.emitBinary());
const countValues = (value) => 1 + (value && typeof value === "object" ? Object.values(value).reduce((sum, it) => sum + countValues(it), 0) : 0);

console.log("\nJSON in Node, MB/s\n");
console.log("| Text | langyard | JSON.parse | bnf-parser 4 | nearley and moo | : JSON.parse | : bnf-parser | : nearley |\n|---|--:|--:|--:|--:|--:|--:|--:|");
for (const [name, text] of JSON.parse(readFileSync("texts.json", "utf8"))) {
    assert.equal([...parse(text).descendants()].filter((node) => node.kind !== "member" && node.field !== "key").length, countValues(JSON.parse(text)));
    const peers = [
        () => assert.equal(wasm.Runner.Parse(bnf, text, false, "program").isPartial, false),
        () => assert.equal(new nearley.Parser(grammar).feed(text).results.length, 1),
    ];
    const contenders = [() => parse(text), () => JSON.parse(text), ...(text.length < LONGEST_FOR_PEERS ? peers : [])];
    const best = contenders.map(() => Infinity);
    for (let round = 0; round < 5; round++) {
        for (const [index, contender] of contenders.entries()) {
            for (const turn = performance.now(); performance.now() - turn < 200; ) {
                const start = performance.now();
                contender();
                best[index] = Math.min(best[index], performance.now() - start);
            }
        }
    }
    const speeds = [0, 1, 2, 3].map((index) => (best[index] ? (Buffer.byteLength(text) / best[index] / 1e3).toFixed(1) : ""));
    const ratios = [1, 2, 3].map((index) => (best[index] ? `${(best[index] / best[0]).toFixed(1)}×` : ""));
    console.log(`| ${[name, ...speeds, ...ratios].join(" | ")} |`);
}
