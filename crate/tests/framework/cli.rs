//! The `shaderlens` command, run as a process.
#![cfg(feature = "cli")]

use std::io::Read;
use std::process::Command;

use crate::folder::Folder;

const TOY: &str = "void mainImage(out vec4 c, vec2 p) {\n    c = vec4(p / iResolution.xy, iTime, 1);\n}\n";

#[test]
fn compile_writes_wgsl_to_standard_output_or_a_file() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let wgsl = folder.ok("compile toy.glsl");
    assert!(wgsl.contains("@fragment"), "{wgsl}");
    assert_eq!(folder.ok("compile toy.glsl -o toy.wgsl"), "");
    assert_eq!(folder.read("toy.wgsl"), wgsl.as_bytes());
    folder.ok("compile toy.glsl --to spirv -o toy.spv");
    assert_eq!(folder.read("toy.spv")[..4], [3, 2, 0x23, 7]);
}

#[test]
fn standard_input_is_read_in_whatever_language_it_holds() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let expected = folder.ok("run toy.glsl --size 2x2");
    for format in ["wgsl", "glsl", "ir", "json", "nnef"] {
        let text = folder.ok(&format!("compile toy.glsl --size 2x2 --to {format}"));
        let finished = folder.pipe("run - --size 2x2", &text);
        assert_eq!((finished.status, &finished.out), (0, &expected), "{format}: {}", finished.err);
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_result() {
    let saved = format!("\u{feff}{}", TOY.replace('\n', "\r\n"));
    let folder = Folder::with(&[("toy.glsl", TOY), ("saved/TOY.GLSL", &saved)]);
    assert_eq!(folder.ok("compile saved/TOY.GLSL --passes port"), folder.ok("compile toy.glsl --passes port"));
}

#[test]
fn bad_input_is_status_1_with_its_line_and_column() {
    let folder =
        Folder::with(&[("bad.wgsl", "\u{feff}/* é */ fn f() -> i32 { return nope; }"), ("wide.glsl", "v\0o\0i\0d\0")]);
    let finished = folder.run("compile bad.wgsl");
    assert_eq!((finished.status, &finished.out[..]), (1, ""));
    assert!(finished.err.contains("bad.wgsl:1:32") && !finished.err.contains('\x1b'), "{}", finished.err);
    for (line, cause) in [("compile missing.glsl", "cannot read `missing.glsl`"), ("compile wide.glsl", "UTF-16")] {
        let finished = folder.run(line);
        assert!(finished.status == 1 && finished.err.contains(cause), "{}", finished.err);
    }
}

#[test]
fn bad_usage_is_status_2() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    for line in ["compile", "compile toy.glsl --to cobol", "run toy.glsl --size 0x1", "trace toy.glsl --passes inlin"] {
        assert_eq!(folder.run(line).status, 2, "{line}");
    }
    assert!(folder.run("trace toy.glsl --passes inlin").err.contains("did you mean `inline`?"));
}

#[test]
fn includes_are_found_beside_the_source_and_in_given_folders() {
    let main = "#include \"near.glsl\"\n#include <far.glsl>\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(NEAR, FAR, GIVEN, first()); }";
    let files = [
        ("src/main.glsl", main),
        ("src/near.glsl", "#define NEAR 0.25"),
        ("lib/far.glsl", "#define FAR 0.5"),
        ("common.glsl", "float first() { return 1.0; }"),
    ];
    let out = Folder::with(&files).ok("run src/main.glsl -I lib -D GIVEN=0.75 --prelude common.glsl --size 1x1");
    assert_eq!(numbers(&out), [0.25, 0.5, 0.75, 1.0]);
}

fn numbers(text: &str) -> Vec<f32> {
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

#[test]
fn run_gives_the_top_row_first_as_text_or_png() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let out = folder.ok("run toy.glsl --size 1x2 --set iTime=0.5");
    assert_eq!(numbers(&out), [0.5, 0.75, 0.5, 1.0, 0.5, 0.25, 0.5, 1.0]);
    folder.ok("run toy.glsl --size 1x2 --set iTime=1 -o toy.png");
    let mut pixels = [0; 6];
    png::Decoder::new(std::io::Cursor::new(folder.read("toy.png")))
        .read_info()
        .unwrap()
        .next_frame(&mut pixels)
        .unwrap();
    assert_eq!(pixels, [128, 191, 255, 128, 64, 255]);
}

