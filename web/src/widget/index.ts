// widget.js: defines <shader-lens>. Everything heavy is imported when a widget nears the viewport.

import { ShaderLensElement } from "./element.js";
import { convertFences } from "./fences.js";

export type { ShaderLensEventMap } from "./events.js";
export { convertFences, ShaderLensElement };

declare global {
  interface HTMLElementTagNameMap {
    "shader-lens": ShaderLensElement;
  }
}

// Each pasted snippet brings the script again.
if (!customElements.get("shader-lens")) customElements.define("shader-lens", ShaderLensElement);

const { fences, ...attributes } = Object.fromEntries(new URL(import.meta.url).searchParams);
if (fences !== undefined) convertFences(document, attributes);
