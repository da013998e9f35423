//! The JavaScript bindings, in a browser. `scripts/test-wasm` runs them.
#![cfg(all(target_arch = "wasm32", feature = "js"))]

use js_sys::{Array, Function, JSON, Reflect, Uint8Array};
use serde_json::{Value, json};
use shaderlens::js::{Compilation, catalog, detect_language, last_panic};
use wasm_bindgen::{JsCast, JsError, JsValue};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

/// The comment has characters of two, three and four bytes, the last of which is two UTF-16 units.
const TOY: &str = "void mainImage(out vec4 color, in vec2 pixel) {
    /* é→😀 */ float unused = sin(pixel.y);
    color = vec4(sqrt(pixel.x), iTime, 0.75, 1.0);
}";
const PASSES: &str = "promote-variables,remove-dead-code";
const LAST: usize = 2;

type Answer = Result<JsValue, JsError>;

fn js(value: Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap()
}

fn plain(answer: Answer) -> Value {
    let text = JSON::stringify(&answer.map_err(JsValue::from).unwrap()).unwrap().as_string();
    text.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap())
}

fn refusal<T>(result: Result<T, JsError>) -> String {
    let thrown = JsValue::from(result.err().expect("a refusal"));
    thrown.dyn_into::<js_sys::Error>().expect("a real Error").message().into()
}

fn request(text: &str, options: Value) -> JsValue {
    js(json!({ "inputs": [{ "name": "sky.glsl", "text": text }], "options": options }))
}

fn compile(request: JsValue) -> Compilation {
    Compilation::new(request, None).map_err(JsValue::from).unwrap()
}

fn traced(text: &str) -> Compilation {
    compile(request(text, json!({ "passes": PASSES, "trace": true })))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// What JavaScript's `slice` gives for a range.
fn slice(whole: &str, range: &Value) -> String {
    let [from, to] = ["from", "to"].map(|end| range[end].as_u64().unwrap() as usize);
    String::from_utf16(&whole.encode_utf16().collect::<Vec<_>>()[from..to]).unwrap()
}

fn selection(part: &str) -> JsValue {
    let from = TOY[..TOY.find(part).unwrap()].encode_utf16().count();
    js(json!({ "kind": "source", "file": 0, "from": from, "to": from + part.len() }))
}

fn line_of<'a>(listing: &'a Value, op: &str) -> Option<&'a Value> {
    list(&listing["lines"]).iter().find(|line| line["op"] == op)
}

#[wasm_bindgen_test]
fn the_catalog_has_presets_passes_and_ops() {
    let catalog = plain(catalog());
    for (kind, name) in [("presets", "opt"), ("passes", "remove-dead-code"), ("ops", "sqrt")] {
        let entry = list(&catalog[kind]).iter().find(|entry| entry["name"] == name).expect(name);
        assert_ne!(text(&entry["help"]), "");
    }
}

#[wasm_bindgen_test]
fn a_language_is_detected_by_name_or_content() {
    assert_eq!(plain(detect_language(js(json!({ "name": "a", "text": TOY })))), "shadertoy");
    assert_eq!(plain(detect_language(js(json!({ "name": "a.WGSL", "text": "" })))), "wgsl");
    assert!(refusal(detect_language(js(json!({ "name": "a" })))).contains("needs `text`"));
}

#[wasm_bindgen_test]
fn a_summary_has_a_step_for_each_pass_and_progress_names_them() {
    let heard = Array::new();
    let report = Function::new_with_args("pass, step", "this.push(`${step} ${pass}`); throw new Error('ignored')");
    let request = request(TOY, json!({ "passes": PASSES, "trace": true }));
    let compilation = Compilation::new(request, Some(report.bind0(&heard))).map_err(JsValue::from).unwrap();
    let summary = plain(compilation.summary());
    assert_eq!((&summary["ok"], &summary["entryPoints"][0]["stage"]), (&json!(true), &json!("fragment")));
    assert_eq!(summary["steps"][LAST]["pass"], "remove-dead-code");
    assert!(summary["steps"][LAST]["instructions"].as_u64() < summary["steps"][0]["instructions"].as_u64());
    assert!(heard.includes(&"2 remove-dead-code".into(), 0));
}

#[wasm_bindgen_test]
fn a_bad_shader_is_a_diagnostic_that_counts_in_utf16() {
    let source = TOY.replace("sin(pixel.y)", "missing");
    let compilation = traced(&source);
    let summary = plain(compilation.summary());
    let range = &summary["diagnostics"][0]["range"];
    assert_eq!((&summary["ok"], &range["line"], &range["column"]), (&json!(false), &json!(2), &json!(31)));
    assert_eq!(slice(&source, range), "missing");
    let output = plain(compilation.output(None, "wgsl".into()));
    assert_eq!((&output["text"], &output["diagnostics"][0]["range"]), (&Value::Null, range));
    assert_eq!(plain(compilation.reflection(None)), Value::Null);
}

#[wasm_bindgen_test]
fn a_malformed_argument_throws_an_error_that_names_it() {
    assert!(refusal(Compilation::new(js(json!({})), None)).contains("inputs"));
    assert!(refusal(Compilation::new(request(TOY, json!({ "pases": "opt" })), None)).contains("pases"));
    assert!(refusal(Compilation::new(request(TOY, json!({ "from": "cg" })), None)).contains("cg"));
    let compilation = traced(TOY);
    assert!(refusal(compilation.output(None, "cg".into())).starts_with("bad format"));
    assert!(refusal(compilation.highlight(0, JsValue::NULL)).starts_with("bad selection"));
    assert!(refusal(compilation.history(js(json!({ "kind": "all" })))).starts_with("bad selection"));
    assert!(refusal(compilation.graph(0, 1.into())).starts_with("bad query"));
    assert!(refusal(compilation.run(None, js(json!({ "size": "big" })))).starts_with("bad inputs"));
    assert!(refusal(compilation.probe(0, "x".into(), js(json!({})))).starts_with("bad instruction"));
    assert_eq!(last_panic(), None);
}

