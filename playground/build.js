// Builds the page into the crate that embeds it. With `--check`, only fails if that copy is stale.

import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const BUNDLE = "crates/playground/bundle";
const NOTICE = "@generated from playground/ by `npm run playground:build`. See licenses.txt.";

const { outputFiles, metafile } = await build({
    entryPoints: ["main.ts", "style.css", "index.html", "icon.svg"].map((name) => `playground/src/${name}`),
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

const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licenses = ["The playground of langyard includes these packages.\n", ...[...packages].sort().map(license)];
const files = [
    ...outputFiles.map(({ path, text }) => ({ path: join(BUNDLE, basename(path)), text })),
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
