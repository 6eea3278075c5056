// A pane with CodeMirror for one file or several, and the list of their problems.

import { defaultKeymap, history, historyKeymap, indentWithTab, insertNewlineKeepIndent } from "@codemirror/commands";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Prec, type TransactionSpec } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { decorations, setColours, setPointed } from "./decorations";
import { counted, element } from "./dom";
import type { File, Marks, Problem, Span } from "./protocol";
import { say } from "./words";

export interface Listeners {
    onChange(): void;
    /** The cursor or the mouse has come to the character at `offset`. */
    onPoint?(offset: number): void;
}

/** A line after one that opens a block is indented further. */
function breakLine(view: EditorView): boolean {
    const { from } = view.state.selection.main;
    const opens = /[:{]\s*$/.test(view.state.sliceDoc(view.state.doc.lineAt(from).from, from));
    insertNewlineKeepIndent(view);
    if (opens) view.dispatch(view.state.replaceSelection("    "));
    return true;
}

const indenting = Prec.high(keymap.of([indentWithTab, { key: "Enter", run: breakLine }]));

export class Editor {
    private readonly view = new EditorView();
    private readonly picker = element("select", { onchange: () => this.show(this.picker.selectedIndex) });
    private readonly problems = element("ul", { className: "problems" });
    private readonly status = element("p", { className: "status", role: "status" });
    private readonly extensions: Extension;
    private entries: { name: string; state: EditorState }[] = [];
    private shown = 0;
    /** Otherwise Tab is left to the browser. If it indents, Esc and then Tab leaves the editor. */
    indentsWithTab = false;

    constructor(pane: HTMLElement, title: string, { onChange, onPoint }: Listeners) {
        const save = element("button", { ariaLabel: `Download the ${title.toLowerCase()}`, onclick: () => this.download() }, "Download");
        const bar = element("div", { className: "bar" }, element("h2", {}, title), this.picker, save);
        this.picker.ariaLabel = `${title} file`;
        pane.prepend(bar);
        pane.append(this.view.dom, this.problems, this.status);
        this.extensions = [
            lineNumbers(),
            highlightActiveLineGutter(),
            highlightSpecialChars(),
            history(),
            decorations,
            EditorView.lineWrapping,
            keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
            EditorView.contentAttributes.of({ "aria-label": title }),
            EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
                this.entries[this.shown].state = state;
                if (docChanged) onChange();
                else if (selectionSet && transactions.some((it) => it.isUserEvent("select"))) onPoint?.(state.selection.main.from);
            }),
            EditorView.domEventObservers({
                mousemove(event: MouseEvent, view: EditorView): void {
                    const place = event.buttons === 0 ? view.posAndSideAtCoords(event) : null;
                    if (place) onPoint?.(place.assoc < 0 ? place.pos - 1 : place.pos);
                },
            }),
        ];
    }

    /** A carriage return stays in a text with several kinds of line break, and with `keepsReturns` in any, since a grammar may expect it. */
    open(files: File[], keepsReturns: boolean): void {
        this.entries = files.map(({ name, text }) => {
            const isMixed = new Set(text.match(/\r\n?|\n/g)).size > 1;
            const breaks = (keepsReturns || isMixed) && text.includes("\r") ? EditorState.lineSeparator.of("\n") : [];
            return { name, state: EditorState.create({ doc: text, extensions: [this.extensions, breaks, this.indentsWithTab ? indenting : []] }) };
        });
        this.picker.replaceChildren(...files.map(({ name }) => new Option(name)));
        this.picker.disabled = files.length === 1;
        this.show(0);
        this.clearProblems("");
    }

    files(): File[] {
        return this.entries.map(({ name, state }) => ({ name, text: state.doc.toString() }));
    }

    /** Returns the text as the editor holds it. */
    replace(file: number, text: string): string {
        const { state } = this.entries[file];
        if (!state.toText(text).eq(state.doc)) this.update(file, { changes: { from: 0, to: state.doc.length, insert: text } });
        return this.entries[file].state.doc.toString();
    }

    get length(): number {
        return this.view.state.doc.length;
    }

    /** `marks` must be for the present texts. */
    mark({ problems: { listed, errors, warnings }, colours }: Marks): void {
        this.entries.forEach(({ state }, file) => {
            const diagnostics = listed.filter((it) => it.file === file).map(diagnostic);
            this.update(file, setDiagnostics(state, diagnostics), { effects: setColours.of(colours[file]) });
        });
        const room = this.view.dom.clientHeight;
        this.problems.replaceChildren(...listed.map((it) => this.listItem(it)));
        // A list that has grown must not cover the line that is being typed.
        if (this.view.hasFocus && this.view.dom.clientHeight < room) this.view.dispatch({ scrollIntoView: true });
        const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")];
        this.setStatus(counts.filter(Boolean).join(", ") || say("No problems"), errors ? "error" : warnings ? "warning" : "sound");
    }

    clearProblems(why: string): void {
        this.view.dispatch(setDiagnostics(this.view.state, []));
        this.problems.replaceChildren();
        this.setStatus(why, "");
    }

    point(span: Span | null, scrolls: boolean): void {
        const scrolling = span && scrolls ? [EditorView.scrollIntoView(span.from, { yMargin: 40, xMargin: 60 })] : [];
        this.view.dispatch({ effects: [setPointed.of(span), ...scrolling] });
    }

    select({ from, to }: Span): void {
        const [anchor, head] = [to, from].map((offset) => Math.min(offset, this.length));
        this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
        this.view.focus();
    }

    private show(file: number): void {
        this.shown = this.picker.selectedIndex = file;
        this.view.setState(this.entries[file].state);
    }

    private update(file: number, ...changes: TransactionSpec[]): void {
        if (file === this.shown) this.view.dispatch(...changes);
        else this.entries[file].state = this.entries[file].state.update(...changes).state;
    }

    private setStatus(text: string, tone: string): void {
        // A screen reader would say it again after each key.
        if (this.status.textContent !== text) this.status.textContent = text;
        this.status.className = `status ${tone}`;
    }

    private listItem(problem: Problem): HTMLElement {
        const { name, state } = this.entries[problem.file];
        const line = state.doc.lineAt(problem.from);
        const before = line.text.slice(0, problem.from - line.from);
        const column = before.replace(/[\udc00-\udfff]/g, "").length + 1;
        const place = `${problem.file > 0 ? `${name}:` : ""}${line.number}:${column}`;
        const onclick = (): void => {
            if (problem.file !== this.shown) this.show(problem.file);
            this.select(problem);
        };
        const parts = [element("span", { className: problem.severity }, place), element("span", {}, diagnostic(problem).message)];
        return element("li", {}, element("button", { onclick }, ...parts));
    }

    private download(): void {
        const href = URL.createObjectURL(new Blob([this.view.state.doc.toString()]));
        element("a", { href, download: this.entries[this.shown].name.replace(/.*[\\/]/, "") }).click();
        URL.revokeObjectURL(href);
    }
}

function diagnostic({ from, to, severity, message, help }: Problem): Diagnostic {
    return { from, to, severity, message: help ? `${message}\n${say("help")}: ${help}` : message };
}
