//! From OpenGL's conventions to WebGPU's: y counts down from the top, and depth runs from 0 to 1.

use super::edit::{Editor, edit, functions_with};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Build, Builtin, FunctionId, Global, GlobalId, GlobalKind, InstId, Io, Module, Resource, Scalar, Space, Type, Value,
};
use crate::ops::Op;
use crate::options::{DepthRange, Origin, Stage};
use crate::source::Span;

/// The uniform that holds the size of the render target. Shadertoy has it, and other shaders are given it.
const TARGET_SIZE: &str = "iResolution";

/// Returns the uniform from which the flip reads the target's height, if it needs one.
pub fn convert(module: &mut Module, warnings: &mut Vec<Diagnostic>) -> Option<GlobalId> {
    let mut target_size = None;
    if std::mem::replace(&mut module.settings.origin, Origin::TopLeft) == Origin::BottomLeft {
        negate_derivatives(module);
        for id in entries(module, Stage::Fragment) {
            if let Some(position) = used_position(module, id) {
                let span = module.functions[id][position].span;
                let size = *target_size.get_or_insert_with(|| find_target_size(module, span, warnings));
                edit(module, id, |editor| flip(editor, position, size));
            }
        }
    }
    if std::mem::replace(&mut module.settings.depth_range, DepthRange::ZeroToOne) == DepthRange::MinusOneToOne {
        entries(module, Stage::Vertex).into_iter().for_each(|id| edit(module, id, remap_depth));
    }
    target_size
}

fn entries(module: &Module, stage: Stage) -> Vec<FunctionId> {
    module.entry_points().filter(|(_, function)| function.entry.iter().any(|it| it.stage == stage)).map(|(id, _)| id).collect()
}

pub fn is_position(io: Option<Io>) -> bool {
    matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. }))
}

fn negate_derivatives(module: &mut Module) {
    let is_vertical = |op| matches!(op, Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine);
    for function in functions_with(module, |_, inst| is_vertical(inst.op)) {
        edit(module, function, |editor| {
            for id in editor.insts() {
                if is_vertical(editor.function[id].op) {
                    editor.before(id);
                    let downwards = editor.op(editor.function[id].op, &[editor.function[id].args[0]]);
                    editor.rewrite(id, Op::Neg, &[downwards]);
                }
            }
        });
    }
}

/// The lanes of its operand that an `extract` or `swizzle` takes.
fn taken_lanes(module: &Module, inst: &crate::ir::Inst) -> Option<Vec<u8>> {
    match inst.op {
        Op::Swizzle(swizzle) => Some(swizzle.lanes().to_vec()),
        Op::Extract => module.as_index(inst.args[1]).map(|lane| vec![lane.min(3) as u8]),
        _ => None,
    }
}

/// The parameter with the fragment's position, if its y is used.
fn used_position(module: &Module, id: FunctionId) -> Option<InstId> {
    let function = &module.functions[id];
    let param = function.params()[function.entry.as_ref()?.inputs.iter().position(|&io| is_position(io))?];
    let mut users = function.walk().map(|id| &function[id]).filter(|inst| inst.args.contains(&param.into()));
    users.any(|inst| taken_lanes(module, inst).is_none_or(|lanes| lanes.contains(&1))).then_some(param)
}

fn find_target_size(module: &mut Module, span: Span, warnings: &mut Vec<Diagnostic>) -> GlobalId {
    let name = module.symbol(TARGET_SIZE);
    let namesake = module.globals.iter().find(|(_, global)| global.name == name && global.resource().is_some_and(|it| it.loose));
    let name = match namesake {
        Some((id, global)) if matches!(global.ty.pointee(), Some(Type::Vector(Scalar::F32, _))) => return id,
        Some(_) => module.symbol("targetSize"),
        None => name,
    };
    let message = format!("WebGPU counts y from the top, so the host has to put the target's size in a new uniform, `{}`", &module[name]);
    warnings.push(Diagnostic::warning(span, message).with_note("`--origin top-left` leaves the position as WebGPU gives it"));
    let kind = GlobalKind::Resource(Resource { loose: true, ..Resource::default() });
    module.globals.add(Global::new(name, Type::pointer(Space::Uniform, Type::Vector(Scalar::F32, 3)), kind, span))
}

fn flip(editor: &mut Editor, param: InstId, target_size: GlobalId) {
    let position = Value::from(param);
    let users: Vec<InstId> = editor.function.walk().filter(|&id| editor.function[id].args.contains(&position)).collect();
    let size = editor.access(target_size.into(), 1);
    let operands = [editor.load(size), editor.extract(position, 1)];
    let y = editor.op(Op::Sub, &operands);
    let takes_lanes = |editor: &Editor, id: InstId| taken_lanes(editor.module, &editor.function[id]);
    let whole = users.iter().any(|&id| takes_lanes(editor, id).is_none()).then(|| {
        let parts = [editor.extract(position, 0), y, editor.swizzle(position, &[2, 3])];
        editor.construct(Type::Vector(Scalar::F32, 4), &parts)
    });
    for id in users {
        editor.before(id);
        match (takes_lanes(editor, id).as_deref(), whole) {
            (Some([1]), _) => editor.replace(id, y),
            (Some(lanes), _) if lanes.contains(&1) => {
                let part = |&lane: &u8| if lane == 1 { y } else { editor.extract(position, lane.into()) };
                let parts: Vec<Value> = lanes.iter().map(part).collect();
                editor.rewrite(id, Op::Construct, &parts);
            }
            (None, Some(whole)) => editor.function[id].args.iter_mut().filter(|arg| **arg == position).for_each(|arg| *arg = whole),
            _ => {}
        }
    }
}

fn remap_depth(editor: &mut Editor) {
    let result = editor.function.result;
    let member = match result {
        Type::Struct(id) => editor.module.types[id].members.iter().position(|member| is_position(member.io)),
        _ => None,
    };
    let mut replaced = Vec::new();
    for id in editor.insts() {
        let (Op::Return, &[value]) = (editor.function[id].op, &editor.function[id].args[..]) else { continue };
        editor.before(id);
        editor.function[id].args[0] = match member {
            None => halve_depth(editor, value),
            Some(member) => {
                let count = editor.module.types.part_count(result).unwrap_or(0);
                let mut parts: Vec<Value> = (0..count).map(|index| editor.part(value, index)).collect();
                parts[member] = halve_depth(editor, parts[member]);
                editor.construct(result, &parts)
            }
        };
        replaced.extend(value.inst());
    }
    editor.sweep(replaced);
}

fn halve_depth(editor: &mut Editor, position: Value) -> Value {
    let (xy, z, w) = (editor.swizzle(position, &[0, 1]), editor.extract(position, 2), editor.extract(position, 3));
    let operands = [editor.op(Op::Add, &[z, w]), editor.module.number(Type::F32, 0.5)];
    let parts = [xy, editor.op(Op::Mul, &operands), editor.extract(position, 3)];
    editor.construct(Type::Vector(Scalar::F32, 4), &parts)
}
