// Tells the service worker of a built site which files it is made of.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const WORKER = "service-worker.js";

/** Any change to the site changes the worker's first line, which is how browsers notice a release. */
export function stampRelease(site: string): void {
  const files = readdirSync(site, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== WORKER)
    .map((entry) => path.relative(site, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/"))
    .sort();
  const hash = files.reduce(
    (sum, file) => sum.update(file).update(readFileSync(path.join(site, file))),
    createHash("sha256"),
  );
  const release = { id: hash.digest("hex").slice(0, 16), files };
  const code = readFileSync(path.join(site, WORKER), "utf8").replace(/^const RELEASE = .*\n/, "");
  writeFileSync(path.join(site, WORKER), `const RELEASE = ${JSON.stringify(release)};\n${code}`);
}
