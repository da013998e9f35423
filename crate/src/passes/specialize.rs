//! Replaces the uniforms and overrides that the user has set by their values.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::diagnostic::Diagnostic;
use crate::eval::assignments;
use crate::ir::{
    ArrayType, Bits, Build, Global, GlobalId, GlobalKind, InstId, Item, Length, MAX_LANES, Operands, Space, Type, Value,
};
use crate::ops::Op;
use crate::options::Options;
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

const FIXED: &str = "--set gave it a value";

pub(crate) struct Specialize;

/// The scalars of one global that have been set, by lane.
type Fixed = BTreeMap<usize, Bits>;

impl Pass for Specialize {
    fn name(&self) -> &'static str {
        "specialize"
    }

    fn help(&self) -> &'static str {
        "Replaces the uniforms and overrides that --set names by their values"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn should_run(&self, options: &Options) -> bool {
        !options.set.is_empty()
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let given = match assignments(cx.module(), &cx.options.set) {
            Ok(given) => given,
            Err(error) => return cx.report(error),
        };
        for name in cx.options.set.keys().filter(|&name| given.iter().all(|set| set.name != *name)) {
            let warning = Diagnostic::warning(Span::NONE, format!("the shader uses no uniform or override `{name}`"));
            let module = cx.module();
            let known = module.globals.iter().map(|(_, global)| &module[global.name]);
            cx.report(warning.with_suggestion(name, known));
        }
        let mut uniforms = BTreeMap::<GlobalId, Fixed>::new();
        for set in given {
            let (ty, span) = (cx.module().globals[set.global].ty, cx.module().globals[set.global].span);
            match ty.space() {
                None => fix_override(cx, set.global, &set.bits),
                Some(Space::Uniform | Space::PushConstant) => {
                    uniforms.entry(set.global).or_default().extend((set.first_scalar..).zip(set.bits));
                }
                // A storage buffer is data for the interpreter to run on.
                Some(_) => continue,
            }
            cx.remark(span, |cx| format!("`{}` is fixed at {}", set.name, cx.options.set[&set.name]));
        }
        for function in cx.module().functions.ids() {
            cx.open(Item::Function(function), |cx| cx.each(|cx, id| fix_read(cx, id, &uniforms)));
        }
    }
}

/// Makes a named constant of an override. An array that it sized gets a fixed length.
pub(super) fn fix_override(cx: &mut Context, id: GlobalId, bits: &[Bits]) {
    let Global { ty, span, .. } = cx.module().globals[id];
    let Value::Const(constant) = cx.tables().constant(ty, bits) else { return };
    for array in cx.module().globals.ids() {
        let old = cx.module().globals[array].ty;
        let Some(Type::Array(held)) = old.pointee() else { continue };
        let ArrayType { element, length } = cx.module().types[held];
        if length != Length::Override(id) {
            continue;
        }
        let count = bits[0] as usize;
        if count == 0 || count.saturating_mul(cx.module().types.lanes(element)) > MAX_LANES {
            return cx
                .report(Diagnostic::error(span, format!("an array's length must give it 1 to {MAX_LANES} scalars")));
        }
        let new = Type::pointer(Space::Workgroup, cx.tables().array(element, Length::Fixed(count as u32)));
        cx.edit_global(array).ty = new;
        retype(cx, old, new);
    }
    cx.replace_static_use(id, &[]);
    let global = cx.edit_global(id);
    (global.kind, global.init) = (GlobalKind::Constant(constant), None);
}

fn retype(cx: &mut Context, old: Type, new: Type) {
    for function in cx.module().functions.ids() {
        cx.open(Item::Function(function), |cx| {
            let affected: Vec<InstId> = cx.function().definitions().filter(|&id| cx[id].ty == old).collect();
            affected.into_iter().for_each(|id| cx.edit(id, FIXED).ty = new);
        });
    }
}

fn fix_read(cx: &mut Context, id: InstId, uniforms: &BTreeMap<GlobalId, Fixed>) {
    let fixed = |cx: &Context, pointer: Value| match cx.function().root(pointer) {
        Value::Global(global) => uniforms.get(&global),
        _ => None,
    };
    match cx[id].op {
        Op::Load if let Some(fixed) = fixed(cx, cx[id].args[0]) => fix_load(cx, id, fixed),
        Op::Call(_) if cx[id].args.iter().any(|&arg| fixed(cx, arg).is_some()) => {
            let warning = Diagnostic::warning(Span::NONE, "this call takes the address of a uniform that is set");
            cx.report(warning.with_note("it still reads the buffer; run `inline` before `specialize`"));
        }
        _ => {}
    }
}

/// Reads the value at the last constant index, and picks from that with any indices that follow.
fn fix_load(cx: &mut Context, id: InstId, fixed: &Fixed) {
    let steps = std::iter::successors(cx[id].args[0].inst(), |&step| cx[step].args[0].inst());
    let mut path: SmallVec<[InstId; 4]> = steps.filter(|&step| cx[step].op == Op::Access).collect();
    let (mut pointer, mut first) = (cx.function().root(cx[id].args[0]), 0);
    while let Some(index) = path.last().and_then(|&access| cx.module().as_index(cx.arg(access, 1))) {
        let (types, ty) = (&cx.module().types, cx.type_of(pointer).pointee().unwrap_or_default());
        first += types.part_lanes(ty, index.min(types.part_count(ty).unwrap_or(1) - 1)).start;
        pointer = path.pop().map_or(pointer, Value::Inst);
    }
    let lanes = cx.module().types.lanes(cx.type_of(pointer).pointee().unwrap_or_default());
    if fixed.range(first..first + lanes).next().is_some() {
        let whole = read(cx, pointer, first, fixed);
        let value = path.iter().rev().fold(whole, |whole, &access| cx.op(Op::Extract, &[whole, cx.arg(access, 1)]));
        cx.replace(id, value, FIXED);
    }
}

/// What a pointer points to, loading only the parts that are not fixed.
fn read(cx: &mut Context, pointer: Value, first: usize, fixed: &Fixed) -> Value {
    let ty = cx.type_of(pointer).pointee().unwrap_or_default();
    let lanes = cx.module().types.lanes(ty);
    let bits: Vec<Bits> = fixed.range(first..first + lanes).map(|(_, &bits)| bits).collect();
    match bits.len() {
        0 => cx.load(pointer),
        count if count == lanes => cx.tables().constant(ty, &bits),
        _ => {
            let count = cx.module().types.part_count(ty).unwrap_or(0);
            let part = |index: usize| {
                let (part, offset) = (cx.access(pointer, index), cx.module().types.part_lanes(ty, index).start);
                read(cx, part, first + offset, fixed)
            };
            let parts: Operands = (0..count).map(part).collect();
            cx.construct(ty, &parts)
        }
    }
}
