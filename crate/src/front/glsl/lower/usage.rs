//! Where names are read and written, found before lowering so that a declaration can pick its plainest form.
//!
//! It goes by spelling and ignores scopes, so it may report a write that is to another variable, but misses none.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::glsl::syntax::ast::{Ast, ExprId, ExprKind, ItemKind, Name};
use crate::front::glsl::syntax::stream::{Extent, Stream};
use crate::front::glsl::syntax::words::{Keyword, Symbol, Words};

/// Symbols at token positions, sorted.
#[derive(Default)]
pub(crate) struct Occurrences(Vec<(Symbol, u32)>);

impl Occurrences {
    fn add(&mut self, name: Name) {
        self.0.push((name.symbol, name.token));
    }

    /// The positions of a symbol within an extent, in order.
    pub(crate) fn within(&self, symbol: Symbol, extent: Extent) -> impl Iterator<Item = u32> {
        let from = self.0.partition_point(|entry| *entry < (symbol, extent.first));
        self.0[from..].iter().take_while(move |entry| **entry <= (symbol, extent.last)).map(|entry| entry.1)
    }

    pub(crate) fn any_within(&self, symbol: Symbol, extent: Extent) -> bool {
        self.within(symbol, extent).next().is_some()
    }

    pub(crate) fn any_outside(&self, symbol: Symbol, extent: Extent) -> bool {
        self.within(symbol, Extent::ALL).next().is_some_and(|first| first < extent.first)
            || self.any_within(symbol, Extent { first: extent.last + 1, ..Extent::ALL })
    }
}

#[derive(Default)]
pub(crate) struct Usage {
    pub mentions: Occurrences,
    pub writes: Occurrences,
    /// The positions of calls to the shader's own functions, sorted.
    calls: Vec<u32>,
    /// The positions of `return`, sorted.
    returns: Vec<u32>,
    /// The positions at which some overload of each of the shader's functions has an `out` or `inout` parameter.
    outputs: FxHashMap<Symbol, Vec<usize>>,
    /// The variables and members that atomic functions are given.
    pub atomic: FxHashSet<Symbol>,
    /// The textures and samplers that are combined into shadow samplers.
    pub compared: FxHashSet<Symbol>,
    /// Whether each image is loaded from, and whether it is stored to.
    images: FxHashMap<Symbol, (bool, bool)>,
}

impl Usage {
    pub(crate) fn of(ast: &Ast, stream: &Stream, words: &Words) -> Usage {
        let mut outputs: FxHashMap<Symbol, Vec<usize>> = FxHashMap::default();
        for item in &ast.items {
            if let ItemKind::Function(function) = &item.kind {
                let positions = outputs.entry(function.name.symbol).or_default();
                positions.extend((0..function.params.len()).filter(|&at| function.params[at].is_output()));
                positions.sort_unstable();
                positions.dedup();
            }
        }
        let mut usage = Usage::default();
        for expr in &ast.exprs {
            match &expr.kind {
                ExprKind::Name(name) => usage.mentions.add(*name),
                ExprKind::Assign { target, .. } | ExprKind::Step { target, .. } => usage.write(ast, *target),
                ExprKind::Call { callee, args, .. } => {
                    let own = outputs.get(&callee.symbol);
                    usage.calls.extend(own.map(|_| callee.token));
                    let written = own.into_iter().flatten().chain(builtin_outputs(words.text(callee.symbol)));
                    written.filter_map(|&at| args.get(at)).for_each(|arg| usage.write(ast, *arg));
                    usage.note_resources(ast, words.text(callee.symbol), args, own.is_some());
                }
                _ => {}
            }
        }
        usage.mentions.0.sort_unstable();
        usage.writes.0.sort_unstable();
        usage.calls.sort_unstable();
        let keywords = stream.tokens.iter().map(|token| words.keyword(token.symbol));
        usage.returns =
            (0..).zip(keywords).filter_map(|(at, word)| (word == Some(Keyword::Return)).then_some(at)).collect();
        Usage { outputs, ..usage }
    }

    /// WebGPU has in a resource's type what GLSL leaves to its uses.
    fn note_resources(&mut self, ast: &Ast, callee: &str, args: &[ExprId], is_own: bool) {
        let mut names = args.iter().filter_map(|&arg| root_name(ast, arg)).map(|name| name.symbol);
        match callee {
            "imageLoad" | "imageStore" => {
                let Some(image) = names.next() else { return };
                let (loaded, stored) = self.images.entry(image).or_default();
                *if callee == "imageLoad" { loaded } else { stored } = true;
            }
            _ if is_own => {}
            _ if is_atomic(callee) => self.atomic.extend(args.first().and_then(|&target| last_name(ast, target))),
            _ if callee.starts_with("sampler") && callee.ends_with("Shadow") => self.compared.extend(names),
            _ => {}
        }
    }

    /// Whether an image is loaded from, and whether stored to. One that is only passed on may be any parameter.
    pub(crate) fn image_use(&self, image: Symbol) -> (bool, bool) {
        let any = || self.images.values().fold((false, false), |all, one| (all.0 || one.0, all.1 || one.1));
        self.images.get(&image).copied().unwrap_or_else(any)
    }

    pub(crate) fn may_write(&self, callee: Name, position: usize, words: &Words) -> bool {
        self.outputs.get(&callee.symbol).is_some_and(|positions| positions.contains(&position))
            || builtin_outputs(words.text(callee.symbol)).contains(&position)
    }

    fn write(&mut self, ast: &Ast, target: ExprId) {
        if let Some(name) = root_name(ast, target) {
            self.writes.add(name);
        }
    }

    pub(crate) fn calls_within(&self, extent: Extent) -> bool {
        any_within(&self.calls, extent)
    }

    pub(crate) fn returns_within(&self, extent: Extent) -> bool {
        any_within(&self.returns, extent)
    }
}

fn any_within(positions: &[u32], extent: Extent) -> bool {
    positions.get(positions.partition_point(|&at| at < extent.first)).is_some_and(|&at| at <= extent.last)
}

fn is_atomic(name: &str) -> bool {
    matches!(name.strip_prefix("atomic"), Some("Add" | "Min" | "Max" | "And" | "Or" | "Xor" | "Exchange" | "CompSwap"))
}

/// The member or variable that an expression is, or is an element of.
fn last_name(ast: &Ast, mut expr: ExprId) -> Option<Symbol> {
    loop {
        match ast[expr].kind {
            ExprKind::Name(name) | ExprKind::Field(_, name) => return Some(name.symbol),
            ExprKind::Parens(base) | ExprKind::Index(base, _) => expr = base,
            _ => return None,
        }
    }
}

/// The variable of which an expression is a part, if it is one.
pub(crate) fn root_name(ast: &Ast, mut expr: ExprId) -> Option<Name> {
    loop {
        match ast[expr].kind {
            ExprKind::Name(name) => return Some(name),
            ExprKind::Parens(base) | ExprKind::Index(base, _) | ExprKind::Field(base, _) => expr = base,
            _ => return None,
        }
    }
}

/// The positions of the arguments that a built-in function writes.
pub(crate) fn builtin_outputs(name: &str) -> &'static [usize] {
    match name {
        "modf" | "frexp" => &[1],
        "uaddCarry" | "usubBorrow" => &[2],
        "umulExtended" | "imulExtended" => &[2, 3],
        _ if is_atomic(name) => &[0],
        _ => &[],
    }
}
