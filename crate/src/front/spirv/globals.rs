//! Variables at module scope, and functions.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::binary::{Id, Instruction};
use super::types::Atomics;
use super::{Body, Context, Result, damaged, index, inexpressible};
use crate::ir::{
    Binding, Function, Global, GlobalId, GlobalKind, Initializer, Qualifiers, Resource, Space, Symbol, Type, Value,
};

impl Context<'_> {
    pub(super) fn name(&mut self, id: Id, otherwise: &str) -> Symbol {
        self.module.symbol(self.index.name((id, None)).as_deref().unwrap_or(otherwise))
    }

    pub(super) fn globals(&mut self) -> Result<()> {
        let array_sizes = self.array_sizes();
        for &it in &self.index.declarations {
            self.span = it.span;
            let value = match it.op {
                Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                    self.specialization_constant(it, array_sizes.contains(&it.id))?
                }
                Op::Variable if self.index.is_handle(it.ty) => self.handle(it)?.into(),
                Op::Variable if self.builtin_block(it.id).is_some() || self.is_idle_builtin(it) => continue,
                Op::Variable => self.variable(it)?.into(),
                _ => continue,
            };
            self.declared.insert(it.id, value);
        }
        Ok(())
    }

    /// The struct of a variable such as `gl_PerVertex`.
    pub(super) fn builtin_block(&self, variable: Id) -> Option<Id> {
        let block = self.index.pointee(self.index.declaration(variable)?.ty);
        self.index.decoration((block, Some(0)), Decoration::BuiltIn).map(|_| block)
    }

    /// Compilers declare built-ins that the code never touches.
    fn is_idle_builtin(&self, it: &Instruction) -> bool {
        let builtin = self.index.decoration((it.id, None), Decoration::BuiltIn);
        builtin.is_some_and(|builtin| builtin != BuiltIn::Position as u32) && !self.usage.used.contains(&it.id)
    }

    pub(super) fn builtin_member(&mut self, variable: Id, block: Id, member: u32) -> Result<GlobalId> {
        if let Some(known) = self.builtin_members.iter().find(|known| (known.0, known.1) == (variable, member)) {
            return Ok(known.2);
        }
        let ty = self.ty(self.index.declaration(block).map_or(0, |block| block.word(member as usize)))?;
        let name = self.module.symbol(self.index.name((block, Some(member))).as_deref().unwrap_or("builtin"));
        let global = Global::new(name, Type::pointer(Space::Private, ty), GlobalKind::Variable, self.span);
        let id = self.module.globals.add(global);
        self.builtin_members.push((variable, member, id));
        Ok(id)
    }

    fn variable(&mut self, it: &Instruction) -> Result<GlobalId> {
        let atomics = if self.usage.atomic_variables.contains(&it.id) { Atomics::Reached } else { Atomics::None };
        let ty = self.stored_type(it.ty, atomics)?;
        let (space, stored) = ty.space().zip(ty.pointee()).ok_or_else(|| damaged("a variable is no pointer"))?;
        if space.is_buffer() {
            return self.buffer(it, space, stored);
        }
        // Workgroup memory can only be given zeros, which it starts with in the IR.
        let init = it.words.get(1).filter(|_| space == Space::Private).map(|&init| self.value(init)).transpose()?;
        let init = init.map(|value| self.initializer(value)).transpose()?;
        let init = if it.word(0) == StorageClass::Input as u32 { self.draw_parameter(it, stored) } else { init };
        let global = Global::new(self.name(it.id, "global"), ty, GlobalKind::Variable, it.span);
        Ok(self.module.globals.add(Global { init, ..global }))
    }

    /// Slang subtracts a draw's first vertex and instance from their indices. In WebGPU only the host knows them.
    fn draw_parameter(&mut self, it: &Instruction, ty: Type) -> Option<Initializer> {
        let (name, argument) = match BuiltIn::from_u32(self.index.decoration((it.id, None), Decoration::BuiltIn)?)? {
            BuiltIn::BaseVertex if ty.width() == Some(1) => ("base_vertex", "`baseVertex` or `firstVertex`"),
            BuiltIn::BaseInstance if ty.width() == Some(1) => ("base_instance", "`firstInstance`"),
            _ => return None,
        };
        self.warn(format!(
            "WebGPU does not tell a shader its draw's {argument}: unless that is 0, set the override `{name}`"
        ));
        let global = Global::new(self.module.symbol(name), ty, GlobalKind::Override { id: None }, it.span);
        let init = Some(Initializer::of(self.module.zero(ty)));
        Some(Initializer::of(self.module.globals.add(Global { init, ..global }).into()))
    }

    fn buffer(&mut self, it: &Instruction, mut space: Space, stored: Type) -> Result<GlobalId> {
        let index = self.index;
        let block = index.innermost(it.ty).filter(|block| block.op == Op::TypeStruct);
        let block = block.ok_or_else(|| damaged("a buffer holds no struct"))?;
        let name = self.name(it.id, &index.name((block.id, None)).unwrap_or("data".to_owned()).to_ascii_lowercase());
        if let Type::Array(_) = stored {
            if !self.module.types.is_constructible(stored) {
                return Err(inexpressible("arrays of buffers"));
            }
            self.warn(format!(
                "WebGPU has no arrays of buffers, so the blocks of `{}` are in one buffer",
                &self.module[name]
            ));
        }
        let of_members =
            |wanted| (0..block.words.len() as u32).map(move |at| index.decoration((block.id, Some(at)), wanted));
        let all = |wanted| index.has(it.id, wanted) || of_members(wanted).all(|found| found.is_some());
        let any = |wanted| index.has(it.id, wanted) || of_members(wanted).any(|found| found.is_some());
        if space == Space::StorageReadWrite
            && all(Decoration::NonWritable)
            && !self.usage.atomic_variables.contains(&it.id)
        {
            space = Space::Storage;
        }
        let mut resource = Resource { anonymous: index.is_anonymous(it.id), ..self.resource(it.id) };
        resource.layout = self.rules.get(&it.id).map_or(resource.layout, |rules| rules[0]);
        let qualifiers = Qualifiers {
            coherent: any(Decoration::Coherent),
            volatile: any(Decoration::Volatile),
            restrict: all(Decoration::Restrict),
            ..Qualifiers::default()
        };
        let global = Global::new(name, Type::pointer(space, stored), GlobalKind::Resource(resource), it.span);
        Ok(self.module.globals.add(Global { qualifiers, ..global }))
    }

    fn resource(&self, id: Id) -> Resource {
        let group = self.index.decoration((id, None), Decoration::DescriptorSet).unwrap_or(0);
        let binding = self.index.decoration((id, None), Decoration::Binding).map(|binding| Binding { group, binding });
        Resource { binding, ..Resource::default() }
    }

    fn handle(&mut self, it: &Instruction) -> Result<GlobalId> {
        let ((ty, sampler), name) = (self.handle_types(it)?, self.name(it.id, "resource"));
        let qualifiers = Qualifiers { coherent: self.index.has(it.id, Decoration::Coherent), ..Qualifiers::default() };
        let global = Global::new(name, ty, GlobalKind::Resource(self.resource(it.id)), it.span);
        let texture = self.module.globals.add(Global { qualifiers, ..global });
        if let Some(ty) = sampler {
            let kind = GlobalKind::Resource(Resource { sampler_of: Some(texture), ..Resource::default() });
            let global = Global::new(self.sampler_name(name), ty, kind, it.span);
            self.samplers.insert(it.id, self.module.globals.add(global).into());
        }
        Ok(texture)
    }

    fn sampler_name(&mut self, texture: Symbol) -> Symbol {
        self.module.symbol(&format!("{}_sampler", &self.module[texture]))
    }

    /// A call can come before its callee, so every function gets its signature first.
    pub(super) fn functions(&mut self) -> Result<()> {
        let mut signatures = Vec::new();
        for source in &self.index.functions {
            let (function, params) = self.signature(source)?;
            let id = self.module.functions.add(function.clone());
            self.functions.insert(source.definition.id, id);
            signatures.push((id, function, params));
        }
        for (source, (id, function, params)) in self.index.functions.iter().zip(signatures) {
            self.body = Body::new(function);
            self.samplers.retain(|_, sampler| sampler.inst().is_none());
            for (param, (value, sampler)) in source.params.iter().zip(params) {
                self.body.values.insert(param.id, value);
                self.samplers.extend(sampler.map(|sampler| (param.id, sampler)));
            }
            self.sequence(source.definition.id, source.first_block)?;
            self.module.functions.set(id, Some(self.body.function.clone().into()));
        }
        Ok(())
    }

    fn signature(&mut self, source: &index::Function) -> Result<(Function, Vec<Halves>)> {
        let definition = source.definition;
        self.span = definition.span;
        let mut function = Function::new(self.name(definition.id, "helper"), self.ty(definition.ty)?, definition.span);
        let mut params = Vec::new();
        for &param in &source.params {
            let (ty, sampler) =
                if self.index.is_handle(param.ty) { self.handle_types(param)? } else { (self.ty(param.ty)?, None) };
            let name = self.name(param.id, "param");
            let mut add = |ty: Type, name: Symbol| {
                let id = function.add_param(function.body(), ty, param.span);
                function[id].name = Some(name);
                Value::Inst(id)
            };
            params.push((add(ty, name), sampler.map(|ty| add(ty, self.sampler_name(name)))));
        }
        Ok((function, params))
    }
}

/// A parameter, and its sampler if it is a combined one.
type Halves = (Value, Option<Value>);
