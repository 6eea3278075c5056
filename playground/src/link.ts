// A grammar and an input in the fragment of an address, which no server sees.

import type { Choices, File, Texts } from "./protocol";
import type { Example } from "./site";

const PREFIX = "#1,";
const MAX_BYTES = 16 << 20;

export async function linkTo(texts: Texts): Promise<string> {
    const packed = new Blob([JSON.stringify(texts)]).stream().pipeThrough(new CompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
    const digits = btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join(""));
    return location.origin + location.pathname + PREFIX + digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function linked(): Promise<{ example: Example; choices: Choices } | undefined> {
    if (location.hash.length < 2) return undefined;
    try {
        if (!location.hash.startsWith(PREFIX)) throw new Error("it has another version");
        const digits = location.hash.slice(PREFIX.length);
        const bytes = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
        const { grammar, input, choices, facts, values, locale, messages }: Texts = await new Response(unpacked(bytes)).json();
        // The last bytes are a checksum of the texts.
        const file = ({ name, text }: File, index: number) => ({ name: string(name), text: string(text), key: `link/${digits.slice(-12)}/${index}`, canSave: false });
        const example = { title: string(grammar.files[0].name), grammar: { files: grammar.files.map(file), tokens: grammar.tokens && string(grammar.tokens) }, input: file(input, -1) };
        return { example: { ...example, locked: null, locale: locale ? string(locale) : null, messages: messages ? string(messages) : null, facts: facts && string(facts), values: values.map(([name, it]) => [string(name), string(it)]) }, choices: { notation: choices.notation && string(choices.notation), rule: choices.rule && string(choices.rule) } };
    } catch (cause) {
        throw new Error("the link is damaged, cut short or too large", { cause });
    }
}

function unpacked(bytes: Uint8Array<ArrayBuffer>): ReadableStream<Uint8Array> {
    let size = 0;
    const limit = new TransformStream<Uint8Array, Uint8Array>({
        transform: (chunk, out) => ((size += chunk.length) > MAX_BYTES ? out.error(new RangeError("it is too large")) : out.enqueue(chunk)),
    });
    return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
}

function string(value: unknown): string {
    if (typeof value !== "string") throw new TypeError("a string is needed");
    return value;
}
