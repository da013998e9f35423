//! Between OpenGL's conventions and WebGPU's: which way y counts, and the range of depth.

use super::edit::{Editor, edit, functions_with};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Build, Builtin, Function, FunctionId, Global, GlobalId, GlobalKind, Inst, InstId, Io, Module, Resource, Scalar,
    Space, Type, Value,
};
use crate::ops::Op;
use crate::options::{DepthRange, Origin, Stage};
use crate::source::Span;

/// The uniform that holds the size of the render target. Shadertoy has it, and other shaders are given it.
const TARGET_SIZE: &str = "iResolution";

const NEEDS_TARGET_SIZE: &str = "the output counts y the other way, so it needs the target's size in a new uniform";

/// A uniform, or a member of a uniform block.
type Uniform = (GlobalId, Option<usize>);

/// Rewrites a module for a target's conventions. Returns the uniform from which the flip reads the target's height.
pub fn convert(
    module: &mut Module,
    origin: Origin,
    range: DepthRange,
    warnings: &mut Vec<Diagnostic>,
) -> Option<GlobalId> {
    let mut target_size = None;
    if std::mem::replace(&mut module.settings.origin, origin) != origin {
        negate_vertical_derivatives(module);
        for id in entries(module, Stage::Fragment) {
            if let Some((param, member)) = used_position(module, &module.functions[id]) {
                let span = module.functions[id][param].span;
                let size = *target_size.get_or_insert_with(|| find_target_size(module, span, warnings));
                edit(module, id, |editor| match member {
                    Some(member) => flip_member(editor, param, member, size),
                    None => flip(editor, param.into(), size),
                });
            }
        }
    }
    if std::mem::replace(&mut module.settings.depth_range, range) != range {
        entries(module, Stage::Vertex).into_iter().for_each(|id| edit(module, id, |editor| remap_depth(editor, range)));
    }
    target_size.map(|(global, _)| global)
}

fn negate_vertical_derivatives(module: &mut Module) {
    let is_vertical = |op| matches!(op, Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine);
    for function in functions_with(module, |_, inst| is_vertical(inst.op)) {
        edit(module, function, |editor| {
            for id in editor.insts() {
                if is_vertical(editor.function[id].op) {
                    editor.before(id);
                    let opposite = editor.op(editor.function[id].op, &[editor.function[id].args[0]]);
                    editor.rewrite(id, Op::Neg, &[opposite]);
                }
            }
        });
    }
}

fn entries(module: &Module, stage: Stage) -> Vec<FunctionId> {
    module
        .entry_points()
        .filter(|(_, function)| function.entry.iter().any(|it| it.stage == stage))
        .map(|(id, _)| id)
        .collect()
}

pub fn is_position(io: Option<Io>) -> bool {
    matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. }))
}

fn position_member(module: &Module, ty: Type) -> Option<usize> {
    if let Type::Struct(id) = ty {
        module.types[id].members.iter().position(|member| is_position(member.io))
    } else {
        None
    }
}

/// The parts of its operand that an `extract` or `swizzle` takes.
fn taken_parts(module: &Module, inst: &Inst) -> Option<Vec<usize>> {
    match inst.op {
        Op::Swizzle(swizzle) => Some(swizzle.lanes().iter().map(|&lane| lane.into()).collect()),
        Op::Extract => module.as_index(inst.args[1]).map(|part| vec![part]),
        _ => None,
    }
}

fn users(function: &Function, value: Value) -> Vec<InstId> {
    function.walk().filter(|&id| function[id].args.contains(&value)).collect()
}

/// The parameter with the fragment's position, and its member if it is a struct, if y may be used.
fn used_position(module: &Module, function: &Function) -> Option<(InstId, Option<usize>)> {
    function.params().iter().zip(&function.entry.as_ref()?.inputs).find_map(|(&param, &io)| {
        let member = position_member(module, function[param].ty);
        let wanted = member.or(is_position(io).then_some(1))?;
        let takes_it = |id: InstId| taken_parts(module, &function[id]).is_none_or(|parts| parts.contains(&wanted));
        users(function, param.into()).into_iter().any(takes_it).then_some((param, member))
    })
}

fn find_target_size(module: &mut Module, span: Span, warnings: &mut Vec<Diagnostic>) -> Uniform {
    let name = module.symbol(TARGET_SIZE);
    let fits = |found, ty| found == name && matches!(ty, Type::Vector(Scalar::F32, _));
    let is_uniform = |(_, global): &(_, &Global)| global.ty.space() == Some(Space::Uniform);
    let found = module.globals.iter().filter(is_uniform).find_map(|(id, global)| match global.ty.pointee()? {
        Type::Struct(block) => {
            Some((id, Some(module.types[block].members.iter().position(|it| fits(it.name, it.ty))?)))
        }
        ty => fits(global.name, ty).then_some((id, None)),
    });
    found.unwrap_or_else(|| {
        let name = if module.globals.iter().any(|(_, global)| global.name == name) {
            module.symbol("targetSize")
        } else {
            name
        };
        let message = format!("{NEEDS_TARGET_SIZE}, `{}`", &module[name]);
        warnings.push(
            Diagnostic::warning(span, message)
                .with_code(crate::Code::TargetSizeAdded)
                .with_note("`--origin` says where the source counts from"),
        );
        let kind = GlobalKind::Resource(Resource { loose: true, ..Resource::default() });
        (
            module.globals.add(Global::new(
                name,
                Type::pointer(Space::Uniform, Type::Vector(Scalar::F32, 3)),
                kind,
                span,
            )),
            None,
        )
    })
}

