//! A naga module to the IR.

mod body;
mod builtins;
mod control;
mod expression;
mod images;
mod intrinsics;
mod spirv_items;
mod spirv_layout;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use self::body::Importer;
use super::spirv::{Facts, Id, Intrinsic};
use super::wgsl::{ELECT, Text};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    self, Binding, Const, DiagnosticFilter, EntryPoint, Function, FunctionId, Global, GlobalId, GlobalKind,
    Initializer, Layout, Module, Resource, Symbol, Type, Value,
};
use crate::options::{Options, Stage};
use crate::source::Span;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What naga read, for all that its module leaves out.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Wgsl(&'a Text<'a>),
    Spirv(&'a Facts),
}

#[derive(Clone, Copy)]
enum Callee {
    Function(FunctionId),
    Intrinsic(Intrinsic),
}

/// What each of naga's items has become. The tables are indexed by naga's handles.
struct Items<'a> {
    naga: &'a naga::Module,
    source: Source<'a>,
    trace: bool,
    notes: &'a mut Vec<Diagnostic>,
    /// A type that the IR lacks is an error only where it is used.
    types: Vec<std::result::Result<Type, String>>,
    constants: Vec<Value>,
    overrides: Vec<GlobalId>,
    globals: Vec<GlobalId>,
    functions: Vec<Callee>,
    /// Ids set aside so that items keep the source's order, which is not naga's.
    reserved: FxHashMap<&'a str, ir::Item>,
    named_constants: FxHashMap<(&'a str, Const), GlobalId>,
    /// The folds that have had their remark.
    folds: FxHashSet<Span>,
    /// For SPIR-V: the items by their ids, the layout rule of each struct in a buffer, and the position for subpasses.
    by_id: FxHashMap<Id, ir::Item>,
    layouts: FxHashMap<Id, Layout>,
    subpass_position: Option<GlobalId>,
}

pub(crate) fn import<'a>(
    naga: &'a naga::Module,
    source: Source<'a>,
    options: &Options,
    notes: &'a mut Vec<Diagnostic>,
) -> Result<Module> {
    let mut module = Module::default();
    let mut items = Items {
        naga,
        source,
        trace: options.trace,
        notes,
        types: Vec::new(),
        constants: Vec::new(),
        overrides: Vec::new(),
        globals: Vec::new(),
        functions: Vec::new(),
        reserved: FxHashMap::default(),
        named_constants: FxHashMap::default(),
        folds: FxHashSet::default(),
        by_id: FxHashMap::default(),
        layouts: FxHashMap::default(),
        subpass_position: None,
    };
    match source {
        Source::Wgsl(text) => items.begin_wgsl(&mut module, text),
        Source::Spirv(facts) => items.layouts = spirv_layout::rules(&facts.index),
    }
    items.import(&mut module)?;
    if let Source::Wgsl(text) = source {
        module.rescue_notices(text.comments_in(0..usize::MAX).into_iter().map(|comment| comment.text));
    }
    if let Source::Spirv(facts) = source {
        items.finish_spirv(&mut module, facts)?;
    }
    ir::verify(&module).map(|()| module)
}

impl<'a> Items<'a> {
    fn begin_wgsl(&mut self, module: &mut Module, text: &'a Text<'a>) {
        for (&name, range) in &text.declarations {
            let item = match range.clone().any(|index| text.tokens.at(index) == "fn") {
                true => ir::Item::Function(module.functions.reserve()),
                false => ir::Item::Global(module.globals.reserve()),
            };
            self.reserved.insert(name, item);
        }
        let mut symbols = |keyword| text.directive_names(keyword).into_iter().map(|name| module.symbol(name)).collect();
        (module.settings.enables, module.settings.requires) = (symbols("enable"), symbols("requires"));
        module.settings.filters = filters(module, text.filters(0..text.first_declaration()));
        module.settings.comment = text.header().map(|header| module.symbol(&header));
    }

