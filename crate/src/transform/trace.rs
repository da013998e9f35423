//! What a pipeline leaves behind when tracking is on: the IR after each pass, and where each instruction came from.

use super::InterfaceChange;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, Global, GlobalId, InstId, Items, Module, Place, Settings, Value};
use crate::source::Span;

/// The most instructions, removed ones included, that all the snapshots of a trace hold: about 300 MB.
pub(super) const MAX_TRACED_INSTRUCTIONS: usize = 4_000_000;

/// What happened to one instruction, parameter or result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub place: Place,
    pub kind: ChangeKind,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ChangeKind {
    /// Made while the pass was at `from`.
    Created {
        from: Option<Place>,
    },
    /// Copied because of the call or loop at `at`, which is `by` if that is in the copy's function.
    Copied {
        from: Place,
        at: Span,
        by: Option<InstId>,
    },
    /// In a copy of its code, made for the call or loop at `at`, this value of `function` stands for it.
    Substituted {
        function: FunctionId,
        value: Value,
        at: Span,
    },
    /// Its uses now use this value of the same function.
    Replaced(Value),
    Edited,
    Moved,
    Removed,
}

/// The items of a module at one moment. Items that did not change are shared between snapshots.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub settings: Settings,
    pub globals: Items<GlobalId, Global>,
    pub functions: Items<FunctionId, Function>,
}

impl Snapshot {
    pub(crate) fn of(module: &Module) -> Self {
        Snapshot {
            settings: module.settings.clone(),
            globals: module.globals.clone(),
            functions: module.functions.clone(),
        }
    }

    /// Puts these items into a later state of the same module, whose interned tables serve every step.
    pub(crate) fn restore(&self, module: &mut Module) {
        let Snapshot { settings, globals, functions } = self.clone();
        (module.settings, module.globals, module.functions) = (settings, globals, functions);
    }
}

/// One run of one pass, or the lowering before them all.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub pass: &'static str,
    /// Counts from 1 in a repeated group; 0 outside one.
    pub round: u32,
    /// See [`Pass::is_exact`](super::Pass::is_exact).
    pub exact: bool,
    /// Whether the target scheduled it, and not the user's list.
    pub for_target: bool,
    pub changed: bool,
    pub millis: f64,
    pub after: Snapshot,
    pub changes: Vec<Change>,
    pub remarks: Vec<Diagnostic>,
    pub interface: Vec<InterfaceChange>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub steps: Vec<Step>,
}

impl Trace {
    /// Adds a step that is known only by its result.
    pub(crate) fn push_result(&mut self, pass: &'static str, module: &Module, millis: f64, remarks: Vec<Diagnostic>) {
        let after = Snapshot::of(module);
        self.steps.push(Step {
            pass,
            round: 0,
            exact: true,
            for_target: false,
            changed: true,
            millis,
            after,
            changes: Vec::new(),
            remarks,
            interface: Vec::new(),
        });
    }

    /// The whole module after a step. `last` is the final module.
    pub(crate) fn module_at(&self, step: usize, last: &Module) -> Option<Module> {
        let mut module = last.clone();
        self.steps.get(step)?.after.restore(&mut module);
        Some(module)
    }
}
