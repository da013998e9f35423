import type { Summary } from "../../wasm/shaderlens.js";

/** What a widget tells its page. All of them bubble, also out of shadow roots. */
export interface ShaderLensEventMap {
  /** A compilation has finished, well or not. */
  "shaderlens-compile": CustomEvent<Summary>;
  /** Another step is shown. */
  "shaderlens-step": CustomEvent<{ step: number; pass: string }>;
  /** The reader has changed the source. */
  "shaderlens-edit": CustomEvent<{ source: string }>;
  /** The widget could not load, has a bad attribute, or its compiler crashed. A bad shader is not one of these. */
  "shaderlens-error": CustomEvent<{ message: string }>;
}

export type Emit = <Type extends keyof ShaderLensEventMap>(
  type: Type,
  detail: ShaderLensEventMap[Type]["detail"],
) => void;

declare global {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- This merges into the DOM's own interface.
  interface GlobalEventHandlersEventMap extends ShaderLensEventMap {}
}
