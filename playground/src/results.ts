// The tabs, and what the open one shows.

import { DiagramsView } from "./diagrams";
import { counted, element, find } from "./dom";
import { run } from "./engine";
import { OutlineView, type Pointing } from "./outline";
import { type Reading, type Run, TABS, type Tab, type Texts } from "./protocol";
import { MAX_STEPS, StepsView } from "./steps";
import { say } from "./words";

export class Results {
    tab: Tab = "tree";
    private readonly panel = find("#panel");
    private readonly summary = find("#summary");
    private readonly diagrams = new DiagramsView();
    private outline: OutlineView | undefined;
    private running: AbortController | undefined;

    constructor(
        private readonly editor: Pointing,
        onSwitch: () => void,
    ) {
        const open = (tab: Tab): void => {
            find(`#${tab}`).focus();
            if (tab === this.tab) return;
            this.tab = tab;
            this.clear();
            onSwitch();
        };
        TABS.forEach((tab) => {
            const button = find(`#${tab}`);
            button.onclick = () => open(tab);
            button.onkeydown = (event) => {
                const shown = TABS.filter((it) => !find(`#${it}`).hidden);
                const next = { ArrowLeft: shown.indexOf(tab) - 1, ArrowRight: (shown.indexOf(tab) + 1) % shown.length, Home: 0, End: -1 }[event.key];
                if (next !== undefined && !event.altKey) open(shown.at(next) ?? tab);
            };
        });
        this.clear();
    }

    /** Leaves the tabs that show a run. */
    lock(): void {
        for (const tab of TABS) find(`#${tab}`).hidden = tab !== "output" && tab !== "steps";
        this.tab = "output";
    }

    clear(): void {
        for (const tab of TABS) {
            Object.assign(find(`#${tab}`), { ariaSelected: String(tab === this.tab), tabIndex: tab === this.tab ? 0 : -1 });
        }
        this.panel.setAttribute("aria-labelledby", this.tab);
        this.outdate();
        this.outline = undefined;
        this.editor.point(null, false);
        this.panel.replaceChildren();
        this.summary.textContent = "";
    }

    /** The texts have changed. */
    outdate(): void {
        this.outline?.outdate();
        this.running?.abort();
    }

    reveal(offset: number): void {
        this.outline?.reveal(offset);
    }

    /** A string says why there is no reading. */
    show(reading: Reading | string, texts: Texts): void {
        // What was there stays, faded, so that the panel does not flicker while a rule is being typed.
        this.panel.classList.toggle("stale", typeof reading === "string");
        if (typeof reading === "string") {
            this.summary.textContent = reading;
        } else if (reading.outline) {
            this.outline ??= new OutlineView(reading.outline, texts.input.text, this.editor);
            this.outline.dom.ariaLabel = find(`#${this.tab}`).textContent;
            this.present(this.outline.dom, counted(reading.outline.depth.length, this.tab === "tokens" ? "token" : "node"));
            this.outline.update(reading.outline, texts.input.text);
        } else if (reading.diagrams !== null) {
            this.present(this.diagrams.dom, counted(this.diagrams.update(reading.diagrams), "rule"));
        } else if (!reading.hasActions) {
            this.explain("This grammar has no actions, so there is no AST and nothing to run. In a .yard grammar, an action follows =>.");
        } else if (this.tab === "output" || this.tab === "steps") {
            void this.run(texts);
        } else {
            this.explain("No AST could be built.");
        }
    }

    private async run(texts: Texts): Promise<void> {
        const { signal } = (this.running = new AbortController());
        this.summary.textContent = say("Running…");
        this.panel.classList.add("stale");
        const failed = (why: Error): Run => ({ output: "", status: null, error: why.message, place: null, steps: [] });
        const ended = await run(texts, this.tab === "steps" ? MAX_STEPS : 0, signal).catch(failed);
        if (signal.aborted) return;
        this.panel.classList.remove("stale");
        const { output, status, error, place, steps } = ended;
        if (steps.length > 0) {
            const summary = steps.length === MAX_STEPS ? `${say("The first")} ${counted(MAX_STEPS, "step")}` : counted(steps.length, "step");
            return this.present(new StepsView(ended, texts.input.text, this.editor).dom, summary);
        }
        this.editor.point(place, false);
        const parts = [element("samp", {}, output), element("samp", { className: "error" }, error ?? "")];
        this.present(element("pre", { className: "output", tabIndex: 0 }, ...parts), status === null ? say("Failed") : `${say("Ended with status")} ${status}`);
        // After much output, why it has ended would be out of sight.
        this.panel.firstElementChild?.scrollTo({ top: error ? parts[1].offsetTop - this.panel.clientHeight / 2 : 0 });
    }

    private explain(why: string): void {
        this.present(element("p", { className: "notice" }, why), "");
    }

    private present(view: HTMLElement, summary: string): void {
        // Putting it in again would lose its focus and its scrolling.
        if (view.parentElement !== this.panel) this.panel.replaceChildren(view);
        this.summary.textContent = summary;
    }
}
