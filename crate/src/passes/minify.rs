//! Asks the printers for the shortest text.

use crate::ir::Build;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct Minify;

impl Pass for Minify {
    fn name(&self) -> &'static str {
        "minify"
    }

    fn help(&self) -> &'static str {
        "Has WGSL and GLSL printed with short names and no spare characters; licences and a library's names stay"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        if !cx.module().settings.minify {
            cx.edit_settings().minify = true;
        }
    }
}
