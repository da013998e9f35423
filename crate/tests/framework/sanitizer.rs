//! Each kind of finding: a faulty shader, and its mended twin.

use shaderlens::eval::{FindingKind, Inputs};
use shaderlens::{Input, eval};

use crate::compiler;

fn findings(name: &str, text: &str) -> Vec<eval::Finding> {
    let mut inputs = Inputs::default();
    inputs.size = [8, 4];
    let compilation = compiler("none").compile(&[Input::new(name, text)]);
    compilation.sanitize(&inputs).unwrap_or_else(|error| panic!("{error}")).findings
}

/// `«faulty|mended»` marks where the twins differ.
#[track_caller]
fn assert_twins(name: &str, text: &str, kind: FindingKind) {
    let (before, rest) = text.split_once('«').unwrap();
    let (choices, after) = rest.split_once('»').unwrap();
    let (faulty, mended) = choices.split_once('|').unwrap();
    let kinds =
        |choice| findings(name, &format!("{before}{choice}{after}")).iter().map(|it| it.kind).collect::<Vec<_>>();
    assert!(kinds(faulty).contains(&kind), "{text}: {:?}", kinds(faulty));
    assert_eq!(kinds(mended), [], "{text}");
}

fn toy(body: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{ float x = p.x - 3.5; int i = int(p.x); c = vec4(0); {body} }}")
}

fn fragment(body: &str) -> String {
    let entry = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
    let start = "let x = p.x - 3.5; let i = i32(p.x); var c = vec4f();";
    format!(
        "diagnostic(off, derivative_uniformity);\n@group(0) @binding(0) var t: texture_2d<f32>;\n{entry} {{ {start} {body} return c; }}"
    )
}

#[test]
fn operands_outside_a_domain_are_found_in_both_languages() {
    let bodies = [
        "c.x = sqrt(«x|abs(x)»);",
        "c.x = pow(«x|abs(x)», 1.5);",
        "c.x = log(«x|abs(x) + 1.0»);",
        "c.x = asin(«x|0.1 * x»);",
        "c.x = normalize(vec2(x, «0.0|1.0»)).x;",
        "c.x = smoothstep(x, «x|x + 1.0», p.y);",
        "c.x = clamp(«0.0, 1.0, x|x, 0.0, 1.0»);",
        "if (7 / «i|(i + 1)» > 2) { c.x = 1.0; }",
    ];
    for body in bodies {
        assert_twins("a.glsl", &toy(body), FindingKind::Domain);
        assert_twins("a.wgsl", &fragment(body), FindingKind::Domain);
    }
    assert_twins("a.glsl", &toy("c.x = float(1 << «(i * 9)|i»);"), FindingKind::Domain);
    assert_twins("a.glsl", &toy("c.x = float(int(x * «1e12|1e3»));"), FindingKind::Domain);
}

#[test]
fn infinities_indices_derivatives_and_endless_loops_are_found_in_both_languages() {
    let cases = [
        ("c.x = exp(«40.0|4.0» * x);", "", FindingKind::NotFinite),
        ("c.x = p[«i|i % 2»];", "", FindingKind::OutOfRange),
        (
            "c = texelFetch(iChannel0, ivec2(«i - 3|i», 0), 0);",
            "c = textureLoad(t, vec2(«i - 3|i», 0), 0);",
            FindingKind::OutOfRange,
        ),
        ("if («x|2.0» > 1.0) c.x = dFdx(x * x);", "if («x|2.0» > 1.0) { c.x = dpdx(x * x); }", FindingKind::Derivative),
        ("while (c.x «!=|<» x) { c.x += 2.0; }", "", FindingKind::EndlessLoop),
    ];
    for (glsl, wgsl, kind) in cases {
        assert_twins("a.glsl", &toy(glsl), kind);
        assert_twins("a.wgsl", &fragment(if wgsl.is_empty() { glsl } else { wgsl }), kind);
    }
}

#[test]
fn glsl_can_read_what_was_never_set() {
    assert_twins("a.glsl", &toy("float sum«| = 0.0»; sum += x; c.x = sum;"), FindingKind::Unset);
    assert_twins("a.glsl", "void mainImage(out vec4 c, vec2 p) { c «+=|=» p.xyxy; }", FindingKind::Unset);
}

#[test]
fn a_value_that_reaches_nothing_is_no_finding() {
    assert!(findings("a.glsl", &toy("float root = sqrt(x); c.x = x >= 0.0 ? root : 0.0;")).is_empty());
    let found = findings("a.glsl", &toy("c.x = sqrt(x);"));
    assert_eq!(found[0].affected, [[true, true, true, false, false, false, false, false]; 4].concat());
}

