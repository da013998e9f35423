//! Names for ops, and ops for names.

pub mod syntax;
pub(crate) mod text;

/// Placeholder.
#[derive(Clone, Default)]
pub struct Stack {}

impl Stack {
    /// This stack with the fragments that a rules file defines.
    pub(crate) fn with_fragments(
        &self,
        _rules: &crate::source::SourceFile,
    ) -> Result<Stack, crate::diagnostic::Diagnostic> {
        Ok(self.clone())
    }
}
