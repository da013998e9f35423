import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import sirv from "sirv";
import { afterFile } from "./cleanup";
import { ROOT } from "./cli";

/** The built site. */
export const SITE = path.join(ROOT, "web/dist");

// Nothing may depend on being served from the root of a host.
const BASE = "/some/sub/path/";

export interface Site {
  /** Ends with a slash. */
  url: string;
  /** The paths asked for so far, relative to `url`. */
  requests: string[];
  /** HTML and JavaScript served ahead of the folder, by relative path. Tests may change it at any time. */
  files: Record<string, string>;
  close(): Promise<void>;
}

/** Serves a folder on a loopback origin of its own, under a sub-path, until the test file ends. */
export async function serve(folder: string | null = SITE, headers: Record<string, string> = {}): Promise<Site> {
  const serveFolder = folder === null ? undefined : sirv(folder, { dev: true });
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", site.url);
    if (!pathname.startsWith(BASE)) return void response.writeHead(pathname === "/favicon.ico" ? 204 : 404).end();
    const relative = pathname.slice(BASE.length);
    site.requests.push(relative);
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    const text = site.files[relative];
    if (text !== undefined) {
      const type = relative.endsWith(".js") ? "text/javascript" : "text/html";
      return void response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(text);
    }
    if (!serveFolder) return void response.writeHead(404).end();
    request.url = `/${relative}`;
    serveFolder(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site: Site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${BASE}`,
    requests: [],
    files: {},
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  afterFile(() => site.close());
  return site;
}
