//! Applies the rules in `rules.txt`, where that costs no more than what they replace.

#[cfg(all(test, not(target_arch = "wasm32")))]
mod generate;
#[rustfmt::skip]
mod generated;

use std::sync::LazyLock;

use super::editor::Editor;
use super::matching::{Match, RuleSet};
use crate::ir::{Build, InstId};
use crate::registry::Stack;
use crate::transform::{Context, Pass};

static TABLE: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(generated::RULES.into(), Stack::default()));

/// The rewrites that one run may make for each instruction, so that it ends even if some rules form a cycle.
const REWRITES_EACH: usize = 4;

pub(crate) struct Rewrite {
    with_fast: bool,
    editor: Editor,
}

impl Rewrite {
    pub(crate) fn exact() -> Self {
        Rewrite { with_fast: false, editor: Editor::default() }
    }

    pub(crate) fn fast() -> Self {
        Rewrite { with_fast: true, ..Rewrite::exact() }
    }

    fn rewrite(&mut self, cx: &mut Context, id: InstId) -> bool {
        let editor = &mut self.editor;
        let found = TABLE.find(cx, id, self.with_fast, &mut |cx, Match { result, .. }| {
            result.as_ref().is_some_and(|(draft, result)| {
                editor.saving(cx, id, draft, *result) >= 0
                    && !Editor::is_users(cx, id)
                    && !editor.must_keep(cx, id, draft, *result)
            })
        });
        let Some(Match { rule, result: Some((draft, result)) }) = found else { return false };
        let text = rule.text;
        editor.remarks.remark(cx, cx[id].span, |_| format!("rewritten by `{text}`"));
        editor.commit(cx, id, &draft, result, text).into_iter().for_each(|made| cx.revisit(made));
        true
    }
}

impl Pass for Rewrite {
    fn name(&self) -> &'static str {
        if self.with_fast { "rewrite-fast" } else { "rewrite" }
    }

    fn help(&self) -> &'static str {
        match self.with_fast {
            true => "Applies all algebraic rules, also those that round otherwise or assume finite values",
            false => "Applies the algebraic rules that keep every bit",
        }
    }

    fn is_exact(&self) -> bool {
        !self.with_fast
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.editor.open(cx);
        let mut left = REWRITES_EACH * cx.function().id_bound();
        cx.each(|cx, id| {
            if left > 0 && self.editor.is_novel(cx, id) && self.rewrite(cx, id) {
                left -= 1;
            }
        });
    }
}
