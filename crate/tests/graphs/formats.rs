//! IR text, the JSON graph and DOT.

use serde_json::Value;
use shaderlens::{Compiler, Format, Input};

use crate::{assert_refused, compile, file, files, options, picture, text};

fn read(name: &str, text: impl Into<Vec<u8>>) -> shaderlens::Compilation {
    compile(&Input::new(name, text), "none")
}

#[test]
fn printed_text_reads_back_as_itself() {
    let everything = file("ir/everything.slir");
    let expected = String::from_utf8_lossy(&everything.bytes).replace('\r', "");
    assert_eq!(text(&compile(&everything, "none"), Format::Ir), expected);
    let windows = format!("\u{feff}{}", expected.replace('\n', "\r\n"));
    assert_eq!(text(&read("A.SLIR", windows), Format::Ir), expected);
}

#[test]
fn text_and_graph_round_trip_after_every_pass() {
    for input in ["ir", "cases", "compute", "nnef/shaders"].into_iter().flat_map(files) {
        let mut options = options("opt");
        options.trace = true;
        let (compilation, mut previous) = (Compiler::new(options).compile(std::slice::from_ref(&input)), String::new());
        assert!(compilation.succeeded(), "{}", compilation.render(compilation.diagnostics()));
        for (step, pass) in compilation.steps().enumerate() {
            let at = |format| String::from_utf8(compilation.output_at(step, format).unwrap().bytes).unwrap();
            let printed = at(Format::Ir);
            if printed != previous {
                assert_eq!(text(&read("a.slir", &*printed), Format::Ir), printed, "{} after {pass}", input.name);
                assert_eq!(text(&read("a.json", at(Format::Json)), Format::Ir), printed, "{} after {pass}", input.name);
            }
            previous = printed;
        }
    }
}

#[test]
fn a_graph_keeps_its_spans_when_it_is_loaded_again() {
    let json = text(&compile(&file("nnef/shaders/marcher.glsl"), "port"), Format::Json);
    assert_eq!(text(&read("a.json", &*json), Format::Json), json);
    let graph: Value = serde_json::from_str(&json).unwrap();
    let function = &graph["functions"][0];
    let node = function["nodes"].as_array().unwrap().iter().find(|node| node["op"] == "length").unwrap();
    let [start, end] = ["start", "end"].map(|key| node["span"][key].as_u64().unwrap() as usize);
    assert!(graph["sources"][0]["text"].as_str().unwrap()[start..end].starts_with("length(p - "));
    assert_eq!((&node["type"], &node["span"]["line"]), (&"f32".into(), &3.into()));
    assert!(function["edges"].as_array().unwrap().iter().any(|edge| edge["to"] == node["id"]));
}

#[test]
fn files_of_every_version_still_load_and_draw_their_picture() {
    let expected = picture(&compile(&file("compat/rings.glsl"), "none"));
    for name in ["compat/version-1.slir", "compat/version-1.json", "compat/version-2.slir", "compat/version-2.json"] {
        assert_eq!(picture(&compile(&file(name), "opt")), expected, "{name}");
    }
}

/// Links and drafts of version 1 hold a step's number. A preset that changes needs a migration for them.
#[test]
fn step_numbers_of_version_1_still_name_their_passes() {
    let listed = String::from_utf8(file("compat/steps-v1.txt").bytes).unwrap();
    for (preset, passes) in listed.lines().map(|line| line.split_once(": ").unwrap()) {
        let mut options = shaderlens::Options::default();
        options.passes = preset.to_owned();
        options.to = Some(Format::Wgsl);
        options.trace = true;
        let compilation = shaderlens::Compiler::new(options).compile(&[file("compat/rings.glsl")]);
        let passes: Vec<&str> = passes.split(' ').collect();
        assert_eq!(compilation.steps().take(passes.len()).collect::<Vec<_>>(), passes, "{preset}");
    }
}

#[test]
fn an_error_in_ir_text_has_its_line_and_column() {
    let cases = [
        ("return sine(%x)", "unknown op `sine`", "3:8"),
        ("return add(%x, %y)", "unknown value `%y`", "3:16"),
        ("return add(%x, 1u)", "`add` does not take (f32, u32)", "3:8"),
        ("%y: vec5f = sin(%x)", "unknown type `vec5f`", "3:5"),
        ("%x = sin(%x)", "`%x` is defined twice", "3:1"),
        ("return sin(%x %x)", "expected `,` or `)`", "3:15"),
        ("return call @g()", "unknown function `@g`", "3:13"),
        ("comment \"é\" $", "expected an instruction", "3:13"),
        ("return 4294967296u", "does not fit its type", "3:8"),
        ("return true", "", "3:1"),
        ("break", "", "3:1"),
    ];
    for (line, message, place) in cases {
        let source = format!("slir 1\nfn @f(%x: f32) -> f32 {{\n{line}\n}}");
        assert_refused(read("a.slir", source).module(), &[message, &format!("a.slir:{place}")]);
    }
    assert_refused(read("a.slir", "slir 3").module(), &["version 3", "a.slir:1:6"]);
}