fn flipped_y(editor: &mut Editor, position: Value, (global, member): Uniform) -> Value {
    let size = member.map_or(global.into(), |member| editor.access(global.into(), member));
    let height = editor.access(size, 1);
    let operands = [editor.load(height), editor.extract(position, 1)];
    editor.op(Op::Sub, &operands)
}

fn flipped(editor: &mut Editor, position: Value, target_size: Uniform) -> Value {
    let parts =
        [editor.extract(position, 0), flipped_y(editor, position, target_size), editor.swizzle(position, &[2, 3])];
    editor.construct(Type::Vector(Scalar::F32, 4), &parts)
}

/// A single swizzle, as in `mainImage(color, position.xy)`, is flipped where it stands.
fn flip(editor: &mut Editor, position: Value, target_size: Uniform) {
    let mut users = users(&editor.function, position);
    users.retain(|&id| taken_parts(editor.module, &editor.function[id]).is_none_or(|lanes| lanes.contains(&1)));
    if let [only] = users[..]
        && let Some(lanes) = taken_parts(editor.module, &editor.function[only])
    {
        editor.before(only);
        let lane = |&lane: &usize| {
            if lane == 1 { flipped_y(editor, position, target_size) } else { editor.extract(position, lane) }
        };
        return match lanes.iter().map(lane).collect::<Vec<_>>()[..] {
            [y] => editor.replace(only, y),
            ref parts => editor.rewrite(only, Op::Construct, parts),
        };
    }
    let whole = flipped(editor, position, target_size);
    name_and_use(editor, whole, "frag_coord", position, &users);
}

fn flip_member(editor: &mut Editor, param: InstId, member: usize, target_size: Uniform) {
    let (ty, users) = (editor.function[param].ty, users(&editor.function, param.into()));
    let count = editor.module.types.part_count(ty).unwrap_or(0);
    let mut parts: Vec<Value> = (0..count).map(|index| editor.extract(param.into(), index)).collect();
    parts[member] = flipped(editor, parts[member], target_size);
    let whole = editor.construct(ty, &parts);
    name_and_use(editor, whole, "flipped", param.into(), &users);
}

fn name_and_use(editor: &mut Editor, new: Value, name: &str, old: Value, users: &[InstId]) {
    new.inst().into_iter().for_each(|id| editor.function[id].name = Some(editor.module.symbol(name)));
    for &id in users {
        editor.function[id].args.iter_mut().filter(|arg| **arg == old).for_each(|arg| *arg = new);
    }
}

fn remap_depth(editor: &mut Editor, range: DepthRange) {
    let result = editor.function.result;
    let member = position_member(editor.module, result);
    if member.is_none() && !editor.function.entry.iter().any(|entry| is_position(entry.output)) {
        return;
    }
    let mut replaced = Vec::new();
    for id in editor.insts() {
        let (Op::Return, &[value]) = (editor.function[id].op, &editor.function[id].args[..]) else { continue };
        editor.before(id);
        editor.function[id].args[0] = match member {
            None => with_depth_in(editor, value, range),
            Some(member) => {
                let count = editor.module.types.part_count(result).unwrap_or(0);
                let mut parts: Vec<Value> = (0..count).map(|index| editor.part(value, index)).collect();
                parts[member] = with_depth_in(editor, parts[member], range);
                editor.construct(result, &parts)
            }
        };
        replaced.extend(value.inst());
    }
    editor.sweep(replaced);
}

fn with_depth_in(editor: &mut Editor, position: Value, range: DepthRange) -> Value {
    let (xy, z, w) = (editor.swizzle(position, &[0, 1]), editor.extract(position, 2), editor.extract(position, 3));
    let depth = match range {
        DepthRange::ZeroToOne => {
            let operands = [editor.op(Op::Add, &[z, w]), editor.module.number(Type::F32, 0.5)];
            editor.op(Op::Mul, &operands)
        }
        DepthRange::MinusOneToOne => {
            let two = editor.module.number(Type::F32, 2.0);
            let doubled = editor.op(Op::Mul, &[z, two]);
            editor.op(Op::Sub, &[doubled, w])
        }
    };
    let parts = [xy, depth, editor.extract(position, 3)];
    editor.construct(Type::Vector(Scalar::F32, 4), &parts)
}