#[test]
fn a_sample_needs_its_neighbours_only_if_the_texture_may_have_mip_levels() {
    let shader = toy("if (x > 1.0) c = texture(iChannel0, p / 8.0);");
    assert_eq!(findings("a.glsl", &shader)[0].kind, FindingKind::Derivative);
    let mut inputs = Inputs::default();
    inputs.textures.insert("iChannel0".to_owned(), eval::Texture::zeros([4, 4], 1));
    assert!(compiler("none").compile(&[Input::new("a.glsl", shader)]).sanitize(&inputs).unwrap().findings.is_empty());
}

#[test]
fn a_size_that_was_made_up_is_not_blamed_on_the_shader() {
    let shader = "@group(0) @binding(0) var<storage> size: vec2u;
        @group(0) @binding(1) var<storage, read_write> cell: u32;
        @compute @workgroup_size(1) fn main() { cell = 100 % size.x + 100 % size.y; }";
    assert!(findings("a.wgsl", shader).is_empty());
}

#[test]
fn races_and_partial_barriers_are_found_in_glsl() {
    let kernel = |body: &str| {
        let header = "#version 450\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer B { uint sums[]; };\nshared uint tile[8];";
        format!("{header}\nvoid main() {{ uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x; {body} }}")
    };
    assert_twins("a.comp", &kernel("tile[i] = i; «|barrier();» sums[g] = tile[7u - i];"), FindingKind::Race);
    assert_twins("a.comp", &kernel("sums[«i|g»] = g;"), FindingKind::Race);
    assert_twins(
        "a.comp",
        &kernel("tile[i] = i; if («i|0u» < 4u) barrier(); sums[g] = tile[i];"),
        FindingKind::Barrier,
    );
}

/// Each `¦` is a barrier that is needed.
const KERNELS: [&str; 10] = [
    "a[i] = x; ¦ out[g] = a[15 - i];",
    "a[i] = x; ¦ for (var s = 8u; s > 0; s /= 2) { if i < s { a[i] += a[i + s]; } ¦ } out[g] = a[0];",
    "a[i] = x; for (var s = 1u; s < 16; s *= 2) { ¦ var t = 0.0; if i >= s { t = a[i - s]; } ¦ a[i] += t; } out[g] = a[i];",
    "a[i] = x; ¦ out[g] = a[i % 4 * 4 + i / 4];",
    "if i == 0 { a[0] = x; } ¦ out[g] = a[0] * x;",
    "a[i] = x; ¦ b[i] = a[(i + 1) % 16] + a[(i + 15) % 16]; ¦ out[g] = b[(i + 8) % 16];",
    "var sum = 0.0; for (var k = 0; k < 3; k++) { a[i] = x + f32(k); ¦ sum += a[(i + 5) % 16]; ¦ } out[g] = sum;",
    "a[i] = x; for (var s = 1u; s < 16; s *= 2) { ¦ let other = a[i ^ s]; ¦ a[i] = a[i] + other; } out[g] = a[i];",
    "a[i] = x; for (var k = 0u; k < 4; k++) { ¦ if i % 2 == k % 2 && i < 15 { let l = a[i]; a[i] = a[i + 1]; a[i + 1] = l; } } ¦ out[g] = a[i];",
    "a[i] = x; ¦ if i < 4 { b[i] = a[4 * i] + a[4 * i + 3]; } ¦ if i == 0 { b[4] = b[1] + b[2]; } ¦ out[g] = x / b[4];",
];

#[test]
fn each_barrier_that_is_taken_out_is_missed() {
    let header = "@group(0) @binding(0) var<storage, read_write> out: array<f32>;
        var<workgroup> a: array<f32, 16>; var<workgroup> b: array<f32, 16>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) id: vec3u)";
    for kernel in KERNELS {
        let kinds = |body: &str| {
            let text = format!(
                "{header} {{ let g = id.x; let x = f32(g + 1); {} }}",
                body.replace('¦', "workgroupBarrier();")
            );
            findings("a.wgsl", &text).iter().map(|finding| finding.kind).collect::<Vec<_>>()
        };
        assert_eq!(kinds(kernel), [], "{kernel}");
        for (at, mark) in kernel.match_indices('¦') {
            let without = format!("{}{}", &kernel[..at], &kernel[at + mark.len()..]);
            assert!(kinds(&without).contains(&FindingKind::Race), "{without}");
        }
    }
}