#[test]
fn ir_text_past_a_limit_is_refused() {
    let deep =
        |open: &str, middle: &str, close: &str| [open.repeat(50_000), middle.to_owned(), close.repeat(50_000)].concat();
    let doubling: String = (0..60).map(|at| format!("fragment f{}(x) = f{at}(f{at}(x))\n", at + 1)).collect();
    let cases = [
        (format!("fn @f() -> f32 {{ return {} }}", deep("sin(", "1.0", ")")), "nests more than"),
        (format!("fn @f() {{ {} }}", deep("if true { ", "", "}")), "nests more than"),
        (format!("private @a: {}", deep("array<", "f32", ", 1>")), "nests more than"),
        (format!("settings [enables = {}]", deep("[", "", "]")), "nests more than"),
        ("const @a = array<f32, 4000000000>()".to_owned(), "at most"),
        ("fragment f(x) = f(x)".to_owned(), "uses itself"),
        (format!("fragment f0(x) = x + x\n{doubling}"), "too large"),
        ("fn @f() { call @f() }".to_owned(), "itself"),
    ];
    for (items, message) in cases {
        assert_refused(read("a.slir", format!("slir 1\n{items}")).module(), &[message, "a.slir:"]);
    }
}

#[test]
fn a_damaged_graph_is_refused_at_its_place() {
    let source = "slir 1\nfn @f(%x: f32) -> f32 { return sin(%x) }";
    let good: Value = serde_json::from_str(&text(&read("a.slir", source), Format::Json)).unwrap();
    let cases: [(&str, Value, &str); 8] = [
        ("/version", 3.into(), "version 3"),
        ("/format", "other".into(), "nor a graph"),
        ("/functions/0/nodes", 7.into(), "expected a sequence"),
        ("/functions/0/nodes/1/op", "sine".into(), "unknown op `sine`"),
        ("/functions/0/nodes/1/span/end", 9999.into(), "outside its source"),
        ("/functions/0/edges/0/from", 77.into(), "no region holds node 77"),
        ("/functions/0/edges/0/operand", 4_000_000_000u32.into(), "not all those before it"),
        ("/functions/0/regions/0/nodes/0", 0.into(), "listed twice"),
    ];
    for (pointer, value, message) in cases {
        let mut graph = good.clone();
        *graph.pointer_mut(pointer).unwrap() = value;
        assert_refused(read("a.json", format!("{graph:#}")).module(), &[message, "a.json:"]);
    }
    let misspelt = format!("{good:#}").replace("\"sin\"", "\"sine\"");
    let node = misspelt.lines().position(|line| line.contains("\"id\": 1,")).unwrap();
    assert_refused(read("a.json", misspelt).module(), &[&format!("a.json:{node}:9")]);
    assert_refused(read("a.json", "{\n \"format\": ]").module(), &["a.json:2:12"]);
    assert_refused(read("a.json", format!("{{\"version\": {}", "[".repeat(100_000))).module(), &["a.json:1:"]);
}

#[test]
fn a_graph_of_deep_regions_is_refused() {
    let depth = 20_000;
    let node = |id| serde_json::json!({ "id": id, "op": "loop" });
    let region = |id: u32| serde_json::json!({ "owner": id.checked_sub(1), "nodes": [id] });
    let (nodes, regions): (Vec<Value>, Vec<Value>) = (0..depth).map(|id| (node(id), region(id))).unzip();
    let function = serde_json::json!({ "name": "@f", "nodes": nodes, "edges": [], "regions": regions });
    let graph = serde_json::json!({ "format": "shaderlens-graph", "version": 1, "functions": [function] });
    assert_refused(read("a.json", graph.to_string()).module(), &["error"]);
}

/// Whatever a reader makes of a damaged file, it neither panics nor hands on IR that a printer trips over.
#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(6);
    for name in ["ir/everything.slir", "ir/by-hand.slir", "compat/version-1.json", "nnef/picture.nnef"] {
        let original = String::from_utf8(file(name).bytes).unwrap();
        let words: Vec<&str> =
            original.split_inclusive([' ', '(', ')', '[', ']', ',', '\n']).filter(|word| *word != " ").collect();
        for _ in 0..300 {
            let mut damaged = words.clone();
            damaged[random.usize(..words.len())] = if random.bool() { "" } else { words[random.usize(..words.len())] };
            let compilation = compile(&Input::new(name, damaged.concat()), "opt");
            if let Err(error) = compilation.output(Format::Ir) {
                assert!(!error.to_string().contains("internal error"), "{error}");
            }
        }
    }
}

#[test]
fn dot_has_a_cluster_for_each_region_and_keeps_names_as_text() {
    let source = r#"slir 1
        fn @"<b>&\"\\N"(%c: bool, %x: f32) -> f32 { %y = if %c { yield sin(%x) } else { yield %x }
        return %y }"#;
    let dot = text(&read("a.slir", source), Format::Dot);
    assert_eq!(dot.matches("subgraph cluster_").count(), 3, "{dot}");
    assert!(dot.contains(r#"label="@\"<b>&amp;\\\"\\\\N\"""#), "{dot}");
    let sine = dot.lines().find(|line| line.contains("= sin(%x")).unwrap().split_whitespace().next().unwrap();
    assert!(dot.contains(&format!("f0_1 -> {sine}\n")), "{dot}");
}

#[test]
fn a_sample_at_a_level_needs_a_constant_offset() {
    let source = "slir 2
fn @f(%t: texture_2d<f32>, %s: sampler, %at: vec2f, %by: vec2i) -> vec4f {
  return texture_sample_level(%t, %s, %at, 0.0, %by)
}";
    assert_refused(read("a.slir", source).module(), &["operand 5 of `texture_sample_level` must be a constant"]);
}
