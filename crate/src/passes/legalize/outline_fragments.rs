//! Each fragment that the target lacks becomes a helper function, one for each list of types that it is used with.
//!
//! ```text
//! let m = mod(p, q);   =>   fn mod_vec2f(x: vec2f, y: vec2f) -> vec2f { return x - y * floor(x / y); }
//!                           let m = mod_vec2f(p, q);
//! ```

use rustc_hash::FxHashMap;

use super::shared::{functions_with, set_name};

use crate::ir::{Build, FragmentId, Function, FunctionId, InstId, Item, Module, Type};
use crate::ops::{self, Op};
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutlineFragments {
    All,
    /// Those that GLSL has no function for.
    Helpers,
}

impl Pass for OutlineFragments {
    fn name(&self) -> &'static str {
        match self {
            OutlineFragments::All => "outline-fragments",
            OutlineFragments::Helpers => "outline-helpers",
        }
    }

    fn help(&self) -> &'static str {
        match self {
            OutlineFragments::All => "Makes a function of every fragment, such as `mod` or `inverse`",
            OutlineFragments::Helpers => "Makes functions only of the fragments that GLSL has none for",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        if cx.module().fragments.iter().len() == 0 {
            return;
        }
        super::initializers::fold_initializers(cx, |_, _, inst| matches!(inst.op, Op::Fragment(_)));
        let module = cx.module();
        let mut pending = functions_with(module, |_, inst| self.outlines(module, inst.op));
        pending.reverse();
        let mut helpers = FxHashMap::<(FragmentId, Vec<Type>), FunctionId>::default();
        while let Some(user) = pending.pop() {
            cx.open(Item::Function(user), |cx| {
                cx.each_where(
                    |inst| matches!(inst.op, Op::Fragment(_)),
                    |cx, id| {
                        let Op::Fragment(fragment) = cx[id].op else { return };
                        if !self.outlines(cx.module(), cx[id].op) {
                            return;
                        }
                        let types = cx[id].args.iter().map(|&arg| cx.type_of(arg)).collect();
                        let helper = *helpers.entry((fragment, types)).or_insert_with_key(|(_, types)| {
                            let helper = add_helper(cx, id, fragment, types);
                            // Its body may use other fragments.
                            pending.push(helper);
                            helper
                        });
                        cx.edit(id, "the target has no such function").op = Op::Call(helper);
                    },
                );
            });
        }
    }
}

impl OutlineFragments {
    fn outlines(self, module: &Module, op: Op) -> bool {
        matches!(op, Op::Fragment(id) if self == OutlineFragments::All || module.fragments[id].glsl.is_none())
    }
}

/// The fragment's name, with the types that its generic parameters have: `mod_vec2f`.
fn helper_name(module: &Module, id: FragmentId, types: &[Type]) -> String {
    let fragment = &module.fragments[id];
    let generic = types.iter().zip(&fragment.params).filter(|(_, param)| param.ty.is_none());
    let mut generic: Vec<Type> = generic.map(|(&ty, _)| ty).collect();
    generic.dedup();
    let mut name = fragment.name.to_string();
    for ty in generic {
        name.push('_');
        name.push_str(&module.type_name(ty).replace("<f32>", "f").replace(['<', '>'], ""));
    }
    name
}

fn add_helper(cx: &mut Context, user: InstId, id: FragmentId, types: &[Type]) -> FunctionId {
    let name = helper_name(cx.module(), id, types);
    cx.remark(cx[user].span, |_| format!("the target has no such function, so `{name}` is added"));
    let function = Function::new(cx.tables().symbol(&name), cx[user].ty, Span::NONE);
    let (helper, cause) = (cx.add_function(function), cx.place(user));
    cx.open(Item::Function(helper), |cx| {
        cx.on_behalf_of(cause);
        let fragment = cx.module().fragments[id].clone();
        let mut params = Vec::new();
        for (&ty, param) in types.iter().zip(&fragment.params) {
            let value = cx.add_param(cx.function().body(), ty).into();
            set_name(cx, value, &param.name);
            params.push(value);
        }
        let result = ops::fragment::expand(cx, id, &params).expect("the verifier accepted these operands");
        cx.emit(Op::Return, Type::Void, &[result]);
    });
    helper
}
