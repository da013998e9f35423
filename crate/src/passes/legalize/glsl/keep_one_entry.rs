//! A GLSL file is one stage. Of several entry points the first fragment shader stays, or else the first.
//!
//! ```text
//! @vertex fn vs() …
//! @fragment fn fs() …   =>   @fragment fn fs() …
//! ```

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, FunctionId};
use crate::options::Stage;
use crate::passes::legalize::shared::entries;
use crate::passes::select_entry::keep_entry;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

pub(crate) struct KeepOneEntry;

impl Pass for KeepOneEntry {
    fn name(&self) -> &'static str {
        "keep-one-entry"
    }

    fn help(&self) -> &'static str {
        "Keeps one entry point of several, since a GLSL file is one stage"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let all: Vec<FunctionId> = module.entry_points().map(|(id, _)| id).collect();
        if all.len() < 2 {
            return;
        }
        let kept = entries(module, Stage::Fragment).first().copied().unwrap_or(all[0]);
        let function = &module.functions[kept];
        let message = format!("a GLSL file has one entry point, and this one has `{}`", &module[function.name]);
        let warning = Diagnostic::warning(function.span, message).with_code(Code::Dropped);
        cx.report(warning.with_note("`--entry` chooses another"));
        let others: Vec<FunctionId> = all.into_iter().filter(|&id| id != kept).collect();
        for &id in &others {
            cx.declare(InterfaceChange::RemovedEntryPoint(id));
        }
        keep_entry(cx, others);
    }
}
