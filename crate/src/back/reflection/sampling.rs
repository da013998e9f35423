//! The sample types and sampler kinds of a layout, which follow from which texture meets which sampler.

use rustc_hash::FxHashSet;

use crate::ir::{GlobalId, Module, SampledPair, Scalar, StaticUse, Texture, TextureKind, Type};

pub(crate) struct Sampling {
    /// The textures that meet a sampler. The rest take formats that cannot be filtered, too.
    sampled: FxHashSet<GlobalId>,
    /// The samplers that meet a texture which cannot be filtered.
    unfiltered: FxHashSet<GlobalId>,
}

impl Sampling {
    pub(crate) fn of<'a>(module: &Module, uses: impl Iterator<Item = &'a StaticUse>) -> Sampling {
        let mut pairs: Vec<SampledPair> = uses.flat_map(|static_use| static_use.pairs.iter().copied()).collect();
        if module.is_library() {
            pairs.extend(module.sampled_pairs(&module.callees_first()));
        }
        let sampled = pairs.iter().map(|pair| pair.texture).collect();
        for (sampler, global) in module.globals.iter() {
            let half = global.resource().and_then(|resource| resource.sampler_of);
            pairs.extend(half.map(|texture| SampledPair { texture, sampler }));
        }
        pairs.retain(|pair| !can_be_filtered(module.globals[pair.texture].ty));
        Sampling { sampled, unfiltered: pairs.iter().map(|pair| pair.sampler).collect() }
    }

    /// A `GPUSamplerBindingType`.
    pub(crate) fn sampler_type(&self, sampler: GlobalId, is_comparison: bool) -> &'static str {
        if is_comparison {
            "comparison"
        } else if self.unfiltered.contains(&sampler) {
            "non-filtering"
        } else {
            "filtering"
        }
    }

    /// A `GPUTextureSampleType`.
    pub(crate) fn sample_type(&self, id: GlobalId, texture: Texture) -> &'static str {
        match texture.kind {
            TextureKind::Depth => "depth",
            TextureKind::Sampled(Scalar::I32) => "sint",
            TextureKind::Sampled(Scalar::U32) => "uint",
            _ if self.sampled.contains(&id) && !texture.multisampled => "float",
            _ => "unfilterable-float",
        }
    }
}

fn can_be_filtered(ty: Type) -> bool {
    matches!(ty, Type::Texture(Texture { kind: TextureKind::Sampled(Scalar::F32) | TextureKind::External, .. }))
}
