import type { Diagnostic, NodeOf } from "./syntax.js";

export type { Diagnostic, Place } from "./syntax.js";

export interface FileOptions {
    /** The ending of the notation's files, such as `"pest"`. By default the grammar's name decides, or else it is `"yard"`. */
    notation?: string;
    /** The tokens of a nearley grammar. */
    tokens?: Grammar;
}

export interface TextOptions extends FileOptions {
    /** What messages call the grammar. */
    name?: string;
    /** By name, the texts of the modules, preludes and check scripts that it names. */
    modules?: Record<string, string>;
}

export interface ParseOptions {
    /** The rule to start from. */
    rule?: string;
    /** Whether a text need only begin with a match. */
    partial?: boolean;
    /** Whether a text that a nearley grammar finds ambiguous has its first reading, and no error. */
    firstReading?: boolean;
    /** How deep a rule may stand inside itself. */
    maxDepth?: number;
}

/** Where a run is. Each variable has its value as the language writes it. */
export interface Step {
    file: string;
    line: number;
    /** The functions that are running, innermost first. */
    calls: string[];
    locals: Record<string, string>;
    globals: Record<string, string>;
}

export interface Condition {
    file: string;
    line: number;
    column: number;
    text: string;
    holds: boolean;
    /** For a comparison, the value of each side that is no literal, by its text. */
    operands: Record<string, string>;
}

/** What a program may use. Types are written as in `"(Decimal, String[]) -> Bool"`. */
export interface Setup {
    /** What messages call the program. */
    name?: string;
    /** The names that each run gives a value, or each with its type. */
    parameters?: readonly string[] | Record<string, string>;
    /** A JSON Schema of an object, whose properties are the parameters. */
    facts?: object | string;
    // eslint-disable-next-line @typescript-eslint/no-explicit-any
    functions?: Record<string, (...given: any[]) => unknown>;
    values?: Record<string, unknown>;
    /** By name, the types of functions and values. */
    types?: Record<string, string>;
    /** By name, the texts that it may import. */
    modules?: Record<string, string>;
    /** Takes each line, without its line break. By default it is `console.log`. */
    print?: (line: string) => void;
    /** Hears of each line before it runs, until it returns `false`. Runs get slower. */
    step?: (step: Step) => boolean | void;
    /** Hears of each condition that is tested. */
    explain?: (condition: Condition) => void;
    /** The language of messages, such as `es`. */
    locale?: string;
    /** The text of a catalogue that rewords messages. */
    messages?: string;
    /** Gives a line for a prompt, or `null` at the end of the input. */
    input?: (prompt: string) => string | null;
    /** Whether it may read the time, and sleep. */
    clock?: boolean;
    args?: readonly string[];
    maxSteps?: number;
    /** In bytes. */
    maxMemory?: number;
    /** How many calls may be open at once. */
    maxCalls?: number;
    maxSeconds?: number;
}

