// Making and finding elements, and wording what goes into them.

import { say } from "./words";

/** Strings among `children` become text, and never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]> = {},
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

export function find<Found extends HTMLElement>(selector: string): Found {
    const found = document.querySelector<Found>(selector);
    if (!found) throw new Error(`the page has no ${selector}`);
    return found;
}

export function counted(count: number, noun: string): string {
    return `${count.toLocaleString("en")} ${say(count === 1 ? noun : `${noun}s`)}`;
}
