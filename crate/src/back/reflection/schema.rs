//! The shape of the reflection JSON. Where WebGPU has a word for something, that word is used.

use serde::Serialize;

use crate::ir::Control;
use crate::options::{Origin, Stage, keywords};

/// Everything needed to wire up the WGSL output of a compilation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reflection {
    /// The version of this format.
    pub version: u32,
    /// Where the source counts a fragment's position from. The WGSL draws the same picture, upright, either way.
    pub origin: Origin,
    /// Whether it draws to a texture. Its rows then stay in the source's order, and y is not flipped.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "js", tsify(optional))]
    pub draws_to_texture: bool,
    /// The host whose controls the members have: `isf`, `retroarch`, `book-of-shaders` or `glslsandbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// What `requestDevice` has to be given as `requiredFeatures`.
    pub features: Vec<String>,
    /// What `navigator.gpu.wgslLanguageFeatures` has to hold.
    pub language_features: Vec<String>,
    /// In the source's order.
    pub entry_points: Vec<EntryPointInfo>,
    /// Sorted by group, then binding.
    pub bindings: Vec<BindingInfo>,
    /// The constants that a pipeline can set.
    pub overrides: Vec<OverrideInfo>,
    /// The members of a WGSL source's `var<immediate>`, which has no binding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub immediates: Option<Vec<MemberInfo>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryPointInfo {
    pub name: String,
    pub stage: Stage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[WorkgroupAxis; 3]>,
    pub inputs: Vec<VaryingInfo>,
    pub outputs: Vec<VaryingInfo>,
    /// The names of the bindings that it uses: those that WebGPU's `layout: "auto"` expects.
    pub bindings: Vec<String>,
    /// Which of its textures it samples with which sampler.
    pub samples: Vec<SampleInfo>,
    /// The names of the overrides that it uses.
    pub overrides: Vec<String>,
}

/// A texture and a sampler that are used together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct SampleInfo {
    /// The name of the texture's binding.
    pub texture: String,
    /// The name of the sampler's binding.
    pub sampler: String,
}

/// The size of a workgroup along one axis: a number, or the name of the override that gives it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(untagged)]
pub enum WorkgroupAxis {
    Fixed(u32),
    Override(String),
}

/// An input or output of a stage. It has a `location` or a `builtin`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct VaryingInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<String>,
    /// `perspective`, `linear` or `flat`, between stages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interpolation: Option<String>,
    /// Between stages: `center`, `centroid` or `sample`, or for `flat`, `first` or `either`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampling: Option<String>,
    /// For a colour output under dual-source blending: 0 or 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blend_source: Option<u32>,
    /// For a vertex input, the `GPUVertexFormat` that fills it without conversion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

keywords! {
    pub enum BindingKind {
        Uniform = "uniform",
        Storage = "storage",
        Texture = "texture",
        StorageTexture = "storage-texture",
        ExternalTexture = "external-texture",
        Sampler = "sampler",
    }
}

/// One resource. Which of `buffer`, `texture`, `storageTexture`, `externalTexture` and `sampler` it has follows from
/// `kind`; each can be given to `createBindGroupLayout` as it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BindingInfo {
    pub name: String,
    pub group: u32,
    pub binding: u32,
    pub kind: BindingKind,
    /// The stages whose entry points use it. Empty if none does.
    pub stages: Vec<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer: Option<BufferInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<TextureInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_texture: Option<StorageTextureInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler: Option<SamplerInfo>,
    /// Present, and empty, for a video frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_texture: Option<ExternalTextureInfo>,
}

/// The layout of an external texture has nothing to say.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ExternalTextureInfo {}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BufferInfo {
    /// `uniform`, `storage` or `read-only-storage`.
    #[serde(rename = "type")]
    pub ty: String,
    /// In bytes, counting one element of a runtime-sized array.
    pub min_binding_size: u32,
    /// The members of the buffer's struct. A buffer of another type has one member, with the buffer's name.
    pub members: Vec<MemberInfo>,
}

/// A value in a buffer, as the source declares it. It has `scalar` or, if it is a struct, `members`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    /// In bytes from the start of the struct that holds it.
    pub offset: u32,
    pub size: u32,
    /// The dimensions of an array, outermost first. The fields below then describe one element.
    pub array: Vec<ArrayInfo>,
    /// `f32`, `f16`, `f64`, `i32`, `u32` or `bool`. A `bool` is stored as a `u32`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scalar: Option<String>,
    /// The lanes of a vector or of a matrix's column; otherwise 1.
    pub rows: u32,
    /// The columns of a matrix; otherwise 1.
    pub columns: u32,
    /// Bytes from one column of a matrix to the next, or from one row to the next if `rowMajor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix_stride: Option<u32>,
    pub row_major: bool,
    pub members: Vec<MemberInfo>,
    /// The initial value that the source gives a uniform, column by column. The host has to write it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Vec<f64>>,
    /// `target-size` if the host has to write the render target's width and height here, for the y flip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// How the source's host sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ArrayInfo {
    /// Absent for a runtime-sized array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    pub stride: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextureInfo {
    /// `float`, `unfilterable-float`, `sint`, `uint` or `depth`.
    pub sample_type: String,
    /// `1d`, `2d`, `2d-array`, `cube`, `cube-array` or `3d`.
    pub view_dimension: String,
    pub multisampled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StorageTextureInfo {
    /// `read-only`, `write-only` or `read-write`.
    pub access: String,
    pub format: String,
    pub view_dimension: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct SamplerInfo {
    /// `filtering`, `comparison`, or `non-filtering` for one that meets a depth or integer texture.
    #[serde(rename = "type")]
    pub ty: String,
    /// The texture with which it made one combined sampler in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct OverrideInfo {
    pub name: String,
    /// If present, a pipeline's `constants` names the override by this number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(rename = "type")]
    pub ty: String,
    /// Whether a pipeline that uses it has to give it a value.
    pub required: bool,
    /// Its value otherwise, unless that depends on other overrides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<f64>,
}
