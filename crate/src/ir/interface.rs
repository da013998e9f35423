//! How a shader connects to the pipeline and the host.

use super::{Accesses, GlobalId, Initializer, StaticUse, Symbol};
use crate::options::{Stage, keywords};

keywords! {
    /// A built-in input or output, by its WGSL name where it has one.
    pub enum Builtin {
        Position = "position",
        VertexIndex = "vertex_index",
        InstanceIndex = "instance_index",
        ClipDistances = "clip_distances",
        FrontFacing = "front_facing",
        FragDepth = "frag_depth",
        SampleIndex = "sample_index",
        SampleMask = "sample_mask",
        PrimitiveIndex = "primitive_index",
        LocalInvocationId = "local_invocation_id",
        LocalInvocationIndex = "local_invocation_index",
        GlobalInvocationId = "global_invocation_id",
        WorkgroupId = "workgroup_id",
        NumWorkgroups = "num_workgroups",
        SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
        SubgroupSize = "subgroup_size",
        SubgroupInvocationId = "subgroup_invocation_id",
        /// Not in WebGPU.
        PointSize = "point_size",
        /// Not in WebGPU.
        PointCoord = "point_coord",
        /// Not in WebGPU.
        ViewIndex = "view_index",
    }
}

keywords! {
    pub(crate) enum Interpolation {
        Perspective = "perspective",
        Linear = "linear",
        Flat = "flat",
    }
}

keywords! {
    pub(crate) enum Sampling {
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
        First = "first",
        Either = "either",
    }
}

keywords! {
    /// The vertex of a primitive that gives a flat varying its value.
    pub(crate) enum ProvokingVertex {
        First = "first",
        /// OpenGL's and WebGL's.
        Last = "last",
    }
}

/// A numbered input or output. A matrix or an array takes this location and the following ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub location: u32,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Sampling>,
    pub blend_source: Option<u32>,
}

/// What an entry point's parameter, result or struct member is connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Io {
    Builtin { builtin: Builtin, invariant: bool },
    Location(Location),
}

impl Io {
    pub(crate) fn builtin(builtin: Builtin) -> Io {
        Io::Builtin { builtin, invariant: false }
    }

    /// The extension that WGSL has to enable for it.
    pub(crate) fn extension(self) -> Option<&'static str> {
        match self {
            Io::Location(location) => location.blend_source.map(|_| "dual_source_blending"),
            Io::Builtin { builtin: Builtin::ClipDistances, .. } => Some("clip_distances"),
            Io::Builtin { builtin: Builtin::PrimitiveIndex, .. } => Some("primitive_index"),
            Io::Builtin { builtin, .. } => builtin.name().contains("subgroup").then_some("subgroups"),
        }
    }

    pub(crate) fn location(location: u32) -> Io {
        Io::Location(Location { location, ..Location::default() })
    }
}

/// How a function connects to a pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    /// The stage that it runs in.
    pub stage: Stage,
    /// One per parameter; `None` for a struct, whose members say.
    pub(crate) inputs: Vec<Option<Io>>,
    /// `None` for no result, or a struct.
    pub(crate) output: Option<Io>,
    /// The source's name for an output that is not a struct, such as `fragColor`.
    pub(crate) output_name: Option<Symbol>,
    /// One to three sizes for a compute shader, else none.
    pub(crate) workgroup_size: Vec<Initializer>,
    pub(crate) early_depth_test: bool,
    /// Its stage declares numbers of one kind at several precisions, so a copy may be what widens a value.
    pub(crate) mixes_precisions: bool,
    /// What it used when it was lowered. Every output keeps that, whatever code is left.
    pub(crate) static_use: StaticUse,
}

impl EntryPoint {
    pub(crate) fn new(stage: Stage) -> Self {
        EntryPoint {
            stage,
            inputs: Vec::new(),
            output: None,
            output_name: None,
            workgroup_size: Vec::new(),
            early_depth_test: false,
            mixes_precisions: false,
            static_use: StaticUse::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Binding {
    pub group: u32,
    pub binding: u32,
}

keywords! {
    /// The rule that places members and elements in a buffer.
    pub enum Layout {
        Wgsl = "wgsl",
        Std140 = "std140",
        Std430 = "std430",
    }
}

/// How the host provides a buffer, texture or sampler.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// As the source gave it. Outputs number the rest.
    pub(crate) binding: Option<Binding>,
    /// The rule that places a buffer's members.
    pub layout: Layout,
    /// A GLSL uniform outside any block.
    pub(crate) loose: bool,
    /// A uniform into which the host has to write the size of the render target, since y is flipped with it.
    pub(crate) is_target_size: bool,
    /// A GLSL block without an instance name, whose members are in scope by themselves.
    pub(crate) anonymous: bool,
    /// For the sampler half of a combined sampler: its texture.
    pub(crate) sampler_of: Option<GlobalId>,
    /// What the code did with it when it was lowered, where a target may narrow its access.
    pub(crate) accesses: Accesses,
}

impl Default for Resource {
    fn default() -> Self {
        Resource {
            binding: None,
            layout: Layout::Wgsl,
            loose: false,
            is_target_size: false,
            anonymous: false,
            sampler_of: None,
            accesses: Accesses::default(),
        }
    }
}

/// WGSL's `diagnostic(severity, rule)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DiagnosticFilter {
    pub severity: Symbol,
    pub rule: Symbol,
}
