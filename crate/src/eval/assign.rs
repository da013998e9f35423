//! The values that a user gives to uniforms, overrides and buffers, by name.

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Global, GlobalId, GlobalKind, Length, Module, Scalar, Type};
use crate::source::Span;

/// A value for a global, or for one part of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub(crate) struct Assignment {
    /// As the user wrote it.
    pub name: String,
    pub global: GlobalId,
    /// The type of the part.
    pub ty: Type,
    /// Where the part starts among the global's scalars.
    pub first_scalar: usize,
    pub bits: Vec<Bits>,
}

/// Reads `name = "1, 2, 3"` pairs. One number fills every scalar, and an array of no fixed length takes any number
/// of elements.
///
/// A name is a uniform, an override, a buffer or a member of a block, then any `.member` and `[index]`. One that
/// matches nothing is skipped, since a pass may have removed what it named.
pub(crate) fn assignments(module: &Module, set: &BTreeMap<String, String>) -> Result<Vec<Assignment>, Diagnostic> {
    let mut found = Vec::new();
    for (name, text) in set {
        for (global, ty, first_scalar) in parts_named(module, name) {
            let numbers: Vec<&str> = text.split(',').map(str::trim).collect();
            let bits = parse(module, ty, &numbers).map_err(|problem| {
                Diagnostic::error(Span::NONE, format!("cannot set `{name}` to `{text}`: {problem}"))
            })?;
            found.push(Assignment { name: name.clone(), global, ty, first_scalar, bits });
        }
    }
    Ok(found)
}

/// Each global that a name leads into, with the type and the first scalar of the part that it names.
pub(super) fn parts_named(module: &Module, name: &str) -> Vec<(GlobalId, Type, usize)> {
    let parts = |by_member| {
        let part = move |(id, global)| part_named(module, global, name, by_member).map(|(ty, first)| (id, ty, first));
        module.globals.iter().filter_map(part)
    };
    parts(parts(false).next().is_none()).collect()
}

/// The assignments to overrides alone. What does not fit a buffer of this module is no error.
pub(super) fn override_assignments(module: &Module, set: &BTreeMap<String, String>) -> Vec<Assignment> {
    let mut found = Vec::new();
    for (name, text) in set {
        let alone = BTreeMap::from([(name.clone(), text.clone())]);
        found.extend(assignments(module, &alone).unwrap_or_default());
    }
    found.retain(|set| matches!(module.globals[set.global].kind, GlobalKind::Override { .. }));
    found
}

/// The type and first scalar of the part that `path` names, starting from the global's own name or from a member's.
fn part_named(module: &Module, global: &Global, path: &str, by_member: bool) -> Option<(Type, usize)> {
    let whole = match global.kind {
        GlobalKind::Override { .. } => global.ty,
        GlobalKind::Resource(_) => global.ty.pointee()?,
        _ => return None,
    };
    let mut steps = path.split(['.', '[']).map(|step| step.trim_end_matches(']'));
    if !by_member {
        let head = steps.next()?;
        let is_id = |id: u32| head.parse() == Ok(id);
        let by_id = matches!(global.kind, GlobalKind::Override { id: Some(id) } if is_id(id));
        (by_id || head == &module[global.name]).then_some(())?;
    } else if !matches!(whole, Type::Struct(_)) {
        return None;
    }
    steps.try_fold((whole, 0), |(ty, first), step| {
        let index = match ty {
            Type::Struct(id) => module.types[id].members.iter().position(|member| &module[member.name] == step)?,
            Type::Vector(..) if let Some(nth) = ["x", "y", "z", "w"].iter().position(|nth| *nth == step) => nth,
            _ => step.parse().ok()?,
        };
        (index < module.types.part_count(ty)?).then_some(())?;
        Some((module.types.part(ty, index)?, first + module.types.part_lanes(ty, index).start))
    })
}

/// The scalars of a value, from the text of each.
pub(super) fn parse(module: &Module, ty: Type, numbers: &[&str]) -> Result<Vec<Bits>, String> {
    let read = |nth| number(scalar_at(module, ty, nth), numbers[nth % numbers.len()]);
    (0..scalar_count(module, ty, numbers.len())?).map(read).collect()
}

/// How many scalars a value has that is given by `count` numbers.
pub(super) fn scalar_count(module: &Module, ty: Type, count: usize) -> Result<usize, String> {
    let (fixed, each) = (module.types.lanes(ty), open_lanes(module, ty));
    match count {
        _ if each > 0 && count > fixed && (count - fixed).is_multiple_of(each) => Ok(count),
        _ if each > 0 => Err(format!("it takes {fixed} numbers and then {each} for each element")),
        _ if fixed <= super::MAX_SCALARS && (count == 1 || count == fixed) => Ok(fixed),
        _ => Err(format!("{} takes {fixed} numbers, not {count}", module.type_name(ty))),
    }
}

/// The scalars in each element of the array of no fixed length that a type ends in. Zero if there is none.
pub(super) fn open_lanes(module: &Module, ty: Type) -> usize {
    open_element(module, ty).map_or(0, |element| module.types.lanes(element))
}

fn number(scalar: Scalar, text: &str) -> Result<Bits, String> {
    let value = match text {
        "true" | "false" if scalar == Scalar::Bool => Some(f64::from(u8::from(text == "true"))),
        _ if scalar == Scalar::F32 => text.parse::<f32>().ok().map(f64::from),
        _ => text.parse().ok(),
    };
    let fits = |&value: &f64| match scalar.decode(scalar.encode(value)) {
        held if scalar.is_float() => held.is_finite(),
        held => held == value,
    };
    value.filter(fits).map(|value| scalar.encode(value)).ok_or_else(|| format!("`{text}` is no {}", scalar.name()))
}

/// The element of the array of no fixed length that a type is or ends in.
pub(super) fn open_element(module: &Module, ty: Type) -> Option<Type> {
    match ty {
        Type::Array(id) if !matches!(module.types[id].length, Length::Fixed(_)) => Some(module.types[id].element),
        Type::Struct(id) => open_element(module, module.types[id].members.last()?.ty),
        _ => None,
    }
}

/// Which part of an array or struct holds a scalar: its index, its type and the scalar within it.
pub(super) fn part_at(module: &Module, ty: Type, mut nth: usize) -> Option<(usize, Type, usize)> {
    match ty {
        Type::Array(id) => {
            let element = module.types[id].element;
            let each = module.types.lanes(element).max(1);
            Some((nth / each, element, nth % each))
        }
        Type::Struct(id) => {
            let (last, members) = module.types[id].members.split_last()?;
            for (index, member) in members.iter().enumerate() {
                match nth.checked_sub(module.types.lanes(member.ty)) {
                    Some(rest) => nth = rest,
                    None => return Some((index, member.ty, nth)),
                }
            }
            Some((members.len(), last.ty, nth))
        }
        _ => None,
    }
}

/// The type of one scalar of any data.
pub(super) fn scalar_at(module: &Module, mut ty: Type, mut nth: usize) -> Scalar {
    while let Some((_, part, inner)) = part_at(module, ty, nth) {
        (ty, nth) = (part, inner);
    }
    if let Type::Atomic(scalar) = ty { scalar } else { ty.scalar().unwrap_or(Scalar::U32) }
}
