// Which rows of an outline are shown, and how they are related.

import type { Outline } from "./protocol";
import { firstAtLeast } from "./search";

export class Folding {
    /** The rows that lie in no folded one, in order. */
    shown = new Uint32Array();
    private readonly folded = new Set<number>();

    constructor(readonly outline: Outline) {
        this.list();
    }

    /** Where a row that is shown stands among them. */
    lineOf(row: number): number {
        return firstAtLeast(this.shown, row);
    }

    hasChildren(row: number): boolean {
        return this.outline.depth[row + 1] > this.outline.depth[row];
    }

    isOpen(row: number): boolean {
        return this.hasChildren(row) && !this.folded.has(row);
    }

    /** A root stands for its own parent. */
    parentOf(row: number): number {
        const { depth } = this.outline;
        return depth[row] === 0 ? row : depth.lastIndexOf(depth[row] - 1, row);
    }

    toggle(row: number): void {
        if (!this.folded.delete(row)) this.folded.add(row);
        this.list();
    }

    /** The shortest row that is shown and covers a character, and of several the innermost. */
    rowAt(offset: number): number | undefined {
        const { from, to } = this.outline;
        let [best, shortest]: [number | undefined, number] = [undefined, Infinity];
        for (const row of this.shown) {
            if (from[row] <= offset && offset < to[row] && to[row] - from[row] <= shortest) {
                [best, shortest] = [row, to[row] - from[row]];
            }
        }
        return best;
    }

    private list(): void {
        const { depth } = this.outline;
        const shown = new Uint32Array(depth.length);
        let [count, hiddenBelow] = [0, Infinity];
        for (let row = 0; row < depth.length; row++) {
            if (depth[row] > hiddenBelow) continue;
            hiddenBelow = this.folded.has(row) ? depth[row] : Infinity;
            shown[count++] = row;
        }
        this.shown = shown.subarray(0, count);
    }
}