export class Grammar {
    private constructor();
    /** A language that comes with the package, such as `"json"`. */
    static bundled(name: string): Grammar;
    static bundledNames(): string[];
    /** The ending of the files of each notation. */
    static notations(): string[];
    /** @throws {LangyardError} if the grammar has faults. */
    static fromYard(text: string, options?: Omit<TextOptions, "notation">): Grammar;
    /** A grammar in any notation, or a saved one. */
    static fromText(text: string, options?: TextOptions): Grammar;
    /** The same from a file, with its modules. It needs Node. */
    static fromFile(path: string | URL, options?: FileOptions): Grammar;
    /** Those that a parse can start from. The first is where it does by default. */
    readonly rules: string[];
    /** Whether its texts are programs. */
    readonly hasActions: boolean;
    /** Whether it has attributes about names. */
    readonly isModel: boolean;
    /** What is probably not meant in the grammar. */
    warnings(): Diagnostic[];
    withOptions(options: ParseOptions): Grammar;
    /** The grammar that one of its preludes or check scripts is written in. */
    languageOf(script: string): Grammar;
    /** There is always a tree. `name` is what messages call the text. */
    parse(text: string, name?: string): Tree;
    /** The common AST, also of a text with errors. */
    ast(text: string, name?: string): Ast;
    /** Every error and warning: of syntax, names and types, and those of the check scripts. */
    check(text: string, setup?: Setup): Diagnostic[];
    /** @throws {LangyardError} if the program has errors that keep it from starting. */
    compile(text: string, setup?: Setup): Program;
    /** There is a model also if its files have errors. */
    link(options: LinkOptions): Model;
    /** @throws {LangyardError} if the text has syntax errors. */
    format(text: string, options?: FormatOptions): string;
    /** Code in which `$A` is any node and `$$$A` any run of them. @throws {LangyardError} if it fits no rule. */
    pattern(code: string, options?: PatternOptions): Pattern;
    editor(setup?: Setup): Editor;
    /** The grammar with all its modules, as a text for `fromText`. */
    toJson(): string;
    /** A page of railroad diagrams. */
    toHtml(title?: string): string;
    /** Gives back its memory now, and not when it is collected. It can still be used. */
    free(): void;
}

export interface FormatOptions {
    width?: number;
    /** Only the lines between these indexes change. */
    range?: [start: number, end: number];
}

export interface PatternOptions {
    kind?: string | string[];
    /** By the name of a hole, a regular expression in the syntax of Rust's `regex`. */
    where?: Record<string, string>;
    inside?: Pattern | string;
    notInside?: Pattern | string;
    has?: Pattern | string;
    notHas?: Pattern | string;
    /** What a hole starts with. */
    sign?: string;
}

export interface Pattern {
    /** The matches in source order, also those inside others. @throws {LangyardError} if the text has syntax errors. */
    find(text: string): Match[];
    /** The text with `template` in the place of each match. @throws {LangyardError} if the result would not parse. */
    rewrite(text: string, template: string): string;
}

export interface Hole {
    text: string;
    start: number;
    end: number;
}

export interface Match extends Hole {
    line: number;
    column: number;
    kind: string;
    /** By name, without the sign. */
    holes: Record<string, Hole>;
}

/** Each label of its rule is a property too: a node, `undefined` or an array. */
export interface Node extends NodeOf<Node> {
    // eslint-disable-next-line @typescript-eslint/no-explicit-any
    readonly [label: string]: any;
}

export interface Span {
    readonly start: number;
    readonly end: number;
}

export interface Token extends Span {
    readonly kind: string;
    readonly text: string;
    /** Whether it is a blank, a line break or a comment. */
    readonly isSkipped: boolean;
    readonly isComment: boolean;
}

export interface Tree {
    readonly text: string;
    readonly root: Node;
    /** With any, the tree is that of the repaired text. */
    readonly errors: readonly Diagnostic[];
    /** @throws {LangyardError} if there are errors. */
    checked(): this;
    /** Their texts join up to the input. */
    tokens(): Token[];
}

export interface LinkOptions {
    /** They are read with all that they import. That needs Node. */
    files?: readonly (string | URL)[];
    /** By name. With only texts, no file is read. */
    texts?: Record<string, string>;
    importRoots?: readonly (string | URL)[];
}

/** Files with their references linked. Its methods take a node of any of them. */
export interface Model {
    /** Those that were given, in that order, and then those that they import. */
    readonly files: readonly ModelFile[];
    diagnostics(): Diagnostic[];
    /** @throws {LangyardError} if there are errors. */
    checked(): this;
    /** The node that declares what a reference names, in whatever file. */
    follow(reference: Node): Node | undefined;
    /** The declaration that each part of a reference names. Packages are left out. */
    path(reference: Node): Node[];
    find(qualifiedName: string): Node | undefined;
    /** The whole name of what a node declares or refers to. */
    qualifiedName(node: Node): string | undefined;
    /** The declarations inside what a node declares or refers to: first those that it inherits, then its own. */
    members(node: Node): Node[];
    /** The comments right above a node, without their marks. */
    doc(node: Node): string;
    fileOf(node: Node): ModelFile;
    /** Gives back its memory now, and not when it is collected. It can still be used. */
    free(): void;
}

