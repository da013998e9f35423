//! WGSL's stage inputs and outputs are scalars and vectors, and lack some of GLSL's built-ins.
//!
//! ```text
//! layout(location = 1) in mat2 turn;        fn main(@location(1) turn_0: vec2f, @location(2) turn_1: vec2f) … {
//! void main() { … }                    =>       let turn = mat2x2(turn_0, turn_1);
//! ```

mod leaves;

use rustc_hash::FxHashMap;

use self::leaves::{assemble, drop_lone_blend_source, leaves, take_apart};
pub(super) use self::leaves::{is_about_points, is_leaf};
use super::retype::retype;
use super::shared::{edit_functions, is_position, rewrite, sweep};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Builtin, EntryPoint, InstId, Io, Member, Module, Position, Scalar, StructId, StructType, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

/// Locations in one input or output. No GPU has as many.
const MAX_LOCATIONS: u32 = 128;

const POSITION: Type = Type::Vector(Scalar::F32, 4);

const REASON: &str = "stages pass only scalars and vectors";

#[derive(Clone, Copy)]
pub(crate) struct FlattenStageIo {
    /// For messages.
    target: &'static str,
    /// Whether the target has a point size and a point coordinate.
    has_points: bool,
}

impl FlattenStageIo {
    pub(crate) const WEBGPU: Self = FlattenStageIo { target: "WebGPU", has_points: false };
    pub(crate) const HLSL: Self = FlattenStageIo { target: "Direct3D", has_points: false };
    /// For SPIR-V and MSL.
    pub(crate) const WITH_POINTS: Self = FlattenStageIo { target: "this output", has_points: true };

    fn lacks(self, io: Option<Io>) -> bool {
        !self.has_points && is_about_points(io)
    }

    fn takes(self, member: &Member) -> bool {
        is_leaf(member.ty, member.io) && !self.lacks(member.io)
    }

    fn is_own_leaf(self, whole: &Member, leaves: &[Member]) -> bool {
        matches!(leaves, [leaf] if leaf.ty == whole.ty && self.takes(leaf))
    }
}

impl Pass for FlattenStageIo {
    fn name(&self) -> &'static str {
        if self.has_points { "flatten-native-stage-io" } else { "flatten-stage-io" }
    }

    fn help(&self) -> &'static str {
        if self.has_points {
            "Splits inputs and outputs into scalars and vectors, and keeps the built-ins for points"
        } else {
            "Splits inputs and outputs into scalars and vectors, and stands in for built-ins that WGSL lacks"
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let mut flattener = Flattener { pass: *self, retyped: FxHashMap::default() };
        let shaders = cx.module().entry_points().map(|(id, _)| id).collect();
        edit_functions(cx, shaders, |cx| flattener.entry_point(cx));
        retype(cx, flattener.retyped, "its struct has other connections");
    }
}

struct Flattener {
    pass: FlattenStageIo,
    /// A struct that was flattened can be left in use inside the code, where it may no longer name locations.
    retyped: FxHashMap<StructId, Type>,
}

impl Flattener {
    fn entry_point(&mut self, cx: &mut Context) {
        let Some(mut entry) = cx.function().entry.clone() else { return };
        let (params, span) = (cx.function().params().to_vec(), cx.function().span);
        let inputs: Vec<Member> = params.iter().zip(&entry.inputs).map(|(&param, &io)| input(cx, param, io)).collect();
        let output_name = entry.output_name.unwrap_or_else(|| cx.tables().symbol("output"));
        let output = Member { io: entry.output, ..Member::new(output_name, cx.function().result) };

        let mut notices = Vec::new();
        for (&param, input) in params.iter().zip(&inputs) {
            note_splits(cx.module(), self.pass.target, input, cx[param].span.or(span), &mut notices);
        }
        note_splits(cx.module(), self.pass.target, &output, span, &mut notices);
        if let Some(error) = notices.iter().find(|notice| notice.is_error()) {
            return cx.refuse(error.clone());
        }
        notices.into_iter().for_each(|warning| cx.report(warning));

        self.inputs(cx, &mut entry, params.into_iter().zip(inputs));
        self.output(cx, &mut entry, &output);
        if cx.function().entry.as_ref() != Some(&entry) {
            *cx.edit_header().entry = Some(entry);
            cx.remark(span, |_| "its inputs and outputs are now scalars and vectors, with integers marked as flat");
        }
    }

