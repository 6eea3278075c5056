// The tree is one array in post-order. A node is four numbers there: its kind and field, its start and
// its end in bytes of UTF-8, and how many of the nodes just before it lie inside it.

/**
 * @typedef {{ name: string, field: number, kinds: number[], isMany: boolean }} Accessor
 * @typedef {{ name: string, isToken: boolean, alternativeLabel?: string, accessors: Accessor[] }} Kind
 * @typedef {{ kinds: Kind[], fields: string[], hasGaps: boolean, hasEmptyNodes: boolean }} Names
 */

const [TAG, START, END, DESCENDANTS] = [0, 1, 2, 3];
/** The bit of the first number for a node that recovery has supplied. */
const MISSING = 2 ** 31;
/** An index is kept for the first character of each block of so many bytes. */
const BLOCK_BYTES = 32;

export class Tree {
    #classes;
    #byteLength;
    /** @type {Uint32Array | undefined} */
    #blocks;

    /**
     * @param {Names} grammar
     * @param {(typeof Node)[]} classes
     * @param {string} text
     * @param {Uint32Array} nodes
     * @param {number} byteLength
     */
    constructor(grammar, classes, text, nodes, byteLength) {
        this.grammar = grammar;
        this.text = text;
        this.nodes = nodes;
        this.#classes = classes;
        this.#byteLength = byteLength;
        const root = nodes.length - 4;
        if (grammar.hasEmptyNodes || nodes[root + START] > nodes[root + END]) placeEmptyNodes(nodes);
    }

    root() {
        return this.view(this.nodes.length - 4, undefined);
    }

    /**
     * @param {number} place
     * @param {Node | undefined} parent
     */
    view(place, parent) {
        return new this.#classes[this.nodes[place + TAG] & 0xffff](this, place, parent);
    }

