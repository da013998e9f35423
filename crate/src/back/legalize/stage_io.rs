//! WGSL's stage inputs and outputs are scalars and vectors, and lack some of GLSL's built-ins.

use rustc_hash::FxHashMap;

use super::Result;
use super::coordinates::is_position;
use super::edit::{Editor, Retyping, edit};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Build, Builtin, EntryPoint, FunctionId, Interpolation, Io, Location, Member, Module, Scalar, StructId, StructType,
    Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

/// Locations in one input or output. No GPU has as many.
const MAX_LOCATIONS: u32 = 128;

struct Flattener<'a> {
    warnings: &'a mut Vec<Diagnostic>,
    /// A struct that was flattened can be left in use inside the code, where it may no longer name locations.
    retyped: FxHashMap<StructId, Type>,
    stage: Stage,
    span: Span,
}

pub fn flatten(module: &mut Module, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut flattener = Flattener { warnings, retyped: FxHashMap::default(), stage: Stage::Compute, span: Span::NONE };
    for id in module.entry_points().map(|(id, _)| id).collect::<Vec<FunctionId>>() {
        edit(module, id, |editor| {
            let Some(mut entry) = editor.function.entry.take() else { return Ok(()) };
            (flattener.stage, flattener.span) = (entry.stage, editor.function.span);
            let done = flattener.inputs(editor, &mut entry).and_then(|()| flattener.output(editor, &mut entry));
            editor.function.entry = Some(entry);
            done
        })?;
    }
    Retyping(flattener.retyped).apply(module);
    Ok(())
}

