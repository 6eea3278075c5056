// Shows the page of `langyard diagram`, in a shadow tree so that its styles and ids stay its own.

import { element } from "./dom";

const FITTING = `
    main { max-width: none; padding: 0 1rem 1rem; }
    h1 { display: none; }
    h2 { font-size: 0.95rem; }
    h1 + section { border: none; }
    .railroad { max-width: 100%; height: auto; color-scheme: inherit; }
    .railroad .railroad_canvas { fill: none; }
`;

export class DiagramsView {
    readonly dom = element("div", { className: "diagrams" });
    private readonly shadow = this.dom.attachShadow({ mode: "open" });
    private html = "";

    constructor() {
        this.shadow.addEventListener("click", (event) => this.follow(event));
    }

    /** Returns the number of diagrams. The core has escaped all of the grammar's text in `html`. */
    update(html: string): number {
        if (html !== this.html) {
            const page = new DOMParser().parseFromString(html, "text/html");
            this.shadow.replaceChildren(...page.querySelectorAll("style, main"), element("style", {}, FITTING));
            this.html = html;
        }
        return this.shadow.querySelectorAll("figure").length;
    }

    /** A browser does not look for a link's target in a shadow tree. */
    private follow(event: Event): void {
        const link = (event.target as Element).closest("a");
        const address = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
        if (!address) return;
        event.preventDefault();
        const section = this.shadow.getElementById(address.slice(1));
        section?.querySelector("figure")?.focus({ preventScroll: true });
        if (section) this.dom.scrollTop = section.offsetTop;
    }
}
