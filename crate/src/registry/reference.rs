//! The op reference, generated from the registries.

use serde::Serialize;

use super::core::meaning;
use super::nnef::Parameter;
use super::{Call, Entry, Node, Registry, Stack};
use crate::ir::{Module, Scalar, Type};
use crate::ops::{self, Cost, Effect, Op, OpDef, Signature, Spelling};
use crate::options::Format;

/// One name of one registry.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct OpHelp {
    /// Its name in its registry.
    pub name: String,
    /// Such as `clamp(x, low, high)`.
    pub signature: String,
    /// `unit`, `binary`, `flipped`, `parameterised`, `primitive` or `fragment`.
    pub kind: &'static str,
    /// That registry's id.
    pub registry: String,
    /// What it means.
    pub help: String,
    /// On the smallest operands that it takes. An op on memory, textures or whole tensors has none.
    #[cfg_attr(feature = "js", tsify(type = "OpCost | undefined"))]
    pub cost: Option<Cost>,
    /// For each target that has the op.
    pub spellings: Vec<OpSpelling>,
}

/// How one target writes an op.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct OpSpelling {
    /// A format's name.
    pub target: &'static str,
    /// The op in that target's syntax.
    pub text: String,
}

/// Every op of the built-in registries, those of `core` first. IR text uses the names in `core`.
pub fn reference() -> Vec<OpHelp> {
    let mut module = Module::default();
    let mut ops = Vec::new();
    for stack in [Stack::default(), Stack::default().for_nnef(true), Stack::default().for_onnx()] {
        for registry in stack.registries() {
            ops.extend(registry.entries().map(|(name, entry)| describe(&mut module, &stack, registry, name, entry)));
        }
    }
    ops
}

fn describe(module: &mut Module, stack: &Stack, registry: &Registry, name: &str, entry: &Entry) -> OpHelp {
    let (kind, params, help) = match entry {
        Entry::Unit(op) => ("unit", op.def().params.join(", "), facts(*op)),
        Entry::Binary(op) => ("binary", op.def().params.join(", "), facts(*op)),
        Entry::Flipped(op) => {
            let OpDef { name, params, meaning, .. } = op.def();
            ("flipped", params.join(", "), format!("`{name}` with its operands swapped. `{name}`: {meaning}"))
        }
        Entry::Parameterised(family) => {
            let named = family.parameters.iter().map(|name| format!(", {name} = …"));
            let params = family.operands.join(", ") + &named.collect::<String>();
            let help = format!("{}Its named arguments are fixed when the shader is compiled.", meaning(name));
            ("parameterised", params, help)
        }
        Entry::Fragment(text) => {
            let params: Vec<&str> = text.definition().params.iter().map(|param| &*param.name).collect();
            ("fragment", params.join(", "), format!("{}Defined as `{}`.", meaning(name), text.definition().body_text()))
        }
        Entry::Primitive(primitive) => ("primitive", parameter_list(&primitive.params), primitive.help.to_owned()),
        Entry::Compound(compound) => ("fragment", parameter_list(&compound.params), compound.help.clone()),
        Entry::Function(function) => {
            ("fragment", function.definition.param_names().collect::<Vec<_>>().join(", "), function.help.clone())
        }
    };
    let op = stack.op(module, name);
    let sample = op.and_then(|op| Some((op, sample(module, op)?)));
    let in_graphs = sample.iter().flat_map(|(op, (operands, result))| graph_spellings(module, *op, operands, *result));
    OpHelp {
        name: name.to_owned(),
        signature: format!("{name}({params})"),
        kind,
        registry: registry.id().to_owned(),
        help,
        cost: sample.as_ref().map(|(op, (operands, result))| ops::cost(module, *op, operands, *result)),
        spellings: op.into_iter().flat_map(|op| spellings(module, op)).chain(in_graphs).collect(),
    }
}

fn parameter_list(params: &[Parameter]) -> String {
    let text = |param: &Parameter| match &param.default {
        Some(default) => format!("{} = {default}", param.name),
        None => param.name.clone(),
    };
    params.iter().map(text).collect::<Vec<_>>().join(", ")
}

/// What each format of graph writes for an op on these operands.
fn graph_spellings(module: &Module, op: Op, operands: &[Type], result: Type) -> Vec<OpSpelling> {
    let (stack, node) = (Stack::default(), Node { module, op, operands, result });
    let calls = [
        (Format::Nnef, stack.for_nnef(false).serialize_nnef(&node)),
        (Format::NnefTract, stack.for_nnef(true).serialize_nnef(&node)),
        (Format::Onnx, stack.serialize_onnx(&node)),
    ];
    let spelling = |(format, call): (Format, Option<Call>)| {
        let call = call?;
        let swapped = if call.swapped { ", with its operands swapped" } else { "" };
        Some(OpSpelling { target: format.name(), text: format!("{}{swapped}", call.name) })
    };
    calls.into_iter().filter_map(spelling).collect()
}

