import type { Catalog, Compilation, InputFile, Language, ReadProject, Request, Summary } from "../../wasm/shaderlens";
import { Connection, type Listeners, MissingPart } from "./connection";
import { CompilerCrash, messageOf } from "./crash";
import type { Method, Task } from "./protocol";
import { addPart } from "./shared-wasm";

export interface Waits {
  /** A job that shows no progress for this long counts as hung. */
  patienceMs: number;
  /** An abandoned job gets this long to end before the worker is replaced, or as long as compiling again would take. */
  graceMs: number;
}

export interface CompileOptions extends Listeners {
  signal?: AbortSignal | undefined;
}

/** A compilation that lives in the worker. If the worker is replaced, the next call makes it again. */
export interface RemoteCompilation {
  readonly request: Request;
  readonly summary: Summary;
  call<M extends Method>(
    method: M,
    args: Parameters<Compilation[M]>,
    options?: CompileOptions,
  ): Promise<ReturnType<Compilation[M]>>;
  /** Frees it in the worker. Calls that are left are aborted. */
  dispose(): void;
}

interface Job {
  task: Task;
  signal: AbortSignal;
  listeners: Listeners;
  resolve: (value: unknown) => void;
  reject: (reason: unknown) => void;
}

/** After an edit every panel asks at once. The IR is what the user is watching, and is quick to make, so it goes first. */
const showsIr = ({ task }: Job): boolean => task.kind === "call" && ["listing", "diff"].includes(task.method);

/** Queues jobs for one worker, which starts with the first job and is replaced whenever it crashes or is held up. */
export class Client {
  private readonly queue = new Set<Job>();
  private readonly life = new AbortController();
  private readonly waits: Waits;
  private connection: Connection | undefined;
  private isWorking = false;
  private nextId = 0;
  private compileMs = 0;
  private knownCatalog: Catalog | undefined;

  constructor(waits: Partial<Waits> = {}) {
    this.waits = { patienceMs: 30_000, graceMs: 200, ...waits };
  }

  async compile(request: Request, options: CompileOptions = {}): Promise<RemoteCompilation> {
    const [id, life] = [this.nextId++, new AbortController()];
    const call = <T>(method: Method, args: unknown[], { signal, ...listeners }: CompileOptions = {}): Promise<T> =>
      this.enqueue({ kind: "call", id, request, method, args }, [life.signal, signal], listeners);
    const dispose = (): void => {
      life.abort();
      this.connection?.free(id);
    };
    try {
      const summary = await call<Summary>("summary", [], options);
      this.compileMs = summary.steps.reduce((sum, { millis }) => sum + millis, 0);
      return { request, summary, call, dispose };
    } catch (error) {
      dispose();
      throw error;
    }
  }

  async catalog(): Promise<Catalog> {
    return (this.knownCatalog ??= await this.enqueue<Catalog>({ kind: "catalog" }));
  }

  detectLanguage(name: string, text: string): Promise<Language> {
    return this.enqueue({ kind: "detect", file: { name, text } });
  }

  readProjects(files: InputFile[]): Promise<ReadProject[]> {
    return this.enqueue({ kind: "projects", files });
  }

  dispose(): void {
    this.life.abort();
    this.connection?.close();
  }

  private async enqueue<T>(task: Task, given: (AbortSignal | undefined)[] = [], listeners: Listeners = {}): Promise<T> {
    const signals = [this.life.signal, ...given].filter((signal) => signal !== undefined);
    for (const signal of signals) signal.throwIfAborted();
    const [stop, settled] = [new AbortController(), new AbortController()];
    const answer = new Promise((resolve, reject) => {
      const job: Job = { task, signal: stop.signal, listeners, resolve, reject };
      const abort = (): void => {
        this.queue.delete(job);
        stop.abort();
        job.reject(stop.signal.reason);
      };
      for (const signal of signals) signal.addEventListener("abort", abort, { signal: settled.signal });
      this.queue.add(job);
    });
    if (!this.isWorking) void this.work();
    return answer.finally(() => settled.abort()) as Promise<T>;
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    while (this.queue.size > 0) {
      if (!this.connection || this.connection.closed) this.connection = new Connection(this.waits.patienceMs);
      try {
        // Even a settled promise would let the page render before the worker has its job.
        if (!this.connection.isReady) await this.connection.ready;
      } catch (error) {
        for (const job of this.queue) job.reject(error);
        this.queue.clear();
      }
      const waiting = [...this.queue];
      const job = waiting.find(showsIr) ?? waiting[0];
      if (job && !this.connection.closed) await this.run(job, this.connection);
    }
    this.isWorking = false;
  }

  private async run(job: Job, connection: Connection): Promise<void> {
    this.queue.delete(job);
    let grace: ReturnType<typeof setTimeout> | undefined;
    const graceMs = Math.max(this.waits.graceMs, this.compileMs);
    const abandon = (): void => void (grace = setTimeout(() => connection.close(), graceMs));
    job.signal.addEventListener("abort", abandon);
    await connection.run(job.task, job.listeners).then(job.resolve, (error: unknown) => {
      if (error instanceof MissingPart) void this.runWith(error.part, job);
      else job.reject(error);
    });
    job.signal.removeEventListener("abort", abandon);
    clearTimeout(grace);
  }

  /** Other jobs go on while the part arrives. If their worker is from before it, this job misses it once more. */
  private async runWith(part: number, job: Job): Promise<void> {
    try {
      await addPart(part);
    } catch (error) {
      return job.reject(new CompilerCrash("load", `A part of the compiler could not be loaded: ${messageOf(error)}`));
    }
    if (job.signal.aborted) return;
    this.queue.add(job);
    if (!this.isWorking) void this.work();
  }
}
