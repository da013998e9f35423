//! Derivatives in a picture that is turned over.

use rustc_hash::FxHashMap;

use super::edit::{edit, functions_with};
use crate::ir::{Build, Builder, Function, FunctionId, Module, Type, Value};
use crate::ops::Op;
use crate::options::Origin;
use crate::source::Span;

const WHY: &str = "A GPU may take this derivative from the first row of each 2x2 block of pixels.\n\
    With y turned over, the original's first row is the second.";

pub fn turn_over(module: &mut Module, origin: Origin) {
    let is_vertical = |op| matches!(op, Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine);
    // Reaching the other row takes fine derivatives, which WebGL lacks.
    let takes_first_row =
        |op| origin == Origin::TopLeft && matches!(op, Op::Dpdx | Op::DpdxCoarse | Op::Fwidth | Op::FwidthCoarse);
    let mut helpers = FxHashMap::<(Op, Type), FunctionId>::default();
    for function in functions_with(module, |_, inst| is_vertical(inst.op) || takes_first_row(inst.op)) {
        edit(module, function, |editor| {
            for id in editor.insts() {
                let (op, ty, span) = (editor.function[id].op, editor.function[id].ty, editor.function[id].span);
                if is_vertical(op) {
                    editor.before(id);
                    let opposite = editor.op(op, &[editor.function[id].args[0]]);
                    editor.rewrite(id, Op::Neg, &[opposite]);
                } else if takes_first_row(op) {
                    let helper =
                        helpers.entry((op, ty)).or_insert_with(|| from_second_row(editor.module, op, ty, span));
                    editor.function[id].op = Op::Call(*helper);
                }
            }
        });
    }
}

/// Where the GPU's derivative is a fine one, the correction is zero.
fn from_second_row(module: &mut Module, op: Op, ty: Type, span: Span) -> FunctionId {
    let is_coarse = matches!(op, Op::DpdxCoarse | Op::FwidthCoarse);
    let (across, down) = if is_coarse { (Op::DpdxCoarse, Op::DpdyCoarse) } else { (Op::Dpdx, Op::Dpdy) };
    let name = module.symbol(&format!("{}_{}", op.def().name, super::fragments::type_suffix(module, ty)));
    let mut function = Function::new(name, ty, Span::NONE);
    function.comment = Some(module.symbol(WHY));
    let mut builder = Builder::new(module, function);
    builder.span = span;
    let param = builder.function.add_param(builder.region, ty, span);
    let named = |builder: &mut Builder, value: Value, name: &str| {
        value.inst().into_iter().for_each(|id| builder.function[id].name = Some(builder.module.symbol(name)));
        value
    };
    let x = named(&mut builder, param.into(), "x");
    let first = builder.op(across, &[x]);
    let first = named(&mut builder, first, "first");
    let own = builder.op(Op::DpdxFine, &[x]);
    let error = builder.op(Op::Sub, &[own, first]);
    let correction = builder.op(Op::DpdyFine, &[error]);
    let mut result = builder.op(Op::Add, &[first, correction]);
    if op != across {
        let vertical = builder.op(down, &[x]);
        let sizes = [result, vertical].map(|derivative| builder.op(Op::Abs, &[derivative]));
        result = builder.op(Op::Add, &sizes);
    }
    builder.terminate(Op::Return, &[result]);
    let function = builder.function;
    module.functions.add(function)
}
