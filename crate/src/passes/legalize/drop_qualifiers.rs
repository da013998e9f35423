//! WGSL has no `precise`, `coherent` or `volatile`. Each is dropped with a warning.
//!
//! ```text
//! coherent buffer Flags { uint done; };   =>   buffer Flags { uint done; };
//! precise float sum = a + b;                   float sum = a + b;
//! ```
//!
//! `lowp`, `mediump` and `restrict` only allow a GPU to do less, so nothing is lost where they are not spelled.

use super::shared::{edit_functions, functions_with};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, InstId};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct DropQualifiers;

impl Pass for DropQualifiers {
    fn name(&self) -> &'static str {
        "drop-qualifiers"
    }

    fn help(&self) -> &'static str {
        "Drops `precise`, `coherent` and `volatile`, which WGSL lacks"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        drop_memory_qualifiers(cx);
        let mut has_warned = false;
        let functions = functions_with(cx.module(), |_, inst| inst.qualifiers.precise);
        edit_functions(cx, functions, |cx| {
            let precise: Vec<InstId> = cx.function().definitions().filter(|&id| cx[id].qualifiers.precise).collect();
            if !has_warned {
                let declared = precise.iter().find(|&&id| cx[id].name.is_some()).unwrap_or(&precise[0]);
                let message = "WGSL has no `precise`: a driver may fuse or regroup this arithmetic";
                cx.report(Diagnostic::warning(cx[*declared].span, message).with_code(Code::Dropped));
                has_warned = true;
            }
            for id in precise {
                cx.edit(id, "WGSL has no `precise`").qualifiers.precise = false;
            }
        });
    }
}

fn drop_memory_qualifiers(cx: &mut Context) {
    for id in cx.module().globals.ids() {
        let global = &cx.module().globals[id];
        let words = match (global.qualifiers.coherent, global.qualifiers.volatile) {
            (true, true) => "`coherent` or `volatile`",
            (true, false) => "`coherent`",
            (false, true) => "`volatile`",
            (false, false) => continue,
        };
        let name = &cx.module()[global.name];
        let message = format!("WGSL has no {words}: other workgroups may not see plain writes to `{name}`");
        cx.report(Diagnostic::warning(global.span, message).with_code(Code::Dropped));
        let qualifiers = &mut cx.edit_global(id).qualifiers;
        qualifiers.coherent = false;
        qualifiers.volatile = false;
    }
}