    fn import(&mut self, module: &mut Module) -> Result<()> {
        let naga = self.naga;
        // An array type can name an override, and an override's default can use any type.
        for (handle, item) in naga.overrides.iter() {
            let span = self.span(naga.overrides.get_span(handle));
            let ty =
                types::scalar_type(&naga.types[item.ty].inner).map_err(|message| Diagnostic::error(span, message))?;
            let kind = GlobalKind::Override { id: item.id.map(u32::from) };
            let id = self.add_global(module, item.name.as_deref(), ty, kind, span);
            self.overrides.push(id);
        }
        self.import_types(module);
        for (handle, constant) in naga.constants.iter() {
            let span = self.span(naga.constants.get_span(handle));
            let value = Importer::constant(self, module, constant.init, span)?;
            let is_declared = |name: &&str| self.text().is_none_or(|text| text.declarations.contains_key(name));
            let named =
                constant.name.as_deref().filter(is_declared).map(|name| self.named_constant(module, name, value, span));
            self.constants.push(named.map_or(Value::Const(value), Value::Global));
        }
        for (handle, item) in naga.overrides.iter() {
            let init = item.init.map(|init| Importer::initializer(self, module, init)).transpose()?;
            module.globals[self.overrides[handle.index()]].init = init;
        }
        for (handle, variable) in naga.global_variables.iter() {
            let id = self.variable(module, variable, self.span(naga.global_variables.get_span(handle)))?;
            self.globals.push(id);
        }
        for (_, function) in naga.functions.iter() {
            let callee = match self.intrinsic(function) {
                Some(intrinsic) => Callee::Intrinsic(intrinsic),
                None => Callee::Function(self.function(module, function)?),
            };
            self.functions.push(callee);
        }
        naga.entry_points.iter().try_for_each(|entry| self.entry_point(module, entry))
    }

    fn text(&self) -> Option<&'a Text<'a>> {
        if let Source::Wgsl(text) = self.source { Some(text) } else { None }
    }

    /// For SPIR-V: the facts, and the id that stands in naga's module in place of a name.
    fn spirv_id(&self, name: Option<&str>) -> Option<(&'a Facts, Id)> {
        if let Source::Spirv(facts) = self.source { Some((facts, name?.parse().ok()?)) } else { None }
    }

    fn span(&self, span: naga::Span) -> Span {
        self.text().map_or(Span::NONE, |text| text.span(span))
    }

    /// What the user called something.
    fn name(&self, module: &mut Module, name: Option<&str>) -> Option<Symbol> {
        match self.source {
            Source::Wgsl(_) => Some(module.symbol(name?)),
            Source::Spirv(facts) => {
                let id = name?.parse().ok()?;
                let sampler = |texture: &Id| Some(facts.index.name((*texture, None))? + "_sampler");
                Some(
                    module.symbol(
                        &facts.handles.textures.get(&id).map_or_else(|| facts.index.name((id, None)), sampler)?,
                    ),
                )
            }
        }
    }

    fn comment(&self, module: &mut Module, name: Option<&str>) -> Option<Symbol> {
        Some(module.symbol(&self.text()?.comment_of(name?)?))
    }

    fn add_global(
        &mut self,
        module: &mut Module,
        name: Option<&str>,
        ty: Type,
        kind: GlobalKind,
        span: Span,
    ) -> GlobalId {
        let unnamed = if matches!(kind, GlobalKind::Override { .. }) { "constant" } else { "global" };
        let symbol = self.name(module, name).unwrap_or_else(|| module.symbol(unnamed));
        let mut global = Global::new(symbol, ty, kind, span);
        let id = match name.and_then(|name| self.reserved.remove(name)) {
            Some(ir::Item::Global(id)) => {
                global.comment = self.comment(module, name);
                id
            }
            _ => module.globals.reserve(),
        };
        module.globals.set(id, Some(global.into()));
        self.by_id.extend(self.spirv_id(name).map(|(_, spirv_id)| (spirv_id, ir::Item::Global(id))));
        id
    }

