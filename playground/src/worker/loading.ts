// The grammar of the page's texts. Most questions change only the input, so the last one is kept.

import { type Diagnostic, Grammar, LangyardError } from "langyard";

import type { Analysis, File, Texts } from "../protocol";

export interface Loaded extends Pick<Analysis, "notation" | "rules"> {
    grammar: Grammar | undefined;
    /** Its faults, or else its warnings. */
    findings: readonly Diagnostic[] | string;
}

let last: { key: string; loaded: Loaded; all: Grammar[] } | undefined;

export const notationOf = (name: string): string | undefined => Grammar.notations().find((it) => name.toLowerCase().endsWith(`.${it}`));

export function findingsOf(error: unknown): readonly Diagnostic[] | string {
    if (!(error instanceof LangyardError)) throw error;
    return error.diagnostics.length > 0 ? error.diagnostics : error.message;
}

export function load({ grammar, choices }: Texts): Loaded {
    const key = JSON.stringify([grammar, choices]);
    if (last?.key !== key) {
        last?.all.forEach((it) => it.free());
        const all: Grammar[] = [];
        last = { key, all, loaded: loadAnew({ grammar, choices }, (made) => (all.push(made), made)) };
    }
    return last.loaded;
}

function loadAnew({ grammar: { files, tokens: lexer }, choices }: Pick<Texts, "grammar" | "choices">, keep: (made: Grammar) => Grammar): Loaded {
    const [root, all] = [files[0], Grammar.notations()];
    const modules = Object.fromEntries(files.map((it) => [it.name, it.text]));
    const read = ({ name, text }: File, notation?: string): Grammar => {
        const tokens = files.filter((it) => it.name === lexer && name !== lexer).map((it) => read(it))[0];
        return keep(Grammar.fromText(text, { name, modules, notation, tokens }));
    };
    const used = choices.notation ?? notationOf(root.name) ?? all[0];
    try {
        const whole = read(root, choices.notation);
        const rules = whole.rules;
        const rule = rules.find((it) => it === choices.rule) ?? rules[0];
        const grammar = rule === rules[0] ? whole : keep(whole.withOptions({ rule }));
        return { grammar, findings: whole.warnings(), notation: { all, used, better: null }, rules: { all: rules, used: rule } };
    } catch (error) {
        const loads = (notation: string): boolean => {
            try {
                return notation !== used && Boolean(read(root, notation));
            } catch {
                return false;
            }
        };
        return { grammar: undefined, findings: findingsOf(error), notation: { all, used, better: all.find(loads) ?? null }, rules: null };
    }
}
