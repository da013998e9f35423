//! What the panels are told: positions, diffs, selections and histories.

use shaderlens::ops::Op;
use shaderlens::view::{GraphQuery, HistoryKind, Inspector, LineStatus, Range, Selection};
use shaderlens::{Format, Input};

use crate::compiler;

const SOURCE: &str = "// ☃ 𝛑
float wave(float x) { return sin(x * 3.0); }
void mainImage(out vec4 c, vec2 p) {
    float unused = exp(p.x);
    float sum = 0.0;
    for (int i = 1; i < 4; i++) sum += cos(p.y + float(i));
    float a = sqrt(p.x), b = sqrt(p.x /* again */);
    c = vec4(wave(p.x), wave(p.y), sum, a * b);
}
";

fn inspect(passes: &str) -> (Inspector, usize) {
    let compilation = compiler(passes).compile(&[Input::new("toy.glsl", SOURCE)]);
    compilation.module().unwrap();
    let last = compilation.steps().len() - 1;
    (Inspector::new(compilation), last)
}

fn select(text: &str) -> Selection {
    let from = SOURCE[..SOURCE.find(text).unwrap()].encode_utf16().count();
    Selection::Source { file: 0, from, to: from + text.len() }
}

fn text_of(range: Range) -> String {
    String::from_utf16(&SOURCE.encode_utf16().collect::<Vec<_>>()[range.from..range.to]).unwrap()
}

#[test]
fn spans_stay_right_through_inlining_unrolling_and_merging() {
    for preset in ["opt", "fast"] {
        let (inspector, _) = inspect(preset);
        let compilation = inspector.compilation();
        let module = compilation.module().unwrap();
        let [(_, function)] = module.functions.iter().collect::<Vec<_>>()[..] else { panic!("all is inlined") };
        let sources = |op| {
            let insts = function.walk().map(|id| &function[id]).filter(|inst| inst.op == op);
            insts.map(|inst| compilation.sources().text(inst.span)).collect::<Vec<_>>()
        };
        assert_eq!(sources(Op::Sin), ["sin(x * 3.0)"; 2]);
        assert_eq!(sources(Op::Cos), ["cos(p.y + float(i))"; 3]);
        assert!(sources(Op::Sqrt).iter().all(|&text| text == "sqrt(p.x)"));
        assert!(function.walk().all(|id| !function[id].span.is_none()));
    }
}

/// The lines of IR that a highlight stands for, the main one first.
fn lines(inspector: &Inspector, step: usize, selection: Selection) -> Vec<String> {
    let listing = inspector.listing(step, None).lines;
    let line = |key| listing.iter().find(|line| line.instruction == Some(key)).map(|line| line.text.clone());
    inspector.highlight(step, selection).instructions.into_iter().filter_map(line).collect()
}

#[test]
fn a_source_selection_finds_its_copies_and_what_it_was_merged_with() {
    let (inspector, last) = inspect("opt");
    let count = |step, text, op| lines(&inspector, step, select(text)).iter().filter(|line| line.contains(op)).count();
    assert_eq!([0, last].map(|step| count(step, "sin(x * 3.0)", "sin(")), [1, 2]);
    assert_eq!([0, last].map(|step| count(step, "cos(p.y + float(i))", "cos(")), [1, 3]);
    assert!(lines(&inspector, last, select("sqrt(p.x /* again */)"))[0].contains("sqrt("));
}

#[test]
fn a_cursor_selects_the_innermost_expression_in_utf16_positions() {
    let (inspector, _) = inspect("none");
    let Selection::Source { from, .. } = select("* 3.0") else { unreachable!() };
    let highlight = inspector.highlight(0, Selection::Source { file: 0, from, to: from });
    let [range] = highlight.ranges[..] else { panic!("{highlight:?}") };
    assert_eq!((text_of(range), range.line, range.column), ("x * 3.0".to_owned(), 2, 34));
}

/// The source of the main value for a cursor at the start of some text.
fn pointed_at(inspector: &Inspector, text: &str) -> Option<String> {
    let Selection::Source { from, .. } = select(text) else { unreachable!() };
    inspector.highlight(0, Selection::Source { file: 0, from, to: from }).ranges.first().copied().map(text_of)
}

#[test]
fn a_name_or_an_assignment_selects_its_value() {
    let (inspector, _) = inspect("none");
    let cases = [
        ("b = sqrt", "sqrt(p.x /* again */)"),
        ("a * b", "sqrt(p.x)"),
        ("x * 3.0", "float x"),
        ("sum, a", "sum"),
        ("= vec4", "vec4(wave(p.x), wave(p.y), sum, a * b)"),
    ];
    for (cursor, value) in cases {
        assert_eq!(pointed_at(&inspector, cursor).as_deref(), Some(value), "at `{cursor}`");
    }
    assert_eq!(pointed_at(&inspector, "☃"), None);
}

