//! The templates of expressions and statements. WGSL programs declare aliases for GLSL's names of types.

pub struct Templates {
    pub both: &'static [&'static str],
    pub glsl: &'static [&'static str],
    pub wgsl: &'static [&'static str],
}

const fn both(both: &'static [&'static str]) -> Templates {
    Templates { both, glsl: &[], wgsl: &[] }
}

/// The leaves of a kind, the simplest first, and its inner nodes.
pub fn expressions(kind: char) -> (&'static Templates, &'static Templates) {
    match kind {
        'F' => (&FLOAT_LEAVES, &FLOATS),
        'V' => (&VECTOR_LEAVES, &VECTORS),
        'I' => (&INTEGER_LEAVES, &INTEGERS),
        'U' => (&UNSIGNED_LEAVES, &UNSIGNEDS),
        _ => (&CONDITION_LEAVES, &CONDITIONS),
    }
}

#[rustfmt::skip]
static FLOAT_LEAVES: Templates = both(&[
    "x", "y", "x", "y", "v.x", "~.y", "u.z", "hit.d", "gain", "taps[1]", "cells[2]", "0.0", "1.0", "0.5", "2.0", "0.3",
]);

#[rustfmt::skip]
static FLOATS: Templates = Templates {
    both: &[
        "($F + $F)", "($F - $F)", "($F * $F)", "($F / 4.0)", "(- $F)", "sin($F)", "abs($F)", "floor($F)", "fract($F)",
        "min($F, $F)", "max($F, $F)", "mix($F, $F, 0.25)", "dot($V, $V)", "length($V)", "($V).y", "float($I)",
        "taps[$I & 1]", "cells[$I & 3]", "clamp($F, 0.0, 1.0)", "step($F, $F)", "smoothstep(0.0, 2.0, $F)",
        "float($U & 255u)", "($V)[$I & 1]", "($F / (1.0 + abs($F)))", "sign($F)",
    ],
    glsl: &["($C ? $F : $F)", "mod($F, 1.5)", "(y = $F)", "(y++)"],
    wgsl: &["select($F, $F, $C)", "((x + $F) % 1.5)", "saturate($F)", "fma($F, $F, $F)"],
};

static VECTOR_LEAVES: Templates =
    both(&["v", "~", "u", "hit.at", "tint", "vec3(x)", "vec3(0.0)", "vec3(1.0, 0.0, 2.0)"]);

#[rustfmt::skip]
static VECTORS: Templates = Templates {
    both: &[
        "($V + $V)", "($V - $V)", "($V * $V)", "($V * $F)", "($V).zxy", "($V).xxy", "vec3($F)", "cos($V)", "abs($V)",
        "vec3($F, $F, $F)", "vec3(($V).xy, $F)", "mix($V, $V, 0.5)", "(mat3($V, vec3(0.0, 1.0, 0.0), $V) * $V)",
        "cross($V, $V)", "($F - $V)",
    ],
    glsl: &["max($V, $F)", "($C ? $V : $V)", "mix($V, $V, lessThan($V, $V))"],
    wgsl: &["select($V, $V, $C)", "select($V, $V, (v < $V))"],
};

static INTEGER_LEAVES: Templates = both(&["n", "n", "0", "1", "2", "frame"]);

#[rustfmt::skip]
static INTEGERS: Templates = Templates {
    both: &[
        "($I + $I)", "($I - $I)", "($I * 3)", "($I / 2)", "($I & 7)", "($I ^ $I)", "int($C)", "min($I, $I)", "(- $I)",
        "int($U & 15u)", "abs($I)",
    ],
    glsl: &["(abs($I) % 3)", "(n++)", "($C ? $I : $I)"],
    wgsl: &["($I % 3)", "($I / n)", "($I % n)", "int(x * $F)"],
};

// A constant expression that overflows is an error in WGSL, so none of these is constant.
static UNSIGNED_LEAVES: Templates = both(&["bits", "bits", "uint(n)"]);

#[rustfmt::skip]
static UNSIGNEDS: Templates = Templates {
    both: &["($U + $U)", "($U * 2654435761u)", "($U >> 3u)", "($U << ($U & 7u))", "($U ^ $U)", "($U % 5u)", "max($U, 3u)"],
    glsl: &["floatBitsToUint(floor(x))"],
    wgsl: &["($U / $U)", "($U >> $U)", "countOneBits($U)", "firstLeadingBit($U)", "extractBits($U, $U, 5u)"],
};

