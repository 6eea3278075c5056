// An extension for CodeMirror 6.

import { autocompletion } from "@codemirror/autocomplete";
import { linter } from "@codemirror/lint";
import { EditorState, RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, hoverTooltip } from "@codemirror/view";

/** @typedef {import("./index.js").Editor} Editor */

/** A shorter text is coloured at each key, and a longer one after a pause. */
const MAX_LENGTH_AT_ONCE = 5_000;
const PAUSE_MILLISECONDS = 150;

/** For light and for dark themes. */
const COLOURS = {
    keyword: ["#8438c4", "#cf9fff"],
    string: ["#22752f", "#98d98a"],
    "number regexp enumMember": ["#b24c08", "#ffb27a"],
    "comment operator": ["#626c79", "#929dab"],
    "function method": ["#1d5bbf", "#8ab4ff"],
    "type class interface struct enum typeParameter namespace": ["#946200", "#f0c060"],
    property: ["#0b7568", "#4fd1bd"],
};

const theme = EditorView.baseTheme({
    ...Object.fromEntries(
        Object.entries(COLOURS).flatMap(([kinds, [light, dark]]) =>
            kinds.split(" ").flatMap((kind) => [[`&light .langyard-${kind}`, { color: light }], [`&dark .langyard-${kind}`, { color: dark }]]),
        ),
    ),
    ".langyard-hover": { maxWidth: "40em", padding: "0.3em 0.6em", whiteSpace: "pre-wrap" },
    ".langyard-hover p": { margin: "0.3em 0 0" },
});

/**
 * @param {Editor} editor
 * @param {string} text
 */
function decorations(editor, text) {
    /** @type {[RangeSetBuilder<Decoration>, Record<string, Decoration>]} */
    const [builder, marks] = [new RangeSetBuilder(), {}];
    for (const { start, end, kind } of editor.highlights(text)) {
        if (start < end) builder.add(start, end, (marks[kind] ??= Decoration.mark({ class: `langyard-${kind}` })));
    }
    return builder.finish();
}

/** @param {Editor} editor */
function colours(editor) {
    const refresh = StateEffect.define();
    const field = StateField.define({
        create: ({ doc }) => decorations(editor, doc.toString()),
        update(last, { docChanged, changes, effects, newDoc }) {
            const isDue = (docChanged && newDoc.length <= MAX_LENGTH_AT_ONCE) || effects.some((it) => it.is(refresh));
            return isDue ? decorations(editor, newDoc.toString()) : last.map(changes);
        },
        provide: (it) => EditorView.decorations.from(it),
    });
    const later = ViewPlugin.define((view) => {
        /** @type {ReturnType<typeof setTimeout> | undefined} */
        let timer;
        return {
            update({ docChanged, state }) {
                if (!docChanged || state.doc.length <= MAX_LENGTH_AT_ONCE) return;
                clearTimeout(timer);
                timer = setTimeout(() => view.dispatch({ effects: refresh.of(null) }), PAUSE_MILLISECONDS);
            },
            destroy: () => clearTimeout(timer),
        };
    });
    return [field, later];
}

/** @param {Editor} editor */
function errors(editor) {
    /** @type {(fault: import("./index.js").Diagnostic) => import("@codemirror/lint").Diagnostic} */
    const marked = ({ start, end, severity, message, help, suggestion }) => ({
        from: start,
        to: end,
        severity,
        message: help ? `${message}\nhelp: ${help}` : message,
        actions: suggestion ? [{ name: `Write ${suggestion}`, apply: (view, from, to) => view.dispatch({ changes: { from, to, insert: suggestion } }) }] : [],
    });
    return linter(({ state }) => editor.diagnostics(state.doc.toString()).map(marked), { delay: 2 * PAUSE_MILLISECONDS });
}

/** @param {Editor} editor */
function completion(editor) {
    /** @type {import("@codemirror/autocomplete").CompletionSource} */
    const autocomplete = (context) => {
        if (!context.explicit && !context.matchBefore(/[\w.\u0080-\uffff]/)) return null;
        const { start, items } = editor.completions(context.state.doc.toString(), context.pos);
        const options = items.map(({ text, kind, detail, doc }) => ({ label: text, type: kind, detail, info: doc || undefined }));
        return { from: start, options, validFor: /^\w*$/ };
    };
    const data = [{ autocomplete }];
    return [autocompletion(), EditorState.languageData.of(() => data)];
}

/** @param {Editor} editor */
function hover(editor) {
    /** @type {(tag: string, textContent: string) => HTMLElement} */
    const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    return hoverTooltip(({ state }, pos) => {
        const found = editor.hover(state.doc.toString(), pos);
        if (!found) return null;
        const dom = Object.assign(element("div", ""), { className: "langyard-hover" });
        dom.append(element("code", found.code), ...(found.doc ? [element("p", found.doc)] : []));
        return { pos: found.start, end: found.end, above: true, create: () => ({ dom }) };
    });
}

/**
 * @param {import("./index.js").Grammar} grammar
 * @param {import("./index.js").Setup} [setup]
 */
export function langyard(grammar, setup) {
    const editor = grammar.editor(setup);
    return [theme, ...[colours, errors, completion, hover].map((part) => part(editor))];
}
