// Binary search.

/** The first index of `sorted` whose value is at least `wanted`, or else its length. */
export function firstAtLeast(sorted: ArrayLike<number>, wanted: number): number {
    let [low, high] = [0, sorted.length];
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (sorted[middle] < wanted) low = middle + 1;
        else high = middle;
    }
    return low;
}