static CONDITION_LEAVES: Templates = both(&["(x < 0.2)", "(y > v.y)", "(n > 0)", "(~.x < u.y)", "(x < 0.2)", "true"]);

#[rustfmt::skip]
static CONDITIONS: Templates = Templates {
    both: &["($F < $F)", "($F >= $F)", "($I == $I)", "($I < $I)", "($C && $C)", "($C || $C)", "(!$C)", "($U > $U)"],
    glsl: &["any(lessThan($V, $V))", "($V == $V)", "($C ^^ $C)"],
    wgsl: &["any(v < $V)", "all($V == u)", "($C & $C)", "($C != $C)"],
};

#[rustfmt::skip]
pub static ASSIGNMENTS: Templates = Templates {
    both: &[
        "x = sin($F);", "y = $F;", "y += $F;", "u = cos($V);", "~ += 0.25 * sin($V);", "~.y = $F;", "n = $I;", "n++;",
        "hit.d = $F;", "hit = Hit(sin($V), y);", "hit.at.z = $F;", "taps[1] = $F;", "taps[$I & 1] = $F;", "bits = $U;",
        "cells[2] = $F; y += cells[2];", "cells[$I & 3] += x;", "gain = cos($F);", "tint += vec3(sin($F));",
        "u[$I & 1] = $F;",
    ],
    glsl: &["u.xz = ($V).yx;", "{ float old = x; x = y; y = old; }", "{ float y = $F; x += y; }", "u.zy *= $F;"],
    wgsl: &[
        "{ let old = x; x = y; y = old; }", "{ let p = &taps[$I & 1]; n++; *p += $F; }", "{ let p = &hit; (*p).d -= $F; }",
        "{ var y = $F; y *= y; x += sin(y); }",
    ],
};

pub static BRANCHES: Templates = Templates {
    both: &["if ($C) { $B }", "if ($C) { $B } else { $B }", "if ($C) { $B } else if ($C) { $B } else { $B }"],
    glsl: &[
        "switch ($I) { case 0: $B break; case 1: $B default: $B }",
        "switch ($I) { case 2: case 0: if ($C) { $B break; } $B break; default: $B break; case 1: $B }",
    ],
    wgsl: &[
        "switch $I { case 0: { $B } case 1, 2: { $B } default: { $B } }",
        "switch $I { case 1: { if ($C) { $B break; } $B } case 0, default: { $B } case 2: { } }",
        "switch $I { case 0: { if ($C) { $B } else { return $F; } } default: { $B } }",
    ],
};

pub static LOOPS: Templates = Templates {
    both: &[],
    glsl: &[
        "for (int i = 0; i < 3; i++) { n += i; $L }",
        "for (int i = 2; i >= 0; i -= 2) { $L taps[i] += x; }",
        "for (int i = 0; i < (frame & 3); i++) { $L }",
        "for (float t = 0.0; t < 1.0; t += 0.5) { $L y += t; }",
        "{ int i = 0; do { i++; $L } while (i < 2); }",
        "{ int i = 0; while (i++ < 1) { $L } }",
        "for (int i = 0; i < 2 && $C; i++, y += $F) { $L }",
    ],
    wgsl: &[
        "for (var i = 0; i < 3; i++) { n += i; $L }",
        "for (var i = 2; i >= 0; i -= 2) { $L taps[i] += x; }",
        "for (var i = 0; i < (frame & 3); i++) { $L }",
        "{ var i = 0; while (i < 2 && $C) { i++; $L } }",
        "{ var i = 0; loop { $L continuing { $K i++; break if (i > 1 || $C); } } }",
        "{ var i = 0; loop { let before = y; if (i > 1) { break; } $L continuing { i++; x += sin(before); $K } } }",
    ],
};

pub static JUMPS: Templates = both(&[
    "if ($C) { break; }",
    "if ($C) { continue; }",
    "if ($C) { y = $F; continue; }",
    "if ($C) { y = $F; } else { x = sin($F); break; }",
]);
