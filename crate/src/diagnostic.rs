//! Errors, warnings and remarks, each at its place in the source.

use serde::{Deserialize, Serialize};

use crate::options::keywords;
use crate::source::Span;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// What the compiler did, or did not do and why.
    Remark,
    /// The result is usable, but has lost or changed something.
    Warning,
    /// There is no result.
    Error,
}

keywords! {
    /// What kind of thing a diagnostic says. Programs match on this, never on the message.
    #[non_exhaustive]
    pub enum Code {
        /// Anything that has no closer code.
        Other = "other",
        /// The input is not well formed in its language.
        Syntax = "syntax",
        /// The input is well formed, but breaks a rule of its language.
        Invalid = "invalid",
        /// The input is valid, but uses a feature that is not read, or that the target lacks.
        Unsupported = "unsupported",
        /// The input or the result is past a stated limit.
        Limit = "limit",
        /// An option's value is wrong.
        BadOption = "bad-option",
        /// The target lacks something, and the output does without it.
        Dropped = "dropped",
        /// The host has to bind, fill or set up something otherwise than for the source.
        InterfaceChanged = "interface-changed",
        /// The output has gained a uniform for the size of the render target.
        TargetSizeAdded = "target-size-added",
        /// Control flow is not uniform where the target needs it to be.
        Uniformity = "uniformity",
        /// A fault in shaderlens.
        Internal = "internal",
    }
}

/// One message to the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// Whether there is still a result.
    pub severity: Severity,
    /// Its kind, for programs.
    pub code: Code,
    /// One sentence, for people. Any release may reword it.
    pub message: std::borrow::Cow<'static, str>,
    /// Its place in the source, or [`Span::NONE`].
    pub span: Span,
    /// Text for places in the source: for `span` itself, or others such as a macro's definition.
    pub labels: Vec<(Span, String)>,
    /// Lines shown under the source: candidates, "did you mean", what to do, the context in which a pass was.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// A diagnostic with the code [`Code::Other`].
    pub fn new(severity: Severity, span: Span, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Diagnostic { severity, code: Code::Other, message: message.into(), span, labels: Vec::new(), notes: Vec::new() }
    }

    /// Why there is no result.
    pub fn error(span: Span, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// An error for an input or a result that is past a stated limit.
    pub(crate) fn limit(span: Span, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::error(span, message).with_code(Code::Limit)
    }

    /// What a usable result has lost or changed.
    pub fn warning(span: Span, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// What the compiler did, or did not do and why.
    pub fn remark(span: Span, message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self::new(Severity::Remark, span, message)
    }

    /// Sets its kind.
    pub fn with_code(self, code: Code) -> Self {
        Diagnostic { code, ..self }
    }

    /// Gives an error that has no closer code the one of the phase that found it.
    pub(crate) fn or_code(mut self, code: Code) -> Self {
        self.default_code(code);
        self
    }

    /// [`Diagnostic::or_code`], in place.
    pub(crate) fn default_code(&mut self, code: Code) {
        if self.is_error() && self.code == Code::Other {
            self.code = code;
        }
    }

    /// Adds text at a place in the source.
    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Adds a line under the source.
    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// Adds "did you mean" if one of `known` is close to `name`.
    pub fn with_suggestion<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        let most = name.len().div_ceil(4);
        let candidates = known.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= most);
        match candidates.map(|other| (distance(other), other)).filter(|(distance, _)| *distance <= most).min() {
            Some((_, nearest)) => self.with_note(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// Whether it means that there is no result.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
