//! OpenGL and Vulkan draw a colour with fewer components than its target has. WebGPU and Metal refuse the pipeline,
//! but take a colour with more. So a narrow one gets all four: green and blue are 0, and alpha is 1.
//!
//! ```text
//! fn main() -> @location(0) vec3f {        fn main() -> @location(0) vec4f {
//!     return color;                   =>       return vec4(color, 1.0);
//! }                                        }
//! ```
//!
//! One or two integers are data for a target of that width, and stay. So does all that a WGSL source gives.

use super::shared::{edit_functions, entries, part, sweep};
use crate::ir::{Build, Io, Module, Type, Value};
use crate::ops::Op;
use crate::options::Stage;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct WidenColors;

impl Pass for WidenColors {
    fn name(&self) -> &'static str {
        "widen-colors"
    }

    fn help(&self) -> &'static str {
        "Gives a colour output four components, so that it draws to an RGBA target"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        if cx.module().settings.lenient.edge_cases {
            let shaders = entries(cx.module(), Stage::Fragment);
            edit_functions(cx, shaders, widen_output);
        }
    }
}

/// The type that an output should have.
fn widened(ty: Type, io: Option<Io>) -> Type {
    match (io, ty.scalar(), ty.width()) {
        (Some(Io::Location(_)), Some(scalar), Some(width)) if scalar.is_float() || width == 3 => {
            Type::Vector(scalar, 4)
        }
        _ => ty,
    }
}

fn has_narrow_member(module: &Module, ty: Type) -> bool {
    matches!(ty, Type::Struct(id) if module.types[id].members.iter().any(|it| widened(it.ty, it.io) != it.ty))
}

fn widen_output(cx: &mut Context) {
    let narrow = cx.function().result;
    let io = cx.function().entry.as_ref().and_then(|entry| entry.output);
    let wide = match narrow {
        Type::Struct(id) if io.is_none() && has_narrow_member(cx.module(), narrow) => {
            let mut definition = cx.module().types[id].clone();
            for member in &mut definition.members {
                member.ty = widened(member.ty, member.io);
            }
            cx.tables().structure(definition)
        }
        _ => widened(narrow, io),
    };
    if wide == narrow {
        return;
    }
    *cx.edit_header().result = wide;
    cx.remark(cx.function().span, |_| "the colour is given four components, as an RGBA target needs");
    let mut replaced = Vec::new();
    cx.each_where(
        |inst| inst.op == Op::Return,
        |cx, id| {
            let returned = cx.arg(id, 0);
            let value = widen(cx, returned, wide);
            cx.edit(id, "the colour has four components").args[0] = value;
            replaced.extend(returned.inst());
        },
    );
    sweep(cx, replaced);
}

fn widen(cx: &mut Context, value: Value, wide: Type) -> Value {
    let narrow = cx.type_of(value);
    if narrow == wide {
        return value;
    }
    let mut parts = Vec::new();
    if let (Some(scalar), Some(width)) = (narrow.scalar(), narrow.width()) {
        match (value, cx.definition(value)) {
            (_, Some(inst)) if inst.op == Op::Construct && !inst.args.is_empty() => parts.extend(&inst.args),
            (Value::Const(id), _) => {
                for bits in cx.module().constants[id].lanes.clone() {
                    parts.push(cx.tables().constant(Type::Scalar(scalar), &[bits]));
                }
            }
            _ => parts.push(value),
        }
        for lane in width..4 {
            parts.push(cx.tables().number(Type::Scalar(scalar), if lane == 3 { 1.0 } else { 0.0 }));
        }
    } else {
        for index in 0..cx.module().types.part_count(wide).unwrap_or(0) {
            let member = part(cx, value, index);
            let ty = cx.module().types.part(wide, index).unwrap_or_default();
            parts.push(widen(cx, member, ty));
        }
    }
    cx.construct(wide, &parts)
}
