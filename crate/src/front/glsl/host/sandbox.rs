//! The Book of Shaders and glslsandbox. Their shaders declare everything, and one uniform is the target's size.

use super::{Evidence, Host};
use crate::diagnostic::Diagnostic;
use crate::ir::{Control, ControlKind};

/// Each host's name, its uniform for the size, and the one varying that it has.
const SANDBOXES: [(&str, &str, &str); 2] =
    [("book-of-shaders", "u_resolution", "v_texcoord"), ("glslsandbox", "resolution", "surfacePosition")];

pub(super) fn recognise(evidence: &Evidence) -> Result<Option<Host>, Diagnostic> {
    if evidence.shaders.len() != 1 || !evidence.mentions("gl_FragCoord") {
        return Ok(None);
    }
    let declares = |size| {
        evidence.has(&["uniform", "vec2", size])
            || ["highp", "mediump"].iter().any(|precision| evidence.has(&["uniform", precision, "vec2", size]))
    };
    let Some(&(name, size, varying)) = SANDBOXES.iter().find(|(_, size, _)| declares(size)) else { return Ok(None) };
    // In an engine's material, which has varyings of its own, such a uniform may be the size of a texture.
    if has_other_varying(evidence, varying) {
        return Ok(None);
    }
    let controls = [(size.to_owned(), Control::new(ControlKind::TargetSize))].into();
    Ok(Some(Host { name, controls, ..Host::default() }))
}

fn has_other_varying(evidence: &Evidence, own: &str) -> bool {
    let (mut parentheses, mut is_varying) = (0, false);
    evidence.code().any(|text| {
        parentheses += i32::from(text == "(") - i32::from(text == ")");
        is_varying = (is_varying && text != own) || (parentheses == 0 && matches!(text, "varying" | "in"));
        is_varying && text == ";"
    })
}
