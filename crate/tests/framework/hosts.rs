//! Libraries, the shaders of hosts, and texts that are something else.

use serde_json::{Value, json};

use crate::folder::Folder;

fn member(folder: &Folder, file: &str, name: &str) -> Value {
    let reflection: Value = serde_json::from_str(&folder.ok(&format!("compile {file} --to reflection"))).unwrap();
    let members = reflection["bindings"].as_array().unwrap().iter().filter_map(|it| it["buffer"]["members"].as_array());
    members.flatten().find(|member| member["name"] == name).unwrap_or_else(|| panic!("{reflection:#}")).clone()
}

#[test]
fn a_library_keeps_its_names_and_any_function_can_be_drawn() {
    let library =
        "const float GAIN = 2.0;\nfloat lift(float x) { return GAIN * x; }\nvec2 lift(vec2 st) { return GAIN * st; }";
    let folder = Folder::with(&[("lift.glsl", library)]);
    folder.ok("compile lift.glsl -o lift.wgsl");
    let user =
        "@fragment fn main() -> @location(0) vec4f { return vec4f(lift_f32(1), lift_vec2f(vec2f(2, 3)), GAIN); }";
    assert_eq!(folder.pipe("run - --size 1x1 --prelude lift.wgsl", user).out, "2 4 6 2\n");
    assert!(folder.ok("run lift.glsl --size 1x1 --function lift(vec2<f32>)").starts_with("1 1 "));
}

#[test]
fn the_inputs_of_an_isf_filter_are_controls_and_its_passes_a_project() {
    let header = json!({
        "INPUTS": [{ "NAME": "step_size", "TYPE": "float", "DEFAULT": 0.25, "MIN": 0, "MAX": 2 }],
        "PASSES": [{ "TARGET": "sum", "PERSISTENT": true, "FLOAT": true }, {}],
    });
    let code = "void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + (PASSINDEX == 0 ? step_size : 0.0); }";
    let folder = Folder::with(&[("sum.fs", &format!("/*{header}*/\n{code}"))]);
    assert_eq!(member(&folder, "sum.fs", "step_size")["control"]["max"], json!([2.0]));
    assert_eq!(folder.ok("run sum.fs --size 1x1 --frames 3"), "0.75 0.75 0.75 0.75\n");
}

#[test]
fn a_retroarch_shader_is_a_pair_with_its_parameters() {
    let shader = "#version 450\nlayout(push_constant) uniform Push { float GLOW; } params;
        layout(binding = 0) uniform UBO { mat4 MVP; } global;\n#pragma parameter GLOW \"Glow\" 0.75 0.0 1.0 0.05
        #pragma stage vertex\nlayout(location = 0) in vec4 Position;\nvoid main() { gl_Position = global.MVP * Position; }
        #pragma stage fragment\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(params.GLOW); }";
    let folder = Folder::with(&[("glow.slang", shader)]);
    assert_eq!(member(&folder, "glow.slang", "GLOW")["control"]["label"], "Glow");
    assert_eq!(folder.ok("run glow.slang --size 1x1"), "0.75 0.75 0.75 0.75\n");
}

#[test]
fn three_js_declares_its_matrices_and_a_sandbox_has_its_size() {
    let vertex = "varying vec2 st;\nvoid main() { st = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }";
    let sandbox = "precision mediump float;\nuniform vec2 u_resolution;\nvoid main() { gl_FragColor = vec4(gl_FragCoord.y / u_resolution.y); }";
    let folder = Folder::with(&[("a.vert", vertex), ("b.frag", sandbox)]);
    assert_eq!(member(&folder, "a.vert", "modelViewMatrix")["columns"], 4);
    assert_eq!(member(&folder, "b.frag", "u_resolution")["role"], "target-size");
    folder.ok("compile b.frag -o b.wgsl");
    assert!(folder.ok("run b.wgsl --size 1x2").starts_with("0.75 "));
}

#[test]
fn what_is_not_read_is_named_with_the_way_in() {
    let cases = [
        ("float4 main(float2 uv : TEXCOORD0) : SV_Target { return 1; }", "this is HLSL", "dxc -spirv"),
        ("[shader(\"fragment\")] float4 main() { return 1; }", "this is Slang", "slangc"),
        ("#include <metal_stdlib>\nusing namespace metal;", "this is Metal", "does not read it"),
        ("shader_type canvas_item;\nvoid fragment() { COLOR = vec4(1); }", "Godot", "void main()"),
        ("Shader \"A\" { SubShader { Pass { } } }", "ShaderLab", "Compile and show code"),
        ("#storage cells array<f32>\n@compute @workgroup_size(1) fn main() {}", "compute.toys", "prelude"),
        ("#include<sceneUboDeclaration>\nvoid main() {}", "Babylon", "SourceCode"),
        ("#import bevy_pbr::forward_io::VertexOutput\n@fragment fn main() {}", "older Bevy", "import a::b::c;"),
        ("OpCapability Shader\nOpMemoryModel Logical GLSL450", "SPIR-V assembly", "spirv-as"),
        ("const shader = `void main() {}`;", "JavaScript", "text of the string"),
        ("vec2 uv = fragCoord / iResolution.xy;\nfragColor = vec4(uv, 0, 1);", "a list of statements", "mainImage"),
        ("sin(iTime) * 0.5", "an expression", "mainImage"),
    ];
    let folder = Folder::with(&[]);
    for (text, name, way_in) in cases {
        let finished = folder.pipe("compile -", text);
        assert!(
            finished.status == 1 && finished.err.contains(name) && finished.err.contains(way_in),
            "{text}: {}",
            finished.err
        );
    }
}

#[test]
fn glsl_that_browsers_or_glslang_take_is_read() {
    let toy = |before: &str, value: &str| format!("{before}\nvoid mainImage(out vec4 c, vec2 p) {{ {value}; }}");
    let cases = [
        toy("vec4 texture(float x) { return vec4(x); }", "c = texture(2.0)"),
        toy("struct S { float a; };", "S, s = S(2.0); c = vec4(s.a)"),
        toy("float never(float);", "float twice(float); c = vec4(twice(1.0))") + "\nfloat twice(float x) { return 2.0 * x; }",
        toy("", "st_assert(p.x > 0.0); c = vec4(2)"),
        format!("```glsl\n{}\n```", toy("", "c = vec4(2)")),
        toy("", "c = vec4(2)") + "\0",
        "#version 450\nout vec4 c;\nfloat a[];\nvoid main() { a[3] = 2.0; c = vec4(a[3]); }".to_owned(),
        "#version 330\nlayout(pixel_center_integer) in vec4 gl_FragCoord;\nout vec4 c;\nvoid main() { c = vec4(gl_FragCoord.x + 2.0); }".to_owned(),
    ];
    for text in cases {
        let finished = Folder::with(&[]).pipe("run - --size 1x1", &text);
        assert_eq!(finished.out, "2 2 2 2\n", "{text}: {}", finished.err);
    }
}
