//! An output as a panel shows it and a browser saves it.

use serde::Serialize;

use super::position::Utf16;
use super::{Inspector, Mark, Message};
use crate::back::reflection::{self, Reflection};
use crate::options::Format;

/// With neither `text` nor `bytes`, the diagnostics say why the format was refused.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub file_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The file's content, where that is not the text: SPIR-V, or the archive around an NNEF graph.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_bytes")]
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array<ArrayBuffer>"))]
    pub bytes: Option<Vec<u8>>,
    /// They may nest.
    pub marks: Vec<Mark>,
    pub diagnostics: Vec<Message>,
}

fn as_bytes<S: serde::Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes.as_deref().unwrap_or_default())
}

impl Inspector {
    /// The shader after a step, or after the last pass.
    pub fn output(&self, step: Option<usize>, format: Format) -> Output {
        let compilation = &self.compilation;
        let file_name = format!("{}.{}", compilation.stem, format.extension());
        match step.map_or_else(|| compilation.output(format), |step| compilation.output_at(step, format)) {
            Ok(output) => {
                let text = output.text().map(str::to_owned);
                let encoding = Utf16::new(text.as_deref().unwrap_or_default());
                // A back end adds instructions of its own, which the trace knows nothing of.
                let marks =
                    output.marks.iter().filter(|mark| step.is_some_and(|step| self.inst(step, mark.place).is_some()));
                Output {
                    file_name,
                    marks: marks.map(|mark| Mark::new(&encoding, &mark.bytes, mark.place)).collect(),
                    diagnostics: self.positions.messages(&output.warnings),
                    bytes: output.archive().or(text.is_none().then_some(output.bytes)),
                    text,
                }
            }
            Err(error) => {
                let diagnostics = self.positions.messages(&error.diagnostics);
                Output { file_name, text: None, bytes: None, marks: Vec::new(), diagnostics }
            }
        }
    }

    /// The source map of the last pass's WGSL or GLSL, if that is not refused.
    pub fn source_map(&self, format: Format) -> Option<String> {
        let output = self.compilation.output(format).ok().filter(|_| format.has_source_map())?;
        let file_name = format!("{}.{}", self.compilation.stem, format.extension());
        Some(super::source_map::source_map(&self.compilation, &output, &file_name, str::to_owned))
    }

    /// How to wire up the WGSL of a step, or of the last pass. There is none if WGSL is refused.
    pub fn reflection(&self, step: Option<usize>) -> Option<Reflection> {
        let (module, _) = self.compilation.legalized(step, Format::Reflection).ok()?;
        Some(reflection::reflect(&module))
    }
}
