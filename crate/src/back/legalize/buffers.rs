//! Gives each buffer a WGSL type with the same bytes, and converts what is read from it or written to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::edit::{Editor, Retyping, edit, functions_with};
use super::stored::{Storage, decode, encode, locate, needs_conversion};
use crate::back::Flavour;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, GlobalId, GlobalKind, InstId, Layout, Layouter, Module, Space, StructId, Type, Value};
use crate::ops::Op;

/// Push constants become a buffer in a browser. What is packed too tightly for a uniform buffer goes to storage.
pub fn choose_spaces(module: &mut Module, flavour: Flavour, warnings: &mut Vec<Diagnostic>) {
    for id in module.globals.ids() {
        let global = &module.globals[id];
        let (Some(resource), Some(space), Some(ty)) = (global.resource(), global.ty.space(), global.ty.pointee())
        else {
            continue;
        };
        let Some(binding) = resource.binding.filter(|_| matches!(space, Space::Uniform | Space::PushConstant)) else {
            continue;
        };
        let is_tight = match resource.layout {
            Layout::Std140 => false,
            Layout::Wgsl if flavour == Flavour::Browser => false,
            rule => !suits_uniforms(module, &mut Layouter::new(rule), ty, false, &mut FxHashSet::default()),
        };
        let (new_space, kind) =
            if is_tight { (Space::Storage, "read-only storage") } else { (Space::Uniform, "uniform") };
        if new_space != space {
            let cause = if space == Space::Uniform {
                "is packed too tightly for a uniform buffer"
            } else {
                "holds push constants"
            };
            let place = format!("group {} binding {}", binding.group, binding.binding);
            let message = format!("`{}` {cause}, so it is now a {kind} buffer at {place}", &module[global.name]);
            warnings.push(Diagnostic::warning(global.span, message));
            move_to(module, id, new_space);
        }
    }
}

/// Whether arrays and structs start and repeat at multiples of 16 bytes.
fn suits_uniforms(
    module: &Module,
    layouter: &mut Layouter,
    ty: Type,
    row_major: bool,
    seen: &mut FxHashSet<StructId>,
) -> bool {
    let types = &module.types;
    match ty {
        Type::Array(id) => {
            layouter.stride(types, ty, row_major).is_multiple_of(16)
                && suits_uniforms(module, layouter, types[id].element, row_major, seen)
        }
        Type::Struct(id) if seen.insert(id) => {
            let offsets = &layouter.structure(types, id, row_major).offsets;
            types[id].members.iter().enumerate().all(|(index, member)| {
                let is_aligned = || offsets[index..].iter().take(2).all(|offset| offset.is_multiple_of(16));
                (member.ty.scalar().is_some() || is_aligned())
                    && suits_uniforms(module, layouter, member.ty, row_major || member.row_major, seen)
            })
        }
        _ => true,
    }
}

/// Puts a buffer, and the pointers into it, in another address space.
pub fn move_to(module: &mut Module, global: GlobalId, space: Space) {
    let moved = |ty: Type| Type::pointer(space, ty.pointee().unwrap_or_default());
    module.globals[global].ty = moved(module.globals[global].ty);
    for id in functions_with(module, |_, inst| inst.args.contains(&global.into())) {
        let function = &mut module.functions[id];
        let is_inside = |&id: &InstId| function[id].ty.space().is_some() && function.root(id.into()) == global.into();
        for pointer in function.walk().filter(is_inside).collect::<Vec<_>>() {
            function[pointer].ty = moved(function[pointer].ty);
        }
    }
}

pub fn lay_out(module: &mut Module) -> Result<()> {
    let (mut storages, mut buffers) =
        (Layout::ALL.iter().map(|&rule| Storage::new(rule)).collect::<Vec<_>>(), Vec::new());
    for id in module.globals.ids() {
        let global = &module.globals[id];
        let (Some(resource), Some(ty), span) = (global.resource(), global.ty.pointee(), global.span) else { continue };
        let storage = &mut storages[resource.layout as usize];
        buffers.push((id, storage.buffer(module, ty).map_err(|message| Diagnostic::error(span, message))?));
    }
    // A struct in buffers with different rules can follow only one; WGSL's own comes first.
    let mut padded = FxHashMap::default();
    for (source, stored) in storages.into_iter().flat_map(|storage| storage.only_padded) {
        padded.entry(source).or_insert(stored);
    }
    if padded.iter().any(|(&source, &stored)| Type::Struct(source) != stored) {
        Retyping(padded).apply(module);
    }
    let mut places = FxHashMap::default();
    for (id, stored) in buffers {
        let global = &mut module.globals[id];
        let (source, space) = (global.ty.pointee().unwrap_or_default(), global.ty.space().unwrap_or(Space::Uniform));
        global.ty = Type::pointer(space, stored);
        if let GlobalKind::Resource(resource) = &mut global.kind {
            (resource.layout, resource.loose) = (Layout::Wgsl, false);
        }
        places.extend(
            (source != stored).then_some((id.into(), Place::Whole { pointer: id.into(), source, row_major: false })),
        );
    }
    let users = functions_with(module, |_, inst| inst.args.first().is_some_and(|arg| places.contains_key(arg)));
    users.into_iter().try_for_each(|id| edit(module, id, |editor| convert_uses(editor, places.clone())))
}

