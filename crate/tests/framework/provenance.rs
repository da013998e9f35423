//! What the panels are told of values that passes copy, take apart and move, and of whole invocations.

use shaderlens::eval::{Inputs, Probe, Turn};
use shaderlens::view::{Attempt, Graph, GraphQuery, Highlight, HistoryKind, Inspector, LineStatus, Selection, catalog};
use shaderlens::{Compiler, Format, Input};

use crate::options;

const SUNSET: &str = include_str!("../../../web/examples/sunset.glsl");

struct Page {
    source: String,
    inspector: Inspector,
    last: usize,
}

impl Page {
    fn new(passes: &str, source: &str) -> Page {
        let compilation = Compiler::new(options(passes)).compile(&[Input::new("toy.glsl", source)]);
        compilation.module().unwrap();
        let last = compilation.steps().len() - 1;
        Page { source: source.to_owned(), inspector: Inspector::new(compilation), last }
    }

    /// Just within the first character of some text.
    fn click(&self, text: &str) -> Selection {
        let at = self.source.find(text).unwrap();
        Selection::Source { file: 0, from: at, to: at }
    }

    fn follow(&self, text: &str) -> Highlight {
        self.inspector.highlight(self.last, self.click(text))
    }

    /// The op of each instruction that a click lights in the result.
    fn lit(&self, text: &str) -> Vec<String> {
        let (lines, keys) = (self.inspector.listing(self.last, None).lines, self.follow(text).instructions);
        lines
            .into_iter()
            .filter(|line| line.instruction.is_some_and(|key| keys.contains(&key)))
            .filter_map(|line| line.op)
            .collect()
    }

    fn probe(&self, text: &str, visit: Option<u32>) -> Probe {
        let origin = self.follow(text).origin.unwrap();
        let mut inputs = Inputs::default();
        (inputs.size, inputs.visit) = ([4, 1], visit);
        match self.inspector.probe(origin.step, origin.instruction, &inputs) {
            Attempt::Done(probe) => probe,
            Attempt::Failed(reason) => panic!("{reason}"),
        }
    }
}

fn toy(functions: &str, body: &str) -> String {
    format!("{functions}\nvoid mainImage(out vec4 c, vec2 p) {{\n{body}\n}}")
}

#[test]
fn a_parameter_becomes_its_arguments_and_a_return_its_value() {
    let page = Page::new("opt", SUNSET);
    let marks = page.inspector.output(Some(page.last), Format::Wgsl).marks;
    for text in ["x * 0.7", "seed * 5.0", "fragCoord / ", "return 0.06", "fragColor = "] {
        let Highlight { removed, instructions, .. } = page.follow(text);
        assert!(removed.is_none(), "`{text}`: {removed:?}");
        assert!(marks.iter().any(|mark| instructions.contains(&mark.instruction)), "`{text}` is not in the output");
        let history = page.inspector.history(page.click(text));
        assert!(history.iter().all(|event| event.kind != HistoryKind::Removed), "`{text}`: {history:#?}");
    }
    let history = page.inspector.history(page.click("x * 0.7"));
    assert!(history.iter().any(|event| event.pass == "inline" && event.description.contains("its argument")));

    let page =
        Page::new("opt", &toy("float f(float x) { return x; }", "c = vec4(f(sin(p.x)), f(cos(p.x)), f(0.25), 1);"));
    assert_eq!(page.lit("x; }"), ["sin", "cos"]);
    assert_eq!(page.follow("x; }").constants, ["0.25"]);
}

#[test]
fn a_vector_is_followed_into_its_lanes_unless_nothing_reads_it() {
    let body = "vec3 v = vec3(sin(p.x), cos(p.x), tan(p.x));
        vec2 idle = vec2(v.x, exp(p.y));
        vec2 patched = vec2(sqrt(p.x), p.y);
        patched.y = 2.0;
        c = vec4(v.x * v.y, patched.x * patched.y, 0, 1);";
    let page = Page::new("opt", &toy("", body));
    assert_eq!(page.lit("vec3(sin"), ["sin", "cos"]);
    assert_eq!(page.follow("vec3(sin").fate, "Its parts live on in 2 instructions.");
    assert!(page.lit("vec2(sqrt").contains(&"sqrt".to_owned()));
    for unused in ["vec2(v.x", "tan(", "exp("] {
        assert_eq!(page.follow(unused).removed.unwrap().reason, "its result is never used", "{unused}");
    }
}

