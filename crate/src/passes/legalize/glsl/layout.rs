//! Which buffers are blocks in GLSL, and the layout qualifiers that keep their bytes where they are.

use rustc_hash::FxHashMap;

use super::target::{Target, innermost};
use crate::ir::{Global, Layout, Layouter, Member, Module, Space, StructId, Type};

/// The largest WGSL uniform buffer that is written as a plain uniform. WebGL 2 promises room for 3,584 bytes of them.
const MAX_PLAIN_BYTES: u32 = 2048;

pub(crate) fn held(global: &Global) -> Type {
    global.ty.pointee().unwrap_or(global.ty)
}

/// Whether WebGL sets it by name. That is right whatever its layout, and WGSL's is not always std140.
pub(crate) fn is_plain_uniform(module: &Module, global: &Global) -> bool {
    let size = || Layouter::new(Layout::Wgsl).extent(&module.types, held(global), false).size;
    global.ty.space() == Some(Space::Uniform)
        && global.resource().is_some_and(|it| it.loose || (it.layout == Layout::Wgsl && size() <= MAX_PLAIN_BYTES))
}

/// Whether std140 puts everything where the source did, with no offset stated.
pub(super) fn is_std140(module: &Module, global: &Global) -> bool {
    Placement::new(module, global, Layout::Std140).block_agrees(held(global), false)
}

/// Whether a global is declared as a block of its own.
pub(crate) fn is_block(module: &Module, global: &Global, target: Target) -> bool {
    global.ty.space().is_some()
        && global.resource().is_some_and(|it| !it.loose)
        && !(target.is_es && is_plain_uniform(module, global))
}

/// The struct whose members are those of a global's block.
pub(crate) fn block_struct(module: &Module, global: &Global, target: Target) -> Option<StructId> {
    match held(global) {
        Type::Struct(id) if is_block(module, global, target) => Some(id),
        _ => None,
    }
}

/// The layout that keeps a buffer's bytes where they are, if there is one.
pub(crate) fn layout_of(module: &Module, global: &Global) -> Option<Layout> {
    let choices = match global.ty.space() {
        Some(Space::Uniform) => [Layout::Std140, Layout::Std430],
        _ => [Layout::Std430, Layout::Std140],
    };
    let stated = global.resource().map(|resource| resource.layout).filter(|&layout| layout != Layout::Wgsl);
    let agrees = |&layout: &Layout| Placement::new(module, global, layout).block_agrees(held(global), true);
    stated.into_iter().chain(choices).find(agrees)
}

/// The offsets of a block's members, if they are not those that its layout gives.
pub(crate) fn stated_offsets(module: &Module, global: &Global, layout: Layout) -> Option<Vec<u32>> {
    let Type::Struct(block) = held(global) else { return None };
    let mut placement = Placement::new(module, global, layout);
    if placement.block_agrees(held(global), false) {
        return None;
    }
    Some(placement.source.structure(&module.types, block, false).offsets.clone())
}

/// Whether a block's member is declared `row_major`. That holds for every matrix inside it: a struct cannot say.
pub(crate) fn is_row_major(module: &Module, member: &Member) -> bool {
    let mut pending = vec![member];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(member) = pending.pop() {
        match innermost(module, member.ty) {
            Type::Matrix(..) | Type::Struct(_) if member.row_major => return true,
            Type::Struct(id) if seen.insert(id) => pending.extend(&module.types[id].members),
            _ => {}
        }
    }
    false
}

/// Whether matrices are stored row by row: in the source, and in the output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RowMajor {
    source: bool,
    output: bool,
}

/// Compares a buffer's own layout with one of GLSL's.
struct Placement<'a> {
    module: &'a Module,
    source: Layouter,
    output: Layouter,
    known: FxHashMap<(StructId, RowMajor), bool>,
}

impl<'a> Placement<'a> {
    fn new(module: &'a Module, global: &Global, output: Layout) -> Self {
        let source = Layouter::new(global.resource().map_or(output, |resource| resource.layout));
        Placement { module, source, output: Layouter::new(output), known: FxHashMap::default() }
    }

    /// Only the members of the block itself can state an order, or, if `has_offsets`, an offset.
    fn block_agrees(&mut self, ty: Type, has_offsets: bool) -> bool {
        let module = self.module;
        let Type::Struct(id) = ty else { return self.agrees(ty, RowMajor { source: false, output: false }) };
        let order = |member: &Member| RowMajor { source: member.row_major, output: is_row_major(module, member) };
        (has_offsets || self.is_natural(id, false))
            && module.types[id].members.iter().all(|member| self.agrees(member.ty, order(member)))
    }

    fn is_natural(&mut self, id: StructId, row_major: bool) -> bool {
        let types = &self.module.types;
        types[id].members.iter().all(|member| member.offset.is_none())
            && self.source.structure(types, id, row_major).offsets
                == self.output.structure(types, id, row_major).offsets
    }

    fn agrees(&mut self, ty: Type, order: RowMajor) -> bool {
        let types = &self.module.types;
        match ty {
            Type::Struct(id) if let Some(&known) = self.known.get(&(id, order)) => known,
            Type::Struct(id) => {
                let inner = |member: &Member| RowMajor { source: order.source || member.row_major, ..order };
                let agrees = types[id].size.is_none()
                    && self.is_natural(id, order.source)
                    && types[id].members.iter().all(|member| self.agrees(member.ty, inner(member)));
                self.known.insert((id, order), agrees);
                agrees
            }
            Type::Matrix(..) if order.source != order.output => false,
            Type::Array(_) | Type::Matrix(..) => {
                self.source.stride(types, ty, order.source) == self.output.stride(types, ty, order.output)
                    && self.agrees(types.part(ty, 0).unwrap_or_default(), order)
            }
            _ => true,
        }
    }
}