impl Flattener<'_> {
    fn warn(&mut self, message: impl Into<String>) {
        let warning = Diagnostic::warning(self.span, message.into());
        self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
    }

    fn inputs(&mut self, editor: &mut Editor, entry: &mut EntryPoint) -> Result<()> {
        let (body, is_varying) = (editor.function.body(), self.stage == Stage::Fragment);
        let mut added = Vec::new();
        for (param, io) in editor.function.params().to_vec().into_iter().zip(std::mem::take(&mut entry.inputs)) {
            let (ty, span) = (editor.function[param].ty, editor.function[param].span);
            self.span = span.or(editor.function.span);
            let name = editor.function[param].name.unwrap_or_else(|| editor.module.symbol("input"));
            let whole = Member { io, ..Member::new(name, ty) };
            let leaves = self.leaves(editor.module, &whole, is_varying)?;
            match &leaves[..] {
                [leaf] if leaf.ty == ty && !is_missing(leaf) => entry.inputs.push(leaf.io),
                _ if self.keeps_struct(editor.module, &whole, &leaves) => entry.inputs.push(None),
                _ => {
                    let mut values = Vec::new();
                    for leaf in &leaves {
                        values.push(self.stand_in(editor, leaf)?.unwrap_or_else(|| {
                            let param = editor.function.add_param(body, leaf.ty, span);
                            editor.function[param].name = Some(leaf.name);
                            added.push(leaf.io);
                            param.into()
                        }));
                    }
                    let value = assemble(editor, ty, io, &mut values.into_iter());
                    editor.replace(param, value);
                    self.strip(editor.module, ty);
                }
            }
        }
        entry.inputs.extend(added);
        Ok(())
    }

    fn output(&mut self, editor: &mut Editor, entry: &mut EntryPoint) -> Result<()> {
        self.span = editor.function.span;
        if std::mem::take(&mut entry.early_depth_test) {
            self.warn("WebGPU cannot force depth tests to run before the fragment shader");
        }
        let (ty, is_vertex) = (editor.function.result, self.stage == Stage::Vertex);
        let whole = Member {
            io: entry.output,
            ..Member::new(entry.output_name.unwrap_or_else(|| editor.module.symbol("output")), ty)
        };
        let mut leaves = if ty == Type::Void { Vec::new() } else { self.leaves(editor.module, &whole, is_vertex)? };
        drop_lone_blend_source(&mut leaves);
        let lacks_position = is_vertex && !leaves.iter().any(|leaf| is_position(leaf.io));
        match &leaves[..] {
            _ if lacks_position => self.warn("this vertex shader gives no position, and WebGPU needs one: it is zero"),
            [] => return Ok(()),
            [leaf] if leaf.ty == ty && !is_missing(leaf) => {
                entry.output = leaf.io;
                return Ok(());
            }
            _ if self.keeps_struct(editor.module, &whole, &leaves) => return Ok(()),
            _ => {}
        }
        if leaves.iter().any(is_missing) {
            self.warn("WebGPU has no point size: points are one pixel wide");
        }
        let position = Member {
            io: Some(Io::builtin(Builtin::Position)),
            ..Member::new(editor.module.symbol("position"), Type::Vector(Scalar::F32, 4))
        };
        let members: Vec<Member> =
            leaves.iter().filter(|leaf| !is_missing(leaf)).cloned().chain(lacks_position.then_some(position)).collect();
        let (name, comment) = match ty {
            Type::Struct(id) if entry.output.is_none() => {
                (editor.module.types[id].name, editor.module.types[id].comment)
            }
            _ => (editor.module.symbol(if is_vertex { "VertexOutput" } else { "FragmentOutput" }), None),
        };
        let result = editor.module.types.structure(StructType { name, members, size: None, comment });
        let mut replaced = Vec::new();
        for id in editor.insts().into_iter().filter(|&id| editor.function[id].op == Op::Return).collect::<Vec<_>>() {
            editor.before(id);
            let (returned, mut values) = (editor.function[id].args.first().copied(), Vec::new());
            returned.into_iter().for_each(|value| take_apart(editor, value, entry.output, &mut values));
            replaced.extend(values.iter().chain(&returned).filter_map(|value| value.inst()));
            let mut parts: Vec<Value> =
                values.into_iter().zip(&leaves).filter(|(_, leaf)| !is_missing(leaf)).map(|it| it.0).collect();
            parts.extend(lacks_position.then(|| editor.module.zero(Type::Vector(Scalar::F32, 4))));
            let value = editor.construct(result, &parts);
            editor.rewrite(id, Op::Return, &[value]);
        }
        editor.sweep(replaced);
        (editor.function.result, entry.output, entry.output_name) = (result, None, None);
        self.strip(editor.module, ty);
        Ok(())
    }

    /// The scalars and vectors that a value is passed as. `is_varying` says that it is interpolated.
    fn leaves(&mut self, module: &mut Module, whole: &Member, is_varying: bool) -> Result<Vec<Member>> {
        let (name, ty) = (module[whole.name].to_owned(), whole.ty);
        if is_leaf(ty, whole.io) {
            return Ok(vec![Member {
                io: whole.io.map(|io| interpolated(io, ty, is_varying)),
                offset: None,
                ..whole.clone()
            }]);
        }
        if let Some(Io::Location(Location { location, .. })) = whole.io {
            let count = module.types.locations(ty);
            if count > MAX_LOCATIONS {
                return Err(Diagnostic::error(
                    self.span,
                    format!("`{name}` takes more than {MAX_LOCATIONS} locations"),
                ));
            }
            let last = location.saturating_add(count - 1);
            self.warn(format!(
                "WebGPU passes only scalars and vectors, so `{name}` is split over locations {location} to {last}"
            ));
        }
        let (mut leaves, mut io) = (Vec::new(), whole.io);
        for index in 0..module.types.part_count(ty).unwrap_or(0) {
            let part_type = module.types.part(ty, index).unwrap_or_default();
            let mut part = if let Type::Struct(id) = ty {
                module.types[id].members[index].clone()
            } else {
                Member::new(module.symbol(&index.to_string()), part_type)
            };
            if let Some(Io::Location(next)) = &mut io {
                part.name = module.symbol(&format!("{name}_{}", &module[part.name]));
                part.io = part.io.or(Some(Io::Location(*next)));
                next.location = next.location.saturating_add(module.types.locations(part_type));
            }
            let known = self.warnings.len();
            leaves.extend(self.leaves(module, &part, is_varying)?);
            self.warnings.truncate(if whole.io.is_some() { known } else { usize::MAX });
        }
        Ok(leaves)
    }

    /// Whether a struct's members are its leaves. Only how they are interpolated may then have to change.
    fn keeps_struct(&mut self, module: &mut Module, whole: &Member, leaves: &[Member]) -> bool {
        let (Type::Struct(id), None) = (whole.ty, whole.io) else { return false };
        let mut definition = module.types[id].clone();
        if !definition.members.iter().all(|member| is_leaf(member.ty, member.io) && !is_missing(member)) {
            return false;
        }
        definition.members.iter_mut().zip(leaves).for_each(|(member, leaf)| member.io = leaf.io);
        if definition != module.types[id] {
            self.retyped.insert(id, module.types.structure(definition));
        }
        true
    }

    fn strip(&mut self, module: &mut Module, ty: Type) {
        let Type::Struct(id) = ty else { return };
        let mut definition = module.types[id].clone();
        let is_legal = |member: &Member| member.io.is_none() || (is_leaf(member.ty, member.io) && !is_missing(member));
        if !definition.members.iter().all(is_legal) {
            definition.name = module.symbol(&format!("{}Values", &module[definition.name]));
            definition.members.iter_mut().for_each(|member| member.io = None);
            self.retyped.insert(id, module.types.structure(definition));
        }
    }

    /// The value of an input that WebGPU lacks.
    fn stand_in(&mut self, editor: &mut Editor, leaf: &Member) -> Result<Option<Value>> {
        match leaf.io {
            Some(Io::Builtin { builtin: Builtin::PointCoord, .. }) => {
                self.warn("WebGPU's points are one pixel wide, so the point coordinate is always (0.5, 0.5)");
                Ok(Some(editor.module.number(leaf.ty, 0.5)))
            }
            _ if is_missing(leaf) => Err(Diagnostic::error(self.span, "WebGPU has no multiview rendering")),
            _ => Ok(None),
        }
    }
}

