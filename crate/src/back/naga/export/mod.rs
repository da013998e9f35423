//! Builds a `naga::Module` from a module that is legal for SPIR-V, HLSL or MSL.
//!
//! One IR construct often has several spellings in naga's IR, of which naga's writers get only some past the
//! target's own tools. Where the choice depends on the target, the comment at the choice gives the reason.
//! Every item, expression and statement gets the span of its source, so naga's errors point there.

mod collective;
mod constants;
mod control;
mod function;
mod interface;
mod memory;
mod operations;
mod qualifiers;
mod textures;
mod types;

use naga::{AddressSpace, Handle, ResourceBinding};
use rustc_hash::{FxHashMap, FxHashSet};

use self::function::FunctionExporter;
use self::types::Form;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Const, Function, FunctionId, Global, GlobalId, GlobalKind, Item, Layout, Layouter, Module, Space, Type, Value,
};
use crate::options::{Format, Stage};
use crate::source::Span;

type Result<T> = std::result::Result<T, Diagnostic>;
type Expr = Handle<naga::Expression>;

pub(super) fn export(module: &Module, format: Format, warnings: &mut Vec<Diagnostic>) -> Result<naga::Module> {
    let mut exporter = Exporter {
        ir: module.clone(),
        format,
        out: naga::Module::default(),
        layouter: Layouter::new(Layout::Wgsl),
        types: FxHashMap::default(),
        constants: FxHashMap::default(),
        variables: FxHashMap::default(),
        late_initializers: Vec::new(),
        functions: FxHashMap::default(),
        outside_compute: outside_compute(module),
        warnings: Vec::new(),
    };
    exporter.warn_of_precise(module);
    for (id, global) in module.globals.iter() {
        match global.kind {
            GlobalKind::Constant(_) => exporter.declare_named_constant(id),
            GlobalKind::Variable | GlobalKind::Resource(_) => exporter.declare_variable(id, global)?,
            // One that has no value is left only if nothing uses it.
            GlobalKind::Override { .. } => {}
        }
    }
    for id in module.callees_first() {
        let function = &module.functions[id];
        let exported = FunctionExporter::new(&mut exporter, id, function).export()?;
        match &function.entry {
            Some(entry) => exporter.add_entry_point(function, entry, exported)?,
            None => {
                let handle = exporter.out.functions.append(exported, naga_span(function.span));
                exporter.functions.insert(id, handle);
            }
        }
    }
    warnings.append(&mut exporter.warnings);
    Ok(exporter.out)
}

fn outside_compute(module: &Module) -> FxHashSet<Item> {
    let draws = |function: &Function| function.entry.as_ref().is_some_and(|entry| entry.stage != Stage::Compute);
    let entries = module.entry_points().filter(|(_, function)| draws(function)).map(|(id, _)| Item::Function(id));
    module.reachable(entries).unwrap_or_default().into_iter().collect()
}

fn naga_span(span: Span) -> naga::Span {
    naga::Span::new(span.start, span.end)
}

struct Exporter {
    /// A copy, in whose tables the results of constant expressions are interned.
    ir: Module,
    format: Format,
    out: naga::Module,
    layouter: Layouter,
    types: FxHashMap<(Type, Form), Handle<naga::Type>>,
    /// The constants that are declared at module scope.
    constants: FxHashMap<Value, Handle<naga::Constant>>,
    variables: FxHashMap<GlobalId, Variable>,
    /// Private variables whose first value the target cannot state at module scope. Entry points store it.
    late_initializers: Vec<(GlobalId, Const)>,
    functions: FxHashMap<FunctionId, Handle<naga::Function>>,
    /// What vertex and fragment shaders use.
    outside_compute: FxHashSet<Item>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Variable {
    handle: Handle<naga::GlobalVariable>,
    stored: Handle<naga::Type>,
    /// The global is a struct, and the variable its only member.
    is_wrapped: bool,
}

impl Exporter {
    fn declare_variable(&mut self, id: GlobalId, global: &Global) -> Result<()> {
        let held = global.ty.pointee().unwrap_or(global.ty);
        let space = global.ty.space();
        let form = match (space, self.format) {
            (Some(Space::PushConstant), _) => Form::Pushed,
            (Some(Space::Workgroup), Format::Spirv) => Form::Workgroup,
            (Some(Space::Uniform), Format::Hlsl) => Form::ConstantBuffer,
            _ => Form::Plain,
        };
        let stored = self.stored_type(held, form);
        let is_private = space == Some(Space::Private);
        let is_wrapped = is_private && self.needs_wrapper_to_zero(held);
        let init = if is_private { self.initializer(id, global)? } else { None };
        let binding = global.resource().and_then(|resource| resource.binding);
        let variable = naga::GlobalVariable {
            name: Some(self.ir[global.name].to_owned()),
            space: space.map_or(AddressSpace::Handle, types::address_space),
            binding: binding
                .filter(|_| form != Form::Pushed)
                .map(|binding| ResourceBinding { group: binding.group, binding: binding.binding }),
            ty: if is_wrapped { self.wrapper(held) } else { stored },
            init,
            memory_decorations: self.memory_decorations(global),
        };
        let handle = self.out.global_variables.append(variable, naga_span(global.span));
        self.variables.insert(id, Variable { handle, stored, is_wrapped });
        Ok(())
    }

    /// A private variable's first value, unless that is zero or has to be stored by the entry points.
    fn initializer(&mut self, id: GlobalId, global: &Global) -> Result<Option<Expr>> {
        let Some(init) = &global.init else { return Ok(None) };
        let value = self.evaluate(init, global.span)?;
        if self.is_zero(value) {
            return Ok(None);
        }
        if !self.fits_module_scope(value) {
            self.late_initializers.push((id, value));
            return Ok(None);
        }
        Ok(Some(self.global_expression(value)))
    }
}
