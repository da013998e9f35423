//! What the interpreter makes up where the user gives nothing: the dispatch, the lengths of buffers, and uniforms.
//!
//! The sanitizer must not blame a shader for these, so it chooses them to suit the shader and knows which they are.

use super::assign::{Assignment, open_lanes, scalar_at};
use super::machine::Launch;
use super::program::{Allocation, Program};
use super::run::Inputs;
use super::scene::{Scene, input_ports};
use crate::ir::{Builtin, Function, FunctionId, GlobalId, Io, Item, Module, Scalar, Space, Value};
use crate::ops::Op;

/// The sanitizer's first run, on the scene's own uniforms.
pub(super) const FIRST_TRIAL: u8 = 0;
/// Its second, with other values in the uniforms that mean nothing.
pub(super) const SECOND_TRIAL: u8 = 1;

/// A buffer whose size a shader leaves to its host gets this many elements for each invocation.
const ELEMENTS_EACH: usize = 4;
/// No made-up buffer is shorter, unless the shader asks for its length.
const MIN_ELEMENTS: usize = 64;
const MAX_MADE_UP_SCALARS: usize = 1 << 20;

/// Where a scalar of shared memory gets its first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The user, the shader, or a name such as `iTime` that says what it holds.
    Given,
    /// A uniform of unknown meaning. All of them hold the same number, which no real host would give.
    Placeholder,
    /// A storage buffer that the user has not filled.
    MadeUp,
}

/// A shader that cannot tell workgroups apart is written for one. Any other has to be right for two.
pub(super) fn dispatch(module: &Module, entry: &Function, inputs: &Inputs) -> [u32; 3] {
    let tells_apart =
        |io| matches!(io, Io::Builtin { builtin: Builtin::GlobalInvocationId | Builtin::WorkgroupId, .. });
    let is_needed = || {
        let uses = entry.use_counts();
        input_ports(module, entry).iter().any(|port| tells_apart(port.io) && uses[entry.params()[port.param]] > 0)
    };
    inputs.dispatch.unwrap_or_else(|| if inputs.trial.is_some() && is_needed() { [2, 1, 1] } else { [1; 3] })
}

/// Assignments without content, which give the open arrays that the user has not filled a length for this dispatch.
pub(super) fn lengths(
    module: &Module,
    entry: FunctionId,
    inputs: &Inputs,
    given: &[Assignment],
    launch: &Launch,
) -> Vec<Assignment> {
    if launch.workgroup_len().is_none() || (inputs.trial.is_none() && inputs.dispatch.is_none()) {
        return Vec::new();
    }
    let (measured, invocations) = (measurements(module, entry), launch.len());
    let mut lengths = Vec::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.resource().is_some()) {
        let ty = global.ty.pointee().unwrap_or_default();
        let (fixed, each) = (module.types.lanes(ty), open_lanes(module, ty));
        if each == 0 || given.iter().any(|set| set.global == id && set.first_scalar + set.bits.len() > fixed) {
            continue;
        }
        let uses = || measured.iter().filter(|measurement| measurement.resource == id);
        let length = match () {
            _ if inputs.trial.is_none() => invocations.max(MIN_ELEMENTS),
            // One invocation too many tries the guard.
            _ if invocations > ELEMENTS_EACH && uses().any(|it| it.is_guard) => invocations - 1,
            _ if uses().next().is_some() => invocations.max(MIN_ELEMENTS),
            _ => (ELEMENTS_EACH * invocations).max(MIN_ELEMENTS),
        };
        let first_scalar = fixed + each * length.min(MAX_MADE_UP_SCALARS / each).max(1);
        lengths.push(Assignment { name: String::new(), global: id, ty, first_scalar, bits: Vec::new() });
    }
    lengths
}

/// A place where a shader asks for the size of a buffer or a texture.
pub(super) struct Measurement {
    pub resource: GlobalId,
    /// Whether it compares the size with a value outside any loop, as in `if (id >= arrayLength(&data))`.
    is_guard: bool,
}