#[test]
fn regrouped_work_is_followed_into_what_took_it_in_and_dropped_work_is_not() {
    let body = "float twice = p.x * 2.0, first = exp(p.x), lost = tan(p.y);
        first = sin(p.y);
        c = vec4(twice * 3.0, first, mix(cos(p.y), lost, bool(0)), 1);";
    let page = Page::new("fast", &toy("", body));
    assert_eq!(page.follow("* 2.0").fate, "It is worked into 1 instruction.");
    assert_eq!(page.lit("* 2.0"), ["mul"]);
    assert!(page.follow("exp(").removed.is_some() && page.follow("tan(").removed.is_some());
}

#[test]
fn statements_that_only_hand_something_on_are_not_called_unused() {
    let functions = "float level(float x) { if (x > 2.0) return 0.75; return 0.5; }
        void paint(inout vec4 c, float x) { c.y = sin(x); }";
    let body = "float gain = 0.0; gain = 0.125; c = vec4(level(p.x) * gain); paint(c, p.y);
        for (int i = 0; i < 2; i++) c.z = cos(c.z);";
    let page = Page::new("opt", &toy(functions, body));
    for (text, constant) in [("return 0.75", "0.75"), ("return 0.5", "0.5"), ("= 0.125", "0.125")] {
        assert_eq!(page.follow(text).constants, [constant], "{text}");
    }
    assert!(page.lit("paint(c, p").contains(&"sin".to_owned()));
    assert!(page.lit("for (").contains(&"cos".to_owned()));
}

#[test]
fn a_picture_has_a_run_for_each_call_and_says_which_have_nans() {
    let body = "if (p.x > 2.0) c.x = root(p.x + 1.5);\nc.y = root(p.x - 1.5);";
    let page = Page::new("opt", &toy("float root(float x) { return sqrt(x); }", body));
    let runs = page.probe("sqrt(", None).runs;
    let call = |line| Some(Turn::Call { function: "root".to_owned(), line: Some(line) });
    let found: Vec<_> = runs.iter().map(|run| (run.path.last().cloned(), run.has_nan)).collect();
    assert_eq!(found, [(call(3), false), (call(4), true)]);

    // The pixels that skip the first call do not show the second in its place.
    let first = page.probe("x); }", Some(runs[0].visit));
    assert_eq!((first.reached, first.values), (vec![false, false, true, true], vec![0.0, 0.0, 4.0, 5.0]));
    let second = page.probe("sqrt(", Some(runs[1].visit));
    assert_eq!((second.nan_count, &second.values[1..3]), (1, &[0.0, 1.0][..]));
}

#[test]
fn a_picture_has_a_run_for_each_trip_of_nested_loops() {
    let body = "for (int i = 0; i < 2; i++)\nfor (int j = 0; j <= i; j++) c.x += float(10 * i + j);";
    let page = Page::new("opt", &toy("", body));
    let trip = |turn: &Turn| if let Turn::Trip { trip, .. } = turn { Some(*trip) } else { None };
    let runs = page.probe("float(10", None).runs.into_iter().map(|run| {
        (run.path.iter().filter_map(trip).collect::<Vec<_>>(), page.probe("float(10", Some(run.visit)).values[0])
    });
    assert_eq!(runs.collect::<Vec<_>>(), [(vec![1, 1], 0.0), (vec![2, 1], 10.0), (vec![2, 2], 11.0)]);
}

#[test]
fn a_nan_past_the_limit_on_runs_is_still_shown() {
    let page = Page::new("none", &toy("", "for (int i = 0; i < 2100; i++) c.x = sqrt(i == 2070 ? -p.x : p.x);"));
    let runs = page.probe("sqrt(", None).runs;
    let faulty: Vec<_> = runs.iter().filter(|run| run.has_nan).collect();
    assert!(faulty.len() == 1 && faulty[0].is_rest);
    assert_eq!(page.probe("sqrt(", Some(faulty[0].visit)).nan_count, 4);
}

#[test]
fn hoisted_lines_are_shown_as_moved_and_their_loop_as_it_was() {
    let body = "for (int i = 0; i < iFrame; i++) c += sin(cos(tan(exp(log(sqrt(p.x))))));";
    let page = Page::new("promote-variables,hoist-invariants", &toy("", body));
    let lines = page.inspector.diff(page.last - 1, page.last, None).lines;
    let having = |text: &str| -> Vec<_> {
        lines.iter().filter(|line| line.text.contains(text)).map(|line| (line.status, line.moved, line.depth)).collect()
    };
    assert_eq!(having("loop"), [(LineStatus::Same, false, 1)]);
    assert_eq!(having("sin("), [(LineStatus::Added, true, 1), (LineStatus::Removed, true, 2)]);
    assert!(lines.iter().all(|line| line.moved == (line.status != LineStatus::Same)));
}

