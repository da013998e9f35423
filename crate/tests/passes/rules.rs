//! Every built-in rule, on seeded operands of every shape that it takes; and the rules that users give.

use fastrand::Rng;
use shaderlens::eval::Verdict;
use shaderlens::ops::Op;
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{compile_with, instructions, options, text, verdicts};

const TABLE: &str = include_str!("../../src/passes/rewrite/rules.txt");
/// Each rule is tried on this many instances that it matches, out of at most so many attempts.
const INSTANCES: usize = 4;
const ATTEMPTS: usize = 3000;

const ORDINARY: &str = "0.5, -0.75, 1.0, -1.0, 2.0, 0.3, -2.6, 3.25, 0.125, 1.7, -0.1, 5.5, 0.9, -4.0, 0.0, 0.6";
const EXTREME: &str =
    "0.0, -0.0, inf, -inf, nan, 1.0, -1.0, 0.1, -2.6, 3e38, -3e38, 1e-40, 0.5, 7.0, 1e-20, 16777217.0";
const INTEGERS: &str = "0, 1, -1, 2, 3, 7, -8, 31, 32, 100, 2147483647, -2147483648, 65536, -77, 5, 1";

/// A pattern as a fragment whose parameters stand for its names and its numbers, and operands for those.
struct Instance<'a> {
    rule: &'a str,
    random: &'a mut Rng,
    scalar: &'static str,
    width: usize,
    params: Vec<String>,
    operands: Vec<String>,
}

