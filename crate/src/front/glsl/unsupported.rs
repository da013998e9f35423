//! The parts of GLSL that WebGPU has no equivalent of, so that errors can name them.

const GEOMETRY: &str = "geometry shaders";
const TESSELLATION: &str = "tessellation shaders";
const MESH: &str = "mesh and task shaders";
const RAYS: &str = "ray tracing";

/// Features, each with the beginnings of the built-in names and layout qualifiers that belong to it.
const NAMES: &[(&str, &[&str])] = &[
    (GEOMETRY, &["EmitVertex", "EmitStreamVertex", "EndPrimitive", "gl_PrimitiveIDIn", "max_vertices", "line_strip"]),
    (GEOMETRY, &["triangle_strip", "lines_adjacency", "triangles_adjacency"]),
    (TESSELLATION, &["gl_Tess", "gl_PatchVertices", "vertices", "quads", "isolines", "equal_spacing", "fractional_"]),
    ("geometry or tessellation shaders", &["gl_InvocationID", "triangles", "invocations"]),
    (MESH, &["gl_Mesh", "EmitMeshTasks", "SetMeshOutputs", "max_primitives"]),
    (RAYS, &["rayQuery", "accelerationStructure", "traceRay", "gl_Launch", "gl_Ray"]),
    ("multiview rendering", &["gl_ViewID", "num_views"]),
    ("layered or multi-viewport rendering", &["gl_Layer", "gl_Viewport"]),
    ("barycentric coordinates", &["gl_BaryCoord"]),
    ("variable-rate shading", &["gl_ShadingRate", "gl_PrimitiveShadingRate"]),
    ("cull distances", &["gl_CullDistance"]),
    ("draw parameters in shaders", &["gl_BaseVertex", "gl_BaseInstance", "gl_DrawID"]),
    ("sample positions", &["gl_SamplePosition"]),
    ("a test for helper invocations", &["gl_HelperInvocation"]),
    ("framebuffer fetch", &["gl_LastFrag"]),
    ("sparse textures", &["sparseTex", "sparseImage"]),
    ("atomic operations on images", &["imageAtomic"]),
    ("atomic counters (use a storage buffer)", &["atomic_uint", "atomicCounter"]),
    ("queries for the level of detail", &["textureQueryLod", "textureQueryLOD"]),
    ("interpolation at a chosen place", &["interpolateAt"]),
    ("buffer device addresses", &["buffer_reference"]),
    ("descriptor heaps", &["descriptor_heap"]),
    ("the scalar block layout", &["scalar"]),
    ("transform feedback", &["xfb_"]),
    ("packing of several variables into one location", &["component"]),
    ("64-bit integers", &["int64_t", "uint64_t", "i64vec", "u64vec"]),
    ("8-bit and 16-bit integers", &["int8_t", "uint8_t", "int16_t", "uint16_t", "i8vec", "u8vec", "i16vec", "u16vec"]),
    ("texel buffers", &["samplerBuffer", "isamplerBuffer", "usamplerBuffer", "textureBuffer", "imageBuffer"]),
    ("rectangle textures", &["sampler2DRect", "isampler2DRect", "usampler2DRect", "image2DRect", "texture2DRect"]),
    ("arrays of 1D or multisampled textures", &["sampler1DArray", "image1DArray", "sampler2DMSArray"]),
    ("cube or multisampled storage images", &["imageCube", "iimageCube", "uimageCube", "image2DMS"]),
    ("subroutines", &["subroutine"]),
    (
        "fixed-function state (declare inputs and uniforms of your own)",
        &[
            "gl_ModelView",
            "gl_Projection",
            "gl_Normal",
            "gl_TextureMatrix",
            "gl_Vertex",
            "gl_Color",
            "gl_FrontColor",
            "gl_BackColor",
            "gl_SecondaryColor",
            "gl_MultiTexCoord",
            "gl_TexCoord",
            "gl_Light",
            "gl_FrontMaterial",
            "gl_Fog",
            "gl_ClipVertex",
            "gl_DepthRange",
            "ftransform",
        ],
    ),
];

/// Extensions that bring syntax of their own, so that nothing after them can be read.
const EXTENSIONS: &[(&str, &str)] = &[
    ("_ray_", RAYS),
    ("mesh_shader", MESH),
    ("geometry_shader", GEOMETRY),
    ("tessellation_shader", TESSELLATION),
    ("buffer_reference", "buffer device addresses"),
    ("descriptor_heap", "descriptor heaps"),
];

/// Extensions whose features are either compiled or refused by name where they are used.
const KNOWN_EXTENSIONS: &[&str] = &[
    "standard_derivatives",
    "shader_texture_lod",
    "frag_depth",
    "draw_buffers",
    "shadow_samplers",
    "texture_3D",
    "texture_array",
    "texture_gather",
    "texture_cube_map_array",
    "texture_query",
    "EGL_image_external",
    "gpu_shader",
    "separate_shader_objects",
    "shading_language_",
    "explicit_",
    "uniform_buffer_object",
    "compute_shader",
    "shader_storage_buffer_object",
    "shader_image_",
    "shader_bit_encoding",
    "shader_io_blocks",
    "arrays_of_arrays",
    "enhanced_layouts",
    "derivative_control",
    "draw_instanced",
    "fragment_coord_conventions",
    "sample_",
    "GOOGLE_",
    "control_flow_attributes",
    "nonuniform_qualifier",
    "samplerless_texture_functions",
    "shader_subgroup",
    "vulkan_glsl",
    "debug_printf",
    "multiview",
    "barycentric",
    "shading_rate",
    "sparse_texture",
    "scalar_block_layout",
    "shader_draw_parameters",
    "blend_func_extended",
    "clip_cull_distance",
    "16bit_storage",
    "noperspective",
    "null_initializer",
];

pub(crate) fn message(feature: &str) -> String {
    format!("WebGPU does not have {feature}")
}

/// The feature to which a name belongs that is otherwise unknown.
pub(crate) fn feature_of_name(name: &str) -> Option<&'static str> {
    // A short plain word must match whole: `scalarField` is just a misspelt variable.
    let matches = |start: &&str| {
        let is_plain = start.bytes().all(|byte| byte.is_ascii_lowercase());
        if is_plain { name == *start } else { name.starts_with(start) }
    };
    NAMES.iter().find(|(_, starts)| starts.iter().any(matches)).map(|(feature, _)| *feature)
}

pub(crate) fn feature_of_extension(name: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(part, _)| name.contains(part)).map(|(_, feature)| *feature)
}

pub(crate) fn is_known_extension(name: &str) -> bool {
    KNOWN_EXTENSIONS.iter().any(|part| name.contains(part))
}

/// The stage that a file name's extension stands for, if WebGPU lacks it.
pub(crate) fn feature_of_file_extension(extension: &str) -> Option<&'static str> {
    match extension {
        "geom" => Some(GEOMETRY),
        "tesc" | "tese" => Some(TESSELLATION),
        "mesh" | "task" => Some(MESH),
        "rgen" | "rchit" | "rahit" | "rmiss" | "rint" | "rcall" => Some(RAYS),
        _ => None,
    }
}
