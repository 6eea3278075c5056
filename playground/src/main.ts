// The page: hands the texts to the worker as they change, and hands out its answers.

import { element, find } from "./dom";
import { findChoices, findDraft, followOtherTabs, keepChoices, keepDraft, keepExample, lastExample, storeDrafts } from "./drafts";
import { Editor } from "./editor";
import { analyze } from "./engine";
import { linkTo, linked } from "./link";
import type { Texts } from "./protocol";
import { Results } from "./results";
import { Settings } from "./settings";
import { type Example, type Group, type SiteFile, fetchGroups, save } from "./site";
import { attachTheme } from "./theme";
import { say, speak } from "./words";

/** The pause in typing after which the worker is asked: longer for a large text, whose answer takes a while to read. */
const pauseMilliseconds = (length: number): number => 60 + Math.min(length / 4_000, 400);

const filesOf = ({ grammar, input }: Example): SiteFile[] => [...grammar.files, input];

/** An editor may hold a text with other line breaks than its file has. */
const isSame = (edited: string, text: string): boolean => edited === text || edited === text.replace(/\r\n?/g, "\n");

class Playground {
    private readonly grammar = new Editor(find("#grammar"), "Grammar", { onChange: () => this.changed() });
    private readonly input = new Editor(find("#input"), "Input", { onChange: () => this.changed(), onPoint: (offset) => this.results.reveal(offset) });
    private readonly results: Results = new Results(this.input, () => this.changed(0));
    private readonly settings = new Settings(() => this.changed(0));
    private readonly picker = find<HTMLSelectElement>("#examples");
    private readonly saver = find<HTMLButtonElement>("#save");
    private readonly examples: Example[];
    private example: Example;
    /** For each of its files, the text in the editor when that was last kept. */
    private kept: string[] = [];
    private asking: AbortController | undefined;
    private timer: number | undefined;

