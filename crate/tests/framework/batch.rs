//! `shaderlens compile` on many shaders, `--check`, and diagnostics as JSON.

use serde_json::{Value, json};

use crate::folder::Folder;

const TOY: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(0.25, 0.5, 0.75, 1); }";
const VERTEX: &str = "attribute vec4 at; varying float a, b; void main() { a = at.x; b = at.y; gl_Position = at; }";
const FRAGMENT: &str = "precision highp float; varying float b; void main() { gl_FragColor = vec4(b); }";
const COMPUTE: &str = "@compute @workgroup_size(1) fn main() {}";

fn shaders() -> Folder {
    Folder::with(&[
        (
            "in/sky.GLSL",
            "#define LEVEL 0.5\n#include \"lib/part.glsl\"\nvoid mainImage(out vec4 c, vec2 p) { c = f(); }",
        ),
        ("in/lib/part.glsl", "vec4 f() { return vec4(LEVEL); }"),
        ("in/deep/mesh.vert", VERTEX),
        ("in/deep/mesh.frag", FRAGMENT),
        ("in/deep/mesh.wgsl", COMPUTE),
        ("in/toy/image.glsl", TOY),
        ("in/toy/bufA.glsl", TOY),
        ("in/notes.txt", "no shader"),
        ("in/node_modules/x.glsl", "?"),
    ])
}

#[test]
fn a_folder_gives_what_each_of_its_shaders_gives_alone() {
    let folder = shaders();
    // The second run must not take the outputs of the first for inputs.
    for _ in 0..2 {
        folder.ok("compile in -o in/out");
    }
    for (output, inputs) in [
        ("sky.wgsl", "in/sky.GLSL"),
        ("deep/mesh.wgsl", "in/deep/mesh.vert in/deep/mesh.frag"),
        ("deep/mesh.wgsl.wgsl", "in/deep/mesh.wgsl"),
        ("toy/buffer-a.wgsl", "in/toy --tab buffer-a"),
    ] {
        assert_eq!(folder.read(&format!("in/out/{output}")), folder.ok(&format!("compile {inputs}")).as_bytes());
    }
    assert_eq!(std::fs::read_dir(folder.0.path().join("in/out")).unwrap().count(), 3);
}

#[test]
fn a_refused_shader_is_named_and_the_others_are_written() {
    let folder = Folder::with(&[("a.glsl", TOY), ("b.glsl", "void mainImage(out vec4 c, vec2 p) { c = nothing; }")]);
    let finished = folder.run("compile a.glsl b.glsl -o out");
    assert_eq!(finished.status, 1);
    assert!(finished.err.contains("b.glsl:1:42") && finished.err.contains("1 of 2 shaders"), "{}", finished.err);
    assert_eq!(folder.ok("run out/a.wgsl --size 1x1"), folder.ok("run a.glsl --size 1x1"));
}

#[test]
fn no_input_is_overwritten_and_no_output_lost() {
    let folder = Folder::with(&[("a/x.wgsl", COMPUTE), ("b/x.wgsl", COMPUTE)]);
    assert!(folder.run("compile a -o a").err.contains("it is one of the inputs"));
    assert!(folder.run("compile a b -o out").err.contains("two outputs have that name"));
    assert_eq!(folder.read("a/x.wgsl"), COMPUTE.as_bytes());
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn check_writes_nothing_and_finds_what_is_out_of_date() {
    let folder = shaders();
    assert_eq!(folder.ok("compile in --check"), "");
    assert!(folder.run("compile in -o out --check").err.contains("`out/sky.wgsl` is missing"));
    assert!(!folder.0.path().join("out").exists());

    folder.ok("compile in -o out");
    let path = folder.0.path().join("out/sky.wgsl");
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    folder.ok("compile in -o out --check");
    std::fs::write(&path, "old").unwrap();
    for line in ["compile in -o out --check", "compile in/sky.GLSL -o out/sky.wgsl --check"] {
        let finished = folder.run(line);
        let last = finished.err.trim().lines().last();
        assert_eq!((finished.status, last), (1, Some("error: `out/sky.wgsl` is out of date")));
    }
    assert_eq!(folder.read("out/sky.wgsl"), b"old");
}

#[test]
fn diagnostics_as_json_are_one_object_a_line() {
    let folder = Folder::with(&[("in/a.wgsl", "// é\nfn f() { nothing(); }"), ("in/b.wgsl", COMPUTE)]);
    let finished = folder.run("compile in --check --diagnostics json");
    let lines: Vec<Value> = finished.err.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [error, summary] = &lines[..] else { panic!("{}", finished.err) };
    let place = json!([error["severity"], error["file"], error["range"]["line"], error["range"]["column"]]);
    assert_eq!(place, json!(["error", "in/a.wgsl", 2, 10]));
    assert_eq!((finished.status, &summary["notes"]), (1, &json!(["in/a.wgsl"])));
}

#[test]
fn what_a_refused_shader_includes_is_neither_blamed_nor_overwritten() {
    let main = "#include \"../out/lib.glsl\"\n#include \"part.glsl\"\nvoid main() { typo; }";
    let files = [("in/a.frag", main), ("in/part.glsl", "float f() { return g(); }"), ("in/lib.frag", FRAGMENT)];
    let folder = Folder::with(&[&files[..], &[("out/lib.glsl", "float g() { return 1.0; }")]].concat());
    assert!(folder.run("compile in --check").err.contains("1 of 2 shaders"));
    assert!(folder.run("compile in -o out --to glsl").err.contains("it is one of the inputs"));
    assert_eq!(folder.read("out/lib.glsl"), b"float g() { return 1.0; }");
}

#[test]
fn shaders_beside_a_project_are_compiled_too() {
    let filter = "/*{\"PASSES\": [{\"TARGET\": \"t\"}, {}]}*/ void main() { gl_FragColor = vec4(1); }";
    let files = [("in/image.glsl", TOY), ("in/bufA.glsl", TOY), ("in/a.fs", filter), ("in/b.fs", filter)];
    let folder = Folder::with(&[&files[..], &[("in/sub/c.wgsl", COMPUTE), ("in/broken.frag", "?")]].concat());
    assert!(folder.run("compile in -o out").err.contains("1 of 5 shaders"));
    for output in ["project.json", "a/project.json", "b/project.json", "sub/c.wgsl"] {
        assert!(!folder.read(&format!("out/{output}")).is_empty());
    }
    assert_eq!(folder.run("compile in/image.glsl in/bufA.glsl in/broken.frag --check").status, 1);
}

#[test]
fn one_shader_goes_into_a_folder_and_its_entry_points_into_files() {
    let stage = |name| format!("@fragment fn {name}() -> @location(0) vec4f {{ return vec4f(1); }}");
    let folder = Folder::with(&[("m.wgsl", &(stage("a") + &stage("b")))]);
    folder.ok("compile m.wgsl --to glsl -o out/");
    assert_eq!(folder.read("out/m.b.frag"), folder.ok("compile m.wgsl --to glsl --entry b").as_bytes());
}
