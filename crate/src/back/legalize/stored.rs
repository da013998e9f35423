//! The WGSL type whose bytes lie exactly as a GLSL type's do, and the conversions between the two.
//!
//! | In the source | Stored as |
//! |---|---|
//! | `bool`, `bvecN` | `u32`, `vecNu` |
//! | A std140 array of scalars or `vec2` | an array of `vec4`, in its first lanes |
//! | A std140 matrix with two rows | one with four |
//! | A row-major matrix | its transpose |
//! | A struct whose first member is not at offset 0 | one with a member before that |

use rustc_hash::FxHashMap;

use super::edit::Editor;
use crate::ir::{Build, Layout, Layouter, Member, Module, Scalar, StructId, Type, Value};
use crate::ops::Op;

/// Finds the stored types for the buffers with one rule.
pub struct Storage {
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
    pub fn new(rule: Layout) -> Self {
        let (source, wgsl) = (Layouter::new(rule), Layouter::new(Layout::Wgsl));
        Storage { rule, source, wgsl, structs: FxHashMap::default(), only_padded: Vec::new() }
    }

    /// The type of a whole buffer, whose padding at the end does not matter.
    pub fn buffer(&mut self, module: &mut Module, ty: Type) -> Result<Type, String> {
        match ty {
            Type::Struct(id) => self.structure(module, id, false, true).map(|stored| stored.ty),
            _ => self.stored(module, ty, false).map(|stored| stored.ty),
        }
    }

