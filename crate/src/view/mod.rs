//! Answers for the playground, the widget and the command line, so that none of them has to understand the IR.
//!
//! Positions are in UTF-16 code units. This module follows those programs, and is not part of the stable Rust API.

mod boxes;
mod carriers;
mod catalog;
mod changes;
mod debugger;
mod diff;
mod execution;
mod findings;
mod graph;
mod history;
mod invocation;
mod listing;
mod output;
mod pointing;
mod position;
mod selection;
mod shuffles;
mod source_map;
mod summary;
mod transcript;
mod trips;
mod users;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use catalog::{Catalog, catalog};
pub use debugger::{DebugQuery, DebugTarget, Motion, Pause};
pub use execution::{Attempt, Check};
pub use findings::Findings;
pub use graph::{Graph, GraphBox, GraphCall, GraphQuery};
pub use history::{HistoryEvent, HistoryKind};
pub use listing::{Line, LineStatus, Listing, Mark};
pub use output::Output;
pub use position::{InstructionKey, Message, Range};
pub use selection::{Highlight, Selection};
pub use summary::{Cost, LineCost, Phase, Step, Summary};
#[cfg(feature = "command")]
pub(crate) use {position::Positions, source_map::source_map, transcript::step_title};

use crate::Compilation;
pub use crate::back::reflection::Reflection;
use crate::ir::{FunctionId, Module};

/// A compilation, with a method for each panel.
pub struct Inspector {
    compilation: Compilation,
    positions: position::Positions,
    changes: OnceCell<changes::ChangeIndex>,
    users: RefCell<FxHashMap<(usize, FunctionId), Rc<users::Users>>>,
    checks: RefCell<execution::Checks>,
    session: RefCell<Option<debugger::Session>>,
    /// The final module's tables, with the items of the step that was last looked at.
    scratch: RefCell<Option<Module>>,
}

impl Inspector {
    pub fn new(compilation: Compilation) -> Self {
        let positions = position::Positions::new(&compilation.sources);
        Inspector {
            compilation,
            positions,
            changes: OnceCell::new(),
            users: RefCell::default(),
            checks: RefCell::default(),
            session: RefCell::default(),
            scratch: RefCell::new(None),
        }
    }

    pub fn compilation(&self) -> &Compilation {
        &self.compilation
    }

    /// Looks at the module after a step, if there is such a step.
    fn at<T>(&self, step: usize, look: impl FnOnce(&Module) -> T) -> Option<T> {
        let snapshot = &self.compilation.trace.steps.get(step)?.after;
        let mut module = self.scratch.take().or_else(|| self.compilation.module.clone())?;
        snapshot.restore(&mut module);
        let result = look(&module);
        self.scratch.replace(Some(module));
        Some(result)
    }

    fn at_or_last<T>(&self, step: Option<usize>, look: impl FnOnce(&Module) -> T) -> Option<T> {
        match step {
            Some(step) => self.at(step, look),
            None => self.compilation.module().ok().map(look),
        }
    }
}
