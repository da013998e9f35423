//! What GLSL means survives lowering, the presets and both printers.

use crate::{assert_colour, toy};

#[test]
fn every_case_has_its_colour() {
    let cases: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases")).unwrap().collect();
    assert!(!cases.is_empty());
    for entry in cases {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let expected = source.lines().next().unwrap().strip_prefix("// expect:").unwrap().split_whitespace();
        let expected: Vec<f32> = expected.map(|number| number.parse().unwrap()).collect();
        assert_colour("case.glsl", &source, expected.try_into().unwrap());
    }
}

#[test]
fn an_operand_that_a_later_one_changes_is_read_as_the_dialect_s_compiler_reads_it() {
    let shader = |header: &str| {
        format!(
            "{header}\nlayout(location = 0) out vec4 c;
            void main() {{ float a = step(0.0, gl_FragCoord.x), b = a; c = vec4(a + (a = 5.0), vec2(b, b++), 1); }}"
        )
    };
    assert_colour("a.frag", &shader("#version 300 es\nprecision highp float;"), [10.0, 2.0, 1.0, 1.0]);
    assert_colour("a.frag", &shader("#version 450"), [6.0, 1.0, 1.0, 1.0]);
}

macro_rules! colours {
    ($($name:ident: $items:literal, $body:literal => $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_colour("test.glsl", &toy($items, $body), $expected.map(|channel| channel as f32));
        }
    )*};
}

