//! Outside a function GLSL has no helpers, and computes from specialisation constants only with the operators of
//! integers. Any other initial value is worked out here, or else computed at the start of the entry point.
//!
//! ```text
//! override scale = 1.5;                     override scale = 1.5;
//! override taps = i32(scale * 2.0);    =>   var<private> taps: i32;
//! fn main() { … }                           fn main() { taps = i32(scale * 2.0); … }
//! ```
//!
//! A specialisation constant needs a default, and none is made up for an override that lacks one.

use rustc_hash::FxHashSet;

use super::polyfill::is_lacking;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Global, GlobalId, GlobalKind, Initializer, Inst, Item, Length, Module, Scalar, Space, Type, Value,
};
use crate::ops::Op;
use crate::passes::legalize::shared::{edit_functions, functions_with};
use crate::transform::{Context, InterfaceChange, Pass, Scope};

pub(crate) struct HoistInitializers;

impl Pass for HoistInitializers {
    fn name(&self) -> &'static str {
        "hoist-initializers"
    }

    fn help(&self) -> &'static str {
        "Moves the initial values that GLSL cannot compute outside a function into the entry point"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        refuse_unset_overrides(cx);
        let hoisted = choose(cx);
        let Some(first) = hoisted.first().map(|&id| cx.module().globals[id].span) else { return };
        let Some(entry) = cx.module().entry_points().next().map(|(id, _)| id) else {
            return cx
                .refuse(unsupported(first, "GLSL can only compute this value in an entry point, and there is none"));
        };
        if cx.module().entry_points().count() > 1 {
            return cx.refuse(unsupported(first, "a GLSL file has one entry point in which to compute this value"));
        }
        if let Some(&size) = hoisted.iter().find(|&&id| is_size(cx.module(), id)) {
            let error =
                unsupported(cx.module().globals[size].span, "GLSL cannot compute a size from overrides like this");
            return cx.refuse(error.with_note("`--set` fixes them"));
        }
        let mut initializers = Vec::new();
        for &id in &hoisted {
            cx.remark(cx.module().globals[id].span, |_| "GLSL cannot compute this outside a function, so `main` does");
            initializers.extend(cx.edit_global(id).init.take().map(|init| (id, init)));
        }
        cx.open(Item::Function(entry), |cx| {
            for (id, init) in &initializers {
                let value = init.emit(cx);
                cx.store((*id).into(), value);
            }
        });
        for id in hoisted {
            if matches!(cx.module().globals[id].kind, GlobalKind::Override { .. }) {
                make_variable(cx, id);
            }
        }
    }
}

fn unsupported(span: crate::source::Span, message: &'static str) -> Diagnostic {
    Diagnostic::error(span, message).with_code(Code::Unsupported)
}

fn is_override(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Override { .. })
}

fn refuse_unset_overrides(cx: &mut Context) {
    let module = cx.module();
    let unset = module.globals.iter().filter(|(_, global)| is_override(global) && global.init.is_none());
    let unset: Vec<GlobalId> = unset.map(|(id, _)| id).collect();
    if unset.is_empty() {
        return;
    }
    let mut used = FxHashSet::default();
    for item in cx.items() {
        module.each_reference(item, &mut |other| _ = used.insert(other));
    }
    for id in unset {
        if !used.contains(&Item::Global(id)) {
            cx.remove_item(Item::Global(id), "it has no default, and nothing uses it");
            continue;
        }
        let global = &cx.module().globals[id];
        let name = &cx.module()[global.name];
        let message = format!("the override `{name}` has no default, and a specialisation constant needs one");
        let error = Diagnostic::error(global.span, message).with_code(Code::Unsupported);
        cx.refuse(error.with_note(format!("give it a default, or a value with `--set {name}=…`")));
    }
}

