//! What a device, and a browser's WGSL, must have for the output.

use std::collections::BTreeSet;

use crate::ir::{Access, Builtin, Feature, Global, Io, Layout, Module, Space, TexelFormat, Texture, TextureKind, Type};
use crate::passes::is_packed_tightly;

/// Names from `GPUFeatureName`, and from `navigator.gpu.wgslLanguageFeatures`.
#[derive(Default)]
pub(crate) struct Features {
    pub device: BTreeSet<String>,
    pub language: BTreeSet<String>,
}

impl Features {
    /// `connections` are the inputs and outputs of all entry points.
    pub(crate) fn of(module: &Module, connections: impl Iterator<Item = Io>) -> Features {
        let mut features = Features::default();
        for &name in &module.settings.enables {
            features.enable(&module[name]);
        }
        for &name in &module.settings.requires {
            features.require(&module[name]);
        }
        for feature in module.features() {
            match feature {
                Feature::F16 | Feature::Subgroups => features.enable(feature.name()),
                Feature::PackedIntegers | Feature::PointerParameters => features.require(feature.name()),
            }
        }
        for io in connections {
            features.connection(io);
        }
        for (_, global) in module.globals.iter() {
            match global.ty {
                Type::Texture(Texture { kind: TextureKind::Storage(format, access), .. }) => {
                    features.image(format, access);
                }
                Type::Pointer(Space::PushConstant, _) => features.require("immediate_address_space"),
                Type::Pointer(Space::Uniform, _) if has_storage_layout(module, global) => {
                    features.require("uniform_buffer_standard_layout");
                }
                _ => {}
            }
        }
        features
    }

    /// The device feature behind one of WGSL's `enable` directives.
    fn enable(&mut self, extension: &str) {
        self.device.insert(if extension == "f16" { "shader-f16".to_owned() } else { extension.replace('_', "-") });
    }

    fn require(&mut self, name: &str) {
        self.language.insert(name.to_owned());
    }

    fn connection(&mut self, io: Io) {
        if let Some(extension) = io.extension() {
            self.enable(extension);
        }
        if matches!(io, Io::Builtin { builtin: Builtin::SubgroupId | Builtin::NumSubgroups, .. }) {
            self.require("subgroup_id");
        }
    }

    fn image(&mut self, format: TexelFormat, access: Access) {
        use TexelFormat::*;
        if access != Access::Write {
            self.require("readonly_and_readwrite_storage_textures");
        }
        let is_read_write = access == Access::ReadWrite;
        let feature = match format {
            R32Uint | R32Sint | R32Float => return,
            Bgra8Unorm => "bgra8unorm-storage",
            _ if is_read_write => "texture-formats-tier2",
            Rgba8Unorm | Rgba8Snorm | Rgba8Uint | Rgba8Sint | Rgba16Uint | Rgba16Sint | Rgba16Float => return,
            Rg32Uint | Rg32Sint | Rg32Float | Rgba32Uint | Rgba32Sint | Rgba32Float => return,
            _ => "texture-formats-tier1",
        };
        self.device.insert(feature.to_owned());
    }
}

/// Only a WGSL source's uniform buffer can be this tight: any other has been padded or moved.
fn has_storage_layout(module: &Module, global: &Global) -> bool {
    global.resource().is_some_and(|resource| resource.layout == Layout::Wgsl)
        && is_packed_tightly(&module.types, Layout::Wgsl, global.ty.pointee().unwrap_or_default())
}