export interface ModelFile {
    readonly name: string;
    readonly tree: Tree;
    /** The files that it imports by their paths. */
    readonly imports: readonly ModelFile[];
    /** Its errors and warnings: of syntax, of names, and those of the check scripts. */
    diagnostics(): Diagnostic[];
    /** What `langyard model` prints. */
    toJson(): string;
}

export interface AstNode extends Span {
    readonly kind: string;
    readonly slots: Readonly<Record<string, AstNode | AstNode[] | string | number | bigint | null>>;
    /** The nodes in all its slots. */
    readonly children: readonly AstNode[];
}

export interface Ast {
    readonly root: AstNode;
    readonly errors: readonly Diagnostic[];
}

/** A value that JavaScript has no type for, as its text: `new TypedValue("Decimal", "19.90")`. */
export class TypedValue {
    constructor(type: TypedValue["type"], text: string);
    readonly type: "Decimal" | "Date" | "DateTime" | "Duration" | "Regex";
    readonly text: string;
    toJSON(): string;
}

export type Value = null | boolean | number | bigint | string | TypedValue | Value[] | { [key: string]: Value };

export interface Program {
    /** Runs it from its start, and gives its value. No run sees what another has done. */
    run(parameters?: object): Value;
    /** Runs it as `langyard run` does, and gives its exit status. */
    runAsCommand(parameters?: object): number;
    /** A copy that keeps its variables. */
    instance(): Instance;
    /** Gives back its memory now, and not when it is collected. It can still be used. */
    free(): void;
}

export interface Instance {
    run(parameters?: object): Value;
    /** Calls a function that the program declares at its top. One without parameters is first run, without its `main`. */
    call(name: string, ...given: unknown[]): Value;
    /** Reads such a variable. */
    get(name: string): Value;
    /** Gives back its memory now. It cannot be used again. */
    free(): void;
}

export class LangyardError extends Error {
    private constructor();
    readonly diagnostics: readonly Diagnostic[];
    /** What has ended a run. */
    readonly reason: "error" | "exit" | "steps" | "memory" | "calls" | "time" | "output" | "usage" | null;
    /** What was given to `exit`. */
    readonly status: number | null;
    /** With the lines of the source and carets. */
    readonly rendered: string;
}

/** Its `kind` is a type of token in the Language Server Protocol, such as `"keyword"` or `"function"`. */
export interface Highlight extends Span {
    readonly kind: string;
}

export interface Completion {
    readonly text: string;
    readonly kind: string;
    readonly detail: string;
    /** In Markdown, as are all docs. */
    readonly doc: string;
}

export interface DocumentSymbol extends Span {
    readonly name: string;
    readonly kind: string;
    readonly children: DocumentSymbol[];
}

export interface Editor {
    diagnostics(text: string): Diagnostic[];
    /** They come in order, and do not overlap. */
    highlights(text: string): Highlight[];
    folds(text: string): (Span & { isComment: boolean })[];
    symbols(text: string): DocumentSymbol[];
    /** The span is the part of a word that has been typed. */
    completions(text: string, index: number): Span & { items: Completion[] };
    hover(text: string, index: number): (Span & { code: string; doc: string }) | null;
    /** The spans of the parameters lie in the signature's own text. */
    signature(text: string, index: number): { text: string; doc: string; parameters: (Span & { doc: string })[]; active: number } | null;
    /** Unless that lies outside the text. */
    definition(text: string, index: number): Span | null;
    references(text: string, index: number): (Span & { isDeclaration: boolean })[];
    /**
     * The places that are to get the new name.
     * @throws {LangyardError} if that would change the program's meaning.
     */
    rename(text: string, index: number, name: string): Span[];
}

/** The colours of a grammar's own text, which may have faults. */
export function highlightGrammar(text: string, notation?: string): Highlight[];
