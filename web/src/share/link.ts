// Writing share links. The widget needs only this half, so reading them is in `read.ts`.

import { type Snapshot, toBase64, toJson, VERSION } from "./snapshot";

export const MOST_LINK_LENGTH = 256 * 1024;
export const MOST_UNPACKED_BYTES = 8 * 1024 * 1024;

/** The URL fragment, with its `#`, that opens a snapshot in the playground. Throws if it is past the limit. */
export async function linkFragment(snapshot: Snapshot): Promise<string> {
  const json = new Blob([toJson(snapshot)]);
  if (json.size <= MOST_UNPACKED_BYTES) {
    // Unlike raw deflate, this has a checksum, which tells a damaged link from a different shader.
    const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
    const fragment = `#v${VERSION}.${toBase64(new Uint8Array(packed))}`;
    if (fragment.length <= MOST_LINK_LENGTH) return fragment;
  }
  throw new Error(`This shader is too big for a link, which holds ${MOST_LINK_LENGTH / 1024} KiB after compression.`);
}
