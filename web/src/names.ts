// The values of the compiler's options, with the names that the user reads.

import type { Channel, DepthRange, Dialect, Format, Language, Origin, Stage } from "./client";

export const LANGUAGES: Record<Language, string> = {
  shadertoy: "Shadertoy",
  glsl: "GLSL",
  wgsl: "WGSL",
  spirv: "SPIR-V",
  nnef: "NNEF",
  ir: "IR text",
  json: "JSON graph",
};

export const FORMATS: Record<Format, string> = {
  wgsl: "WGSL",
  glsl: "GLSL",
  spirv: "SPIR-V",
  hlsl: "HLSL",
  msl: "MSL",
  ir: "IR text",
  json: "JSON graph",
  dot: "DOT",
  nnef: "NNEF",
  "nnef-tract": "NNEF for tract",
  reflection: "Reflection",
};

export const DIALECTS: Record<Dialect, string> = {
  es100: "ES 1.00 (WebGL 1)",
  es300: "ES 3.00 (WebGL 2)",
  es310: "ES 3.10",
  desktop: "Desktop OpenGL",
  vulkan: "Vulkan",
};

export const STAGES: Record<Stage, string> = { vertex: "Vertex", fragment: "Fragment", compute: "Compute" };

export const CHANNELS: Record<Channel, string> = { "2d": "Image", cube: "Cube map", "3d": "Volume" };

export const ORIGINS: Record<Origin, string> = {
  "bottom-left": "Bottom left (OpenGL)",
  "top-left": "Top left (WebGPU, Vulkan)",
};

export const DEPTH_RANGES: Record<DepthRange, string> = {
  "minus-one-to-one": "−1 to 1 (OpenGL)",
  "zero-to-one": "0 to 1 (WebGPU, Vulkan)",
};
