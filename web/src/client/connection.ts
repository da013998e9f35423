// One worker, from its start until it is closed or crashes.

import { CompilerCrash, messageOf } from "./crash";
import type { FromWorker, Position, Task, ToWorker } from "./protocol";
import { sharedWasm } from "./shared-wasm";
import { startWorker } from "./start-worker";
import workerUrl from "./worker?worker&url";

/** Progress waits in its port for this long. Taking in a task for each step would double a usual compilation's time. */
const QUIET_MS = 150;

export interface Listeners {
  /** Called once for each step of a compilation that takes a while. */
  onProgress?: ((pass: string, step: number) => void) | undefined;
  /** Called now and then with how far the sanitizer or the profiler is, from 0 to 1. */
  onShare?: ((share: number) => void) | undefined;
}

/** A job reached a function that has not been downloaded, which leaves its worker unfit for more. */
export class MissingPart extends Error {
  constructor(readonly part: number) {
    super("a part of the compiler is missing");
  }
}

export class Connection {
  readonly ready: Promise<unknown>;
  isReady = false;
  closed = false;

  private worker: Worker | undefined;
  private progress: MessagePort | undefined;
  private readonly held = new Set<number>();
  private pending: (Listeners & { resolve(value: unknown): void; reject(error: Error): void }) | undefined;
  private watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly patienceMs: number) {
    this.ready = this.start().catch((error: unknown) => {
      this.close();
      throw new CompilerCrash("load", `The compiler could not be loaded: ${messageOf(error)}`);
    });
  }

  /** Sends the request of a compilation only if this worker has not seen it. */
  async run(task: Task, listeners?: Listeners): Promise<unknown> {
    const isHeld = task.kind === "call" && this.held.has(task.id);
    const compiles = task.kind === "call" && !isHeld;
    const answer = this.exchange(isHeld ? { ...task, request: undefined } : task, listeners);
    const quiet = compiles ? setTimeout(() => this.followProgress(), QUIET_MS) : undefined;
    this.watch();
    try {
      const value = await answer;
      if (task.kind === "call") this.held.add(task.id);
      return value;
    } catch (error) {
      if (task.kind === "call" && !isHeld) this.free(task.id);
      throw error;
    } finally {
      clearTimeout(this.watchdog);
      clearTimeout(quiet);
      if (compiles) this.replaceProgress();
    }
  }

  free(id: number): void {
    this.held.delete(id);
    this.worker?.postMessage({ kind: "free", id } satisfies ToWorker);
  }

  close(reason = new Error("the worker was stopped")): void {
    this.closed = true;
    this.worker?.terminate();
    this.pending?.reject(reason);
  }

  private async start(): Promise<void> {
    const worker = (this.worker = startWorker(workerUrl));
    worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => this.receive(data));
    worker.addEventListener("error", ({ message }) =>
      this.close(new CompilerCrash("panic", message || "its worker did not start")),
    );
    this.replaceProgress();
    const module = await sharedWasm();
    if (this.closed) throw new Error("its worker did not start");
    await this.exchange({ kind: "load", module });
    this.isReady = true;
  }

  private exchange(message: ToWorker, listeners?: Listeners): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.pending = { ...listeners, resolve, reject };
      this.worker?.postMessage(message);
    });
  }

  /** Drops what waits in the last port. The next goes ahead of its job: in Firefox, a port is mute in its first task. */
  private replaceProgress(): void {
    if (this.progress) this.progress.onmessage = null;
    this.progress?.close();
    if (this.closed) return;
    const { port1, port2 } = new MessageChannel();
    this.progress = port1;
    this.worker?.postMessage({ kind: "progress", port: port2 } satisfies ToWorker, [port2]);
  }

  private followProgress(): void {
    if (!this.progress) return;
    this.progress.onmessage = ({ data }: MessageEvent<Position>) => {
      this.watch(data);
      this.pending?.onProgress?.(data.pass, data.step);
    };
  }

  private watch(position?: Position): void {
    clearTimeout(this.watchdog);
    const message = `The compiler gave no answer for ${this.patienceMs / 1000} seconds.`;
    this.watchdog = setTimeout(() => this.close(new CompilerCrash("hang", message, position)), this.patienceMs);
  }

  private receive(message: FromWorker): void {
    if (this.closed) return;
    switch (message.kind) {
      case "share":
        this.watch();
        return this.pending?.onShare?.(message.share);
      case "done":
        return this.pending?.resolve(message.value);
      case "refused":
        return this.pending?.reject(new Error(message.message));
      case "missed":
        return this.close(new MissingPart(message.part));
      case "panicked":
        return this.close(new CompilerCrash("panic", message.message, message.position));
    }
  }
}
