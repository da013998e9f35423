//! Variables, buffers and textures: what is unset, what is out of range, and what races.

use rustc_hash::FxHashMap;

use super::observer::Cursor;
use super::races::{Access, AccessKind, Group};
use super::sites::{Evidence, Fault, Moment, Sink, SiteId};
use super::taint::{Mark, Nature, Taint};
use super::values::{groups, test_any, values};
use crate::eval::machine::{Mask, invocations_of};
use crate::eval::made_up::{Source, has_real_length};
use crate::eval::program::{HIGH_HALF, Slot, address};
use crate::ir::{Bits, GlobalId, Id, Place, Scalar, Space, Type, Value};
use crate::ops::{self, Op, Role};

/// No texture that WebGPU promises has a side this long.
const MAX_TEXTURE_SIDE: f64 = 8192.0;

/// The taint of the memory that invocations share.
pub(super) struct Cells {
    /// For each scalar, the origins that it depends on, as [`SiteId::bit`]s.
    origins: Vec<u8>,
    /// The faults in workgroup memory. In a buffer they have reached an output.
    faults: FxHashMap<usize, Taint>,
}

impl Cells {
    pub(super) fn new(sources: &[Source]) -> Self {
        let origin = |source: &Source| match source {
            Source::Given => 0,
            Source::Placeholder => SiteId::PLACEHOLDER.bit(),
            Source::MadeUp => SiteId::MADE_UP.bit(),
        };
        Cells { origins: sources.iter().map(origin).collect(), faults: FxHashMap::default() }
    }

    /// Gives the next workgroup a fresh variable.
    pub(super) fn renew(&mut self, addresses: std::ops::Range<usize>, is_unset: bool) {
        self.origins[addresses].fill(if is_unset { SiteId::UNSET.bit() } else { 0 });
        self.faults.clear();
    }

    fn read(&self, address: usize, mask: Mask, into: &mut Taint) {
        let origins = self.origins[address];
        if origins != 0 {
            let held = SiteId::ORIGINS.into_iter().filter(|origin| origins & origin.bit() != 0);
            held.for_each(|origin| into.add(Mark::origin(origin, mask)));
        }
        if let Some(faults) = self.faults.get(&address) {
            into.merge(faults, mask);
        }
    }

    /// Stores what one invocation has of a taint.
    fn write(&mut self, address: usize, taint: &Taint, at: usize, keeps_faults: bool) {
        let (mut origins, mut faults) = (0, Taint::default());
        for mark in taint.0.iter().filter(|mark| mark.invocations >> at & 1 != 0) {
            if !mark.is_fault() {
                origins |= mark.site.bit();
            } else if keeps_faults {
                faults.add(Mark { invocations: Mask::MAX, ..*mark });
            }
        }
        self.origins[address] = origins;
        if !faults.is_clean() {
            self.faults.insert(address, faults);
        } else if !self.faults.is_empty() {
            self.faults.remove(&address);
        }
    }
}

impl Cursor<'_, '_> {
    pub(super) fn declare(&mut self, variable: Slot) {
        self.shadow.clear(variable);
        if self.facts.starts_unset {
            self.unset(variable);
        }
    }

    fn unset(&mut self, slot: Slot) {
        let mark = Mark::origin(SiteId::UNSET, self.now.mask);
        self.shadow.rows_mut(slot).iter_mut().for_each(|row| row.add(mark));
    }

    /// A copy between registers: a load or a store of a variable, or the passing of a value.
    pub(super) fn transfer(&mut self, from: Slot, to: Slot) {
        self.shadow.copy(from.at, to, self.now.mask);
        if self.shadow.is_clean(to) {
            return;
        }
        match self.program.inst(self.now.place).op {
            Op::Load => self.finish_load(to),
            Op::Store | Op::Var | Op::Return => self.pass_through(to, self.now.mask),
            _ => {}
        }
    }

