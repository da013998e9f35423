//! Puts copies that happen at once into an order.
//!
//! ```text
//! (a, b, c) = (b, a, a)    =>    c = a; next = b; b = a; a = next;
//! ```

use rustc_hash::FxHashMap;

use super::tree::{Copies, Expr, Local, Tree};

/// Assignments that do the same one after another. A cycle goes through a temporary.
pub(crate) fn sequence(tree: &mut Tree, mut pending: Copies) -> Copies {
    pending.retain(|&(to, value)| tree.as_local(value) != Some(to));
    if pending.len() < 2 {
        return pending;
    }
    let mut readers = Readers::default();
    // Values that share a variable are equal, so one copy to it is enough.
    pending.retain(|&(to, _)| readers.counts.insert(to, 0).is_none());
    for &copy in &pending {
        readers.count(tree, copy, 1);
    }

    let mut ordered = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        let done_before = ordered.len();
        for copy in std::mem::take(&mut pending) {
            if readers.is_needed(copy.0) {
                pending.push(copy);
            } else {
                readers.count(tree, copy, -1);
                ordered.push(copy);
            }
        }
        if ordered.len() == done_before {
            // Only cycles are left. One copy computes its value now, which frees the targets that it reads.
            let index = pending.iter().position(|&copy| readers.holds_up_another(tree, copy)).unwrap_or(0);
            let (to, value) = pending[index];
            let temporary = tree.temporary(tree[to].ty, "next");
            readers.count(tree, (to, value), -1);
            ordered.push((temporary, value));
            pending[index] = (to, tree.mention(temporary));
        }
        // A chain that runs against the list then takes two sweeps, not one for each link.
        pending.reverse();
    }
    ordered
}

/// For each target, how often the other pending copies read its old value.
#[derive(Default)]
struct Readers {
    counts: FxHashMap<Local, i32>,
}

impl Readers {
    fn count(&mut self, tree: &Tree, (to, value): (Local, Expr), change: i32) {
        tree.each_local(value, &mut |read| {
            if read != to
                && let Some(count) = self.counts.get_mut(&read)
            {
                *count += change;
            }
        });
    }

    fn is_needed(&self, target: Local) -> bool {
        self.counts.get(&target).is_some_and(|&count| count > 0)
    }

    fn holds_up_another(&self, tree: &Tree, (to, value): (Local, Expr)) -> bool {
        let mut found = false;
        tree.each_local(value, &mut |read| found |= read != to && self.is_needed(read));
        found
    }
}
