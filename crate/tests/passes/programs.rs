//! Makes random Shadertoy shaders that always end, with some of everything that passes look for.

use fastrand::Rng;

const FUNCTIONS: usize = 3;
const PRELUDE: &str = "struct Hit { vec3 at; float d; };\nfloat gain = 0.5;\nvec3 tint;\nfloat cells[4];\n";
/// Every function has these, beside its parameters `x`, `v` and `w`.
const LOCALS: &str = "float y = x * 0.5; vec3 u = v.zxy; int n = int(x * 4.0); Hit hit = Hit(v, x); float taps[3];\n";

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), callable: 0, loops: 0 };
    let mut text = PRELUDE.to_owned();
    for index in 0..FUNCTIONS {
        let (body, result) = (writer.block(2, 4), writer.float(2));
        text += &format!(
            "float f{index}(float x, vec3 v, inout vec3 w) {{\n{LOCALS}{body}return {result} + y + hit.d + u.x;\n}}\n"
        );
        writer.callable += 1;
    }
    let [a, b] = [0; 2].map(|_| writer.random.usize(..FUNCTIONS));
    text + &format!(
        "void mainImage(out vec4 colour, vec2 pixel) {{
            vec2 at = pixel / iResolution.xy * 2.0 - 1.0;
            vec3 v = vec3(at, sin(iTime)), w = vec3(at.x * at.y);
            float a = f{a}(at.x, v, w), b = f{b}(at.y, v.yzx, w);
            colour = vec4(w + tint, a + b + gain + cells[int(pixel.x) & 3]);
        }}"
    )
}

struct Writer {
    random: Rng,
    callable: usize,
    loops: usize,
}

impl Writer {
    /// Picks a template, and fills in each `$F`loat, `$V`ector, `$I`nteger, `$C`ondition and `$B`lock.
    fn fill(&mut self, templates: &[&str], depth: u32) -> String {
        let mut pieces = templates[self.random.usize(..templates.len())].split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "F" => self.float(depth),
                "V" => self.vector(depth),
                "I" => self.integer(depth),
                "C" => self.condition(depth),
                _ => self.block(depth.saturating_sub(1), 2),
            };
            text += &piece[1..];
        }
        text
    }

    fn expression(&mut self, depth: u32, leaves: &[&str], nodes: &[&str]) -> String {
        if depth == 0 || self.random.u8(..4) == 0 { self.fill(leaves, 0) } else { self.fill(nodes, depth - 1) }
    }

    fn float(&mut self, depth: u32) -> String {
        #[rustfmt::skip]
        let (leaves, nodes) = (
            ["x", "y", "x", "y", "v.x", "w.y", "u.z", "hit.d", "gain", "taps[1]", "cells[2]", "0.0", "1.0", "0.5", "2.0", "0.3"],
            [
                "($F + $F)", "($F - $F)", "($F * $F)", "($F / 4.0)", "(- $F)", "sin($F)", "abs($F)", "floor($F)",
                "min($F, $F)", "max($F, $F)", "mix($F, $F, 0.25)", "dot($V, $V)", "length($V)", "($V).y", "float($I)",
                "($C ? $F : $F)", "taps[$I & 1]", "cells[$I & 3]", "clamp($F, 0.0, 1.0)", "mod($F, 1.5)",
            ],
        );
        self.expression(depth, &leaves, &nodes)
    }

    fn vector(&mut self, depth: u32) -> String {
        #[rustfmt::skip]
        let (leaves, nodes) = (
            ["v", "w", "u", "hit.at", "tint", "vec3(x)", "vec3(0.0)", "vec3(1.0, 0.0, 2.0)"],
            [
                "($V + $V)", "($V - $V)", "($V * $V)", "($V * $F)", "($V).zxy", "($V).xxy", "vec3($F)", "cos($V)", "abs($V)",
                "vec3($F, $F, $F)", "vec3(($V).xy, $F)", "max($V, $F)", "mix($V, $V, 0.5)", "($C ? $V : $V)",
                "(mat3($V, 0, 1, 0, $V) * $V)",
            ],
        );
        self.expression(depth, &leaves, &nodes)
    }

    fn integer(&mut self, depth: u32) -> String {
        let nodes =
            ["($I + $I)", "($I - $I)", "($I * 3)", "($I / 2)", "($I & 7)", "($I ^ $I)", "int($C)", "min($I, $I)"];
        self.expression(depth, &["n", "n", "0", "1", "2", "iFrame"], &nodes)
    }

    fn condition(&mut self, depth: u32) -> String {
        let nodes = ["($F < $F)", "($F >= $F)", "($I == $I)", "($I < $I)", "($C && $C)", "($C || $C)", "(!$C)"];
        self.expression(depth, &["(x < 0.2)", "(y > v.y)", "(n > 0)", "(w.x < u.y)", "(x < 0.2)", "true"], &nodes)
    }

    fn block(&mut self, depth: u32, length: usize) -> String {
        (0..self.random.usize(1..=length)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        #[rustfmt::skip]
        const ASSIGNMENTS: &[&str] = &[
            "x = sin($F);", "y = $F;", "y += $F;", "u = cos($V);", "w += 0.25 * sin($V);", "u.xz = ($V).yx;", "w.y = $F;",
            "n = $I;", "hit.d = $F;", "hit = Hit(sin($V), y);", "hit.at.z = $F;", "taps[1] = $F;", "taps[$I & 1] = $F;",
            "cells[2] = $F; y += cells[2];", "cells[$I & 3] += x;", "gain = cos($F);", "tint += vec3(sin($F));",
        ];
        const BRANCHES: &[&str] = &[
            "if ($C) { $B }",
            "if ($C) { $B } else { $B }",
            "switch ($I) { case 0: $B break; case 1: $B default: $B }",
        ];
        const LOOPS: &[&str] = &[
            "for (int i = 0; i < 3; i++) { n += i; $B }",
            "for (int i = 2; i >= 0; i -= 2) { $B taps[i] += x; }",
            "for (int i = 0; i < (iFrame & 3); i++) { $B }",
            "for (float t = 0.0; t < 1.0; t += 0.5) { $B y += t; }",
            "{ int i = 0; do { i++; $B } while (i < 2); }",
            "{ int i = 0; while (i++ < 1) { $B } }",
        ];
        match self.random.u8(..16) {
            0..3 if depth > 0 => self.fill(BRANCHES, depth),
            3..6 if depth > 0 => {
                self.loops += 1;
                let text = self.fill(LOOPS, depth);
                self.loops -= 1;
                text
            }
            6..9 if self.loops > 0 => {
                self.fill(&["if ($C) break;", "if ($C) continue;", "if ($C) { y = $F; continue; }"], 1)
            }
            9 => self.fill(&["if ($C) return $F;"], 1),
            10..12 if self.callable > 0 => {
                let call = format!("y += sin(f{}($F, $V, u));", self.random.usize(..self.callable));
                self.fill(&[&call], 1)
            }
            _ => self.fill(ASSIGNMENTS, 2),
        }
    }
}