fn is_leaf(ty: Type, io: Option<Io>) -> bool {
    ty.width().is_some() || matches!(io, Some(Io::Builtin { .. }))
}

fn is_missing(leaf: &Member) -> bool {
    matches!(leaf.io, Some(Io::Builtin { builtin: Builtin::PointSize | Builtin::PointCoord | Builtin::ViewIndex, .. }))
}

/// WGSL wants it said that integers are flat, and a sampling only after an interpolation.
fn interpolated(io: Io, ty: Type, is_varying: bool) -> Io {
    let Io::Location(mut location) = io else { return io };
    if is_varying && ty.scalar().is_some_and(Scalar::is_integer) {
        location.interpolation = Some(Interpolation::Flat);
    }
    location.interpolation = location.interpolation.or(location.sampling.map(|_| Interpolation::Perspective));
    Io::Location(location)
}

/// GLSL's `index = 0` says nothing unless there is a second source.
fn drop_lone_blend_source(leaves: &mut [Member]) {
    fn locations(leaves: &mut [Member]) -> impl Iterator<Item = &mut Location> {
        leaves
            .iter_mut()
            .filter_map(|leaf| if let Some(Io::Location(location)) = &mut leaf.io { Some(location) } else { None })
    }
    let is_dual = locations(leaves).any(|location| location.blend_source == Some(1));
    locations(leaves).for_each(|location| location.blend_source = is_dual.then(|| location.blend_source.unwrap_or(0)));
}

fn part_io(module: &Module, ty: Type, io: Option<Io>, index: usize) -> Option<Io> {
    if let Type::Struct(id) = ty { module.types[id].members[index].io.or(io) } else { io }
}

fn assemble(editor: &mut Editor, ty: Type, io: Option<Io>, leaves: &mut impl Iterator<Item = Value>) -> Value {
    if is_leaf(ty, io) {
        return leaves.next().expect("there is a value for each leaf");
    }
    let count = editor.module.types.part_count(ty).unwrap_or(0);
    let part = |index| {
        let (part_type, io) =
            (editor.module.types.part(ty, index).unwrap_or_default(), part_io(editor.module, ty, io, index));
        assemble(editor, part_type, io, leaves)
    };
    let parts: Vec<Value> = (0..count).map(part).collect();
    editor.construct(ty, &parts)
}

fn take_apart(editor: &mut Editor, value: Value, io: Option<Io>, leaves: &mut Vec<Value>) {
    let ty = editor.type_of(value);
    if is_leaf(ty, io) {
        return leaves.push(value);
    }
    for index in 0..editor.module.types.part_count(ty).unwrap_or(0) {
        let part = editor.part(value, index);
        take_apart(editor, part, part_io(editor.module, ty, io, index), leaves);
    }
}
