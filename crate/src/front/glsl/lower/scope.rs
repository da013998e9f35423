//! The scoped symbol table.

use std::rc::Rc;

use super::operand::{Operand, Place};
use super::{Context, Lowered, Reported};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::limits::MAX_ERRORS;
use crate::front::glsl::syntax::ast::Name;
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::words::Symbol;
use crate::front::glsl::unsupported;
use crate::ir::Type;

#[derive(Clone)]
pub(crate) enum Entity {
    Variable(Operand),
    /// A member of a block that has no instance name.
    Member(Place, usize),
    Struct(Type),
    /// Overloads, as positions among the signatures.
    Functions(Rc<[usize]>),
    /// Its declaration had an error, so its uses need none.
    Broken,
}

#[derive(Clone)]
pub(crate) struct Binding {
    pub entity: Entity,
    pub name: Name,
    /// How many scopes were open; none for a global.
    pub depth: usize,
}

pub(crate) struct Scopes {
    /// The innermost binding of each symbol, by its index.
    visible: Vec<Option<Binding>>,
    /// What each local declaration has hidden.
    hidden: Vec<(Symbol, Option<Binding>)>,
    /// For each open scope: the length of `hidden` at its start, and its last token.
    open: Vec<(usize, u32)>,
}

impl Scopes {
    pub(crate) fn new(symbols: usize) -> Scopes {
        Scopes { visible: vec![None; symbols], hidden: Vec::new(), open: Vec::new() }
    }

    pub(crate) fn get(&self, symbol: Symbol) -> Option<&Binding> {
        self.visible[symbol.index()].as_ref()
    }

    /// From a token to the end of the innermost scope.
    pub(crate) fn rest(&self, first: u32) -> Extent {
        Extent { first, last: self.open.last().map_or(u32::MAX, |scope| scope.1) }
    }

    pub(crate) fn bind(&mut self, name: Name, entity: Entity) {
        let old = self.visible[name.symbol.index()].replace(Binding { entity, name, depth: self.open.len() });
        if !self.open.is_empty() {
            self.hidden.push((name.symbol, old));
        }
    }

    /// Binds a name that nothing has, for the rest of the shader.
    pub(crate) fn bind_global(&mut self, name: Name, entity: Entity) {
        self.visible[name.symbol.index()] = Some(Binding { entity, name, depth: 0 });
    }
}

impl Context<'_> {
    pub(super) fn scoped<T>(&mut self, extent: Extent, lower: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scopes.hidden.len();
        self.scopes.open.push((start, extent.last));
        let result = lower(self);
        self.scopes.open.pop();
        for (symbol, old) in self.scopes.hidden.drain(start..).rev() {
            self.scopes.visible[symbol.index()] = old;
        }
        result
    }

    /// Declares a name in the innermost scope.
    pub(super) fn declare(&mut self, name: Name, entity: Lowered<Entity>) {
        self.check_spelling(name);
        if let Some(old) = self.scopes.get(name.symbol).filter(|old| old.depth == self.scopes.open.len()) {
            let error =
                self.stream.error(name.extent(), format!("`{}` is already declared in this scope", self.text(name)));
            self.report(error.with_label(self.stream.span(old.name.extent()), "first declared here"));
        }
        self.scopes.bind(name, entity.unwrap_or(Entity::Broken));
    }

    pub(super) fn check_spelling(&mut self, name: Name) {
        let text = self.text(name);
        let why = if text.starts_with("gl_") {
            "names that start with `gl_` are reserved"
        } else if self.is_type_keyword(text) {
            "it is a type"
        } else if self.version.exact && reserved_since(text).is_some_and(|since| self.version.is_at_least(since)) {
            "it is a reserved word"
        } else {
            return;
        };
        self.fail_at(name.extent(), format!("`{text}` cannot be a name: {why}"));
    }

    /// Reports a name that means nothing here, with what it may have been meant to be.
    pub(super) fn unknown<'n>(
        &mut self,
        name: Name,
        kind: &str,
        fits: impl Fn(&Entity) -> bool,
        builtins: impl Iterator<Item = &'n str>,
    ) -> Reported {
        let text = self.text(name);
        if self.errors >= MAX_ERRORS || self.ast.skipped.contains(&name.symbol) {
            return Reported;
        }
        if let Some(feature) = unsupported::feature_of_name(text) {
            let message = format!("{}, which `{text}` needs", unsupported::message(feature));
            return self.report(self.stream.error(name.extent(), message).with_code(Code::Unsupported));
        }
        let error = self.stream.error(name.extent(), format!("cannot find the {kind} `{text}`"));
        let error = match self.advice(name) {
            Some(advice) => advice(error),
            None => {
                let declared = self.scopes.visible.iter().flatten().filter(|binding| fits(&binding.entity));
                let mut known: Vec<&str> = declared.map(|binding| self.text(binding.name)).collect();
                builtins.for_each(|builtin| known.push(builtin));
                error.with_suggestion(text, known)
            }
        };
        self.report(error)
    }

    fn advice(&self, name: Name) -> Option<impl FnOnce(Diagnostic) -> Diagnostic> {
        let later = self.ast.items.iter().flat_map(|item| item.names()).find(|other| other.symbol == name.symbol);
        let label = later.filter(|later| later.token > name.token).map(|later| self.stream.span(later.extent()));
        let note = match self.text(name) {
            _ if label.is_some() => "GLSL reads from the top: declare it before its first use",
            "iGlobalTime" => "Shadertoy now calls it `iTime`",
            "gl_FragColor" | "gl_FragData" if self.version.shadertoy => "write to the first parameter of `mainImage`",
            "gl_FragColor" | "gl_FragData" if self.stage == crate::options::Stage::Fragment => {
                "this version has no built-in colour: declare `out vec4 color;`"
            }
            "half" | "half2" | "half3" | "half4" | "float2" | "float3" | "float4" => {
                "GLSL has `float` and `vec2` to `vec4`"
            }
            "lerp" => "GLSL calls it `mix`",
            "frac" => "GLSL calls it `fract`",
            "atan2" => "GLSL calls it `atan`, with two arguments",
            "fmod" => "GLSL has `mod`",
            "saturate" => "GLSL has `clamp(x, 0.0, 1.0)`",
            _ => return None,
        };
        Some(move |error: Diagnostic| {
            label.into_iter().fold(error, |error, span| error.with_label(span, "declared later, here")).with_note(note)
        })
    }
}

/// The versions from which a word that the parser takes as a name is reserved.
fn reserved_since(word: &str) -> Option<Since> {
    Some(match word {
        "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "inline" | "noinline"
        | "volatile" | "public" | "static" | "extern" | "external" | "interface" | "long" | "short" | "double"
        | "half" | "fixed" | "unsigned" | "input" | "output" | "sizeof" | "cast" | "namespace" | "using" => {
            Since::ALWAYS
        }
        "smooth" | "centroid" | "noperspective" | "common" | "partition" | "active" | "filter" => Since::MODERN,
        "sample" | "patch" => Since(300, 400),
        "coherent" | "restrict" | "readonly" | "writeonly" | "resource" => Since(300, 420),
        "buffer" | "shared" => Since(310, 430),
        _ => return None,
    })
}