    fn inputs(&mut self, cx: &mut Context, entry: &mut EntryPoint, inputs: impl Iterator<Item = (InstId, Member)>) {
        let body = cx.function().body();
        let start = cx[body].first().map_or(Position::End(body), Position::Before);
        // New parameters go after those that stay.
        let (mut kept, mut added) = (Vec::new(), Vec::new());
        for (param, whole) in inputs {
            let leaves = leaves(cx, &whole, entry.stage == Stage::Fragment);
            if self.pass.is_own_leaf(&whole, &leaves) {
                kept.push(leaves[0].io);
                continue;
            }
            if self.keeps_struct(cx, &whole, &leaves) {
                kept.push(None);
                continue;
            }
            cx.focus(param);
            cx.at(start);
            let mut values = Vec::new();
            for leaf in &leaves {
                if self.pass.lacks(leaf.io) {
                    let message = format!(
                        "{}'s points are one pixel wide, so the point coordinate is always (0.5, 0.5)",
                        self.pass.target
                    );
                    cx.report(Diagnostic::warning(cx[param].span, message).with_code(Code::Dropped));
                    cx.declare(InterfaceChange::FixedInput(Builtin::PointCoord, 0.5));
                    values.push(cx.tables().number(leaf.ty, 0.5));
                } else {
                    let new = cx.add_param(body, leaf.ty);
                    cx.set_name(new, Some(leaf.name));
                    added.push(leaf.io);
                    values.push(new.into());
                }
            }
            let value = assemble(cx, whole.ty, whole.io, &mut values.into_iter());
            cx.replace(param, value, REASON);
            self.disconnect(cx, whole.ty);
        }
        entry.inputs = [kept, added].concat();
    }

    fn output(&mut self, cx: &mut Context, entry: &mut EntryPoint, whole: &Member) {
        let (span, is_vertex) = (cx.function().span, entry.stage == Stage::Vertex);
        let mut leaves = leaves(cx, whole, is_vertex);
        drop_lone_blend_source(&mut leaves);
        let lacks_position = is_vertex && !leaves.iter().any(|leaf| is_position(leaf.io));
        if lacks_position {
            let message =
                format!("this vertex shader gives no position, and {} needs one: it is zero", self.pass.target);
            cx.report(Diagnostic::warning(span, message).with_code(Code::InterfaceChanged));
        } else if self.pass.is_own_leaf(whole, &leaves) {
            entry.output = leaves[0].io;
            return;
        } else if leaves.is_empty() || self.keeps_struct(cx, whole, &leaves) {
            return;
        }
        if leaves.iter().any(|leaf| self.pass.lacks(leaf.io)) {
            cx.report(
                Diagnostic::warning(span, format!("{} has no point size: points are one pixel wide", self.pass.target))
                    .with_code(Code::Dropped),
            );
            cx.declare(InterfaceChange::DroppedOutput(Builtin::PointSize));
        }
        let mut members: Vec<Member> = leaves.iter().filter(|leaf| !self.pass.lacks(leaf.io)).cloned().collect();
        if lacks_position {
            let position = Member::new(cx.tables().symbol("position"), POSITION);
            members.push(Member { io: Some(Io::builtin(Builtin::Position)), ..position });
        }
        let (name, comment) = match whole.ty {
            Type::Struct(id) if whole.io.is_none() => (cx.module().types[id].name, cx.module().types[id].comment),
            _ => (cx.tables().symbol(if is_vertex { "VertexOutput" } else { "FragmentOutput" }), None),
        };
        let result = cx.tables().structure(StructType { name, members, size: None, comment });
        *cx.edit_header().result = result;
        (entry.output, entry.output_name) = (None, None);
        flatten_returns(cx, self.pass, whole.io, &leaves, lacks_position);
        self.disconnect(cx, whole.ty);
    }

