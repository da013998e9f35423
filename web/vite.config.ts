import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  server: { host: "127.0.0.1" },
  worker: { format: "es" },
  build: { target: "es2023", assetsInlineLimit: 0 },
});
