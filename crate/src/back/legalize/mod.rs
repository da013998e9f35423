//! Makes a copy of a module that WGSL can spell. Instructions keep their ids, so marks in the output lead back.

mod access;
mod barriers;
mod buffers;
mod coordinates;
mod derivatives;
mod edit;
mod fragments;
mod handles;
mod loose;
mod pointers;
mod stage_io;
mod stored;
mod uniformity;

use rustc_hash::FxHashMap;

pub(super) use self::coordinates::convert;
pub(super) use self::edit::{Editor, edit, functions_with};
pub(super) use self::fragments::fragments_to_functions;
pub(super) use self::loose::LOOSE_STRUCT;
pub(super) use self::pointers::{Passable, specialize_pointers};
use super::{Flavour, bindings};
use crate::diagnostic::Diagnostic;
use crate::ir::{Const, GlobalId, GlobalKind, Module, Scalar, Space, Type};
use crate::options::{DepthRange, Origin};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A module whose bindings, inputs and outputs are those of the WGSL. Its buffers still have the source's types.
pub(super) struct Interface {
    pub module: Module,
    pub loose: Option<LooseBlock>,
}

/// The struct into which the loose uniforms went.
pub(super) struct LooseBlock {
    pub global: GlobalId,
    /// By member.
    pub defaults: FxHashMap<usize, Const>,
    /// The member from which the y flip takes the height of the render target.
    pub target_size: Option<usize>,
}

pub(super) fn interface(module: &Module, flavour: Flavour, warnings: &mut Vec<Diagnostic>) -> Result<Interface> {
    let mut module = module.clone();
    match flavour {
        Flavour::Naga => specialize_pointers(&mut module, Passable::WholeVariables)?,
        // So that a pointer into a buffer with GLSL's layout is converted where it is used.
        Flavour::Browser if has_glsl_layout(&module) => specialize_pointers(&mut module, Passable::PartsOfVariables)?,
        Flavour::Browser => {}
    }
    stage_io::flatten(&mut module, warnings)?;
    let target_size = convert(&mut module, Origin::TopLeft, DepthRange::ZeroToOne, warnings);
    let loose = loose::gather(&mut module, target_size);
    access::narrow(&mut module);
    handles::split_arrays(&mut module, warnings)?;
    number_resources(&mut module, flavour, warnings);
    if flavour == Flavour::Browser {
        refuse_doubles(&module)?;
    }
    buffers::choose_spaces(&mut module, flavour, warnings);
    Ok(Interface { module, loose })
}

pub(super) fn legalize(module: &Module, flavour: Flavour, diagnostics: &mut Vec<Diagnostic>) -> Option<Module> {
    let legal = interface(module, flavour, diagnostics).and_then(|Interface { mut module, .. }| {
        if flavour == Flavour::Browser && module.settings.lenient.uniformity {
            barriers::make_uniform(&mut module, diagnostics);
        }
        buffers::lay_out(&mut module)?;
        fragments_to_functions(&mut module, |_| false)?;
        debug_assert_eq!(crate::ir::verify(&module), Ok(()));
        Ok(module)
    });
    legal.map_err(|error| diagnostics.push(error)).ok()
}

fn has_glsl_layout(module: &Module) -> bool {
    module
        .globals
        .iter()
        .filter_map(|(_, global)| global.resource())
        .any(|it| it.layout != crate::ir::Layout::Wgsl || it.loose)
}

fn number_resources(module: &mut Module, flavour: Flavour, warnings: &mut Vec<Diagnostic>) {
    let assigned = bindings::assign(module);
    for id in module.globals.ids() {
        let global = &module.globals[id];
        let (Some(resource), Some(binding)) = (global.resource(), assigned[id]) else { continue };
        let (name, place) = (&module[global.name], format!("group {} binding {}", binding.group, binding.binding));
        let texture = resource.sampler_of.map(|texture| &module.globals[texture]);
        let message = match texture {
            Some(texture) if flavour == Flavour::Naga || texture.resource().is_some_and(|it| it.binding.is_some()) => {
                Some(format!("`{}` is split: its sampler is `{name}`, at {place}", &module[texture.name]))
            }
            None if resource.binding.is_some_and(|stated| stated != binding) => Some(format!("`{name}` is at {place}")),
            _ => None,
        };
        warnings.extend(message.map(|message| Diagnostic::warning(global.span, message)));
    }
    for id in module.globals.ids() {
        let is_pushed = module.globals[id].ty.space() == Some(Space::PushConstant);
        if assigned[id].is_some()
            && let GlobalKind::Resource(resource) = &mut module.globals[id].kind
        {
            let stays_pushed = is_pushed && (flavour == Flavour::Naga || resource.layout == crate::ir::Layout::Wgsl);
            resource.binding = assigned[id].filter(|_| !stays_pushed);
        }
    }
}

fn refuse_doubles(module: &Module) -> Result<()> {
    let is_double = |ty: Type| ty.pointee().unwrap_or(ty).scalar() == Some(Scalar::F64);
    let in_functions = module.functions.iter().flat_map(|(_, function)| {
        let insts = function.walk().map(move |id| &function[id]);
        let uses = |inst: &&crate::ir::Inst| {
            is_double(inst.ty) || inst.args.iter().any(|&arg| is_double(module.type_of(function, arg)))
        };
        insts.filter(uses).map(|inst| inst.span)
    });
    let in_globals = module.globals.iter().filter(|(_, global)| is_double(global.ty)).map(|(_, global)| global.span);
    in_functions
        .chain(in_globals)
        .next()
        .map_or(Ok(()), |span| Err(Diagnostic::error(span, "WebGPU has no 64-bit floats")))
}
