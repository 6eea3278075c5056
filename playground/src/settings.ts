// The choice of a notation and of a rule to start from.

import { find } from "./dom";
import type { Analysis, Choices } from "./protocol";

export class Settings {
    choices: Choices = {};
    private readonly notation = find<HTMLSelectElement>("#notation");
    private readonly rule = find<HTMLSelectElement>("#rule");
    private readonly offer = find<HTMLButtonElement>("#offer");

    constructor(onChange: () => void) {
        const choose = (choices: Choices): void => {
            this.choices = { ...this.choices, ...choices };
            onChange();
        };
        this.notation.onchange = () => choose({ notation: this.notation.value });
        this.offer.onclick = () => choose({ notation: this.offer.value });
        this.rule.onchange = () => choose({ rule: this.rule.selectedIndex > 0 ? this.rule.value : undefined });
    }

    show({ notation, rules }: Analysis): void {
        fill(this.notation, notation);
        if (rules) fill(this.rule, rules);
        this.rule.disabled = !rules;
        Object.assign(this.offer, { hidden: !notation.better, value: notation.better ?? "", textContent: `This is a .${notation.better} grammar: read it as one` });
    }
}

function fill(select: HTMLSelectElement, { all, used }: { all: string[]; used: string }): void {
    // New options would close a list that is open.
    if (Array.from(select.options, (it) => it.value).join() !== all.join()) select.replaceChildren(...all.map((it) => new Option(it, it)));
    select.value = used;
}
