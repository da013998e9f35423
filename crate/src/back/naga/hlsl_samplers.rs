//! Gives each sampler a register of its own.
//!
//! naga reaches every sampler through a heap and a buffer of indices, as wgpu binds them, whatever the module and the
//! options are. No other host fills those, so this is the one place where its HLSL is edited, and only in declarations:
//!
//! ```text
//! SamplerState nagaSamplerHeap[2048]: register(s0, space0);
//! SamplerComparisonState nagaComparisonSamplerHeap[2048]: register(s0, space1);
//! StructuredBuffer<uint> nagaGroup1SamplerIndexArray : register(t0, space2);
//! static const SamplerState smooth = nagaSamplerHeap[nagaGroup1SamplerIndexArray[5]];
//! ```
//! becomes
//! ```text
//! SamplerState smooth : register(s5, space1);
//! ```

const HEAP_DECLARATIONS: [&str; 3] = [
    "SamplerState nagaSamplerHeap[",
    "SamplerComparisonState nagaComparisonSamplerHeap[",
    "StructuredBuffer<uint> nagaGroup",
];

pub(super) fn bind_to_registers(text: &str) -> String {
    let mut bound = String::with_capacity(text.len());
    for line in text.lines() {
        if !HEAP_DECLARATIONS.iter().any(|start| line.starts_with(start)) {
            bound.push_str(direct_declaration(line).as_deref().unwrap_or(line));
            bound.push('\n');
        }
    }
    bound
}

fn direct_declaration(line: &str) -> Option<String> {
    let (declaration, lookup) = line.strip_prefix("static const Sampler")?.split_once(" = ")?;
    let (group, register) = lookup.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
    Some(format!("Sampler{declaration} : register(s{}, space{group});", register.strip_suffix("]];")?))
}
