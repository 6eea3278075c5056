// Shows a tree, tokens or an AST. Only the rows that can be seen are elements, however many there are.

import { element } from "./dom";
import { Folding } from "./folding";
import { type Outline, type Span, TONES } from "./protocol";

const ROW_PIXELS = 24;
/** Browsers cut off a taller element, so past this, a pixel of scrolling moves the rows by more than one. */
const MAX_PIXELS = 8_000_000;
/** Past this many levels, the rows in view move to the left together. */
const MAX_INDENT = 16;
const MAX_TEXT_LENGTH = 100;

export interface Pointing {
    point(span: Span | null, scrolls: boolean): void;
    select(span: Span): void;
}

export class OutlineView {
    private readonly rows = element("div", { className: "rows" });
    private readonly track = element("div", {}, this.rows);
    readonly dom = element("div", { className: "outline", role: "tree", tabIndex: 0 }, this.track);
    private folding: Folding;
    private active = 0;
    /** Whether the editor still has `text`, in which the spans lie. */
    private isCurrent = true;

    constructor(
        outline: Outline,
        private text: string,
        private readonly editor: Pointing,
    ) {
        this.folding = new Folding(outline);
        new ResizeObserver(() => this.draw()).observe(this.dom);
        this.dom.onscroll = () => this.draw();
        this.dom.onkeydown = (event) => this.press(event);
        this.dom.onfocus = () => this.dom.matches(":focus-visible") && this.activate(this.active);
        this.dom.onblur = this.dom.onmouseleave = () => editor.point(null, false);
        this.dom.onmousemove = (event) => this.pointAt(rowOf(event), false);
        this.dom.onclick = (event) => this.click(event);
    }

    /** Takes the outline of a changed text, and stays where it was scrolled to. */
    update(outline: Outline, text: string): void {
        [this.folding, this.text, this.isCurrent] = [new Folding(outline), text, true];
        this.active = Math.max(0, Math.min(this.active, outline.depth.length - 1));
        this.draw();
    }

    outdate(): void {
        this.isCurrent = false;
    }

    /** Marks the row of the character at `offset`. */
    reveal(offset: number): void {
        const row = this.isCurrent ? this.folding.rowAt(offset) : undefined;
        if (row !== undefined && row !== this.active) this.moveTo(row);
    }

    private click(event: MouseEvent): void {
        const row = rowOf(event);
        if (row === undefined) return;
        if ((event.target as Element).matches(".twisty")) this.folding.toggle(row);
        this.activate(row);
    }

    private press(event: KeyboardEvent): void {
        const { folding, active } = this;
        if (folding.shown.length === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
        const page = Math.floor(this.dom.clientHeight / ROW_PIXELS) - 1;
        const moved = (lines: number): number => folding.shown[Math.max(0, Math.min(folding.lineOf(active) + lines, folding.shown.length - 1))];
        const toggled = (): number => (folding.toggle(active), active);
        const moves: Record<string, (() => number) | undefined> = {
            ArrowUp: () => moved(-1),
            ArrowDown: () => moved(1),
            PageUp: () => moved(-page),
            PageDown: () => moved(page),
            Home: () => moved(-Infinity),
            End: () => moved(Infinity),
            ArrowLeft: () => (folding.isOpen(active) ? toggled() : folding.parentOf(active)),
            ArrowRight: () => (folding.isOpen(active) ? moved(1) : toggled()),
        };
        const move = moves[event.key];
        if (move) this.activate(move());
        else if (event.key === "Enter") this.editor.select(this.spanOf(active));
        else return;
        event.preventDefault();
    }

    private activate(row: number): void {
        if (this.folding.shown.length === 0) return;
        this.moveTo(row);
        this.pointAt(row, true);
    }

    private pointAt(row: number | undefined, scrolls: boolean): void {
        this.editor.point(row !== undefined && this.isCurrent ? this.spanOf(row) : null, scrolls);
    }

    private spanOf(row: number): Span {
        return { from: this.folding.outline.from[row], to: this.folding.outline.to[row] };
    }

    private moveTo(row: number): void {
        this.active = row;
        const [scale, top] = [this.layOut(), this.folding.lineOf(row) * ROW_PIXELS];
        const [least, most] = [top + ROW_PIXELS - this.dom.clientHeight, top].map((pixels) => pixels / scale);
        this.dom.scrollTop = Math.min(Math.max(this.dom.scrollTop, Math.ceil(least)), Math.floor(most));
        this.draw();
        const indent = this.rows.querySelector<HTMLElement>(`#row-${row} > span`)?.offsetLeft ?? 0;
        this.dom.scrollLeft = indent - this.dom.clientWidth / 2;
    }

    /** Sizes what is scrolled, and returns how far the rows move for each pixel of that. */
    private layOut(): number {
        const [whole, visible] = [this.folding.shown.length * ROW_PIXELS, this.dom.clientHeight];
        this.track.style.height = `${Math.min(whole, MAX_PIXELS)}px`;
        return whole > MAX_PIXELS ? (whole - visible) / (MAX_PIXELS - visible) : 1;
    }

    private draw(): void {
        const { shown, outline } = this.folding;
        const top = this.layOut() * this.dom.scrollTop;
        const first = Math.floor(top / ROW_PIXELS);
        const rows = [...shown.subarray(first, first + Math.ceil(this.dom.clientHeight / ROW_PIXELS) + 1)];
        const depths = rows.map((row) => outline.depth[row]);
        const shift = Math.max(0, Math.min(Math.max(...depths) - MAX_INDENT, ...depths));
        this.rows.style.top = `${this.dom.scrollTop - (top % ROW_PIXELS)}px`;
        this.rows.replaceChildren(...rows.map((row) => this.drawRow(row, shift)));
        this.dom.setAttribute("aria-activedescendant", `row-${this.active}`);
    }

    private drawRow(row: number, shift: number): HTMLElement {
        const { names, depth, kind, field, value, tone, from, to } = this.folding.outline;
        const [toneName, hasChildren] = [TONES[tone[row]], this.folding.hasChildren(row)];
        const text = toneName === "node" || from[row] === to[row] ? "" : this.text.slice(from[row], Math.min(to[row], from[row] + MAX_TEXT_LENGTH));
        const parts = {
            field: names[field[row]] && `${names[field[row]]}:`,
            kind: names[kind[row]],
            value: toneName === "missing" ? "missing" : names[value[row]].slice(0, MAX_TEXT_LENGTH) || legible(text),
        };
        const made = element(
            "div",
            {
                id: `row-${row}`,
                className: `row ${toneName}`,
                role: "treeitem",
                ariaLevel: String(depth[row] + 1),
                ariaSelected: String(row === this.active),
                ariaExpanded: hasChildren ? String(this.folding.isOpen(row)) : null,
            },
            element("span", { className: hasChildren ? "twisty" : "leaf" }),
            ...Object.entries(parts).flatMap(([className, part]) => (part ? [element("span", { className }, part)] : [])),
        );
        made.style.cssText = `height: ${ROW_PIXELS}px; --depth: ${Math.min(depth[row] - shift, 2 * MAX_INDENT)}`;
        return made;
    }
}

function rowOf(event: MouseEvent): number | undefined {
    const id = (event.target as Element).closest(".row")?.id;
    return id ? Number(id.slice("row-".length)) : undefined;
}

function legible(text: string): string {
    return (text.trim() ? text : text.replaceAll(" ", "·")).replaceAll("\n", "↵").replaceAll("\r", "␍").replaceAll("\t", "→");
}
