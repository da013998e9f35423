//! What a user can ask of a compilation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Declares an enum whose values the CLI, JSON and JavaScript all spell the same way.
macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "js", derive(tsify::Tsify))]
        $visibility enum $name { $($(#[$doc])* #[doc = concat!("\n\nSpelled `", $text, "`.")] #[serde(rename = $text)] $variant,)* }

        #[allow(dead_code, reason = "not every enum needs all three")]
        impl $name {
            /// Every value.
            $visibility const ALL: &[$name] = &[$($name::$variant),*];

            /// How options, JSON and JavaScript spell it.
            $visibility fn name(self) -> &'static str {
                match self { $($name::$variant => $text,)* }
            }

            /// The value that is spelled so.
            $visibility fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.name() == name)
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    /// An input language.
    #[non_exhaustive]
    pub enum Language {
        /// GLSL with a `main`; the dialect comes from `#version` and the content.
        Glsl = "glsl",
        /// GLSL with Shadertoy's `mainImage` and uniforms.
        Shadertoy = "shadertoy",
        Wgsl = "wgsl",
        Spirv = "spirv",
        Nnef = "nnef",
        Onnx = "onnx",
        Ir = "ir",
        Json = "json",
    }
}

keywords! {
    /// An output format.
    #[non_exhaustive]
    pub enum Format {
        Wgsl = "wgsl",
        Glsl = "glsl",
        Spirv = "spirv",
        Hlsl = "hlsl",
        Msl = "msl",
        Ir = "ir",
        Json = "json",
        Dot = "dot",
        Nnef = "nnef",
        NnefTract = "nnef-tract",
        Onnx = "onnx",
        Reflection = "reflection",
    }
}

impl Format {
    /// What the name of a file in this format ends with, after a dot.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Format::Spirv => "spv",
            Format::Msl => "metal",
            Format::Ir => "slir",
            Format::Nnef | Format::NnefTract => "nnef.tgz",
            Format::Reflection => "reflection.json",
            Format::Wgsl | Format::Glsl | Format::Hlsl | Format::Json | Format::Dot | Format::Onnx => self.name(),
        }
    }

    pub(crate) fn has_source_map(self) -> bool {
        matches!(self, Format::Wgsl | Format::Glsl)
    }

    /// Whether it is a language for a GPU, and not a graph or a description.
    pub(crate) fn is_shader(self) -> bool {
        matches!(self, Format::Wgsl | Format::Glsl | Format::Spirv | Format::Hlsl | Format::Msl)
    }
}

keywords! {
    /// The part of a pipeline that an entry point runs in.
    pub enum Stage {
        Vertex = "vertex",
        Fragment = "fragment",
        Compute = "compute",
    }
}

keywords! {
    /// The family of GLSL whose rules apply.
    pub enum Dialect {
        Es100 = "es100",
        Es300 = "es300",
        Es310 = "es310",
        Desktop = "desktop",
        Vulkan = "vulkan",
    }
}

keywords! {
    /// What one of Shadertoy's `iChannel0` to `iChannel3` holds.
    pub enum Channel {
        Image = "2d",
        Cube = "cube",
        Volume = "3d",
    }
}

keywords! {
    /// What a shader draws, by the names of Shadertoy's tabs.
    pub enum Role {
        /// The screen.
        Image = "image",
        /// A texture that a shader reads later.
        Buffer = "buffer",
        /// The six faces of such a texture.
        Cubemap = "cubemap",
        /// Samples of sound, one a pixel.
        Sound = "sound",
    }
}

impl Role {
    pub(crate) fn draws_to_texture(self) -> bool {
        self != Role::Image
    }
}

keywords! {
    /// Where a fragment's position counts from.
    pub enum Origin {
        /// WebGPU and Vulkan.
        TopLeft = "top-left",
        /// OpenGL, WebGL and Shadertoy.
        BottomLeft = "bottom-left",
    }
}

keywords! {
    /// The range of depth that a vertex shader's position is written for.
    pub enum DepthRange {
        /// WebGPU and Vulkan.
        ZeroToOne = "zero-to-one",
        /// OpenGL and WebGL.
        MinusOneToOne = "minus-one-to-one",
    }
}

/// Everything about a compilation but its input. Whatever is `None` is inferred.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// The input's language.
    pub from: Option<Language>,
    /// The family of GLSL whose rules apply.
    pub dialect: Option<Dialect>,
    /// The stage of a GLSL shader.
    pub stage: Option<Stage>,
    /// The one entry point to keep.
    pub entry: Option<String>,
    /// A preset, or pass names with commas.
    pub passes: String,
    /// The format that the result is for, if the passes that prepare for it should be part of the pipeline.
    pub to: Option<Format>,
    /// Preprocessor macros, or the features that WESL's `@if` tests.
    pub defines: BTreeMap<String, String>,
    /// GLSL or WGSL that comes before the source: Shadertoy's Common tab, or an engine's declarations.
    pub prelude: String,
    /// The kind of each Shadertoy channel, by number.
    pub channels: [Option<Channel>; 4],
    /// Where the source's `gl_FragCoord` counts from.
    pub origin: Option<Origin>,
    /// What the shader draws. One that draws to a texture keeps the order of its rows.
    pub role: Option<Role>,
    /// The shader is one pass of a project: it has all of its host's uniforms, and only what it uses of the prelude.
    pub in_project: bool,
    /// A function to draw, in place of the entry points. Its parameters become the pixel, the time and uniforms.
    pub function: Option<String>,
    /// The depth range that the source's `gl_Position` is written for.
    pub depth_range: Option<DepthRange>,
    /// Values for uniforms and overrides, as numbers with commas.
    pub set: BTreeMap<String, String>,
    /// New names for entry points and resources, by their old ones.
    pub rename: BTreeMap<String, String>,
    /// The group and binding of resources, by name.
    pub bind: BTreeMap<String, [u32; 2]>,
    /// Blocks for loose uniforms, each with its members in order: `name`, or `name@offset` in bytes.
    pub blocks: BTreeMap<String, Vec<String>>,
    /// Width and height in pixels, where a picture is made.
    pub size: [u32; 2],
    /// Rewrite rules and fragments of the user's own.
    pub rules: String,
    /// Keeps the IR after every pass, with provenance and remarks.
    pub trace: bool,
    /// Runs only this many passes.
    pub stop_after: Option<usize>,
}

impl Options {
    pub(crate) fn fits_a_host(&self) -> bool {
        !(self.rename.is_empty() && self.bind.is_empty() && self.blocks.is_empty())
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            from: None,
            dialect: None,
            stage: None,
            entry: None,
            passes: "opt".to_owned(),
            to: None,
            defines: BTreeMap::new(),
            prelude: String::new(),
            channels: [None; 4],
            origin: None,
            role: None,
            in_project: false,
            function: None,
            depth_range: None,
            set: BTreeMap::new(),
            rename: BTreeMap::new(),
            bind: BTreeMap::new(),
            blocks: BTreeMap::new(),
            size: [64, 36],
            rules: String::new(),
            trace: false,
            stop_after: None,
        }
    }
}
