//! The state of a running pass: what is open, what it has been told and what it has to say.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Index;

use super::InterfaceChange;
use super::analyses::Analyses;
use super::attributes::{Attributes, Element};
use super::trace::{Change, ChangeKind, Snapshot};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::{Function, FunctionId, Inst, InstId, Item, Module, Place, Position, Region, RegionId, Table, Value};
use crate::options::Options;
use crate::source::Span;

/// The only way in which a pass changes the IR. It records every change, so a pass gets provenance for nothing.
///
/// An item is open, and during a walk an instruction within it. New instructions come from the calls of
/// [`Build`](crate::ir::Build): they go before the current instruction unless [`Context::at`] says otherwise, take
/// its span, and count as its outputs.
pub struct Context<'a> {
    pub(super) module: &'a mut Module,
    /// What the user asked for.
    pub options: &'a Options,
    pub(super) pass: &'static str,
    pub(super) open: Open,
    pub(super) attributes: Attributes,
    pub(super) analyses: Analyses,
    pub(super) log: Log,
    pub(super) tracking: bool,
    pub(super) is_fatal: bool,
    /// Whether the running pass is one that a target scheduled.
    pub(super) is_for_target: bool,
}

/// The open item, and where the pass is in it.
#[derive(Default)]
pub(super) struct Open {
    pub item: Option<Item>,
    pub current: Option<InstId>,
    pub position: Option<Position>,
    pub span: Span,
    /// The instruction of another function from which new ones come while there is no current one.
    pub cause: Option<Place>,
    /// The instruction that each walk in progress visits next.
    pub cursors: Vec<Option<InstId>>,
    pub revisits: Vec<InstId>,
    /// Replacements that some operands have yet to hear of.
    pub forward: Option<Table<InstId, Option<Value>>>,
}

/// What one pass has done since the pipeline last looked.
#[derive(Clone, Default)]
pub(super) struct Log {
    pub changes: Vec<Change>,
    pub diagnostics: Vec<Diagnostic>,
    pub changed_items: Vec<Item>,
    pub added_items: Vec<Item>,
    pub changed_settings: bool,
    pub interface: Vec<InterfaceChange>,
}

impl<'a> Context<'a> {
    pub(super) fn new(module: &'a mut Module, options: &'a Options, tracking: bool) -> Self {
        let (open, attributes, analyses, log) = Default::default();
        Context {
            module,
            options,
            pass: "",
            open,
            attributes,
            analyses,
            log,
            tracking,
            is_fatal: false,
            is_for_target: false,
        }
    }

    /// Globals, then functions with callees before their callers.
    pub fn items(&self) -> Vec<Item> {
        let globals = self.module.globals.iter().map(|(id, _)| Item::Global(id));
        globals.chain(self.module.callees_first().into_iter().map(Item::Function)).collect()
    }

    /// Runs `work` with an item open, unless it has been removed or the pass has met a fatal error.
    pub fn open<T>(&mut self, item: Item, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let span = match item {
            Item::Global(id) => self.module.globals.get(id)?.span,
            Item::Function(id) => self.module.functions.get(id)?.span,
        };
        if self.is_fatal {
            return None;
        }
        let outer = std::mem::replace(&mut self.open, Open { item: Some(item), span, ..Open::default() });
        let result = work(self);
        self.settle();
        self.open = outer;
        Some(result)
    }

    /// Brings every operand of the open function up to date with replacements. Closing the function does so too.
    pub(crate) fn settle(&mut self) {
        if let Some(forward) = self.open.forward.take()
            && self.module.functions.get(self.function_id()).is_some()
        {
            self.function_mut().map_operands(|value| follow(&forward, value));
        }
    }

    /// The open function.
    ///
    /// # Panics
    /// If none is open.
    #[inline]
    pub fn function_id(&self) -> FunctionId {
        match self.open.item {
            Some(Item::Function(id)) => id,
            _ => panic!("no function is open"),
        }
    }

    #[inline]
    pub(super) fn function_mut(&mut self) -> &mut Function {
        let id = self.function_id();
        self.touch(Item::Function(id));
        &mut self.module.functions[id]
    }

    #[inline]
    pub(super) fn touch(&mut self, item: Item) {
        self.analyses.invalidate(item);
        if self.log.changed_items.last() != Some(&item) {
            self.log.changed_items.push(item);
        }
    }

    /// An instruction of the open function, as one of the module.
    #[inline]
    pub fn place(&self, inst: InstId) -> Place {
        Place { function: self.function_id(), inst }
    }

