//! WebGPU cannot be told to run depth and stencil tests before a fragment shader.
//!
//! ```text
//! layout(early_fragment_tests) in;
//! void main() { … }                  =>   void main() { … }
//! ```

use super::shared::{edit_functions, entries};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Build;
use crate::options::Stage;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct DropEarlyTests;

impl Pass for DropEarlyTests {
    fn name(&self) -> &'static str {
        "drop-early-tests"
    }

    fn help(&self) -> &'static str {
        "Removes the request for depth tests before the fragment shader, which WebGPU lacks"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let shaders = entries(cx.module(), Stage::Fragment);
        edit_functions(cx, shaders, |cx| {
            if !cx.function().entry.as_ref().is_some_and(|entry| entry.early_depth_test) {
                return;
            }
            if let Some(entry) = cx.edit_header().entry {
                entry.early_depth_test = false;
            }
            let message = "WebGPU cannot force depth tests to run before the fragment shader";
            cx.report(Diagnostic::warning(cx.function().span, message).with_code(Code::Dropped));
        });
    }
}