#[test]
fn trace_shows_each_step_as_text_or_json() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let text = folder.ok("trace toy.glsl");
    let trace: serde_json::Value = serde_json::from_str(&folder.ok("trace toy.glsl --json")).unwrap();
    let steps = trace["steps"].as_array().unwrap();
    assert_eq!(text.lines().filter(|line| line.starts_with("== ")).count(), steps.len());
    assert_eq!(steps.last().unwrap()["phase"], "target");
    let mut portable = steps.iter().rev().filter(|step| step["phase"] != "target");
    let last = portable.find_map(|step| step["ir"].as_str()).unwrap();
    assert_eq!(last, folder.ok("compile toy.glsl --to ir"));
    assert!(text.starts_with("== 0 lower: ") && text.contains(last));
}

#[test]
fn check_fails_on_a_wrong_rule_and_points_at_the_source() {
    let folder = Folder::with(&[("toy.glsl", TOY), ("wrong.rules", "div(a, b) => mul(a, b)\n")]);
    assert!(folder.ok("check toy.glsl").contains("same on "));
    let finished = folder.run("check toy.glsl --rules wrong.rules");
    assert!(finished.status == 1 && finished.out.contains(": differs"), "{}", finished.out);
    assert!(finished.err.contains("toy.glsl:2:"), "{}", finished.err);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let mut child = folder.command("run toy.glsl --size 200x200").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn the_output_s_extension_names_its_format_unless_to_does() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    let named = [
        ("a.spv", "spirv"),
        ("a.FRAG", "glsl"),
        ("a.metal", "msl"),
        ("a.hlsl", "hlsl"),
        ("a.slir", "ir"),
        ("a.json", "json"),
        ("a.reflection.json", "reflection"),
        ("a.txt", "wgsl"),
    ];
    for (name, format) in named {
        folder.ok(&format!("compile toy.glsl -o {name}"));
        folder.ok(&format!("compile toy.glsl --to {format} -o other.wgsl"));
        assert_eq!(folder.read(name), folder.read("other.wgsl"), "{name}");
    }
    assert_eq!(folder.ok("compile toy.glsl -o -"), folder.ok("compile toy.glsl"));
    assert!(!folder.0.path().join("-").exists());
}

#[test]
fn no_input_is_overwritten() {
    let toy = format!("#include \"lib/shared.glsl\"\n{TOY}");
    let files = [
        ("toy.glsl", toy.as_str()),
        ("lib/shared.glsl", "// shared\n"),
        ("common.glsl", "// common\n"),
        ("mine.rules", "# none\n"),
    ];
    let folder = Folder::with(&files);
    for command in ["compile", "run"] {
        for (name, text) in files {
            let line = format!("{command} toy.glsl --prelude common.glsl --rules mine.rules -o lib/../{name}");
            let finished = folder.run(&line);
            assert_eq!(finished.status, 1, "{line}");
            assert!(finished.err.contains("one of the inputs"), "{}", finished.err);
            assert_eq!(folder.read(name), text.as_bytes());
        }
    }
    folder.ok("compile toy.glsl --to nnef -o graph");
    assert_eq!(folder.run("compile graph --to nnef -o graph").status, 1);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let folder = Folder::with(&[("toy.glsl", TOY), ("old.json", "old")]);
    // The shell limits files to one block, and makes a longer write fail rather than end the process.
    let script =
        format!("trap '' XFSZ; ulimit -f 1; exec '{}' compile toy.glsl -o old.json", env!("CARGO_BIN_EXE_shaderlens"));
    let finished = Command::new("sh").args(["-c", &script]).current_dir(folder.0.path()).output().unwrap();
    assert_eq!(finished.status.code(), Some(1));
    assert_eq!(folder.read("old.json"), b"old");
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 2);
}

#[test]
fn trace_and_check_include_the_passes_for_wgsl_unless_to_names_another_target() {
    let folder = Folder::with(&[("toy.glsl", TOY)]);
    for command in ["trace", "check"] {
        assert!(folder.ok(&format!("{command} toy.glsl --passes port")).contains("flip-y"));
        assert!(!folder.ok(&format!("{command} toy.glsl --passes port --to ir")).contains("flip-y"));
    }
}
