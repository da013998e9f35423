import { installedUrl } from "./installed-url";

const loaders = new Map<string, string>();

/** Starts a module worker. A worker's own script must share the page's origin, so one from a CDN is imported by a blob. */
export function startWorker(url: string | URL): Worker {
  const { href, origin } = new URL(installedUrl(url), document.baseURI);
  if (origin === location.origin) return new Worker(href, { type: "module" });
  const loader =
    loaders.get(href) ??
    URL.createObjectURL(new Blob([`import ${JSON.stringify(href)};`], { type: "text/javascript" }));
  loaders.set(href, loader);
  return new Worker(loader, { type: "module" });
}
