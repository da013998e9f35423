//! `precise`, precisions, and the qualifiers of memory.

use super::Glsl;
use crate::back::restructure::Program;
use crate::back::text::Printer;
use crate::ir::{Module, Precision, Qualifiers, Scalar, Type};
use crate::passes::glsl::target::innermost;

/// The precisions that the precision statements give.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    pub float: Option<Precision>,
    pub int: Option<Precision>,
}

impl Defaults {
    /// The commonest among the declarations, which then need not say it.
    pub(crate) fn choose(module: &Module, program: &Program) -> Defaults {
        let globals = module.globals.iter().filter(|(_, global)| !module[global.name].starts_with("gl_"));
        let globals = globals.map(|(_, global)| (global.ty, global.qualifiers));
        let locals = program.functions.iter().flat_map(|function| &function.tree.locals);
        let locals = locals.filter(|local| local.name.is_some()).map(|local| (local.ty, local.qualifiers));
        let declarations: Vec<(Type, Qualifiers)> = globals.chain(locals).collect();
        let commonest = |kind: Scalar| {
            let count = |precision: &Option<Precision>| {
                let of_kind = declarations.iter().filter(|(ty, _)| precision_kind(module, *ty) == Some(kind));
                of_kind.filter(|(_, qualifiers)| qualifiers.precision == *precision).count()
            };
            // The last wins a tie.
            [Some(Precision::Low), Some(Precision::Medium), None].into_iter().max_by_key(count).flatten()
        };
        Defaults { float: commonest(Scalar::F32), int: commonest(Scalar::I32) }
    }
}

/// `F32` or `I32`, for a type that the precision statement for `float` or for `int` holds for.
fn precision_kind(module: &Module, ty: Type) -> Option<Scalar> {
    match innermost(module, ty.pointee().unwrap_or(ty)) {
        Type::Atomic(_) => Some(Scalar::I32),
        plain => match plain.scalar()? {
            Scalar::F32 => Some(Scalar::F32),
            Scalar::I32 | Scalar::U32 => Some(Scalar::I32),
            _ => None,
        },
    }
}

pub(crate) fn precision_word(precision: Option<Precision>) -> &'static str {
    match precision {
        Some(Precision::Low) => "lowp",
        Some(Precision::Medium) => "mediump",
        None => "highp",
    }
}

impl Printer<'_, Glsl> {
    /// The precision of a declaration, unless it is the default for its type.
    pub(super) fn precision(&mut self, ty: Type, qualifiers: Qualifiers) {
        let default = match precision_kind(self.module, ty) {
            Some(Scalar::F32) => self.language.defaults.float,
            Some(_) => self.language.defaults.int,
            None if matches!(innermost(self.module, ty), Type::Texture(_)) => None,
            None => return,
        };
        if qualifiers.precision != default {
            self.put(precision_word(qualifiers.precision));
            self.put(" ");
        }
    }

    /// `precise`, which only a variable or a parameter needs: whatever is precise is computed into one.
    pub(super) fn precise(&mut self, qualifiers: Qualifiers) {
        if qualifiers.precise {
            self.put("precise ");
        }
    }

    pub(super) fn memory_qualifiers(&mut self, qualifiers: Qualifiers) {
        let words = [
            (qualifiers.coherent, "coherent "),
            (qualifiers.volatile, "volatile "),
            (qualifiers.restrict, "restrict "),
        ];
        for (is_set, word) in words {
            if is_set {
                self.put(word);
            }
        }
    }
}