#[wasm_bindgen_test]
fn a_step_that_does_not_exist_is_empty() {
    let (compilation, step) = (traced(TOY), 99);
    assert_eq!(plain(compilation.listing(step, None))["lines"], json!([]));
    assert_eq!([plain(compilation.remarks(step)), plain(compilation.costs(step))], [json!([]), json!([])]);
    assert_eq!(plain(compilation.graph(step, js(json!({})))), Value::Null);
    assert_eq!(plain(compilation.output(Some(step), "wgsl".into()))["text"], Value::Null);
    assert_eq!(plain(compilation.check(step))["verdict"]["kind"], "notChecked");
    assert!(plain(compilation.run(Some(step), js(json!({}))))["failed"].is_string());
}

#[wasm_bindgen_test]
fn listings_diffs_costs_and_graphs_show_what_a_pass_removed() {
    let compilation = traced(TOY);
    let before = plain(compilation.listing(0, Some("mainImage".into())));
    let sine = text(&line_of(&before, "sin").unwrap()["instruction"]);
    assert_eq!(line_of(&plain(compilation.listing(LAST, None)), "sin"), None);
    assert_eq!(line_of(&plain(compilation.diff(0, LAST, None)), "sin").unwrap()["status"], "removed");

    let costly =
        |step| list(&plain(compilation.costs(step))).iter().map(|cost| cost["line"].clone()).collect::<Value>();
    assert_eq!([costly(0), costly(LAST)], [json!([2, 3]), json!([3])]);
    let graph = |step| plain(compilation.graph(step, js(json!({ "function": "mainImage" }))));
    assert_eq!([0, LAST].map(|step| text(&graph(step)["dot"]).contains(sine)), [true, false]);
}

#[wasm_bindgen_test]
fn a_selection_after_wide_characters_is_followed_to_its_removal() {
    let compilation = traced(TOY);
    assert_eq!(slice(TOY, &plain(compilation.highlight(0, selection("sin(pixel.y)")))["ranges"][0]), "sin(pixel.y)");
    assert_eq!(plain(compilation.highlight(LAST, selection("sin(pixel.y)")))["removed"]["pass"], "remove-dead-code");
    let history = plain(compilation.history(selection("sin(pixel.y)")));
    assert_eq!([&history[0]["kind"], &list(&history).last().unwrap()["kind"]], ["lowered", "removed"]);
}

#[wasm_bindgen_test]
fn a_remark_has_its_place() {
    let source = TOY.replace("sin(pixel.y)", "pixel.y * int(iTime)");
    let source = format!("#version 330\n{source}");
    let remarks = plain(traced(&source).remarks(0));
    assert!(list(&remarks).iter().any(|remark| slice(&source, &remark["range"]) == "int(iTime)"), "{remarks}");
}

#[wasm_bindgen_test]
fn output_marks_count_in_utf16() {
    let output = plain(traced(TOY).output(Some(0), "wgsl".into()));
    let wgsl = text(&output["text"]);
    assert!(wgsl.contains('😀'));
    assert!(list(&output["marks"]).iter().any(|mark| slice(wgsl, mark) == "sqrt(pixel.x)"), "{output}");
}

#[wasm_bindgen_test]
fn bytes_cross_as_typed_arrays_both_ways() {
    let output = traced(TOY).output(None, "spirv".into()).map_err(JsValue::from).unwrap();
    let bytes: Uint8Array = Reflect::get(&output, &"bytes".into()).unwrap().dyn_into().unwrap();
    let (file, request) = (js(json!({ "name": "upload" })), js(json!({})));
    Reflect::set(&file, &"bytes".into(), &bytes).unwrap();
    Reflect::set(&request, &"inputs".into(), &Array::of1(&file)).unwrap();
    let summary = plain(compile(request).summary());
    assert_eq!((&summary["ok"], &summary["language"]), (&json!(true), &json!("spirv")));
}

#[wasm_bindgen_test]
fn reflection_lists_the_uniforms() {
    let reflection = plain(traced(TOY).reflection(Some(LAST)));
    assert!(list(&reflection["bindings"][0]["buffer"]["members"]).iter().any(|member| member["name"] == "iTime"));
}

#[wasm_bindgen_test]
fn the_interpreter_runs_probes_and_checks() {
    let compilation = traced(TOY);
    let inputs = || js(json!({ "size": [1, 1], "set": { "iTime": "3" } }));
    let root = f64::from(0.5_f32.sqrt());
    assert_eq!(plain(compilation.run(None, inputs()))["done"]["pixels"], json!([root, 3, 0.75, 1]));
    let listing = plain(compilation.listing(LAST, None));
    let instruction = text(&line_of(&listing, "sqrt").unwrap()["instruction"]).to_owned();
    assert_eq!(plain(compilation.probe(LAST, instruction, inputs()))["done"]["values"], json!([root]));
    assert_eq!(plain(compilation.check(LAST))["verdict"]["kind"], "same");
}

#[wasm_bindgen_test]
fn the_trace_is_versioned_json() {
    let trace: Value = serde_json::from_str(&traced(TOY).trace()).unwrap();
    assert_eq!((&trace["version"], list(&trace["steps"]).len()), (&json!(1), LAST + 1));
    assert!(text(&trace["steps"][0]["ir"]).starts_with("slir 2"));
}
