//! Stages that link, overrides, layouts and qualifiers in GLSL output. glslang judges each, and the interpreter runs it.

use std::process::Command;

use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{assert_colour, assert_has, compile, options, pixels, text};

/// Links stages, each with its file extension. For Vulkan GLSL, returns the SPIR-V that glslang makes of it, as text.
#[track_caller]
fn glslang(stages: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("glslangValidator");
    command.arg("-l").current_dir(&folder);
    if stages[0].1.starts_with("#version 450") {
        command.args(["-V", "-H", "--target-env", "vulkan1.2"]);
    }
    for (stage, glsl) in stages {
        std::fs::write(folder.path().join(format!("shader.{stage}")), glsl).unwrap();
        command.arg(format!("shader.{stage}"));
    }
    let linked = command.output().expect("scripts/setup --tests installs glslangValidator");
    let printed = String::from_utf8_lossy(&linked.stdout).into_owned();
    assert!(linked.status.success(), "{printed}\n{stages:#?}");
    printed
}

fn glsl(name: &str, source: &str, passes: &str) -> String {
    text(&compile(name, source, passes), Format::Glsl)
}

fn stage(source: &str, entry: &str, passes: &str) -> String {
    let mut options = options(passes);
    options.entry = Some(entry.into());
    text(&Compiler::new(options).compile(&[Input::new("a.wgsl", source)]), Format::Glsl)
}

fn warnings(compilation: &Compilation, format: Format) -> String {
    compilation.render(&[compilation.diagnostics(), &compilation.output(format).unwrap().warnings].concat())
}

#[test]
fn stages_of_one_module_link_by_name() {
    let source = "struct V { @builtin(position) p: vec4f, @location(0) distance: vec2f, @location(1) tint: vec4f }
        @vertex fn vs(@location(0) tint: vec4f) -> V { return V(tint, tint.xy, tint); }
        @fragment fn fs(@location(1) color: vec4f, @location(0) tint: vec2f) -> @location(0) vec4f {
            return color * distance(tint, vec2f(1));
        }";
    for passes in ["port", "opt", "min"] {
        let (vertex, fragment) = (stage(source, "vs", passes), stage(source, "fs", passes));
        glslang(&[("vert", &vertex), ("frag", &fragment)]);
        // The GLSL reader links a pair by name, as WebGL does.
        let pair = [Input::new("a.vert", vertex), Input::new("a.frag", fragment)];
        Compiler::new(options("none")).compile(&pair).module().unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn stages_of_one_module_are_in_one_version() {
    let source = "@group(0) @binding(0) var<storage> points: array<vec4f>;
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return points[i]; }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let vertex = stage(source, "vs", "opt");
    for fragment in [stage(source, "fs", "opt"), glsl("a.wgsl", source, "opt")] {
        assert_eq!(vertex.lines().next(), fragment.lines().next());
        glslang(&[("vert", &vertex), ("frag", &fragment)]);
    }
}

#[test]
fn no_value_is_made_up_for_an_override() {
    let source = "override gain: f32; @fragment fn main() -> @location(0) vec4f { return vec4f(gain); }";
    assert_has(&compile("a.wgsl", source, "port").output(Format::Glsl).unwrap_err().to_string(), &["`gain`", "--set"]);
    let mut options = options("port");
    options.set.insert("gain".into(), "0.25".into());
    let fixed = text(&Compiler::new(options).compile(&[Input::new("a.wgsl", source)]), Format::Glsl);
    assert_eq!(pixels(&compile("a.frag", &fixed, "none"))[0], 0.25);
}

#[test]
fn overrides_are_computed_from_floats_and_with_functions() {
    let source = "override scale = 1.5; override taps = i32(scale * 2.0); override last = taps - 1;
        override count = 4; override least = min(count, 1); var<private> rest = scale % 1.0 + 0.5;
        @fragment fn main() -> @location(0) vec4f { return vec4f(vec3f(vec3(least, last, taps)) / 4.0, rest); }";
    assert_colour("a.wgsl", source, [0.25, 0.5, 0.75, 1.0]);
    glslang(&[("frag", &glsl("a.wgsl", source, "port"))]);
}

#[test]
fn a_workgroup_has_the_size_that_its_override_computes() {
    let kernel = "@compute @workgroup_size(width) fn main() {}";
    let output = glsl("a.wgsl", &format!("const ROWS = 2; override width = ROWS * 4; {kernel}"), "port");
    assert_has(&output, &["local_size_x = 8,"]);
    glslang(&[("comp", &output)]);
    let derived = compile("a.wgsl", &format!("override rows = 2; override width = rows * 4; {kernel}"), "port");
    assert_has(&derived.output(Format::Glsl).unwrap_err().to_string(), &["workgroup size"]);
}

#[test]
fn a_vertex_input_may_be_an_array() {
    let source =
        "#version 450\nlayout(location = 0) in vec4 corner[2]; void main() { gl_Position = corner[0] + corner[1]; }";
    glslang(&[("vert", &glsl("a.vert", source, "opt"))]);
}

#[test]
fn matrices_in_inner_structs_stay_row_major() {
    let source = "slir 1
        struct Inner { m: mat2x3f [row_major] }
        struct Block { inner: Inner\n after: f32 }
        uniform @block: Block [group = 0, binding = 0, layout = std140]
        fragment fn @main() -> vec4f [location = 0] {
          return vec4f(load(access(access(access(@block, 0), 0), 1)), load(access(@block, 1)))
        }";
    let output = glsl("a.slir", source, "port");
    // Three rows of 16 bytes, where two columns would take 32.
    let vulkan = output.replace("300 es", "450").replace("(std140)", "(std140, binding = 0)");
    assert_has(&glslang(&[("frag", &vulkan)]), &["RowMajor", "Offset 48"]);
    glslang(&[("frag", &output)]);
}

#[test]
fn webgl_reads_depth_without_comparing() {
    let source = "@group(0) @binding(0) var depth: texture_depth_2d; @group(0) @binding(1) var nearest: sampler;
        @group(0) @binding(2) var shadow: texture_depth_2d; @group(0) @binding(3) var less: sampler_comparison;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(textureSample(depth, nearest, uv), textureLoad(depth, vec2(0), 0), LIT, 1);
        }";
    for lit in ["0", "textureSampleCompare(shadow, less, uv, 0.5)"] {
        let output = glsl("a.wgsl", &source.replace("LIT", lit), "opt");
        assert!(output.starts_with("#version 300 es"), "{output}");
        glslang(&[("frag", &output)]);
    }
}

