// Asking the compiler from a component.

import { effect } from "@preact/signals";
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

/**
 * The same for a question that depends only on signals, which it reads before its first `await`. It is asked as soon as
 * they change, so the worker answers while the page renders, and before any question that rendering leads to.
 */
export function useFirstAnswer<T>(lens: Lens, question: Question<T>): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useLayoutEffect(
    () =>
      effect(() => {
        const compilation = lens.result.value;
        return compilation && lens.ask((signal) => question(compilation, signal), setAnswer);
      }),
    [lens],
  );
  return lens.result.value && answer;
}
