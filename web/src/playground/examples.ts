// The gallery. The texts are in web/examples.

import type { Feed, Options, ProjectPass } from "../client";
import type { Snapshot } from "../share/snapshot";
import { UNNAMED } from "./state/project";

export interface Example {
  idea: string;
  tag: string;
  snapshot: Snapshot;
}

const TEXTS = import.meta.glob<string>("../../examples/*", { query: "?raw", import: "default", eager: true });

function textOf(file: string): string {
  const text = TEXTS[`../../examples/${file}`];
  if (text === undefined) throw new Error(`web/examples has no ${file}`);
  return text;
}

const file = (name: string) => ({ name, text: textOf(name) });

/** One text, unnamed so that whatever it is edited into has its language detected. */
const single = (name: string, options: Options = {}): Snapshot["request"] => ({
  inputs: [{ name: UNNAMED, text: textOf(name) }],
  options,
});

const FROM_BUFFER: Feed = {
  texture: "iChannel0",
  kind: "buffer",
  source: "buffer-a",
  filter: "linear",
  wrap: "repeat",
  vflip: true,
  srgb: false,
};

const FEEDBACK: ProjectPass[] = [
  {
    name: "buffer-a",
    role: "buffer",
    files: ["coral-buffer-a.glsl"],
    feeds: [FROM_BUFFER],
    target: { name: "buffer-a", size: [{ share: 1 }, { share: 1 }], float: true, persistent: true },
  },
  { name: "image", role: "image", files: ["coral-image.glsl"], feeds: [FROM_BUFFER] },
];

export const OPENING_EXAMPLE: Example = {
  idea: "A Shadertoy shader as pasted, ported and optimised.",
  tag: "Shadertoy",
  snapshot: { title: "Sunset", request: single("sunset.glsl") },
};

export const EXAMPLES: Example[] = [
  OPENING_EXAMPLE,
  {
    idea: "WGSL that keeps your names, comments and loops.",
    tag: "port",
    snapshot: { title: "A port you can maintain", request: single("port.glsl", { passes: "port" }) },
  },
  {
    idea: "Click code that was optimised away to learn which pass took it.",
    tag: "Follow a value",
    snapshot: { title: "Where did it go?", request: single("dead-code.glsl") },
  },
  {
    idea: "Equal expressions merge into one node of the graph.",
    tag: "Graph",
    snapshot: { title: "Computed once", request: single("repeats.glsl"), panel: "graph" },
  },
  {
    idea: "Inlining and unrolling turn a blur's weights into constants.",
    tag: "Textures",
    snapshot: { title: "A loop unrolled", request: single("blur.glsl", { passes: "fast" }) },
  },
  {
    idea: "What algebra can do once results need not match bit for bit.",
    tag: "fast",
    snapshot: { title: "Exact or fast", request: single("algebra.glsl", { passes: "fast" }) },
  },
  {
    idea: "The sanitizer says where a NaN is born, and paints its pixels.",
    tag: "Sanitizer",
    snapshot: { title: "Find the NaN", request: single("nan.glsl") },
  },
  {
    idea: "What a ray marcher executes, by line and by pixel.",
    tag: "Profiler",
    snapshot: { title: "What a line costs", request: single("march.glsl"), picture: "cost" },
  },
  {
    idea: "Follow one ray forwards and backwards, with its variables.",
    tag: "Debugger",
    snapshot: {
      title: "Step through a pixel",
      request: single("march.glsl"),
      step: 0,
      panel: "ir",
      picture: "debugger",
      debugger: { invocation: [256, 120, 0] },
    },
  },
  {
    idea: "The sum is right here, and wrong on some GPUs. The sanitizer says why.",
    tag: "Sanitizer",
    snapshot: {
      title: "A missing barrier",
      request: single("race.wgsl"),
      preview: { buffers: { numbers: { text: "ramp" } } },
    },
  },
  {
    idea: "Reaction and diffusion in a buffer that reads its own last frame.",
    tag: "Project",
    snapshot: {
      title: "A simulation",
      request: { inputs: [file("coral-image.glsl"), file("coral-buffer-a.glsl")] },
      projectPasses: FEEDBACK,
    },
  },
  {
    idea: "A three.js material on a torus. Drag it to turn the camera.",
    tag: "Mesh",
    snapshot: {
      title: "A lit mesh",
      request: { inputs: [file("lit.vert"), file("lit.frag")], options: { passes: "port" } },
      preview: { mesh: "torus" },
    },
  },
  {
    idea: "Write your own rewrites, and let the check catch a wrong one.",
    tag: "Rules",
    snapshot: { title: "A wrong rule", request: single("wrong-rule.glsl", { rules: textOf("wrong-rule.rules") }) },
  },
  {
    idea: "A vertex and a fragment shader linked into one module.",
    tag: "WebGL 1",
    snapshot: {
      title: "A WebGL pair",
      request: { inputs: [file("pair.vert"), file("pair.frag")], options: { passes: "port" } },
    },
  },
  {
    idea: "A shader in pieces, as an engine would hand it over.",
    tag: "Options",
    snapshot: {
      title: "Includes, defines and a prelude",
      request: {
        ...single("project.glsl", { passes: "port", defines: { PETALS: "5" }, prelude: textOf("prelude.glsl") }),
        files: [file("palette.glsl")],
      },
    },
  },
  {
    idea: "The other way round, with controls made from the uniforms.",
    tag: "WGSL",
    snapshot: { title: "WGSL to GLSL", request: single("julia.wgsl", { passes: "port" }), format: "glsl" },
  },
  {
    idea: "A prefix sum with barriers, run by the interpreter.",
    tag: "WGSL",
    snapshot: { title: "A compute shader", request: single("prefix-sum.wgsl") },
  },
  {
    idea: "A small trained sine network, compiled into matrix arithmetic.",
    tag: "NNEF",
    snapshot: { title: "A network as a shader", request: single("network.nnef") },
  },
  {
    idea: "Flattened to straight-line arithmetic for a tensor runtime.",
    tag: "NNEF",
    snapshot: { title: "A shader as a graph", request: single("repeats.glsl"), format: "nnef" },
  },
];
