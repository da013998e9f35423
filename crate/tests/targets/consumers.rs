//! The tools that SPIR-V and HLSL are written for.

use std::process::Command;

use crate::tools::run;

/// Panics unless Vulkan takes the binary.
pub fn validate_spirv(binary: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.spv"), binary).unwrap();
    run(Command::new("spirv-val").args(["--target-env", "vulkan1.1", "a.spv"]).current_dir(&folder), "spirv-val");
}

pub fn disassemble(binary: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.spv"), binary).unwrap();
    run(Command::new("spirv-dis").args(["a.spv", "-o", "a.txt"]).current_dir(&folder), "spirv-dis");
    std::fs::read_to_string(folder.path().join("a.txt")).unwrap()
}

/// glslang's SPIR-V for one entry point. `stage` is `vertex`, `fragment` or `compute`.
pub fn compile_hlsl(text: &str, entry: &str, stage: &str) -> Vec<u8> {
    // glslang makes an empty shader for a name that it does not find.
    assert!(text.contains(&format!(" {entry}(")), "`{entry}` is not in:\n{text}");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.hlsl"), text).unwrap();
    let mut glslang = Command::new("glslangValidator");
    glslang.args(["-D", "-V", "-Od", "--target-env", "vulkan1.1", "--hlsl-enable-16bit-types"]);
    glslang.args(["-e", entry, "-S", &stage[..4], "a.hlsl", "-o", "a.spv"]);
    run(glslang.current_dir(&folder), text);
    std::fs::read(folder.path().join("a.spv")).unwrap()
}
