//! A GLSL block is no value, so loads and stores of a whole one go member by member.
//!
//! ```text
//! let all = light;   =>   let all = Light(light.position, light.colour);
//! ```

use super::layout::block_struct;
use super::target::Target;
use crate::ir::{Build, Inst, InstId, Module, StructId, Value};
use crate::ops::Op;
use crate::passes::legalize::shared::{edit_functions, functions_with, part, rewrite};
use crate::transform::{Context, Pass, Scope};

const REASON: &str = "a GLSL block is no value";

pub(crate) struct AccessBlocksByMember;

impl Pass for AccessBlocksByMember {
    fn name(&self) -> &'static str {
        "access-blocks-by-member"
    }

    fn help(&self) -> &'static str {
        "Loads and stores a whole buffer member by member, since a GLSL block is no value"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let (module, target) = (cx.module(), Target::of(cx.module()));
        let users = functions_with(module, |_, inst| whole_block(module, inst, target).is_some());
        edit_functions(cx, users, |cx| {
            cx.each(|cx, id| {
                if let Some(block) = whole_block(cx.module(), &cx[id], target) {
                    split(cx, id, block);
                }
            });
        });
    }
}

/// The struct of the block that an instruction loads or stores as a whole.
pub(super) fn whole_block(module: &Module, inst: &Inst, target: Target) -> Option<StructId> {
    match (inst.op, inst.args.first()) {
        (Op::Load | Op::Store, Some(&Value::Global(id))) => block_struct(module, &module.globals[id], target),
        _ => None,
    }
}

fn split(cx: &mut Context, id: InstId, block: StructId) {
    cx.remark(cx[id].span, |_| "a GLSL block is no value, so this goes member by member");
    let (args, count) = (cx[id].args.clone(), cx.module().types[block].members.len());
    let pointers: Vec<Value> = (0..count).map(|index| cx.access(args[0], index)).collect();
    if let Some(&value) = args.get(1) {
        for (index, pointer) in pointers.into_iter().enumerate() {
            let member = part(cx, value, index);
            cx.store(pointer, member);
        }
        cx.remove(id, REASON);
    } else {
        let members: Vec<Value> = pointers.into_iter().map(|pointer| cx.load(pointer)).collect();
        rewrite(cx, id, Op::Construct, &members, REASON);
    }
}
