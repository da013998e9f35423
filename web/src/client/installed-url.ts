/** Where the widget's and the API's relative addresses lead from Vite's folder of pre-bundled dependencies. */
const FROM_VITE_CACHE = /\/node_modules\/(?:\.vite\/deps|site\/assets)\//;

/** The dev servers of Vite 6 and 7 move the package's code and leave its wasm and workers where they were installed. */
export function installedUrl(url: string | URL): string {
  return String(url).replace(FROM_VITE_CACHE, "/node_modules/shaderlens/site/assets/");
}
