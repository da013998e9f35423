//! RetroArch's `.slang`: Vulkan GLSL with both stages in one file, and its controls in pragmas.

use super::{Evidence, Host};
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::ir::{Control, ControlKind};

/// Takes the quad from 0 to 1 to the whole target, with its origin at the top left.
const QUAD_TO_TARGET: [f64; 16] = [2., 0., 0., 0., 0., -2., 0., 0., 0., 0., 1., 0., -1., 1., 0., 1.];

/// What newer versions define, to say which uniforms they have.
const PRELUDE: &str = "#define _HAS_ORIGINALASPECT_UNIFORMS\n#define _HAS_FRAMETIME_UNIFORMS\n";

pub(super) fn recognise(evidence: &Evidence) -> Result<Option<Host>, Diagnostic> {
    let [shader] = evidence.shaders else { return Ok(None) };
    let has_stage = |stage| evidence.has(&["#", "pragma", "stage", stage]);
    // An included file may hold the pragmas. The Slang language has the same extension, and no `#version`.
    let may_include_them = Input::new(&shader.file.name, []).extensions().first().is_some_and(|it| it == "slang")
        && evidence.has(&["#", "version"])
        && evidence.has(&["#", "include"]);
    if !(may_include_them || has_stage("vertex") && has_stage("fragment")) {
        return Ok(None);
    }
    let mut version = shader.version;
    version.vulkan = true;
    Ok(Some(Host {
        name: "retroarch",
        title: "RetroArch",
        version: Some(version),
        has_sections: true,
        preludes: vec![(None, PRELUDE.to_owned())],
        control_named: Some(semantic),
        control_in_pragma: Some(parameter),
        ..Host::default()
    }))
}

/// The uniforms that RetroArch fills by their names.
fn semantic(name: &str) -> Option<Control> {
    Some(match name {
        "MVP" => Control::fixed(&QUAD_TO_TARGET),
        "OutputSize" | "FinalViewportSize" => Control::new(ControlKind::TargetSize),
        "FrameCount" => Control::new(ControlKind::Frame),
        "FrameDirection" | "TotalSubFrames" | "CurrentSubFrame" => Control::fixed(&[1.0]),
        "Rotation" => Control::fixed(&[0.0]),
        "OriginalAspect" | "OriginalAspectRotated" => Control::fixed(&[4.0 / 3.0]),
        "OriginalFPS" => Control::fixed(&[60.0]),
        "FrameTimeDelta" => Control::fixed(&[16667.0]),
        _ => {
            // `PassOutputSize2` is the size of `PassOutput2`.
            let (texture, number) = name.rsplit_once("Size")?;
            let is_size = !texture.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit());
            let texture = Some(is_size.then(|| format!("{texture}{number}"))?);
            Control { texture, ..Control::new(ControlKind::TextureSize) }
        }
    })
}

/// `parameter NAME "Label" default min max [step]`
fn parameter(pragma: &str) -> Option<(String, Control)> {
    let (name, rest) = pragma.strip_prefix("parameter")?.split_once('"')?;
    let (label, numbers) = rest.split_once('"')?;
    let mut numbers = numbers.split_whitespace().map_while(|number| number.trim_end_matches('f').parse::<f64>().ok());
    let mut next = || numbers.next().filter(|number| number.is_finite());
    let control = Control {
        label: Some(label.trim().to_owned()),
        default: Some(vec![next()?]),
        min: next().map(|min| vec![min]),
        max: next().map(|max| vec![max]),
        step: next().filter(|&step| step > 0.0),
        ..Control::new(ControlKind::Number)
    };
    Some((name.trim().to_owned(), control))
}
