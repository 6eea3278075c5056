// Going through a run that has been recorded, forward and back.

import { element } from "./dom";
import type { Pointing } from "./outline";
import type { Run, Span } from "./protocol";
import { say } from "./words";

export const MAX_STEPS = 1_000;

export class StepsView {
    private readonly slider = element("input", { type: "range", min: "0", value: "0", ariaLabel: "Step", oninput: () => this.show() });
    private readonly place = element("p", { className: "place", ariaLive: "polite" });
    private readonly variables = element("dl", { className: "variables" });
    private readonly printed = element("samp");
    private readonly error = element("samp", { className: "error" });
    private readonly lines: Span[];
    readonly dom: HTMLElement;

    constructor(
        private readonly run: Run,
        text: string,
        private readonly editor: Pointing,
    ) {
        this.lines = [...text.matchAll(/([^\r\n]*)(\r\n?|\n|$)/g)].map((it) => ({ from: it.index + it[1].search(/\S|$/), to: it.index + it[1].length }));
        // One place more is the end of the run.
        this.slider.max = String(run.steps.length);
        const button = (name: string, next: (at: number) => number): HTMLElement => {
            const onclick = (): void => {
                this.slider.valueAsNumber = next(this.slider.valueAsNumber);
                this.show();
            };
            return element("button", { type: "button", onclick }, say(name));
        };
        const buttons = [button("Back", (at) => at - 1), button("Step", (at) => at + 1), button("Over", (at) => this.after(at, 0)), button("Out", (at) => this.after(at, 1))];
        const controls = element("div", { className: "controls" }, ...buttons, this.slider);
        this.dom = element("div", { className: "steps" }, controls, this.place, this.variables, element("pre", { className: "output" }, this.printed, this.error));
        this.show();
    }

    /** The next step that has at least so many calls fewer. */
    private after(at: number, fewer: number): number {
        const { steps } = this.run;
        const next = steps.findIndex((it, index) => index > at && it.calls.length <= steps[at].calls.length - fewer);
        return next < 0 ? steps.length : next;
    }

    private show(): void {
        const { steps, output, error } = this.run;
        const step = steps.at(this.slider.valueAsNumber);
        this.place.textContent = step ? [`${say("Line")} ${step.line}`, ...step.calls].join(`, ${say("in")} `) : say("The end of the run");
        const all = Object.entries({ ...step?.globals, ...step?.locals });
        this.variables.replaceChildren(...all.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
        this.printed.textContent = output.slice(0, step?.printed);
        this.error.textContent = step ? "" : error;
        // The newest output stays in sight.
        requestAnimationFrame(() => this.printed.parentElement?.scrollTo({ top: this.printed.parentElement.scrollHeight }));
        this.editor.point((step && this.lines[step.line - 1]) ?? null, true);
    }
}
