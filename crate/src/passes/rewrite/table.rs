//! Applies the rules in `rules.txt`, where that costs no more than what they replace.

use std::sync::LazyLock;

use super::editor::Editor;
use super::matching::{Match, RuleSet};
use super::rule::{Rule, parse_line};
use crate::ir::{Build, InstId, Module};
use crate::registry::Stack;
use crate::registry::syntax::Parser;
use crate::transform::{Context, Pass};

const TEXT: &str = include_str!("rules.txt");

static EXACT: LazyLock<RuleSet> = LazyLock::new(|| read(&["exact"]));
static ALL: LazyLock<RuleSet> = LazyLock::new(|| read(&["exact", "fast"]));

fn read(marks: &[&str]) -> RuleSet {
    let (registries, mut scratch) = (Stack::default(), Module::default());
    let read = |line: &'static str| {
        let rule = parse_line(Parser::built_in(line), &registries, &mut scratch).expect("the table is well formed");
        Rule { text: &line["exact ".len()..], ..rule }
    };
    let rules = TEXT.lines().filter(|line| marks.iter().any(|mark| line.starts_with(mark))).map(read).collect();
    RuleSet::new(rules, registries)
}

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
        let (editor, table) = (&mut self.editor, if self.with_fast { &ALL } else { &EXACT });
        let found = table.find(cx, id, self.with_fast, &mut |cx, Match { result, .. }| {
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
