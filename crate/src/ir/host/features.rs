//! The optional parts of WGSL that a module's code needs. Those that its interface needs are not noted here: no pass
//! removes them.

use crate::ir::{Function, Inst, Module, Scalar, Space, Type, Value};
use crate::ops::{Effect, Op};
use crate::options::keywords;

keywords! {
    /// An extension or a language feature, by its name in WGSL.
    pub(crate) enum Feature {
        /// 16-bit floats.
        F16 = "f16",
        /// Operations across a subgroup.
        Subgroups = "subgroups",
        /// Four 8-bit integers in a `u32`.
        PackedIntegers = "packed_4x8_integer_dot_product",
        /// Passing a pointer to part of a variable, or into a buffer or workgroup memory.
        PointerParameters = "unrestricted_pointer_parameters",
    }
}

impl Module {
    /// What was recorded at lowering, and what the code needs now.
    pub(crate) fn features(&self) -> Vec<Feature> {
        let in_code = self.features_in_code();
        let is_needed = |feature: &Feature| in_code.contains(feature) || self.settings.features.contains(feature);
        Feature::ALL.iter().copied().filter(is_needed).collect()
    }

    pub(crate) fn features_in_code(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        let mut note = |feature: Feature| {
            if !features.contains(&feature) {
                features.push(feature);
            }
        };
        let members = self.types.structs().flat_map(|(_, definition)| &definition.members);
        let mut declared = members.map(|member| member.ty).chain(self.globals.iter().map(|(_, global)| global.ty));
        if declared.any(|ty| self.is_made_of_f16(ty)) {
            note(Feature::F16);
        }
        for (_, function) in self.functions.iter() {
            for ty in function.params().iter().map(|&param| function[param].ty).chain([function.result]) {
                if self.is_made_of_f16(ty) {
                    note(Feature::F16);
                }
                if ty.space().is_some_and(|space| !matches!(space, Space::Function | Space::Private)) {
                    note(Feature::PointerParameters);
                }
            }
            for inst in function.walk().map(|id| &function[id]) {
                let is_half =
                    |&arg: &Value| matches!(arg, Value::Const(id) if self.is_made_of_f16(self.constants[id].ty));
                if self.is_made_of_f16(inst.ty) || inst.args.iter().any(is_half) {
                    note(Feature::F16);
                }
                if let Some(feature) = feature_of(function, inst) {
                    note(feature);
                }
            }
        }
        features
    }

    /// Structs are not looked into: their members are looked at once, where they are declared.
    fn is_made_of_f16(&self, ty: Type) -> bool {
        let mut ty = ty.pointee().unwrap_or(ty);
        while let Type::Array(id) = ty {
            ty = self.types[id].element;
        }
        ty.scalar() == Some(Scalar::F16)
    }
}

fn feature_of(function: &Function, inst: &Inst) -> Option<Feature> {
    match inst.op {
        Op::Call(_) if inst.args.iter().any(|&arg| points_to_part(function, arg)) => Some(Feature::PointerParameters),
        Op::Pack4xI8 | Op::Pack4xU8 | Op::Pack4xI8Clamp | Op::Pack4xU8Clamp => Some(Feature::PackedIntegers),
        Op::Unpack4xI8 | Op::Unpack4xU8 | Op::Dot4I8Packed | Op::Dot4U8Packed => Some(Feature::PackedIntegers),
        op if op.def().effect == Effect::Subgroup => Some(Feature::Subgroups),
        _ => None,
    }
}

fn points_to_part(function: &Function, mut value: Value) -> bool {
    while let Value::Inst(id) = value
        && function[id].op == Op::Let
    {
        value = function[id].args[0];
    }
    value.inst().is_some_and(|id| function[id].op == Op::Access)
}
