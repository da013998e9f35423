import type { Client, RemoteCompilation } from "../client";

/** The same compilation in another worker, so that typing never queues behind the interpreter. */
export class Twin {
  private made: { of: RemoteCompilation; compilation: Promise<RemoteCompilation>; stop: AbortController } | undefined;

  /** Without a client, a compilation is its own twin. */
  constructor(private readonly client: Client | undefined) {}

  of(original: RemoteCompilation): Promise<RemoteCompilation> {
    if (!this.client) return Promise.resolve(original);
    if (this.made?.of !== original) {
      this.keepOnly(undefined);
      const stop = new AbortController();
      this.made = { of: original, stop, compilation: this.client.compile(original.request, { signal: stop.signal }) };
    }
    return this.made.compilation;
  }

  keepOnly(original: RemoteCompilation | undefined): void {
    if (!this.made || this.made.of === original) return;
    this.made.stop.abort();
    this.made.compilation.then(
      (compilation) => compilation.dispose(),
      () => undefined,
    );
    this.made = undefined;
  }
}
