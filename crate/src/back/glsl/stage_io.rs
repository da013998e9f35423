//! GLSL's `main` takes and returns nothing: its inputs and outputs are variables.

use rustc_hash::FxHashMap;

use super::Result;
use super::target::Target;
use crate::back::legalize::{Editor, edit};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Build, Builtin, FunctionId, Global, GlobalId, GlobalKind, InstId, Io, Member, Module, Space, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

/// An `in` or `out` variable, or a built-in one. In the module it is a private variable.
#[derive(Clone, Copy)]
pub struct Port {
    pub global: GlobalId,
    pub io: Io,
    pub is_output: bool,
}

impl Port {
    /// Whether it goes from the vertex shader to the fragment shader.
    pub fn is_varying(&self, stage: Stage) -> bool {
        self.is_output == (stage == Stage::Vertex)
    }
}

/// Its name, and whether GLSL has it as an `int`.
fn builtin_variable(builtin: Builtin, is_output: bool, target: Target) -> (&'static str, bool) {
    match builtin {
        Builtin::Position => (if is_output { "gl_Position" } else { "gl_FragCoord" }, false),
        Builtin::VertexIndex => (if target.is_es { "gl_VertexID" } else { "gl_VertexIndex" }, true),
        Builtin::InstanceIndex => (if target.is_es { "gl_InstanceID" } else { "gl_InstanceIndex" }, true),
        Builtin::ClipDistances => ("gl_ClipDistance", false),
        Builtin::FrontFacing => ("gl_FrontFacing", false),
        Builtin::FragDepth => ("gl_FragDepth", false),
        Builtin::SampleIndex => ("gl_SampleID", true),
        Builtin::SampleMask => (if is_output { "gl_SampleMask[0]" } else { "gl_SampleMaskIn[0]" }, true),
        Builtin::PrimitiveIndex => ("gl_PrimitiveID", true),
        Builtin::LocalInvocationId => ("gl_LocalInvocationID", false),
        Builtin::LocalInvocationIndex => ("gl_LocalInvocationIndex", false),
        Builtin::GlobalInvocationId => ("gl_GlobalInvocationID", false),
        Builtin::WorkgroupId => ("gl_WorkGroupID", false),
        Builtin::NumWorkgroups => ("gl_NumWorkGroups", false),
        Builtin::SubgroupId => ("gl_SubgroupID", false),
        Builtin::NumSubgroups => ("gl_NumSubgroups", false),
        Builtin::SubgroupSize => ("gl_SubgroupSize", false),
        Builtin::SubgroupInvocationId => ("gl_SubgroupInvocationID", false),
        Builtin::PointSize => ("gl_PointSize", false),
        Builtin::PointCoord => ("gl_PointCoord", false),
        Builtin::ViewIndex => ("gl_ViewIndex", true),
    }
}

pub fn to_variables(module: &mut Module, id: FunctionId, target: Target) -> Result<Vec<Port>> {
    edit(module, id, |editor| {
        let Some(mut entry) = editor.function.entry.take() else { return Ok(Vec::new()) };
        let mut rewiring = Rewiring { editor, target, ports: Vec::new() };
        for (param, io) in rewiring.editor.function.params().to_vec().into_iter().zip(entry.inputs.drain(..)) {
            rewiring.input(param, io)?;
        }
        let name = entry.output_name.unwrap_or_else(|| rewiring.editor.module.symbol("fragColor"));
        let result = std::mem::take(&mut rewiring.editor.function.result);
        if result != Type::Void {
            rewiring.output(Member { io: entry.output.take(), ..Member::new(name, result) })?;
        }
        rewiring.editor.function.entry = Some(entry);
        Ok(rewiring.ports)
    })
}

struct Rewiring<'e, 'm> {
    editor: &'e mut Editor<'m>,
    target: Target,
    ports: Vec<Port>,
}

impl Rewiring<'_, '_> {
    /// A variable for a value that is connected itself, or else for each of its members.
    fn variables(&mut self, whole: &Member, is_output: bool, span: Span) -> Result<Vec<Value>> {
        let module = &mut *self.editor.module;
        let members = match (whole.io, whole.ty) {
            (None, Type::Struct(id)) => module.types[id].members.clone(),
            _ => vec![whole.clone()],
        };
        let variable = |member: Member| {
            let io = member.io.ok_or_else(|| Diagnostic::error(span, "this input or output has no location"))?;
            let (name, ty) = match io {
                Io::Location(_) => (member.name, member.ty),
                Io::Builtin { builtin, .. } => {
                    let (name, is_signed) = builtin_variable(builtin, is_output, self.target);
                    (module.symbol(name), if is_signed { Type::I32 } else { member.ty })
                }
            };
            let global = Global::new(name, Type::pointer(Space::Private, ty), GlobalKind::Variable, span);
            let global = module.globals.add(Global { comment: member.comment, ..global });
            self.ports.push(Port { global, io, is_output });
            Ok(global.into())
        };
        members.into_iter().map(variable).collect()
    }

    fn converted(&mut self, value: Value, ty: Type) -> Value {
        if self.editor.type_of(value) == ty { value } else { self.editor.emit(Op::Convert, ty, &[value]).into() }
    }