pub(super) fn measurements(module: &Module, entry: FunctionId) -> Vec<Measurement> {
    let mut found = Vec::new();
    for item in module.reachable_in_code(Item::Function(entry)) {
        let Item::Function(id) = item else { continue };
        let function = &module.functions[id];
        let measured = |mut value: Value| loop {
            let inst = &function[value.inst()?];
            match inst.op {
                Op::Let | Op::Convert | Op::Bitcast => value = inst.args[0],
                Op::ArrayLength | Op::TextureDimensions => {
                    return if let Value::Global(id) = function.root(inst.args[0]) { Some(id) } else { None };
                }
                _ => return None,
            }
        };
        for id in function.walk() {
            let inst = &function[id];
            found.extend(measured(id.into()).map(|resource| Measurement { resource, is_guard: false }));
            let is_guard = matches!(inst.op, Op::Lt | Op::Le | Op::Gt | Op::Ge)
                && inst.args.iter().all(|arg| arg.inst().is_some())
                && function.ancestors(id).all(|outer| function[outer].op != Op::Loop);
            let guarded = inst.args.iter().filter(|_| is_guard).filter_map(|&arg| measured(arg));
            found.extend(guarded.map(|resource| Measurement { resource, is_guard }));
        }
    }
    found
}

/// Whether the user has given the elements of the open array that a buffer ends in, if it ends in one.
pub(super) fn has_real_length(program: &Program, held: &Allocation) -> bool {
    let fixed = program.module.types.lanes(held.ty);
    let reaches = |set: &Assignment| !set.bits.is_empty() && set.first_scalar + set.bits.len() > fixed;
    held.length == 0
        || held.space == Space::Workgroup
        || program.memory.assignments.iter().any(|set| set.global == held.global && reaches(set))
}

/// The source of each scalar of shared memory.
pub(super) fn sources(program: &Program, scene: &Scene) -> Vec<Source> {
    let Program { module, memory, .. } = program;
    let bits = scene.memory(module, memory, &program.wiring);
    let mut sources = vec![Source::Given; bits.len()];
    for held in memory.allocations.iter().filter(|held| module.globals[held.global].init.is_none()) {
        let own = &mut sources[held.scalars.clone()];
        match held.space {
            // A read-only scalar or vector is a setting, such as a grid's size, and not data.
            Space::Storage if held.ty.scalar().is_some() => own.fill(Source::Placeholder),
            Space::Storage | Space::StorageReadWrite => own.fill(Source::MadeUp),
            Space::Uniform | Space::PushConstant => {
                for (nth, source) in own.iter_mut().enumerate() {
                    let scalar = scalar_at(module, held.ty, nth);
                    if bits[held.scalars.start + nth] == scalar.encode(if scalar.is_float() { 0.5 } else { 4.0 }) {
                        *source = Source::Placeholder;
                    }
                }
            }
            _ => {}
        }
        for set in memory.assignments.iter().filter(|set| set.global == held.global) {
            // Those of the second trial have no name.
            let source = if set.name.is_empty() { Source::Placeholder } else { Source::Given };
            own[set.first_scalar..][..set.bits.len()].fill(source);
        }
    }
    sources
}

/// Gives the placeholders other values: floats that differ from each other, and counts that fill a workgroup.
pub(super) fn vary_placeholders(program: &mut Program, scene: &Scene) {
    let mut random = scene.random("placeholders");
    for (address, source) in sources(program, scene).into_iter().enumerate() {
        if source == Source::Placeholder {
            let held = program.memory.holder(address);
            let (global, first_scalar) = (held.global, address - held.scalars.start);
            let scalar: Scalar = scalar_at(program.module, held.ty, first_scalar);
            let bits = vec![scalar.encode(if scalar.is_float() { 0.3 + 0.4 * random.f64() } else { 64.0 })];
            let ty = crate::ir::Type::Scalar(scalar);
            program.memory.assignments.push(Assignment { name: String::new(), global, ty, first_scalar, bits });
        }
    }
}
