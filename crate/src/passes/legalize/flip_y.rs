//! Keeps the picture upright in a target that counts a fragment's y from the other edge.
//!
//! ```text
//! let uv = position.xy;            let uv = vec2(position.x, iResolution.y - position.y);
//! let slope = dpdy(h);        =>   let slope = -dpdy(h);
//! ```
//!
//! `dpdx` and `fwidth` stay. A GPU may take a coarse derivative from either row of a 2x2 block, flipped or not.
//!
//! What is drawn to a texture has to keep the numbers of its rows. There fragments stay, and vertices are mirrored.

use super::shared::{edit_functions, entries, functions_with, position_member, rewrite, set_name};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Function, Global, GlobalId, GlobalKind, Inst, InstId, Item, Module, Resource, Scalar, Space, Type, Value,
};
use crate::ops::Op;
use crate::options::{Origin, Stage};
use crate::source::Span;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

/// The uniform that holds the size of the render target. Shadertoy has it, and other shaders are given it.
const TARGET_SIZE: &str = "iResolution";

const REASON: &str = "the target counts y from the other edge";

pub(crate) struct FlipY {
    pub name: &'static str,
    pub help: &'static str,
    /// Where the target counts from.
    pub origin: fn(&Module) -> Origin,
}

impl FlipY {
    pub(crate) const TO_TOP_LEFT: FlipY = FlipY {
        name: "flip-y",
        help: "Keeps OpenGL's picture upright where a fragment's y counts from the top",
        origin: |_| Origin::TopLeft,
    };
}

impl Pass for FlipY {
    fn name(&self) -> &'static str {
        self.name
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let (from, to) = (cx.module().settings.origin, (self.origin)(cx.module()));
        if from == to {
            return;
        }
        let settings = cx.edit_settings();
        settings.source_origin.get_or_insert(from);
        settings.origin = to;
        if settings.draws_to_texture {
            return mirror_vertices(cx);
        }
        negate_vertical_derivatives(cx);
        let mut target_size = None;
        for id in cx.module().entry_points().map(|(id, _)| id).collect::<Vec<_>>() {
            let function = &cx.module().functions[id];
            let position = cx.module().position_with_used_y(function);
            // The uniform is part of the host's layout, so it stays when the code that read y is gone.
            if position.is_none() && !function.entry.iter().any(|entry| entry.static_use.needs_target_size) {
                continue;
            }
            let span = position.map_or(function.span, |(param, _)| function[param].span);
            let size =
                *target_size.get_or_insert_with(|| find_target_size(cx).unwrap_or_else(|| add_target_size(cx, span)));
            cx.open(Item::Function(id), |cx| {
                if let Some(entry) = cx.edit_header().entry.as_mut().filter(|entry| entry.stage == Stage::Fragment) {
                    entry.static_use.globals.insert(size.global);
                }
                let Some((param, member)) = position else { return };
                cx.focus(param);
                cx.remark(span, |_| "the position's y is subtracted from the target's height");
                match member {
                    Some(member) => flip_member(cx, param, member, size),
                    None => flip(cx, param.into(), size),
                }
            });
        }
        let Some(TargetSize { global, member }) = target_size else { return };
        cx.declare(InterfaceChange::TargetSize { uniform: global, member });
        if member.is_none()
            && let GlobalKind::Resource(resource) = &mut cx.edit_global(global).kind
        {
            resource.is_target_size = true;
        }
    }
}

fn mirror_vertices(cx: &mut Context) {
    let shaders = entries(cx.module(), Stage::Vertex);
    for &id in &shaders {
        let message =
            "y is mirrored to keep the texture's rows, so the host has to take the other winding as the front";
        cx.report(Diagnostic::warning(cx.module().functions[id].span, message).with_code(Code::InterfaceChanged));
    }
    edit_functions(cx, shaders, |cx| {
        let member = position_member(cx.module(), cx.function().result);
        cx.each_where(
            |inst| inst.op == Op::Return && !inst.args.is_empty(),
            |cx, id| {
                cx.remark(cx[id].span, |_| "the position's y is negated");
                let returned = cx.arg(id, 0);
                let output: Value = cx.var(cx.type_of(returned), Some(returned)).into();
                set_name(cx, output, "mirrored");
                let y = |cx: &mut Context| {
                    let position = member.map_or(output, |member| cx.access(output, member));
                    cx.access(position, 1)
                };
                let pointer = y(cx);
                let upright = cx.load(pointer);
                let mirrored = cx.op(Op::Neg, &[upright]);
                let pointer = y(cx);
                cx.store(pointer, mirrored);
                let whole = cx.load(output);
                cx.edit(id, REASON).args[0] = whole;
            },
        );
    });
}

fn negate_vertical_derivatives(cx: &mut Context) {
    let is_vertical = |inst: &Inst| matches!(inst.op, Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine);
    let functions = functions_with(cx.module(), |_, inst| is_vertical(inst));
    edit_functions(cx, functions, |cx| {
        cx.each_where(is_vertical, |cx, id| {
            let opposite = cx.op(cx[id].op, &[cx.arg(id, 0)]);
            rewrite(cx, id, Op::Neg, &[opposite], REASON);
            cx.remark(cx[id].span, |_| "negated: y now grows the other way");
        });
    });
}

