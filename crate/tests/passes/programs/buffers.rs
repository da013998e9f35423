//! Random members for buffers, of the types whose layouts differ most between languages.

use fastrand::Rng;

use super::Own;

/// A member's declaration, a float that is read from it, and a statement that writes to it. `#` is its name.
type Field = [&'static str; 3];

pub const GLSL_STRUCTS: &str = "struct Part { float a; vec2 b; };\nstruct Flagged { bool on; mat2 turn; };\n";

const GLSL: &[Field] = &[
    ["float #;", "#", "# = $F;"],
    ["vec2 #;", "#.y", "#.yx = ($V).xy;"],
    ["vec3 #;", "dot(#, $V)", "# += $V;"],
    ["int #;", "float(# & 7)", "# = $I;"],
    ["bool #;", "float(#)", "# = $C;"],
    ["bvec2 #;", "float(#.y)", "# = bvec2($C, $C);"],
    ["float #[3];", "#[$I & 1]", "#[$I & 1] = $F;"],
    ["float #[2];", "float[2](#[1], x)[$I & 1]", "# = float[2]($F, $F);"],
    ["vec2 #[2];", "#[$I & 1].y", "#[1].x = $F;"],
    ["vec3 #[2];", "#[$I & 1].z", "#[$I & 1] = $V;"],
    ["mat2 #;", "(# * ($V).xy).y", "# = mat2($F, x, y, $F);"],
    ["mat3 #;", "(# * $V).x", "#[$I & 1] = $V;"],
    ["mat3x2 #;", "#[$I & 1].y", "#[2][$I & 1] = $F;"],
    ["mat2 #[2];", "#[$I & 1][1].x", "#[$I & 1] = mat2($F);"],
    ["Part #;", "(#.a + #.b.y)", "# = Part($F, v.xy);"],
    ["Part #[2];", "#[$I & 1].b.x", "#[$I & 1].a = $F;"],
    ["Flagged #;", "(#.on ? #.turn[1].x : y)", "# = Flagged($C, mat2($F));"],
];

/// Only a block can have these.
const GLSL_ROW_MAJOR: &[Field] = &[
    ["layout(row_major) mat2x3 #;", "(# * ($V).xy).z", "#[$I & 1] = $V;"],
    ["layout(row_major) mat3 #;", "#[$I & 1].z", "# = mat3($V, v, u);"],
    ["layout(row_major) Flagged #;", "#.turn[$I & 1].y", "#.turn[0][1] = $F;"],
];

pub const WGSL_STRUCTS: &str = "struct Part { a: f32, b: vec3f }\n";

/// These suit a uniform buffer too.
const WGSL: &[Field] = &[
    ["#: f32,", "#", "# = $F;"],
    ["#: vec2f,", "#.y", "# = ($V).xy;"],
    ["#: vec3f,", "dot(#, $V)", "# += $V;"],
    ["#: u32,", "f32(# & 7u)", "# = $U;"],
    ["@align(16) #: f32,", "#", "# -= $F;"],
    ["@size(24) #: vec2f,", "#.x", "#.y = $F;"],
    ["#: array<vec3f, 2>,", "#[$I & 1].z", "#[$I & 1] = $V;"],
    ["#: mat2x2f,", "(# * ($V).xy).y", "# = mat2x2f($F, x, y, $F);"],
    ["#: mat3x3f,", "(# * $V).x", "#[$I & 1] = $V;"],
    ["#: Part,", "(#.a + #.b.y)", "# = Part($F, v);"],
    ["#: array<Part, 2>,", "#[$I & 1].b.x", "#[$I & 1].a = $F;"],
];

const WGSL_PACKED: &[Field] = &[
    ["#: array<f32, 3>,", "#[$I & 1]", "# = array($F, x, y);"],
    ["#: array<vec2f, 3>,", "#[$I & 1].y", "#[2].x = $F;"],
    ["#: array<mat3x2f, 2>,", "#[$I & 1][2].x", "#[1][$I & 1] = v.xy;"],
];

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    LooseUniforms,
    GlslUniforms,
    GlslStorage,
    /// A struct, of which each invocation owns one in an array.
    GlslElement,
    WgslUniforms,
    WgslStorage,
}

/// Declares some members, and adds the templates that use them. `path` is what comes before a member's name.
pub fn members(random: &mut Rng, holder: Holder, path: &str, own: &mut Own) -> String {
    let (fields, is_written) = match holder {
        Holder::LooseUniforms => (GLSL.to_vec(), false),
        Holder::GlslUniforms => ([GLSL, GLSL_ROW_MAJOR].concat(), false),
        Holder::GlslStorage => ([GLSL, GLSL_ROW_MAJOR].concat(), true),
        Holder::GlslElement => (GLSL.to_vec(), true),
        Holder::WgslUniforms => (WGSL.to_vec(), false),
        Holder::WgslStorage => ([WGSL, WGSL_PACKED].concat(), true),
    };
    let mut text = String::new();
    for _ in 0..random.usize(2..=4) {
        let [declaration, read, write] = fields[random.usize(..fields.len())];
        let name = format!("m{}", own.floats.len());
        let qualifier = if holder == Holder::LooseUniforms { "uniform " } else { "    " };
        text += &format!("{qualifier}{}\n", declaration.replace('#', &name));
        own.floats.push(read.replace('#', &format!("{path}{name}")));
        if is_written {
            own.statements.push(write.replace('#', &format!("{path}{name}")));
        }
    }
    text
}
