//! A texture of the user's own: floats, with mip levels, a filter and a wrap.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::options::keywords;

keywords! {
    /// How a texture is sampled between texels.
    pub enum Filter {
        Nearest = "nearest",
        Linear = "linear",
        /// Linear, and between mip levels too.
        Mipmap = "mipmap",
    }
}

keywords! {
    /// What lies past a texture's edges.
    pub enum Wrap {
        Clamp = "clamp",
        Repeat = "repeat",
    }
}

/// The contents of one texture, and its sampler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Texture {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// One, the six faces of a cube, or the depth of a volume.
    pub layers: u32,
    /// Four channels a texel, layer by layer, each from the row at `v = 0`. JavaScript gives a `Float32Array`'s bytes.
    #[serde(serialize_with = "write_floats", deserialize_with = "read_floats")]
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array"))]
    pub texels: Arc<[f32]>,
    /// Between texels.
    pub filter: Filter,
    /// Past the edges.
    pub wrap: Wrap,
}

fn write_floats<S: Serializer>(floats: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&floats.iter().flat_map(|float| float.to_le_bytes()).collect::<Vec<u8>>())
}

fn read_floats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[f32]>, D::Error> {
    let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
    Ok(bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect())
}

impl Texture {
    /// A transparent black one, filtered linearly and clamped.
    pub fn zeros([width, height]: [u32; 2], layers: u32) -> Texture {
        let texels = vec![0.0; 4 * width as usize * height as usize * layers as usize].into();
        Texture { width, height, layers, texels, filter: Filter::Linear, wrap: Wrap::Clamp }
    }

    pub(super) fn is_whole(&self) -> bool {
        let count =
            [self.width, self.height, self.layers].iter().try_fold(4u64, |count, &side| count.checked_mul(side.into()));
        !self.texels.is_empty() && count == Some(self.texels.len() as u64)
    }

    pub(super) fn texel(&self, [x, y, layer]: [i64; 3]) -> [f32; 4] {
        let layer = layer.min(i64::from(self.layers) - 1);
        self.texels.as_chunks().0[((layer * i64::from(self.height) + y) * i64::from(self.width) + x) as usize]
    }

    /// Itself, and if it is filtered so, each level down to one texel.
    pub(super) fn levels(&self) -> Vec<Texture> {
        let has_next = |last: &Texture| self.filter == Filter::Mipmap && last.width.max(last.height) > 1;
        std::iter::successors(Some(self.clone()), |last| has_next(last).then(|| last.halved())).collect()
    }

    /// Each texel is a linear sample of this level at its centre, as GPUs make mip levels.
    fn halved(&self) -> Texture {
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let taps = |at: u32, small: u32, large: u32| {
            let position = (at as f32 + 0.5) * large as f32 / small as f32 - 0.5;
            let (low, share) = (position.floor() as i64, position.fract());
            [(low, 1.0 - share), ((low + 1).min(i64::from(large) - 1), share)]
        };
        let mut texels = Vec::new();
        for (layer, y) in (0..self.layers).flat_map(|layer| (0..height).map(move |y| (layer, y))) {
            for x in 0..width {
                let mut sum = [0.0; 4];
                for (row, row_weight) in taps(y, height, self.height) {
                    for (column, weight) in taps(x, width, self.width) {
                        let texel = self.texel([column, row, layer.into()]);
                        (0..4).for_each(|channel| sum[channel] += row_weight * weight * texel[channel]);
                    }
                }
                texels.extend(sum);
            }
        }
        Texture { width, height, texels: texels.into(), ..self.clone() }
    }
}
