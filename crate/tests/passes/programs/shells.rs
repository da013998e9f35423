//! What surrounds the random functions: a language, a stage, resources and an entry point.

use fastrand::Rng;

use super::buffers::{GLSL_STRUCTS, Holder, WGSL_STRUCTS, members};
use super::{FUNCTIONS, Own};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Shadertoy,
    WebGlFragment,
    WebGlVertex,
    VulkanCompute,
    WgslFragment,
    WgslVertex,
    WgslCompute,
}

pub(super) struct Frame {
    pub declarations: String,
    pub entry: String,
    pub own: Own,
}

const GLSL_GLOBALS: &str =
    "struct Hit { vec3 at; float d; };\nfloat gain = 0.5;\nvec3 tint;\nfloat cells[4];\nint frame;\n";

const WGSL_GLOBALS: &str = "alias float = f32; alias int = i32; alias uint = u32; alias mat3 = mat3x3f;
struct Hit { at: vec3f, d: f32 }
var<private> gain = 0.5;
var<private> tint: vec3f;
var<private> cells: array<f32, 4>;
var<private> frame: i32;
";

impl Shell {
    pub const ALL: &[Shell] = &[
        Shell::Shadertoy,
        Shell::WebGlFragment,
        Shell::WebGlVertex,
        Shell::VulkanCompute,
        Shell::WgslFragment,
        Shell::WgslVertex,
        Shell::WgslCompute,
    ];

    pub fn file_name(self) -> &'static str {
        match self {
            Shell::Shadertoy => "random.glsl",
            Shell::WebGlFragment => "random.frag",
            Shell::WebGlVertex => "random.vert",
            Shell::VulkanCompute => "random.comp",
            Shell::WgslFragment | Shell::WgslVertex | Shell::WgslCompute => "random.wgsl",
        }
    }

    pub(super) fn is_wgsl(self) -> bool {
        self.file_name().ends_with(".wgsl")
    }

    pub(super) fn reference(self) -> &'static str {
        if self.is_wgsl() { "(*w)" } else { "w" }
    }

    /// A function with holes for its body and its result.
    pub(super) fn function(self, index: usize) -> String {
        let head = if self.is_wgsl() {
            format!(
                "fn f{index}(first: f32, v: vec3f, w: ptr<function, vec3f>) -> f32 {{
var x = first; var y = x * 0.5; var u = v.zxy; var n = int(x * 4.0); var bits = uint(frame) + 9u;
var hit = Hit(v, x); var taps: array<f32, 3>;"
            )
        } else {
            format!(
                "float f{index}(float x, vec3 v, inout vec3 w) {{
float y = x * 0.5; vec3 u = v.zxy; int n = int(x * 4.0); uint bits = uint(frame) + 9u;
Hit hit = Hit(v, x); float taps[3];"
            )
        };
        head + "\n$Breturn $F + y + hit.d + u.x + float(bits & 3u);\n}\n"
    }

    /// Statements that compute `result` from `at`, which is a `vec2`, and `time`.
    fn calls(self, random: &mut Rng) -> String {
        let [a, b] = [0; 2].map(|_| random.usize(..FUNCTIONS));
        let sum = "vec4(w + tint, a + b + gain + cells[frame & 3]);";
        if self.is_wgsl() {
            format!(
                "let v = vec3(at, sin(time)); var w = vec3(at.x * at.y);
let a = f{a}(at.x, v, &w); let b = f{b}(at.y, v.yzx, &w);
let result = {sum}"
            )
        } else {
            format!(
                "vec3 v = vec3(at, sin(time)), w = vec3(at.x * at.y);
float a = f{a}(at.x, v, w), b = f{b}(at.y, v.yzx, w);
vec4 result = {sum}"
            )
        }
    }

    pub(super) fn frame(self, random: &mut Rng) -> Frame {
        let mut own = Own::default();
        let (resources, entry) = match self {
            Shell::Shadertoy => shadertoy(&mut own),
            Shell::WebGlFragment => webgl_fragment(random, &mut own),
            Shell::WebGlVertex => webgl_vertex(random, &mut own),
            Shell::VulkanCompute => vulkan_compute(random, &mut own),
            Shell::WgslFragment => wgsl_fragment(random, &mut own),
            Shell::WgslVertex => wgsl_vertex(random, &mut own),
            Shell::WgslCompute => wgsl_compute(random, &mut own),
        };
        let globals = if self.is_wgsl() { WGSL_GLOBALS } else { GLSL_GLOBALS };
        Frame { declarations: resources + globals, entry: entry.replace("CALLS", &self.calls(random)), own }
    }
}