    /// Unset memory becomes a fault where it is read.
    fn finish_load(&mut self, out: Slot) {
        for row in self.shadow.rows_mut(out) {
            let mask = row.of(SiteId::UNSET) & self.now.mask;
            if mask != 0 {
                row.remove(|mark| if mark.site == SiteId::UNSET { Mask::MAX } else { 0 });
                let (now, what) = (Moment { mask, ..self.now }, (Fault::Unset, Nature::Undefined));
                row.add(self.sites.raise(now, what, self.state.steering.max(row.basis(mask)), &|_| Evidence::None));
            }
        }
    }

    pub(super) fn offset(&mut self, base: Slot, index: Slot, last: Option<Bits>, out: Slot) {
        let (registers, mask) = (self.registers, self.now.mask);
        self.shadow.clear(out);
        self.inherit(out, &[base, index]);
        let pointer = registers.get(base, 0, mask.trailing_zeros() as usize);
        let length = last.map_or(pointer >> HIGH_HALF, |last| last + 1);
        let mut outside = mask & registers.test(index, |bits| bits >= length);
        if outside == 0 {
            return;
        }
        if base.ty.space().is_some_and(Space::is_buffer) {
            let held = self.program.memory.holder(address(pointer));
            let is_measured = last.is_none() && self.facts.measured.contains(&held.global);
            let is_made_up = last.is_none() && !has_real_length(self.program, held);
            let is_extra = self.facts.is_dispatch_made_up && self.group.first > 0;
            let positive = outside & registers.test(index, |bits| bits as i32 >= 0);
            // A shader that never asks for the length relies on its host to make the buffer and the dispatch fit.
            if !is_measured && (is_made_up || is_extra) {
                self.shadow.rows_mut(out)[0].add(Mark::origin(SiteId::UNKNOWN, positive));
                if is_made_up && positive != 0 && !self.overrun.contains(&held.global) {
                    self.overrun.push(held.global);
                }
                outside &= !positive;
            } else if is_made_up {
                self.shadow.rows_mut(out)[0].add(Mark::origin(SiteId::MADE_UP, positive));
            }
        }
        self.check_index(index, length, out, outside);
    }

    pub(super) fn array_length(&mut self, pointer: Slot, out: Slot) {
        let start = address(self.registers.get(pointer, 0, self.now.mask.trailing_zeros() as usize));
        if !has_real_length(self.program, self.program.memory.holder(start)) {
            self.shadow.rows_mut(out)[0].add(Mark::origin(SiteId::MADE_UP, self.now.mask));
        }
    }

    pub(super) fn load(&mut self, pointer: Slot, out: Slot) {
        self.shadow.clear(out);
        for (bits, alike) in groups(self.registers, pointer, self.now.mask) {
            if pointer.points_to_registers() {
                self.shadow.copy(address(bits), out, alike);
            } else {
                for (nth, row) in self.shadow.rows_mut(out).iter_mut().enumerate() {
                    self.cells.read(address(bits) + nth, alike, row);
                }
            }
        }
        if pointer.ty.space().is_some_and(Space::is_shared) && self.is_ordered_by_barriers(pointer) {
            for nth in 0..out.scalars {
                let races = self.access(pointer, nth, &|_| AccessKind::Read);
                let row = &mut self.shadow.rows_mut(out)[nth];
                // What a racing read sees says nothing about whether the memory gets set.
                let racing = races.having(|_| true);
                row.remove(|mark| if mark.site == SiteId::UNSET { racing } else { 0 });
                row.merge(&races, Mask::MAX);
            }
        }
        // What lies at a clamped index is not what the shader meant to read.
        let stray = self.stray(pointer);
        if stray != 0 {
            self.shadow.rows_mut(out).iter_mut().for_each(|row| row.remove(|_| stray));
        }
        self.inherit(out, &[pointer]);
        self.finish_load(out);
    }