    #[inline]
    pub(super) fn record(&mut self, inst: InstId, kind: ChangeKind, reason: &'static str) {
        if self.tracking {
            self.log.changes.push(Change { place: self.place(inst), kind, reason });
        }
    }

    /// The instruction that the pass is at.
    pub fn current(&self) -> Option<InstId> {
        self.open.current
    }

    /// The control flow around the current instruction, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = InstId> {
        let function = &self.module.functions[self.function_id()];
        self.open.current.filter(|&id| function.contains(id)).into_iter().flat_map(|id| function.ancestors(id))
    }

    /// What a value has been replaced by, or the value itself. An instruction's operands are up to date when a walk
    /// reaches it; any others may need this.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.open.forward.as_ref().map_or(value, |forward| follow(forward, value))
    }

    /// One operand of an instruction, resolved.
    #[inline]
    pub fn arg(&self, inst: InstId, position: usize) -> Value {
        self.resolve(self[inst].args[position])
    }

    /// The instruction that gives a value, if one does.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<&Inst> {
        self.resolve(value).inst().map(|id| &self[id])
    }

    /// The value of this type that a pass has attached.
    pub fn attribute<T: Any>(&self, element: Element) -> Option<&T> {
        self.attributes.get(element)
    }

    /// Attaches a value that later passes can read. An instruction hands it on to what replaces or copies it.
    pub fn set_attribute<T: Any>(&mut self, element: Element, attribute: T) {
        self.attributes.set(element, attribute);
    }

    /// Whether anyone will read remarks: work that only serves them can be skipped otherwise.
    pub fn is_tracking(&self) -> bool {
        self.tracking
    }

    /// Says what was done, or what was not and why. The message is only made when tracking is on.
    pub fn remark<M: Into<Cow<'static, str>>>(&mut self, span: Span, message: impl FnOnce(&Self) -> M) {
        if self.tracking {
            let remark = Diagnostic::remark(span.or(self.open.span), message(self));
            self.log.diagnostics.push(remark);
        }
    }

    /// Reports a warning or an error, with the pass and the open item as its context, and the current instruction's
    /// span if it has none. An error stops the pipeline once this pass is done.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.span = diagnostic.span.or(self.open.span);
        if self.is_for_target {
            diagnostic.default_code(Code::Unsupported);
        }
        let name = match self.open.item {
            Some(Item::Function(id)) => self.module.functions.get(id).map(|function| function.name),
            Some(Item::Global(id)) => self.module.globals.get(id).map(|global| global.name),
            None => None,
        };
        let item = name.map_or(String::new(), |name| format!(", in `{}`", &self.module[name]));
        self.log.diagnostics.push(diagnostic.with_note(format!("found by the pass `{}`{item}", self.pass)));
    }

    /// Reports an error that stops everything at once: walks end, and no other hook runs.
    pub fn fatal(&mut self, diagnostic: Diagnostic) {
        self.report(Diagnostic { severity: Severity::Error, ..diagnostic });
        self.is_fatal = true;
    }

    /// Whether a fatal error has been reported.
    pub(crate) fn is_stopped(&self) -> bool {
        self.is_fatal
    }

    /// Says that the pass cannot make something legal, and has left it as it was. That is an error if a target
    /// scheduled the pass, and a remark if it was only named in a list.
    pub(crate) fn refuse(&mut self, error: Diagnostic) {
        match self.is_for_target {
            true => self.report(error),
            false => self.remark(error.span, |_| format!("left as it is: {}", error.message)),
        }
    }

    /// Runs `work`, and undoes its changes and remarks if it fails. No item may be open.
    pub(crate) fn attempt<E>(&mut self, work: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        debug_assert!(self.open.item.is_none());
        let (items, log) = (Snapshot::of(self.module), self.log.clone());
        let outcome = work(self);
        if outcome.is_err() {
            items.restore(self.module);
            self.log = log;
            self.analyses = Analyses::default();
        }
        outcome
    }
}

#[inline]
fn follow(forward: &Table<InstId, Option<Value>>, mut value: Value) -> Value {
    while let Some(next) = value.inst().and_then(|id| forward[id]) {
        value = next;
    }
    value
}

impl Index<InstId> for Context<'_> {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.module.functions[self.function_id()][id]
    }
}

impl Index<RegionId> for Context<'_> {
    type Output = Region;

    #[inline]
    fn index(&self, id: RegionId) -> &Region {
        &self.module.functions[self.function_id()][id]
    }
}
