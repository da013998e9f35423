//! The `core` registry: every op under its own name, and the GLSL functions that WGSL lacks.

use std::sync::{Arc, LazyLock};

use super::entry::FragmentText;
use super::syntax::{Expr, ExprKind};
use super::{Call, Entry, Node, Parameterised, Registry, Result, Stack};
use crate::ir::{Interners, Type};
use crate::ops::{self, Effect, Op, Swizzle};
use crate::source::Span;

const POLYFILLS: [(&str, &str); 7] = [
    ("mod", r#"fragment mod(x, y) [glsl = "mod"] = x - y * floor(x / y)"#),
    // By their bits, since WGSL lets a compiler assume that `x != x` is false.
    ("isnan", r#"fragment isnan(x) [glsl = "isnan"] = and(bitcast<u32>(x), 0x7fffffffu) > 0x7f800000u"#),
    ("isinf", r#"fragment isinf(x) [glsl = "isinf"] = and(bitcast<u32>(x), 0x7fffffffu) == 0x7f800000u"#),
    // A shader's `pow` is undefined below zero and for `pow(0, 0)`. This is C's, for a whole exponent.
    (
        "signed_pow",
        "fragment signed_pow(x, y) {
            size = select(y == 0.0, 1.0, pow(abs(x), y))
            return select(and(x < 0.0, fract(y * 0.5) == 0.5), -size, size)
        }",
    ),
    (
        "inverse2x2",
        r#"fragment inverse2x2(m: mat2x2f) [glsl = "inverse"] =
            mat2x2f(m[1][1], -m[0][1], -m[1][0], m[0][0]) * (1.0 / determinant(m))"#,
    ),
    (
        "inverse3x3",
        r#"fragment inverse3x3(m: mat3x3f) [glsl = "inverse"] =
            transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m))"#,
    ),
    (
        "inverse4x4",
        r#"fragment inverse4x4(m: mat4x4f) [glsl = "inverse"] {
            a = swizzle(m[0], lanes = "xyz")
            b = swizzle(m[1], lanes = "xyz")
            c = swizzle(m[2], lanes = "xyz")
            d = swizzle(m[3], lanes = "xyz")
            s = cross(a, b)
            t = cross(c, d)
            u = a * m[1][3] - b * m[0][3]
            v = c * m[3][3] - d * m[2][3]
            rows = mat4x4f(
                vec4f(cross(b, v) + t * m[1][3], -dot(b, t)),
                vec4f(cross(v, a) - t * m[0][3], dot(a, t)),
                vec4f(cross(d, u) + s * m[3][3], -dot(d, s)),
                vec4f(cross(u, c) - s * m[2][3], dot(c, s)))
            return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)))
        }"#,
    ),
];

/// A sentence and a space for the op reference, about an entry here that is not a single op.
pub(super) fn meaning(name: &str) -> &'static str {
    match name.trim_end_matches(|character: char| character.is_ascii_digit() || character == 'x') {
        "swizzle" => "A vector of the lanes that `lanes` names, in that order. ",
        "mod" => "The remainder with the sign of `y`, as in GLSL. ",
        "isnan" => "Whether `x` is a NaN. ",
        "isinf" => "Whether `x` is infinite. ",
        "signed_pow" => "`x` to a whole power `y`, also where `x` is negative or zero. ",
        "inverse" => "The inverse of a matrix. ",
        "outer_product" => "The matrix that a column `c` times a row `r` gives. ",
        "matrix_comp_mult" => "Multiplies two matrices element by element. ",
        _ => "",
    }
}

/// The vocabulary of IR text and rewrite rules.
pub(crate) fn core() -> &'static Arc<Registry> {
    static CORE: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(build().expect("core's names are distinct")));
    &CORE
}

fn build() -> Result<Registry> {
    let mut core = Registry::new("core");
    for &op in Op::PLAIN.iter().filter(|op| op.def().effect != Effect::None) {
        match op.def().flipped {
            Some(_) => core.add_binary(op.def().name, op, None)?,
            None => core.add_unit(op.def().name, op)?,
        }
    }
    let swizzle =
        Parameterised { operands: &["vector"], parameters: &["lanes"], load: load_swizzle, dump: dump_swizzle };
    core.add_parameterised("swizzle", swizzle)?;
    for (name, text) in POLYFILLS {
        core.add(name, Span::NONE, Entry::Fragment(FragmentText::built_in(text)))?;
    }
    for (name, text) in (2..=4).flat_map(|columns| (2..=4).flat_map(move |rows| matrix_polyfills(columns, rows))) {
        core.add(name, Span::NONE, Entry::Fragment(FragmentText::built_in(text)))?;
    }
    Ok(core)
}

fn matrix_polyfills(columns: usize, rows: usize) -> [(String, String); 2] {
    let matrix = format!("mat{columns}x{rows}f");
    let define = |stem: &str, glsl: &str, params: String, parts: [&str; 4]| {
        let (name, parts) = (format!("{stem}{columns}x{rows}"), parts[..columns].join(", "));
        let text = format!(r#"fragment {name}({params}) [glsl = "{glsl}"] = {matrix}({parts})"#);
        (name, text)
    };
    let scaled = ["c * r[0]", "c * r[1]", "c * r[2]", "c * r[3]"];
    let paired = ["a[0] * b[0]", "a[1] * b[1]", "a[2] * b[2]", "a[3] * b[3]"];
    [
        define("outer_product", "outerProduct", format!("c: vec{rows}f, r: vec{columns}f"), scaled),
        define("matrix_comp_mult", "matrixCompMult", format!("a: {matrix}, b: {matrix}"), paired),
    ]
}

/// The op for a GLSL function that is a fragment, if it takes operands of these types: `mod`, `isnan`, `isinf`,
/// `inverse`, `outerProduct` or `matrixCompMult`.
pub(crate) fn polyfill(module: &mut dyn Interners, glsl_name: &str, operands: &[Type]) -> Option<Op> {
    let name = match (glsl_name, operands) {
        ("inverse", [Type::Matrix(_, columns, rows)]) => format!("inverse{columns}x{rows}"),
        ("matrixCompMult", [Type::Matrix(_, columns, rows), _]) => format!("matrix_comp_mult{columns}x{rows}"),
        ("outerProduct", [Type::Vector(_, rows), Type::Vector(_, columns)]) => format!("outer_product{columns}x{rows}"),
        _ => glsl_name.to_owned(),
    };
    let Op::Fragment(id) = Stack::default().op(module, &name)? else { return None };
    ops::fragment::result_type(module.module(), id, operands).map(|_| Op::Fragment(id))
}

fn load_swizzle(parameters: &[&Expr]) -> std::result::Result<(Op, Type), String> {
    let lanes: Option<Vec<u8>> = match &parameters[0].kind {
        ExprKind::String(letters) | ExprKind::Name(letters) if (2..=4).contains(&letters.len()) => {
            letters.chars().map(|letter| "xyzw".find(letter).map(|lane| lane as u8)).collect()
        }
        _ => None,
    };
    let lanes = lanes.ok_or("`lanes` is two to four of the letters x, y, z and w")?;
    Ok((Op::Swizzle(Swizzle::new(&lanes)), Type::Void))
}

fn dump_swizzle(node: &Node) -> Option<Call> {
    let Op::Swizzle(lanes) = node.op else { return None };
    Some(Call::new("swizzle").with("lanes", Expr::new(ExprKind::String(lanes.to_string()))))
}
