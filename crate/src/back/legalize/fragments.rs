//! Each fragment that is left becomes a helper function for each list of types that it is used with.

use rustc_hash::FxHashMap;

use super::Result;
use super::edit::functions_with;
use crate::diagnostic::Diagnostic;
use crate::ir::{Builder, Fragment, FragmentId, Function, FunctionId, GlobalKind, Initializer, Module, Type, Value};
use crate::ops::{self, Op};
use crate::source::Span;

/// `keep` names the fragments that the target has a function for.
pub fn fragments_to_functions(module: &mut Module, keep: impl Fn(&Fragment) -> bool) -> Result<()> {
    fold_initializers(module)?;
    let mut helpers = FxHashMap::<(FragmentId, Vec<Type>), FunctionId>::default();
    let mut pending = functions_with(module, |_, inst| matches!(inst.op, Op::Fragment(_)));
    pending.reverse();
    while let Some(user) = pending.pop() {
        for id in module.functions[user].walk().collect::<Vec<_>>() {
            let (function, inst) = (&module.functions[user], &module.functions[user][id]);
            let Op::Fragment(fragment) = inst.op else { continue };
            if keep(&module.fragments[fragment]) {
                continue;
            }
            let (types, result, span) =
                (inst.args.iter().map(|&arg| module.type_of(function, arg)).collect(), inst.ty, inst.span);
            let helper = *helpers.entry((fragment, types)).or_insert_with_key(|(_, types)| {
                let helper = helper(module, fragment, types, result, span);
                pending.push(helper);
                helper
            });
            module.functions[user][id].op = Op::Call(helper);
        }
    }
    Ok(())
}

/// A type as part of a name: `vec3f`.
pub fn type_suffix(module: &Module, ty: Type) -> String {
    module.type_name(ty).replace("<f32>", "f").replace(['<', '>'], "")
}

fn helper(module: &mut Module, id: FragmentId, types: &[Type], result: Type, span: Span) -> FunctionId {
    let fragment = module.fragments[id].clone();
    let mut generic: Vec<Type> =
        types.iter().zip(&fragment.params).filter(|(_, param)| param.ty.is_none()).map(|it| *it.0).collect();
    generic.dedup();
    let suffixes = generic.into_iter().map(|ty| format!("_{}", type_suffix(module, ty)));
    let name = module.symbol(&suffixes.fold(fragment.name.to_string(), |name, suffix| name + &suffix));
    let mut builder = Builder::new(module, Function::new(name, result, Span::NONE));
    builder.span = span;
    let mut params = Vec::new();
    for (&ty, param) in types.iter().zip(&fragment.params) {
        let id = builder.function.add_param(builder.region, ty, span);
        builder.function[id].name = Some(builder.module.symbol(&param.name));
        params.push(Value::from(id));
    }
    let value = ops::fragment::expand(&mut builder, id, &params).expect("the verifier accepted these operands");
    builder.terminate(Op::Return, &[value]);
    let function = builder.function;
    module.functions.add(function)
}

/// WGSL calls no function of ours outside a function, so there a fragment has to be worked out.
fn fold_initializers(module: &mut Module) -> Result<()> {
    fn has_fragment(init: &Initializer) -> bool {
        init.insts().any(|inst| matches!(inst.op, Op::Fragment(_)))
    }
    for id in module.globals.ids() {
        let Some(init) = module.globals[id].init.clone().filter(has_fragment) else { continue };
        module.globals[id].init = match (&module.globals[id].kind, module.globals[id].span) {
            (GlobalKind::Constant(_), _) => None,
            (_, span) => {
                let refusal = || Diagnostic::error(span, "WGSL cannot compute this initial value from an override");
                Some(Initializer::of(Value::Const(init.evaluate(module).ok_or_else(refusal)?)))
            }
        };
    }
    Ok(())
}
