import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["target", "dist", "web/dist", "web/wasm"]), js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: {
    parserOptions: { project: ["tsconfig.json", "tests/tsconfig.json"], tsconfigRootDir: import.meta.dirname },
  },
  rules: {
    eqeqeq: ["error", "smart"],
    "@typescript-eslint/explicit-module-boundary-types": "error",
  },
});
