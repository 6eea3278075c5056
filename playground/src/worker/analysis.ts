// What the page is told after each change of its texts.

import { type Diagnostic, type Grammar, type Highlight, highlightGrammar } from "langyard";

import type { Analysis, Colours, File, Marks, Problem, Reading, Tab, Texts } from "../protocol";
import { findingsOf, load, notationOf } from "./loading";
import { ofAst, ofTokens, ofTree } from "./outlines";
import { SETUP, setupOf } from "./running";

/** Nobody reads more, and marking them would slow the editor. */
const MAX_PROBLEMS = 200;
const MAX_LENGTH = 4 << 20;

export function analyze(texts: Texts, tab: Tab): Analysis {
    const { files } = texts.grammar;
    if ([...files, texts.input].some((it) => it.text.length > MAX_LENGTH)) throw new Error(`the text is too large: the limit here is ${MAX_LENGTH >> 20} MiB`);
    const { grammar, findings, notation, rules } = load(texts);
    const highlights = ({ name, text }: File, index: number): Highlight[] => {
        const own = index === 0 ? notation.used : notationOf(name);
        if (own) return highlightGrammar(text, own);
        const language = grammar?.languageOf(name);
        const found = language?.editor(SETUP).highlights(text) ?? [];
        return language?.free(), found;
    };
    const marks = { problems: problems(files, findings), colours: files.map(highlights).map(colours) };
    return { grammar: marks, notation, rules, reading: grammar ? read(grammar, texts, tab) : null };
}

/** Only the open tab is worked out. */
function read(grammar: Grammar, texts: Texts, tab: Tab): Reading {
    const [{ input }, { text }, { hasActions }] = [texts, texts.input, grammar];
    let [findings, hasAst]: [readonly Diagnostic[] | string, boolean] = ["", hasActions];
    try {
        findings = grammar.check(text, setupOf(texts));
    } catch (error) {
        [findings, hasAst] = [findingsOf(error), false];
    }
    const outlines = {
        tree: () => ofTree(grammar.parse(text)),
        tokens: () => ofTokens(grammar.parse(text)),
        ast: () => (hasAst ? ofAst(grammar.ast(text)) : null),
        diagrams: () => null,
        steps: () => null,
        output: () => null,
    };
    return {
        input: { problems: problems([input], findings), colours: [colours(grammar.editor(SETUP).highlights(text))] },
        hasActions,
        outline: outlines[tab](),
        diagrams: tab === "diagrams" ? grammar.toHtml() : null,
    };
}

/** A message with no place, or with one in another file, is put at the start. */
function problems(files: File[], findings: readonly Diagnostic[] | string): Marks["problems"] {
    if (typeof findings === "string") return { listed: [{ file: 0, from: 0, to: 0, severity: "error", message: findings, help: null }], errors: 1, warnings: 0 };
    const problem = ({ file: name, start, end, severity, message, help }: Diagnostic): Problem => {
        const file = files.findIndex((it) => it.name === name);
        return file < 0 ? { file: 0, from: 0, to: 0, severity, message: `in ${name}: ${message}`, help } : { file, from: start, to: end, severity, message, help };
    };
    const [errors, warnings] = ["error", "warning"].map((severity) => findings.filter((it) => it.severity === severity));
    return { listed: [...errors, ...warnings].slice(0, MAX_PROBLEMS).map(problem), errors: errors.length, warnings: warnings.length };
}

function colours(highlights: Highlight[]): Colours {
    const names = [...new Set(highlights.map((it) => it.kind))];
    return { names, class: highlights.map((it) => names.indexOf(it.kind)), from: highlights.map((it) => it.start), to: highlights.map((it) => it.end) };
}
