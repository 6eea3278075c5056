
/**
 * Parses a text.
 * @throws {ParseError} at the first syntax error.
 */
export function parse(text: string): Root;

/** A syntax error, or a text past a limit. */
export class ParseError extends globalThis.SyntaxError {
    private constructor();
    /** The place, as an index into the text. */
    readonly offset: number;
    /** From 1. */
    readonly line: number;
    /** From 1, in UTF-16 units. */
    readonly column: number;
    /** What could have come there, as the message words it. */
    readonly expected: readonly string[];
}

/** What every node has. A node is a view, made when it is first asked for. */
export interface BaseNode {
    /** The label under which it stands in its parent. */
    readonly field: string | undefined;
    /** Where it starts, as an index into the text. */
    readonly start: number;
    /** Where it ends, as an index into the text. */
    readonly end: number;
    /** Its source. A token lacks what a `.bnf` grammar omits. */
    readonly text: string;
    readonly parent: AnyNode | undefined;
    readonly children: readonly AnyNode[];
    /** This node and all inside it, parents first. It does not recurse. */
    descendants(): globalThis.IterableIterator<AnyNode>;
    /** The node on one line: `(add left:(number "1") right:(name "x"))`. */
    toString(): string;
    /** The form that `langyard parse --format json` prints, with indexes for offsets. */
    toJSON(): object;
}
