// Other people's WebGL shaders: drawn as they are, and in WebGPU with nothing but the reflection to bind them by.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { compile, drawGlsl, drawWgsl, shareThatDiffers, type GlslDrawing } from "../support";
import { picture } from "./data";
import { resourcesFor, type Reflection } from "./reflected";

interface Transition {
  name: string;
  glsl: string;
  defaultParams: Record<string, number | boolean | number[]>;
}

const TRANSITIONS = createRequire(import.meta.url)("gl-transitions") as Transition[];
const SIZE: [number, number] = [48, 32];

/** What a host of gl-transitions puts around one. The position is the same number in both APIs, as a varying is not. */
function wrap(glsl: string): string {
  return `precision highp float;
uniform sampler2D from, to;
uniform float progress, ratio;
vec4 getFromColor(vec2 uv) { return texture2D(from, uv); }
vec4 getToColor(vec2 uv) { return texture2D(to, uv); }
${glsl}
void main() { gl_FragColor = transition(gl_FragCoord.xy / vec2(${SIZE.join(", ")})); }`;
}

test.each(TRANSITIONS.map((transition, at) => ({ ...transition, passes: at % 2 ? "opt" : "port" })))(
  "$name draws the same under $passes",
  async ({ glsl, defaultParams, passes }) => {
    const source = wrap(glsl);
    const params = Object.entries(defaultParams).map(([name, value]) => [name, [value].flat().map(Number)] as const);
    const samplers = ["from", "to", ...Array.from(glsl.matchAll(/sampler2D (\w+);/g), ([, name]) => name!)];
    const drawing: GlslDrawing = {
      size: SIZE,
      uniforms: { ...Object.fromEntries(params), progress: 0.4, ratio: SIZE[0] / SIZE[1] },
      textures: Object.fromEntries(samplers.map((name, at) => [name, picture(2 * at)])),
    };
    const reflection = JSON.parse(compile(source, { passes, to: "reflection" })) as Reflection;
    const ported = await drawWgsl(compile(source, { passes }), {
      size: SIZE,
      resources: resourcesFor(reflection, drawing),
    });
    expect(shareThatDiffers(await drawGlsl(source, drawing), ported, 3 / 255)).toBeLessThanOrEqual(0.02);
  },
);
