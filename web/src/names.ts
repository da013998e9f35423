// The values of the compiler's options, with the names that the user reads.

import type {
  Channel,
  DepthRange,
  Dialect,
  FeedKind,
  Filter,
  Format,
  Language,
  Origin,
  Role,
  Stage,
  Wrap,
} from "./client";

export const LANGUAGES: Record<Language, string> = {
  shadertoy: "Shadertoy",
  glsl: "GLSL",
  wgsl: "WGSL",
  spirv: "SPIR-V",
  nnef: "NNEF",
  onnx: "ONNX",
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
  onnx: "ONNX",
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

export const ROLES: Record<Role, string> = {
  image: "The picture",
  buffer: "A texture",
  cubemap: "A cube map",
  sound: "A sound",
};

/** What a channel can hold that no pass draws. */
export const MEDIA_KINDS: Partial<Record<FeedKind, string>> = {
  keyboard: "Keyboard",
  texture: "Texture",
  cubemap: "Cube map",
  volume: "Volume",
  video: "Video",
  webcam: "Webcam",
  music: "Music",
};

export const FILTERS: Record<Filter, string> = { nearest: "Nearest", linear: "Linear", mipmap: "Mipmap" };

export const WRAPS: Record<Wrap, string> = { clamp: "Clamp", repeat: "Repeat" };

/** `Buffer A` for the pass `buffer-a`. */
export function tabName(pass: string): string {
  return pass.replace("-", " ").replace(/\b\w/g, (letter) => letter.toUpperCase());
}
