//! naga's validator, for the modules that it is given to write, and its errors as diagnostics.

use std::error::Error;
use std::ops::Range;

use naga::WithSpan;
use naga::valid::{
    Capabilities, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationError, ValidationFlags, Validator,
};

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Finds the place in the user's source for one of naga's spans.
pub(super) type Locate<'a> = &'a dyn Fn(Range<usize>) -> Span;

pub(super) fn validate_without(
    module: &naga::Module,
    skipped: ValidationFlags,
) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    // naga's uniformity analysis is not WGSL's, and refuses shaders that browsers accept.
    Validator::new(ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY - skipped, Capabilities::all())
        .subgroup_stages(ShaderStages::all())
        .subgroup_operations(SubgroupOperationSet::all())
        .validate(module)
}

/// The innermost cause becomes the message, at the narrowest place that naga names.
pub(super) fn from_validator(error: &WithSpan<impl Error + 'static>, locate: Locate) -> Diagnostic {
    let narrowest = error
        .spans()
        .filter_map(|(span, _)| span.to_range())
        .map(locate)
        .filter(|span| !span.is_empty())
        .min_by_key(|span| span.len());
    let mut causes = causes(error.as_inner());
    let message = causes.pop().unwrap_or_default();
    causes.retain(|cause| !cause.ends_with("is invalid") && *cause != message);
    Diagnostic { notes: causes, ..Diagnostic::error(narrowest.unwrap_or(Span::NONE), message) }
}

/// An error and what led to it, outermost first.
pub(super) fn causes(error: &(dyn Error + 'static)) -> Vec<String> {
    std::iter::successors(Some(error), |&error| error.source()).map(|error| plain(&error.to_string())).collect()
}

/// Leaves out naga's arena indices, such as `[12]`, which mean nothing to a user.
fn plain(message: &str) -> String {
    let is_index = |word: &str| {
        let inner = word.trim_end_matches([',', '.', ':']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        inner.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let mut text = message.split(' ').filter(|word| !is_index(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    text
}
