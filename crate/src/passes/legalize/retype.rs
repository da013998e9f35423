//! Swaps structs for others with the same members, wherever they occur.

use rustc_hash::FxHashMap;

use super::shared::{edit_functions, map_operands};
use crate::ir::{Build, Constant, GlobalId, GlobalKind, StructId, Type, Value};
use crate::transform::Context;

pub(super) fn retype(cx: &mut Context, structs: FxHashMap<StructId, Type>, reason: &'static str) {
    if structs.iter().all(|(&old, &new)| Type::Struct(old) == new) {
        return;
    }
    let mut retyping = Retyping(structs);
    for id in cx.module().globals.ids() {
        retyping.global(cx, id);
    }
    let functions = cx.module().functions.ids();
    edit_functions(cx, functions, |cx| retyping.function(cx, reason));
}

/// What each struct that has been met becomes.
struct Retyping(FxHashMap<StructId, Type>);

impl Retyping {
    fn global(&mut self, cx: &mut Context, id: GlobalId) {
        let mut global = cx.module().globals[id].clone();
        global.ty = self.ty(cx, global.ty);
        if let GlobalKind::Constant(constant) = &mut global.kind
            && let Value::Const(retyped) = self.value(cx, Value::Const(*constant))
        {
            *constant = retyped;
        }
        if let Some(init) = &mut global.init {
            let mut state = (&mut *self, &mut *cx);
            init.map(&mut state, |(this, cx), ty| this.ty(cx, ty), |(this, cx), value| this.value(cx, value));
        }
        if global != cx.module().globals[id] {
            *cx.edit_global(id) = global;
        }
    }

    fn function(&mut self, cx: &mut Context, reason: &'static str) {
        let result = self.ty(cx, cx.function().result);
        if result != cx.function().result {
            *cx.edit_header().result = result;
        }
        for id in cx.function().definitions().collect::<Vec<_>>() {
            let ty = self.ty(cx, cx[id].ty);
            if ty != cx[id].ty {
                cx.edit(id, reason).ty = ty;
            }
        }
        map_operands(cx, reason, |cx, value| self.value(cx, value));
    }

    fn ty(&mut self, cx: &mut Context, ty: Type) -> Type {
        match ty {
            Type::Pointer(space, _) => Type::pointer(space, self.ty(cx, ty.pointee().unwrap_or_default())),
            Type::Array(id) => {
                let array = cx.module().types[id];
                let element = self.ty(cx, array.element);
                cx.tables().array(element, array.length)
            }
            Type::Struct(id) if let Some(&known) = self.0.get(&id) => known,
            Type::Struct(id) => {
                let mut definition = cx.module().types[id].clone();
                for member in &mut definition.members {
                    member.ty = self.ty(cx, member.ty);
                }
                let retyped = cx.tables().structure(definition);
                self.0.insert(id, retyped);
                retyped
            }
            _ => ty,
        }
    }

    fn value(&mut self, cx: &mut Context, value: Value) -> Value {
        match value {
            Value::Const(id) if cx.module().constants[id].ty.scalar().is_none() => {
                let Constant { ty, lanes } = cx.module().constants[id].clone();
                let ty = self.ty(cx, ty);
                cx.tables().constant(ty, &lanes)
            }
            _ => value,
        }
    }
}