impl<'a> Instance<'a> {
    fn new(rule: &'a str, random: &'a mut Rng) -> Self {
        let scalar = ["f32", "f32", "f32", "i32", "u32", "bool"][random.usize(..6)];
        Instance { rule, scalar, width: random.usize(1..=4), random, params: Vec::new(), operands: Vec::new() }
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.random.usize(..choices.len())]
    }

    fn input(&mut self, scalar: &str) -> String {
        let index = format!("shr(mul(%seed, {}u), 28u)", self.random.u32(..) | 1);
        match scalar {
            "f32" => format!("extract(@floats, {index})"),
            "bool" => format!("lt({index}, 8u)"),
            _ => format!("{scalar}(extract(@integers, {index}))"),
        }
    }

    fn constant(&mut self, scalar: &str) -> String {
        let choices: &[&str] = match scalar {
            "f32" => &["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.25", "0.3", "-2.5", "3.0"],
            "i32" => &["0", "1", "-1", "3", "8", "-5", "2147483647"],
            "u32" => &["0u", "1u", "3u", "8u", "20u", "4294967295u"],
            _ => &["true", "false"],
        };
        self.pick(choices).to_owned()
    }

    fn variable(&mut self, name: &str) -> String {
        let says = |property: &str| self.rule.contains(&format!("{property}({name})"));
        let is_constant = says("constant") || says("power_of_two") || (self.random.u8(..8) == 0 && !says("variable"));
        let is_constant = is_constant || (matches!(name, "c" | "d" | "k") && self.random.u8(..4) > 0);
        let (is_lane, is_scalar, is_bounded) = (says("lane"), says("scalar"), says("positive") || says("number"));
        let is_matrix = matches!(name, "m" | "n") && (self.rule.contains("matmul") || self.rule.contains("transpose"));
        let scalar = match name {
            "i" | "j" => return self.random.usize(..self.width).to_string(),
            "p" => "bool",
            _ if self.rule.contains("convert") && self.random.bool() => self.pick(&["f32", "i32"]),
            _ => self.scalar,
        };
        let width = if is_scalar || (!is_matrix && self.random.u8(..5) == 0) { 1 } else { self.width };
        let count = if is_matrix { width * width } else { width };
        let lanes: Vec<_> =
            (0..count).map(|_| if is_constant { self.constant(scalar) } else { self.input(scalar) }).collect();
        let value = match width {
            _ if is_matrix => format!("mat{width}x{width}f({})", lanes.join(", ")),
            1 => lanes.join(""),
            _ => format!("vec{width}<{scalar}>({})", lanes.join(", ")),
        };
        let bounds =
            ["abs($)", "saturate($)", "sin($)", "exp($)", "max($, 0.5)", "min($, -1.0)", "and($, 7u)", "max($, 1u)"];
        let has_bound = self.rule.split_once(" if ").is_some_and(|(_, conditions)| conditions.contains(['<', '>']));
        match () {
            _ if is_lane => format!("extract({value}, {})", self.random.usize(..width)),
            _ if !is_constant && (is_bounded || has_bound) && self.random.bool() => {
                self.pick(&bounds).replace('$', &value)
            }
            _ => value,
        }
    }

    fn number(&mut self, text: &str) -> String {
        let scalar = if self.random.u8(..4) == 0 { self.pick(&["f32", "i32", "u32"]) } else { self.scalar };
        let literal = match scalar {
            _ if text.ends_with('u') || text.contains('.') => text.to_owned(),
            "f32" => format!("{text}.0"),
            "u32" => format!("{text}u"),
            _ => text.to_owned(),
        };
        if self.random.bool() { literal } else { format!("vec{}<{scalar}>({literal})", self.width) }
    }

    /// The pattern with a parameter for each name and number.
    fn body(&mut self) -> String {
        let (mut rest, mut body) = (self.rule["exact ".len()..].split(" => ").next().unwrap(), String::new());
        while !rest.is_empty() {
            let is_number = rest.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
            let is_word = is_number || rest.starts_with(char::is_alphabetic);
            let end = rest[1..].find(|next: char| !is_word || !(next.is_alphanumeric() || "._".contains(next)));
            let token = rest.get(..end.map_or(rest.len(), |end| end + 1)).unwrap();
            rest = &rest[token.len()..];
            let param = if is_number { format!("number{}", self.params.len()) } else { token.to_owned() };
            if (is_number || (is_word && token.len() == 1)) && !self.params.contains(&param) {
                let operand = if is_number { self.number(token) } else { self.variable(token) };
                self.operands.push(operand);
                self.params.push(param.clone());
            }
            body += &param;
        }
        body.replace("convert(", self.pick(&["convert<f32>(", "convert<i32>("]))
    }

    /// The instance after the rule has run as a user's would, if it has a type and the rule matches it.
    fn rewritten(mut self) -> Option<Compilation> {
        let (body, floats) = (self.body(), if self.rule.starts_with("exact") { EXTREME } else { ORDINARY });
        let source = |ty: &str, result: &str| {
            let text = format!(
                "slir 1\nconst @floats = array<f32, 16>({floats})\nconst @integers = array<i32, 16>({INTEGERS})
                uniform @salt: u32 [loose]\nfragment pattern({}) = {body}
                struct Out {{ at: vec4f [builtin = position], result: {ty} [location = 0, interpolation = flat] }}
                vertex fn @main(%index: u32 [builtin = vertex_index]) -> Out {{
                    %seed = add(%index, mul(load(@salt), 64u))\n%result = pattern({})
                    return Out(vec4f(0.0), {result})\n}}",
                self.params.join(", "),
                self.operands.join(", "),
            );
            [Input::new("instance.slir", text)]
        };
        let untyped = Compiler::new(options("none")).compile(&source("f32", "0.0"));
        let module = untyped.module().ok()?;
        let ty = instructions(module).filter(|inst| matches!(inst.op, Op::Fragment(_))).last()?.ty;
        let mut options = options("expand-helpers,user-rules");
        options.passes += if self.rule.starts_with("exact") { "" } else { "-fast" };
        options.rules = self.rule.to_owned();
        let compilation = Compiler::new(options).compile(&source(&module.type_name(ty).to_string(), "%result"));
        let is_matched = compilation.output_at(1, Format::Ir).ok()?.bytes != compilation.output(Format::Ir).ok()?.bytes;
        is_matched.then_some(compilation)
    }
}

/// What is wrong with a rule, if anything.
fn fault(rule: &str) -> Option<String> {
    let mut random = Rng::with_seed(1);
    let instances = (0..ATTEMPTS).filter_map(|_| Instance::new(rule, &mut random).rewritten());
    let instances: Vec<Compilation> = instances.take(INSTANCES).collect();
    if instances.len() < INSTANCES {
        return Some(format!("`{rule}` matched only {} instances", instances.len()));
    }
    instances.iter().find_map(|instance| match verdicts(instance).last()? {
        (_, Verdict::Same(agreement)) if agreement.unstable * 2 < agreement.inputs => None,
        (_, verdict) => Some(format!("`{rule}` {verdict}")),
    })
}

