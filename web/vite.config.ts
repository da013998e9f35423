import path from "node:path";
import { defineConfig } from "vite";

import { bundleImports } from "./bundle.ts";
import { stampRelease } from "./release.ts";
import { splitCompiler } from "./split/plugin.ts";

const here = (file: string): string => path.join(import.meta.dirname, file);

/** Scripts that others name, and so have no hash in their name. */
const SCRIPTS = { widget: here("src/widget/index.ts"), "service-worker": here("src/offline/service-worker.ts") };

export default defineConfig({
  base: "./",
  server: { host: "127.0.0.1" },
  resolve: { alias: [{ find: /^\.?\/widget\.js(?=\?|$)/, replacement: SCRIPTS.widget }] },
  worker: { format: "es" },
  plugins: [bundleImports, splitCompiler, { name: "stamp-release", writeBundle: ({ dir = "" }) => stampRelease(dir) }],
  build: {
    target: "es2023",
    // The first with `light-dark()`, whose fallback would not inherit a page's colour scheme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
    // The widget adds no <link> to its page, and their addresses would not survive a user's bundler.
    modulePreload: {
      polyfill: false,
      resolveDependencies: (_, files, { hostType }) => (hostType === "html" ? files : []),
    },
    rolldownOptions: {
      input: { index: here("index.html"), tour: here("tour.html"), ...SCRIPTS },
      preserveEntrySignatures: "allow-extension",
      output: { entryFileNames: ({ name }) => (name in SCRIPTS ? "[name].js" : "assets/[name]-[hash].js") },
    },
  },
});
