//! Which pointers and textures may reach the same memory.

use smallvec::SmallVec;

use crate::ir::{Access, Function, GlobalId, InstId, Module, Qualifiers, Space, TextureKind, Type, Value};
use crate::ops::Op;

/// Writable memory that overlaps no other class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AliasClass {
    /// A `var`, or what a pointer parameter points to. A call never passes two pointers that overlap.
    Local(InstId),
    /// A private or workgroup variable.
    Global(GlobalId),
    /// OpenGL and Vulkan let the host bind one buffer twice, so all writable buffers count as one.
    Buffers,
    /// Storage textures, for the same reason.
    Textures,
}

/// The class of what a pointer or texture reaches. `None` for memory that no shader writes, and for other values.
pub(crate) fn alias_class(module: &Module, function: &Function, value: Value) -> Option<AliasClass> {
    match module.type_of(function, value) {
        Type::Pointer(Space::StorageReadWrite, _) => Some(AliasClass::Buffers),
        Type::Pointer(Space::Storage, _) if is_written_elsewhere(module, function, value) => Some(AliasClass::Buffers),
        Type::Pointer(space, _) if space.is_writable() => match function.root(value) {
            Value::Inst(root) => Some(AliasClass::Local(root)),
            Value::Global(root) => Some(AliasClass::Global(root)),
            Value::Const(_) => None,
        },
        Type::Texture(texture) => match texture.kind {
            TextureKind::Storage(_, Access::Write | Access::ReadWrite) => Some(AliasClass::Textures),
            TextureKind::Storage(..) if is_written_elsewhere(module, function, value) => Some(AliasClass::Textures),
            _ => None,
        },
        _ => None,
    }
}

/// Whether others may write to it while the shader runs, and their writes have to be seen: `coherent` or `volatile`.
pub(crate) fn is_written_elsewhere(module: &Module, function: &Function, value: Value) -> bool {
    has_qualifier(module, function, value, |qualifiers| qualifiers.coherent || qualifiers.volatile)
}

/// Whether every access through a pointer or texture has to happen.
pub(crate) fn is_volatile(module: &Module, function: &Function, value: Value) -> bool {
    has_qualifier(module, function, value, |qualifiers| qualifiers.volatile)
}

/// A qualifier of one member is taken to hold for its whole buffer.
fn has_qualifier(module: &Module, function: &Function, value: Value, test: fn(Qualifiers) -> bool) -> bool {
    let ty = module.type_of(function, value);
    if !matches!(ty, Type::Pointer(Space::Storage | Space::StorageReadWrite, _) | Type::Texture(_)) {
        return false;
    }
    let id = match function.root(value) {
        Value::Global(id) => id,
        Value::Inst(param) => return test(function[param].qualifiers),
        Value::Const(_) => return false,
    };
    let members = match module.globals[id].ty.pointee() {
        Some(Type::Struct(block)) => &module.types[block].members[..],
        _ => &[],
    };
    test(module.globals[id].qualifiers) || members.iter().any(|member| test(member.qualifiers))
}

/// The `var` that a pointer points into, if it is one of the function's own.
pub(crate) fn local_root(function: &Function, pointer: Value) -> Option<InstId> {
    function.root(pointer).inst().filter(|&root| function[root].op == Op::Var)
}

/// Whether two pointers point into one variable and part ways at two constant indices.
pub(crate) fn are_disjoint(module: &Module, function: &Function, a: Value, b: Value) -> bool {
    if function.root(a) != function.root(b) {
        return false;
    }
    let (a, b) = (access_path(module, function, a), access_path(module, function, b));
    a.iter().zip(&b).any(|(a, b)| a.is_some() && b.is_some() && a != b)
}

/// The indices that lead from a pointer's root to it; `None` for one that is not known.
fn access_path(module: &Module, function: &Function, mut pointer: Value) -> SmallVec<[Option<usize>; 4]> {
    let mut path = SmallVec::new();
    while let Value::Inst(id) = pointer
        && matches!(function[id].op, Op::Access | Op::Let)
    {
        let args = &function[id].args;
        if function[id].op == Op::Access {
            let length = module.type_of(function, args[0]).pointee().and_then(|held| module.types.part_count(held));
            // An index past the end means the last part.
            path.push(module.as_index(args[1]).zip(length).map(|(index, length)| index.min(length - 1)));
        }
        pointer = args[0];
    }
    path.reverse();
    path
}
