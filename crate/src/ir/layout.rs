//! Where values lie in a buffer, under each layout rule.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Layout, Length, Scalar, StructId, StructType, Type, Types};

/// The bytes that a value takes, and what its offset is a multiple of. Sizes past `u32` saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct StructLayout {
    pub offsets: Vec<u32>,
    pub extent: Extent,
}

impl Extent {
    /// The lowest offset that a value can have after members that end here.
    pub(crate) fn offset_after(self, end: u32) -> u32 {
        round_up(end, self.align)
    }
}

/// Lays out the types of one module under one rule. `row_major` applies to every matrix inside a type, and an array
/// whose length is not fixed counts as one element.
#[derive(Clone, Debug)]
pub(crate) struct Layouter {
    rule: Layout,
    structs: FxHashMap<(StructId, bool), Arc<StructLayout>>,
}

impl Layouter {
    pub(crate) fn new(rule: Layout) -> Self {
        Layouter { rule, structs: FxHashMap::default() }
    }

    pub(crate) fn extent(&mut self, types: &Types, ty: Type, row_major: bool) -> Extent {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => vector(scalar, 1),
            Type::Vector(scalar, lanes) => vector(scalar, lanes),
            Type::Matrix(scalar, columns, rows) => {
                let (count, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
                self.repeated(vector(scalar, lanes), count.into())
            }
            Type::Array(id) => {
                let element = self.extent(types, types[id].element, row_major);
                self.repeated(element, if let Length::Fixed(count) = types[id].length { count } else { 1 })
            }
            Type::Struct(id) => self.structure(types, id, row_major).extent,
            _ => Extent { size: 0, align: 1 },
        }
    }

    /// The bytes from one element of an array to the next, or from one column or row of a matrix.
    pub(crate) fn stride(&mut self, types: &Types, ty: Type, row_major: bool) -> u32 {
        let part = match ty {
            Type::Matrix(scalar, columns, rows) => vector(scalar, if row_major { columns } else { rows }),
            _ => self.extent(types, types.part(ty, 0).unwrap_or_default(), row_major),
        };
        self.repeated(part, 1).size
    }

    pub(crate) fn structure(&mut self, types: &Types, id: StructId, row_major: bool) -> Arc<StructLayout> {
        if let Some(known) = self.structs.get(&(id, row_major)) {
            return known.clone();
        }
        let layout = Arc::new(self.place(types, &types[id], row_major));
        self.structs.insert((id, row_major), layout.clone());
        layout
    }

    /// Keeps only those of a struct's explicit offsets, and its size, that differ from what the rule gives.
    pub(crate) fn simplify(&mut self, types: &Types, definition: &mut StructType) {
        let (mut end, mut align) = (0, self.aggregate(1));
        for member in &mut definition.members {
            let extent = self.extent(types, member.ty, member.row_major);
            let natural = extent.offset_after(end);
            member.offset = member.offset.filter(|&offset| offset != natural);
            end = member.offset.unwrap_or(natural).saturating_add(extent.size);
            align = align.max(extent.align);
        }
        definition.size = definition.size.filter(|&size| size != round_up(end, align));
    }

    fn place(&mut self, types: &Types, definition: &StructType, row_major: bool) -> StructLayout {
        let (mut offsets, mut end, mut align) = (Vec::new(), 0, self.aggregate(1));
        for member in &definition.members {
            let extent = self.extent(types, member.ty, row_major || member.row_major);
            let offset = member.offset.unwrap_or(extent.offset_after(end));
            offsets.push(offset);
            end = offset.saturating_add(extent.size);
            align = align.max(extent.align);
        }
        StructLayout { offsets, extent: Extent { size: definition.size.unwrap_or(round_up(end, align)), align } }
    }

    fn repeated(&self, element: Extent, count: u32) -> Extent {
        let align = self.aggregate(element.align);
        Extent { size: round_up(element.size, align).saturating_mul(count), align }
    }

    /// The alignment of an array, matrix or struct whose parts have this one.
    fn aggregate(&self, align: u32) -> u32 {
        if self.rule == Layout::Std140 { align.max(16) } else { align }
    }
}

fn vector(scalar: Scalar, lanes: u8) -> Extent {
    let lanes = u32::from(lanes);
    Extent { size: scalar.bytes() * lanes, align: scalar.bytes() * lanes.next_power_of_two() }
}

fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Types {
    /// How many locations a stage input or output of this type takes.
    pub(crate) fn locations(&self, ty: Type) -> u32 {
        match ty {
            Type::Matrix(_, columns, _) => columns.into(),
            Type::Array(id) => self.locations(self[id].element).saturating_mul(self.part_count(ty).unwrap_or(1) as u32),
            Type::Struct(id) => {
                self[id].members.iter().fold(0, |sum, member| sum.saturating_add(self.locations(member.ty)))
            }
            _ => 1,
        }
    }
}