    pub(super) fn store(&mut self, pointer: Slot, value: Slot) {
        let registers = self.registers;
        let through = self.shadow.lane(pointer, 0).within(self.now.mask);
        // A write outside its array may land anywhere in the variable.
        let mut outside = through.clone();
        outside.remove(|mark| if self.sites.fault(mark) == Some(Fault::Index) { 0 } else { Mask::MAX });
        self.reach(&outside, Sink::Itself);
        if !pointer.points_to_registers() {
            for nth in 0..value.scalars {
                let written = |at| AccessKind::Write(registers.get(value, nth, at) as u32);
                self.write_shared(pointer, nth, self.shadow.lane(value, nth).clone(), &written);
            }
            return;
        }
        let is_placeholder = self.facts.out_parameter_resets.contains(&self.now.place);
        for (bits, alike) in groups(registers, pointer, self.now.mask) {
            let to = Slot { at: address(bits), ..value };
            self.shadow.copy(value.at, to, alike);
            if !through.is_clean() {
                self.shadow.cover(to, &through.within(alike));
            }
            self.pass_through(to, alike);
            if is_placeholder {
                self.unset(to);
            }
        }
    }

    fn write_shared(&mut self, pointer: Slot, nth: usize, mut taint: Taint, kind: &dyn Fn(usize) -> AccessKind) {
        taint.merge(self.shadow.lane(pointer, 0), self.now.mask);
        if self.is_ordered_by_barriers(pointer) {
            taint.merge(&self.access(pointer, nth, kind), Mask::MAX);
        }
        let is_output = pointer.ty.space() == Some(Space::StorageReadWrite);
        if is_output {
            self.reach(&taint, Sink::Output(self.now.place));
        } else {
            self.sites.pass_through(&mut taint, self.now.place, self.now.mask);
        }
        for at in invocations_of(self.writers) {
            self.cells.write(address(self.registers.get(pointer, 0, at)) + nth, &taint, at, !is_output);
        }
    }

    pub(super) fn atomic(&mut self, op: Op, args: &[Slot], out: Slot) {
        let (registers, pointer, mask) = (self.registers, args[0], self.now.mask);
        if op == Op::AtomicLoad {
            return self.load(pointer, out);
        }
        let mut taint = self.shadow.union(&args[1..], mask);
        if op == Op::AtomicStore {
            return self.write_shared(pointer, 0, taint, &|at| AccessKind::Write(registers.get(args[1], 0, at) as u32));
        }
        let old = Slot { scalars: 1, ..out };
        for (bits, alike) in groups(registers, pointer, mask) {
            self.cells.read(address(bits), alike, &mut self.shadow.rows_mut(old)[0]);
        }
        self.finish_load(old);
        taint.merge(self.shadow.lane(old, 0), mask);
        self.inherit(out, &[pointer]);
        // Each update keeps what those before it left.
        for (_, alike) in groups(registers, pointer, mask).filter(|(_, alike)| alike.count_ones() > 1) {
            taint.merge(&taint.within(alike).spread(|_| alike), alike);
        }
        self.write_shared(pointer, 0, taint, &|_| AccessKind::Update);
    }

    /// Atomics cannot race, but a counter that is reset or read while others still add to it lacks a barrier all the
    /// same. That does not hold for a shader that exchanges values, nor for a load from a buffer: those may poll.
    fn is_ordered_by_barriers(&self, pointer: Slot) -> bool {
        let polls = || {
            pointer.ty.space() == Some(Space::StorageReadWrite)
                && self.program.inst(self.now.place).op == Op::AtomicLoad
        };
        !matches!(pointer.ty.pointee(), Some(Type::Atomic(_))) || !(self.facts.exchanges || polls())
    }

    /// The invocations in which a pointer has been clamped.
    fn stray(&self, pointer: Slot) -> Mask {
        let is_clamp = |mark: &Mark| mark.site == SiteId::UNKNOWN || self.sites.fault(mark) == Some(Fault::Index);
        self.shadow.lane(pointer, 0).having(is_clamp)
    }

