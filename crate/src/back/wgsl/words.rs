//! The words that WGSL keeps for itself.

use crate::back::text::Lexicon;
use crate::ir::{Module, TexelFormat};
use crate::ops::{Op, Spelling};

pub(crate) static LEXICON: Lexicon = Lexicon {
    is_keyword: |name| name.len() > 1 && naga::keywords::wgsl::RESERVED_SET.contains(name),
    is_predeclared,
    is_built_in: |_| false,
    spelling,
    reserved_prefixes: &["__"],
    is_strict: false,
    has_block_names: false,
};

fn is_predeclared(name: &str) -> bool {
    match name.as_bytes() {
        [b'v', b'e', b'c', b'2'..=b'4', suffix @ ..]
        | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', suffix @ ..] => {
            matches!(suffix, [] | [b'f' | b'h' | b'i' | b'u'])
        }
        [b't', b'e', b'x', ..] => {
            name.starts_with("texture_") && naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET.contains(name)
        }
        [b'r' | b'b', _, _, _, _, _, ..] if TexelFormat::from_name(name).is_some() => true,
        _ => {
            matches!(
                name,
                "bool" | "i32" | "u32" | "f16" | "f32" | "f64" | "array" | "binding_array" | "atomic" | "ptr"
            ) || matches!(name, "sampler" | "sampler_comparison" | "read" | "write" | "read_write")
                || matches!(name, "function" | "private" | "workgroup" | "uniform" | "storage" | "immediate")
        }
    }
}

fn spelling(_: &Module, op: Op) -> Option<&str> {
    match op.def().wgsl {
        Spelling::Call(name, _) | Spelling::Adapted(name) => Some(name),
        _ => None,
    }
}
