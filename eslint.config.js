// Lint rules for all JavaScript and TypeScript. Generated files are those that git ignores.
import js from "@eslint/js";
import { defineConfig, includeIgnoreFile } from "eslint/config";
import globals from "globals";
import { fileURLToPath } from "node:url";
import typescript from "typescript-eslint";

export default defineConfig(
  includeIgnoreFile(fileURLToPath(new URL(".gitignore", import.meta.url))),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    // Tests and benchmarks hold functions that run in a page, beside those that run in Node.
    languageOptions: { globals: { ...globals.browser, ...globals.nodeBuiltin, ...globals.webextensions } },
    rules: {
      eqeqeq: ["error", "smart"],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
);