colours! {
    arguments_are_copied_in_and_out:
        "float g; void f(inout float a, inout float b) { a += 1.; b += 2.; g = 7.; }",
        "float x = one; f(x, x); g = one; float y = 0.; f(g, y); c = vec4(x, g, y, 1);" => [3, 2, 2, 1];
    an_index_in_an_argument_is_taken_once:
        "void f(inout float a) { a *= 2.; }",
        "float a[3] = float[](one, 2., 3.); int i = 0; f(a[i++]); a[i++] += 5.; c = vec4(a[0], a[1], a[2], i);" => [2, 7, 3, 2];
    parts_of_structs_and_matrices_are_out_arguments:
        "struct S { vec3 v; mat2 m; }; void f(out vec2 a, out float b) { a = vec2(1, 2); b = 3.; }",
        "S s; f(s.v.zx, s.m[1][int(one)]); c = vec4(s.v, s.m[1].y);" => [2, 0, 1, 3];
    a_swizzle_of_a_swizzle_is_a_place:
        "", "c = vec4(0); c.wzy.xz = vec2(one, 2); c.xz[int(one)] = 5.; c.xy++;" => [1, 3, 5, 1];
    only_the_needed_side_runs:
        "int n; bool hit(bool r) { n++; return r; }",
        "bool a = hit(one < 0.) && hit(true), b = hit(true) || hit(true), d = hit(true) ^^ hit(true);
         one > 0. ? n += 10 : n += 100; c = vec4(a, b, d, n);" => [0, 1, 0, 14];
    a_loop_test_has_effects_on_every_trip:
        "", "int i = 0, k = 0; while (i++ < 3 && k++ < 9) continue; do { if (i == 5) continue; k += 10; } while (++i < 7);
         c = vec4(i, k, 0, one);" => [7, 23, 0, 1];
    a_step_runs_after_continue:
        "", "float s = 0., t = 0.; for (int i = 0; i < 4; t += s > 1. ? one : .5, i++) { if (i == 1) continue; s += one; }
         c = vec4(s, t, 0, 1);" => [3, 3, 0, 1];
    cases_fall_through_and_continue_leaves_a_switch:
        "", "c = vec4(0); for (int i = 0; i < 4; i++) { switch (i * int(one)) { case 0: c.x++; default: c.y++; case 2: c.z++; break;
         case 3: continue; } c.w++; }" => [1, 2, 3, 3];
    a_case_sees_what_an_earlier_one_declared:
        "", "switch (int(one)) { case 0: float x = 5.; break; case 1: x = 2.; c = vec4(x); }" => [2, 2, 2, 2];
    variables_start_at_zero_in_every_call_and_trip:
        "float f(float a) { float s[2]; s[1] += a; return s[1]; }",
        "c = vec4(0); for (int i = 0; i < iFrame * 0 + 3; i++) { vec2 v; v.x += one; c.x += v.x; c.y += f(one); }" => [3, 3, 0, 0];
    an_initialiser_sees_the_outer_name:
        "float x = 3.;", "float y = x; { float x = x + one; { vec2 x = vec2(x, y); c = x.xyxy; } }" => [4, 3, 4, 3];
    names_that_wgsl_reserves_are_free:
        "struct ref { float fn; }; float select(float let) { return let + 1.; } float f32 = 2.;",
        "ref var = ref(select(one)); float loop = f32, vec4f = 3., _ = 4.; c = vec4(var.fn, loop, vec4f, _);" => [2, 2, 3, 4];
    overloads_are_told_apart:
        "float f(float a) { return 1.; } float f(int a) { return 2.; } float f(vec2 a) { return 3.; } float f(float a[2]) { return 4.; }",
        "c = vec4(f(one), f(1), f(p), f(float[](one, one)));" => [1, 2, 3, 4];
    constructors_flatten_cut_and_pad:
        "", "mat3 m = mat3(mat2(vec3(one, 2, 3), 4)); mat2 d = mat2(3. * one); vec2 cut = vec2(vec4(7, 8, 9, one));
         c = vec4(m[1][0] + m[2][2], d[0][1] + d[1][1], cut.y, float(ivec3(bvec3(0, one, 2)).z));" => [4, 3, 8, 1];
    matrices_take_scalars_lane_by_lane:
        "", "mat2 m = mat2(one, 2, 3, 4); mat2 n = (m + 1.) / 2. - -m; n++; n = 12. / n; c = vec4(n);" => [4.0, 2.667, 2.0, 1.6];
    matrices_that_are_not_square:
        "", "mat2x3 m = outerProduct(vec3(one, 2, 3), vec2(1, 10)); vec2 row = vec3(1) * m; vec3 column = m * vec2(1);
         c = vec4(row, column.z, (transpose(m) * m)[1][0]);" => [6, 60, 33, 140];
    an_inverse_undoes_its_matrix:
        "", "mat4 m = mat4(2. * one); m[3].xyz = vec3(1, 2, 3); m[0][1] = 1.; c = inverse(m) * (m * vec4(1, 2, 3, 4));" => [1, 2, 3, 4];
    modulo_follows_the_divisor:
        "", "float whole; c = vec4(mod(vec2(-1, 5) * one, vec2(3, -3)), modf(-2.5 * one, whole), 0); c.w = whole;" => [2.0, -1.0, -0.5, -2.0];
    integers_wrap_and_shift:
        "", "int n = int(one); uint u = 0xffffffffu + uint(n) * 3u; ivec2 v = ivec2(-8, 8) >> n; c = vec4(u, v, (2147483647 + n) < 0);" => [2, -4, 4, 1];
    constants_that_wgsl_would_reject:
        "const float BIG = 1e38; const int ZERO = 0;",
        "c = vec4(min(BIG * 100., 1.), 1. / 0. > 5., smoothstep(1., 0., .25 * one), 4000000000u * 2u == 3705032704u);" => [1.0, 1.0, 0.844, 1.0];
    aggregates_compare_whole:
        "struct S { vec2 v; int a[2]; };",
        "S a = S(vec2(one), int[](1, 2)), b = a; b.a[1]++; c = vec4(a == a, a == b, a != b, mat2(one) == mat2(1));" => [1, 0, 1, 1];
    arrays_are_values:
        "float[2] swap(float a[2]) { float t = a[0]; a[0] = a[1]; a[1] = t; return a; }",
        "float[] a = float[](one, 2.), b = swap(a); c = vec4(a[0], b[0], swap(b)[1], b.length());" => [1, 2, 2, 2];
    globals_are_set_in_order:
        "float a = iResolution.x; float b = a * 2.; const vec2 K = vec2(1, 2) * 2.; vec2 k = K.yx;", "c = vec4(a, b, k);" => [4, 8, 4, 2];
    assignments_are_values:
        "", "float a, b; vec2 v; a = b = one + 1.; v.y = (v.x = a++) + --b; c = vec4(a, b, v);" => [3, 1, 2, 3];
    geometry_takes_scalars:
        "", "c = vec4(normalize(-3. * one), reflect(one, 1.), faceforward(2., one, 1.), distance(one, 4.));" => [-1, -1, -2, 3];
    mix_with_bools_selects:
        "", "c = mix(vec4(0), vec4(1, 2, 3, 4), not(lessThan(vec4(0, 1, 2, 3), vec4(2. * one))));" => [0, 0, 3, 4];
    a_fetch_outside_the_texture_is_zero:
        "", "c = texelFetch(iChannel0, ivec2(-int(one), 0), 0) + texelFetch(iChannel0, ivec2(0, 100000), 0);" => [0, 0, 0, 0];
    derivatives_count_upwards:
        "", "c = vec4(dFdx(p.x * 2.), dFdy(p.y * 3.), fwidth(p.x - p.y), dFdx(p.y));" => [2, 3, 2, 0];
    macros_expand_as_in_c:
        "#define TWICE(f, x) f(f(x))\n#define NEXT(x) (x + 1.)\n#define EMPTY\n#define one one * 2. EMPTY\n\
         #if defined(EMPTY) && !defined NOPE && (1 << 2) == 4\n#define K \\\n 5.\n#elif 1 / 0\n#else\n#error no\n#endif\n#undef one",
        "c = vec4(TWICE(NEXT, one), K, __VERSION__, NEXT((1., 2.)));" => [3, 5, 300, 3];
}

#[test]
fn wgsl_semantics_survive_in_glsl() {
    let source = "@fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f {
        let one = i32(step(0.0, p.x));
        let picked = select(vec2(1, 2), vec2(30, 40), vec2(one, 0) == vec2(1));
        let parts = frexp(f32(12 * one));
        return vec4f(f32(7 / (one - 1) + -7 % (2 * one)), f32(dot(picked, vec2(1))), -5.5 % f32(2 * one) + parts.fract,
            f32(dot4U8Packed(pack4xU8(vec4u(u32(one))), 0x01020304u) << u32(33 * one)) + f32(parts.exp));
    }";
    assert_colour("test.wgsl", source, [6.0, 32.0, -0.75, 24.0]);
}