    fn input(&mut self, param: InstId, io: Option<Io>) -> Result<()> {
        let inst = self.editor.function[param].clone();
        let name = inst.name.unwrap_or_else(|| self.editor.module.symbol("value"));
        let variables = self.variables(&Member { io, ..Member::new(name, inst.ty) }, false, inst.span)?;
        let mut parts = Vec::new();
        for (index, &variable) in variables.iter().enumerate() {
            let ty = if io.is_some() { Some(inst.ty) } else { self.editor.module.types.part(inst.ty, index) };
            let loaded = self.editor.load(variable);
            parts.push(self.converted(loaded, ty.unwrap_or_default()));
        }
        let whole = if io.is_some() { parts[0] } else { self.editor.construct(inst.ty, &parts) };
        for id in self.editor.insts() {
            let user = &self.editor.function[id];
            if io.is_none() && user.op == Op::Extract && user.args[0] == param.into() {
                let part = parts[self.editor.module.as_index(user.args[1]).unwrap_or(0)];
                self.editor.rewrite(id, Op::Let, &[part]);
            }
        }
        self.editor.function[param].name = None;
        self.editor.replace(param, whole);
        Ok(())
    }

    fn output(&mut self, whole: Member) -> Result<()> {
        let variables = self.variables(&whole, true, self.editor.function.span)?;
        let mut returns = self.editor.insts();
        returns.retain(|&id| self.editor.function[id].op == Op::Return);
        if !self.take_over_variable(&returns, &variables, whole.io.is_none()) {
            for &id in &returns {
                self.editor.before(id);
                let value = self.editor.function[id].args[0];
                for (index, &variable) in variables.iter().enumerate() {
                    let part = if whole.io.is_some() { value } else { self.editor.part(value, index) };
                    let part = self.converted(part, self.editor.type_of(variable).pointee().unwrap_or_default());
                    self.editor.store(variable, part);
                }
            }
        }
        returns.into_iter().for_each(|id| self.editor.function[id].args.clear());
        Ok(())
    }

    /// Where every `return` gives the same local variable, the outputs take its place.
    fn take_over_variable(&mut self, returns: &[InstId], outputs: &[Value], is_struct: bool) -> bool {
        let (module, function) = (&*self.editor.module, &self.editor.function);
        let loaded = |&id: &InstId| {
            let load = function[id].args[0].inst().filter(|&load| function[id].previous() == Some(load))?;
            function[load].args.first()?.inst().filter(|_| function[load].op == Op::Load).map(|local| (load, local))
        };
        let Some(loads) = returns.iter().map(loaded).collect::<Option<FxHashMap<_, _>>>() else { return false };
        let Some(&local) = loads.values().next() else { return false };
        let users: Vec<InstId> = function.walk().filter(|&id| function[id].args.contains(&local.into())).collect();
        let output_of = |id: InstId| match (is_struct, function[id].op) {
            (false, _) => Some(outputs[0]),
            (true, Op::Access) => outputs.get(module.as_index(function[id].args[1])?).copied(),
            (true, _) => None,
        };
        let held = function[local].ty.pointee().unwrap_or_default();
        let has_same_type = |(index, &output): (usize, &Value)| {
            module.type_of(function, output).pointee()
                == if is_struct { module.types.part(held, index) } else { Some(held) }
        };
        let uses = function.use_counts();
        // WebGL indexes an output only by constants.
        let is_indexed = function.walk().map(|id| &function[id]).any(|inst| {
            inst.op == Op::Access
                && module.as_index(inst.args[1]).is_none()
                && function.root(inst.args[0]) == local.into()
        });
        let is_possible = function[local].op == Op::Var
            && !is_indexed
            && function[local].args.is_empty()
            && function.region_of(local) == function.body()
            && loads.iter().all(|(&load, &other)| other == local && uses[load] == 1)
            && outputs.iter().enumerate().all(has_same_type)
            && users.iter().all(|id| loads.contains_key(id) || output_of(*id).is_some());
        if !is_possible {
            return false;
        }
        let uses: Vec<_> = users.iter().filter(|id| !loads.contains_key(id)).map(|&id| (id, output_of(id))).collect();
        // An output starts undefined, unless the first thing that happens to it is a store that always runs.
        let first_return = function.walk().take_while(|&id| function[id].op != Op::Return);
        let early: rustc_hash::FxHashSet<InstId> = first_return.collect();
        let is_set_first = |output: &Value| {
            let first = uses.iter().find(|(_, used)| *used == Some(*output)).map(|&(id, _)| id);
            let store = first.and_then(|id| if is_struct { function[id].next() } else { Some(id) });
            let pointer = first.filter(|_| is_struct).unwrap_or(local);
            store.is_some_and(|id| {
                let is_always = function.region_of(id) == function.body() && early.contains(&id);
                function[id].op == Op::Store && function[id].args[0] == pointer.into() && is_always
            })
        };
        let unset: Vec<Value> = outputs.iter().copied().filter(|output| !is_set_first(output)).collect();
        self.editor.before(local);
        for output in unset {
            let zero = self.editor.module.zero(self.editor.type_of(output).pointee().unwrap_or_default());
            self.editor.store(output, zero);
        }
        loads.into_keys().for_each(|load| self.editor.remove(load));
        for (id, output) in uses.into_iter().filter(|_| is_struct) {
            output.into_iter().for_each(|output| self.editor.replace(id, output));
        }
        self.editor.replace(local, outputs[0]);
        true
    }
}
