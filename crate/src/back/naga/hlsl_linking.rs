//! Direct3D matches a vertex shader's outputs to a pixel shader's inputs by register, so both have to list the same
//! varyings. WebGPU and Vulkan let a fragment shader leave some out.

use naga::{Binding, EntryPoint, FunctionArgument, Module, ShaderStage};

use super::{Varying, inputs, outputs};

/// The module's only fragment shader, if every vertex shader feeds it. naga then trims their outputs to its inputs.
pub(super) fn sole_consumer(module: &Module) -> Option<&EntryPoint> {
    let fragments: Vec<_> = stage(module, ShaderStage::Fragment).collect();
    let &[fragment] = fragments.as_slice() else { return None };
    stage(module, ShaderStage::Vertex).all(|vertex| feeds(module, vertex, fragment)).then_some(fragment)
}

/// For a module without a [`sole_consumer`]: each fragment shader also takes the varyings that it leaves out, if all
/// the vertex shaders that can feed it agree on them.
pub(super) fn complete_fragment_inputs(module: &mut Module) {
    for index in 0..module.entry_points.len() {
        let entry = &module.entry_points[index];
        if entry.stage == ShaderStage::Fragment {
            let missing = missing_inputs(module, entry);
            module.entry_points[index].function.arguments.extend(missing);
        }
    }
}

fn missing_inputs(module: &Module, fragment: &EntryPoint) -> Vec<FunctionArgument> {
    let taken = inputs(module, fragment);
    let producers = stage(module, ShaderStage::Vertex).filter(|vertex| feeds(module, vertex, fragment));
    let signatures: Vec<_> = producers.map(|vertex| outputs(module, vertex)).collect();
    let Some(given) = signatures.first() else { return Vec::new() };
    if !signatures.iter().all(|other| covers(other, given) && covers(given, other)) {
        return Vec::new();
    }
    let missing = given.iter().filter(|&&varying| !covers(&taken, &[varying]));
    let argument = |varying: &Varying| FunctionArgument {
        name: varying.name.map(|name| format!("unused_{name}")),
        ty: varying.ty,
        binding: Some(varying.binding.clone()),
    };
    missing.map(argument).collect()
}

fn stage(module: &Module, stage: ShaderStage) -> impl Iterator<Item = &EntryPoint> {
    module.entry_points.iter().filter(move |entry| entry.stage == stage)
}

fn feeds(module: &Module, vertex: &EntryPoint, fragment: &EntryPoint) -> bool {
    covers(&outputs(module, vertex), &inputs(module, fragment))
}

/// Whether each numbered varying in `wanted` is in `given`, with the same type.
fn covers(given: &[Varying], wanted: &[Varying]) -> bool {
    let key = |varying: &Varying| match varying.binding {
        Binding::Location { location, .. } => Some((*location, varying.ty)),
        Binding::BuiltIn(_) => None,
    };
    wanted.iter().filter_map(key).all(|wanted| given.iter().any(|given| key(given) == Some(wanted)))
}
