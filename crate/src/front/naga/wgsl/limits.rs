//! Refuses text on which naga, which recurses freely, would overflow the stack or fill the memory.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Kind, Tokens};

/// Operators and brackets between an expression's root and its deepest operand.
pub(crate) const MAX_EXPRESSION_DEPTH: u32 = 512;
/// Round and square brackets open at once.
pub(crate) const MAX_BRACKET_DEPTH: usize = 64;
/// Blocks around a statement, each loop and each `else if` before it counting one more. WGSL itself sets it.
pub(crate) const MAX_STATEMENT_DEPTH: u32 = 127;
/// Declarations in a chain in which each uses the next.
pub(crate) const MAX_DEPENDENCY_DEPTH: u32 = 1024;
/// Tokens that a constant gains when the constants in it are written out, as naga does.
pub(crate) const MAX_CONSTANT_GROWTH: usize = 1 << 18;
/// Tokens in one function or other declaration. naga's time grows with the square of it.
pub(crate) const MAX_DECLARATION_TOKENS: usize = 1 << 18;

pub(crate) struct Excess {
    pub bytes: Range<usize>,
    pub message: String,
}

pub(crate) fn check(tokens: &Tokens) -> Result<(), Excess> {
    let refuse = |found: Option<usize>, message: &dyn Fn() -> String| {
        found.map_or(Ok(()), |index| Err(Excess { bytes: tokens.list[index].range(), message: message() }))
    };
    refuse(deep_expression(tokens), &|| {
        format!("this expression is more than {MAX_EXPRESSION_DEPTH} operators or {MAX_BRACKET_DEPTH} brackets deep")
    })?;
    refuse(deep_statement(tokens), &|| {
        format!("blocks and `else if` are nested more than {MAX_STATEMENT_DEPTH} deep")
    })?;
    let long = tokens.declarations().into_iter().find(|declaration| declaration.len() > MAX_DECLARATION_TOKENS);
    refuse(long.map(|declaration| declaration.start), &|| {
        format!("this declaration has more than {MAX_DECLARATION_TOKENS} tokens")
    })?;
    refuse(swollen_constant(tokens), &|| {
        format!("with the constants in it written out, this one has more than {MAX_CONSTANT_GROWTH} tokens")
    })?;
    refuse(deep_dependency(tokens), &|| {
        format!("this starts a chain of more than {MAX_DEPENDENCY_DEPTH} declarations that each use the next")
    })
}

/// What has been seen between one pair of brackets.
#[derive(Default)]
struct Group {
    /// Operators that bind no tighter than `+`.
    loose_operators: u32,
    /// The depth of the operand of those that is being read, and of the deepest before it.
    term: u32,
    deepest_term: u32,
    /// The depth of the deepest argument before the last comma.
    deepest_argument: u32,
}

impl Group {
    fn depth(&self) -> u32 {
        self.deepest_argument.max(self.loose_operators + self.term.max(self.deepest_term))
    }
}

fn deep_expression(tokens: &Tokens) -> Option<usize> {
    let (mut outer, mut group) = (Vec::new(), Group::default());
    tokens.list.iter().position(|token| {
        match token.kind {
            Kind::Mark(b'(' | b'[') => outer.push(std::mem::take(&mut group)),
            Kind::Mark(b')' | b']') => {
                let inner = group.depth();
                group = outer.pop().unwrap_or_default();
                group.term = group.term.max(inner) + 1;
            }
            Kind::Mark(b';' | b'{' | b'}') => group = Group::default(),
            Kind::Mark(b',') => group = Group { deepest_argument: group.depth(), ..Group::default() },
            Kind::Mark(b'*' | b'/' | b'%' | b'.' | b'!' | b'~') => group.term += 1,
            Kind::Mark(_) => {
                group.loose_operators += 1;
                group.deepest_term = group.deepest_term.max(std::mem::take(&mut group.term));
            }
            Kind::Word | Kind::Number => {}
        }
        outer.len() > MAX_BRACKET_DEPTH || group.depth() > MAX_EXPRESSION_DEPTH
    })
}