fn add(templates: &mut Vec<String>, more: &[&str]) {
    templates.extend(more.iter().map(|&template| template.to_owned()));
}

fn shadertoy(own: &mut Own) -> (String, &'static str) {
    add(
        &mut own.floats,
        &["iMouse.z", "sin(iTime)", "texture(iChannel0, ($V).xy).g", "textureLod(iChannel1, v.xy, $F).r"],
    );
    let entry = "void mainImage(out vec4 colour, vec2 pixel) {
vec2 at = pixel / iResolution.xy * 2.0 - 1.0; float time = iTime; frame = iFrame;
CALLS
colour = result;
}";
    (String::new(), entry)
}

fn webgl_resources(random: &mut Rng, own: &mut Own) -> String {
    let loose = members(random, Holder::LooseUniforms, "", own);
    let block = members(random, Holder::GlslUniforms, "block.", own);
    add(&mut own.floats, &["textureLod(image, ($V).xy, 1.0).b", "texelFetch(image, ivec2($I, $I), 0).r"]);
    format!(
        "#version 300 es\nprecision highp float;\nprecision highp int;\n{GLSL_STRUCTS}uniform float time;\n{loose}\
         layout(std140) uniform Block {{\n{block}}} block;\nuniform highp sampler2D image;\n"
    )
}

fn webgl_fragment(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let resources = webgl_resources(random, own)
        + "uniform highp sampler2DArray layers;\nuniform highp samplerCube sky;\nuniform highp sampler2D pair[2];
in vec2 uv;\nin mat2 basis;\nflat in int variant;\nin float weights[2];
layout(location = 0) out vec4 colour;\nlayout(location = 1) out vec3 extra;\n";
    add(&mut own.floats, &["texture(layers, $V).g", "texture(sky, v + 0.1).r", "texture(pair[1], uv, $F).a"]);
    add(&mut own.floats, &["(basis * v.xy).y", "weights[$I & 1]", "sin(gl_FragCoord.y)", "float(gl_FrontFacing)"]);
    add(&mut own.statements, &["if (x > 0.9 && $C) { discard; }", "extra.y = $F;"]);
    let entry = "void main() {
vec2 at = uv * 2.0 - 1.0; frame = variant; extra = vec3(dFdx(uv.x * uv.y), dFdy(uv.x * uv.y), fwidth(sin(uv.y)));
CALLS
colour = result;
}";
    (resources, entry)
}

fn webgl_vertex(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let resources = webgl_resources(random, own)
        + "in vec3 position;\nin mat2 turn;\nout vec2 uv;\nout mat2 basis;\nflat out int variant;\nout float weights[2];\n";
    add(&mut own.floats, &["turn[$I & 1].x", "float(gl_InstanceID)"]);
    add(&mut own.statements, &["weights[$I & 1] = $F;", "gl_PointSize = $F;"]);
    let entry = "void main() {
vec2 at = position.xy; frame = gl_VertexID; weights = float[2](0.0, 1.0); gl_PointSize = 1.0;
CALLS
uv = at; basis = turn * result.x; variant = frame; gl_Position = result;
}";
    (resources, entry)
}

fn vulkan_compute(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let uniforms = members(random, Holder::GlslUniforms, "", own);
    let element = members(random, Holder::GlslElement, "items[id].", own);
    let shared = members(random, Holder::GlslStorage, "state.", own);
    let [first, second] = [0; 2].map(|_| if random.bool() { "std140" } else { "std430" });
    add(
        &mut own.floats,
        &[
            "pushed.scales[$I & 1]",
            "float(items.length() > 2)",
            // Outside the texture, Vulkan gives any texel.
            "texelFetch(image, ivec2(uvec2(id, $I) % uvec2(textureSize(image, 0))), 0).g",
        ],
    );
    add(&mut own.statements, &["atomicAdd(total, $U & 3u);", "imageStore(target, ivec2(id, $I), vec4($V, 1.0));"]);
    let resources = format!(
        "#version 450\nlayout(local_size_x = 4, local_size_y = 2) in;\n{GLSL_STRUCTS}struct Item {{\nvec4 result;\n{element}}};
layout(set = 0, binding = 0) uniform Settings {{\nfloat time;\n{uniforms}}};
layout({first}, set = 0, binding = 1) buffer Items {{ uint total; Item items[12]; }};
layout({second}, set = 1, binding = 0) buffer State {{\n{shared}float rest[];\n}} state;
layout(set = 1, binding = 1) uniform sampler2D image;
layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D target;
layout(push_constant) uniform Pushed {{ float scales[2]; }} pushed;
shared float tile[8];\nuint id;\n"
    );
    let entry = "void main() {
id = gl_LocalInvocationIndex; frame = int(gl_WorkGroupID.x + id);
tile[id] = float(id) * 0.25 - 1.0;
barrier();
vec2 at = vec2(tile[7u - id], state.rest[id] / float(state.rest.length()));
CALLS
items[id].result = result;
}";
    (resources, entry)
}

