//! Moves a vertex's depth between OpenGL's clip range, -w to w, and the 0 to w of every other API.
//!
//! ```text
//! return out;   =>   out.position.z = (out.position.z + out.position.w) * 0.5;
//!                    return out;
//! ```

use super::shared::{edit_functions, entries, is_position, part, position_member, set_name, sweep};
use crate::ir::{Build, InstId, Module, Position, Scalar, Space, Type, Value};
use crate::ops::Op;
use crate::options::{DepthRange, Stage};
use crate::transform::{Context, Pass, Scope};

const REASON: &str = "the target clips depth to another range";

pub(crate) struct RemapDepth {
    pub name: &'static str,
    pub help: &'static str,
    /// What the target clips to.
    pub range: fn(&Module) -> DepthRange,
}

impl RemapDepth {
    pub(crate) const TO_ZERO_TO_ONE: RemapDepth = RemapDepth {
        name: "remap-depth",
        help: "Moves a vertex's depth from OpenGL's range to that of WebGPU and Vulkan",
        range: |_| DepthRange::ZeroToOne,
    };
}

impl Pass for RemapDepth {
    fn name(&self) -> &'static str {
        self.name
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    /// The sum of z and w is rounded.
    fn is_exact(&self) -> bool {
        false
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let range = (self.range)(cx.module());
        if cx.module().settings.depth_range == range {
            return;
        }
        cx.edit_settings().depth_range = range;
        let shaders = entries(cx.module(), Stage::Vertex);
        edit_functions(cx, shaders, |cx| remap_returns(cx, range));
    }
}

fn remap_returns(cx: &mut Context, range: DepthRange) {
    let function = cx.function();
    let member = position_member(cx.module(), function.result);
    if member.is_none() && !function.entry.as_ref().is_some_and(|entry| is_position(entry.output)) {
        return;
    }
    let mut replaced = Vec::new();
    cx.each_where(
        |inst| inst.op == Op::Return,
        |cx, id| {
            cx.remark(cx[id].span, |_| match range {
                DepthRange::ZeroToOne => "the position's z becomes (z + w) / 2",
                DepthRange::MinusOneToOne => "the position's z becomes 2z - w",
            });
            if let Some(load) = load_of_variable(cx, id) {
                cx.at(Position::Before(load));
                return remap_in_memory(cx, cx.arg(load, 0), member, range);
            }
            let returned = cx.arg(id, 0);
            let remapped = remap_value(cx, returned, member, range);
            cx.edit(id, REASON).args[0] = remapped;
            replaced.extend(returned.inst());
        },
    );
    sweep(cx, replaced);
}

/// The load that a `return` directly follows and returns, if nothing else can see the variable afterwards.
fn load_of_variable(cx: &Context, exit: InstId) -> Option<InstId> {
    let load = cx[exit].previous()?;
    if cx[load].op != Op::Load || cx.arg(exit, 0) != load.into() {
        return None;
    }
    let space = cx.type_of(cx.arg(load, 0)).space();
    matches!(space, Some(Space::Function | Space::Private)).then_some(load)
}

fn remap_in_memory(cx: &mut Context, output: Value, member: Option<usize>, range: DepthRange) {
    let lane = |cx: &mut Context, index: usize| {
        let position = member.map_or(output, |member| cx.access(output, member));
        cx.access(position, index)
    };
    let [z, w] = [2, 3].map(|index| {
        let pointer = lane(cx, index);
        cx.load(pointer)
    });
    let depth = remapped_depth(cx, z, w, range);
    let pointer = lane(cx, 2);
    cx.store(pointer, depth);
}

fn remap_value(cx: &mut Context, output: Value, member: Option<usize>, range: DepthRange) -> Value {
    let Some(member) = member else { return remap_position(cx, output, range) };
    let ty = cx.type_of(output);
    if cx.definition(output).is_some_and(|inst| inst.op == Op::Construct) {
        // This takes the place of the construction that is there.
        let count = cx.module().types.part_count(ty).unwrap_or(0);
        let mut parts: Vec<Value> = (0..count).map(|index| part(cx, output, index)).collect();
        parts[member] = remap_position(cx, parts[member], range);
        return cx.construct(ty, &parts);
    }
    let variable = cx.var(ty, Some(output)).into();
    set_name(cx, variable, "output");
    remap_in_memory(cx, variable, Some(member), range);
    cx.load(variable)
}

fn remap_position(cx: &mut Context, position: Value, range: DepthRange) -> Value {
    let xy = cx.swizzle(position, &[0, 1]);
    let z = cx.extract(position, 2);
    let w = cx.extract(position, 3);
    let parts = [xy, remapped_depth(cx, z, w, range), cx.extract(position, 3)];
    cx.construct(Type::Vector(Scalar::F32, 4), &parts)
}

fn remapped_depth(cx: &mut Context, z: Value, w: Value, range: DepthRange) -> Value {
    match range {
        DepthRange::ZeroToOne => {
            let sum = cx.op(Op::Add, &[z, w]);
            let half = cx.tables().number(Type::F32, 0.5);
            cx.op(Op::Mul, &[sum, half])
        }
        DepthRange::MinusOneToOne => {
            let two = cx.tables().number(Type::F32, 2.0);
            let doubled = cx.op(Op::Mul, &[z, two]);
            cx.op(Op::Sub, &[doubled, w])
        }
    }
}
