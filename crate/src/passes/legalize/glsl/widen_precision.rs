//! GLSL computes at the highest precision among the operands, so a copy from `mediump` to `highp` matters, and
//! optimising passes remove copies. A shader that mixes precisions and has been optimised is therefore computed at
//! full precision. Uniforms keep theirs, which the other stage has to match, and are copied where they are read.
//!
//! ```text
//! uniform mediump float t;              uniform mediump float t;
//! mediump float x = t * 9000.0;    =>   highp float copy = t;
//!                                       highp float x = copy * 9000.0;
//! ```

use crate::ir::{Build, Function, InstId, Item, Module, Position, Precision, Type, Value};
use crate::ops::Op;
use crate::options::Options;
use crate::passes::legalize::shared::{edit_functions, map_operands};
use crate::transform::{Context, Pass, Scope};

const REASON: &str = "optimising may have removed a copy to a higher precision";

pub(crate) struct WidenPrecision;

impl Pass for WidenPrecision {
    fn name(&self) -> &'static str {
        "widen-precision"
    }

    fn help(&self) -> &'static str {
        "Computes an optimised shader that mixes `lowp`, `mediump` and `highp` at full precision"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn should_run(&self, options: &Options) -> bool {
        options.passes.split(',').any(|name| !matches!(name.trim(), "" | "none" | "port"))
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let is_mixed = |function: &Function| function.entry.as_ref().is_some_and(|entry| entry.mixes_precisions);
        let Some(entry) = cx.module().entry_points().find(|(_, function)| is_mixed(function)).map(|(id, _)| id) else {
            return;
        };
        cx.open(Item::Function(entry), |cx| {
            cx.remark(cx.function().span, |_| "this shader mixes precisions and was optimised, so it gets the highest");
            if let Some(entry) = cx.edit_header().entry {
                entry.mixes_precisions = false;
            }
        });
        for id in cx.module().globals.ids() {
            let global = &cx.module().globals[id];
            if global.resource().is_none() && global.qualifiers.precision.is_some() {
                cx.edit_global(id).qualifiers.precision = None;
            }
        }
        let functions = cx.module().functions.ids();
        edit_functions(cx, functions, widen_function);
    }
}

fn widen_function(cx: &mut Context) {
    if cx.function().qualifiers.precision.is_some() {
        cx.edit_header().qualifiers.precision = None;
    }
    let mut copies = rustc_hash::FxHashMap::<Value, InstId>::default();
    for id in cx.function().definitions().collect::<Vec<_>>() {
        let precision = precision_read(cx.module(), cx.function(), id);
        if cx[id].qualifiers.precision != precision {
            cx.edit(id, REASON).qualifiers.precision = precision;
        }
        if precision.is_some() {
            cx.focus(id);
            // It gets its operand once the other uses have been changed.
            let (ty, name) = (cx[id].ty, cx[id].name);
            let copy = cx.at(Position::After(id)).emit(Op::Let, ty, &[]);
            cx.set_name(copy, name);
            cx.set_name(id, None);
            copies.insert(id.into(), copy);
        }
    }
    map_operands(cx, REASON, |_, value| copies.get(&value).map_or(value, |&copy| copy.into()));
    let mut copies: Vec<(Value, InstId)> = copies.into_iter().collect();
    copies.sort_unstable();
    for (original, copy) in copies {
        cx.edit(copy, REASON).args.push(original);
    }
}

/// The precision of the uniform, texture or member that an instruction reads.
fn precision_read(module: &Module, function: &Function, id: InstId) -> Option<Precision> {
    let is_data = function[id].ty.scalar().is_some() || matches!(function[id].ty, Type::Array(_));
    if !is_data || module.types.is_handle(function[id].ty) || matches!(function[id].op, Op::Call(_)) {
        return None;
    }
    let mut step = &function[id];
    loop {
        let base = *step.args.first()?;
        let ty = module.type_of(function, base);
        if let (Op::Access | Op::Extract, Type::Struct(owner)) = (step.op, ty.pointee().unwrap_or(ty)) {
            return module.types[owner].members[module.as_index(step.args[1])?].qualifiers.precision;
        }
        match base {
            Value::Global(global) => return module.globals[global].qualifiers.precision,
            Value::Inst(pointer) if matches!(function[pointer].op, Op::Access | Op::Let) && ty.space().is_some() => {
                step = &function[pointer];
            }
            _ => return None,
        }
    }
}
