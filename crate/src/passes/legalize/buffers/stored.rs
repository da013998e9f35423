//! The WGSL type whose bytes lie exactly as a GLSL type's do.
//!
//! | In the source | Stored as |
//! |---|---|
//! | `bool`, `bvecN` | `u32`, `vecNu` |
//! | A std140 array of scalars or `vec2` | an array of `vec4`, in its first lanes |
//! | A std140 matrix with two rows | one with four |
//! | A row-major matrix | its transpose |
//! | A struct whose first member is not at offset 0 | one with a member before that |

use rustc_hash::FxHashMap;

use crate::ir::{Build, Layout, Layouter, Member, Scalar, StructId, Type};
use crate::transform::Context;

/// Finds the stored types for the buffers with one rule.
pub(super) struct Storage {
    rule: Layout,
    source: Layouter,
    wgsl: Layouter,
    structs: FxHashMap<(StructId, bool), Stored>,
    /// The structs that need nothing but explicit offsets. Their stored type can stand in for them everywhere.
    pub only_padded: Vec<(StructId, Type)>,
}

#[derive(Clone, Copy)]
struct Stored {
    ty: Type,
    /// Whether its values are the source's, with no conversion.
    is_direct: bool,
}

impl Storage {
    pub(crate) fn new(rule: Layout) -> Self {
        let (source, wgsl) = (Layouter::new(rule), Layouter::new(Layout::Wgsl));
        Storage { rule, source, wgsl, structs: FxHashMap::default(), only_padded: Vec::new() }
    }

    /// The type of a whole buffer, whose padding at the end does not matter.
    pub(crate) fn buffer(&mut self, cx: &mut Context, ty: Type) -> Result<Type, String> {
        match ty {
            Type::Struct(id) => self.structure(cx, id, false, true).map(|stored| stored.ty),
            _ => self.stored(cx, ty, false).map(|stored| stored.ty),
        }
    }

    fn stored(&mut self, cx: &mut Context, ty: Type, row_major: bool) -> Result<Stored, String> {
        let plain = |stored: Type| Stored { ty: stored, is_direct: stored == ty };
        Ok(match ty {
            Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => plain(ty.with_scalar(Scalar::U32)),
            Type::Matrix(scalar, columns, rows) => {
                let (count, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
                let lanes = widened(scalar, lanes, self.source.stride(&cx.module().types, ty, row_major))?;
                Stored { is_direct: !row_major && lanes == rows, ty: Type::Matrix(scalar, count, lanes) }
            }
            Type::Array(id) => {
                let (array, stride) = (cx.module().types[id], self.source.stride(&cx.module().types, ty, row_major));
                let mut element = self.stored(cx, array.element, row_major)?;
                match (element.ty, element.ty.scalar().zip(element.ty.width())) {
                    (_, Some((scalar, lanes))) => {
                        let wide = Type::of(scalar, widened(scalar, lanes, stride)?);
                        element = Stored { ty: wide, is_direct: element.is_direct && wide == element.ty };
                    }
                    (Type::Atomic(_), _) if stride != 4 => return Err("WGSL cannot pad an array of atomics".to_owned()),
                    _ => {}
                }
                Stored { ty: cx.tables().array(element.ty, array.length), ..element }
            }
            Type::Struct(id) if let Some(&known) = self.structs.get(&(id, row_major)) => known,
            Type::Struct(id) => {
                let stored = self.structure(cx, id, row_major, false)?;
                *self.structs.entry((id, row_major)).or_insert(stored)
            }
            _ => plain(ty),
        })
    }

    fn structure(
        &mut self,
        cx: &mut Context,
        id: StructId,
        row_major: bool,
        is_buffer: bool,
    ) -> Result<Stored, String> {
        let (layout, mut definition) =
            (self.source.structure(&cx.module().types, id, row_major), cx.module().types[id].clone());
        let (mut is_direct, mut end) = (true, 0);
        for (member, &offset) in definition.members.iter_mut().zip(&layout.offsets) {
            let stored = self.stored(cx, member.ty, std::mem::take(&mut member.row_major) || row_major)?;
            let extent = self.wgsl.extent(&cx.module().types, stored.ty, false);
            if offset < end || offset % extent.align != 0 {
                return Err(format!("WGSL cannot place `{}` at offset {offset}", &cx.module()[member.name]));
            }
            if stored.ty != member.ty {
                member.default = None;
            }
            (member.ty, member.offset) = (stored.ty, Some(offset));
            end = offset.saturating_add(extent.size);
            is_direct &= stored.is_direct;
        }
        if layout.offsets.first().is_some_and(|&first| first > 0) {
            definition.members.insert(0, Member::new(cx.tables().symbol("padding"), Type::U32));
            is_direct = false;
        }
        definition.size = Some(layout.extent.size).filter(|_| !is_buffer);
        self.wgsl.simplify(&cx.module().types, &mut definition);
        if !is_direct && !is_buffer {
            let name = format!("{}_{}", &cx.module()[definition.name], self.rule.name());
            definition.name = cx.tables().symbol(&name);
        }
        let ty = cx.tables().structure(definition);
        self.only_padded.extend(is_direct.then_some((id, ty)));
        Ok(Stored { ty, is_direct })
    }
}

/// The lanes of a vector that WGSL repeats every `stride` bytes.
fn widened(scalar: Scalar, lanes: u8, stride: u32) -> Result<u8, String> {
    match stride / scalar.bytes() {
        fitting if fitting == u32::from(lanes.next_power_of_two()) => Ok(lanes),
        fitting @ (2 | 4) => Ok(fitting as u8),
        _ => Err(format!("WGSL cannot repeat a `{}` every {stride} bytes", scalar.name())),
    }
}
