//! WGSL and SPIR-V, which naga reads.

mod constants;
pub(crate) mod errors;
mod import;
mod library;
mod spirv;
pub(crate) mod wgsl;

use std::ops::Range;

use naga::valid::{FunctionError, ValidationError};

use self::import::{Source, import};
use super::Reader;
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::ir::Module;
use crate::options::Options;
use crate::source::{SourceFile, Span};

pub(crate) fn read_wgsl(reader: &mut Reader, file: &SourceFile) -> Option<Module> {
    from_wgsl(file, reader.options, reader.diagnostics).map_or_else(|error| reader.fail(error), Some)
}

pub(crate) fn read_spirv(reader: &mut Reader, input: &Input) -> Option<Module> {
    from_spirv(&input.bytes, reader.options, reader.diagnostics).map_or_else(|error| reader.fail(error), Some)
}

fn from_wgsl(file: &SourceFile, options: &Options, notes: &mut Vec<Diagnostic>) -> Result<Module, Diagnostic> {
    let end = file.text.len();
    let locate = |bytes: Range<usize>| file.span(bytes.start.min(end)..bytes.end.min(end));
    let tokens = wgsl::Tokens::new(&file.text);
    let validate = |module: &naga::Module| match wgsl::validate(module) {
        Err(error) if !browsers_accept(error.as_inner()) => Err(errors::from_validator(&error, &locate)),
        _ => Ok(()),
    };
    let module = read_with(&tokens, &locate, |module, text| {
        let again =
            |error| validate(&wgsl::parse(&wgsl::with_variables_for_lets(&module, text).ok_or(error)?, &locate)?);
        validate(&module).or_else(again).map(|()| module)
    })?;
    let text = wgsl::Text::new(file, tokens);
    let module = library::with_abstract_constants(&module, &text, &locate, notes).unwrap_or(module);
    let mut imported = import(&module, Source::Wgsl(&text), options, notes)?;
    wgsl::add_notation(&mut imported, &text);
    Ok(imported)
}

/// Has naga parse WGSL and gives its module and text to `validate`. If either fails, constant calls may be why.
pub(crate) fn read_with<T>(
    tokens: &wgsl::Tokens,
    locate: errors::Locate,
    validate: impl Fn(naga::Module, &str) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let (text, read) = (wgsl::prepared(tokens, locate)?, |text: &str| validate(wgsl::parse(text, locate)?, text));
    read(&text).or_else(|error| constants::fold_calls(&text).map_or(Err(error), |folded| read(&folded)))
}

/// Whether naga's validator has stopped at a language feature that it lacks. The import checks what is left.
fn browsers_accept(error: &ValidationError) -> bool {
    use naga::valid::{Disalignment, GlobalVariableError};
    matches!(
        error,
        ValidationError::Function { source: FunctionError::InvalidArgumentPointerSpace { .. }, .. }
            | ValidationError::GlobalVariable {
                source: GlobalVariableError::Alignment(
                    naga::AddressSpace::Uniform,
                    _,
                    Disalignment::ArrayStride { .. }
                        | Disalignment::MemberOffset { .. }
                        | Disalignment::MemberOffsetAfterStruct { .. }
                ),
                ..
            }
    )
}

fn from_spirv(bytes: &[u8], options: &Options, notes: &mut Vec<Diagnostic>) -> Result<Module, Diagnostic> {
    let (module, facts) =
        spirv::parse(bytes, &options.set).map_err(|message| Diagnostic::error(Span::NONE, message))?;
    for name in facts.fixed.iter().filter(|name| !options.set.contains_key(*name)) {
        let message = format!("the specialisation constant `{name}` sizes an array, so it is fixed at its default");
        notes.push(
            Diagnostic::warning(Span::NONE, message).with_note(format!("choose another with `--set {name}=VALUE`")),
        );
    }
    import(&module, Source::Spirv(&facts), options, notes)
}

/// The number that `--set` gives an override.
pub(crate) fn override_value(text: &str) -> Option<f64> {
    match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse().ok().filter(|value: &f64| value.is_finite()),
    }
}
