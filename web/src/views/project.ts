// The passes of a project other than the one that is being looked at. Each is compiled again only when it changes.

import { computed, signal } from "@preact/signals";

import type { Client, ProjectPass, RemoteCompilation, Request } from "../client";
import { toJson } from "../share/snapshot";

/** What stands for the pass of a lone shader. */
export const LONE_PASS: ProjectPass = { name: "", files: [], feeds: [] };

/** The request for one pass, given one whose inputs are the files of all. */
export function requestFor(whole: Request, pass: ProjectPass | undefined): Request {
  return pass ? { ...whole, inputs: whole.inputs.filter(({ name }) => pass.files.includes(name)), pass } : whole;
}

/** Whether a text may be one of Shadertoy's exports. The compiler decides. */
export const mayBeExport = (text: string): boolean => /^\s*[{[]/.test(text) && text.includes('"renderpass"');

/** Whether an ISF header may ask for several passes. */
export const mayListPasses = ({ inputs }: Request): boolean => inputs.some(({ text }) => text?.includes('"PASSES"'));

interface Other {
  /** The request that it was last compiled from. */
  key: string;
  lastGood: RemoteCompilation | undefined;
  /** Whether that request has an error outside Common, which is reported with the pass that is being looked at. */
  hasOwnError: boolean;
}

export class Project {
  /** In the order in which they are drawn. A lone shader has none. */
  readonly passes = signal<ProjectPass[]>([]);
  readonly others = signal<ReadonlyMap<string, Other>>(new Map());
  /** The name of the one that is being looked at. */
  readonly current = signal<string>();
  readonly failed = computed(() =>
    [...this.others.value].flatMap(([name, { hasOwnError }]) =>
      hasOwnError && name !== this.current.value ? name : [],
    ),
  );

  private work: Promise<void> = Promise.resolve();
  private stop = new AbortController();

  constructor(private readonly client: Client) {}

  update(whole: Request, passes: ProjectPass[], current: string | undefined): void {
    this.stop.abort();
    this.stop = new AbortController();
    if (toJson(passes) !== toJson(this.passes.peek())) this.passes.value = passes;
    this.current.value = current;
    const others = passes.filter(({ name }) => name !== current);
    // What is kept of the current pass would be older than its edits.
    for (const name of this.others.peek().keys()) if (!others.some((pass) => pass.name === name)) this.set(name);
    this.work = this.compileEach(whole, others, this.stop.signal);
  }

  /** Waits until no pass is being compiled. */
  async settled(): Promise<void> {
    for (let awaited; awaited !== this.work;) await (awaited = this.work);
  }

  lastGood(name: string): RemoteCompilation | undefined {
    return this.others.peek().get(name)?.lastGood;
  }

  private async compileEach(whole: Request, passes: ProjectPass[], signal: AbortSignal): Promise<void> {
    for (const pass of passes) {
      const request = requestFor(whole, pass);
      const [key, old] = [toJson(request), this.others.peek().get(pass.name)];
      if (old?.key === key) continue;
      const made = await this.client.compile(request, { signal }).catch(() => undefined);
      if (signal.aborted) return made?.dispose();
      const { ok = false, diagnostics = [], files = [] } = made?.summary ?? {};
      const error = diagnostics.find(({ severity }) => severity === "error");
      const hasOwnError = !ok && files[error?.range?.file ?? -1]?.name !== "prelude";
      if (!ok) made?.dispose();
      this.set(pass.name, { key, hasOwnError, lastGood: ok ? made : old?.lastGood });
    }
  }

  private set(name: string, other?: Other): void {
    const others = new Map(this.others.peek());
    const old = others.get(name)?.lastGood;
    if (old !== other?.lastGood) old?.dispose();
    if (other) others.set(name, other);
    else others.delete(name);
    this.others.value = others;
  }
}
