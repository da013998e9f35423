//! Keeps one copy of a function that both stages of a pair define alike, as a shared include makes them do.
//!
//! ```text
//! fn @sq(%x: f32) -> f32 { return mul(%x, %x) }          fn @sq(%x: f32) -> f32 { return mul(%x, %x) }
//! fn @sq.2(%x: f32) -> f32 { return mul(%x, %x) }   =>
//! vertex fn @vs_main() … { … call @sq.2(…) … }           vertex fn @vs_main() … { … call @sq(…) … }
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{Build, Function, FunctionId, InstId, Item, Place, Symbol, Table, Value};
use crate::ops::Op;
use crate::options::{Format, Options};
use crate::transform::{Context, Pass, Scope};

const SHARED: &str = "an equal function of the same name stays";

pub(crate) struct ShareFunctions;

impl Pass for ShareFunctions {
    fn name(&self) -> &'static str {
        "share-functions"
    }

    fn help(&self) -> &'static str {
        "Keeps one copy of a function that both stages define alike"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    /// A GLSL file holds one stage, which keeps its own copy with its own precision.
    fn should_run(&self, options: &Options) -> bool {
        options.to != Some(Format::Glsl)
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let mut kept = FxHashMap::<Symbol, Vec<FunctionId>>::default();
        let mut twins = Table::<FunctionId, Option<FunctionId>>::default();
        let mut duplicates = Vec::new();
        // Two callers are equal only once their callees are one.
        for id in cx.module().callees_first() {
            cx.open(Item::Function(id), |cx| redirect_calls(cx, &twins));
            let functions = &cx.module().functions;
            if functions[id].entry.is_some() {
                continue;
            }
            let namesakes = kept.entry(functions[id].name).or_default();
            match namesakes.iter().find(|&&other| is_same_code(&functions[other], &functions[id])) {
                Some(&twin) => {
                    twins[id] = Some(twin);
                    duplicates.push((id, twin));
                }
                None => namesakes.push(id),
            }
        }
        for (id, twin) in duplicates {
            let Function { name, span, comment, .. } = cx.module().functions[id];
            cx.remark(span, |cx| {
                format!("`{}` is defined twice with the same code: one copy stays", &cx.module()[name])
            });
            cx.open(Item::Function(twin), |cx| take_higher_precisions(cx, id));
            cx.open(Item::Function(twin), |cx| stand_for(cx, id));
            if comment.is_some() && cx.module().functions[twin].comment.is_none() {
                cx.open(Item::Function(twin), |cx| *cx.edit_header().comment = comment);
            }
            cx.remove_item(Item::Function(id), SHARED);
        }
    }
}

fn redirect_calls(cx: &mut Context, twins: &Table<FunctionId, Option<FunctionId>>) {
    cx.each(|cx, id| {
        if let Op::Call(callee) = cx[id].op
            && let Some(twin) = twins[callee]
        {
            cx.edit(id, SHARED).op = Op::Call(twin);
        }
    });
}

/// The stages' default precisions often differ, and more precision is always allowed.
fn take_higher_precisions(cx: &mut Context, duplicate: FunctionId) {
    let (kept, duplicate) = (cx.function(), &cx.module().functions[duplicate]);
    let of_result = kept.qualifiers.merge(duplicate.qualifiers);
    let merged = |(ours, theirs): (InstId, InstId)| (ours, kept[ours].qualifiers.merge(duplicate[theirs].qualifiers));
    let of_values: Vec<_> = code(kept).zip(code(duplicate)).map(merged).collect();
    for (id, qualifiers) in of_values {
        if cx[id].qualifiers != qualifiers {
            cx.edit(id, "the other stage asks for more precision").qualifiers = qualifiers;
        }
    }
    if cx.function().qualifiers != of_result {
        *cx.edit_header().qualifiers = of_result;
    }
}

fn stand_for(cx: &mut Context, duplicate: FunctionId) {
    let pairs: Vec<_> = code(cx.function()).zip(code(&cx.module().functions[duplicate])).collect();
    for (ours, inst) in pairs {
        cx.substitute(Place { function: duplicate, inst }, ours.into(), SHARED);
    }
}

fn code(function: &Function) -> impl Iterator<Item = InstId> {
    function.definitions().filter(|&id| !matches!(function[id].op, Op::Comment { .. }))
}

/// Whether two functions differ in nothing but comments, qualifiers and the names of their values.
fn is_same_code(a: &Function, b: &Function) -> bool {
    if a.result != b.result || a.filters != b.filters || code(a).count() != code(b).count() {
        return false;
    }
    let shape = |function: &'_ Function, id: InstId| -> Vec<_> {
        let regions = function[id].regions().iter().map(|&region| &function[region]);
        regions.map(|region| (region.cases.clone(), region.params().len())).collect()
    };
    let mut counterpart = Table::<InstId, Option<InstId>>::with_length(a.id_bound());
    for (ours, theirs) in code(a).zip(code(b)) {
        let in_b = |&arg: &Value| arg.inst().and_then(|id| counterpart[id]).map_or(arg, Value::Inst);
        let is_same = a[ours].op == b[theirs].op
            && a[ours].ty == b[theirs].ty
            && a[ours].args.iter().map(in_b).eq(b[theirs].args.iter().copied())
            && shape(a, ours) == shape(b, theirs);
        if !is_same {
            return false;
        }
        counterpart[ours] = Some(theirs);
    }
    true
}
