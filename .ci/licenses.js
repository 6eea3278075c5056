// The licences of the crates that a package of the workspace is built from. As a command, it prints
// them for the arguments TARGET and PACKAGE.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

/** @param {string[]} words */
const plainCargo = (...words) => execFileSync("cargo", words, { encoding: "utf8", maxBuffer: 1 << 28 });

/**
 * @param {string} target
 * @param {string} own
 * @param {typeof plainCargo} cargo Its flags for rustc can decide which crates are used.
 */
export function licenses(target, own, cargo = plainCargo) {
    const used = new Set(cargo("tree", "--package", own, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none").match(/^\S+ v\S+/gm));
    /** @type {{ packages: { name: string, version: string, license: string, source: string | null, manifest_path: string }[] }} */
    const { packages } = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", target));
    /** @type {Map<string, string[]>} */
    const byText = new Map();
    for (const { name, version, license, manifest_path } of packages.filter((it) => it.source && used.has(`${it.name} v${it.version}`))) {
        const all = readdirSync(dirname(manifest_path), { withFileTypes: true }).filter((it) => it.isFile() && /^(licen[cs]e|copying)/i.test(it.name)).map((it) => it.name);
        const files = all.some((it) => /mit/i.test(it)) ? all.filter((it) => !/apache/i.test(it)) : all;
        const text = files.map((it) => readFileSync(join(dirname(manifest_path), it), "utf8").trim()).join("\n\n");
        byText.set(text, [...(byText.get(text) ?? []), `${name} ${version} (${license})`]);
    }
    const parts = [...byText].map(([text, names]) => `${names.join("\n")}\n\n${text}\n`);
    return ["This part of langyard is built from these crates.\n", ...parts].join(`\n${"-".repeat(80)}\n\n`);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) process.stdout.write(licenses(process.argv[2], process.argv[3]));