    /**
     * The index into the text for an offset in bytes.
     * @param {number} offset
     */
    index(offset) {
        if (this.#byteLength === this.text.length) return offset;
        const blocks = (this.#blocks ??= this.#findBlocks());
        const block = 2 * Math.floor(offset / BLOCK_BYTES);
        let index = blocks[block];
        for (let reached = blocks[block + 1]; reached < offset; index++) reached += unitBytes(this.text, index);
        return index;
    }

    #findBlocks() {
        const blocks = new Uint32Array(2 * (Math.floor(this.#byteLength / BLOCK_BYTES) + 1));
        for (let block = 0, index = 0, offset = 0; block < blocks.length; block += 2) {
            while (offset < (block / 2) * BLOCK_BYTES) offset += unitBytes(this.text, index++);
            blocks[block] = index;
            blocks[block + 1] = offset;
        }
        return blocks;
    }
}

/**
 * How many bytes a unit of UTF-16 takes. Each half of a pair takes two, and a lone half is U+FFFD.
 * @param {string} text
 * @param {number} index
 */
function unitBytes(text, index) {
    const unit = text.charCodeAt(index);
    if (unit < 0x800) return unit < 0x80 ? 1 : 2;
    if ((unit & 0xf800) !== 0xd800) return 3;
    const isFirst = unit < 0xdc00;
    return (text.charCodeAt(isFirst ? index + 1 : index - 1) & 0xfc00) === (isFirst ? 0xdc00 : 0xd800) ? 2 : 3;
}

/**
 * A node without tokens is written as starting at the next token and ending after the last.
 * @param {Uint32Array} nodes
 */
function placeEmptyNodes(nodes) {
    /** @type {{ first: number, lowest: number, highest: number }[]} */
    const ancestors = [];
    for (let place = nodes.length - 4; place >= 0; place -= 4) {
        while (place < (ancestors.at(-1)?.first ?? 0)) ancestors.pop();
        const parent = ancestors.at(-1) ?? { first: 0, lowest: 0, highest: Infinity };
        const end = Math.min(Math.max(nodes[place + END], parent.lowest), parent.highest);
        const start = Math.min(Math.max(nodes[place + START], parent.lowest), end);
        nodes[place + START] = parent.highest = start;
        nodes[place + END] = end;
        const first = place - 4 * nodes[place + DESCENDANTS];
        if (first < place) ancestors.push({ first, lowest: start, highest: end });
    }
}

/** @type {(node: Node) => number} */
let tagOf;
/** @type {(node: Node) => number} */
export let placeOf;

class Node {
    #tree;
    #place;
    #parent;
    /** @type {Node[] | undefined} */
    #children;

    static {
        tagOf = (node) => node.#tree.nodes[node.#place + TAG];
        placeOf = (node) => node.#place;
    }

    /**
     * @param {Tree} tree
     * @param {number} place
     * @param {Node | undefined} parent
     */
    constructor(tree, place, parent) {
        this.#tree = tree;
        this.#place = place;
        this.#parent = parent;
    }

    get #kind() {
        return this.#tree.grammar.kinds[tagOf(this) & 0xffff];
    }

    get kind() {
        return this.#kind.name;
    }

    get field() {
        return this.#tree.grammar.fields[(tagOf(this) >>> 16) & 0x7fff] || undefined;
    }

    get isToken() {
        return this.#kind.isToken;
    }

    get alternativeLabel() {
        return this.#kind.alternativeLabel;
    }

    get isError() {
        return (tagOf(this) & 0xffff) === 0;
    }

    get isMissing() {
        return tagOf(this) >= MISSING;
    }

    get start() {
        return this.#tree.index(this.#tree.nodes[this.#place + START]);
    }

    get end() {
        return this.#tree.index(this.#tree.nodes[this.#place + END]);
    }

    get parent() {
        return this.#parent;
    }

    get text() {
        const source = this.#tree.text;
        if (!this.#tree.grammar.hasGaps || !this.#kind.isToken) return source.slice(this.start, this.end);
        let [text, reached] = ["", this.start];
        for (const gap of this.#inside().filter((it) => it.start < it.end)) {
            text += source.slice(reached, gap.start);
            reached = gap.end;
        }
        return text + source.slice(reached, this.end);
    }

    /** @returns {readonly Node[]} */
    get children() {
        return (this.#children ??= this.#kind.isToken ? [] : this.#inside());
    }

    /** @param {string} label */
    childByField(label) {
        return this.children.find((child) => child.field === label);
    }

    /** @param {string} label */
    childrenByField(label) {
        return this.children.filter((child) => child.field === label);
    }

    #inside() {
        const nodes = this.#tree.nodes;
        const first = this.#place - 4 * nodes[this.#place + DESCENDANTS];
        const inside = [];
        for (let place = this.#place - 4; place >= first; place -= 4 + 4 * nodes[place + DESCENDANTS]) {
            inside.push(this.#tree.view(place, this));
        }
        return inside.reverse();
    }

    *descendants() {
        /** @type {Node[]} */
        const due = [this];
        for (let node = due.pop(); node; node = due.pop()) {
            yield node;
            const children = node.children;
            for (let index = children.length - 1; index >= 0; index--) due.push(children[index]);
        }
    }

    toString() {
        let text = "";
        /** @type {Node[]} */
        const open = [];
        for (const node of this.descendants()) {
            for (; open.length > 0 && open.at(-1) !== node.parent; open.pop()) text += ")";
            if (node !== this) text += node.field ? ` ${node.field}:` : " ";
            text += `(${node.kind}${node.isMissing ? " MISSING" : node.isToken ? ` ${JSON.stringify(node.text)}` : ""}`;
            open.push(node);
        }
        return text + ")".repeat(open.length);
    }

    toJSON() {
        const { kind, alternativeLabel: alternative, field, start, end } = this;
        return { kind, ...(alternative && { alternative }), field, start, end, ...(this.isMissing && { missing: true }), ...(this.isToken ? { text: this.text } : { children: this.children }) };
    }

    [Symbol.for("nodejs.util.inspect.custom")]() {
        return this.toJSON();
    }
}

/**
 * A class for each kind, with a getter for each accessor.
 * @param {Kind[]} kinds
 */
export function classesOf(kinds) {
    return kinds.map(({ accessors }) => {
        if (accessors.length === 0) return Node;
        const WithAccessors = class extends Node {};
        for (const { name, field, kinds, isMany } of accessors) {
            const tags = new Set(kinds.map((kind) => kind + field * 0x10000));
            const isMeant = (/** @type {Node} */ child) => tags.has(tagOf(child));
            /** @type {WeakMap<Node, Node[]>} */
            const known = new WeakMap();
            Object.defineProperty(WithAccessors.prototype, name, {
                /** @this {Node} */
                get() {
                    if (!isMany) return this.children.find(isMeant);
                    // Indexing a long list in a loop must not filter it each time.
                    if (this.children.length < 16) return this.children.filter(isMeant);
                    if (!known.has(this)) known.set(this, this.children.filter(isMeant));
                    return known.get(this);
                },
            });
        }
        return WithAccessors;
    });
}
