//! The check follows a shader through the passes that change its interface, and into the output.

use shaderlens::eval::{Difference, Verdict};
use shaderlens::ir::{Build, Builtin, GlobalKind, Item, Layout};
use shaderlens::transform::{Context, InterfaceChange, Pass, Scope};
use shaderlens::{Compilation, Compiler, DepthRange, Format, Input, Options, Origin};

use crate::options;

const FAULT: &str = "planted";
const FORMATS: [Format; 3] = [Format::Wgsl, Format::Glsl, Format::Spirv];

/// A file's name and text.
type Shader = (&'static str, &'static str);

const FRAGMENT: Shader = (
    "a.frag",
    "#version 300 es
precision highp float;
uniform float weights[3];
uniform bool on;
layout(std140) uniform Block { float steps[2]; layout(row_major) mat2x3 frame; } block;
uniform sampler2D first;
uniform sampler2D second;
in mat2 basis;
in vec2 uv;
out vec3 colour;
void main() {
    float sum = dFdy(uv.x * uv.y) + 0.123456;
    for (int i = 0; i < 3; i++) {
        sum += weights[i] + block.steps[i & 1];
        if (uv.x < 0.3 * float(i)) break;
        sum *= 0.5;
    }
    colour = block.frame * (basis * uv) + texture(first, uv).rgb - texture(second, uv).bgr;
    if (on) colour += vec3(sum, gl_FragCoord.y, gl_PointCoord.x);
}",
);

const VERTEX: Shader = (
    "a.vert",
    "#version 300 es
in mat3 turn;
in vec4 position;
out float sizes[2];
out vec3 normal;
void main() {
    sizes = float[2](position.x, position.y);
    normal = turn * position.xyz;
    gl_PointSize = 2.0 * position.w;
    gl_Position = position;
}",
);

const COMPUTE: Shader = (
    "a.comp",
    "#version 450
layout(local_size_x = 4) in;
struct Item { bool on; mat2 turn; };
layout(std140, binding = 0) buffer Items { float scales[4]; Item items[]; };
layout(binding = 1, r32f) uniform image2D canvas;
void main() {
    uint id = gl_GlobalInvocationID.x;
    items[id] = Item(!items[id].on, items[id].turn * scales[id & 3u]);
    imageStore(canvas, ivec2(id, 1), vec4(items.length()));
}",
);

const STAGES: Shader = (
    "a.wgsl",
    "override gain = 0.25;
@group(0) @binding(0) var<uniform> shift: vec4f;
@vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f { return at + shift; }
@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return at * gain + shift; }",
);

const TEXTURE_ARRAY: Shader = (
    "a.wgsl",
    "enable wgpu_binding_array;
@group(0) @binding(0) var images: binding_array<texture_2d<f32>, 3>;
@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(images[2], vec2(3, 4), 0) - textureLoad(images[u32(at.x) % 2], vec2(5, 6), 0);
}",
);

fn options_for(passes: &str, format: Format) -> Options {
    let mut options = options(passes);
    options.to = Some(format);
    options
}

fn compile(compiler: Compiler, (name, text): Shader) -> Compilation {
    let compilation = compiler.compile(&[Input::new(name, text)]);
    assert!(compilation.succeeded(), "{}", compilation.render(compilation.diagnostics()));
    compilation
}

fn doubts(compilation: &Compilation) -> Vec<(&'static str, Verdict)> {
    let verdicts = compilation.checked_steps().zip(compilation.check().with_scenes(4));
    verdicts.filter(|(_, verdict)| !matches!(verdict, Verdict::Same(_))).collect()
}

#[test]
fn every_step_to_every_format_is_compared() {
    for shader in [FRAGMENT, VERTEX, COMPUTE, STAGES, TEXTURE_ARRAY] {
        for format in FORMATS {
            for preset in ["port", "min"] {
                let compilation = compile(Compiler::new(options_for(preset, format)), shader);
                assert_eq!(doubts(&compilation), [], "{} under {preset} to {}", shader.1, format.name());
                assert_eq!(compilation.checked_steps().last(), Some("output"));
            }
        }
    }
}

#[test]
fn values_that_are_set_hold_at_every_step() {
    let mut options = options_for("port", Format::Wgsl);
    options.set.insert("scales".into(), "1, 2, 3, 4".into());
    assert_eq!(doubts(&compile(Compiler::new(options), COMPUTE)), []);

    let mut options = options_for("port", Format::Wgsl);
    options.set.insert("iResolution".into(), "100, 50, 1".into());
    let toy = ("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0, 1); }");
    assert_eq!(doubts(&compile(Compiler::new(options), toy)), []);
}

/// The counterexample for an output in which some text was replaced, as a faulty printer would have written it.
fn misprinted(shader: Shader, format: Format, right: &str, wrong: &str) -> Difference {
    let compilation = compile(Compiler::new(options_for("port", format)), shader);
    let mut output = compilation.output(format).unwrap();
    assert!(matches!(compilation.check_output(&output), Verdict::Same(_)));
    let text = output.text().unwrap().to_owned();
    assert!(text.contains(right), "{text}");
    output.bytes = text.replace(right, wrong).into_bytes();
    match compilation.check_output(&output) {
        Verdict::Differs(difference) => *difference,
        other => panic!("`{wrong}` for `{right}`: {other}"),
    }
}

#[test]
fn a_printer_that_drops_a_break() {
    for format in [Format::Wgsl, Format::Glsl] {
        assert_eq!(misprinted(FRAGMENT, format, "break;", "{}").output, "colour");
    }
}

