//! Settles which GLSL is written: GLSL ES 3.00 for a shader that fits WebGL 2, and else Vulkan GLSL 450.
//!
//! ```text
//!                                    settings [vulkan_glsl]
//! storage @points: array<vec4f>  =>  storage @points: array<vec4f>
//! ```

use super::target::obstacle_to_es;
use crate::ir::{Build, ProvokingVertex};
use crate::options::{DepthRange, Origin};
use crate::passes::legalize::{ChangeProvokingVertex, FlipY, RemapDepth};
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

pub(crate) const FLIP_Y: FlipY = FlipY {
    name: "flip-y-for-glsl",
    help: "Keeps the picture upright where the chosen GLSL counts y from the other edge",
    origin: |module| if module.settings.glsl.is_vulkan { Origin::TopLeft } else { Origin::BottomLeft },
};

pub(crate) const REMAP_DEPTH: RemapDepth = RemapDepth {
    name: "remap-depth-for-glsl",
    help: "Gives a vertex's depth the range of the chosen GLSL",
    range: |module| if module.settings.glsl.is_vulkan { DepthRange::ZeroToOne } else { DepthRange::MinusOneToOne },
};

pub(crate) const CHANGE_PROVOKING_VERTEX: ChangeProvokingVertex = ChangeProvokingVertex {
    target: |module| if module.settings.glsl.is_vulkan { ProvokingVertex::First } else { ProvokingVertex::Last },
};

pub(crate) struct ChooseVersion;

impl Pass for ChooseVersion {
    fn name(&self) -> &'static str {
        "choose-glsl-version"
    }

    fn help(&self) -> &'static str {
        "Chooses Vulkan GLSL 450 for a shader that does not fit GLSL ES 3.00"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        match obstacle_to_es(cx.module(), &cx.items()) {
            Some((span, what)) => {
                cx.remark(span, |_| format!("Vulkan GLSL 450 is written, since GLSL ES 3.00 lacks {what}"));
                if !cx.module().settings.glsl.is_vulkan {
                    cx.edit_settings().glsl.is_vulkan = true;
                }
            }
            None if cx.module().settings.glsl.is_vulkan => {
                cx.remark(Span::NONE, |_| "Vulkan GLSL 450 is written, since another stage of the module needs it");
            }
            None => {}
        }
    }
}
