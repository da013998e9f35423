//! SPIR-V, HLSL and MSL. The IR is exported as a `naga::Module`, which naga validates and writes.

mod export;
mod hlsl;
mod hlsl_linking;
mod hlsl_samplers;
mod msl;
mod resources;
mod spirv;
mod spirv_amendments;
mod validator;

use std::ops::Range;

use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ModuleInfo, ValidationFlags};
use naga::{Binding, BuiltIn, Expression, Handle, TypeInner};

use self::validator::{causes, from_validator, validate_without};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::options::Format;
use crate::source::Span;

/// Indices are clamped, as the IR promises.
const IN_BOUNDS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Writes a module that is legal for the format, which is SPIR-V, HLSL or MSL.
pub(super) fn write(module: &Module, format: Format, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>, Diagnostic> {
    let exported = export::export(module, format, warnings)?;
    match format {
        Format::Hlsl => hlsl::write(exported, warnings).map(String::into_bytes),
        Format::Msl => msl::write(&exported).map(String::into_bytes),
        _ => spirv::write(&exported),
    }
}

fn validate(module: &naga::Module, format: Format, skipped: ValidationFlags) -> Result<ModuleInfo, Diagnostic> {
    validate_without(module, skipped).map_err(|error| {
        from_validator(&error, &span_of).with_note(format!("found by naga, which writes the {} output", format.name()))
    })
}

/// The export gives naga the source's own offsets.
fn span_of(bytes: Range<usize>) -> Span {
    Span { start: bytes.start as u32, end: bytes.end as u32 }
}

fn source_span(span: naga::Span) -> Span {
    span.to_range().map_or(Span::NONE, span_of)
}

fn refusal(format: Format, error: &(dyn std::error::Error + 'static)) -> Diagnostic {
    Diagnostic::error(
        Span::NONE,
        format!("cannot write this shader as {}: {}", format.name(), causes(error).join(": ")),
    )
}

/// One input or output of an entry point.
#[derive(Clone, Copy)]
struct Varying<'a> {
    name: Option<&'a str>,
    ty: Handle<naga::Type>,
    binding: &'a Binding,
}

/// The varying itself, or the members of its struct.
fn varyings<'a>(
    module: &'a naga::Module,
    name: Option<&'a str>,
    ty: Handle<naga::Type>,
    binding: Option<&'a Binding>,
) -> Vec<Varying<'a>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => vec![Varying { name, ty, binding }],
        (None, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|it| varyings(module, it.name.as_deref(), it.ty, it.binding.as_ref())).collect()
        }
        (None, _) => Vec::new(),
    }
}

fn inputs<'a>(module: &'a naga::Module, entry: &'a naga::EntryPoint) -> Vec<Varying<'a>> {
    let arguments = entry.function.arguments.iter();
    arguments.flat_map(|it| varyings(module, it.name.as_deref(), it.ty, it.binding.as_ref())).collect()
}

fn outputs<'a>(module: &'a naga::Module, entry: &'a naga::EntryPoint) -> Vec<Varying<'a>> {
    entry.function.result.iter().flat_map(|it| varyings(module, None, it.ty, it.binding.as_ref())).collect()
}

/// Whether an entry point reads or writes one of these.
fn has_builtin(module: &naga::Module, wanted: &[BuiltIn]) -> bool {
    let mut all = module.entry_points.iter().flat_map(|entry| [inputs(module, entry), outputs(module, entry)].concat());
    all.any(|varying| matches!(varying.binding, Binding::BuiltIn(builtin) if wanted.contains(builtin)))
}

fn uses_subgroups(module: &naga::Module) -> bool {
    let helpers = module.functions.iter().map(|(_, function)| function);
    let functions = helpers.chain(module.entry_points.iter().map(|entry| &entry.function));
    let has_operation = functions.flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(expression, Expression::SubgroupBallotResult | Expression::SubgroupOperationResult { .. })
    });
    let builtins = [BuiltIn::NumSubgroups, BuiltIn::SubgroupId, BuiltIn::SubgroupInvocationId, BuiltIn::SubgroupSize];
    has_operation || has_builtin(module, &builtins)
}
