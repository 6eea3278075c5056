import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Grammar, LangyardError, TypedValue, highlightGrammar } from "langyard";

const [cls, json] = [Grammar.bundled("cls"), Grammar.bundled("json")];
const same = cls.compile("x", { parameters: ["x"] });

test("places count units of UTF-16", () => {
    const text = `\ufeff[${Array.from({ length: 70 }, (_, index) => `"${"aé€😀\ud800".repeat(index)}"`).join(",\r\n")} ?]`;
    const tree = json.parse(text);
    assert.deepEqual(tree.root.children.filter((it) => !it.isError).map((it) => it.text.length), Array.from({ length: 70 }, (_, index) => 6 * index + 2));
    assert.equal(tree.tokens().map((it) => it.text).join(""), text);
    assert.deepEqual(tree.errors.map((it) => [text[it.start], it.line, it.column]), [["?", 70, 6 * 69 + 4]]);
    assert.throws(() => tree.checked(), { name: "LangyardError", diagnostics: tree.errors });
});

test("grammars come from files, texts and saved forms, in each notation", (context) => {
    const folder = mkdtempSync(join(tmpdir(), "langyard-"));
    context.after(() => rmSync(folder, { recursive: true }));
    mkdirSync(join(folder, "parts"));
    writeFileSync(join(folder, "all.yard"), '\ufeffuse "parts/a.yard"; use "std/space.yard";\r\nall = item*;');
    writeFileSync(join(folder, "parts/a.yard"), '\ufeffuse "../b.yard";', "utf16le");
    writeFileSync(join(folder, "b.yard"), "token item = [0-9];");
    const tokens = Grammar.fromYard("token number = [0-9]+;");
    const others = [["a = { ASCII_DIGIT+ }", { notation: "pest" }], ['program ::= "0"->"9"+ ;', { name: "a.bnf" }], ["@lexer lexer\na -> %number", { notation: "ne", tokens }]];
    for (const grammar of [Grammar.fromFile(join(folder, "all.yard")), ...others.map((it) => Grammar.fromText(...it))]) {
        assert.equal(Grammar.fromText(grammar.toJson()).parse("12").checked().root.text, "12");
    }
    assert.throws(() => Grammar.fromFile(join(folder, "none.yard")), /cannot read/);
    assert.throws(() => Grammar.fromYard("a = b;"), (error) => error.rendered.includes("^"));
    assert.throws(() => Grammar.fromText("", { notaton: "pest" }), /no option `notaton`/);
    assert.equal(highlightGrammar("// 😀\na =")[1].start, 6);
});

test("a value comes back as it went, or is refused", () => {
    const typed = [["Decimal", "19.90"], ["Date", "2026-01-31"], ["Duration", "P1M"]].map((it) => new TypedValue(...it));
    for (const value of [null, true, 3, -0, 1.5, NaN, -Infinity, 2n ** 62n, "é😀\0\\ud800", [1, [null]], JSON.parse('{"__proto__": {"b": []}}'), ...typed]) {
        assert.deepEqual(same.run({ x: value }), value);
        assert.deepEqual(cls.compile("same(held)", { functions: { same: (it) => it }, values: { held: value } }).run(), value);
    }
    assert.equal(same.run({ x: new Date(0) }).text, "1970-01-01T00:00:00Z");
    const cycle = [];
    cycle.push(cycle);
    for (const x of [2n ** 63n, cycle, new Set(), "\ud800", new TypedValue("Date", "soon")]) assert.throws(() => same.run({ x }));
    assert.throws(() => same.run({ y: 1 }), /no parameter `y`/);
    assert.throws(() => same.run(), /`x` has no value/);
});

test("errors have their causes, and limits their reasons", () => {
    const cause = new RangeError("no");
    const functions = { fail: () => { throw cause; }, later: async () => 1 };
    assert.throws(() => cls.compile("fail()", { functions }).run(), { message: "input:1:1: error: fail: no", cause });
    assert.throws(() => cls.compile("try { fail(); } catch (e) {} 1 / 0", { functions }).run(), (error) => error.cause === undefined);
    assert.throws(() => cls.compile("later()", { functions }).run(), /not a promise/);
    assert.throws(() => cls.compile("loop {}", { maxSteps: 99 }).run(), { reason: "steps" });
    assert.throws(() => cls.compile("sleep(99999)", { maxSeconds: 0.01, clock: true }).run(), { reason: "time" });
    assert.throws(() => cls.compile("var s = 'x'; loop { s = s + s }", { maxMemory: 1 << 20 }).run(), { reason: "memory" });
    assert.throws(() => cls.compile("1", { maxSteps: -1 }), LangyardError);
    for (const setup of [{ maxSteps: NaN }, { functions: new Map() }, { parameters: new Set() }]) assert.throws(() => cls.compile("1", setup), TypeError);
    assert.throws(() => cls.compile("odd()", { functions: { odd: () => { throw Object.create(null); } } }).run(), /has no text/);
    assert.throws(() => cls.compile("day", { parameters: { day: "Date" } }).run({ day: new Date() }), /`day` must be a Date, not a DateTime/);
    assert.equal(cls.compile("exit(4)").runAsCommand(), 4);
    assert.notEqual(...[0, 1].map(() => cls.compile('import "math"; math.random()').run()));
});

