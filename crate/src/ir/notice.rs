//! Licence and copyright notices: the comments that every output keeps, whatever happens to the code around them.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Module, StructId, Symbol};
use crate::ops::Op;

/// In lower case. `licens` and `licenc` also find `@license`, `SPDX-License-Identifier` and `licensed under`.
const KEYWORDS: &[&str] = &["licens", "licenc", "copyright", "@preserve", "spdx-", "©", "(c) 19", "(c) 20"];

/// Whether a comment, without its markers, is a notice.
fn is_notice(comment: &str) -> bool {
    // What is left of `/*!` and `//!`, unlike `!=` or `!(a && b)` in code that was commented out.
    let is_marked = |line: &str| line.strip_prefix('!').is_some_and(|rest| !rest.starts_with(['=', '(', '!']));
    let lower = comment.to_ascii_lowercase();
    comment.lines().any(is_marked) || KEYWORDS.iter().any(|keyword| lower.contains(keyword))
}

/// An SPDX identifier stands for its licence's text, so the paragraphs that follow such a notice are plain comments.
fn without_sequel(notice: &str) -> &str {
    let (mut end, mut position, mut is_in_notice) = (0, 0, false);
    for line in notice.split_inclusive('\n') {
        position += line.len();
        is_in_notice = is_notice(line) || (is_in_notice && !line.trim().is_empty());
        if is_in_notice {
            end = position;
        }
    }
    if notice.contains("SPDX-License-Identifier") { notice[..end].trim_end() } else { notice }
}

impl Module {
    /// The notices for minified text, each once.
    pub(crate) fn short_notices(&self) -> IndexSet<&str> {
        self.settings.notices.iter().map(|&notice| without_sequel(&self[notice])).collect()
    }

    /// Records every notice in [`Settings::notices`](super::Settings::notices), which no pass changes.
    pub(crate) fn fix_notices(&mut self) {
        let mut notices = self.comments(|_| true);
        notices.retain(|&comment| is_notice(&self[comment]));
        notices.extend(&self.settings.notices);
        self.settings.notices = notices.into_iter().collect();
    }

    /// For a reader, with all of its source's comments: records the notices that found no place in the module, such
    /// as one at the end of the file.
    pub(crate) fn rescue_notices(&mut self, comments: impl IntoIterator<Item = String>) {
        let mut notices: Vec<String> = comments.into_iter().filter(|comment| is_notice(comment)).collect();
        if notices.is_empty() {
            return;
        }
        let placed = self.comments(|_| true);
        let placed: FxHashSet<&str> = placed.iter().flat_map(|&comment| self[comment].lines()).map(str::trim).collect();
        notices.retain(|notice| notice.lines().any(|line| is_notice(line) && !placed.contains(line.trim())));
        for notice in notices {
            let notice = self.symbol(&notice);
            self.settings.notices.push(notice);
        }
    }

    /// The notices that no longer stand where the source had them, in a text that declares some of the structs.
    pub(crate) fn displaced_notices(&self, is_declared: impl Fn(StructId) -> bool) -> Vec<Symbol> {
        let mut notices = self.settings.notices.clone();
        if !notices.is_empty() {
            let in_place = self.comments(is_declared);
            notices.retain(|notice| !in_place.contains(notice));
        }
        notices
    }

    fn comments(&self, is_declared: impl Fn(StructId) -> bool) -> IndexSet<Symbol> {
        let mut comments = IndexSet::new();
        comments.extend(self.settings.comment);
        for (_, definition) in self.types.structs().filter(|(id, _)| is_declared(*id)) {
            comments.extend(definition.comment);
            comments.extend(definition.members.iter().filter_map(|member| member.comment));
        }
        comments.extend(self.globals.iter().filter_map(|(_, global)| global.comment));
        for (_, function) in self.functions.iter() {
            comments.extend(function.comment);
            for id in function.walk() {
                if let Op::Comment { text, .. } = function[id].op {
                    comments.insert(text);
                }
            }
        }
        comments
    }
}
