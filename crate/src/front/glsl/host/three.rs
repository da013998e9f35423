//! The `ShaderMaterial` of three.js, which declares the camera's matrices and the geometry's attributes.

use super::{Evidence, Host, Variable};
use crate::diagnostic::Diagnostic;
use crate::options::Stage;

const UNIFORMS: &[(&str, &str)] = &[
    ("modelMatrix", "mat4"),
    ("modelViewMatrix", "mat4"),
    ("projectionMatrix", "mat4"),
    ("viewMatrix", "mat4"),
    ("normalMatrix", "mat3"),
    ("cameraPosition", "vec3"),
    ("isOrthographic", "bool"),
];

const ATTRIBUTES: &[(&str, &str)] = &[
    ("position", "vec3"),
    ("normal", "vec3"),
    ("uv", "vec2"),
    ("uv1", "vec2"),
    ("tangent", "vec4"),
    ("color", "vec3"),
    ("instanceMatrix", "mat4"),
    ("instanceColor", "vec3"),
];

pub(super) fn recognise(evidence: &Evidence) -> Result<Option<Host>, Diagnostic> {
    let lacks_uniform = UNIFORMS.iter().any(|(name, _)| evidence.lacks(name)) || evidence.lacks("pc_fragColor");
    let lacks_position = evidence.mentions("gl_Position") && evidence.lacks("position");
    if evidence.has(&["#", "version"]) || !(lacks_uniform || lacks_position) {
        return Ok(None);
    }
    let uniforms = UNIFORMS.iter().map(|&(name, ty)| Variable::uniform(name, ty));
    let attributes = ATTRIBUTES.iter().map(|&(name, ty)| Variable::attribute(name, ty));
    let preludes = vec![
        (None, "#define HIGH_PRECISION\n#define SHADER_TYPE ShaderMaterial\n".to_owned()),
        (Some(Stage::Fragment), "#define pc_fragColor gl_FragColor\n".to_owned()),
    ];
    let variables = uniforms.chain(attributes).collect();
    Ok(Some(Host { name: "three", title: "three.js", preludes, variables, ..Host::default() }))
}
