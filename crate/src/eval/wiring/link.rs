//! Wires an output that was read back, as a host would: it shares no ids with the state that it was written from.

use super::bytes::{Buffer, reinterpret};
use super::{BufferView, Cell, Cells, TextureView, Wiring, held};
use crate::eval::MAX_SCALARS;
use crate::eval::scene::{Port, input_ports, output_ports};
use crate::ir::{Binding, Function, FunctionId, GlobalId, Io, Module, Space, Table, Type};
use crate::options::Stage;

/// How a host finds the resources and varyings of a shader.
pub(crate) enum Linkage {
    /// By binding and location, as WebGPU and Vulkan do. It holds the binding of each resource that was written.
    ByNumber(Table<GlobalId, Option<Binding>>),
    /// By name, as WebGL does.
    ByName,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Buffer,
    PushConstants,
    Texture,
    TextureArray,
}

/// A resource, or one element of an array of textures, which a reader may split.
struct Socket {
    global: GlobalId,
    element: usize,
    name: String,
    kind: Kind,
    binding: Option<Binding>,
}

impl Wiring {
    /// The wiring of `read`, which was written from `written`.
    pub(in crate::eval) fn link(&self, written: &Module, read: &Module, linkage: &Linkage) -> Wiring {
        let mut next = self.unplugged();
        let (mut old, mut new) = (sockets(written, true), sockets(read, false));
        if let Linkage::ByNumber(bindings) = linkage {
            for socket in &mut old {
                socket.binding = bindings[socket.global];
            }
            let loose: Vec<Socket> = old.extract_if(.., |socket| is_loose(written, socket.global)).collect();
            if let Some(first) = loose.first()
                && let Some(block) = new.iter().position(|it| it.kind == Kind::Buffer && it.binding == first.binding)
            {
                let block = new.remove(block).global;
                next.buffers.extend(self.gathered(written, &loose, read, block).map(|view| (block, view)));
            }
        }
        let fits = |old: &Socket, new: &Socket| {
            let is_numbered = matches!(linkage, Linkage::ByNumber(_)) && old.kind != Kind::PushConstants;
            old.kind == new.kind && (!is_numbered || old.binding == new.binding)
        };
        for (old, new) in pair_up(&old, &new, |socket| &socket.name, fits) {
            if let Some(TextureView { name, first_element }) = self.textures.get(&old.global).cloned() {
                next.textures.insert(new.global, TextureView { name, first_element: first_element + old.element });
            }
            if let Some(view) = self.buffers.get(&old.global)
                && let Some(view) = reinterpret(view, &Buffer::new(written, old.global), &Buffer::new(read, new.global))
            {
                next.buffers.insert(new.global, view);
            }
        }
        if matches!(linkage, Linkage::ByName) {
            next.link_varyings(written, read);
        }
        for socket in &new {
            if !next.is_connected(socket.global) {
                next.leave_unbound(read, socket.global);
            }
        }
        next
    }

    /// The host knows nothing of this resource, so it holds junk, whatever its name.
    fn leave_unbound(&mut self, module: &Module, id: GlobalId) {
        if module.globals[id].ty.space().is_none() {
            self.textures.insert(id, TextureView { name: "an unbound texture".into(), first_element: 0 });
            return;
        }
        let scalars = Buffer::new(module, id).scalar_count(1);
        if scalars <= MAX_SCALARS {
            self.buffers.insert(id, BufferView { length: 1, cells: Cells::Each(vec![Cell::Padding; scalars].into()) });
        }
    }

    /// Vulkan has no loose uniforms, so they are written as the members of one block, in order.
    fn gathered(&self, written: &Module, loose: &[Socket], read: &Module, block: GlobalId) -> Option<BufferView> {
        let mut cells = Vec::new();
        for uniform in loose {
            let view = self.buffers.get(&uniform.global)?;
            cells.extend((0..written.types.lanes(held(written, uniform.global))).map(|nth| view.cell(nth)));
        }
        let fits = read.types.is_constructible(held(read, block)) && cells.len() == read.types.lanes(held(read, block));
        fits.then(|| BufferView { length: 0, cells: Cells::Each(cells.into()) })
    }