    /// Records an access to one scalar, and gives a mark for each invocation that races.
    fn access(&mut self, pointer: Slot, nth: usize, kind: &dyn Fn(usize) -> AccessKind) -> Taint {
        let is_storage = pointer.ty.space() == Some(Space::StorageReadWrite);
        let epoch = if is_storage { self.state.storage_barriers } else { self.state.workgroup_barriers };
        let mut marks = Taint::default();
        for at in invocations_of(self.writers & !self.stray(pointer)) {
            let (address, invocation) = (address(self.registers.get(pointer, 0, at)) + nth, self.now.first + at);
            let basis = self.shadow.lane(pointer, 0).basis(1 << at);
            let own = Access { kind: kind(at), place: self.now.place, invocation: invocation as u32, epoch, basis };
            let group = if self.group.size == 0 { Group { first: own.invocation, size: 1 } } else { self.group };
            let Some(other) = self.races.access(address, own, group, is_storage) else { continue };
            let fault = Fault::Race { other: other.place, is_across_workgroups: !group.holds(&other) };
            let other_invocation = other.invocation as usize;
            let evidence = |_| Evidence::Race { address, own: own.kind, other: other.kind, other_invocation };
            let now = Moment { mask: 1 << at, ..self.now };
            marks.add(self.sites.raise(now, (fault, Nature::Undefined), basis.max(other.basis), &evidence));
        }
        marks
    }

    /// `outside` has the invocations that loaded from outside the texture as it is here.
    pub(super) fn texture(&mut self, op: Op, args: &[Slot], out: Slot, outside: Mask) {
        let (registers, mask) = (self.registers, self.now.mask);
        let mut operands = self.shadow.union(args, mask);
        if op == Op::TextureStore {
            return self.reach(&operands, Sink::Output(self.now.place));
        }
        // Whatever the coordinate, a texel is finite.
        for mark in operands.0.iter_mut().filter(|mark| mark.nature == Nature::Infinite) {
            mark.nature = Nature::Finite;
        }
        if outside != 0 {
            let types: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
            let roles = ops::texture_roles(op, &types).unwrap_or_default();
            let numbers = || roles.iter().zip(args).filter(|(_, arg)| arg.ty.scalar().is_some_and(Scalar::is_integer));
            let (mut impossible, mut elsewhere) = (0, 0);
            for (role, &arg) in numbers() {
                impossible |= test_any(registers, arg, |x| !(0.0..MAX_TEXTURE_SIDE).contains(&x));
                elsewhere |= if *role == Role::Coordinate { 0 } else { test_any(registers, arg, |x| x != 0.0) };
            }
            // The size here is made up, unless the user gave the picture. Only a shader that asks for it must keep to it.
            let texture = GlobalId::new(address(registers.get(args[0], 0, mask.trailing_zeros() as usize)));
            let knows_size = self.facts.has_pictures || self.facts.measured.contains(&texture);
            let mask = outside & (impossible | if knows_size { !elsewhere } else { 0 });
            let evidence = |at| values(registers, numbers().map(|(_, &arg)| arg), at);
            let (now, what) = (Moment { mask, ..self.now }, (Fault::Texel, Nature::Finite));
            let marks = self.sites.raise_from(now, what, &operands, &evidence);
            operands.merge(&marks, mask);
        }
        if !self.facts.has_pictures {
            operands.add(Mark::origin(SiteId::MADE_UP, mask));
        }
        self.shadow.cover(out, &operands);
    }
}

/// The stores of zero with which the GLSL reader starts `out` parameters. They stand at the parameter itself.
pub(super) fn out_parameter_resets(module: &crate::ir::Module) -> Vec<Place> {
    let mut resets = Vec::new();
    for (id, function) in module.functions.iter() {
        for inst in function.insts(function.body()).filter(|&inst| function[inst].op == Op::Store) {
            let span = function[inst].span;
            if let [Value::Inst(param), Value::Const(_)] = function[inst].args[..]
                && function[param].op == Op::Param
                && function[param].span == span
                && function.span != span
                && !span.is_none()
            {
                resets.push(Place { function: id, inst });
            }
        }
    }
    resets
}