/// The parts of its operand that an `extract` or `swizzle` takes.
fn taken_parts(module: &Module, inst: &Inst) -> Option<Vec<usize>> {
    match inst.op {
        Op::Swizzle(swizzle) => Some(swizzle.lanes().iter().map(|&lane| lane.into()).collect()),
        Op::Extract => module.as_index(inst.args[1]).map(|part| vec![part]),
        _ => None,
    }
}

/// The instructions that may read one part of a composite.
fn readers(module: &Module, function: &Function, composite: Value, part: usize) -> Vec<InstId> {
    let reads_it = |inst: &Inst| {
        inst.args.contains(&composite) && taken_parts(module, inst).is_none_or(|parts| parts.contains(&part))
    };
    function.walk().filter(|&id| reads_it(&function[id])).collect()
}

/// A uniform, or a member of a uniform block.
#[derive(Clone, Copy)]
struct TargetSize {
    global: GlobalId,
    member: Option<usize>,
}

fn find_target_size(cx: &Context) -> Option<TargetSize> {
    let module = cx.module();
    let fits = |name, ty, is_marked: bool| {
        matches!(ty, Type::Vector(Scalar::F32, _)) && (is_marked || &module[name] == TARGET_SIZE)
    };
    for (id, global) in module.globals.iter() {
        let (Some(Space::Uniform), Some(ty)) = (global.ty.space(), global.ty.pointee()) else { continue };
        if fits(global.name, ty, global.resource().is_some_and(|resource| resource.is_target_size)) {
            return Some(TargetSize { global: id, member: None });
        }
        if let Type::Struct(block) = ty
            && let Some(member) =
                module.types[block].members.iter().position(|it| fits(it.name, it.ty, it.is_target_size))
        {
            return Some(TargetSize { global: id, member: Some(member) });
        }
    }
    None
}

fn add_target_size(cx: &mut Context, span: Span) -> TargetSize {
    let module = cx.module();
    let is_taken = module.globals.iter().any(|(_, global)| &module[global.name] == TARGET_SIZE);
    let name = if is_taken { "targetSize" } else { TARGET_SIZE };
    let message =
        format!("the output counts y the other way, so it needs the target's size in a new uniform, `{name}`");
    let warning = Diagnostic::warning(span, message).with_code(Code::TargetSizeAdded);
    cx.report(warning.with_note("`--origin` says where the source counts from"));
    let ty = Type::pointer(Space::Uniform, Type::Vector(Scalar::F32, 3));
    let kind = GlobalKind::Resource(Resource { loose: true, ..Resource::default() });
    let global = Global::new(cx.tables().symbol(name), ty, kind, span);
    TargetSize { global: cx.add_global(global), member: None }
}

fn flipped_y(cx: &mut Context, position: Value, target_size: TargetSize) -> Value {
    let size = match target_size.member {
        Some(member) => cx.access(target_size.global.into(), member),
        None => target_size.global.into(),
    };
    let pointer = cx.access(size, 1);
    let height = cx.load(pointer);
    let y = cx.extract(position, 1);
    cx.op(Op::Sub, &[height, y])
}

fn flipped(cx: &mut Context, position: Value, target_size: TargetSize) -> Value {
    let parts = [cx.extract(position, 0), flipped_y(cx, position, target_size), cx.swizzle(position, &[2, 3])];
    cx.construct(Type::Vector(Scalar::F32, 4), &parts)
}

/// A single swizzle, as in `mainImage(color, position.xy)`, is flipped where it stands.
fn flip(cx: &mut Context, position: Value, target_size: TargetSize) {
    let readers = readers(cx.module(), cx.function(), position, 1);
    if let [only] = readers[..]
        && let Some(lanes) = taken_parts(cx.module(), &cx[only])
    {
        cx.focus(only);
        let mut parts = Vec::new();
        for lane in lanes {
            parts.push(if lane == 1 { flipped_y(cx, position, target_size) } else { cx.extract(position, lane) });
        }
        match parts[..] {
            [y] => cx.replace(only, y, REASON),
            _ => rewrite(cx, only, Op::Construct, &parts, REASON),
        }
        return;
    }
    let whole = flipped(cx, position, target_size);
    set_name(cx, whole, "frag_coord");
    redirect(cx, &readers, position, whole);
}

fn flip_member(cx: &mut Context, param: InstId, member: usize, target_size: TargetSize) {
    let ty = cx[param].ty;
    let readers = readers(cx.module(), cx.function(), param.into(), member);
    let count = cx.module().types.part_count(ty).unwrap_or(0);
    let mut parts: Vec<Value> = (0..count).map(|index| cx.extract(param.into(), index)).collect();
    parts[member] = flipped(cx, parts[member], target_size);
    let whole = cx.construct(ty, &parts);
    set_name(cx, whole, "flipped");
    redirect(cx, &readers, param.into(), whole);
}

fn redirect(cx: &mut Context, readers: &[InstId], old: Value, new: Value) {
    for &id in readers {
        for arg in cx.edit(id, REASON).args.iter_mut().filter(|arg| **arg == old) {
            *arg = new;
        }
    }
}
