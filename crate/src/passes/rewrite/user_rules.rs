//! Applies a user's rules as they are written: whatever they cost, and once to each instruction.

use rustc_hash::FxHashSet;

use super::editor::{Editor, MadeByUser};
use super::matching::{Match, RuleSet};
use super::rule::parse_file;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, InstId};
use crate::options::Options;
use crate::passes::Setup;
use crate::source::{SourceFile, Span};
use crate::transform::{Context, Element, Pass};

pub(crate) struct UserRules {
    with_fast: bool,
    rules: Option<(SourceFile, RuleSet)>,
    editor: Editor,
    /// The rules that have been reported for a result that does not fit.
    reported: FxHashSet<Span>,
}

impl UserRules {
    pub(crate) fn new(setup: &Setup, with_fast: bool) -> Result<Self, Diagnostic> {
        let read = |file: &SourceFile| {
            let rules = parse_file(file, setup.registries);
            rules.map(|rules| (file.clone(), RuleSet::new(rules.into(), setup.registries.clone())))
        };
        let rules = setup.rules.map(read).transpose()?;
        Ok(UserRules { with_fast, rules, editor: Editor::default(), reported: FxHashSet::default() })
    }

    fn rewrite(&mut self, cx: &mut Context, id: InstId) {
        let Some((file, rules)) = self.rules.as_ref().filter(|_| !Editor::is_users(cx, id)) else { return };
        let found = rules.find(cx, id, self.with_fast, &mut |cx, Match { rule, result }| {
            if result.is_none() && self.reported.insert(rule.span) {
                let ty = cx.module().type_name(cx[id].ty);
                let warning = Diagnostic::warning(rule.span, format!("this rule matches, but its result is no {ty}"));
                cx.report(warning.with_label(cx[id].span, "not rewritten"));
            }
            result.is_some()
        });
        let Some(Match { rule, result: Some((draft, result)) }) = found else { return };
        cx.remark(cx[id].span, |_| format!("rewritten by your rule `{}`", &file.text[file.bytes(rule.span)]));
        for made in self.editor.commit(cx, id, &draft, result, "a rule of the user's matched") {
            cx.set_attribute(Element::Inst(cx.place(made)), MadeByUser);
        }
    }
}

impl Pass for UserRules {
    fn name(&self) -> &'static str {
        if self.with_fast { "user-rules-fast" } else { "user-rules" }
    }

    fn help(&self) -> &'static str {
        match self.with_fast {
            true => "Applies all of your own rules; the check allows them a tolerance",
            false => "Applies those of your own rules that are not marked `fast`",
        }
    }

    fn is_exact(&self) -> bool {
        !self.with_fast
    }

    fn should_run(&self, _: &Options) -> bool {
        self.rules.as_ref().is_some_and(|(_, rules)| !rules.rules().is_empty())
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.editor.open(cx);
        cx.each(|cx, id| self.rewrite(cx, id));
    }

    fn finalize(&mut self, cx: &mut Context) {
        let runs_fast_rules = |name: &str| matches!(name.trim(), "fast" | "user-rules-fast");
        if cx.options.passes.split(',').any(runs_fast_rules) {
            return;
        }
        for rule in self.rules.iter().flat_map(|(_, rules)| rules.rules()).filter(|rule| !rule.is_exact) {
            let warning = Diagnostic::warning(rule.span, "this rule is marked `fast`, so it is not applied");
            cx.report(warning.with_note("only the preset `fast` and the pass `user-rules-fast` apply such rules"));
        }
    }
}
