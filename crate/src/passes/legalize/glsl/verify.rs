//! Checks that the GLSL printer has only to spell a module.

use super::super::verify::left_over;
use super::access_blocks_by_member::whole_block;
use super::target::Target;
use super::{FLIP_Y, REMAP_DEPTH, layout, polyfill, ports};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Module};
use crate::ops::Op;
use crate::source::Span;

pub(crate) fn verify(module: &Module) -> Result<(), Diagnostic> {
    let target = Target::of(module);
    if let Some((_, second)) = module.entry_points().nth(1) {
        return left_over(second.span, "a second entry point", "keep-one-entry");
    }
    if let Some((_, entry)) = module.entry_points().next()
        && ports::find(module).is_none()
    {
        return left_over(entry.span, "an entry point with parameters or a result", "stage-variables");
    }
    if module.settings.origin != (FLIP_Y.origin)(module) {
        return left_over(Span::NONE, "a y that counts from the other edge", FLIP_Y.name);
    }
    if module.settings.depth_range != (REMAP_DEPTH.range)(module) {
        return left_over(Span::NONE, "the other range of depth", REMAP_DEPTH.name);
    }
    for (_, global) in module.globals.iter() {
        if layout::is_block(module, global, target) && layout::layout_of(module, global).is_none() {
            let message = "GLSL cannot state the offsets, sizes or matrix orders inside this buffer's inner structs";
            return Err(Diagnostic::error(global.span, message).with_code(Code::Unsupported));
        }
    }
    module.functions.iter().try_for_each(|(_, function)| code(module, function, target))
}

fn code(module: &Module, function: &Function, target: Target) -> Result<(), Diagnostic> {
    for inst in function.walk().map(|id| &function[id]) {
        if matches!(inst.op, Op::Fragment(id) if module.fragments[id].glsl.is_none()) {
            return left_over(inst.span, "a fragment", "outline-helpers");
        }
        if polyfill::is_lacking(module, function, inst) {
            return left_over(inst.span, &format!("this `{}`", inst.op.name(module)), "polyfill-in-place");
        }
        if whole_block(module, inst, target).is_some() {
            return left_over(inst.span, "an access to a whole block", "access-blocks-by-member");
        }
    }
    Ok(())
}
