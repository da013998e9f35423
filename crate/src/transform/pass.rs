//! The hooks of a pass.

use super::Context;
use crate::ir::{FunctionId, Item};
use crate::options::Options;

/// How much of the module a pass works on at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One item at a time: it may read others and add new ones, but changes only the item that it was given.
    /// Consecutive passes of this scope fuse into a block: each item goes through all of them in turn, globals first
    /// and then functions, callees before their callers.
    Function,
    /// Everything at once, in [`Pass::transform_module`].
    Module,
}

/// A change to the IR. Each hook forwards to the next finer one, so most passes write only `transform_body`.
pub trait Pass {
    /// What `--passes` calls it.
    fn name(&self) -> &'static str;

    /// One line for users.
    fn help(&self) -> &'static str;

    /// How much of the module it works on at once.
    fn scope(&self) -> Scope {
        Scope::Function
    }

    /// Whether results stay the same bit for bit. The check compares other passes with a tolerance.
    fn is_exact(&self) -> bool {
        true
    }

    /// A pass that says no gets no other hook, and no step in the trace.
    fn should_run(&self, _options: &Options) -> bool {
        true
    }

    /// Called before its block runs. A pass that brings functions of its own adds them here, and can put them
    /// through the passes that come before it in the block.
    fn apply_preceding_passes(&mut self, _cx: &mut Context, _preceding: &mut Preceding) {}

    /// Only for [`Scope::Module`].
    fn transform_module(&mut self, cx: &mut Context) {
        for item in cx.items() {
            cx.open(item, |cx| self.transform_item(cx, item));
        }
    }

    /// For changes to globals as well as functions.
    fn transform_item(&mut self, cx: &mut Context, item: Item) {
        if let Item::Function(function) = item {
            self.transform_function(cx, function);
        }
    }

    /// For changes to the signature as well as the body.
    fn transform_function(&mut self, cx: &mut Context, _function: FunctionId) {
        self.transform_body(cx);
    }

    /// For changes to the open function's instructions.
    fn transform_body(&mut self, _cx: &mut Context) {}

    /// Called once every item has been through the pass's block.
    fn finalize(&mut self, _cx: &mut Context) {}
}

/// The passes that come before one in its block.
pub struct Preceding<'a>(pub(super) &'a mut [Box<dyn Pass>]);

impl Preceding<'_> {
    /// Runs them all over a function.
    pub fn apply(&mut self, cx: &mut Context, function: FunctionId) {
        let item = Item::Function(function);
        for pass in self.0.iter_mut() {
            cx.open(item, |cx| pass.transform_item(cx, item));
        }
    }
}