/// What a pointer of the source has become.
#[derive(Clone, Copy)]
enum Place {
    /// `pointer` leads to the stored form of a `source`.
    Whole { pointer: Value, source: Type, row_major: bool },
    /// A column of a row-major matrix is one lane of each stored row.
    Column { matrix: Value, column: Value, source: Type },
}

fn convert_uses(editor: &mut Editor, mut places: FxHashMap<Value, Place>) -> Result<()> {
    for id in editor.insts() {
        let inst = editor.function[id].clone();
        let Some(place) = inst.args.iter().find_map(|arg| places.get(arg).copied()) else { continue };
        editor.before(id);
        match (inst.op, place) {
            (Op::Let, _) => {
                places.insert(id.into(), place);
                editor.remove(id);
            }
            (Op::Access, _) => drop(places.insert(id.into(), step(editor, id, place))),
            (Op::Load, Place::Whole { pointer, source, row_major }) => {
                let stored = editor.type_of(pointer).pointee().unwrap_or_default();
                editor.function[id].args[0] = pointer;
                if needs_conversion(source, stored, row_major) {
                    let loaded = load_needed(editor, pointer, source);
                    let value = decode(editor, loaded, source, row_major);
                    editor.replace(id, value);
                }
            }
            (Op::Store, Place::Whole { pointer, row_major, .. }) => {
                let value =
                    encode(editor, inst.args[1], editor.type_of(pointer).pointee().unwrap_or_default(), row_major);
                editor.rewrite(id, Op::Store, &[pointer, value]);
            }
            (Op::Load, Place::Column { matrix, column, source }) => {
                let rows = 0..source.width().unwrap_or(0).into();
                let lane = |row| {
                    let pointer = element(editor, matrix, row, column);
                    editor.load(pointer)
                };
                let lanes: Vec<Value> = rows.map(lane).collect();
                editor.rewrite(id, Op::Construct, &lanes);
            }
            (Op::Store, Place::Column { matrix, column, source }) => {
                for row in 0..source.width().unwrap_or(0).into() {
                    let (pointer, lane) = (element(editor, matrix, row, column), editor.part(inst.args[1], row));
                    editor.store(pointer, lane);
                }
                editor.remove(id);
            }
            (Op::Call(_), _) | (_, Place::Column { .. }) => {
                return Err(Diagnostic::error(
                    inst.span,
                    "WGSL cannot pass a pointer into a buffer with GLSL's layout",
                ));
            }
            (_, Place::Whole { pointer, .. }) => editor.function[id].args[0] = pointer,
        }
    }
    Ok(())
}

/// A scalar in a padded element is read by itself, as `weights[i].x`.
fn load_needed(editor: &mut Editor, pointer: Value, source: Type) -> Value {
    let is_padded = source.width() == Some(1) && editor.type_of(pointer).pointee().and_then(Type::width) != Some(1);
    let pointer = if is_padded { editor.access(pointer, 0) } else { pointer };
    editor.load(pointer)
}

fn element(editor: &mut Editor, matrix: Value, row: usize, column: Value) -> Value {
    let row = editor.access(matrix, row);
    editor.op(Op::Access, &[row, column])
}

/// Follows one `access`.
fn step(editor: &mut Editor, id: InstId, place: Place) -> Place {
    let index = editor.function[id].args[1];
    let (base, index, source, row_major) = match place {
        Place::Whole { pointer, source: Type::Matrix(scalar, _, rows), row_major: true } => {
            editor.remove(id);
            return Place::Column { matrix: pointer, column: index, source: Type::Vector(scalar, rows) };
        }
        Place::Column { matrix, column, source } => (
            editor.op(Op::Access, &[matrix, index]),
            column,
            editor.module.types.part(source, 0).unwrap_or_default(),
            false,
        ),
        Place::Whole { pointer, source, row_major } => {
            let (stored, member) =
                (editor.type_of(pointer).pointee().unwrap_or_default(), editor.module.as_index(index));
            let (at, part, row_major) = locate(editor.module, source, stored, member.unwrap_or(0), row_major);
            (
                pointer,
                if member.is_some_and(|member| member != at) { editor.module.index(at) } else { index },
                part,
                row_major,
            )
        }
    };
    editor.rewrite(id, Op::Access, &[base, index]);
    let ty = crate::ops::result_type(editor.module, &editor.function, Op::Access, Type::Void, &[base, index]);
    editor.function[id].ty = ty.expect("a stored type has every part of the source's");
    Place::Whole { pointer: id.into(), source, row_major }
}
