// What is painted over an editor's text: its colours, and the span of the node that is pointed at.

import { type ChangeDesc, type Extension, RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Colours, Span } from "./protocol";
import { firstAtLeast } from "./search";

export const setColours = StateEffect.define<Colours>();
export const setPointed = StateEffect.define<Span | null>();

/** `since` is what has been typed since the colours came, which they follow until the next ones do. */
const colouring = StateField.define<{ colours: Colours; since: ChangeDesc } | null>({
    create: () => null,
    update(last, { effects, changes, docChanged, state }) {
        const colours: Colours | undefined = effects.find((it) => it.is(setColours))?.value;
        if (colours) return { colours, since: state.changes().desc };
        return last && docChanged ? { ...last, since: last.since.composeDesc(changes.desc) } : last;
    },
});

/** Only what can be seen gets decorations, since a large text has a million spans. */
function visibleColours(view: EditorView): DecorationSet {
    const known = view.state.field(colouring);
    if (!known) return Decoration.none;
    const [{ colours, since }, builder] = [known, new RangeSetBuilder<Decoration>()];
    const marks = colours.names.map((name) => Decoration.mark({ class: `colour-${name}` }));
    let index = 0;
    for (const { from, to } of view.visibleRanges) {
        const end = since.invertedDesc.mapPos(to, 1);
        index = Math.max(index, firstAtLeast(colours.to, since.invertedDesc.mapPos(from, -1)));
        for (; colours.from[index] < end; index++) {
            builder.add(colours.from[index], colours.to[index], marks[colours.class[index]]);
        }
    }
    return builder.finish().map(since);
}

class Painter {
    decorations: DecorationSet;

    constructor(view: EditorView) {
        this.decorations = visibleColours(view);
    }

    update({ view, state, startState, viewportChanged }: ViewUpdate): void {
        if (viewportChanged || state.field(colouring) !== startState.field(colouring)) {
            this.decorations = visibleColours(view);
        }
    }
}

const pointed = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(last, { effects, docChanged }) {
        const span: Span | null | undefined = effects.find((it) => it.is(setPointed))?.value;
        if (span === undefined && !docChanged) return last;
        if (!span || span.from === span.to) return Decoration.none;
        return Decoration.set(Decoration.mark({ class: "pointed" }).range(span.from, span.to));
    },
    provide: (field) => EditorView.outerDecorations.from(field),
});

export const decorations: Extension = [colouring, ViewPlugin.fromClass(Painter, { decorations: (it) => it.decorations }), pointed];
