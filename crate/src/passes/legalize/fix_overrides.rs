//! Makes constants of the overrides, for a target that has none. Each takes its value from `--set`, or else its
//! default. No value is made up for one that has neither.
//!
//! ```text
//! override gain: f32;                       const gain: f32 = 3.0;   // --set gain=3
//! override twice = gain * 2.0;         =>   const twice = 6.0;
//! ```

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::eval::assignments;
use crate::ir::{Bits, Build, GlobalId, GlobalKind, Item, Module};
use crate::passes::specialize::fix_override;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

pub(crate) struct FixOverrides;

impl Pass for FixOverrides {
    fn name(&self) -> &'static str {
        "fix-overrides"
    }

    fn help(&self) -> &'static str {
        "Makes a constant of each override, from --set or its default, for a target that has no overrides"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let overrides = used_overrides(cx.module());
        let given = match given_values(cx, &overrides) {
            Ok(given) => given,
            Err(error) => return cx.refuse(error),
        };
        let module = cx.module();
        let lacks_value = |id: &&GlobalId| !given.contains_key(id) && module.globals[**id].init.is_none();
        if let Some(&id) = overrides.iter().find(lacks_value) {
            let (name, span) = (&module[module.globals[id].name], module.globals[id].span);
            let error = Diagnostic::error(span, format!("this target needs a value for the override `{name}`"))
                .with_code(Code::Unsupported)
                .with_note(format!("give it one with `--set {name}=VALUE`"));
            return cx.refuse(error);
        }
        for id in overrides {
            match given.get(&id) {
                Some(bits) => fix_override(cx, id, bits),
                None => fix_at_default(cx, id),
            }
        }
    }
}

/// Each comes after those that its default names.
fn used_overrides(module: &Module) -> Vec<GlobalId> {
    let functions = module.functions.iter().map(|(id, _)| Item::Function(id));
    let variables = module.globals.iter().filter(|(_, global)| global.kind == GlobalKind::Variable);
    let roots = functions.chain(variables.map(|(id, _)| Item::Global(id)));
    let mut overrides = Vec::new();
    for item in module.reachable(roots).unwrap_or_default() {
        if let Item::Global(id) = item
            && matches!(module.globals[id].kind, GlobalKind::Override { .. })
        {
            overrides.push(id);
        }
    }
    overrides
}

/// What `--set` gives these overrides, by name or by id. Its other entries are no concern of this pass.
fn given_values(cx: &Context, overrides: &[GlobalId]) -> Result<FxHashMap<GlobalId, Vec<Bits>>, Diagnostic> {
    let module = cx.module();
    let is_called = |id: GlobalId, key: &str| {
        let global = &module.globals[id];
        let has_id = |number| global.kind == GlobalKind::Override { id: Some(number) };
        key == &module[global.name] || key.parse().is_ok_and(has_id)
    };
    let mut set = cx.options.set.clone();
    set.retain(|key, _| overrides.iter().any(|&id| is_called(id, key)));
    Ok(assignments(module, &set)?.into_iter().map(|given| (given.global, given.bits.to_vec())).collect())
}

fn fix_at_default(cx: &mut Context, id: GlobalId) {
    let global = cx.module().globals[id].clone();
    let name = cx.module()[global.name].to_owned();
    let advice = format!("choose another with `--set {name}=VALUE`");
    let Some(value) = global.init.and_then(|init| init.evaluate(cx.tables())) else {
        let error = Diagnostic::error(global.span, format!("cannot compute the default of `{name}`"));
        return cx.report(error.with_code(Code::Unsupported).with_note(advice));
    };
    let message = format!("`{name}` is fixed at its default, since this target has no overrides");
    cx.report(Diagnostic::warning(global.span, message).with_code(Code::Dropped).with_note(advice));
    cx.declare(InterfaceChange::FixedOverride(id));
    let bits = cx.module().constants[value].lanes.clone();
    fix_override(cx, id, &bits);
}
