import { catalog, Compilation, detectLanguage, initSync, lastPanic, readProjects } from "../../wasm/shaderlens";
import { isRefusal, panicMessage } from "./crash";
import type { FromWorker, Position, ToWorker } from "./protocol";

const compilations = new Map<number, Compilation>();
let running: Position | undefined;
let progress: MessagePort | undefined;

const send = (message: FromWorker): void => postMessage(message);

/** Fused passes take turns for each function. This reports each step once, so that the last report is the furthest. */
function progressReporter(): (pass: string, step: number) => void {
  let furthest = -1;
  return (pass, step) => {
    running = { pass, step };
    if (step > furthest) progress?.postMessage(running);
    furthest = Math.max(furthest, step);
  };
}

const SHARE_INTERVAL_MS = 200;

function shareReporter(): (share: number) => void {
  let sentAt = performance.now();
  return (share) => {
    if (performance.now() - sentAt < SHARE_INTERVAL_MS) return;
    sentAt = performance.now();
    send({ kind: "share", share });
  };
}

function perform(task: Exclude<ToWorker, { kind: "free" | "progress" }>): unknown {
  switch (task.kind) {
    case "load":
      return void initSync({ module: task.module });
    case "catalog":
      return catalog();
    case "detect":
      return detectLanguage(task.file);
    case "projects":
      return readProjects(task.files);
    case "call": {
      if (task.request) compilations.set(task.id, new Compilation(task.request, progressReporter()));
      running = undefined;
      const compilation = compilations.get(task.id) as Compilation;
      const reporter = task.method === "sanitize" || task.method === "profile" ? [shareReporter()] : [];
      return (compilation[task.method] as (...args: unknown[]) => unknown)(...task.args, ...reporter);
    }
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data.kind === "progress") {
    progress = data.port;
    return;
  }
  if (data.kind === "free") {
    compilations.get(data.id)?.free();
    compilations.delete(data.id);
    return;
  }
  try {
    running = undefined;
    send({ kind: "done", value: perform(data) });
  } catch (error) {
    if (typeof error === "number") send({ kind: "missed", part: error });
    else if (isRefusal(error)) send({ kind: "refused", message: error.message });
    else send({ kind: "panicked", message: panicMessage(error, lastPanic), position: running });
  }
});
