// `import text from "./script.ts?bundle"` gives a script with all that it imports, as the global `shaderlens`.

import { build, type Plugin, type Rolldown } from "vite";

const SUFFIX = "?bundle";

export const bundleImports: Plugin = {
  name: "bundle-imports",
  enforce: "pre",
  async load(id) {
    if (!id.endsWith(SUFFIX)) return null;
    const [built] = (await build({
      configFile: false,
      logLevel: "warn",
      build: {
        write: false,
        minify: false,
        target: "es2023",
        lib: { entry: id.slice(0, -SUFFIX.length), name: "shaderlens", formats: ["iife"] },
      },
    })) as Rolldown.RolldownOutput[];
    const script = built?.output[0];
    for (const file of script?.moduleIds ?? []) if (!file.startsWith("\0")) this.addWatchFile(file);
    // The bundler's markers name the files that the parts came from.
    return `export default ${JSON.stringify(script?.code.replace(/^\s*\/\/#(end)?region.*\n/gm, ""))};`;
  },
};
