//! Telling the user when a shader's role was a guess that matters.

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Function, Module, Value};
use crate::ops::{self, Op, Role};
use crate::options::Origin;

/// How many instructions may lie between the pixel's position and a coordinate that is still the pixel's own.
const MAX_DISTANCE: usize = 4;

/// A warning, if a shader that was taken to draw to the screen fetches a texture at its own pixel, as buffers do.
pub(super) fn assumption(module: &Module) -> Option<Diagnostic> {
    let is_main = |function: &Function| matches!(&module[function.name], "mainImage" | "main_body" | "fs_main_body");
    let (_, function) = module.functions.iter().find(|(_, function)| is_main(function))?;
    let reads_own_pixel = |id: &crate::ir::InstId| {
        let inst = &function[*id];
        if !inst.op.is_texture_load() && inst.op != Op::TextureSample {
            return false;
        }
        let types: Vec<_> = inst.args.iter().map(|&arg| module.type_of(function, arg)).collect();
        let roles = ops::texture_roles(inst.op, &types).unwrap_or_default();
        let coordinate = roles.iter().zip(&inst.args).find(|(role, _)| **role == Role::Coordinate);
        coordinate.is_some_and(|(_, &value)| is_own_pixel(module, function, value, MAX_DISTANCE))
    };
    let read = function.walk().find(reads_own_pixel).filter(|_| module.settings.origin == Origin::BottomLeft)?;
    let message = "this reads a texture at its own pixel, and is taken to draw to the screen";
    let note =
        "if it draws to a texture, as a buffer does, say so with `--role buffer`; `--role image` confirms the screen";
    Some(Diagnostic::warning(function[read].span, message).with_code(Code::InterfaceChanged).with_note(note))
}

fn is_own_pixel(module: &Module, function: &Function, value: Value, distance: usize) -> bool {
    let inst = match value {
        Value::Inst(id) => &function[id],
        Value::Global(id) => return &module[module.globals[id].name] == "frag_coord",
        Value::Const(_) => return false,
    };
    match inst.op {
        Op::Param => function.params().get(1).is_some_and(|&pixel| value == pixel.into()),
        Op::Let | Op::Convert | Op::Swizzle(_) | Op::Load | Op::Div if distance > 0 => {
            is_own_pixel(module, function, inst.args[0], distance - 1)
        }
        _ => false,
    }
}