    /// An abstract constant becomes one named constant for each type at which it is used.
    fn named_constant(&mut self, module: &mut Module, name: &'a str, value: Const, span: Span) -> GlobalId {
        if let Some(&known) = self.named_constants.get(&(name, value)) {
            return known;
        }
        let span = self.text().and_then(|text| text.declaration_span(name)).unwrap_or(span);
        let id = self.add_global(module, Some(name), module.constants[value].ty, GlobalKind::Constant(value), span);
        self.named_constants.insert((name, value), id);
        id
    }

    fn variable(&mut self, module: &mut Module, variable: &naga::GlobalVariable, span: Span) -> Result<GlobalId> {
        let name = variable.name.as_deref();
        if let Some((text, name)) = self.text().zip(name).filter(|(text, name)| !text.declares_variable(name)) {
            // A long table, one of its pieces, which nothing uses, or the holder of a library's constant.
            let Some(init) = variable.init else { return Ok(module.globals.reserve()) };
            let name = name.strip_prefix(super::library::HOLDER).unwrap_or(name);
            let name = text.declarations.get_key_value(name).map_or("table", |(&name, _)| name);
            let value = Importer::constant(self, module, init, span)?;
            return Ok(self.named_constant(module, name, value, span));
        }
        let stored = self.compared(module, name, self.ty(variable.ty, span)?);
        let binding = variable.binding.map(|naga::ResourceBinding { group, binding }| Binding { group, binding });
        let resource = GlobalKind::Resource(Resource { binding, ..Resource::default() });
        let (ty, kind) = match variable.space {
            naga::AddressSpace::Handle => (stored, resource),
            space => match types::space(space).map_err(|message| Diagnostic::error(span, message))? {
                space if space.is_buffer() => (Type::pointer(space, stored), resource),
                space => (Type::pointer(space, stored), GlobalKind::Variable),
            },
        };
        let id = self.add_global(module, name, ty, kind, span);
        let qualifiers = &mut module.globals[id].qualifiers;
        qualifiers.coherent = variable.memory_decorations.contains(naga::MemoryDecorations::COHERENT);
        qualifiers.volatile = variable.memory_decorations.contains(naga::MemoryDecorations::VOLATILE);
        if ty.space() != Some(ir::Space::Workgroup) {
            module.globals[id].init =
                variable.init.map(|init| Importer::initializer(self, module, init)).transpose()?;
        }
        if let Some((facts, spirv_id)) = self.spirv_id(name) {
            self.describe_resource(module, facts, spirv_id, id)?;
        }
        Ok(id)
    }

    fn intrinsic(&self, function: &naga::Function) -> Option<Intrinsic> {
        let name = function.name.as_deref();
        match self.source {
            Source::Wgsl(text) if name == Some(ELECT) && !text.declarations.contains_key(ELECT) => {
                Some(Intrinsic::Core(spirv::Op::GroupNonUniformElect))
            }
            _ => self.spirv_id(name).and_then(|(facts, id)| facts.intrinsics.get(&id).copied()),
        }
    }

    fn function(&mut self, module: &mut Module, source: &'a naga::Function) -> Result<FunctionId> {
        let name = source.name.as_deref();
        let declared = self.text().zip(name);
        let span = declared.and_then(|(text, name)| text.declaration_span(name)).unwrap_or_default();
        let result = source.result.as_ref().map_or(Ok(Type::Void), |result| self.ty(result.ty, span))?;
        let symbol = self.name(module, name).unwrap_or_else(|| module.symbol("helper"));
        let mut function = Function::new(symbol, result, span);
        function.comment = self.comment(module, name);
        if let Some((text, range)) = declared.and_then(|(text, name)| Some((text, text.declarations.get(name)?))) {
            function.filters = filters(module, text.filters(range.clone()));
        }
        let function = Importer::function(self, module, source, function)?;
        let id = match name.and_then(|name| self.reserved.remove(name)) {
            Some(ir::Item::Function(id)) => id,
            _ => module.functions.reserve(),
        };
        module.functions.set(id, Some(function.into()));
        self.by_id.extend(self.spirv_id(name).map(|(_, spirv_id)| (spirv_id, ir::Item::Function(id))));
        Ok(id)
    }