test("all but instances outlasts a full stack", () => {
    const counter = cls.compile("var n = 0; function add(by) { n += by; return n; }").instance();
    assert.deepEqual([counter.call("add", 2), counter.call("add", 3), counter.get("n")], [2, 5, 5]);
    const sum = cls.compile("(if (n == 0) then (0) else (n + again(n - 1)))", { parameters: ["n"], functions: { again: (n) => sum.run({ n }) } });
    assert.equal(sum.run({ n: 50 }), 1275);
    assert.throws(() => sum.run({ n: 1e6 }), LangyardError);
    assert.equal(sum.run({ n: 50 }), 1275);
    assert.equal([...json.parse("[".repeat(9_999) + "]".repeat(9_999)).root.descendants()].length, 9_999);
    assert.equal(cls.compile(`${"-(".repeat(1_900)}1${")".repeat(1_900)}`).run(), 1);
    sum.free();
    assert.equal(sum.run({ n: 2 }), 3);
    counter.free();
    assert.throws(() => counter.get("n"), /this instance is gone/);
});

test("the editor's answers", () => {
    const text = '# Doubles.\nfunction twice(n: Int) -> Int {\n    return n * 2;\n}\nprint("😀", twice(rate), twise);';
    const [editor, use] = [cls.editor({ parameters: { rate: "Int" } }), text.indexOf("twice(r")];
    const texts = (spans) => spans.map((it) => text.slice(it.start, it.end));
    assert.deepEqual(editor.diagnostics(text).map((it) => [...texts([it]), it.suggestion]), [["twise", "twice"]]);
    assert.equal(editor.highlights(text).find((it) => it.start === use).kind, "function");
    assert.equal(editor.hover(text, use).start, use);
    assert.equal(editor.definition(text, use).start, text.indexOf("twice"));
    assert.deepEqual(texts([...editor.references(text, use), ...editor.rename(text, use, "double")]), Array(4).fill("twice"));
    assert.throws(() => editor.rename(text, use, "print"), LangyardError);
    assert.equal(editor.signature(text, use + 6).parameters.length, 1);
    assert.deepEqual([editor.symbols(text).map((it) => it.name), editor.folds(text).length], [["twice"], 1]);
    for (let index = 0; index <= text.length + 1; index++) assert(editor.completions(text, index).start <= index);
    assert.deepEqual(json.editor().completions("[tr", 3).items.map((it) => it.text).sort(), ["false", "null", "true"]);
    assert.deepEqual(cls.ast('"é" + 1.5').root.slots.body[0].children.map((it) => [it.start, it.slots.value]), [[0, "é"], [6, 1.5]]);
});

test("a model reads its imports and follows references", () => {
    const folder = mkdtempSync(join(tmpdir(), "model-"));
    writeFileSync(join(folder, "a.proto"), "package p;\n// Größe.\nmessage A { optional int32 x = 1; }");
    writeFileSync(join(folder, "b.proto"), 'import "a.proto"; /* 🙂 */ message B { optional p.A a = 1; optional C c = 2; }');
    const grammar = Grammar.bundled("protobuf");
    const model = grammar.link({ files: [join(folder, "b.proto")] });
    assert.throws(() => grammar.link({ files: [join(folder, "c.proto")] }), /no such file/);
    rmSync(folder, { recursive: true });
    model.free();
    const [first, second] = model.files;
    const [known, unknown] = first.tree.root.messages[0].fields.map((it) => it.type);
    assert.ok(first.imports[0] === second && model.follow(known) === second.tree.root.messages[0] && model.find("p.A") === model.follow(known));
    assert.deepEqual([model.doc(model.follow(known)), model.members(known).map((it) => it.name.text)], ["Größe.", ["x"]]);
    assert.deepEqual([model.follow(unknown), model.diagnostics().map((it) => it.start)], [undefined, [unknown.start]]);
    assert.throws(() => model.checked(), LangyardError);
    assert.throws(() => model.follow(grammar.parse("").root), TypeError);
});
