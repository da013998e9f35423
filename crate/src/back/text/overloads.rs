//! Names for overloads. Each is named by the types in which it differs from the others, so its name does not depend
//! on the order of the source.
//!
//! ```text
//! float sq(float x);              fn sq_f32(x: f32) -> f32
//! vec3 sq(vec3 x);                fn sq_vec3f(x: vec3f) -> vec3f
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{FunctionId, Length, Module, Scalar, Symbol, Table, Type};

/// The name that each overloaded function should have.
pub(crate) fn names(module: &Module) -> Table<FunctionId, Option<String>> {
    let mut families = FxHashMap::<Symbol, Vec<FunctionId>>::default();
    for (id, function) in module.functions.iter().filter(|(_, function)| function.entry.is_none()) {
        families.entry(function.name).or_default().push(id);
    }
    let mut names = Table::default();
    for (name, family) in families.into_iter().filter(|(_, family)| family.len() > 1) {
        let signatures: Vec<Vec<String>> = family.iter().map(|&id| signature(module, id)).collect();
        let longest = signatures.iter().map(Vec::len).max().unwrap_or(0);
        let differs = |at: usize| signatures.iter().any(|other| other.get(at) != signatures[0].get(at));
        let telling: Vec<usize> = (0..longest).filter(|&at| differs(at)).collect();
        for (&id, signature) in family.iter().zip(&signatures) {
            let mut words = vec![&module[name]];
            words.extend(telling.iter().filter_map(|&at| signature.get(at).map(String::as_str)));
            names[id] = Some(words.join("_"));
        }
    }
    names
}

fn signature(module: &Module, id: FunctionId) -> Vec<String> {
    let function = &module.functions[id];
    function.params().iter().map(|&param| word(module, function[param].ty)).collect()
}

/// A type as part of a name, close to how WGSL writes it.
fn word(module: &Module, ty: Type) -> String {
    let letter = |scalar: Scalar| match scalar {
        Scalar::F16 => "h",
        Scalar::F64 => "d",
        _ => &scalar.name()[..1],
    };
    match ty {
        Type::Vector(scalar, lanes) => format!("vec{lanes}{}", letter(scalar)),
        Type::Matrix(scalar, columns, rows) => format!("mat{columns}x{rows}{}", letter(scalar)),
        Type::Pointer(..) => word(module, ty.pointee().unwrap_or_default()),
        Type::Array(id) => {
            let element = word(module, module.types[id].element);
            match module.types[id].length {
                Length::Fixed(count) => format!("{element}_array{count}"),
                _ => format!("{element}_array"),
            }
        }
        _ => {
            let spelled = module.type_name(ty).replace("<f32>", "");
            let parts = spelled.split(['<', '>', ',', ' ']).filter(|part| !part.is_empty());
            parts.collect::<Vec<_>>().join("_")
        }
    }
}