#[test]
fn an_invocation_counts_each_call_and_trip_at_every_step() {
    // A sine weighs 4. Each trip adds a test and a step, and the two sums an addition.
    let functions = "float f(float x, int n) { for (int i = 0; i < n; i++) x = sin(x); return x; }";
    let source = toy(functions, "c = vec4(f(p.x, 3) + f(p.y, 3));");
    let steps = Page::new("opt", &source).inspector.summary().steps;
    assert_eq!(
        (steps[0].invocation, steps[steps.len() - 1].invocation),
        (2.0 * 3.0 * 6.0 + 1.0, 2.0 * 3.0 * 4.0 + 1.0)
    );
    assert!(steps[steps.len() - 1].cost.total > steps[0].cost.total);

    let cost = |body| Page::new("none", &toy("", body)).inspector.summary().steps[0].invocation;
    assert_eq!(cost("for (float t = 1.0; t < 9.0; t *= 2.0) c.x = sin(t);"), 4.0 * 6.0);
    assert_eq!(cost("for (int i = 0; i < iFrame; i++) c.x = sin(c.x);"), 6.0);
}

#[test]
fn a_long_function_is_drawn_as_boxes_that_open() {
    let functions = format!("float deep(float x) {{\n{}return tanh(x); }}", "x = sin(x) + 0.5; ".repeat(45));
    let body = "c.x = deep(p.x);\nfor (int i = 0; i < iFrame; i++)\nif (c.y < p.y) c.y += deep(c.y);";
    let page = Page::new("opt", &toy(&functions, body));
    let graph = |query: &GraphQuery| page.inspector.graph(page.last, query).unwrap();
    let nodes = |graph: &Graph| graph.dot.matches(" [id=").count();
    let overview = graph(&GraphQuery::default());
    let titles: Vec<&str> = overview.boxes.iter().map(|group| group.title.as_str()).collect();
    for title in ["deep(), line 4", "loop, line 5", "if, line 6", "deep(), line 6"] {
        assert!(titles.contains(&title), "{titles:?}");
    }
    assert!(nodes(&overview) <= 50 && !overview.dot.contains("tanh"));

    let focus = page.follow("tanh(").instructions[0];
    let closed = overview.boxes.iter().find(|group| group.instructions.contains(&focus)).unwrap();
    let opened = graph(&GraphQuery { open: [(closed.id.clone(), true)].into(), ..GraphQuery::default() });
    assert!(nodes(&opened) > nodes(&overview));
    let focused = graph(&GraphQuery { focus: Some(focus), ..GraphQuery::default() });
    assert_eq!(focused.dot.matches("tanh").count(), 1);

    // Graphviz would make up a node for an edge to one that is hidden.
    for graph in [overview, opened, focused] {
        let edges = graph.dot.lines().filter_map(|line| line.trim().split_once(" -> "));
        for end in edges.flat_map(|(from, to)| [from, to.split(' ').next().unwrap()]) {
            assert!(graph.dot.contains(&format!("{end} [id={end},")), "{end}");
        }
        assert_eq!(graph.dot.matches('{').count(), graph.dot.matches('}').count());
    }
}

#[test]
fn a_fast_rule_is_reported_where_it_is_not_applied() {
    let reported = |passes: &str| -> Vec<String> {
        let mut options = options(passes);
        options.rules = "exact a + a => a * 2\nfast sin(a) => a".to_owned();
        let compilation = Compiler::new(options).compile(&[Input::new("toy.glsl", toy("", "c = vec4(sin(p.x));"))]);
        compilation.diagnostics().iter().map(|warning| compilation.sources().text(warning.span).to_owned()).collect()
    };
    assert_eq!(reported("opt"), ["sin(a) => a"]);
    assert!(reported("fast").is_empty() && reported("user-rules,user-rules-fast").is_empty());
}

#[test]
fn the_op_reference_starts_with_what_each_op_means() {
    let says_nothing =
        |help: &str| ["Defined as", "Its named", "Pure.", " "].iter().any(|start| help.starts_with(start));
    let ops = catalog().ops.into_iter().filter(|op| op.help.is_empty() || says_nothing(&op.help));
    assert_eq!(ops.map(|op| format!("{}: {}", op.registry, op.name)).collect::<Vec<_>>(), [""; 0]);
}
