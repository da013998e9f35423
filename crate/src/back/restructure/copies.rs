//! Puts copies that happen at once into an order.

use rustc_hash::FxHashMap;

use super::tree::{Copies, Expr, Local, Tree};

/// Assignments that do the same one after another. A cycle goes through a temporary.
pub fn sequence(tree: &mut Tree, mut pending: Copies) -> Copies {
    pending.retain(|&(to, value)| tree.as_local(value) != Some(to));
    if pending.len() < 2 {
        return pending;
    }
    // For each target, how many of the other pending copies still need its old value.
    let mut readers: FxHashMap<Local, i32> = FxHashMap::default();
    pending.retain(|&(to, _)| readers.insert(to, 0).is_none());
    let count = |tree: &Tree, readers: &mut FxHashMap<Local, i32>, (to, value): (Local, Expr), change: i32| {
        tree.each_local(value, &mut |read| {
            if let Some(count) = readers.get_mut(&read).filter(|_| read != to) {
                *count += change;
            }
        });
    };
    pending.iter().for_each(|&copy| count(tree, &mut readers, copy, 1));
    let mut ordered = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        let before = pending.len();
        pending.retain(|&copy| {
            let is_ready = readers[&copy.0] == 0;
            if is_ready {
                count(tree, &mut readers, copy, -1);
                ordered.push(copy);
            }
            !is_ready
        });
        if pending.len() == before {
            let reads_target = |&(to, value): &(Local, Expr)| {
                let mut found = false;
                tree.each_local(value, &mut |read| found |= read != to && readers.get(&read).is_some_and(|&n| n > 0));
                found
            };
            let index = pending.iter().position(reads_target).unwrap_or(0);
            let (to, value) = pending[index];
            let temporary = tree.temporary(tree[to].ty, "next");
            count(tree, &mut readers, (to, value), -1);
            ordered.push((temporary, value));
            pending[index].1 = tree.mention(temporary);
        }
        // A chain that runs against the list then takes two sweeps, not one for each link.
        pending.reverse();
    }
    ordered
}