#[test]
fn every_built_in_rule_holds() {
    let rules: Vec<&str> = TABLE.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect();
    assert!(rules.len() > 200);
    let faults: Vec<String> = rules.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_property_test_finds_rules_that_only_nearly_hold() {
    for rule in [
        "exact a + 0 => a if float(a)",
        "exact a - a => 0 if float(a)",
        "exact !(a < b) => a >= b if float(a)",
        "exact a + b + x => a + (b + x) if float(a)",
        "exact a * 2 / 2 => a if integer(a)",
        "fast  sqrt(a * a) => a",
    ] {
        assert!(fault(rule).is_some_and(|fault| fault.contains("differs")), "{rule}: {:?}", fault(rule));
    }
}

const TOY: &str = "void mainImage(out vec4 colour, vec2 pixel) {
    vec2 at = pixel / iResolution.xy;
    float gap = at.x - at.y;
    colour = vec4(gap, sin(gap), 0, 1);
}";

fn with_rules(passes: &str, rules: &str) -> Compilation {
    let mut options = options(passes);
    options.rules = rules.to_owned();
    compile_with(Compiler::new(options), TOY)
}

#[test]
fn a_wrong_rule_is_caught_with_a_counterexample() {
    for (preset, pass) in [("port", "user-rules"), ("opt", "user-rules"), ("fast", "user-rules-fast")] {
        let compilation = with_rules(preset, "sub(a, b) => sub(b, a)");
        let wrong: Vec<_> = verdicts(&compilation).filter(|(_, verdict)| verdict.is_difference()).collect();
        let [(blamed, Verdict::Differs(difference))] = &wrong[..] else { panic!("{preset}: {wrong:?}") };
        assert_eq!(*blamed, pass);
        assert!(difference.input.iter().any(|[name, _]| name == "iResolution"), "{difference}");
        assert_ne!(difference.before, difference.after);
        assert_eq!(compilation.sources().text(difference.first.as_ref().unwrap().span), "at.x - at.y");
    }
}

#[test]
fn a_right_rule_stays_applied_though_a_built_in_one_is_its_reverse() {
    let compilation = with_rules("opt", "sub(a, b) => add(a, neg(b))");
    let ops: Vec<Op> = instructions(compilation.module().unwrap()).map(|inst| inst.op).collect();
    assert!(ops.contains(&Op::Neg) && !ops.contains(&Op::Sub), "{}", text(&compilation, Format::Ir));
    assert_eq!(crate::first_doubt(&compilation), None);
}

#[test]
fn a_rule_whose_result_matches_it_again_applies_once() {
    let compilation = with_rules("repeat,user-rules,end", "sin(a) => -sin(-a)");
    assert_eq!(instructions(compilation.module().unwrap()).filter(|inst| inst.op == Op::Neg).count(), 2);
}

#[test]
fn a_rule_matches_the_source_as_it_is_written() {
    let tangents = |passes: &str, body: &str| {
        let mut options = options(passes);
        options.rules = "fast sin(a) / cos(a) => tan(a)\nexact a * a => tan(a)".to_owned();
        let source = format!("@fragment fn main(@location(0) p: vec2f) -> @location(0) f32 {{ {body} }}");
        let compilation = compile_with(Compiler::new(options), &source);
        instructions(compilation.module().unwrap()).filter(|inst| inst.op == Op::Tan).count()
    };
    assert_eq!(tangents("user-rules-fast", "let top = sin(p.x + 1); return top / cos(p.x + 1);"), 1);
    assert_eq!(tangents("port", "var x = p.x; return x * x;"), 1);
    assert_eq!(tangents("port", "var x = p.x; let old = x; x = p.y; return old * x;"), 0);
    assert_eq!(tangents("port", "return p.x * p.y;"), 0);
}

#[test]
fn a_malformed_rule_is_an_error_at_its_place() {
    for (rules, message, place) in [
        ("a * 1 => a\nsin(a) => cos(b)", "`b` is not in the pattern", "b"),
        ("sine(a) => a", "sine", "sine(a)"),
        ("sin(a, b) => a", "`sin` does not take 2 operands", "sin(a, b)"),
        ("a => a + 0", "a pattern must be an op", "a"),
        ("abs(a) => a if large(a)", "unknown condition", "large(a)"),
    ] {
        let mut options = options("opt");
        options.rules = rules.to_owned();
        let compilation = Compiler::new(options).compile(&[Input::new("toy.glsl", TOY)]);
        let error = compilation.diagnostics().iter().find(|found| found.is_error()).expect(rules);
        assert!(error.message.contains(message), "{rules}: {}", error.message);
        assert_eq!(compilation.sources().text(error.span), place);
    }
}
