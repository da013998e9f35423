//! Carries a wiring across a pass. A resource that keeps its id is the same resource; the pass declares the rest.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bytes::{Buffer, reinterpret};
use super::{BufferView, Cell, Cells, TextureView, Wiring, held};
use crate::eval::MAX_SCALARS;
use crate::eval::scene::Scene;
use crate::ir::{Global, GlobalId, Module, Scalar, Type};
use crate::transform::InterfaceChange;

impl Wiring {
    /// The wiring of `after`, or why the declarations do not fit the two states.
    pub(in crate::eval) fn follow(
        &self,
        before: &Module,
        after: &Rc<Module>,
        changes: &[InterfaceChange],
        scene: &Scene,
    ) -> Result<Wiring, String> {
        let mut next = self.unplugged();
        let mut blocks = FxHashMap::<GlobalId, Vec<Cell>>::default();
        for &change in changes {
            match change {
                InterfaceChange::Gathered { uniform, block, member } => {
                    let (ty, scalars) = part(after, block, Some(member)).ok_or_else(misfit)?;
                    let view = self.buffers.get(&uniform).filter(|_| held(before, uniform) == ty).ok_or_else(misfit)?;
                    let cells = blocks.entry(block).or_insert_with(|| padding(after, block));
                    for (nth, cell) in cells[scalars].iter_mut().enumerate() {
                        *cell = view.cell(nth);
                    }
                }
                InterfaceChange::Split { array, element, resource } => {
                    // Samplers and the parts of a resource that did not exist have no content to carry over.
                    if let Some(TextureView { name, first_element }) = self.textures.get(&array).cloned() {
                        next.textures.insert(resource, TextureView { name, first_element: first_element + element });
                    }
                }
                _ => {}
            }
        }
        for (block, cells) in blocks {
            next.buffers.insert(block, BufferView { length: 0, cells: Cells::Each(cells.into()) });
        }
        for (id, global) in after.globals.iter() {
            if global.resource().is_some()
                && !next.is_connected(id)
                && let Some(old) = predecessor(before, after, id)
            {
                next.carry(self, (before, old), (after, id));
            }
        }
        for &change in changes {
            if let InterfaceChange::TargetSize { uniform, member } = change {
                next.connect_target_size(after, uniform, member)?;
            }
        }
        next.supply_the_rest(after, scene);
        Ok(next)
    }

    fn carry(&mut self, earlier: &Wiring, (before, old): (&Module, GlobalId), (after, new): (&Module, GlobalId)) {
        if let Some(view) = earlier.textures.get(&old) {
            self.textures.insert(new, view.clone());
        }
        let Some(view) = earlier.buffers.get(&old) else { return };
        let (old_buffer, new_buffer) = (Buffer::new(before, old), Buffer::new(after, new));
        if old_buffer.is_unchanged(&new_buffer) {
            self.buffers.insert(new, view.clone());
        } else if let Some(view) = reinterpret(view, &old_buffer, &new_buffer) {
            self.buffers.insert(new, view);
        }
    }

    fn connect_target_size(&mut self, module: &Module, uniform: GlobalId, member: Option<usize>) -> Result<(), String> {
        let Some((Type::Vector(Scalar::F32, _), scalars)) = part(module, uniform, member) else { return Err(misfit()) };
        let height = self.cell(uniform, scalars.start + 1);
        if height != Cell::Padding {
            self.height = Some(height);
            return Ok(());
        }
        let mut cells = padding(module, uniform);
        for (nth, cell) in cells.iter_mut().enumerate() {
            *cell = self.cell(uniform, nth);
        }
        cells[scalars.start] = Cell::TargetSize(0);
        cells[scalars.start + 1] = Cell::TargetSize(1);
        self.buffers.insert(uniform, BufferView { length: 0, cells: Cells::Each(cells.into()) });
        Ok(())
    }
}

fn misfit() -> String {
    "what was declared about the interface does not fit the shader".to_owned()
}

/// The type and the scalars of a uniform, or of one of its members.
fn part(module: &Module, uniform: GlobalId, member: Option<usize>) -> Option<(Type, std::ops::Range<usize>)> {
    let whole = module.globals.get(uniform)?.ty.pointee()?;
    if !module.types.is_constructible(whole) || module.types.lanes(whole) > MAX_SCALARS {
        return None;
    }
    match (member, whole) {
        (None, _) => Some((whole, 0..module.types.lanes(whole))),
        (Some(member), Type::Struct(_)) => {
            Some((module.types.part(whole, member)?, module.types.part_lanes(whole, member)))
        }
        _ => None,
    }
}

fn padding(module: &Module, buffer: GlobalId) -> Vec<Cell> {
    vec![Cell::Padding; module.types.lanes(held(module, buffer))]
}

/// What a resource was before the pass: itself, or one with its name and binding that the pass removed.
fn predecessor(before: &Module, after: &Module, id: GlobalId) -> Option<GlobalId> {
    let new = &after.globals[id];
    let is_same_kind = |old: &Global| old.resource().is_some() && old.ty.space().is_some() == new.ty.space().is_some();
    if before.globals.get(id).is_some_and(|old| is_same_kind(old)) {
        return Some(id);
    }
    let binding = |global: &Global| global.resource().and_then(|resource| resource.binding);
    let mut removed = before.globals.iter().filter(|&(old, _)| after.globals.get(old).is_none());
    let found = removed.find(|(_, old)| is_same_kind(old) && old.name == new.name && binding(old) == binding(new));
    found.map(|(old, _)| old)
}
