//! The scalars and vectors that an input or output is passed as.

use crate::ir::{Build, Builtin, Interpolation, Io, Location, Member, Module, Scalar, Type, Value};
use crate::passes::legalize::shared::part;
use crate::transform::Context;

pub(in crate::passes::legalize) fn is_leaf(ty: Type, io: Option<Io>) -> bool {
    ty.width().is_some() || matches!(io, Some(Io::Builtin { .. }))
}

/// Whether it is a built-in for wide points, which a shader can do without.
pub(in crate::passes::legalize) fn is_about_points(io: Option<Io>) -> bool {
    matches!(io, Some(Io::Builtin { builtin: Builtin::PointSize | Builtin::PointCoord, .. }))
}

/// `is_varying` says that the value is interpolated.
pub(super) fn leaves(cx: &mut Context, whole: &Member, is_varying: bool) -> Vec<Member> {
    let ty = whole.ty;
    if is_leaf(ty, whole.io) {
        let io = whole.io.map(|io| interpolated(io, ty, is_varying));
        return vec![Member { io, offset: None, ..whole.clone() }];
    }
    let (mut found, mut io) = (Vec::new(), whole.io);
    for index in 0..cx.module().types.part_count(ty).unwrap_or(0) {
        let part_type = cx.module().types.part(ty, index).unwrap_or_default();
        let mut part = match ty {
            Type::Struct(id) => cx.module().types[id].members[index].clone(),
            _ => Member::new(cx.tables().symbol(&index.to_string()), part_type),
        };
        if let Some(Io::Location(next)) = &mut io {
            let name = format!("{}_{}", &cx.module()[whole.name], &cx.module()[part.name]);
            part.name = cx.tables().symbol(&name);
            part.io = part.io.or(Some(Io::Location(*next)));
            next.location = next.location.saturating_add(cx.module().types.locations(part_type));
        }
        found.extend(leaves(cx, &part, is_varying));
    }
    found
}

/// WGSL wants it said that integers are flat, and a sampling only after an interpolation.
fn interpolated(io: Io, ty: Type, is_varying: bool) -> Io {
    let Io::Location(mut location) = io else { return io };
    if is_varying && ty.scalar().is_some_and(Scalar::is_integer) {
        location.interpolation = Some(Interpolation::Flat);
    }
    if location.sampling.is_some() {
        location.interpolation.get_or_insert(Interpolation::Perspective);
    }
    Io::Location(location)
}

/// GLSL's `index = 0` says nothing unless there is a second source.
pub(super) fn drop_lone_blend_source(leaves: &mut [Member]) {
    let is_second = |leaf: &Member| matches!(leaf.io, Some(Io::Location(Location { blend_source: Some(1), .. })));
    let is_dual = leaves.iter().any(is_second);
    for leaf in leaves {
        if let Some(Io::Location(location)) = &mut leaf.io {
            location.blend_source = is_dual.then(|| location.blend_source.unwrap_or(0));
        }
    }
}

fn part_io(module: &Module, ty: Type, io: Option<Io>, index: usize) -> Option<Io> {
    if let Type::Struct(id) = ty { module.types[id].members[index].io.or(io) } else { io }
}

/// Makes a value of the values of its leaves.
pub(super) fn assemble(cx: &mut Context, ty: Type, io: Option<Io>, leaves: &mut impl Iterator<Item = Value>) -> Value {
    if is_leaf(ty, io) {
        return leaves.next().expect("there is a value for each leaf");
    }
    let mut parts = Vec::new();
    for index in 0..cx.module().types.part_count(ty).unwrap_or(0) {
        let part_type = cx.module().types.part(ty, index).unwrap_or_default();
        parts.push(assemble(cx, part_type, part_io(cx.module(), ty, io, index), leaves));
    }
    cx.construct(ty, &parts)
}

/// Appends the values of a value's leaves.
pub(super) fn take_apart(cx: &mut Context, value: Value, io: Option<Io>, leaves: &mut Vec<Value>) {
    let ty = cx.type_of(value);
    if is_leaf(ty, io) {
        return leaves.push(value);
    }
    for index in 0..cx.module().types.part_count(ty).unwrap_or(0) {
        let part = part(cx, value, index);
        take_apart(cx, part, part_io(cx.module(), ty, io, index), leaves);
    }
}