const TWO_SUM: &str = "#version 450
    layout(location = 0) out vec4 c;
    void main() {
        vec2 p = vec2(1e8, 1.0) * step(0.0, gl_FragCoord.x);
        precise float s = p.x + p.y;
        precise float lost = p.y - (s - p.x);
        c = vec4(lost, 0, 0, 1);
    }";

#[test]
fn precise_arithmetic_is_left_alone_and_stays_precise() {
    for passes in ["port", "opt", "fast", "min"] {
        let compilation = compile("a.frag", TWO_SUM, passes);
        assert_eq!(pixels(&compilation)[0], 1.0, "under `{passes}`");
        let spirv = glslang(&[("frag", &text(&compilation, Format::Glsl))]);
        assert!(spirv.matches("NoContraction").count() >= 3, "under `{passes}`:\n{spirv}");
        assert_eq!(warnings(&compilation, Format::Glsl), "");
        assert_has(&warnings(&compilation, Format::Wgsl), &["WGSL has no `precise`"]);
    }
}

#[test]
fn a_precise_output_guards_what_is_stored_in_it() {
    let source =
        "#version 450\nlayout(location = 0) in vec4 a; precise gl_Position; void main() { gl_Position = a * a + a; }";
    for passes in ["port", "min"] {
        assert_eq!(glslang(&[("vert", &glsl("a.vert", source, passes))]).matches("NoContraction").count(), 2);
    }
}

const HANDSHAKE: &str = "#version 450
    layout(binding = 0) coherent volatile buffer X { uint flag; uint data; uint seen; };
    layout(binding = 1, r32f) coherent uniform image2D image;
    layout(local_size_x = 4) in;
    void main() {
        data = 7u;
        memoryBarrierBuffer();
        atomicExchange(flag, 1u);
        imageStore(image, ivec2(0), imageLoad(image, ivec2(1)));
        seen = data + data;
    }";

