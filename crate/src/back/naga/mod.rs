//! SPIR-V, HLSL and MSL, which naga writes from the WGSL that we print.

mod hlsl;
mod hlsl_text;
mod msl;
mod resources;
mod spirv;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{Binding, BuiltIn, Expression, TypeInner};

use crate::diagnostic::Diagnostic;
use crate::front::naga::errors::{self, Locate};
use crate::front::naga::{read_with, wgsl};
use crate::options::{Format, Options};
use crate::source::Span;

/// Indices are clamped, as the IR promises.
const IN_BOUNDS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Translates WGSL to SPIR-V, HLSL or MSL. `locate` leads from bytes of `text` back to the user's source.
pub fn translate(
    text: &str,
    locate: Locate,
    format: Format,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let tokens = wgsl::Tokens::new(text);
    let has_doubles = tokens.at(0) == "enable" && (1..tokens.find(0, ";")).any(|index| tokens.at(index) == "wgpu_f64");
    if has_doubles && format == Format::Msl {
        return Err(Diagnostic::error(Span::NONE, "Metal has no 64-bit floats"));
    }
    let in_context =
        |error: Diagnostic| error.with_note(format!("found by naga, which writes the {} output", format.name()));
    let validate = |module, _: &str| match wgsl::validate(&module) {
        Ok(info) => Ok((module, info)),
        Err(error) => Err(errors::from_validator(&error, locate)),
    };
    let (module, info) = read_with(&tokens, locate, validate).map_err(in_context)?;
    let job = Job { module: &module, info: &info, locate, format };
    let values = job.override_values(options, warnings)?;
    let (module, info) =
        process_overrides(&module, &info, None, &values).map_err(|error| job.override_error(&error))?;
    let job = Job { module: &module, info: &info, ..job };
    match format {
        Format::Hlsl => hlsl::write(&job, warnings).map(String::into_bytes),
        Format::Msl => msl::write(&job).map(String::into_bytes),
        _ => spirv::write(&job),
    }
}

struct Job<'a> {
    module: &'a naga::Module,
    info: &'a ModuleInfo,
    locate: Locate<'a>,
    format: Format,
}

impl Job<'_> {
    fn span(&self, span: naga::Span) -> Span {
        span.to_range().map_or(Span::NONE, self.locate)
    }

    fn refusal(&self, error: &(dyn std::error::Error + 'static)) -> Diagnostic {
        let cause = errors::causes(error).join(": ");
        Diagnostic::error(Span::NONE, format!("cannot write this shader as {}: {cause}", self.format.name()))
    }

    /// The values that the user gave. Every other override takes its default, with a warning.
    fn override_values(
        &self,
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<PipelineConstants, Diagnostic> {
        let mut values = PipelineConstants::default();
        for (handle, item) in self.module.overrides.iter() {
            let Some(name) = &item.name else { continue };
            let span = self.span(self.module.overrides.get_span(handle));
            let key = override_key(item);
            if let Some(text) = options.set.get(name).or_else(|| options.set.get(&key)) {
                let not_a_number = || Diagnostic::error(span, format!("`{name}` takes one number, not `{text}`"));
                values.insert(key, crate::front::naga::override_value(text).ok_or_else(not_a_number)?);
            } else if item.init.is_some() {
                let message = format!("`{name}` is fixed at its default in {} output", self.format.name());
                warnings.push(
                    Diagnostic::warning(span, message).with_note(format!("choose another with `--set {name}=VALUE`")),
                );
            }
        }
        Ok(values)
    }

    fn override_error(&self, error: &PipelineConstantError) -> Diagnostic {
        let PipelineConstantError::MissingValue(key) = error else { return self.refusal(error) };
        let Some((handle, item)) = self.module.overrides.iter().find(|(_, item)| override_key(item) == *key) else {
            return self.refusal(error);
        };
        let name = item.name.as_ref().unwrap_or(key);
        let message = format!("{} output needs a value for the override `{name}`", self.format.name());
        Diagnostic::error(self.span(self.module.overrides.get_span(handle)), message)
            .with_note(format!("give it one with `--set {name}=VALUE`"))
    }

    fn reads_builtin(&self, wanted: impl Fn(BuiltIn) -> bool) -> bool {
        let is_wanted =
            |binding: &Option<Binding>| matches!(binding, Some(Binding::BuiltIn(builtin)) if wanted(*builtin));
        let mut arguments = self.module.entry_points.iter().flat_map(|entry| &entry.function.arguments);
        arguments.any(|argument| match &self.module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| is_wanted(&member.binding)),
            _ => is_wanted(&argument.binding),
        })
    }

    fn uses_subgroups(&self) -> bool {
        use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
        let helpers = self.module.functions.iter().map(|(_, function)| function);
        let functions = helpers.chain(self.module.entry_points.iter().map(|entry| &entry.function));
        functions.flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
            matches!(expression, Expression::SubgroupBallotResult | Expression::SubgroupOperationResult { .. })
        }) || self
            .reads_builtin(|builtin| matches!(builtin, NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize))
    }
}

/// What a pipeline calls an override.
fn override_key(item: &naga::Override) -> String {
    item.id.map_or_else(|| item.name.clone().unwrap_or_default(), |id| id.to_string())
}
