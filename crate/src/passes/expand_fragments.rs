//! Replaces fragments by the ops that define them.

use crate::ir::{Build, Fragment, FragmentId, InstId};
use crate::ops::{Op, fragment};
use crate::transform::{Context, Pass};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExpandFragments {
    All,
    /// Those that GLSL has no function for. `mod` is one operation to a driver, and four once expanded.
    Helpers,
}

impl Pass for ExpandFragments {
    fn name(&self) -> &'static str {
        match self {
            ExpandFragments::All => "expand-fragments",
            ExpandFragments::Helpers => "expand-helpers",
        }
    }

    fn help(&self) -> &'static str {
        match self {
            ExpandFragments::All => "Replaces every fragment, such as `mod` or `inverse`, by the ops that define it",
            ExpandFragments::Helpers => "Expands only the fragments that GLSL has no function for",
        }
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let is_wanted = |fragment: &Fragment| *self == ExpandFragments::All || fragment.glsl.is_none();
        if !cx.module().fragments.iter().any(|(_, fragment)| is_wanted(fragment)) {
            return;
        }
        cx.each(|cx, id| {
            if let Op::Fragment(used) = cx[id].op
                && is_wanted(&cx.module().fragments[used])
            {
                expand(cx, id, used);
            }
        });
    }
}

/// Replaces an instruction by a fragment of its operands, and has the walk visit the steps.
pub(crate) fn expand(cx: &mut Context, id: InstId, used: FragmentId) {
    let (before, args) = (cx[id].previous(), cx[id].args.clone());
    let Some(value) = fragment::expand(cx, used, &args) else { return };
    let backwards = std::iter::successors(cx[id].previous(), |&step| cx[step].previous());
    let steps: Vec<InstId> = backwards.take_while(|&step| Some(step) != before).collect();
    steps.into_iter().rev().for_each(|step| cx.revisit(step));
    cx.replace(id, value, "the fragment was expanded");
}