    fn entry_point(&mut self, module: &mut Module, source: &'a naga::EntryPoint) -> Result<()> {
        let id = self.function(module, &source.function)?;
        let span = module.functions[id].span;
        let refuse = |message: String| Diagnostic::error(span, message);
        let mut entry = EntryPoint::new(match source.stage {
            naga::ShaderStage::Vertex => Stage::Vertex,
            naga::ShaderStage::Fragment => Stage::Fragment,
            naga::ShaderStage::Compute => Stage::Compute,
            other => return Err(refuse(format!("WebGPU has no {other:?} stage"))),
        });
        for argument in &source.function.arguments {
            entry.inputs.push(types::io(argument.binding.as_ref()).map_err(refuse)?);
        }
        entry.output =
            types::io(source.function.result.as_ref().and_then(|result| result.binding.as_ref())).map_err(refuse)?;
        entry.early_depth_test = source.early_depth_test == Some(naga::EarlyDepthTest::Force);
        if entry.stage == Stage::Compute {
            let overrides = source.workgroup_size_overrides.unwrap_or_default();
            let axes =
                (1..3).rfind(|&axis| source.workgroup_size[axis] != 1 || overrides[axis].is_some()).unwrap_or(0) + 1;
            for (size, by_override) in source.workgroup_size.into_iter().zip(overrides).take(axes) {
                entry.workgroup_size.push(match by_override {
                    Some(expression) => Importer::initializer(self, module, expression)?,
                    None => Initializer::of(module.number(Type::U32, size.into())),
                });
            }
            match_size_types(module, &mut entry.workgroup_size);
        }
        if let Some(text) = self.text() {
            entry.static_use = self.written_use(module, text, &source.name);
        }
        module.functions[id].entry = Some(entry);
        Ok(())
    }

    /// The resources and overrides that the text of an entry point and its callees names.
    fn written_use(&self, module: &Module, text: &Text<'a>, entry: &'a str) -> ir::StaticUse {
        let mentions = text.mentions(entry);
        let declared = module.globals.iter().filter(|(_, global)| global.is_set_by_host());
        let named: FxHashMap<&str, GlobalId> = declared.map(|(id, global)| (&module[global.name], id)).collect();
        let mut static_use = ir::StaticUse::default();
        static_use.globals.extend(mentions.names.iter().filter_map(|name| named.get(name)));
        for [texture, sampler] in mentions.sampled {
            if let (Some(&texture), Some(&sampler)) = (named.get(texture), named.get(sampler))
                && matches!(module.globals[sampler].ty, Type::Sampler { .. })
            {
                static_use.pairs.insert(ir::SampledPair { texture, sampler });
            }
        }
        static_use
    }
}

/// WGSL wants the sizes of a workgroup in one type, so plain numbers follow the overrides.
fn match_size_types(module: &mut Module, sizes: &mut [Initializer]) {
    let by_override = sizes.iter().find(|size| !matches!(size.value(), Value::Const(_)));
    let Some(ty) = by_override.map(|size| size.type_of(module, size.value())) else { return };
    for size in sizes {
        if let value @ Value::Const(_) = size.value() {
            *size = Initializer::of(module.number(ty, module.as_number(value).unwrap_or(1.0)));
        }
    }
}

/// One filter for each rule. Those on statements now cover their whole function, so the most lenient wins.
fn filters(module: &mut Module, mut found: Vec<(&str, String)>) -> Vec<DiagnosticFilter> {
    let strictness = |severity: &str| ["off", "info", "warning"].iter().take_while(|&&known| known != severity).count();
    found.sort_by(|a, b| (&a.1, strictness(a.0)).cmp(&(&b.1, strictness(b.0))));
    found.dedup_by(|later, earlier| later.1 == earlier.1);
    found
        .iter()
        .map(|(severity, rule)| DiagnosticFilter { severity: module.symbol(severity), rule: module.symbol(rule) })
        .collect()
}