    /// Whether a struct's members are its leaves. Only how they are interpolated may then have to change.
    fn keeps_struct(&mut self, cx: &mut Context, whole: &Member, leaves: &[Member]) -> bool {
        let (Type::Struct(id), None) = (whole.ty, whole.io) else { return false };
        let mut definition = cx.module().types[id].clone();
        if !definition.members.iter().all(|member| self.pass.takes(member)) {
            return false;
        }
        for (member, leaf) in definition.members.iter_mut().zip(leaves) {
            member.io = leaf.io;
        }
        if definition != cx.module().types[id] {
            self.retyped.insert(id, cx.tables().structure(definition));
        }
        true
    }

    /// Makes plain data of a struct whose connections WGSL would refuse.
    fn disconnect(&mut self, cx: &mut Context, ty: Type) {
        let Type::Struct(id) = ty else { return };
        let mut definition = cx.module().types[id].clone();
        if definition.members.iter().all(|member| member.io.is_none() || self.pass.takes(member)) {
            return;
        }
        let name = format!("{}Values", &cx.module()[definition.name]);
        definition.name = cx.tables().symbol(&name);
        definition.members.iter_mut().for_each(|member| member.io = None);
        self.retyped.insert(id, cx.tables().structure(definition));
    }
}

fn input(cx: &mut Context, param: InstId, io: Option<Io>) -> Member {
    let name = cx[param].name.unwrap_or_else(|| cx.tables().symbol("input"));
    Member { io, ..Member::new(name, cx[param].ty) }
}

/// Adds a warning for each value that is to be split over locations, or an error if it needs too many.
fn note_splits(module: &Module, target: &str, whole: &Member, span: Span, notices: &mut Vec<Diagnostic>) {
    match (whole.io, whole.ty) {
        (Some(Io::Location(first)), ty) if !is_leaf(ty, whole.io) => {
            let (name, count) = (&module[whole.name], module.types.locations(ty));
            if count > MAX_LOCATIONS {
                let message = format!("`{name}` takes more than {MAX_LOCATIONS} locations");
                return notices.push(Diagnostic::error(span, message).with_code(Code::Limit));
            }
            let locations = format!("locations {} to {}", first.location, first.location.saturating_add(count - 1));
            let message = format!("{target} passes only scalars and vectors, so `{name}` is split over {locations}");
            notices.push(Diagnostic::warning(span, message).with_code(Code::InterfaceChanged));
        }
        (None, Type::Struct(id)) => {
            for member in &module.types[id].members {
                note_splits(module, target, member, span, notices);
            }
        }
        _ => {}
    }
}

/// Has each `return` give the function's new result, which has a member for each leaf that is not missing.
fn flatten_returns(cx: &mut Context, pass: FlattenStageIo, io: Option<Io>, leaves: &[Member], adds_position: bool) {
    let mut replaced = Vec::new();
    cx.each_where(
        |inst| inst.op == Op::Return,
        |cx, id| {
            let mut values = Vec::new();
            if let Some(&returned) = cx[id].args.first() {
                take_apart(cx, returned, io, &mut values);
                replaced.extend(values.iter().chain([&returned]).filter_map(|value| value.inst()));
            }
            let kept = values.into_iter().zip(leaves).filter(|(_, leaf)| !pass.lacks(leaf.io));
            let mut parts: Vec<Value> = kept.map(|(value, _)| value).collect();
            if adds_position {
                parts.push(cx.tables().zero(POSITION));
            }
            let result = cx.construct(cx.function().result, &parts);
            rewrite(cx, id, Op::Return, &[result], REASON);
        },
    );
    sweep(cx, replaced);
}
