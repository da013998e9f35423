//! A buffer is its bytes: whatever type a state gives it, each scalar is the one that lay at its offset before.

use super::{BufferView, Cell, Cells, held};
use crate::eval::MAX_SCALARS;
use crate::eval::assign::open_element;
use crate::ir::{GlobalId, Layout, Layouter, Module, Type};

/// Where one scalar lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::eval) struct Bytes {
    pub offset: u64,
    pub size: u32,
}

/// One buffer of one state.
pub(in crate::eval) struct Buffer<'m> {
    module: &'m Module,
    ty: Type,
    rule: Layout,
    is_loose: bool,
}

impl<'m> Buffer<'m> {
    pub(in crate::eval) fn new(module: &'m Module, id: GlobalId) -> Self {
        let resource = module.globals[id].resource().cloned().unwrap_or_default();
        Buffer { module, ty: held(module, id), rule: resource.layout, is_loose: resource.loose }
    }

    /// Whether two states of one module declare it alike.
    pub(super) fn is_unchanged(&self, other: &Buffer) -> bool {
        self.ty == other.ty && self.rule == other.rule
    }

    /// The scalars in it when its open array has this length.
    pub(super) fn scalar_count(&self, length: usize) -> usize {
        let types = &self.module.types;
        let each = open_element(self.module, self.ty).map_or(0, |element| types.lanes(element));
        types.lanes(self.ty).saturating_add(each.saturating_mul(length))
    }

    /// The offset and the stride of the open array that it ends in.
    pub(in crate::eval) fn open_array(&self) -> Option<(u64, u64)> {
        open_element(self.module, self.ty)?;
        let types = &self.module.types;
        let mut layouter = Layouter::new(self.rule);
        let (mut ty, mut offset, mut row_major) = (self.ty, 0, false);
        while let Type::Struct(id) = ty {
            let last = types[id].members.last()?;
            offset += u64::from(*layouter.structure(types, id, row_major).offsets.last()?);
            row_major |= last.row_major;
            ty = last.ty;
        }
        Some((offset, layouter.stride(types, ty, row_major).max(1).into()))
    }

    /// The bytes that the host binds.
    pub(in crate::eval) fn size(&self, length: usize) -> u64 {
        match self.open_array() {
            Some((offset, stride)) => offset + stride * length as u64,
            None => Layouter::new(self.rule).extent(&self.module.types, self.ty, false).size.into(),
        }
    }

    /// Where each scalar lies.
    pub(in crate::eval) fn places(&self, length: usize) -> Vec<Bytes> {
        let mut walk = Walk { module: self.module, layouter: Layouter::new(self.rule), length, places: Vec::new() };
        walk.part(self.ty, 0, false);
        walk.places
    }
}

struct Walk<'m> {
    module: &'m Module,
    layouter: Layouter,
    length: usize,
    places: Vec<Bytes>,
}

impl Walk<'_> {
    fn part(&mut self, ty: Type, offset: u64, row_major: bool) {
        let types = &self.module.types;
        match ty {
            Type::Struct(id) => {
                let layout = self.layouter.structure(types, id, row_major);
                for (member, &start) in types[id].members.iter().zip(&layout.offsets) {
                    self.part(member.ty, offset + u64::from(start), row_major || member.row_major);
                }
            }
            Type::Array(id) => {
                let stride = u64::from(self.layouter.stride(types, ty, row_major));
                for index in 0..types.part_count(ty).unwrap_or(self.length) {
                    self.part(types[id].element, offset + stride * index as u64, row_major);
                }
            }
            Type::Matrix(scalar, columns, rows) => {
                let stride = u64::from(self.layouter.stride(types, ty, row_major));
                let size = scalar.bytes();
                for column in 0..u64::from(columns) {
                    for row in 0..u64::from(rows) {
                        let (major, minor) = if row_major { (row, column) } else { (column, row) };
                        self.places.push(Bytes { offset: offset + stride * major + u64::from(size) * minor, size });
                    }
                }
            }
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(scalar, _) => {
                let size = scalar.bytes();
                for nth in 0..types.lanes(ty) as u64 {
                    self.places.push(Bytes { offset: offset + u64::from(size) * nth, size });
                }
            }
            _ => {}
        }
    }
}

/// What `new` sees of the buffer that `old` saw through `view`. `None` if that is too large to run.
pub(super) fn reinterpret(view: &BufferView, old: &Buffer, new: &Buffer) -> Option<BufferView> {
    // A host sets a loose uniform value by value, so its bytes are no part of the interface.
    if new.is_loose && old.scalar_count(view.length) == new.scalar_count(0) {
        return Some(BufferView { length: 0, cells: view.cells.clone() });
    }
    let length = match new.open_array() {
        Some((offset, stride)) => (old.size(view.length).saturating_sub(offset) / stride).max(1) as usize,
        None => 0,
    };
    if new.scalar_count(length) > MAX_SCALARS {
        return None;
    }
    let (old_places, new_places) = (old.places(view.length), new.places(length));
    if old_places == new_places {
        return Some(BufferView { length, cells: view.cells.clone() });
    }
    let mut known: Vec<(Bytes, usize)> = old_places.into_iter().zip(0..).collect();
    known.sort_unstable();
    let cell = |place: &Bytes| match known.binary_search_by_key(place, |&(bytes, _)| bytes) {
        Ok(index) => view.cell(known[index].1),
        Err(_) => Cell::Padding,
    };
    Some(BufferView { length, cells: Cells::Each(new_places.iter().map(cell).collect()) })
}
