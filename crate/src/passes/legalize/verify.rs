//! Checks that a module is legal for its target, just before it is spelled. It refuses what no pass can mend, such as
//! doubles in WebGPU, and keeps a writer from meeting what a pass should have removed.

use super::gather_uniforms::is_loose;
use super::split_handle_arrays::is_handle_array;
use super::stage_io::{is_about_points, is_leaf};
use super::{Api, Passable};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Builtin, Function, Global, Io, Layout, Module, Scalar, Space, Type};
use crate::ops::Op;
use crate::options::{DepthRange, Format, Origin};
use crate::source::Span;

type Verdict = Result<(), Diagnostic>;

/// The first thing in a module that a format cannot hold, if any.
pub(crate) fn verify_for(format: Format, module: &Module) -> Verdict {
    match format {
        Format::Reflection => interface(module, Api::WebGpu),
        Format::Wgsl => wgsl(module, Api::WebGpu),
        Format::Spirv | Format::Hlsl | Format::Msl => wgsl(module, Api::Native),
        Format::Glsl => super::glsl::verify(module),
        // A graph's writer refuses each instruction that it has no operation for.
        Format::Nnef | Format::NnefTract | Format::Onnx => Ok(()),
        Format::Ir | Format::Json | Format::Dot => Ok(()),
    }
}

/// An error for what the target's passes should not have left.
pub(super) fn left_over(span: Span, what: &str, pass: &str) -> Verdict {
    let error =
        Diagnostic::error(span, format!("internal error: the target cannot hold {what}")).with_code(Code::Internal);
    Err(error.with_note(format!("the pass `{pass}` should have removed it")))
}

fn wgsl(module: &Module, api: Api) -> Verdict {
    interface(module, api)?;
    for (_, global) in module.globals.iter() {
        if global.ty.space().is_some() && global.resource().is_some_and(|resource| resource.layout != Layout::Wgsl) {
            return left_over(global.span, "a buffer with GLSL's layout", "lay-out-buffers");
        }
    }
    for (_, function) in module.functions.iter() {
        for inst in function.walk().map(|id| &function[id]) {
            if matches!(inst.op, Op::Fragment(_)) {
                return left_over(inst.span, "a fragment", "outline-fragments");
            }
            if api == Api::WebGpu && inst.op == Op::TerminateInvocation {
                return left_over(inst.span, "GLSL's `discard`", "demote-discards");
            }
            if inst.op == Op::TextureLoadOrZero {
                return left_over(inst.span, "a load that is zero outside its texture", "guard-loads");
            }
            if api == Api::Native && Passable::WholeVariables.bars_call(module, function, inst) {
                return left_over(inst.span, "a call with this pointer", "specialize-all-pointers");
            }
        }
    }
    Ok(())
}

fn interface(module: &Module, api: Api) -> Verdict {
    if module.settings.origin != Origin::TopLeft {
        return left_over(Span::NONE, "a y that counts from the bottom", "flip-y");
    }
    if module.settings.depth_range != DepthRange::ZeroToOne {
        return left_over(Span::NONE, "OpenGL's range of depth", "remap-depth");
    }
    for (_, global) in module.globals.iter() {
        resource(module, global)?;
    }
    for (_, function) in module.entry_points() {
        entry_point(module, function, api)?;
    }
    match api {
        Api::WebGpu => no_doubles(module),
        Api::Native => Ok(()),
    }
}

fn resource(module: &Module, global: &Global) -> Verdict {
    let Some(resource) = global.resource() else { return Ok(()) };
    if is_loose(global) {
        return left_over(global.span, "a loose uniform", "gather-uniforms");
    }
    if is_handle_array(module, global.ty) {
        return left_over(global.span, "an array of textures or samplers", "split-handle-arrays");
    }
    if resource.binding.is_none() && global.ty.space() != Some(Space::PushConstant) {
        return left_over(global.span, "a resource without a binding", "number-resources");
    }
    Ok(())
}

fn entry_point(module: &Module, function: &Function, api: Api) -> Verdict {
    let Some(entry) = &function.entry else { return Ok(()) };
    if entry.early_depth_test && api == Api::WebGpu {
        return left_over(function.span, "early depth tests", "drop-early-tests");
    }
    for (&param, &io) in function.params().iter().zip(&entry.inputs) {
        connection(module, api, function[param].ty, io, function[param].span.or(function.span))?;
    }
    if function.result != Type::Void {
        connection(module, api, function.result, entry.output, function.span)?;
    }
    Ok(())
}

fn connection(module: &Module, api: Api, ty: Type, io: Option<Io>, span: Span) -> Verdict {
    match (io, ty) {
        (None, Type::Struct(id)) => {
            module.types[id].members.iter().try_for_each(|member| connection(module, api, member.ty, member.io, span))
        }
        (Some(Io::Builtin { builtin: Builtin::ViewIndex, .. }), _) if api == Api::WebGpu => {
            Err(Diagnostic::error(span, "WebGPU has no multiview rendering").with_code(Code::Unsupported))
        }
        _ if !is_leaf(ty, io) || (api == Api::WebGpu && is_about_points(io)) => {
            left_over(span, "this input or output", "flatten-stage-io")
        }
        _ => Ok(()),
    }
}

fn no_doubles(module: &Module) -> Verdict {
    let refusal = |span| Err(Diagnostic::error(span, "WebGPU has no 64-bit floats").with_code(Code::Unsupported));
    let is_double = |ty: Type| ty.pointee().unwrap_or(ty).scalar() == Some(Scalar::F64);
    for (_, function) in module.functions.iter() {
        for inst in function.walk().map(|id| &function[id]) {
            if is_double(inst.ty) || inst.args.iter().any(|&arg| is_double(module.type_of(function, arg))) {
                return refusal(inst.span);
            }
        }
    }
    match module.globals.iter().find(|(_, global)| is_double(global.ty)) {
        Some((_, global)) => refusal(global.span),
        None => Ok(()),
    }
}