/// Folds what it can, and returns the globals whose value the entry point has to compute, each after those that it uses.
fn choose(cx: &mut Context) -> Vec<GlobalId> {
    let globals = cx.module().globals.iter().map(|(id, _)| Item::Global(id));
    let mut hoisted = Vec::new();
    let mut hoisted_set = FxHashSet::default();
    for item in cx.module().reachable(globals).unwrap_or_default() {
        let (Item::Global(id), module) = (item, cx.module()) else { continue };
        let global = &module.globals[id];
        let Some(init) = global.init.clone().filter(|_| global.resource().is_none()) else { continue };
        let needs_helper = init.code().is_some_and(|code| init.insts().any(|inst| needs_helper(module, code, inst)));
        let is_derived =
            init.inputs().any(|input| matches!(input, Value::Global(used) if is_override(&module.globals[used])));
        if is_derived {
            let has_entry = module.entry_points().next().is_some();
            let is_specialization = is_integral(global.ty) && init.insts().all(|inst| specializes(module, &init, inst));
            let uses_hoisted = init.inputs().any(|input| hoisted_set.contains(&input));
            if needs_helper || uses_hoisted || (is_override(global) && has_entry && !is_specialization) {
                hoisted.push(id);
                hoisted_set.insert(Value::Global(id));
            }
            if is_override(global) && !module.settings.lenient.edge_cases {
                let message =
                    format!("`{}` is computed from another override, so GLSL cannot set it", &module[global.name]);
                cx.report(Diagnostic::warning(global.span, message).with_code(Code::InterfaceChanged));
            }
        } else if (needs_helper || (is_override(global) && init.code().is_some() && is_size(module, id)))
            && let Some(value) = init.evaluate(cx.tables())
        {
            cx.remark(cx.module().globals[id].span, |_| "GLSL cannot compute this outside a function, so it is folded");
            cx.edit_global(id).init = Some(Initializer::of(Value::Const(value)));
        }
    }
    hoisted
}

fn needs_helper(module: &Module, code: &crate::ir::Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Fragment(_)) || is_lacking(module, code, inst)
}

fn is_integral(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::I32 | Scalar::U32 | Scalar::Bool))
}

/// Whether Vulkan can do an instruction on specialisation constants.
fn specializes(module: &Module, init: &Initializer, inst: &Inst) -> bool {
    use Op::*;
    let is_operator = matches!(inst.op, Add | Sub | Mul | Div | Rem | Neg | Shl | Shr | And | Or | Xor | Complement)
        || matches!(inst.op, Not | Eq | Ne | Lt | Le | Gt | Ge | Select | Convert | Let);
    is_operator && is_integral(inst.ty) && inst.args.iter().all(|&arg| is_integral(init.type_of(module, arg)))
}

/// Whether an override gives the length of an array or the size of a workgroup.
fn is_size(module: &Module, id: GlobalId) -> bool {
    let has_length = |global: &Global| matches!(global.ty.pointee(), Some(Type::Array(array)) if module.types[array].length == Length::Override(id));
    let entries = module.entry_points().filter_map(|(_, function)| function.entry.as_ref());
    let mut sizes = entries.flat_map(|entry| &entry.workgroup_size);
    module.globals.iter().any(|(_, global)| has_length(global))
        || sizes.any(|size| size.inputs().any(|input| input == id.into()))
}

/// Turns an override into a private variable, which each use but the store of its value then loads.
fn make_variable(cx: &mut Context, id: GlobalId) {
    cx.declare(InterfaceChange::FixedOverride(id));
    cx.replace_static_use(id, &[]);
    let global = cx.edit_global(id);
    global.kind = GlobalKind::Variable;
    global.ty = Type::pointer(Space::Private, global.ty);
    let variable = Value::Global(id);
    let users = functions_with(cx.module(), |_, inst| inst.args.contains(&variable));
    edit_functions(cx, users, |cx| {
        cx.each_where(
            |inst| inst.args.contains(&variable) && !(inst.op == Op::Store && inst.args[0] == variable),
            |cx, user| {
                let value = cx.load(variable);
                for arg in &mut cx.edit(user, "the override became a variable").args {
                    if *arg == variable {
                        *arg = value;
                    }
                }
            },
        );
    });
}