fn wgsl_resources(random: &mut Rng, own: &mut Own) -> String {
    let uniforms = members(random, Holder::WgslUniforms, "settings.", own);
    add(
        &mut own.floats,
        &["textureSampleLevel(image, linear, ($V).xy, $F).b", "textureSampleLevel(other, linear, v.xy, 0.0).r"],
    );
    add(&mut own.floats, &["textureLoad(image, vec2($U, $U) % textureDimensions(image), 0).g"]);
    let mut text = format!(
        "{WGSL_STRUCTS}struct Settings {{\ntime: f32,\n{uniforms}}}
@group(0) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var other: texture_2d<f32>;
@group(1) @binding(2) var linear: sampler;\n"
    );
    if random.u8(..4) == 0 {
        text += "override strength = 0.75;\n";
        add(&mut own.floats, &["(x * strength)"]);
    }
    text
}

const WGSL_VARYINGS: &str = "struct Varyings { @builtin(position) place: vec4f, @location(2) uv: vec2f, @location(0) @interpolate(flat) variant: i32 }\n";

fn wgsl_fragment(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let resources = wgsl_resources(random, own)
        + WGSL_VARYINGS
        + "struct Targets { @location(0) colour: vec4f, @location(1) extra: vec4f, @builtin(frag_depth) depth: f32 }\n";
    add(&mut own.statements, &["if (x > 0.9 && $C) { discard; }"]);
    let entry = "@fragment fn main(in: Varyings) -> Targets {
let at = in.uv * 2.0 - 1.0; let time = settings.time; frame = in.variant;
let extra = vec4(dpdy(at.x * at.y), fwidth(sin(at.y)), textureSample(image, linear, at).r, in.place.y);
CALLS
return Targets(result, extra, fract(result.x));
}";
    (resources, entry)
}

fn wgsl_vertex(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let entry = "@vertex fn main(@location(1) at: vec2f, @builtin(vertex_index) index: u32) -> Varyings {
let time = settings.time; frame = i32(index);
CALLS
return Varyings(result, at * result.y, frame);
}";
    (wgsl_resources(random, own) + WGSL_VARYINGS, entry)
}

fn wgsl_compute(random: &mut Rng, own: &mut Own) -> (String, &'static str) {
    let common = wgsl_resources(random, own);
    let state = members(random, Holder::WgslStorage, "state.", own);
    add(&mut own.floats, &["f32(arrayLength(&results) > 2u)"]);
    add(
        &mut own.statements,
        &["atomicAdd(&state.total, $U & 3u);", "textureStore(canvas, vec2(i32(id), $I & 7), vec4($V, 1.0));"],
    );
    let resources = format!(
        "{common}struct State {{\ntotal: atomic<u32>,\n{state}}}
@group(0) @binding(1) var<storage, read_write> state: State;
@group(0) @binding(2) var<storage, read_write> results: array<vec3f>;
@group(1) @binding(3) var canvas: texture_storage_2d<rgba32float, write>;
var<workgroup> tile: array<f32, 8>;\nvar<private> id: u32;\n"
    );
    let entry = "@compute @workgroup_size(4, 2)
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
id = index; frame = i32(group.x + id); let time = settings.time;
tile[id] = f32(id) * 0.25 - 1.0;
workgroupBarrier();
let at = vec2(tile[7u - id], fract(results[id].y));
CALLS
results[id] = result.xyz * result.w;
}";
    (resources, entry)
}
