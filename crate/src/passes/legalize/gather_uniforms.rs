//! GLSL's loose uniforms become the members of one std140 block.
//!
//! ```text
//! uniform float time;          struct Uniforms { time: f32, tint: vec3f }
//! uniform vec3 tint;      =>   var<uniform> uniforms: Uniforms;
//! … tint * time …              … uniforms.tint * uniforms.time …
//! ```

use rustc_hash::FxHashMap;

use super::shared::{edit_functions, functions_with};
use crate::ir::{
    Build, Const, Global, GlobalId, GlobalKind, Item, Layout, Member, Resource, Space, StructType, Type, Value,
};
use crate::passes::shared::remarks::count;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

pub(crate) const LOOSE_STRUCT: &str = "Uniforms";
const LOOSE_BLOCK: &str = "uniforms";

const REASON: &str = "the uniform is a member of a block";

pub(crate) struct GatherUniforms;

impl Pass for GatherUniforms {
    fn name(&self) -> &'static str {
        "gather-uniforms"
    }

    fn help(&self) -> &'static str {
        "Puts GLSL's loose uniforms into one block"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let globals = cx.module().globals.iter();
        let loose: Vec<GlobalId> = globals.filter(|(_, global)| is_loose(global)).map(|(id, _)| id).collect();
        // The block takes the place of the first, and so is printed where the source declared its uniforms.
        let Some((&block, others)) = loose.split_first() else { return };
        let members = loose.iter().map(|&id| member_for(cx, id)).collect();
        let definition = StructType { name: cx.tables().symbol(LOOSE_STRUCT), members, size: None, comment: None };
        let ty = Type::pointer(Space::Uniform, cx.tables().structure(definition));
        let first = &cx.module().globals[block];
        let (span, binding) = (first.span, first.resource().and_then(|resource| resource.binding));
        let kind = GlobalKind::Resource(Resource { binding, layout: Layout::Std140, ..Resource::default() });
        *cx.edit_global(block) = Global::new(cx.tables().symbol(LOOSE_BLOCK), ty, kind, span);
        access_members(cx, block, &loose);
        for (member, &uniform) in loose.iter().enumerate() {
            cx.declare(InterfaceChange::Gathered { uniform, block, member });
        }
        for &id in others {
            cx.replace_static_use(id, &[block]);
            cx.remove_item(Item::Global(id), REASON);
        }
        cx.remark(span, |_| format!("the block `{LOOSE_BLOCK}` holds {}", count(loose.len(), "loose uniform")));
    }
}

pub(super) fn is_loose(global: &Global) -> bool {
    global.ty.space() == Some(Space::Uniform) && global.resource().is_some_and(|resource| resource.loose)
}

fn member_for(cx: &mut Context, id: GlobalId) -> Member {
    let global = cx.module().globals[id].clone();
    let default = global.init.as_ref().and_then(|init| init.evaluate(cx.tables()));
    Member {
        comment: global.comment,
        default: default.filter(|&constant| is_plain_numbers(cx, constant)),
        is_target_size: global.resource().is_some_and(|resource| resource.is_target_size),
        ..Member::new(global.name, global.ty.pointee().unwrap_or_default())
    }
}

/// Whether JSON can hold a constant as a list of numbers.
fn is_plain_numbers(cx: &Context, constant: Const) -> bool {
    cx.module().numbers(constant).is_some_and(|numbers| numbers.iter().all(|number| number.is_finite()))
}

fn access_members(cx: &mut Context, block: GlobalId, loose: &[GlobalId]) {
    let members: FxHashMap<Value, usize> = loose.iter().enumerate().map(|(member, &id)| (id.into(), member)).collect();
    let uses_one = |args: &[Value]| args.iter().any(|arg| matches!(arg, Value::Global(_)) && members.contains_key(arg));
    let users = functions_with(cx.module(), |_, inst| uses_one(&inst.args));
    edit_functions(cx, users, |cx| {
        cx.each_where(
            |inst| uses_one(&inst.args),
            |cx, id| {
                for position in 0..cx[id].args.len() {
                    if let Some(&member) = members.get(&cx[id].args[position]) {
                        let pointer = cx.access(block.into(), member);
                        cx.edit(id, REASON).args[position] = pointer;
                    }
                }
            },
        );
    });
}
