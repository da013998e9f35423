//! Keeps `generated.rs` true to `rules.txt`. Parsing the table at each start would take a sixth of a compilation.
//!
//! It is a test because a build script cannot use the crate's own parser and op table.

use std::fmt::Write;
use std::fs;

use crate::ir::Module;
use crate::passes::rewrite::condition::Condition;
use crate::passes::rewrite::rule::{Head, Rule, Term, parse_line};
use crate::registry::Stack;
use crate::registry::syntax::Parser;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes/rewrite/table/generated.rs");

const PREFACE: &str = "//! @generated from `rules.txt` by `cargo test --lib generated`. Do not edit.

use std::borrow::Cow::Borrowed;

use crate::ir::{Scalar::*, Type, Type::Void};
use crate::ops::Op;
use crate::passes::rewrite::condition::{Condition::*, Property};
use crate::passes::rewrite::rule::{Head, Operands, Rule, Term::*};
use crate::source::Span;

pub(super) static RULES: &[Rule] = &[
";

fn term(term: &Term) -> String {
    match term {
        Term::Call(Head::Op(op, crate::ir::Type::Void), args) => format!("Call(Head::Op(Op::{op:?}, Void), {args:?})"),
        Term::Call(Head::Op(op, told), args) => format!("Call(Head::Op(Op::{op:?}, Type::{told:?}), {args:?})"),
        Term::Call(head, args) => format!("Call(Head::{head:?}, {args:?})"),
        Term::Variable(_) | Term::Number(..) => format!("{term:?}"),
    }
}

fn condition(condition: &Condition) -> String {
    match condition {
        Condition::Has(property, term) => format!("Has(Property::{property:?}, {term})"),
        Condition::Compares(op, terms) => format!("Compares(Op::{op:?}, {terms:?})"),
    }
}

fn borrowed<T>(items: &[T], write: fn(&T) -> String) -> String {
    format!("Borrowed(&[{}])", items.iter().map(write).collect::<Vec<_>>().join(", "))
}

fn source() -> String {
    let (registries, mut scratch, mut source) = (Stack::default(), Module::default(), PREFACE.to_owned());
    for line in include_str!("../rules.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let rule = parse_line(Parser::built_in(line), &registries, &mut scratch);
        let Rule { terms, result, conditions, fragments, is_exact, .. } =
            rule.unwrap_or_else(|error| panic!("{line}: {error}"));
        let text = &line["exact ".len()..];
        let terms = borrowed(&terms, term);
        let conditions = borrowed(&conditions, condition);
        let fragments = borrowed(&fragments, |name| format!("Borrowed({name:?})"));
        write!(source, "    Rule {{ text: {text:?}, is_exact: {is_exact}, terms: {terms}, result: {result}, ").unwrap();
        writeln!(source, "conditions: {conditions}, fragments: {fragments}, span: Span::NONE }},").unwrap();
    }
    source + "];\n"
}

#[test]
fn the_generated_table_is_that_of_the_rules() {
    let source = source();
    if !fs::read_to_string(PATH).unwrap().lines().eq(source.lines()) {
        fs::write(PATH, source).unwrap();
        panic!("the generated table was out of date and has been written again: commit it");
    }
}
