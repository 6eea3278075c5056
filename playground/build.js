// Builds the page into the crate that embeds it. With `--check`, only fails if that copy is stale.

import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { Marked } from "marked";

const BUNDLE = "crates/playground/bundle";
const NOTICE = "@generated from playground/ by `npm run playground:build`. See licenses.txt.";

const { outputFiles, metafile } = await build({
    entryPoints: [...["main.ts", "style.css", "index.html", "icon.svg"].map((name) => `playground/src/${name}`), { in: "playground/src/worker/main.ts", out: "worker" }],
    alias: { langyard: "./bindings/js/src/index.js" },
    // The command has the core once, and writes it beside the worker.
    plugins: [{ name: "core", setup: ({ onResolve }) => onResolve({ filter: /wasm\/core\.js$/ }, () => ({ path: "./core.js", external: true })) }],
    loader: { ".html": "copy", ".svg": "copy" },
    banner: { js: `// ${NOTICE}`, css: `/* ${NOTICE} */` },
    outdir: BUNDLE,
    bundle: true,
    minify: true,
    format: "esm",
    metafile: true,
    write: false,
});

/** @param {string} folder */
function license(folder) {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((it) => /^licen[cs]e/i.test(it));
    if (!file) throw new Error(`${name} has no licence file`);
    return `${name} ${version}\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

/** The manual's page on the notation. The other pages are not here, so links to them become plain text. */
function notation() {
    const marked = new Marked({
        renderer: {
            heading({ tokens, depth, text }) {
                return `<h${depth} id="${text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
            },
            link({ href, tokens }) {
                return /^(#|https:)/.test(href) ? false : this.parser.parseInline(tokens);
            },
        },
    });
    const body = marked.parse(readFileSync("docs/reference/notation.md", "utf8"), { async: false });
    return readFileSync("playground/src/notation.html", "utf8").replace("<!-- body -->", () => body);
}

const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licenses = ["The playground of langyard includes these packages, and the crates in core-licenses.txt.\n", ...[...packages].sort().map(license)];
const files = [
    ...outputFiles.map(({ path, text }) => ({ path: join(BUNDLE, basename(path)), text })),
    { path: join(BUNDLE, "notation.html"), text: notation() },
    { path: join(BUNDLE, "licenses.txt"), text: licenses.join(`\n${"-".repeat(80)}\n\n`) },
];

for (const { path, text } of files) {
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    if (process.argv.includes("--check")) {
        console.error(`${path} is stale: run \`npm run playground:build\``);
        process.exitCode = 1;
    } else {
        writeFileSync(path, text);
    }
}
