// The page: sends the texts to the server as they change, and hands out its answers.

import { element, find } from "./dom";
import { findDraft, keepDraft, lastChoice, storeDrafts } from "./drafts";
import { Editor } from "./editor";
import { type Group, type Texts, analyze, fetchExamples } from "./protocol";
import { Results } from "./results";
import { attachTheme } from "./theme";

/** The pause in typing after which the server is asked: longer for a large text, whose answer takes a while to read. */
const pauseMilliseconds = (length: number): number => 60 + Math.min(length / 4_000, 400);

class Playground {
    private readonly grammar = new Editor(find("#grammar"), "Grammar", { onChange: () => this.changed() });
    private readonly input = new Editor(find("#input"), "Input", { onChange: () => this.changed(), onPoint: (offset) => this.results.reveal(offset) });
    private readonly results: Results = new Results(this.input, () => this.changed(0));
    private readonly picker = find<HTMLSelectElement>("#examples");
    private readonly originals = new Map<string, Texts>();
    private key = "";
    /** Counts the changes, so that an answer about older texts is known. */
    private version = 0;
    private isAsking = false;
    private timer: number | undefined;

    constructor(groups: Group[]) {
        for (const { title: label, examples } of groups.filter((group) => group.examples.length > 0)) {
            const options = examples.map(({ title, texts }) => {
                this.originals.set(`${label}/${title}`, texts);
                return new Option(title, `${label}/${title}`);
            });
            this.picker.append(element("optgroup", { label }, ...options));
        }
        const last = lastChoice();
        if (last && this.originals.has(last)) this.picker.value = last;
        const openChosen = (): void => {
            this.key = this.picker.value;
            this.open(findDraft(this.key, this.original) ?? this.original);
        };
        this.picker.onchange = () => {
            this.keep();
            openChosen();
        };
        find("#reset").onclick = () => {
            if (confirm("Discard your edits to this grammar and its input?")) this.open(this.original);
        };
        addEventListener("beforeunload", (event) => {
            this.keep();
            if (!storeDrafts(this.key)) event.preventDefault();
        });
        // A browser may discard a hidden tab to save memory, and then does not unload it.
        document.addEventListener("visibilitychange", () => {
            this.keep();
            storeDrafts(this.key);
        });
        openChosen();
    }

    private get original(): Texts {
        return this.originals.get(this.key)!;
    }

    private texts(): Texts {
        return { grammar: { ...this.original.grammar, files: this.grammar.files() }, input: this.input.files()[0] };
    }

    private keep(): void {
        keepDraft(this.key, { original: this.original, edited: this.texts() });
    }

    private open({ grammar, input }: Texts): void {
        this.grammar.open(grammar.files, false);
        this.input.open([input], true);
        this.results.clear();
        this.changed(0);
    }

    private changed(pause: number = pauseMilliseconds(this.input.length)): void {
        this.version++;
        this.results.outdate();
        find("main").ariaBusy = "true";
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => {
            this.timer = undefined;
            void this.ask();
        }, pause);
    }

    /** One question is under way at a time, so that a slow grammar builds up no queue. */
    private async ask(): Promise<void> {
        if (this.isAsking) return;
        this.isAsking = true;
        const [version, texts] = [this.version, this.texts()];
        try {
            const { grammar, reading } = await analyze(texts, this.results.tab);
            if (version === this.version) {
                this.grammar.mark(grammar);
                if (reading) this.input.mark(reading.input);
                else this.input.clearProblems("Waiting for the grammar");
                this.results.show(reading, texts);
            }
            report(undefined);
        } catch (error) {
            report(error as Error);
        }
        this.isAsking = false;
        if (version === this.version) find("main").ariaBusy = "false";
        else if (this.timer === undefined) void this.ask();
    }
}

function report(error: Error | undefined): void {
    Object.assign(find("#failure"), { hidden: !error, textContent: error ? `Error: ${error.message}` : "" });
}

attachTheme(find("#dark"));
fetchExamples().then((groups) => new Playground(groups)).catch(report);
