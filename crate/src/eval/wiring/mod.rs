//! How one state of a shader is connected to its host.
//!
//! The check gives every state the same host. What the host supplies is fixed by the first state that asks for it,
//! and each later state is wired to those supplies, however it has come to name, type or place them. So results are
//! compared in the host's terms, and need no translation.

mod bytes;
mod follow;
mod link;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use bytes::Buffer as BufferLayout;
pub(crate) use link::Linkage;
pub(super) use link::entry_counterpart;

use super::assign::assignments;
use super::program::{Allocation, Memory};
use super::scene::Scene;
use super::text;
use crate::ir::{Bits, GlobalId, Module, Scalar, Type};
use crate::options::Origin;

/// The most scalars in a supply whose content is kept from one run to the next.
const KEPT_SCALARS: usize = 1 << 16;

/// Without a wiring of its own, a resource is filled as its name and type suggest.
#[derive(Clone, Default)]
pub(super) struct Wiring {
    /// Where the host counts pixels from.
    origin: Option<Origin>,
    supplies: Vec<Rc<Supply>>,
    buffers: FxHashMap<GlobalId, BufferView>,
    textures: FxHashMap<GlobalId, TextureView>,
    /// The uniform that the shader takes for the height of the render target, if the host had it already.
    height: Option<Cell>,
    /// The host's location for each varying that is linked by name.
    varyings: FxHashMap<u32, u32>,
}

/// A buffer or a loose uniform, as the first state that had it declared it.
struct Supply {
    module: Rc<Module>,
    /// Holds only this buffer.
    memory: Memory,
    /// By seed.
    contents: RefCell<FxHashMap<Option<u64>, Rc<[Bits]>>>,
}

/// One scalar that the host holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cell {
    Supplied {
        supply: u32,
        nth: u32,
    },
    /// The width or the height of the render target.
    TargetSize(u8),
    /// Bytes that mean nothing to the host.
    Padding,
}

#[derive(Clone)]
struct BufferView {
    /// The elements in the open array that it ends in.
    length: usize,
    cells: Cells,
}

#[derive(Clone)]
enum Cells {
    /// Scalar for scalar, this supply.
    Whole(u32),
    Each(Rc<[Cell]>),
}

#[derive(Clone)]
struct TextureView {
    name: Rc<str>,
    /// Where it starts in the host's array of textures.
    first_element: usize,
}

impl BufferView {
    fn cell(&self, nth: usize) -> Cell {
        match &self.cells {
            Cells::Whole(supply) => Cell::Supplied { supply: *supply, nth: nth as u32 },
            Cells::Each(cells) => cells[nth],
        }
    }
}

impl Supply {
    fn allocation(&self) -> &Allocation {
        &self.memory.allocations[0]
    }

    fn content(&self, scene: &Scene) -> Rc<[Bits]> {
        let make = || Rc::from(scene.memory(&self.module, &self.memory, &Wiring::default()));
        if self.memory.size() > KEPT_SCALARS {
            return make();
        }
        self.contents.borrow_mut().entry(scene.seed).or_insert_with(make).clone()
    }
}

impl Wiring {
    /// The wiring of a first state.
    pub(super) fn new(module: &Rc<Module>, scene: &Scene) -> Self {
        let mut wiring = Wiring { origin: Some(module.settings.origin), ..Wiring::default() };
        wiring.supply_the_rest(module, scene);
        wiring
    }

    /// The same host, with nothing connected.
    fn unplugged(&self) -> Self {
        Wiring { origin: self.origin, supplies: self.supplies.clone(), height: self.height, ..Wiring::default() }
    }

