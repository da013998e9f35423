//! Types and their aliases.

use super::Wgsl;
use crate::back::text::Printer;
use crate::ir::{Length, Scalar, Space, Type};

/// What `alias a=;` takes.
const ALIAS_LENGTH: usize = 9;

fn suffix(scalar: Scalar) -> Option<char> {
    match scalar {
        Scalar::F32 => Some('f'),
        Scalar::F16 => Some('h'),
        Scalar::I32 => Some('i'),
        Scalar::U32 => Some('u'),
        Scalar::Bool | Scalar::F64 => None,
    }
}

/// An address space, and its access mode where that is not the default.
pub(crate) fn space_name(space: Space) -> (&'static str, &'static str) {
    match space {
        Space::StorageReadWrite => ("storage", ", read_write"),
        Space::PushConstant => ("immediate", ""),
        _ => (space.name(), ""),
    }
}

impl Printer<'_, Wgsl> {
    pub(super) fn alias_or_type(&mut self, ty: Type) {
        if let Some((_, alias)) = self.language.aliases.iter().find(|(aliased, _)| *aliased == ty) {
            return self.page.put(alias);
        }
        let start = self.page.offset();
        self.spell_type(ty);
        if self.is_minified() && !matches!(ty, Type::Struct(_)) {
            let length = self.page.offset() - start;
            let (count, shortest) = self.language.spelled.entry(ty).or_insert((0, length));
            (*count, *shortest) = (*count + 1, length.min(*shortest));
        }
    }

    pub(super) fn spell_type(&mut self, ty: Type) {
        match ty {
            Type::Scalar(scalar) => self.put(scalar.name()),
            Type::Vector(scalar, lanes) => {
                self.put(["vec2", "vec3", "vec4"][usize::from(lanes) - 2]);
                self.scalar_suffix(scalar);
            }
            Type::Matrix(scalar, columns, rows) => {
                self.page.format(format_args!("mat{columns}x{rows}"));
                self.scalar_suffix(scalar);
            }
            Type::Array(id) => {
                let array = self.module.types[id];
                self.put(if self.module.types.is_handle(ty) { "binding_array<" } else { "array<" });
                self.ty(array.element);
                match array.length {
                    Length::Fixed(count) => self.page.format(format_args!(", {count}")),
                    Length::Override(id) => self.page.format(format_args!(", {}", self.names.global(id))),
                    Length::Runtime => {}
                }
                self.put(">");
            }
            Type::Struct(id) => self.page.put(self.names.structure(id)),
            Type::Pointer(space, _) => {
                let (space, access) = space_name(space);
                self.page.format(format_args!("ptr<{space}, "));
                self.ty(ty.pointee().unwrap_or_default());
                self.page.format(format_args!("{access}>"));
            }
            _ => self.page.put(&self.module.type_name(ty)),
        }
    }

    fn scalar_suffix(&mut self, scalar: Scalar) {
        match suffix(scalar) {
            Some(suffix) => self.put(suffix.encode_utf8(&mut [0; 4])),
            None => self.page.format(format_args!("<{}>", scalar.name())),
        }
    }

    /// The types that were written often enough for an alias to save characters, those that save most first.
    pub(super) fn worth_an_alias(&self) -> Vec<Type> {
        // An alias would be one more public name, and could clash with the code that a library is joined to.
        if self.module.is_library() {
            return Vec::new();
        }
        let saving = |&(count, length): &(usize, usize)| (count * (length - 1)).saturating_sub(length + ALIAS_LENGTH);
        let mut types: Vec<_> = self.language.spelled.iter().map(|(&ty, use_)| (saving(use_), ty)).collect();
        // The margin allows for a two-letter name, and for parts that get an alias of their own.
        types.retain(|&(saving, _)| saving > 3);
        types.sort_by_cached_key(|&(saving, ty)| (std::cmp::Reverse(saving), self.module.type_name(ty)));
        types.into_iter().take(24).map(|(_, ty)| ty).collect()
    }
}
