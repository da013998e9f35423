//! Programs as a proptest strategy. A failing one shrinks node by node, from the root down.

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::{Node, Program, Shell, grammar};

/// Programs in any of these shells.
#[derive(Debug)]
pub struct Programs(pub &'static [Shell]);

impl Strategy for Programs {
    type Tree = Shrinker;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let (shell, seed) = (0..self.0.len(), any::<u64>()).new_tree(runner)?.current();
        Ok(Shrinker { failing: Program::new(self.0[shell], seed), trial: None, node: 1, attempt: 0 })
    }
}

pub struct Shrinker {
    /// The smallest program that is known to fail.
    failing: Program,
    trial: Option<Program>,
    /// The node being simplified, in preorder, and how many of its simpler forms have been tried.
    node: usize,
    attempt: usize,
}

impl Shrinker {
    fn next_trial(&mut self) -> bool {
        let mut trial = self.failing.clone();
        while let Some(node) = nth(&mut trial.root, &mut self.node.clone()) {
            if let Some(simpler) = simpler_forms(node).into_iter().nth(self.attempt) {
                *node = simpler;
                self.trial = Some(trial);
                return true;
            }
            self.node += 1;
            self.attempt = 0;
        }
        self.trial = None;
        false
    }
}

impl ValueTree for Shrinker {
    type Value = Program;

    fn current(&self) -> Program {
        self.trial.as_ref().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            self.failing = trial;
            self.attempt = 0;
        }
        self.next_trial()
    }

    fn complicate(&mut self) -> bool {
        self.attempt += 1;
        self.next_trial()
    }
}

fn nth<'a>(node: &'a mut Node, left: &mut usize) -> Option<&'a mut Node> {
    if *left == 0 {
        return Some(node);
    }
    *left -= 1;
    node.children.iter_mut().find_map(|child| nth(child, left))
}

/// What can stand in for a node and leave the program valid, the simplest first.
fn simpler_forms(node: &Node) -> Vec<Node> {
    let leaf = match node.kind {
        'B' | 'S' => "",
        kind => grammar::expressions(kind).0.both[0],
    };
    if node.template == leaf {
        return Vec::new();
    }
    let mut forms = vec![Node { kind: node.kind, template: leaf.to_owned(), children: Vec::new() }];
    // A loop's body may have jumps, which cannot leave the loop with it.
    let is_branch = node.kind == 'S' && !node.template.contains("$L");
    let fits = |child: &&Node| child.kind == node.kind || (is_branch && child.kind == 'B');
    forms.extend(node.children.iter().filter(fits).cloned());
    forms
}