#[test]
fn an_instruction_is_followed_back_to_the_source() {
    let (inspector, last) = inspect("opt");
    let line = inspector.listing(last, None).lines.into_iter().rfind(|line| line.op.as_deref() == Some("sin")).unwrap();
    let selection = Selection::Instruction { step: last, instruction: line.instruction.unwrap() };
    assert!(lines(&inspector, 0, selection)[0].contains("sin("));
    let history = inspector.history(selection);
    assert_eq!(
        (history[0].kind, text_of(history[0].range.unwrap())),
        (HistoryKind::Lowered, "sin(x * 3.0)".to_owned())
    );
    let copy = history.iter().find(|event| event.kind == HistoryKind::Copied).unwrap();
    assert_eq!((copy.pass, text_of(copy.range.unwrap())), ("inline", "wave(p.y)".to_owned()));
}

#[test]
fn a_history_tells_of_merging_and_removal() {
    let (inspector, last) = inspect("opt");
    let merged = inspector.history(select("sqrt(p.x /* again */)"));
    let merge = merged.iter().find(|event| event.kind == HistoryKind::Merged).unwrap();
    assert_eq!(text_of(merge.range.unwrap()), "sqrt(p.x)");

    let Selection::Source { from, .. } = select("exp(") else { unreachable!() };
    let unused = Selection::Source { file: 0, from, to: from };
    let removal = inspector.highlight(last, unused).removed.unwrap();
    assert!(
        !lines(&inspector, removal.step - 1, unused).is_empty() && lines(&inspector, removal.step, unused).is_empty()
    );
    let end = inspector.history(unused).pop().unwrap();
    assert_eq!((end.kind, end.step), (HistoryKind::Removed, removal.step));
    assert!(!removal.reason.is_empty() && end.description.contains(removal.reason));
}

#[test]
fn every_diff_holds_both_listings_and_marks_only_what_changed() {
    let (inspector, last) = inspect("opt");
    let steps = inspector.summary().steps;
    let texts = |step| inspector.listing(step, None).lines.into_iter().map(|line| line.text).collect::<Vec<_>>();
    for (from, to) in (1..=last).map(|step| (step - 1, step)).chain([(0, last), (last, 0)]) {
        let diff = inspector.diff(from, to, None).lines;
        let old = diff
            .iter()
            .filter(|line| line.status != LineStatus::Added)
            .map(|line| line.before.as_ref().unwrap_or(&line.text));
        let new = diff.iter().filter(|line| line.status != LineStatus::Removed).map(|line| &line.text);
        assert!(old.eq(&texts(from)) && new.eq(&texts(to)), "{from} to {to}");
        if to == from + 1 && !steps[to].changed {
            assert!(diff.iter().all(|line| line.status == LineStatus::Same));
        }
    }
    let sqrt: Vec<_> =
        inspector.diff(0, last, None).lines.into_iter().filter(|line| line.text.contains("sqrt(")).collect();
    assert!(sqrt.iter().any(|line| line.status == LineStatus::Removed));
}

#[test]
fn output_marks_and_line_costs_lead_to_the_same_instructions() {
    let (inspector, last) = inspect("opt");
    let output = inspector.output(Some(last), Format::Wgsl);
    let text: Vec<u16> = output.text.unwrap().encode_utf16().collect();
    let sine = inspector.highlight(last, select("sin(x * 3.0)")).instructions[0];
    let marked = output.marks.iter().filter(|mark| mark.instruction == sine);
    assert!(
        marked.map(|mark| String::from_utf16(&text[mark.from..mark.to]).unwrap()).any(|text| text.contains("sin("))
    );

    let slow = |step| {
        inspector
            .costs(step)
            .iter()
            .map(|line| (line.line, line.cost.transcendental))
            .filter(|line| line.1 > 0)
            .collect::<Vec<_>>()
    };
    assert_eq!(slow(0), [(2, 1), (4, 1), (6, 1), (7, 2)]);
    assert_eq!(slow(last), [(2, 2), (6, 3), (7, 1)]);
}

#[test]
fn the_graph_opens_on_the_function_that_matters_and_names_it_as_listings_do() {
    let (inspector, _) = inspect("none");
    let function = |query| inspector.graph(0, &query).unwrap().function;
    assert_eq!(function(GraphQuery::default()), "mainImage");
    let focus = inspector.highlight(0, select("sin(x * 3.0)")).instructions.first().copied();
    assert_eq!(function(GraphQuery { focus, ..GraphQuery::default() }), "wave");
    assert_eq!(inspector.graph(0, &GraphQuery::default()).unwrap().functions, inspector.listing(0, None).functions);
}

#[test]
fn steps_and_keys_that_do_not_exist_give_nothing() {
    let (inspector, _) = inspect("opt");
    let instruction = "f99_99999".to_owned().try_into().unwrap();
    for selection in [
        Selection::Instruction { step: usize::MAX, instruction },
        Selection::Source { file: 9, from: 0, to: usize::MAX },
    ] {
        assert!(
            inspector.highlight(usize::MAX, selection).instructions.is_empty()
                && inspector.history(selection).is_empty()
        );
    }
    assert!(inspector.listing(usize::MAX, None).lines.is_empty());
    assert!(inspector.output(Some(usize::MAX), Format::Wgsl).text.is_none());
}
