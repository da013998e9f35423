//! Works out the constant calls that naga cannot, such as `mix` and `bitcast`, with the op table.
//!
//! Each such call is read by itself as code that runs, and folded. Its text then gives way to the name of a constant
//! that is added after the end, so every other byte keeps its offset.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::{Source, import};
use super::wgsl::{self, ADDED, Text, Tokens};
use crate::ir::{Constant, Module, Scalar, Type, Value};
use crate::ops::{self, Op};
use crate::options::Options;
use crate::source::{Sources, Span};

const FUNCTIONS: [&str; 9] =
    ["mix", "smoothstep", "transpose", "determinant", "ldexp", "modf", "frexp", "quantizeToF16", "bitcast"];
/// The tokens that may be looked at in all, which bounds the time. Reading one call counts as [`CALL_COST`].
const BUDGET: usize = 1 << 21;
const CALL_COST: usize = 1 << 10;

/// The text with those calls replaced, if it has any.
pub(crate) fn fold_calls(text: &str) -> Option<String> {
    let tokens = Tokens::new(text);
    let name = |range: Range<usize>| Some((tokens.at(tokens.declared_name(range.clone())?), range));
    let declarations = tokens.declarations().into_iter().filter_map(name).collect();
    let mut folder =
        Folder { tokens: &tokens, declarations, text: text.to_owned(), added: String::new(), count: 0, budget: BUDGET };
    let mut calls: Vec<_> = (0..tokens.list.len()).filter_map(|index| folder.call_at(index)).collect();
    // A call can depend on one inside it, or on a constant that is declared later.
    let mut before = usize::MAX;
    while calls.len() < std::mem::replace(&mut before, calls.len()) {
        calls.retain(|call| folder.fold(call).is_none());
    }
    (folder.count > 0).then(|| folder.text + &folder.added)
}

struct Folder<'a> {
    tokens: &'a Tokens<'a>,
    declarations: FxHashMap<&'a str, Range<usize>>,
    text: String,
    /// The declarations of the results, one a line.
    added: String,
    count: usize,
    budget: usize,
}

/// Token positions.
struct Call {
    callee: usize,
    open: usize,
    last: usize,
}

impl<'a> Folder<'a> {
    fn spend(&mut self, tokens: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(tokens)?;
        Some(())
    }

    fn call_at(&mut self, callee: usize) -> Option<Call> {
        let (tokens, name) = (self.tokens, self.tokens.at(callee));
        let is_packing = ["pack4x", "pack2x", "unpack4x", "unpack2x"].iter().any(|start| name.starts_with(start));
        (is_packing || FUNCTIONS.contains(&name)).then_some(())?;
        let open = if name == "bitcast" { tokens.find(callee, "(") } else { callee + 1 };
        (tokens.at(open) == "(").then_some(())?;
        let mut depth = 0;
        let close = (open..tokens.list.len()).take(self.budget).find(|&index| {
            depth += i32::from(tokens.at(index) == "(") - i32::from(tokens.at(index) == ")");
            depth == 0
        });
        self.spend(close.map_or(self.budget, |close| close - callee))?;
        // The struct that these two give has no name to be written by, so only a member of it can be folded.
        let last = close? + if matches!(name, "modf" | "frexp") { 2 } else { 0 };
        (last < tokens.list.len()).then_some(Call { callee, open, last })
    }

    fn fold(&mut self, call: &Call) -> Option<()> {
        let bytes = self.tokens.bytes(call.callee, call.last);
        let name = format!("{ADDED}{}", self.count);
        (name.len() <= bytes.len()).then_some(())?;
        // It has gone with a call around it.
        self.text.get(bytes.clone()).filter(|text| text.starts_with(self.tokens.at(call.callee)))?;
        let mut names: FxHashSet<&str> = self.names_in(call.callee..call.last + 1).collect();
        let locals = self.local_constants(call.callee, &mut names)?;
        let globals = self.module_constants(names)?;
        self.spend(CALL_COST + self.count)?;
        let read = |call: &str| {
            let body =
                locals.iter().fold(format!("let {ADDED} = {call};"), |inner, local| format!("{local} {{ {inner} }}"));
            evaluate(&format!("enable f16; {globals}{} fn {ADDED}read() {{ {body} }}", self.added))
        };
        let written = &self.text[bytes.clone()];
        let value = match read(written) {
            Some((module, value)) => spell(&module, &value, false),
            // With only abstract arguments, naga finds no type for the call. The result is then abstract too.
            None => {
                let (callee, arguments) = written.split_at(self.tokens.list[call.open].end as usize - bytes.start);
                read(&format!("{callee}1f * {arguments}")).and_then(|(module, value)| spell(&module, &value, true))
            }
        }?;
        self.added += &format!("\nconst {name} = {value};");
        wgsl::overwrite(&mut self.text, bytes, &name);
        self.count += 1;
        Some(())
    }

