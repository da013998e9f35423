// What the site's compiler does without until it is needed.

/**
 * A part has the functions whose Rust names match, and all that only those call. A mistake here costs a download and
 * never a result: any function that is missing asks for its part. The first match counts.
 */
export const PARTS: Record<string, RegExp> = {
  command: /shaderlens::cli::|clap_|\bpng::|^runCommand/,
  graphs:
    /shaderlens::(?:(?:front|back|registry)::(?:nnef|onnx|graph|tensors)|tensor|passes::flatten)::|prost::|\btar::/,
  "spirv-reader": /shaderlens::front::spirv::|rspirv::/,
  "naga-writers": /shaderlens::back::naga::|\bnaga::(?:back|valid|proc::(?!keyword_set)|ir|arena|compact|common|span)/,
  "wgsl-reader": /shaderlens::front::wgsl::/,
  "ir-readers": /shaderlens::(?:front::json|back::json|text::read|text::graph)::/,
  "glsl-writer": /shaderlens::back::glsl::/,
  interpreter: /shaderlens::(?:eval(?!::assign)|checking|view::(?:debugger|execution|findings|invocation))::/,
};
