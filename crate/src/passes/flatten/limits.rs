//! What keeps a shader from being a graph, and what its author can do about it.

use rustc_hash::FxHashSet;

use super::GraphKind;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, FunctionId, Inst, Module, Type, Value};
use crate::ops::{Effect, Op};
use crate::registry::nnef::MAX_GRAPH_OPS;
use crate::source::Span;
use crate::transform::Context;

/// The most scalar operations that are made. Some of them will turn out to be unused.
pub(crate) const MAX_SIZE: usize = 2 * MAX_GRAPH_OPS;

/// The most instructions and scalars that are gone through, those that fold included.
pub(crate) const MAX_WORK: usize = 40 * MAX_GRAPH_OPS;

/// A loop has no bound once this many trips in a row have compared no constants.
pub(crate) const MAX_BLIND_TRIPS: usize = 16;

/// How many values of a condition are searched for uniforms.
const MAX_SEARCHED: usize = 256;

/// A loop that is being unrolled.
#[derive(Default)]
pub(crate) struct Unrolling {
    pub span: Span,
    pub trips: usize,
    /// The trips since it last compared constants, as a counter does.
    pub blind_trips: usize,
    /// The conditions of its first trip that only the pixel or the uniforms decide.
    pub conditions: Vec<Value>,
}

pub(crate) fn unsupported(module: &Module, kind: GraphKind, function: FunctionId, inst: &Inst) -> Diagnostic {
    let Inst { op, span, .. } = *inst;
    let is_texture =
        inst.args.iter().any(|&arg| module.types.is_handle(module.type_of(&module.functions[function], arg)));
    let (what, advice) = match op.def().effect {
        Effect::Writes if is_texture => ("write to a texture", "its only output is the colour"),
        _ if is_texture => ("use a texture", "`--to onnx` can; or compute the value, or take it from a uniform"),
        Effect::Derivative => {
            ("take a derivative", "`--to onnx` can; or use the size of a pixel, such as `1.0 / iResolution.y`")
        }
        Effect::Subgroup | Effect::Barrier | Effect::Fence => {
            ("reach other invocations", "each pixel has to be computed by itself")
        }
        _ => ("write to a buffer, or read one of no fixed size", "its inputs are uniforms, and its output the colour"),
    };
    let format = if kind == GraphKind::Onnx { "ONNX" } else { "NNEF" };
    Diagnostic::error(span, format!("an {format} graph cannot {what}")).with_note(advice)
}

pub(crate) fn unbounded(cx: &Context, unrolling: &Unrolling) -> Diagnostic {
    let advice = "give it a counter with a constant limit, and `break` when it is done";
    Diagnostic::error(unrolling.span, "this loop has no known bound, and an NNEF graph has no loops")
        .with_note(setting(cx, unrolling).unwrap_or_else(|| advice.to_owned()))
        .with_note("`--to onnx` has loops")
}

/// `loops` are those that are open, outermost first.
pub(crate) fn too_large(cx: &Context, kind: GraphKind, loops: &[Unrolling], span: Span) -> Diagnostic {
    if let Some(unrolling) = loops.iter().find(|unrolling| unrolling.blind_trips > 1) {
        return unbounded(cx, unrolling);
    }
    let message = format!("the graph would be over the limit of {MAX_GRAPH_OPS} ops");
    let error = Diagnostic::limit(loops.first().map_or(span, |outermost| outermost.span), message);
    let error = loops.iter().fold(error, |error, open| error.with_label(open.span, format!("at trip {}", open.trips)));
    let advice = match kind {
        GraphKind::Nnef => "every loop is unrolled: take fewer steps or samples, or use `--to onnx`, which has loops",
        GraphKind::Onnx => "every call is inlined, and an index that varies goes through all of its array",
    };
    loops.iter().filter_map(|open| setting(cx, open)).take(1).fold(error.with_note(advice), Diagnostic::with_note)
}

/// The advice to fix the uniforms that decide one of a loop's conditions by themselves.
fn setting(cx: &Context, unrolling: &Unrolling) -> Option<String> {
    let names = unrolling.conditions.iter().find_map(|&condition| uniforms_of(cx, condition))?;
    let flags: Vec<String> = names.iter().map(|name| format!("--set {name}=…")).collect();
    Some(format!("it depends on `{}`; give that a value with `{}`", names.join("`, `"), flags.join(" ")))
}

/// `None` if a value also depends on the pixel.
fn uniforms_of<'c>(cx: &'c Context, value: Value) -> Option<Vec<&'c str>> {
    let (module, mut pending, mut seen, mut names) = (cx.module(), vec![value], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) || module.as_constant(value).is_some() {
            continue;
        }
        match (value, cx.definition(value)) {
            (Value::Global(id), _) => names.push(&module[module.globals[id].name]),
            (_, Some(inst)) if inst.op != Op::Param && seen.len() < MAX_SEARCHED => {
                let is_loaded = cx.definition(inst.args[0]).is_some_and(|whole| whole.op == Op::Load);
                match cx.type_of(inst.args[0]) {
                    Type::Struct(id) if is_loaded && inst.op == Op::Extract => {
                        names.push(&module[module.types[id].members[module.as_index(inst.args[1])?].name]);
                    }
                    _ => pending.extend(&inst.args),
                }
            }
            _ => return None,
        }
    }
    (!names.is_empty()).then_some(names)
}
