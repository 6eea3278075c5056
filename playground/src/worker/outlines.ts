// Trees, tokens and ASTs in one form: rows in the order in which they are shown.

import type { Ast, AstNode, Node, Span, Tree } from "langyard";

import { type Outline, TONES } from "../protocol";

class Builder {
    readonly outline: Outline = { names: [], depth: [], kind: [], field: [], value: [], tone: [], from: [], to: [] };
    private readonly indexes = new Map<string, number>();

    push(depth: number, { kind, start, end }: Span & { kind: string }, tone: (typeof TONES)[number], field = "", value = ""): void {
        const { outline } = this;
        outline.depth.push(depth);
        outline.kind.push(this.index(kind));
        outline.field.push(this.index(field));
        outline.value.push(this.index(value));
        outline.tone.push(TONES.indexOf(tone));
        outline.from.push(start);
        outline.to.push(end);
    }

    private index(name: string): number {
        if (!this.indexes.has(name)) this.indexes.set(name, this.outline.names.push(name) - 1);
        return this.indexes.get(name)!;
    }
}

export function ofTree({ root }: Tree): Outline {
    const [builder, open] = [new Builder(), [] as Node[]];
    for (const node of root.descendants()) {
        while (open.at(-1) !== node.parent) open.pop();
        builder.push(open.push(node) - 1, node, node.isMissing ? "missing" : node.isError ? "error" : node.isToken ? "token" : "node", node.field);
    }
    return builder.outline;
}

export function ofTokens(tree: Tree): Outline {
    const builder = new Builder();
    for (const token of tree.tokens()) builder.push(0, token, token.kind === "error" ? "error" : token.isSkipped ? "skipped" : "token");
    return builder.outline;
}

export function ofAst({ root }: Ast): Outline {
    const [builder, due] = [new Builder(), [[0, "", root]] as [number, string, AstNode][]];
    for (let next = due.pop(); next; next = due.pop()) {
        const [[depth, field, node], values] = [next, [] as string[]];
        for (const [name, slot] of Object.entries(node.slots).reverse()) {
            if (typeof slot !== "object") values.unshift(typeof slot === "string" ? JSON.stringify(slot) : String(slot));
            else if (slot) for (const child of [slot].flat().reverse()) due.push([depth + 1, name, child]);
        }
        builder.push(depth, node, node.kind === "Invalid" ? "error" : "node", field, values.join(" "));
    }
    return builder.outline;
}
