//! The same shaders through spirv-opt and through naga.

use std::path::Path;
use std::process::{Command, Stdio};

use naga::valid::{Capabilities, ValidationFlags, Validator};
use shaderlens::{Compiler, Input};

use crate::timing::best_of;
use crate::{compare, options, to_wgsl};

/// Neither tool knows Shadertoy, so they get its inputs as Vulkan GLSL.
fn as_vulkan(shader: &Input) -> String {
    let mut text = String::from(
        "#version 450
#define HW_PERFORMANCE 1
layout(binding = 0) uniform Inputs {
    vec3 iResolution; float iTime; float iTimeDelta; float iFrameRate; float iSampleRate; int iFrame;
    vec4 iMouse; vec4 iDate; vec3 iChannelResolution[4]; vec4 iChannelTime;
};
layout(binding = 1) uniform sampler benchSampler;
layout(location = 0) out vec4 benchColour;
",
    );
    for channel in 0..4 {
        text += &format!("layout(binding = {}) uniform texture2D benchTexture{channel};\n", channel + 2);
        text += &format!("#define iChannel{channel} sampler2D(benchTexture{channel}, benchSampler)\n");
    }
    text + &String::from_utf8_lossy(&shader.bytes) + "\nvoid main() { mainImage(benchColour, gl_FragCoord.xy); }\n"
}

fn succeeds(command: &mut Command) -> std::io::Result<bool> {
    Ok(command.stdout(Stdio::null()).stderr(Stdio::null()).status()?.success())
}

pub fn against_spirv_opt(shaderlens: &Path, shaders: &[Input]) -> std::io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let [source, spirv, output] = ["a.frag", "a.spv", "out"].map(|name| scratch.path().join(name));
    let mut pairs = Vec::new();
    for shader in shaders {
        std::fs::write(&source, as_vulkan(shader))?;
        let (mut ours, mut theirs) = (Command::new(shaderlens), Command::new("spirv-opt"));
        ours.args(["compile", &shader.name, "--passes", "fast", "-o"]).arg(&output);
        theirs.arg("-O").arg(&spirv).arg("-o").arg(&output);
        if succeeds(Command::new("glslangValidator").arg("-V").arg(&source).arg("-o").arg(&spirv))?
            && succeeds(&mut theirs)?
        {
            pairs.push([&mut ours, &mut theirs].map(|command| best_of(2, || succeeds(command))));
        }
    }
    compare("The whole process to WGSL under `fast`, against `spirv-opt -O` alone", &pairs);
    Ok(())
}

fn naga_to_wgsl(text: &str) -> Option<String> {
    let module = naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Fragment.into(), text).ok()?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).ok()
}

pub fn against_naga(shaders: &[Input]) {
    let times = |shader| {
        let text = as_vulkan(shader);
        naga_to_wgsl(&text)?;
        Some([best_of(5, || to_wgsl(shader, "port", false)), best_of(5, || naga_to_wgsl(&text))])
    };
    compare(
        "GLSL to WGSL under `port` in process, against naga",
        &shaders.iter().filter_map(times).collect::<Vec<_>>(),
    );
}

pub fn reading_against_naga(modules: &[Input]) {
    let times = |module: &Input| {
        let text = String::from_utf8_lossy(&module.bytes);
        let theirs = || {
            let module = naga::front::wgsl::parse_str(&text).ok()?;
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()
        };
        theirs()?;
        let ours = || Compiler::new(options("none", false)).compile(std::slice::from_ref(module));
        Some([best_of(5, ours), best_of(5, theirs)])
    };
    compare("Reading and validating WGSL, against naga", &modules.iter().filter_map(times).collect::<Vec<_>>());
}
