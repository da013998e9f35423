//! GLSL's loose uniforms become the members of std140 blocks: those that the user lays out, and one for the rest.
//!
//! ```text
//! uniform float time;          struct Uniforms { time: f32, tint: vec3f }
//! uniform vec3 tint;      =>   var<uniform> uniforms: Uniforms;
//! … tint * time …              … uniforms.tint * uniforms.time …
//! ```

use rustc_hash::FxHashMap;

use super::shared::{edit_functions, functions_with};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Binding, Build, Const, Global, GlobalId, GlobalKind, Item, Layout, Layouter, Member, Module, Resource, Space,
    StructType, Type, Value,
};
use crate::passes::shared::remarks::count;
use crate::registry::syntax::is_word;
use crate::source::Span;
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
        "Puts GLSL's loose uniforms into blocks"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        match plan(cx) {
            Ok(blocks) => blocks.iter().for_each(|block| gather(cx, block)),
            Err(error) => cx.report(error.with_code(Code::BadOption)),
        }
        if !cx.options.blocks.is_empty() && !cx.module().settings.has_users_blocks {
            cx.edit_settings().has_users_blocks = true;
        }
    }
}

struct Block {
    name: String,
    /// Each with its offset, if the user gave one.
    members: Vec<(GlobalId, Option<u32>)>,
}

fn plan(cx: &Context) -> Result<Vec<Block>, Diagnostic> {
    let module = cx.module();
    let mut rest: Vec<GlobalId> = module.globals.iter().filter(|(_, it)| is_loose(it)).map(|(id, _)| id).collect();
    let name_of = |id: GlobalId| &module[module.globals[id].name];
    let mut blocks = Vec::new();
    for (name, listed) in cx.options.blocks.iter().filter(|_| !module.settings.has_users_blocks) {
        let refusal = |why: &str| Diagnostic::error(Span::NONE, format!("a block cannot be named `{name}`: {why}"));
        if !is_word(name) {
            return Err(refusal("that is no identifier"));
        }
        if module.globals.iter().any(|(_, global)| module[global.name] == **name) {
            return Err(refusal("the name is taken"));
        }
        let mut members = Vec::new();
        for member in listed {
            let (uniform, offset) = name_and_offset(member)?;
            let Some(position) = rest.iter().position(|&id| name_of(id) == uniform) else {
                let message = format!("there is no loose uniform `{uniform}` left for the block `{name}`");
                let note = "to skip a member that only the host has, give the next one its offset, as in `tint@16`";
                let error = Diagnostic::error(Span::NONE, message).with_note(note);
                return Err(error.with_suggestion(uniform, rest.iter().map(|&id| name_of(id))));
            };
            members.push((rest.remove(position), offset));
        }
        check_offsets(module, &members)?;
        blocks.push(Block { name: name.clone(), members });
    }
    let rest = rest.into_iter().map(|id| (id, None));
    match blocks.iter_mut().find(|block| block.name == LOOSE_BLOCK) {
        Some(block) => block.members.extend(rest),
        None => blocks.insert(0, Block { name: LOOSE_BLOCK.to_owned(), members: rest.collect() }),
    }
    blocks.retain(|block| !block.members.is_empty());
    Ok(blocks)
}

fn name_and_offset(member: &str) -> Result<(&str, Option<u32>), Diagnostic> {
    let Some((name, offset)) = member.split_once('@') else { return Ok((member, None)) };
    match offset.parse::<u16>() {
        Ok(offset) => Ok((name, Some(offset.into()))),
        Err(_) => Err(Diagnostic::error(Span::NONE, format!("the offset in `{member}` is not from 0 to 65535"))),
    }
}

fn check_offsets(module: &Module, members: &[(GlobalId, Option<u32>)]) -> Result<(), Diagnostic> {
    let (mut layouter, mut end) = (Layouter::new(Layout::Std140), 0u32);
    for &(id, offset) in members {
        let global = &module.globals[id];
        let extent = layouter.extent(&module.types, global.ty.pointee().unwrap_or_default(), false);
        let least = extent.offset_after(end);
        if let Some(offset) = offset.filter(|&offset| offset < least || !offset.is_multiple_of(extent.align)) {
            let message = format!("`{}` cannot be at offset {offset}", &module[global.name]);
            let note = format!("it needs a multiple of {} that is at least {least}", extent.align);
            return Err(Diagnostic::error(global.span, message).with_note(note));
        }
        end = offset.unwrap_or(least).saturating_add(extent.size);
    }
    Ok(())
}

fn gather(cx: &mut Context, Block { name, members }: &Block) {
    let loose: Vec<GlobalId> = members.iter().map(|&(id, _)| id).collect();
    // The block takes the place of the first, and so is printed where the source declared its uniforms.
    let Some((&block, others)) = loose.split_first() else { return };
    let members = members.iter().map(|&(id, offset)| Member { offset, ..member_for(cx, id) }).collect();
    let mut letters = name.chars();
    let type_name: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let mut definition = StructType { name: cx.tables().symbol(&type_name), members, size: None, comment: None };
    Layouter::new(Layout::Std140).simplify(&cx.module().types, &mut definition);
    let ty = Type::pointer(Space::Uniform, cx.tables().structure(definition));
    let (span, binding) = (cx.module().globals[block].span, binding_for(cx.module(), block));
    let kind = GlobalKind::Resource(Resource { binding, layout: Layout::Std140, ..Resource::default() });
    *cx.edit_global(block) = Global::new(cx.tables().symbol(name), ty, kind, span);
    access_members(cx, block, &loose);
    for (member, &uniform) in loose.iter().enumerate() {
        cx.declare(InterfaceChange::Gathered { uniform, block, member });
    }
    for &id in others {
        cx.replace_static_use(id, &[block]);
        cx.remove_item(Item::Global(id), REASON);
    }
    cx.remark(span, |_| format!("the block `{name}` holds {}", count(loose.len(), "loose uniform")));
}

/// All loose uniforms have one binding. The first block keeps it, and the others take the next that are free.
fn binding_for(module: &Module, uniform: GlobalId) -> Option<Binding> {
    let shared = module.globals[uniform].resource()?.binding?;
    let blocks = module.globals.iter().filter(|(_, global)| !is_loose(global));
    let taken: Vec<Binding> = blocks.filter_map(|(_, global)| global.resource()?.binding).collect();
    Some(shared.next_free(&taken))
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
