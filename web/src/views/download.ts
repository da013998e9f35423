// Handing files to the user.

import type { Output } from "../client";

/** Long enough for the browser to have started the download. */
const URL_LIFETIME_MS = 10_000;

export function download(fileName: string, content: string | Uint8Array): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME_MS);
}

/** Returns false if the format was refused. */
export function downloadOutput({ fileName, text, bytes }: Output): boolean {
  const content = bytes ?? text;
  if (content !== undefined) download(fileName, content);
  return content !== undefined;
}
