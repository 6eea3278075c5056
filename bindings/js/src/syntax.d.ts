/** A part of a text. Its ends are indexes into the string, in units of UTF-16. */
export interface Place {
    readonly message: string;
    /** What messages call the text. */
    readonly file: string;
    readonly start: number;
    readonly end: number;
    /** From 1. */
    readonly line: number;
    /** From 1, in units of UTF-16. */
    readonly column: number;
}

/** An error or a warning. */
export interface Diagnostic extends Place {
    readonly severity: "error" | "warning";
    /** The name of its kind, such as `undeclared-name`. A generated parser gives none. */
    readonly code: string | null;
    /** How to put it right. */
    readonly help: string | null;
    /** The text that is probably meant at this place. */
    readonly suggestion: string | null;
    /** What could have come there, as the message words it. */
    readonly expected: readonly string[];
    /** Other places that explain it. */
    readonly labels: readonly Place[];
    /** The calls that led to an error at run time, outermost first. */
    readonly trace: readonly Place[];
    /** With the line of the source and a caret, as the command shows it. */
    readonly rendered: string;
}

/** What every node has. A node is a view, made when it is first asked for. */
export interface NodeOf<Child> {
    readonly kind: string;
    /** The label under which it stands in its parent. */
    readonly field: string | undefined;
    /** Where it starts, as an index into the text. */
    readonly start: number;
    /** Where it ends, as an index into the text. */
    readonly end: number;
    /** Its source. A token lacks what a `.bnf` grammar omits. */
    readonly text: string;
    /** Whether it is a leaf with text. */
    readonly isToken: boolean;
    /** `Add` for an alternative that ends in ANTLR's `# Add`. */
    readonly alternativeLabel: string | undefined;
    /** Whether it is text that recovery has skipped. */
    readonly isError: boolean;
    /** Whether recovery has supplied it. */
    readonly isMissing: boolean;
    readonly parent: Child | undefined;
    readonly children: readonly Child[];
    /** The first child under a label. */
    childByField(label: string): Child | undefined;
    childrenByField(label: string): Child[];
    /** This node and all inside it, parents first. It does not recurse. */
    descendants(): globalThis.IterableIterator<Child>;
    /** The node on one line: `(add left:(number "1") right:(name "x"))`. */
    toString(): string;
    /** The form that `langyard parse --format json` prints, with indexes for offsets. */
    toJSON(): object;
}