    constructor(groups: Group[]) {
        this.examples = groups.flatMap((it) => it.examples);
        this.picker.append(...groups.map(({ title: label, examples }) => element("optgroup", { label }, ...examples.map((it) => new Option(it.title)))));
        const [locked] = this.examples.filter((it) => it.locked !== null);
        if (locked) this.lock(locked);
        const site = groups[0].examples.map((it) => it.grammar.files[0].key + it.input.key).join();
        // What was named or linked comes first, and only a reload goes back to another example.
        const isReload = performance.getEntriesByType("navigation").some((it) => (it as PerformanceNavigationTiming).type === "reload");
        this.picker.selectedIndex = Math.min(isReload ? (lastExample(site) ?? 0) : 0, this.examples.length - 1);
        this.example = this.examples[this.picker.selectedIndex];
        this.picker.onchange = () => {
            this.keep();
            keepExample(site, this.picker.selectedIndex);
            this.open(this.examples[this.picker.selectedIndex]);
        };
        find("#reset").onclick = () => {
            if (!confirm(locked ? say("Discard your edits to this program?") : "Discard your edits to this grammar and its input?")) return;
            this.settings.choices = {};
            void this.reset(filesOf(this.example)).then(() => notify(""), report);
        };
        followOtherTabs((key) => {
            const file = filesOf(this.example).find((it) => it.key === key);
            if (file) this.show(file, findDraft(file)?.text ?? file.text);
        });
        find("#link").onclick = () => void this.link().catch(report);
        this.saver.onclick = () => void this.save().catch(report);
        this.saver.hidden = !this.examples.flatMap(filesOf).some((it) => it.canSave);
        addEventListener("keydown", (event) => {
            if (this.saver.hidden || event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
            event.preventDefault();
            void this.save().catch(report);
        });
        addEventListener("hashchange", () => location.reload());
        // The next run of the command has another port, and so cannot see what the browser has stored.
        addEventListener("beforeunload", (event) => {
            const isLocal = ["127.0.0.1", "localhost"].includes(location.hostname) && !locked;
            if (!this.keep() || (isLocal && this.examples.flatMap(filesOf).some(findDraft))) event.preventDefault();
        });
        // A browser may discard a hidden tab to save memory, and then does not unload it.
        document.addEventListener("visibilitychange", () => this.keep());
        this.open(this.example);
    }

    private lock({ locked, locale }: Example): void {
        document.body.classList.add("locked");
        document.title = find("h1").textContent = locked!;
        this.input.indentsWithTab = true;
        this.results.lock();
        speak(locale);
    }

    private texts(): Texts {
        const { facts, values, locale, messages } = this.example;
        return { facts, values, locale, messages, grammar: { ...this.example.grammar, files: this.grammar.files() }, input: this.input.files()[0], choices: this.settings.choices };
    }

    /** Returns whether the browser has stored all edits. */
    private keep(): boolean {
        const shown = [...this.grammar.files(), ...this.input.files()];
        // Showing an edit in the other pane changes what is kept of that.
        const kept = [...this.kept];
        filesOf(this.example).forEach((file, index) => {
            const { text } = shown[index];
            if (text === kept[index]) return;
            keepDraft(file, isSame(text, file.text) ? undefined : text);
            this.show(file, text);
        });
        keepChoices(this.example.grammar.files[0], this.settings.choices);
        this.saver.disabled = this.unsaved().length === 0;
        return storeDrafts();
    }

    /** Gives a file a text in each pane that has it, as an edit that can be undone. */
    private show({ key }: SiteFile, text: string): void {
        const all = filesOf(this.example);
        all.forEach((file, index) => {
            if (file.key !== key) return;
            this.kept[index] = index < all.length - 1 ? this.grammar.replace(index, text) : this.input.replace(0, text);
        });
    }

    private unsaved(): SiteFile[] {
        const all = this.examples.flatMap(filesOf).filter((it) => it.canSave && findDraft(it));
        return [...new Map(all.map((it) => [it.key, it])).values()];
    }

    private open(example: Example): void {
        const edited = (file: SiteFile): SiteFile => ({ ...file, text: findDraft(file)?.text ?? file.text });
        this.example = example;
        // Edits from before the page was locked must not change the language.
        this.grammar.open(example.locked === null ? example.grammar.files.map(edited) : example.grammar.files, false);
        this.input.open([edited(example.input)], true);
        this.settings.choices = findChoices(example.grammar.files[0]);
        this.results.clear();
        this.kept = [...this.grammar.files(), ...this.input.files()].map((it) => it.text);
        notify("");
        this.offerNewTexts(filesOf(example).filter((it) => (findDraft(it)?.base ?? it.text) !== it.text));
        this.changed(0);
    }

    private setText(key: string, text: string): void {
        for (const file of this.examples.flatMap(filesOf)) if (file.key === key) file.text = text;
    }

    private offerNewTexts(files: SiteFile[]): void {
        for (const file of files) {
            const button = element("button", { onclick: () => void this.reset([file]).then(() => offer.remove(), report) }, `Take the new ${file.name}`);
            const offer = element("span", {}, ` ${file.name} has changed since you began to edit it. `, button);
            Object.assign(find("#notice"), { hidden: false }).append(offer);
        }
    }

    private async reset(files: SiteFile[]): Promise<void> {
        const fresh = files.some((it) => it.canSave) ? (await fetchGroups()).flatMap((it) => it.examples).flatMap(filesOf) : [];
        for (const file of files) {
            keepDraft(file, undefined);
            this.setText(file.key, fresh.find((it) => it.key === file.key)?.text ?? file.text);
            this.show(file, file.text);
        }
        this.changed(0);
    }

    /** A file that is refused does not keep the others from being saved. */
    private async save(): Promise<void> {
        this.keep();
        const [saved, refusals]: string[][] = [[], []];
        for (const file of this.unsaved()) {
            const { base, text } = findDraft(file)!;
            try {
                this.setText(file.key, await save(file.key, base, text));
                const later = findDraft(file)?.text;
                keepDraft(file, undefined);
                keepDraft(file, later === text ? undefined : later);
                if (later === text) this.show(file, file.text);
                saved.push(`Saved ${file.name}.`);
            } catch (error) {
                refusals.push(`Error: ${(error as Error).message}.`);
            }
        }
        this.changed(0);
        notify([...saved, ...refusals].join(" "), refusals.length > 0);
    }

    private async link(): Promise<void> {
        const href = await linkTo(this.texts());
        const isCopied = await navigator.clipboard?.writeText(href).then(() => true, () => false);
        notify(say(isCopied ? "Copied: " : "Copy this: "));
        find("#notice").append(element("a", { href, target: "_blank" }, say("a link with this grammar and this input")));
    }

    private changed(pause: number = pauseMilliseconds(this.input.length)): void {
        this.asking?.abort();
        this.results.outdate();
        find("main").ariaBusy = "true";
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => void this.ask(), pause);
    }

    private async ask(): Promise<void> {
        this.keep();
        const [{ signal }, texts] = [(this.asking = new AbortController()), this.texts()];
        const analysis = await analyze(texts, this.results.tab, signal).catch((error: Error) => error);
        if (signal.aborted) return;
        const reading = analysis instanceof Error ? null : analysis.reading;
        if (analysis instanceof Error) {
            this.grammar.clearProblems("Not checked");
        } else {
            this.grammar.mark(analysis.grammar);
            this.settings.show(analysis);
        }
        if (reading) this.input.mark(reading.input);
        else this.input.clearProblems("Not checked");
        this.results.show(reading ?? (analysis instanceof Error ? `Error: ${analysis.message}` : "The grammar has errors"), texts);
        find("main").ariaBusy = "false";
    }
}

function notify(message: string, isError = false): void {
    Object.assign(find("#notice"), { hidden: !message, textContent: message, className: isError ? "error" : "" });
}

function report(error: Error): void {
    notify(`Error: ${error.message}`, true);
}

async function start(): Promise<void> {
    const [groups, link] = await Promise.all([fetchGroups(), linked().catch((error: Error) => error)]);
    if (link && !(link instanceof Error)) {
        const root = link.example.grammar.files[0];
        keepChoices(root, { ...link.choices, ...findChoices(root) });
        groups.unshift({ title: "From the link", examples: [link.example] });
    }
    new Playground(groups.filter((it) => it.examples.length > 0));
    if (link instanceof Error) report(link);
}

notify("");
attachTheme(find("#dark"));
start().catch(report);
