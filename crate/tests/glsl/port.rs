//! The `port` preset writes what a person would.

use shaderlens::Format;

use crate::{assert_has, compile, port, text, toy};

const MARCHER: &str = "// A sphere.

#define STEPS 48
const float RADIUS = 0.75; // in scene units

// Negative inside.
float sphere(vec3 point) { return length(point) - RADIUS; }

void mainImage(out vec4 colour, vec2 pixel) {
    vec3 ray = normalize(vec3((2. * pixel - iResolution.xy) / iResolution.y, 1));
    float travelled = 0.;
    for (int i = 0; i < STEPS; i++) {
        float gap = sphere(ray * travelled - vec3(0, 0, 3));
        if (gap < 1e-3 && i > 0) break; // close enough
        travelled += gap;
    }
    // Fade with depth.
    vec3 shade = travelled < 9. ? texture(iChannel0, ray.xy).rgb : vec3(.1);
    while (travelled > 4.) travelled /= 2.;
    if (ray.x < -.5) shade.r = 1.;
    else if (ray.x > .5) shade.gb *= mod(iTime, 1.);
    else shade = (shade + 1.) * (shade * travelled);
    colour = vec4(shade, 1);
}
";

#[test]
fn a_port_reads_like_its_source() {
    let compilation = compile("marcher.glsl", MARCHER, "port");
    insta::assert_snapshot!("wgsl", text(&compilation, Format::Wgsl));
    insta::assert_snapshot!("glsl", text(&compilation, Format::Glsl));
    assert_eq!(compilation.output(Format::Wgsl).unwrap().warnings, []);
}

#[test]
fn helpers_and_directives_appear_only_where_they_are_used() {
    let plain = port(&toy("", "c = texture(iChannel0, p);"));
    assert!(!plain.contains("diagnostic") && !plain.contains("mod"), "{plain}");
    let branching = port(&toy("", "if (p.x > 1.) c = texture(iChannel0, mod(p, 2.));"));
    assert_has(&branching, &["diagnostic(off, derivative_uniformity);", "fn mod_vec2f_f32("]);
}

#[test]
fn computed_floats_are_short_and_exact() {
    let source = toy("", "c = one * vec4(16777217., 1e20, 3.14159265358979, .10000000149).wzyx;");
    let wgsl = text(&compile("test.glsl", &source, "opt"), Format::Wgsl);
    assert_has(&wgsl, &["vec4f(0.1, 3.1415927, 1e20, 16777216.0)"]);
}

#[test]
fn min_keeps_interface_names_and_nothing_to_spare() {
    let compilation = compile("marcher.glsl", MARCHER, "min");
    for format in [Format::Wgsl, Format::Glsl] {
        let short = text(&compilation, format);
        assert_has(&short, &["iResolution", "iChannel0", "main("]);
        assert!(["travelled", "//", "  ", " = ", "0.75"].iter().all(|spare| !short.contains(spare)), "{short}");
    }
}

#[test]
fn assignments_inside_expressions_need_no_temporaries() {
    let body = "float i = 0., e, g = 0.; int n = 0;
        while (++i < 9. && g < 4.) g += e = length(p) / i;
        while (n++ < 3) p.x < p.y ? p = p.yx * e : p;
        c = vec4(p, g, 1);";
    let wgsl = port(&toy("", body));
    assert_has(&wgsl, &["i += 1.0;", "e = length(p) / i;", "g += e;", "n++;", "p = p.yx * e;"]);
    assert!(!wgsl.contains("else") && !wgsl.contains("let t"), "{wgsl}");
}

#[test]
fn comments_stay_with_their_part_of_a_list() {
    let body = "float near = p.x, // first
              // second
              far = p.y;
        c.x = near, // third
        c.y = far; // fourth\n";
    let wgsl = port(&toy("", body));
    assert_has(&wgsl, &["p.x; // first\n", "// second\n    let far", "near; // third\n", "far; // fourth\n"]);
}
