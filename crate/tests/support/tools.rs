//! Khronos's tools, as makers of SPIR-V.

use std::process::Command;

pub fn run(command: &mut Command, shown: &str) {
    let result = command.output().expect("scripts/setup --tests installs glslang and spirv-tools");
    let printed = [result.stdout, result.stderr].concat();
    assert!(result.status.success(), "{shown}\n{}", String::from_utf8_lossy(&printed));
}

/// What a tool writes to `-o`, given a file.
pub fn convert(tool: &str, flags: &[&str], name: &str, content: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    run(Command::new(tool).args(flags).args([name, "-o", "out.spv"]).current_dir(&folder), tool);
    std::fs::read(folder.path().join("out.spv")).unwrap()
}

pub fn compile_glsl(text: &str, stage: &str, flags: &[&str]) -> Vec<u8> {
    convert("glslangValidator", &[&["-V"], flags].concat(), &format!("a.{stage}"), text.as_bytes())
}

pub fn optimize(binary: &[u8]) -> Vec<u8> {
    convert("spirv-opt", &["-O"], "a.spv", binary)
}