    /// Gives each resource that is not connected a supply of its own.
    fn supply_the_rest(&mut self, module: &Rc<Module>, scene: &Scene) {
        for (id, global) in module.globals.iter() {
            if global.resource().is_none() || self.is_connected(id) {
                continue;
            }
            if global.ty.space().is_none() {
                self.textures.insert(id, TextureView { name: module[global.name].into(), first_element: 0 });
                continue;
            }
            // A value that does not fit is reported by the pass that reads `--set`.
            let assignments = assignments(module, &scene.set).unwrap_or_default();
            let mut memory = Memory { allocations: Vec::new(), assignments };
            // One that is too large stays without a supply, and a shader that uses it is refused.
            if memory.allocate(module, id, scene, &Wiring::default()).is_ok() {
                let cells = Cells::Whole(self.supplies.len() as u32);
                self.buffers.insert(id, BufferView { length: memory.allocations[0].length, cells });
                self.supplies.push(Rc::new(Supply { module: module.clone(), memory, contents: RefCell::default() }));
            }
        }
    }

    fn is_connected(&self, id: GlobalId) -> bool {
        self.buffers.contains_key(&id) || self.textures.contains_key(&id)
    }

    /// Whether there is a host at all. Its supplies then hold what the user has set in buffers.
    pub(super) fn has_host(&self) -> bool {
        self.origin.is_some()
    }

    /// Whether a module counts y the other way than the host.
    pub(super) fn is_turned_over(&self, module: &Module) -> bool {
        !module.settings.draws_to_texture && self.origin.is_some_and(|origin| origin != module.settings.origin)
    }

    pub(super) fn target_height(&self, scene: &Scene) -> f64 {
        match self.height {
            Some(Cell::Supplied { supply, nth }) => {
                Scalar::F32.decode(self.supplies[supply as usize].content(scene)[nth as usize])
            }
            _ => scene.size[1].into(),
        }
    }

    /// The host's location for a varying.
    pub(super) fn varying(&self, location: u32) -> u32 {
        self.varyings.get(&location).copied().unwrap_or(location)
    }

    /// The host's name for a texture, and where it starts in the host's array of that name.
    pub(super) fn texture<'a>(&'a self, module: &'a Module, id: GlobalId) -> (&'a str, usize) {
        match self.textures.get(&id) {
            Some(view) => (&view.name, view.first_element),
            None => (&module[module.globals[id].name], 0),
        }
    }

    /// The elements in the open array that a buffer ends in.
    pub(super) fn length(&self, buffer: GlobalId) -> Option<usize> {
        self.buffers.get(&buffer).map(|view| view.length)
    }

    pub(super) fn cell(&self, buffer: GlobalId, nth: usize) -> Cell {
        self.buffers.get(&buffer).map_or(Cell::Padding, |view| view.cell(nth))
    }

    /// Appends what the host has put in a buffer. False if the buffer is not connected.
    pub(super) fn fill(&self, scene: &Scene, module: &Module, allocation: &Allocation, bits: &mut Vec<Bits>) -> bool {
        let cells = match self.buffers.get(&allocation.global).map(|view| &view.cells) {
            None => return false,
            Some(Cells::Whole(supply)) => {
                bits.extend_from_slice(&self.supplies[*supply as usize].content(scene));
                return true;
            }
            Some(Cells::Each(cells)) => cells,
        };
        let mut contents = vec![None; self.supplies.len()];
        for (own_index, &cell) in cells.iter().enumerate() {
            bits.push(match cell {
                Cell::Supplied { supply, nth } => {
                    let supply = supply as usize;
                    contents[supply].get_or_insert_with(|| self.supplies[supply].content(scene))[nth as usize]
                }
                Cell::TargetSize(axis) => Scalar::F32.encode(scene.size[usize::from(axis)].into()),
                // Not zero, so that a shader that reads padding shows it.
                Cell::Padding => super::assign::scalar_at(module, allocation.ty, own_index).encode(77.0),
            });
        }
        true
    }

    /// The host's name for a cell, such as `tiles[3].origin.x`.
    pub(super) fn path(&self, cell: Cell) -> String {
        let Cell::Supplied { supply, nth } = cell else { return "the target's size".to_owned() };
        let supply = &self.supplies[supply as usize];
        let Allocation { global, ty, .. } = *supply.allocation();
        let module = &supply.module;
        text::path(module, &module[module.globals[global].name], ty, nth as usize)
    }
}

/// The type that a buffer holds.
fn held(module: &Module, buffer: GlobalId) -> Type {
    module.globals[buffer].ty.pointee().unwrap_or_default()
}
