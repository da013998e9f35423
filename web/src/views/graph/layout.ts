import { startWorker } from "../../client";
import type { LayoutReply } from "./layout.worker";
import workerUrl from "./layout.worker?worker&url";

/** Turns DOT into SVG, one graph at a time. A layout that is no longer wanted is ended with its worker. */
export class GraphLayout {
  private worker: Worker | undefined;

  draw(dot: string, signal: AbortSignal): Promise<LayoutReply> {
    signal.throwIfAborted();
    const worker = (this.worker ??= startWorker(workerUrl));
    return new Promise((resolve) => {
      const abandon = (): void => {
        this.dispose();
        resolve({ error: "Graphviz could not be loaded." });
      };
      signal.addEventListener("abort", abandon);
      worker.onerror = abandon;
      worker.onmessage = ({ data }: MessageEvent<LayoutReply>) => {
        signal.removeEventListener("abort", abandon);
        resolve(data);
      };
      worker.postMessage(dot);
    });
  }

  dispose(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}
