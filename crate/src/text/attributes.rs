//! What declarations carry besides a name and a type: `[loose, group = 0]` in IR text, an object in the JSON graph.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::ir::{
    Accesses, Binding, Builtin, Const, Constant, DiagnosticFilter, Feature, Function, FunctionId, GlobalId, GlobalKind,
    GlslSettings, Interpolation, Io, Layout, Leniency, Location, Magnitude, Member, Module, Notation, Precision,
    Qualifiers, SampledPair, Sampling, Settings, StaticUse, StructType, Symbol, Type,
};
use crate::options::{DepthRange, Origin};

/// Attributes by name, without those that have their default.
pub(crate) type Attributes = serde_json::Map<String, Json>;

pub(crate) fn to_map(attributes: impl Serialize) -> Attributes {
    let Ok(Json::Object(mut map)) = serde_json::to_value(attributes) else { return Attributes::new() };
    map.retain(|_, value| {
        !matches!(value, Json::Null | Json::Bool(false)) && value.as_array().is_none_or(|all| !all.is_empty())
    });
    map
}

pub(crate) fn from_map<T: DeserializeOwned>(map: Attributes) -> Result<T, String> {
    serde_json::from_value(Json::Object(map))
        .map_err(|error| error.to_string().replace("unknown field", "unknown attribute"))
}