/// What the op table says of an op, in words.
fn facts(op: Op) -> String {
    let def = op.def();
    let effect = match def.effect {
        Effect::Pure | Effect::None => "Pure.",
        Effect::Declares => "Makes a new variable each time that it runs.",
        Effect::Reads => "Reads through its first operand.",
        Effect::Writes => "Writes through its first operand.",
        Effect::Derivative => "Needs the neighbouring pixels, so it never moves into a branch.",
        Effect::Subgroup => "Depends on which invocations run it.",
        Effect::Barrier => "Waits for the workgroup.",
        Effect::Fence => "Orders accesses to shared memory, and waits for nobody.",
        Effect::Discards if op == Op::TerminateInvocation => "Drops the fragment's outputs and ends the invocation.",
        Effect::Discards => "Drops the fragment's outputs and later writes.",
        Effect::Calls => "Does what its callee does.",
        Effect::Control => "Owns regions, and may have results.",
        Effect::Terminator => "Ends a region.",
    };
    let more = [
        (def.lanewise, " Works lane by lane; a scalar stands for every lane."),
        (def.flipped == Some(op), " Commutes."),
        (def.declares_type, " It is told its result type."),
        (!def.portable, " GPUs approximate it, each in its own way."),
    ];
    let mut text = format!("{} {effect}", def.meaning);
    text.extend(more.iter().filter(|(holds, _)| *holds).map(|(_, fact)| *fact));
    let undefined = def.domain.iter().filter(|requirement| !requirement.is_defined_outside);
    let mut faults: Vec<&str> = undefined.map(|requirement| requirement.fault).collect();
    faults.dedup();
    if !faults.is_empty() {
        text += &format!(" GPUs differ where {}.", faults.join(", or "));
    }
    text
}

/// The smallest operands of plain data that an op takes, and its result.
fn sample(module: &Module, op: Op) -> Option<(Vec<Type>, Type)> {
    let fixed: Vec<Option<Type>> = match op {
        Op::Fragment(id) => module.fragments[id].params.iter().map(|param| param.ty).collect(),
        _ => vec![None; op.def().params.len()],
    };
    let vectors = [Scalar::F32, Scalar::U32, Scalar::I32].map(|scalar| (2..=4).map(move |n| Type::Vector(scalar, n)));
    let scalars = [Type::F32, Type::I32, Type::U32, Type::BOOL];
    let types = scalars.into_iter().chain(vectors.into_iter().flatten()).chain([Type::Matrix(Scalar::F32, 2, 2)]);
    let odd_ones = [None, Some((0, Type::BOOL)), Some((1, Type::I32)), Some((2, Type::F32))];
    types.flat_map(|ty| odd_ones.map(|odd| (ty, odd))).find_map(|(ty, odd)| {
        let operand = |at: usize| fixed[at].or(odd.filter(|odd| odd.0 == at).map(|odd| odd.1)).unwrap_or(ty);
        let args: Vec<Type> = (0..fixed.len()).map(operand).collect();
        let result = Signature { module, op, declared: Type::F32, args: &args, index: None }.result().ok()?;
        Some((args, result))
    })
}

fn spellings(module: &Module, op: Op) -> Vec<OpSpelling> {
    let texts = match op {
        Op::Fragment(id) => {
            let helper = || "a helper function".to_owned();
            [Some(helper()), Some(module.fragments[id].glsl.as_ref().map_or_else(helper, |name| name.to_string()))]
        }
        _ => [op.def().wgsl, op.def().glsl].map(|spelling| spell(op.def(), spelling)),
    };
    ["wgsl", "glsl"]
        .into_iter()
        .zip(texts)
        .filter_map(|(target, text)| Some(OpSpelling { target, text: text? }))
        .collect()
}

fn spell(def: &OpDef, spelling: Spelling) -> Option<String> {
    let operator = |symbol: &str| match def.params {
        [left, right] => format!("{left} {symbol} {right}"),
        params => format!("{symbol}{}", params.join("")),
    };
    Some(match spelling {
        Spelling::Infix(symbol, _) | Spelling::Prefix(symbol) => operator(symbol),
        Spelling::Call(name, _) | Spelling::Adapted(name) => name.to_owned(),
        Spelling::Operator { scalar, vector } => format!("{}, or {vector} for vectors", operator(scalar)),
        Spelling::Syntax => "the language's own syntax".to_owned(),
        Spelling::Missing => return None,
    })
}
