//! All that a shader gets from outside.
//!
//! A value depends only on the seed and on the name or location of what holds it, so two versions of a shader get
//! the same inputs, whatever a pass has removed or reordered.

mod ports;
mod uniforms;

use std::collections::BTreeMap;

pub(super) use ports::{Component, Connection, Invocation, Port, input_ports, output_ports};

use super::Image;
use super::assign::Assignment;
use super::program::Memory;
use super::wiring::Wiring;
use crate::ir::{Bits, Builtin, GlobalId, GlobalKind, Initializer, Item, Module, Scalar, Space, Type, Value};
use crate::ops::{self, Batch, Operand};

#[derive(Clone, Debug, Default)]
pub(super) struct Scene {
    pub size: [u32; 2],
    pub set: BTreeMap<String, String>,
    pub image: Option<Image>,
    /// The mip levels of each texture that the user has filled.
    pub textures: BTreeMap<String, Vec<super::Texture>>,
    pub frame: Option<u32>,
    /// Without one, values are plain defaults that make a sensible picture.
    pub seed: Option<u64>,
    /// Built-in inputs that have one value throughout, since the target lacks them.
    pub fixed_inputs: Vec<(Builtin, f64)>,
    /// Overrides that keep their defaults, since the target cannot set them.
    pub fixed_overrides: Vec<String>,
    /// Overrides that the source gives no default. The host sets them, whatever default a later state has.
    pub required_overrides: Vec<String>,
}

impl Scene {
    pub(crate) fn is_seeded(&self) -> bool {
        self.seed.is_some()
    }

    /// Random numbers that belong to one name in this scene.
    pub(crate) fn random(&self, name: &str) -> fastrand::Rng {
        // FNV-1a, since `rustc_hash` differs between 32 and 64 bits.
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let seed = self.seed.unwrap_or(0).to_le_bytes();
        fastrand::Rng::with_seed(seed.into_iter().chain(name.bytes()).fold(0xcbf2_9ce4_8422_2325, mix))
    }

    /// The length of an array that the host would size, given the scalars in one element.
    pub(crate) fn open_length(&self, each: usize) -> usize {
        if self.is_seeded() { ((1 << 14) / each.max(1)).clamp(1, 1024) } else { 64 }
    }

    /// A constant, an override, or the first value of a private variable.
    pub(crate) fn value(&self, module: &Module, assignments: &[Assignment], value: Value) -> Vec<Bits> {
        let id = match (module.as_constant(value), value) {
            (None, Value::Global(id)) => id,
            (known, _) => return known.map_or(Vec::new(), |known| known.lanes.to_vec()),
        };
        let global = &module.globals[id];
        if let Some(set) = assignments.iter().rfind(|set| set.global == id) {
            return set.bits.clone();
        }
        let default = global.init.as_ref().map(|init| self.initial(module, assignments, init));
        match (&global.kind, global.ty) {
            (GlobalKind::Override { .. }, Type::Scalar(scalar)) => {
                vec![self.overridden(module, id, scalar, default.map(|bits| bits[0]))]
            }
            _ => default.unwrap_or_else(|| vec![0; module.types.lanes(global.ty.pointee().unwrap_or_default())]),
        }
    }

    /// Every other seed moves an override off its default. Integers stay, since they size arrays and workgroups.
    /// One that is computed from others follows them.
    fn overridden(&self, module: &Module, id: GlobalId, scalar: Scalar, default: Option<Bits>) -> Bits {
        let name = &module[module.globals[id].name];
        let is_among = |names: &[String]| names.iter().any(|other| other == name);
        let mut stays = is_among(&self.fixed_overrides);
        module.each_reference(Item::Global(id), &mut |used| {
            stays |= matches!(used, Item::Global(used) if matches!(module.globals[used].kind, GlobalKind::Override { .. }));
        });
        let default = default.filter(|_| !is_among(&self.required_overrides));
        let usual = default.unwrap_or(scalar.encode(if scalar.is_float() { 0.5 } else { 4.0 }));
        match self.seed.filter(|seed| seed % 2 == 1 && !stays).map(|_| self.random(name).f64()) {
            Some(random) if scalar == Scalar::Bool => (random < 0.5).into(),
            Some(random) if scalar.is_float() => scalar.encode(scalar.decode(usual) * (0.5 + random) + 0.1 * random),
            _ => usual,
        }
    }

    pub(crate) fn initial(&self, module: &Module, assignments: &[Assignment], init: &Initializer) -> Vec<Bits> {
        self.initial_value(module, assignments, init, init.value())
    }

    fn initial_value(
        &self,
        module: &Module,
        assignments: &[Assignment],
        init: &Initializer,
        value: Value,
    ) -> Vec<Bits> {
        let Some(inst) = init.definition(value) else { return self.value(module, assignments, value) };
        let values: Vec<_> = inst.args.iter().map(|&arg| self.initial_value(module, assignments, init, arg)).collect();
        let operands = inst.args.iter().zip(&values);
        let args: Vec<_> = operands.map(|(&arg, bits)| Operand { ty: init.type_of(module, arg), bits }).collect();
        let mut out = vec![0; module.types.lanes(inst.ty)];
        ops::evaluate(&mut Batch { module, op: inst.op, args: &args, result: inst.ty, count: 1, out: &mut out });
        out
    }

    /// The first content of the buffers.
    pub(crate) fn memory(&self, module: &Module, memory: &Memory, wiring: &Wiring) -> Vec<Bits> {
        let mut bits = Vec::with_capacity(memory.size());
        for allocation in &memory.allocations {
            if wiring.fill(self, module, allocation, &mut bits) {
                continue;
            }
            match &module.globals[allocation.global].init {
                Some(init) => bits.extend(self.initial(module, &memory.assignments, init)),
                None if allocation.space == Space::Workgroup => {}
                None => self.fill(module, allocation, &mut bits),
            }
            bits.resize(allocation.scalars.end, 0);
            for set in memory.assignments.iter().filter(|set| set.global == allocation.global) {
                bits[allocation.scalars.start + set.first_scalar..][..set.bits.len()].copy_from_slice(&set.bits);
            }
        }
        bits
    }
}