    fn names_in(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> + use<'a> {
        let tokens = self.tokens;
        range
            .filter(move |&index| tokens.is_word(index) && tokens.at(index.wrapping_sub(1)) != ".")
            .map(|index| tokens.at(index))
    }

    fn text_of(&self, range: Range<usize>) -> Option<&str> {
        self.text.get(self.tokens.bytes(range.start, range.end - 1))
    }

    /// The `const` statements before a token that `names` need, last first. Leaves the names of module scope.
    /// Fails if one may be a variable or a parameter.
    fn local_constants(&mut self, from: usize, names: &mut FxHashSet<&'a str>) -> Option<Vec<String>> {
        let tokens = self.tokens;
        let start = self.declarations.values().find(|range| range.contains(&from))?.start;
        self.spend(self.declarations.len())?;
        let (mut found, mut closed) = (Vec::new(), 0u32);
        // Its own statement is not in scope yet.
        let statement = (start..from).rfind(|&index| matches!(tokens.at(index), ";" | "{" | "}")).unwrap_or(start);
        for index in (start + 1..=statement).rev() {
            self.spend(1)?;
            match (tokens.at(index - 1), tokens.at(index)) {
                (_, "}") => closed += 1,
                (_, "{") => closed = closed.saturating_sub(1),
                (_, name) if closed > 0 || !names.contains(name) => {}
                ("const", name) if tokens.at(index.wrapping_sub(2)) != "(" => {
                    let end = tokens.find(index, ";") + 1;
                    names.remove(name);
                    names.extend(self.names_in(index + 1..end));
                    found.push(self.text_of(index - 1..end)?.to_owned());
                }
                ("const" | "let" | "var", _) => return None,
                (before, _) if tokens.at(index + 1) == ":" && before != "case" => return None,
                (">", _) if tokens.at(index + 1) == "=" => return None,
                _ => {}
            }
        }
        Some(found)
    }

    /// The declarations that `names` need. Fails if one is of something that runs.
    fn module_constants(&mut self, mut names: FxHashSet<&'a str>) -> Option<String> {
        let (mut pending, mut text) = (Vec::from_iter(names.iter().copied()), String::new());
        while let Some(name) = pending.pop() {
            let Some(range) = self.declarations.get(name).cloned() else { continue };
            matches!(self.tokens.at(range.start), "const" | "alias" | "struct").then_some(())?;
            self.spend(range.len())?;
            pending.extend(self.names_in(range.clone()).filter(|used| names.insert(used)));
            text += self.text_of(range)?;
        }
        Some(text)
    }
}

/// The value that the one function of a text computes last.
fn evaluate(text: &str) -> Option<(Module, Constant)> {
    let file = Sources::default().add("", text);
    let parsed = wgsl::parse(text, &|_| Span::NONE).ok()?;
    wgsl::validate(&parsed).ok()?;
    let source = Text::new(&file, Tokens::new(text));
    let mut module = import(&parsed, Source::Wgsl(&source), &Options::default(), &mut Vec::new()).ok()?;
    let function = module.functions.iter().next()?.1.clone();
    let (mut values, mut last) = (FxHashMap::<Value, Value>::default(), None);
    for id in function.walk().filter(|&id| function[id].ty != Type::Void) {
        let inst = &function[id];
        let args: Vec<Value> = inst.args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
        let value = if inst.op == Op::Let { args[0] } else { ops::fold(&mut module, inst.op, inst.ty, &args)? };
        values.insert(id.into(), value);
        last = Some(value);
    }
    let value = module.as_constant(last?)?.clone();
    Some((module, value))
}

fn spell(module: &Module, Constant { ty, lanes }: &Constant, is_abstract: bool) -> Option<String> {
    let scalar = ty.scalar()?;
    let number = |&bits| match scalar.decode(bits) {
        whole if scalar.is_integer() => Some(whole.to_string()),
        float => float.is_finite().then(|| format!("{float:?}")),
    };
    let (name, numbers) = (module.type_name(*ty), lanes.iter().map(number).collect::<Option<Vec<_>>>()?.join(", "));
    let name = if is_abstract && scalar == Scalar::F32 {
        name.trim_end_matches("<f32>").trim_end_matches("f32")
    } else {
        &name
    };
    Some(format!("{name}({numbers})"))
}