fn deep_statement(tokens: &Tokens) -> Option<usize> {
    let (mut outer, mut depth, mut chain) = (Vec::new(), 0, 0);
    (0..tokens.list.len()).find(|&index| {
        match tokens.at(index) {
            "{" => {
                outer.push((depth, chain));
                (depth, chain) = (depth + chain + 1, 0);
            }
            "}" => {
                (depth, chain) = outer.pop().unwrap_or_default();
                if tokens.at(index + 1) != "else" {
                    chain = 0;
                }
            }
            "for" | "while" | "loop" => chain += 1,
            "else" if tokens.at(index + 1) == "if" => chain += 1,
            _ => {}
        }
        depth > MAX_STATEMENT_DEPTH
    })
}

fn deep_dependency(tokens: &Tokens) -> Option<usize> {
    let declarations = tokens.declarations();
    if declarations.len() <= MAX_DEPENDENCY_DEPTH as usize {
        return None;
    }
    let name =
        |(number, range): (usize, &Range<usize>)| Some((tokens.at(tokens.declared_name(range.clone())?), number));
    let numbers: FxHashMap<&str, usize> = declarations.iter().enumerate().filter_map(name).collect();
    // Zero until a declaration is reached, which also ends the search around a cycle.
    let mut depths = vec![0; declarations.len()];
    for root in 0..declarations.len() {
        let mut path = vec![(root, declarations[root].clone())];
        depths[root] = depths[root].max(1);
        while let Some((user, unread)) = path.last_mut() {
            let user = *user;
            let Some(index) = unread.clone().next() else {
                path.pop();
                continue;
            };
            match numbers.get(tokens.at(index)) {
                Some(&used) if depths[used] == 0 => {
                    depths[used] = 1;
                    path.push((used, declarations[used].clone()));
                    continue;
                }
                Some(&used) if used != user => depths[user] = depths[user].max(depths[used] + 1),
                _ => {}
            }
            unread.start += 1;
            if depths[user] > MAX_DEPENDENCY_DEPTH {
                return tokens.declared_name(declarations[user].clone());
            }
        }
    }
    None
}

fn swollen_constant(tokens: &Tokens) -> Option<usize> {
    let after = |keywords: &'static [&str]| {
        (1..tokens.list.len()).filter(move |&index| keywords.contains(&tokens.at(index - 1)))
    };
    let types: FxHashSet<&str> = after(&["struct", "alias"]).map(|name| tokens.at(name)).chain(["array"]).collect();
    let end =
        |name: usize| (name..tokens.list.len()).find(|&next| matches!(tokens.at(next), ";" | "const")).unwrap_or(name);
    let constants: Vec<(usize, Range<usize>)> = after(&["const"]).map(|name| (name, name + 1..end(name))).collect();
    let mut sizes = FxHashMap::<&str, usize>::default();
    // A constant may come before those in it. Each round follows one more such step, and each doubling takes one.
    for _ in 0..=MAX_CONSTANT_GROWTH.ilog2() {
        let mut has_grown = false;
        for (name, value) in &constants {
            let wholes = value.clone().filter(|&index| !matches!(tokens.at(index + 1), "[" | "."));
            let parts = wholes.filter_map(|index| sizes.get(tokens.at(index)).copied());
            // Arithmetic is folded, so only arrays and structs hold their operands.
            let (own, growth) = match value.clone().any(|index| types.contains(tokens.at(index))) {
                true => (value.len(), parts.fold(0, usize::saturating_add)),
                false => (1, parts.max().unwrap_or(1) - 1),
            };
            if growth > MAX_CONSTANT_GROWTH {
                return Some(*name);
            }
            has_grown |= sizes.insert(tokens.at(*name), own + growth) != Some(own + growth);
        }
        if !has_grown {
            break;
        }
    }
    None
}
