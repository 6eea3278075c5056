// The careful run writes linked events, so that a remembered result is reused without a copy.

/**
 * @typedef {{ before: Event | undefined, name: string, tag: number, start: number, end: number, from?: Event, to?: Event }} Event
 */

/**
 * The nodes that a log stands for.
 * @param {Event | undefined} log
 */
export function flatten(log) {
    /** @type {Event[]} From last to first. */
    const events = [];
    /** @type {[Event | undefined, Event | undefined][]} */
    const due = [[log, undefined]];
    for (let part = due.pop(); part; part = due.pop()) {
        for (let [event, from] = part; event && event !== from; ) {
            if (event.name === "Replay") {
                due.push([event.before, from]);
                [event, from] = [event.to, event.from];
            } else {
                events.push(event);
                event = event.before;
            }
        }
    }
    const nodes = new Uint32Array(4 * events.length);
    /** @type {[start: number, first: number][]} */
    const marks = [];
    let count = 0;
    for (const { name, tag, start, end } of events.reverse()) {
        const [markStart, first] = marks.at(-1) ?? [0, 0];
        if (name === "Mark") marks.push([start, count]);
        else if (name === "Unmark") marks.pop();
        else if (name === "Field") nodes[4 * count - 4] = (nodes[4 * count - 4] & 0xffff) | (tag << 16);
        else if (name === "Leaf") nodes.set([tag, start, end, 0], 4 * count++);
        else if (name === "Wrap" || (count === first && end > markStart)) nodes.set([tag, markStart, end, count - first], 4 * count++);
    }
    return nodes.slice(0, 4 * count);
}
