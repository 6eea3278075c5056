// Compiled programs, and running them.

import { Handle, LangyardError, ask } from "./core.js";
import { flatten, valueOf } from "./values.js";

class Runner {
    /**
     * @param {Handle} handle
     * @param {import("./setup.js").Setup} setup
     */
    constructor(handle, setup) {
        this.handle = handle;
        this.setup = setup;
    }

    /**
     * @param {string} what
     * @param {unknown[]} given
     * @param {string} [name]
     */
    ask(what, given, name) {
        const request = { what, of: this.handle, name, values: flatten(given) };
        return valueOf(this.setup.serve((answer) => ask(request, "", answer))[0]);
    }

    /**
     * @param {string} what
     * @param {Record<string, unknown>} given
     */
    start(what, given) {
        const { parameters, hasFacts } = this.setup;
        if (Object.prototype.toString.call(given) !== "[object Object]") throw new TypeError("a run takes an object with a value for each parameter");
        if (hasFacts) return this.ask(what, [given]);
        const unknown = Object.keys(given).find((it) => !parameters.includes(it));
        const lacking = parameters.find((it) => !Object.hasOwn(given, it));
        if (unknown !== undefined) throw new TypeError(`the program has no parameter \`${unknown}\``);
        if (lacking !== undefined) throw new TypeError(`the parameter \`${lacking}\` has no value`);
        return this.ask(what, parameters.map((it) => given[it]));
    }
}

export class Program {
    #runner;

    /**
     * @param {Handle} grammar
     * @param {string} text
     * @param {import("./setup.js").Setup} setup
     */
    constructor(grammar, text, setup) {
        this.#runner = new Runner(new Handle((number) => ask({ what: "compile", of: grammar, new: number, ...setup.request }, text)), setup);
    }

    run(parameters = {}) {
        return this.#runner.start("run", parameters);
    }

    runAsCommand(parameters = {}) {
        return this.#runner.start("runAsCommand", parameters);
    }

    instance() {
        const handle = new Handle((number, isFirst) => {
            if (!isFirst) throw new LangyardError("this instance is gone: it was freed, or the core has run out of stack or memory since");
            ask({ what: "instance", of: this.#runner.handle, new: number });
        });
        return new Instance(new Runner(handle, this.#runner.setup));
    }

    free() {
        this.#runner.handle.free();
    }
}

export class Instance {
    #runner;

    /** @param {Runner} runner */
    constructor(runner) {
        this.#runner = runner;
    }

    run(parameters = {}) {
        return this.#runner.start("run", parameters);
    }

    /**
     * @param {string} name
     * @param {unknown[]} given
     */
    call(name, ...given) {
        return this.#runner.ask("call", given, name);
    }

    /** @param {string} name */
    get(name) {
        return this.#runner.ask("get", [], name);
    }

    free() {
        this.#runner.handle.free();
    }
}
