// Asking the compiler from a component.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import type { RemoteCompilation } from "../client";
import type { Lens } from "./lens";

export type Question<T> = (compilation: RemoteCompilation, signal: AbortSignal) => Promise<T>;

export interface Answer<T> {
  value: T;
  /** False while the answer to a newer question is on its way. */
  fresh: boolean;
}

/** Asks about the last good result, again whenever it or `inputs` change. The old answer stays meanwhile, so nothing flickers. */
export function useAnswer<T>(lens: Lens, question: Question<T>, inputs: readonly unknown[]): Answer<T> | undefined {
  const compilation = lens.result.value;
  const asked = useMemo(() => ({}), [compilation, ...inputs]);
  const [answer, setAnswer] = useState<{ value: T; asked: object }>();
  // A plain effect would wait for the next frame before it asked.
  useLayoutEffect(() => {
    if (!compilation) return undefined;
    return lens.ask(
      (signal) => question(compilation, signal),
      (value) => {
        setAnswer({ value, asked });
      },
    );
  }, [asked]);
  return useMemo(
    () => compilation && answer && { value: answer.value, fresh: answer.asked === asked },
    [answer, asked],
  );
}
