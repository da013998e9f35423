//! The edits that the GLSL printer makes to its copy of a module.

mod coordinates;
mod edit;
mod fragments;
mod pointers;

pub(super) use self::coordinates::convert;
pub(super) use self::edit::{Editor, edit, functions_with};
pub(super) use self::fragments::fragments_to_functions;
pub(super) use self::pointers::{Passable, specialize_pointers};
pub(super) use crate::passes::LOOSE_STRUCT;

type Result<T> = std::result::Result<T, crate::diagnostic::Diagnostic>;
