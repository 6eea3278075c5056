// Runs the packages in a folder on the texts in its `cases.json`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const cases = JSON.parse(readFileSync(`${folder}/cases.json`, "utf8"));
const load = (index, file) => import(pathToFileURL(`${folder}/${index}/${file}`));
const parserFor = async (part) => (await load(cases.findIndex((it) => it.source.includes(part)), "index.js")).parse;

/** The tree must have the children that its declarations promise, and no others. */
function checkTypes(root, declarations, about) {
    for (const node of root.descendants()) {
        const [, members] = declarations.split(`readonly kind: ${JSON.stringify(node.kind)};`);
        const reached = new Set();
        for (const [, name, type] of members.split("\n}")[0].matchAll(/readonly (\w+): (.*);/g)) {
            assert(node[name] || type.endsWith("| undefined"), `${node.kind}.${name} is missing in ${about}`);
            [node[name]].flat().forEach((child) => reached.add(child));
        }
        assert(node.children.every((child) => reached.has(child)), `a child of ${node.kind} has no accessor in ${about}`);
    }
}

for (const [index, { source, texts }] of cases.entries()) {
    const { parse, recover, ParseError } = await load(index, "index.js");
    const declarations = readFileSync(`${folder}/${index}/index.d.ts`, "utf8");
    for (const { text, tree, errors } of texts) {
        const [found, about] = [recover(text), `${JSON.stringify(text)}\n${source}`];
        const indexOf = (offset) => Buffer.from(text).subarray(0, offset).toString().length;
        const inUnits = (key, value) => (key === "start" || key === "end" ? indexOf(value) : value);
        assert.equal(JSON.stringify(found.root), JSON.stringify(JSON.parse(tree, inUnits)), about);
        assert.deepEqual(found.errors.map((it) => [it.start, it.message]), errors.map(([start, message]) => [indexOf(start), message]), about);
        if (errors.length > 0) assert.throws(() => parse(text), ParseError, about);
        else checkTypes(parse(text), declarations, about);
    }
}

const json = await parserFor("std/json");
const long = JSON.stringify(Array.from({ length: 300_000 }, (_, index) => ["é😀", [[index]]]));
const last = json(long).value.at(-1);
assert.equal(long.slice(last.start, last.end), '["é😀",[[299999]]]');
assert.equal(json(`[${"0,".repeat(3_000_000)}0]`).children.length, 3_000_001);
assert.equal(json('["\ud800", 1]').children[1].start, 6);
assert.equal([...json("[".repeat(9_999) + "]".repeat(9_999)).descendants()].length, 9_999);
assert.throws(() => json("[".repeat(1_000_000)), { name: "ParseError", message: /nested too deep/ });
assert.throws(() => json('[\r\n"😀" 1]'), { offset: 8, line: 2, column: 6, expected: ["`,`", "`]`"], message: /^2:6: expected/ });
assert.equal((await parserFor("std/python"))(`x = ${"(".repeat(1_000)}1${")".repeat(1_000)}\n`).end, 2_005);

const twice = await parserFor("twice as long");
assert.equal(twice(`${"(".repeat(2_000)}x${")b".repeat(2_000)}`).kind, "right");
assert.throws(() => twice("(".repeat(2_000)), { offset: 2_000 });
