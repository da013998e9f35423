//! GLSL without an entry point: a library, whose functions, structs and constants are for other shaders to use.

use super::{Context, Lowered, Reported};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::glsl::syntax::ast::ItemKind;

impl Context<'_> {
    /// Ends a shader that has no `main`, or says why it is no library either.
    pub(super) fn finish_library(&mut self) -> Lowered<()> {
        let has_outputs = self.interface.variables.iter().any(|variable| variable.is_output);
        let misspelt =
            self.signatures.iter().map(|signature| self.text(signature.name)).find(|name| is_nearly_main(name));
        let declares =
            self.ast.items.iter().any(|item| !matches!(item.kind, ItemKind::Nothing | ItemKind::Precision(..)));
        let defines = self.stream.macros.iter().any(|definition| !definition.span.is_none());
        if has_outputs || misspelt.is_some() || self.program.is_pair || !(declares || defines) {
            let note = match misspelt {
                Some("mainVR") => "of Shadertoy's entry points, `mainVR` is not supported".to_owned(),
                Some(name) => format!("is `{name}` meant to be `main`, or Shadertoy's `mainImage`?"),
                None => "define `void main()`, or Shadertoy's `void mainImage(out vec4 fragColor, in vec2 fragCoord)`"
                    .to_owned(),
            };
            return Err(self.report(self.error("the shader has no `main`").with_note(note)));
        }
        if self.errors > 0 {
            return Err(Reported);
        }
        let is_previewed = self.options.function.is_some();
        if let Some(id) = self.finish_initializers().filter(|_| !is_previewed) {
            let message = "some globals have initial values that are not constant: call `init_globals` first";
            self.warn_user_of_library(Diagnostic::warning(self.program.module.functions[id].span, message));
        }
        for input in std::mem::take(&mut self.interface.variables).into_iter().filter(|_| !is_previewed) {
            let message = format!("a library has no inputs, so `{}` is a private variable: set it first", input.key);
            self.warn_user_of_library(Diagnostic::warning(input.span, message));
        }
        let last_comment = self.take_comment(u32::MAX);
        self.add_to_heading(last_comment);
        Ok(())
    }

    fn warn_user_of_library(&mut self, warning: Diagnostic) {
        self.diagnostics.push(warning.with_code(Code::InterfaceChanged));
    }
}

fn is_nearly_main(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    matches!(name.as_str(), "main" | "mian" | "mainvr") || strsim::damerau_levenshtein(&name, "mainimage") <= 1
}
