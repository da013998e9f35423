//! GLSL's loose uniforms become the members of one std140 block.

use rustc_hash::FxHashMap;

use super::LooseBlock;
use super::edit::{edit, functions_with};
use crate::ir::{
    Build, Const, Global, GlobalId, GlobalKind, Layout, Member, Module, Resource, Space, StructType, Type, Value,
};

pub const LOOSE_STRUCT: &str = "Uniforms";
const LOOSE_BLOCK: &str = "uniforms";

pub fn gather(module: &mut Module, target_size: Option<GlobalId>) -> Option<LooseBlock> {
    let is_loose =
        |global: &Global| global.ty.space().is_some() && global.resource().is_some_and(|resource| resource.loose);
    let loose: Vec<_> =
        module.globals.iter().filter(|(_, global)| is_loose(global)).map(|(id, global)| (id, global.clone())).collect();
    let (block, span) = loose.first().map(|(id, global)| (*id, global.span))?;
    let members = loose.iter().map(|(_, global)| Member {
        comment: global.comment,
        ..Member::new(global.name, global.ty.pointee().unwrap_or_default())
    });
    let definition =
        StructType { name: module.symbol(LOOSE_STRUCT), members: members.collect(), size: None, comment: None };
    let ty = Type::pointer(Space::Uniform, module.types.structure(definition));
    let kind = GlobalKind::Resource(Resource { layout: Layout::Std140, loose: true, ..Resource::default() });
    loose.iter().for_each(|(id, _)| module.globals.remove(*id));
    // It takes the place of the first, and so is printed where the source declared its uniforms.
    let global = Global::new(module.symbol(LOOSE_BLOCK), ty, kind, span);
    module.globals.set(block, Some(global.into()));

    let positions: FxHashMap<Value, usize> =
        loose.iter().enumerate().map(|(position, (id, _))| ((*id).into(), position)).collect();
    for function in functions_with(module, |_, inst| inst.args.iter().any(|arg| positions.contains_key(arg))) {
        edit(module, function, |editor| {
            for id in editor.insts() {
                for operand in 0..editor.function[id].args.len() {
                    if let Some(&position) = positions.get(&editor.function[id].args[operand]) {
                        editor.before(id);
                        editor.function[id].args[operand] = editor.access(block.into(), position);
                    }
                }
            }
        });
    }
    let default =
        |(position, (_, global)): (usize, &(_, Global))| Some((position, global.init.as_ref()?.evaluate(module)?));
    let defaults = loose.iter().enumerate().filter_map(default).collect();
    Some(LooseBlock {
        global: block,
        defaults,
        target_size: target_size.and_then(|id| positions.get(&id.into()).copied()),
    })
}
