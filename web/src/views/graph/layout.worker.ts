// Runs Graphviz, which can take seconds, away from the page.

import { instance } from "@viz-js/viz";

export type LayoutReply = { svg: string } | { error: string };

const graphviz = instance();

async function draw(dot: string): Promise<LayoutReply> {
  try {
    return { svg: (await graphviz).renderString(dot, { format: "svg" }) };
  } catch (error) {
    return { error: String(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<string>) => void draw(data).then((reply) => postMessage(reply)));
