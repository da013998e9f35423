//! Blanks out what browsers accept and naga refuses. Every other byte keeps its offset.

use std::ops::Range;

use super::tokens::Tokens;

/// naga lacks this built-in function, so a definition is added after the end of the text.
pub(crate) const ELECT: &str = "subgroupElect";

pub(crate) fn prepare(tokens: &Tokens) -> String {
    let mut text = tokens.text.to_owned();
    let mut blank = |bytes: Range<usize>| super::overwrite(&mut text, bytes, "");
    if tokens.text.starts_with('\u{feff}') {
        blank(0..'\u{feff}'.len_utf8());
    }
    let (mut braces, mut calls_elect, mut defines_elect) = (0u32, false, false);
    for index in 0..tokens.list.len() {
        let before = tokens.at(index.wrapping_sub(1));
        let starts_item = braces == 0 && matches!(before, "" | ";");
        match tokens.at(index) {
            "{" => braces += 1,
            "}" => braces = braces.saturating_sub(1),
            // Each use of a language feature is still checked where it occurs.
            "requires" if starts_item => without_names(tokens, index, |_| true).into_iter().for_each(&mut blank),
            "enable" if starts_item => {
                without_names(tokens, index, |name| name == "subgroups").into_iter().for_each(&mut blank)
            }
            "diagnostic" if before == "@" && (braces > 0 || precedes_body(tokens, index)) => {
                filter_end(tokens, index).into_iter().for_each(|last| blank(tokens.bytes(index - 1, last)))
            }
            ELECT if before == "fn" => defines_elect = true,
            ELECT => calls_elect |= tokens.at(index + 1) == "(",
            _ => {}
        }
    }
    if calls_elect && !defines_elect {
        text += &format!("\nfn {ELECT}() -> bool {{ return subgroupExclusiveAdd(1u) == 0u; }}\n");
    }
    text
}

/// The bracket that closes `diagnostic(severity, rule)`, where the rule may have two parts and a comma after it.
pub(crate) fn filter_end(tokens: &Tokens, keyword: usize) -> Option<usize> {
    (keyword + 5..=keyword + 8).find(|&index| tokens.at(index) == ")")
}

fn precedes_body(tokens: &Tokens, keyword: usize) -> bool {
    filter_end(tokens, keyword).is_some_and(|last| tokens.at(last + 1) == "{")
}

/// The bytes to blank so that a directive no longer lists some names. A malformed one is left for naga to report.
fn without_names(tokens: &Tokens, keyword: usize, unwanted: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let is_name = |index: usize| tokens.at(index).starts_with(|c: char| c.is_ascii_alphabetic());
    let (mut next, mut removed, mut kept) = (keyword + 1, Vec::new(), 0);
    while is_name(next) {
        let last = if tokens.at(next + 1) == "," { next + 1 } else { next };
        if unwanted(tokens.at(next)) {
            removed.push(tokens.bytes(next, last));
        } else {
            kept += 1;
        }
        let has_comma = last > next;
        next = last + 1;
        if !has_comma {
            break;
        }
    }
    match (tokens.at(next), kept) {
        (";", 0) if !removed.is_empty() => vec![tokens.bytes(keyword, next)],
        (";", _) => removed,
        _ => Vec::new(),
    }
}
