//! Shadertoy's exports and tabs, through the command.

use serde_json::{Value, json};

use crate::folder::Folder;

const COMMON: &str = "float half_of(float x) { return 0.5 * x; }\nfloat never_called(float x) { return x; }";
const BUFFER: &str =
    "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0) + vec4(1, p.y, 0, 0); }";
const IMAGE: &str =
    "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); c.z = half_of(c.x); }";

fn export(common: &str) -> Value {
    let inputs = json!([{ "channel": 0, "type": "buffer", "id": "4dXGR8", "sampler": { "filter": "nearest" } }]);
    json!({ "info": { "name": "Counter" }, "renderpass": [
        { "type": "image", "code": IMAGE, "inputs": inputs },
        { "type": "common", "code": common },
        { "type": "buffer", "code": BUFFER, "inputs": inputs, "outputs": [{ "id": "4dXGR8" }] },
    ] })
}

/// The top row first: three frames of adding 1, and the row's height.
const AFTER_THREE_FRAMES: &str = "3 4.5 1.5 0\n3 1.5 1.5 0\n";

#[test]
fn every_form_of_a_project_plays_the_same_frames() {
    let (site, api) = (export(COMMON).to_string(), json!({ "Shader": export(COMMON) }).to_string());
    let files = [
        ("site.json", &*site),
        ("api.JSON", &format!("\u{feff}{api}")),
        ("list.json", &format!("[{site}]")),
        ("tabs/Common.glsl", COMMON),
        ("tabs/bufA.frag", BUFFER),
        ("tabs/image.glsl", IMAGE),
        ("tabs/README.md", "# A counter"),
    ];
    let folder = Folder::with(&files);
    for input in ["site.json", "api.JSON", "list.json", "tabs"] {
        assert_eq!(folder.ok(&format!("run {input} --size 1x2 --frames 3")), AFTER_THREE_FRAMES, "{input}");
    }
}

#[test]
fn a_port_has_a_file_for_each_pass_with_only_what_it_uses_of_common() {
    let folder = Folder::with(&[("a.json", &export(COMMON).to_string())]);
    folder.ok("compile a.json --passes port -o out");
    let [image, buffer] =
        ["image", "buffer-a"].map(|name| String::from_utf8(folder.read(&format!("out/{name}.wgsl"))).unwrap());
    assert!(image.contains("fn half_of") && !buffer.contains("half_of") && !image.contains("never_called"));
    let wiring: Value = serde_json::from_slice(&folder.read("out/project.json")).unwrap();
    assert_eq!(wiring["passes"][1]["feeds"][0]["source"], wiring["passes"][0]["target"]["name"]);
    for format in ["glsl", "spirv", "hlsl", "msl"] {
        folder.ok(&format!("compile a.json --to {format} -o {format}"));
    }
}

#[test]
fn a_buffer_keeps_its_rows_and_an_image_is_turned_upright() {
    let row = "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y); }";
    let folder = Folder::with(&[("Buffer A.glsl", row), ("bufB.glsl", row), ("toy.glsl", row)]);
    for (input, top) in [("bufB.glsl", "0.5"), ("toy.glsl", "1.5"), ("toy.glsl --role buffer", "0.5")] {
        folder.ok(&format!("compile {input} -o out.wgsl"));
        assert!(folder.ok("run out.wgsl --size 1x2").starts_with(top), "{input}");
    }
}

#[test]
fn what_is_wrong_with_a_project_is_said_once() {
    let whole = export(COMMON).to_string();
    let folder = Folder::with(&[
        ("a.json", &export("float half_of(float x) { return y; }").to_string()),
        ("cut.json", &whole[..whole.len() - 9]),
    ]);
    let finished = folder.run("compile a.json -o out");
    assert_eq!((finished.status, finished.err.matches("common.glsl:1:").count()), (1, 1), "{}", finished.err);
    assert!(folder.run("compile cut.json -o out").err.contains("is damaged"));
}