#[test]
fn a_printer_that_loses_digits() {
    misprinted(FRAGMENT, Format::Wgsl, "0.123456", "0.1235");
}

#[test]
fn a_printer_that_takes_one_texture_for_another() {
    misprinted(FRAGMENT, Format::Glsl, "texture(second", "texture(first");
}

#[test]
fn a_printer_that_gets_the_interface_wrong() {
    assert!(misprinted(COMPUTE, Format::Glsl, "std140", "std430").output.contains("items["));
    assert_eq!(misprinted(COMPUTE, Format::Wgsl, "workgroup_size(4", "workgroup_size(2").output, "the workgroup size");
    misprinted(STAGES, Format::Wgsl, "@binding(0)", "@binding(1)");
    misprinted(STAGES, Format::Wgsl, "@location(0) at", "@location(1) at");
    misprinted(STAGES, Format::Wgsl, "0.25", "0.5");
}

#[test]
fn a_wrong_word_in_spirv() {
    let compilation = compile(Compiler::new(options_for("port", Format::Spirv)), FRAGMENT);
    let mut output = compilation.output(Format::Spirv).unwrap();
    let words = output.bytes.as_chunks_mut::<4>().0;
    *words.iter_mut().find(|word| **word == 0.123456_f32.to_le_bytes()).unwrap() = 0.125_f32.to_le_bytes();
    assert!(compilation.check_output(&output).is_difference());
}

#[test]
fn an_output_that_was_not_compared_is_not_called_the_same() {
    let is_unchecked = |verdict: Verdict, cause: &str| {
        assert!(matches!(&verdict, Verdict::NotChecked { reason } if reason.contains(cause)), "{verdict}");
    };
    let hlsl = compile(Compiler::new(options_for("port", Format::Hlsl)), STAGES);
    is_unchecked(hlsl.check().last().unwrap(), "no reader for HLSL");

    let wgsl = compile(Compiler::new(options_for("port", Format::Wgsl)), STAGES);
    let mut output = wgsl.output(Format::Wgsl).unwrap();
    output.bytes.extend(b"fn (");
    is_unchecked(wgsl.check_output(&output), "cannot be read back");
    is_unchecked(wgsl.check_output(&wgsl.output(Format::Glsl).unwrap()), "did not prepare");
}

/// A legalising pass that does only part of its job.
struct Faulty(fn(&mut Context));

impl Pass for Faulty {
    fn name(&self) -> &'static str {
        FAULT
    }

    fn help(&self) -> &'static str {
        "Legalises wrongly"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        (self.0)(cx);
    }
}

/// The real passes and the printer come after the faulty pass, and none of them may take the blame.
fn blamed(shader: Shader, fault: fn(&mut Context)) -> Difference {
    let compiler = Compiler::new(options_for(FAULT, Format::Wgsl)).with_pass(move || Faulty(fault));
    let doubts = doubts(&compile(compiler, shader));
    let [(FAULT, Verdict::Differs(difference))] = &doubts[..] else { panic!("{doubts:?}") };
    (**difference).clone()
}

#[test]
fn a_flip_that_forgets_the_position_or_a_derivative() {
    let position = ("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y); }");
    let derivative =
        ("a.frag", "#version 330\nin float u; in vec2 v; out vec4 c; void main() { c = vec4(dFdy(v.y)); }");
    for shader in [position, derivative] {
        blamed(shader, |cx| cx.set_origin(Origin::TopLeft));
    }
}

#[test]
fn a_depth_range_that_is_changed_in_name_only() {
    let difference = blamed(VERTEX, |cx| cx.set_depth_range(DepthRange::ZeroToOne));
    assert!(difference.output.to_lowercase().contains("position"), "{difference}");
}

#[test]
fn a_layout_that_moves_the_bytes() {
    let difference = blamed(COMPUTE, |cx| {
        for id in cx.module().globals.ids() {
            if let GlobalKind::Resource(resource) = &mut cx.edit_global(id).kind {
                resource.layout = Layout::Std430;
            }
        }
    });
    assert_ne!(difference.before, difference.after);
}

#[test]
fn an_entry_point_goes_only_if_the_pass_says_so() {
    fn remove_vertex_shader(cx: &mut Context) -> shaderlens::ir::FunctionId {
        let module = cx.module();
        let (id, _) = module.entry_points().find(|(_, function)| &module[function.name] == "place").unwrap();
        cx.remove_item(Item::Function(id), FAULT);
        id
    }
    assert_eq!(blamed(STAGES, |cx| _ = remove_vertex_shader(cx)).after, "is gone");
    let declared = |cx: &mut Context| {
        let id = remove_vertex_shader(cx);
        cx.declare(InterfaceChange::RemovedEntryPoint(id));
    };
    let compiler = Compiler::new(options_for(FAULT, Format::Wgsl)).with_pass(move || Faulty(declared));
    assert_eq!(doubts(&compile(compiler, STAGES)), []);
}

#[test]
fn a_stand_in_that_is_not_the_one_declared() {
    let shader = ("a.frag", "#version 330\nout vec4 c; void main() { c = vec4(gl_PointCoord.x); }");
    let difference = blamed(shader, |cx| {
        cx.declare(InterfaceChange::FixedInput(Builtin::PointCoord, 0.5));
        let (entry, _) = cx.module().entry_points().next().unwrap();
        cx.open(Item::Function(entry), |cx| {
            let param = cx.function().params()[0];
            let ty = cx[param].ty;
            let corner = cx.tables().number(ty, 0.0);
            cx.replace_uses(param, corner, FAULT);
        });
    });
    assert!(difference.before.starts_with("(0.5") && difference.after.starts_with("(0.0"), "{difference}");
}
