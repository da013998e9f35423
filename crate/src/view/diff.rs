//! Comparing two steps by the identity of their instructions, never by their text.

use rustc_hash::FxHashMap;

use super::listing::print;
use super::{Inspector, Line, LineStatus, Listing};
use crate::ir::{InstId, Item};
use crate::text::{self, LineKind};

impl Inspector {
    /// The lines of both steps in one listing. An instruction that moved is removed in one place and added in another,
    /// and marked as moved in both.
    pub fn diff(&self, from: usize, to: usize, function: Option<&str>) -> Listing {
        let (old, old_functions) = self.at(from, |module| print(module, function)).unwrap_or_default();
        let (new, new_functions) = self.at(to, |module| print(module, function)).unwrap_or_default();
        let functions: indexmap::IndexSet<String> = new_functions.into_iter().chain(old_functions).collect();
        let old_positions: FxHashMap<_, usize> = identities(&old).zip(0..).collect();
        let shared = identities(&new).zip(0..).filter_map(|(identity, at)| Some((*old_positions.get(&identity)?, at)));
        let mut shared: Vec<(usize, usize)> = shared.collect();
        let (mut old_stays, mut new_stays) = (vec![false; old.len()], vec![false; new.len()]);
        for &(old_at, new_at) in &shared {
            let is_code = old[old_at].kind != LineKind::Blank;
            (old_stays[old_at], new_stays[new_at]) = (is_code, is_code);
        }
        // What leaves a loop has moved and the loop has not, though the order alone could be read either way.
        shared.retain(|&(old_at, new_at)| old[old_at].depth == new[new_at].depth);
        let kept = longest_increasing(&shared);

        let mut lines = Vec::with_capacity(old.len().max(new.len()));
        let (mut old, mut new) = (old.into_iter().zip(old_stays), new.into_iter().zip(new_stays));
        let (mut old_done, mut new_done) = (0, 0);
        let one_sided = |status| move |(line, moved): (text::Line, bool)| Line { moved, ..Line::new(line, status) };
        for (old_at, new_at) in kept.into_iter().chain([(usize::MAX, usize::MAX)]) {
            lines.extend(old.by_ref().take(old_at - old_done).map(one_sided(LineStatus::Removed)));
            lines.extend(new.by_ref().take(new_at - new_done).map(one_sided(LineStatus::Added)));
            let Some(((before, _), (after, _))) = old.next().zip(new.next()) else { break };
            lines.push(match before.text == after.text {
                true => Line::new(after, LineStatus::Same),
                false => Line { before: Some(before.text), ..Line::new(after, LineStatus::Changed) },
            });
            (old_done, new_done) = (old_at + 1, new_at + 1);
        }
        Listing { functions: functions.into_iter().collect(), lines }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Item(Item, Option<InstId>, std::mem::Discriminant<LineKind>),
    /// A blank line belongs to what follows it.
    BlankBefore(Option<Item>),
    /// Structs and settings have no id.
    Text(&'a str),
}

/// For each line, what it shows and how many lines before it showed the same.
fn identities(lines: &[text::Line]) -> impl Iterator<Item = (Subject<'_>, u32)> {
    let mut seen = FxHashMap::<Subject, u32>::default();
    lines.iter().enumerate().map(move |(index, line)| {
        let subject = match (line.kind, line.item) {
            (LineKind::Blank, _) => Subject::BlankBefore(lines.get(index + 1).and_then(|next| next.item)),
            (kind, Some(item)) => Subject::Item(item, line.inst, std::mem::discriminant(&kind)),
            (_, None) => Subject::Text(&line.text),
        };
        (subject, *seen.entry(subject).and_modify(|count| *count += 1).or_default())
    })
}

/// The longest run of pairs, already in order by their second part, that is also in order by the first.
fn longest_increasing(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // The pair that ends the best run of each length, and the pair before each in its run.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (index, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].0 < pair.0);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let run = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut run: Vec<_> = run.map(|index| pairs[index]).collect();
    run.reverse();
    run
}
