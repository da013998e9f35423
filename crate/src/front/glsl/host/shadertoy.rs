//! Shadertoy. Its uniforms need no controls: the interpreter and the preview know their names in any shader.
//!
//! Lowering calls `mainImage` itself, so that a port's entry point reads well. The other entry points are wrapped here.

use super::{Evidence, Host, Variable};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::lower::plain_type;
use crate::ir::{Length, Type, Types};
use crate::options::{Channel, Role};

/// The functions that Shadertoy calls.
pub(crate) const ENTRY_POINTS: [&str; 3] = ["mainImage", "mainCubemap", "mainSound"];

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Name, type, and whether there is one for each channel.
const UNIFORMS: &[(&str, &str, bool)] = &[
    ("iResolution", "vec3", false),
    ("iTime", "float", false),
    ("iTimeDelta", "float", false),
    ("iFrame", "int", false),
    ("iFrameRate", "float", false),
    ("iMouse", "vec4", false),
    ("iDate", "vec4", false),
    ("iSampleRate", "float", false),
    ("iChannelTime", "float", true),
    ("iChannelResolution", "vec3", true),
];

/// A face's rows and columns run as OpenGL and WebGPU both lay out a cube.
const CUBEMAP: &str = "\
uniform CubeFace { int iFace; };
out vec4 faceColor;
void main() {
    vec2 st = 2.0 * gl_FragCoord.xy / iResolution.xy - 1.0;
    vec3 directions[6] = vec3[6](
        vec3(1.0, -st.y, -st.x), vec3(-1.0, -st.y, st.x), vec3(st.x, 1.0, st.y),
        vec3(st.x, -1.0, -st.y), vec3(st.x, -st.y, 1.0), vec3(-st.x, -st.y, -1.0));
    mainCubemap(faceColor, gl_FragCoord.xy, vec3(0.0), normalize(directions[iFace]));
}
";

const SOUND: &str = "\
uniform SoundBlock { int iSampleOffset; };
out vec4 stereoSample;
void main() {
    int index = iSampleOffset + int(gl_FragCoord.y) * int(iResolution.x) + int(gl_FragCoord.x);
    stereoSample = vec4(mainSound(index, float(index) / iSampleRate), 0.0, 1.0);
}
";

const ASSERT: &str = "\
int failedAssertion = -1;
void st_assert(bool holds, int color) { if (!holds) failedAssertion = max(failedAssertion, color); }
void st_assert(bool holds) { st_assert(holds, 0); }
";

/// A pixel whose assertion fails turns red, green, blue or yellow.
const SHOW_ASSERTION: &str = "\
out vec4 checkedColor;
void main() {
    mainImage(checkedColor, gl_FragCoord.xy);
    vec3 alarms[4] = vec3[4](vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1, 1, 0));
    if (failedAssertion >= 0) checkedColor = vec4(alarms[min(failedAssertion, 3)], 1.0);
}
";

pub(super) fn recognise(evidence: &Evidence) -> Result<Option<Host>, Diagnostic> {
    if !evidence.shaders.iter().any(|shader| shader.version.shadertoy) {
        return Ok(None);
    }
    let mut host = Host { name: "shadertoy", title: "Shadertoy", ..Host::default() };
    for &(name, ty, is_per_channel) in UNIFORMS {
        let length = is_per_channel.then_some(CHANNELS.len() as u32);
        // The passes of a project share one struct.
        let is_always_declared = evidence.options.in_project;
        host.variables.push(Variable { length, is_always_declared, ..Variable::uniform(name, ty) });
    }
    for (name, kind) in CHANNELS.into_iter().zip(evidence.options.channels) {
        let sampler = match kind.unwrap_or(Channel::Image) {
            Channel::Image => "sampler2D",
            Channel::Cube => "samplerCube",
            Channel::Volume => "sampler3D",
        };
        host.variables.push(Variable::uniform(name, sampler));
    }
    let asserts = evidence.lacks("st_assert");
    if asserts {
        host.preludes.push((None, ASSERT.to_owned()));
    }
    let role = evidence.role.or_else(|| role_by_entry_point(evidence));
    host.draws_to_texture = role.is_some_and(Role::draws_to_texture);
    let wrapper = match role {
        Some(Role::Cubemap) => CUBEMAP.to_owned(),
        // The first form of `mainSound` took only the time.
        Some(Role::Sound) if !takes_sample_index(evidence) => SOUND.replace("mainSound(index, ", "mainSound("),
        Some(Role::Sound) => SOUND.to_owned(),
        _ if asserts && !evidence.has(&["void", "main"]) => SHOW_ASSERTION.to_owned(),
        _ => return Ok(Some(host)),
    };
    Ok(Some(Host { epilogue: Some(safe_from_macros(&wrapper)), ..host }))
}

fn role_by_entry_point(evidence: &Evidence) -> Option<Role> {
    match ENTRY_POINTS.map(|name| evidence.mentions(name)) {
        [false, true, _] => Some(Role::Cubemap),
        [false, false, true] => Some(Role::Sound),
        _ => None,
    }
}

fn takes_sample_index(evidence: &Evidence) -> bool {
    let header = evidence.code().skip_while(|&text| text != "mainSound").take_while(|&text| text != ")");
    header.into_iter().any(|text| text == ",")
}

/// Shadertoy's own wrapper comes before the shader, and so none of the shader's macros applies to it.
fn safe_from_macros(wrapper: &str) -> String {
    let mut words: Vec<&str> = wrapper.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();
    words.retain(|word| word.starts_with(char::is_alphabetic) && !ENTRY_POINTS.contains(word));
    words.sort_unstable();
    words.dedup();
    let undefinitions: Vec<String> = words.iter().map(|word| format!("#undef {word}\n")).collect();
    undefinitions.concat() + wrapper
}

/// The type of one of Shadertoy's uniforms.
pub(crate) fn uniform_type(types: &mut Types, name: &str) -> Option<Type> {
    let &(_, ty, is_per_channel) = UNIFORMS.iter().find(|uniform| uniform.0 == name)?;
    let ty = plain_type(ty)?;
    Some(if is_per_channel { types.array(ty, Length::Fixed(CHANNELS.len() as u32)) } else { ty })
}
