import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
    { ignores: ["target", "fuzz/target", "**/node_modules", "examples/javascript/query-parser"] },
    { ignores: ["bindings/js/wasm", "crates/playground/bundle", "editors/vscode/out", "editors/vscode/dist"] },
    js.configs.recommended,
    ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
    { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