#[test]
fn memory_qualifiers_and_fences_are_kept_by_glsl_and_dropped_aloud_by_wgsl() {
    for passes in ["port", "opt"] {
        let compilation = compile("a.comp", HANDSHAKE, passes);
        let output = text(&compilation, Format::Glsl);
        let spirv = glslang(&[("comp", &output)]);
        assert_has(&spirv, &["Coherent", "Volatile", "MemoryBarrier", "(image) Coherent", "(X) Block"]);
        assert_eq!(output.matches("data").count(), 4, "a declaration, a write and both reads:\n{output}");
        assert_eq!(warnings(&compilation, Format::Glsl), "");
        assert_has(&warnings(&compilation, Format::Wgsl), &["`coherent` or `volatile`", "fence is dropped"]);
    }
}

#[test]
fn a_fence_is_dropped_aloud_unless_a_barrier_does_its_work() {
    for format in [Format::Wgsl, Format::Msl] {
        let warns = |body: &str| {
            let source = format!("#version 450\nlayout(binding = 0) buffer B {{ uint n; }}; void main() {{ {body} }}");
            warnings(&compile("a.comp", &source, "port"), format).contains("fence is dropped")
        };
        assert!(!warns("n++; memoryBarrierBuffer(); barrier(); n++;"));
        assert!(!warns("n++; barrier(); memoryBarrierBuffer(); n++;"));
        assert!(warns("barrier(); n++; memoryBarrierBuffer(); n++;"));
    }
}

const MIXED: &str = "#version 300 es
    precision mediump float;
    uniform float gain;
    in vec2 uv;
    out vec4 colour;
    void main() { lowp float shade = uv.x * uv.y; highp float wide = gain; colour = vec4(shade, wide * 9e4, uv); }";

/// The precision at which glslang does the last multiplication of two scalars.
fn precision_of_product(glsl: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.frag"), glsl).unwrap();
    let tree = Command::new("glslangValidator").args(["-i", "a.frag"]).current_dir(&folder).output().unwrap();
    let tree = String::from_utf8_lossy(&tree.stdout).into_owned();
    assert!(!tree.contains("ERROR"), "{tree}\n{glsl}");
    tree.lines().rfind(|line| line.contains("multiply")).unwrap().split("temp").nth(1).unwrap().to_owned()
}

#[test]
fn precisions_are_kept_and_never_lowered() {
    assert_has(&glsl("a.frag", MIXED, "port"), &["precision mediump float;", "lowp float shade", "highp float wide"]);
    for passes in ["port", "opt", "min"] {
        assert_eq!(precision_of_product(&glsl("a.frag", MIXED, passes)), precision_of_product(MIXED), "`{passes}`");
    }
    let plain = MIXED.replace("highp ", "").replace("lowp ", "");
    assert_has(&precision_of_product(&glsl("a.frag", &plain, "opt")), &["mediump"]);
}

#[test]
fn qualifiers_survive_ir_text_and_json() {
    for (name, source) in [("a.frag", TWO_SUM), ("a.comp", HANDSHAKE), ("a.frag", MIXED)] {
        let compilation = compile(name, source, "none");
        for (stored, format) in [("a.slir", Format::Ir), ("a.json", Format::Json)] {
            assert_eq!(glsl(stored, &text(&compilation, format), "none"), text(&compilation, Format::Glsl));
        }
    }
}

#[test]
fn point_size_and_early_tests_reach_glsl() {
    let vertex = "#version 450\nlayout(push_constant) uniform P { float size; }; void main() { gl_PointSize = size; }";
    assert_has(&glslang(&[("vert", &glsl("a.vert", vertex, "opt"))]), &["PointSize", "Store"]);
    let fragment = "#version 450\nlayout(early_fragment_tests) in; void main() {}";
    assert_has(&glslang(&[("frag", &glsl("a.frag", fragment, "opt"))]), &["EarlyFragmentTests"]);
}