macro_rules! attributes {
    ($($(#[$doc:meta])* $name:ident { $($visibility:vis $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name { $($visibility $field: $ty,)* }
    )*};
}

attributes! {
    OfModule {
        origin: Option<Origin>,
        source_origin: Option<Origin>,
        draws_to_texture: bool,
        depth_range: Option<DepthRange>,
        provoking_vertex: Option<crate::ir::ProvokingVertex>,
        lenient_uniformity: bool,
        lenient_access: bool,
        lenient_bindings: bool,
        lenient_edge_cases: bool,
        relaxed_uniformity: bool,
        minify: bool,
        enables: Vec<String>,
        requires: Vec<String>,
        features: Vec<Feature>,
        notices: Vec<String>,
        vulkan_glsl: bool,
        varyings: Vec<(u32, String)>,
        stage_variables: bool,
        diagnostics: Vec<[String; 2]>,
    }
    OfStruct {
        size: Option<u32>,
    }
    OfMember {
        offset: Option<u32>,
        row_major: bool,
        default: Vec<f64>,
        target_size: bool,
        comment: Option<String>,
    }
    /// Of a member, or of an entry point's parameter or result.
    OfConnection {
        builtin: Option<Builtin>,
        invariant: bool,
        location: Option<u32>,
        interpolation: Option<Interpolation>,
        sampling: Option<Sampling>,
        blend_source: Option<u32>,
    }
    /// Of a value, a global, a member or a function's result.
    OfQualifiers {
        precise: bool,
        precision: Option<Precision>,
        coherent: bool,
        volatile: bool,
        restrict: bool,
    }
    OfResource {
        group: Option<u32>,
        binding: Option<u32>,
        layout: Option<Layout>,
        loose: bool,
        target_size: bool,
        anonymous: bool,
        pub sampler_of: Option<String>,
        read: bool,
        written: bool,
    }
    /// Of an instruction or a global.
    OfNotation {
        paragraph: bool,
        trailing_comment: bool,
        r#const: bool,
        rgba: bool,
        literals: Vec<String>,
        rows: Vec<u32>,
    }
    OfOverride {
        pub id: Option<u32>,
    }
    OfFunction {
        output_name: Option<String>,
        early_depth_test: bool,
        mixes_precisions: bool,
        keeps: Vec<String>,
        keeps_pairs: Vec<[String; 2]>,
        keeps_target_size: bool,
        diagnostics: Vec<[String; 2]>,
    }
}

/// Takes the qualifiers out of a larger set.
pub(crate) fn take_qualifiers(map: &mut Attributes) -> Result<Qualifiers, String> {
    let keys = ["precise", "precision", "coherent", "volatile", "restrict"];
    let own = keys.iter().filter_map(|key| map.shift_remove_entry(*key)).collect::<Attributes>();
    let OfQualifiers { precise, precision, coherent, volatile, restrict } = from_map(own)?;
    Ok(Qualifiers { precise, precision, coherent, volatile, restrict })
}

/// `map`, and then the qualifiers.
pub(crate) fn with_qualifiers(mut map: Attributes, qualifiers: Qualifiers) -> Attributes {
    if qualifiers != Qualifiers::default() {
        let Qualifiers { precise, precision, coherent, volatile, restrict } = qualifiers;
        map.extend(to_map(OfQualifiers { precise, precision, coherent, volatile, restrict }));
    }
    map
}

/// Takes the attributes of a connection out of a larger set.
pub(crate) fn take_io(map: &mut Attributes) -> Result<Option<Io>, String> {
    let keys = ["builtin", "invariant", "location", "interpolation", "sampling", "blend_source"];
    let own = keys.iter().filter_map(|key| map.shift_remove_entry(*key)).collect::<Attributes>();
    if own.is_empty() {
        return Ok(None);
    }
    let OfConnection { builtin, invariant, location, interpolation, sampling, blend_source } = from_map(own)?;
    match (builtin, location) {
        (Some(builtin), None) => Ok(Some(Io::Builtin { builtin, invariant })),
        (None, Some(location)) => Ok(Some(Io::Location(Location { location, interpolation, sampling, blend_source }))),
        _ => Err("an input or output has either `builtin` or `location`".to_owned()),
    }
}

pub(crate) fn read_io(mut map: Attributes) -> Result<Option<Io>, String> {
    let io = take_io(&mut map)?;
    from_map::<OfConnection>(map).map(|_| io)
}

pub(crate) fn of_io(io: Option<Io>) -> Attributes {
    match io {
        None => Attributes::new(),
        Some(Io::Builtin { builtin, invariant }) => {
            to_map(OfConnection { builtin: Some(builtin), invariant, ..OfConnection::default() })
        }
        Some(Io::Location(Location { location, interpolation, sampling, blend_source })) => {
            let location = Some(location);
            to_map(OfConnection { location, interpolation, sampling, blend_source, ..OfConnection::default() })
        }
    }
}

pub(crate) fn of_settings(names: &super::Names) -> Attributes {
    let module = names.module;
    let (settings, usual) = (&module.settings, Settings::default());
    let texts = |symbols: &[Symbol]| symbols.iter().map(|&symbol| module[symbol].to_owned()).collect();
    to_map(OfModule {
        origin: Some(settings.origin).filter(|&origin| origin != usual.origin),
        source_origin: settings.source_origin,
        draws_to_texture: settings.draws_to_texture,
        depth_range: Some(settings.depth_range).filter(|&range| range != usual.depth_range),
        provoking_vertex: Some(settings.provoking_vertex).filter(|&vertex| vertex != usual.provoking_vertex),
        lenient_uniformity: settings.lenient.uniformity,
        lenient_access: settings.lenient.access,
        lenient_bindings: settings.lenient.bindings,
        lenient_edge_cases: settings.lenient.edge_cases,
        relaxed_uniformity: false,
        minify: settings.minify,
        enables: texts(&settings.enables),
        requires: texts(&settings.requires),
        features: kept_features(module),
        notices: texts(&module.displaced_notices(|id| names.structs.contains(&id))),
        vulkan_glsl: settings.glsl.is_vulkan,
        varyings: settings.glsl.varyings.iter().map(|&(location, name)| (location, module[name].to_owned())).collect(),
        stage_variables: settings.glsl.has_stage_variables,
        diagnostics: filter_texts(module, &settings.filters),
    })
}

/// The host's view is only written where the code no longer shows it.
fn kept_features(module: &Module) -> Vec<Feature> {
    let mut kept = module.settings.features.clone();
    if !kept.is_empty() {
        let in_code = module.features_in_code();
        kept.retain(|feature| !in_code.contains(feature));
    }
    kept
}

pub(crate) fn read_settings(module: &mut Module, map: Attributes) -> Result<(), String> {
    let (given, usual): (OfModule, _) = (from_map(map)?, Settings::default());
    let lenient = match given.relaxed_uniformity {
        // Version 1 had one word for all four.
        true => Leniency::ALL,
        false => Leniency {
            uniformity: given.lenient_uniformity,
            access: given.lenient_access,
            bindings: given.lenient_bindings,
            edge_cases: given.lenient_edge_cases,
        },
    };
    module.settings = Settings {
        origin: given.origin.unwrap_or(usual.origin),
        source_origin: given.source_origin,
        draws_to_texture: given.draws_to_texture,
        host: None,
        common: usual.common,
        has_users_blocks: usual.has_users_blocks,
        fits_host: usual.fits_host,
        depth_range: given.depth_range.unwrap_or(usual.depth_range),
        provoking_vertex: given.provoking_vertex.unwrap_or(usual.provoking_vertex),
        lenient,
        minify: given.minify,
        enables: given.enables.iter().map(|text| directive(module, text)).collect::<Result<_, _>>()?,
        requires: given.requires.iter().map(|text| directive(module, text)).collect::<Result<_, _>>()?,
        features: given.features,
        notices: given.notices.iter().map(|text| module.symbol(text)).collect(),
        filters: filters(module, &given.diagnostics)?,
        comment: module.settings.comment,
        glsl: GlslSettings {
            is_vulkan: given.vulkan_glsl,
            varyings: given.varyings.iter().map(|(location, name)| (*location, module.symbol(name))).collect(),
            has_stage_variables: given.stage_variables,
        },
    };
    Ok(())
}

/// A word that printers copy into a directive as it is.
fn directive(module: &mut Module, text: &str) -> Result<Symbol, String> {
    match text.split('.').all(crate::registry::syntax::is_word) {
        true => Ok(module.symbol(text)),
        false => Err(format!("{text:?} is not a name")),
    }
}

fn filter_texts(module: &Module, filters: &[DiagnosticFilter]) -> Vec<[String; 2]> {
    filters.iter().map(|filter| [filter.severity, filter.rule].map(|symbol| module[symbol].to_owned())).collect()
}

fn filters(module: &mut Module, texts: &[[String; 2]]) -> Result<Vec<DiagnosticFilter>, String> {
    let mut filter = |[severity, rule]: &[String; 2]| {
        Ok(DiagnosticFilter { severity: directive(module, severity)?, rule: directive(module, rule)? })
    };
    texts.iter().map(&mut filter).collect()
}

pub(crate) fn of_notation(module: &Module, notation: &Option<Arc<Notation>>) -> Attributes {
    let Some(notation) = notation else { return Attributes::new() };
    to_map(OfNotation {
        paragraph: notation.starts_paragraph,
        trailing_comment: notation.has_trailing_comment,
        r#const: notation.is_const,
        rgba: notation.is_rgba,
        literals: notation.literals.values().map(|&digits| module[digits].to_owned()).collect(),
        rows: notation.rows.clone(),
    })
}

pub(crate) fn read_notation(module: &mut Module, map: Attributes) -> Result<Option<Arc<Notation>>, String> {
    if map.is_empty() {
        return Ok(None);
    }
    let given: OfNotation = from_map(map)?;
    if given.rows.contains(&0) {
        return Err("a row has at least one operand".to_owned());
    }
    let mut notation = Notation {
        starts_paragraph: given.paragraph,
        has_trailing_comment: given.trailing_comment,
        is_const: given.r#const,
        is_rgba: given.rgba,
        rows: given.rows,
        ..Notation::default()
    };
    for digits in &given.literals {
        let Some(magnitude) = Magnitude::read(digits) else {
            return Err(format!("{digits:?} is not the digits of a literal that both WGSL and GLSL have"));
        };
        notation.literals.insert(magnitude, module.symbol(digits));
    }
    Ok(Some(Arc::new(notation)))
}

pub(crate) fn of_struct(definition: &StructType) -> Attributes {
    to_map(OfStruct { size: definition.size })
}

pub(crate) fn read_struct_size(map: Attributes) -> Result<Option<u32>, String> {
    from_map(map).map(|given: OfStruct| given.size)
}

pub(crate) fn of_member(module: &Module, member: &Member) -> Attributes {
    let comment = member.comment.map(|text| module[text].to_owned());
    let mut map = of_io(member.io);
    let default = member.default.and_then(|constant| module.numbers(constant)).unwrap_or_default();
    let Member { offset, row_major, is_target_size: target_size, .. } = *member;
    map.extend(to_map(OfMember { offset, row_major, default, target_size, comment }));
    with_qualifiers(map, member.qualifiers)
}

pub(crate) fn read_member(module: &mut Module, name: &str, ty: Type, mut map: Attributes) -> Result<Member, String> {
    let io = take_io(&mut map)?;
    let qualifiers = take_qualifiers(&mut map)?;
    let OfMember { offset, row_major, default, target_size: is_target_size, comment } = from_map(map)?;
    let default = read_default(module, ty, &default)?;
    let comment = comment.map(|text| module.symbol(&text));
    Ok(Member {
        offset,
        row_major,
        io,
        default,
        is_target_size,
        qualifiers,
        comment,
        ..Member::new(module.symbol(name), ty)
    })
}

fn read_default(module: &mut Module, ty: Type, numbers: &[f64]) -> Result<Option<Const>, String> {
    if numbers.is_empty() {
        return Ok(None);
    }
    let Some(scalar) = module.types.element_scalar(ty).filter(|_| module.types.lanes(ty) == numbers.len()) else {
        return Err(format!("`default` does not fit {}", module.type_name(ty)));
    };
    let lanes = numbers.iter().map(|&number| scalar.encode(number)).collect();
    Ok(Some(module.constants.intern(Constant { ty, lanes })))
}

pub(crate) fn of_global(names: &super::Names, id: GlobalId) -> Attributes {
    let global = &names.module.globals[id];
    let of_kind = match &global.kind {
        GlobalKind::Override { id } => to_map(OfOverride { id: *id }),
        GlobalKind::Resource(resource) => to_map(OfResource {
            group: resource.binding.map(|binding| binding.group),
            binding: resource.binding.map(|binding| binding.binding),
            layout: Some(resource.layout).filter(|&layout| layout != Layout::Wgsl),
            loose: resource.loose,
            target_size: resource.is_target_size,
            anonymous: resource.anonymous,
            sampler_of: resource.sampler_of.map(|texture| names.global(texture).to_owned()),
            read: resource.accesses.reads && !names.accesses_in_code(id).reads,
            written: resource.accesses.writes && !names.accesses_in_code(id).writes,
        }),
        _ => Attributes::new(),
    };
    with_qualifiers(of_kind, global.qualifiers)
}

impl OfResource {
    /// Without `sampler_of`, whose name is the reader's to look up.
    pub(crate) fn resource(&self) -> crate::ir::Resource {
        crate::ir::Resource {
            binding: self.binding.map(|binding| Binding { group: self.group.unwrap_or(0), binding }),
            layout: self.layout.unwrap_or(Layout::Wgsl),
            loose: self.loose,
            is_target_size: self.target_size,
            anonymous: self.anonymous,
            sampler_of: None,
            accesses: Accesses { reads: self.read, writes: self.written },
        }
    }
}

pub(crate) fn of_function(names: &super::Names, id: FunctionId) -> Attributes {
    let (module, function) = (names.module, &names.module.functions[id]);
    let entry = function.entry.as_ref();
    let kept = entry.map(|entry| entry.static_use.without(&module.static_use_in_code(id))).unwrap_or_default();
    let name = |global: GlobalId| names.global(global).to_owned();
    let mut map = of_io(entry.and_then(|entry| entry.output));
    map.extend(to_map(OfFunction {
        output_name: entry.and_then(|entry| entry.output_name).map(|name| module[name].to_owned()),
        early_depth_test: entry.is_some_and(|entry| entry.early_depth_test),
        mixes_precisions: entry.is_some_and(|entry| entry.mixes_precisions),
        keeps: kept.globals.iter().copied().map(name).collect(),
        keeps_pairs: kept.pairs.iter().map(|pair| [name(pair.texture), name(pair.sampler)]).collect(),
        keeps_target_size: kept.needs_target_size,
        diagnostics: filter_texts(module, &function.filters),
    }));
    with_qualifiers(map, function.qualifiers)
}

fn read_static_use(reader: &super::Reader, given: &OfFunction) -> Result<StaticUse, String> {
    let global = |name: &str| reader.global_named(name, crate::source::Span::NONE).map_err(|error| error.to_string());
    let mut static_use = StaticUse { needs_target_size: given.keeps_target_size, ..StaticUse::default() };
    for name in &given.keeps {
        static_use.globals.insert(global(name)?);
    }
    for [texture, sampler] in &given.keeps_pairs {
        static_use.pairs.insert(SampledPair { texture: global(texture)?, sampler: global(sampler)? });
    }
    Ok(static_use)
}

pub(crate) fn read_function(
    reader: &mut super::Reader,
    function: &mut Function,
    mut map: Attributes,
) -> Result<(), String> {
    let output = take_io(&mut map)?;
    function.qualifiers = take_qualifiers(&mut map)?;
    let given: OfFunction = from_map(map)?;
    let static_use = read_static_use(reader, &given)?;
    let module = &mut reader.module;
    function.filters = filters(module, &given.diagnostics)?;
    match &mut function.entry {
        Some(entry) => {
            (entry.output, entry.early_depth_test) = (output, given.early_depth_test);
            entry.mixes_precisions = given.mixes_precisions;
            entry.output_name = given.output_name.map(|name| module.symbol(&name));
            entry.static_use = static_use;
        }
        None if static_use != StaticUse::default() => return Err("only an entry point keeps things in use".to_owned()),
        None if output.is_some() => return Err(NOT_AN_ENTRY_POINT.to_owned()),
        None => {}
    }
    Ok(())
}

pub(crate) const NOT_AN_ENTRY_POINT: &str = "only an entry point has inputs and outputs: put its stage before `fn`";