    fn stored(&mut self, module: &mut Module, ty: Type, row_major: bool) -> Result<Stored, String> {
        let plain = |stored: Type| Stored { ty: stored, is_direct: stored == ty };
        Ok(match ty {
            Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => plain(ty.with_scalar(Scalar::U32)),
            Type::Matrix(scalar, columns, rows) => {
                let (count, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
                let lanes = widened(scalar, lanes, self.source.stride(&module.types, ty, row_major))?;
                Stored { is_direct: !row_major && lanes == rows, ty: Type::Matrix(scalar, count, lanes) }
            }
            Type::Array(id) => {
                let (array, stride) = (module.types[id], self.source.stride(&module.types, ty, row_major));
                let mut element = self.stored(module, array.element, row_major)?;
                match (element.ty, element.ty.scalar().zip(element.ty.width())) {
                    (_, Some((scalar, lanes))) => {
                        let wide = Type::of(scalar, widened(scalar, lanes, stride)?);
                        element = Stored { ty: wide, is_direct: element.is_direct && wide == element.ty };
                    }
                    (Type::Atomic(_), _) if stride != 4 => return Err("WGSL cannot pad an array of atomics".to_owned()),
                    _ => {}
                }
                Stored { ty: module.types.array(element.ty, array.length), ..element }
            }
            Type::Struct(id) if let Some(&known) = self.structs.get(&(id, row_major)) => known,
            Type::Struct(id) => {
                let stored = self.structure(module, id, row_major, false)?;
                *self.structs.entry((id, row_major)).or_insert(stored)
            }
            _ => plain(ty),
        })
    }

    fn structure(
        &mut self,
        module: &mut Module,
        id: StructId,
        row_major: bool,
        is_buffer: bool,
    ) -> Result<Stored, String> {
        let (layout, mut definition) = (self.source.structure(&module.types, id, row_major), module.types[id].clone());
        let (mut is_direct, mut end) = (true, 0);
        for (member, &offset) in definition.members.iter_mut().zip(&layout.offsets) {
            let stored = self.stored(module, member.ty, std::mem::take(&mut member.row_major) || row_major)?;
            let extent = self.wgsl.extent(&module.types, stored.ty, false);
            if offset < end || offset % extent.align != 0 {
                return Err(format!("WGSL cannot place `{}` at offset {offset}", &module[member.name]));
            }
            (member.ty, member.offset, end) = (stored.ty, Some(offset), offset.saturating_add(extent.size));
            is_direct &= stored.is_direct;
        }
        if layout.offsets.first().is_some_and(|&first| first > 0) {
            definition.members.insert(0, Member::new(module.symbol("padding"), Type::U32));
            is_direct = false;
        }
        definition.size = Some(layout.extent.size).filter(|_| !is_buffer);
        self.wgsl.simplify(&module.types, &mut definition);
        if !is_direct && !is_buffer {
            definition.name = module.symbol(&format!("{}_{}", &module[definition.name], self.rule.name()));
        }
        let ty = module.types.structure(definition);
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

/// Which part of a stored composite holds one part of the source's, that part's type, and whether it is row-major.
pub fn locate(module: &Module, source: Type, stored: Type, index: usize, row_major: bool) -> (usize, Type, bool) {
    let types = &module.types;
    match (source, stored) {
        (Type::Struct(source), Type::Struct(stored)) => {
            let (member, padding) =
                (&types[source].members[index], types[stored].members.len() - types[source].members.len());
            (index + padding, member.ty, row_major || member.row_major)
        }
        _ => (index, types.part(source, index).unwrap_or_default(), row_major),
    }
}

pub fn needs_conversion(source: Type, stored: Type, row_major: bool) -> bool {
    source != stored || (row_major && source.width().is_none())
}

/// The source's value for a stored one.
pub fn decode(editor: &mut Editor, value: Value, source: Type, row_major: bool) -> Value {
    let stored = editor.type_of(value);
    match (source, source.scalar().zip(source.width())) {
        _ if !needs_conversion(source, stored, row_major) => value,
        (_, Some((scalar, lanes))) => {
            let value =
                if stored.width() == Some(lanes) { value } else { editor.swizzle(value, &[0, 1, 2][..lanes.into()]) };
            if scalar != Scalar::Bool {
                return value;
            }
            let zero = editor.module.zero(source.with_scalar(Scalar::U32));
            editor.op(Op::Ne, &[value, zero])
        }
        (Type::Matrix(scalar, columns, rows), _) if row_major => {
            let transposed = decode(editor, value, Type::Matrix(scalar, rows, columns), false);
            editor.op(Op::Transpose, &[transposed])
        }
        _ => {
            let count = editor.module.types.part_count(source).unwrap_or(0);
            let part = |index| {
                let (at, ty, row_major) = locate(editor.module, source, stored, index, row_major);
                let part = editor.extract(value, at);
                decode(editor, part, ty, row_major)
            };
            let parts: Vec<Value> = (0..count).map(part).collect();
            editor.construct(source, &parts)
        }
    }
}

/// The stored value for one of the source's. Padding is written as zero.
pub fn encode(editor: &mut Editor, value: Value, stored: Type, row_major: bool) -> Value {
    let source = editor.type_of(value);
    match (source, stored.scalar().zip(stored.width())) {
        _ if !needs_conversion(source, stored, row_major) => value,
        (_, Some((scalar, lanes))) => {
            let is_bool = source.scalar() == Some(Scalar::Bool);
            let value =
                if is_bool { editor.emit(Op::Convert, source.with_scalar(scalar), &[value]).into() } else { value };
            match lanes - source.width().unwrap_or(lanes) {
                0 => value,
                missing => {
                    let padding = editor.module.zero(Type::of(scalar, missing));
                    editor.construct(stored, &[value, padding])
                }
            }
        }
        (Type::Matrix(..), _) if row_major => {
            let transposed = editor.op(Op::Transpose, &[value]);
            encode(editor, transposed, stored, false)
        }
        _ => {
            let mut parts = vec![editor.module.zero(Type::U32); editor.module.types.part_count(stored).unwrap_or(0)];
            for index in 0..editor.module.types.part_count(source).unwrap_or(0) {
                let (at, _, row_major) = locate(editor.module, source, stored, index, row_major);
                let part = editor.part(value, index);
                parts[at] = encode(editor, part, editor.module.types.part(stored, at).unwrap_or_default(), row_major);
            }
            editor.construct(stored, &parts)
        }
    }
}
