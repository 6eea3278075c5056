// What the tabs show, by mouse and by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve, visit } from "./harness";

const SELECTED = ".row[aria-selected=true]";

test("a node and its text point at each other", async (context) => {
    const user = await visit(context, await serve(context, ["a.json"], { "a.json": '{"😀é": [10, true]}' }));
    assert.deepEqual(await user.read(".row"), ["object", "member", 'key: string "😀é"', "value: array", "number 10", "true true"]);
    await user.page.getByRole("treeitem", { name: "array" }).hover();
    assert.deepEqual(await user.read(".pointed"), ["[10, true]"]);
    await user.editor("Input").getByText("10").hover();
    assert.deepEqual(await user.read(SELECTED), ["number 10"]);
    await user.page.getByRole("treeitem", { name: "array" }).locator(".twisty").click();
    assert.equal((await user.read(".row")).length, 4);
    await user.open("AST");
    assert.match((await user.read("#panel"))[0], /has no actions/);
});

test("the keyboard alone reaches the editors, the tree and every tab", async (context) => {
    const user = await visit(context, await serve(context));
    const tabTo = async (selector: string): Promise<void> => {
        for (let presses = 0; (await user.page.locator(`${selector}:focus`).count()) === 0; presses++) {
            assert(presses < 16, `Tab does not reach ${selector}`);
            await user.page.keyboard.press("Tab");
        }
    };
    await tabTo("#input .cm-content");
    await user.press("ControlOrMeta+a");
    await user.page.keyboard.type("say 6*7");
    await user.settle();
    await user.press("ArrowLeft");
    assert.match((await user.read(SELECTED))[0], /^right: \w+ 7$/);
    await tabTo(".outline");
    await user.press("ArrowLeft");
    assert.deepEqual(await user.read(".pointed"), ["6*7"]);
    await user.press("ArrowLeft");
    assert.equal(await user.page.locator(SELECTED).getAttribute("aria-expanded"), "false");
    await user.press("ArrowRight", "ArrowRight", "Enter", "8");
    assert.equal(await user.editor("Input").innerText(), "say 8*7");

    await tabTo("[role=tab]");
    await user.press("ArrowRight");
    assert.deepEqual((await user.read(".row")).slice(0, 2), ["keyword say", "blanks ·"]);
    await user.press("ArrowRight");
    assert.deepEqual(await user.read(".row"), ["Program", "body: Call", 'callee: Name "print"', "arguments: Multiply", "left: Int 8", "right: Int 7"]);
    await user.press("ArrowRight");
    await user.press("Tab", "Tab", "Enter");
    assert.deepEqual(await user.read("section:has(> figure:focus) > h2"), ["statement"]);
    await user.open("Output");
    assert.deepEqual(await user.read(".output"), ["56"]);
});

test("markup in a grammar, an input or an output stays text", async (context) => {
    const markup = "<img src=x onerror=alert(1)>";
    const user = await visit(context, await serve(context));
    await user.write("Grammar", `/// ${markup}\nall = it:tag => Program([Call(Name("print"), it)]);\ntoken tag = "${markup}" => String(text);`);
    await user.write("Input", markup);
    for (const tab of ["Tree", "Tokens", "AST", "Diagrams", "Output"]) {
        await user.open(tab);
        assert.notEqual(await user.page.locator("#panel").getByText(markup).count(), 0, tab);
        assert.equal(await user.page.locator("#panel img").count(), 0, tab);
    }
});

test("an input of 1 MB can be edited and walked to its end", async (context) => {
    const text = `[\n${`${"1,".repeat(20)}\n`.repeat(25_600)} 2, "last"]`;
    const user = await visit(context, await serve(context, ["big.json"], { "big.json": text }));
    assert.deepEqual(await user.read("#summary"), ["512,003 nodes"]);
    await user.page.getByRole("tree").press("End");
    await user.page.locator(".pointed").waitFor();
    assert.deepEqual(await user.read(`.pointed, ${SELECTED}`), ['"last"', 'string "last"']);
    assert((await user.page.locator("*").count()) < 10_000);
    await user.press("Enter", "?");
    assert.match((await user.read("#input .problems li"))[0], /^25602:5 expected/);
    await user.press("ControlOrMeta+z");
    await user.open("Tokens");
    await user.editor("Input").getByText('"last"').hover();
    assert.deepEqual(await user.read(SELECTED), ['string "last"']);
});

test("a tree of any depth keeps its rows in view", async (context) => {
    const user = await visit(context, await serve(context, ["deep.json"], { "deep.json": `${"[".repeat(9_000)}7${"]".repeat(9_000)}` }));
    await user.page.getByRole("tree").press("End");
    const box = await user.page.locator(`${SELECTED} .value`).boundingBox();
    assert(box && box.x < user.page.viewportSize()!.width, JSON.stringify(box));
});

test("a wide diagram fits its panel", async (context) => {
    const user = await visit(context, await serve(context));
    await user.write("Grammar", `all = ${'"a rather long word" '.repeat(6)};`);
    await user.open("Diagrams");
    const box = await user.page.locator("figure svg").boundingBox();
    assert(box && box.x + box.width <= user.page.viewportSize()!.width, JSON.stringify(box));
});

test("a run can be gone through line by line", async (context) => {
    const program = "function twice(n) {\n    return n * 2;\n}\nvar a = twice(4);\nprint(a);\nprint(a / 0);";
    const user = await visit(context, await serve(context, ["a.clsx"], { "a.clsx": program }));
    await user.open("Steps");
    const go = async (name: string): Promise<string[]> => {
        await user.page.getByRole("button", { name, exact: true }).click();
        return user.read(".place");
    };
    assert.deepEqual(await go("Step"), ["Line 2, in twice"]);
    assert.deepEqual([await user.read(".pointed"), (await user.read("dd")).at(-1)], [["return n * 2;"], "4"]);
    assert.deepEqual([await go("Back"), await go("Over"), await go("Step")], [["Line 4"], ["Line 5"], ["Line 6"]]);
    assert.deepEqual(await user.read(".output"), ["8"]);
    await go("Out");
    assert.match((await user.read(".output"))[0], /division by zero/);
});
