//! What an entry point statically uses, by WGSL's rule: all that its text names. naga's module has no trace of
//! `_ = texture;`, nor of the right side of `false && …`.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::Text;

/// The declarations at module scope that an entry point reaches.
#[derive(Default)]
pub(crate) struct Mentions<'a> {
    pub names: FxHashSet<&'a str>,
    /// Names that follow one another as the first operands of a function that samples.
    pub sampled: Vec<[&'a str; 2]>,
}

impl<'a> Text<'a> {
    pub(crate) fn mentions(&self, entry: &'a str) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        let mut pending = vec![entry];
        while let Some(name) = pending.pop() {
            let Some(range) = self.declarations.get(name) else { continue };
            let references = self.references(range.clone());
            for &token in &references {
                if mentions.names.insert(self.tokens.at(token)) {
                    pending.push(self.tokens.at(token));
                }
            }
            for pair in references.windows(2) {
                if pair[1] == pair[0] + 2 && self.is_sampled_texture(pair[0]) {
                    mentions.sampled.push([self.tokens.at(pair[0]), self.tokens.at(pair[1])]);
                }
            }
        }
        mentions
    }

    /// Whether a token is the first operand of `textureSample…` or `textureGather…`, or follows a gather's component.
    fn is_sampled_texture(&self, token: usize) -> bool {
        let calls = |distance: usize, prefix: &str| {
            let callee = self.tokens.at(token.wrapping_sub(distance));
            callee.starts_with(prefix) && !self.declarations.contains_key(callee)
        };
        calls(2, "textureSample") || calls(2, "textureGather") || calls(4, "textureGather")
    }

    /// The tokens of a declaration that name something at module scope.
    fn references(&self, declaration: Range<usize>) -> Vec<usize> {
        let tokens = &self.tokens;
        let mut scopes = Scopes::default();
        let mut references = Vec::new();
        let mut index = declaration.start;
        while index < declaration.end {
            match tokens.at(index) {
                "@" => {
                    index += 1;
                    // These attributes take words of their own, not expressions.
                    if matches!(tokens.at(index), "builtin" | "interpolate" | "diagnostic") {
                        index = tokens.find(index, ")");
                    }
                }
                "." => index += 1,
                "let" | "const" | "var" => {
                    index = 1 + if tokens.at(index + 1) == "<" { tokens.find(index, ">") } else { index };
                    scopes.declared.push(tokens.at(index));
                }
                "for" => scopes.open(Scope::ForHeader),
                "{" => scopes.open_block(),
                "}" => scopes.close_block(),
                ";" => scopes.bind(),
                // A parameter.
                name if tokens.at(index + 1) == ":" && scopes.open.is_empty() => scopes.declared.push(name),
                // A struct's member, or the last selector of a `case`, which is a constant.
                _ if tokens.at(index + 1) == ":" => {}
                name if self.declarations.contains_key(name) && !scopes.hides(name) => references.push(index),
                _ => {}
            }
            index += 1;
        }
        references
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Block,
    /// It ends with the loop's body.
    ForHeader,
}

/// The local names that hide those at module scope.
#[derive(Default)]
struct Scopes<'a> {
    open: Vec<(Scope, Vec<&'a str>)>,
    /// A name comes into scope only after its declaration: a parameter's at the body, any other at the `;`.
    declared: Vec<&'a str>,
    bindings: FxHashMap<&'a str, usize>,
}

impl Scopes<'_> {
    fn open(&mut self, scope: Scope) {
        self.open.push((scope, Vec::new()));
    }

    fn open_block(&mut self) {
        self.open(Scope::Block);
        self.bind();
    }

    fn close_block(&mut self) {
        self.close();
        if matches!(self.open.last(), Some((Scope::ForHeader, _))) {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some((_, names)) = self.open.pop() else { return };
        for name in names {
            self.bindings.entry(name).and_modify(|count| *count -= 1);
        }
    }

    fn bind(&mut self) {
        let Some((_, names)) = self.open.last_mut() else { return };
        for name in self.declared.drain(..) {
            *self.bindings.entry(name).or_default() += 1;
            names.push(name);
        }
    }

    fn hides(&self, name: &str) -> bool {
        self.bindings.get(name).is_some_and(|&count| count > 0)
    }
}
