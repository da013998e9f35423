export { openPage, type TestPage } from "./browser";
export { cli, compile, ROOT } from "./cli";
export {
  bindingErrors,
  drawGlsl,
  drawWgsl,
  gpuFeatures,
  runCompute,
  shareThatDiffers,
  wgslErrors,
  wrapShadertoy,
} from "./gpu";
export type { ComputeJob, GlslDrawing, Resource, WgslDrawing } from "./gpu";
export { serve, SITE, type Site } from "./server";