    fn link_varyings(&mut self, written: &Module, read: &Module) {
        for (id, function) in written.entry_points() {
            let Some(counterpart) = entry_counterpart(written, id, read) else { continue };
            let old = varyings(written, function);
            let new = varyings(read, &read.functions[counterpart]);
            let fits = |old: &Port, new: &Port| old.scalars.len() == new.scalars.len();
            for (old_port, new_port) in pair_up(&old, &new, |port| &port.name, fits) {
                let (Io::Location(host), Io::Location(own)) = (old_port.io, new_port.io) else { continue };
                for offset in 0..read.types.locations(new_port.ty) {
                    self.varyings.insert(own.location.saturating_add(offset), host.location.saturating_add(offset));
                }
            }
        }
    }
}

fn is_loose(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    global.ty.space().is_some() && global.resource().is_some_and(|resource| resource.loose)
}

/// Pairs things that fit: first those with the same name, and then, since a writer may rename, the rest in order.
fn pair_up<'a, T>(
    old: &'a [T],
    new: &'a [T],
    name: impl Fn(&T) -> &String,
    fits: impl Fn(&T, &T) -> bool,
) -> Vec<(&'a T, &'a T)> {
    let mut free: Vec<&T> = old.iter().collect();
    let mut waiting: Vec<&T> = new.iter().collect();
    let mut pairs = Vec::new();
    for by_name in [true, false] {
        for new in std::mem::take(&mut waiting) {
            match free.iter().position(|old| fits(old, new) && (!by_name || name(old) == name(new))) {
                Some(index) => pairs.push((free.remove(index), new)),
                None => waiting.push(new),
            }
        }
    }
    pairs
}

/// A module's buffers and textures. All samplers sample alike, so they need no wiring.
fn sockets(module: &Module, with_elements: bool) -> Vec<Socket> {
    let mut sockets = Vec::new();
    for (id, global) in module.globals.iter() {
        let Some(resource) = global.resource() else { continue };
        let name = &module[global.name];
        let socket = |kind, element, name| Socket { global: id, element, name, kind, binding: resource.binding };
        let kind = match global.ty {
            Type::Pointer(Space::PushConstant, _) => Kind::PushConstants,
            Type::Pointer(..) => Kind::Buffer,
            Type::Texture(_) => Kind::Texture,
            Type::Array(array) if matches!(module.types[array].element, Type::Texture(_)) => Kind::TextureArray,
            _ => continue,
        };
        sockets.push(socket(kind, 0, name.to_owned()));
        if kind == Kind::TextureArray && with_elements {
            let count = module.types.part_count(global.ty).unwrap_or(0).min(usize::from(u8::MAX) + 1);
            sockets.extend((0..count).map(|element| socket(Kind::Texture, element, format!("{name}_{element}"))));
        }
    }
    sockets
}

fn varyings(module: &Module, function: &Function) -> Vec<Port> {
    let mut ports = match stage(function) {
        Some(Stage::Vertex) => output_ports(module, function),
        _ => input_ports(module, function),
    };
    ports.retain(|port| matches!(port.io, Io::Location(_)));
    ports
}

fn stage(function: &Function) -> Option<Stage> {
    function.entry.as_ref().map(|entry| entry.stage)
}

/// What an entry point is in the output: the one with its name, or else with its position among those of its stage.
pub(in crate::eval) fn entry_counterpart(written: &Module, id: FunctionId, read: &Module) -> Option<FunctionId> {
    let wanted = &written.functions[id];
    let of_stage = |module: &Module| -> Vec<FunctionId> {
        module.entry_points().filter(|(_, function)| stage(function) == stage(wanted)).map(|(id, _)| id).collect()
    };
    let (old, new) = (of_stage(written), of_stage(read));
    let named = new.iter().find(|&&other| read[read.functions[other].name] == written[wanted.name]);
    if named.is_some() || old.len() != new.len() {
        return named.copied();
    }
    old.iter().position(|&other| other == id).map(|position| new[position])
}
