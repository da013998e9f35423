//! What a source asks of a value or of memory beyond its type. A target that can say it does.

use crate::options::keywords;

keywords! {
    /// Less than the full precision of a type, which is all that a GPU then has to keep.
    pub(crate) enum Precision {
        /// GLSL's `lowp`.
        Low = "low",
        /// GLSL's `mediump`, and SPIR-V's `RelaxedPrecision`.
        Medium = "medium",
    }
}

/// The qualifiers of a value, a global, a struct's member or a function's result. The interpreter ignores them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers {
    /// It is computed as written: never fused, regrouped or simplified. Readers mark each instruction that contributes.
    pub precise: bool,
    /// The precision that it was declared with; `None` is full precision. More is always allowed.
    pub precision: Option<Precision>,
    /// For a buffer or a storage texture: other workgroups see its writes, in the order that fences give.
    pub coherent: bool,
    /// For a buffer or a storage texture: it may change at any time, so every access happens.
    pub volatile: bool,
    /// For a buffer or a storage texture: no other binding reaches its memory.
    pub restrict: bool,
}

impl Qualifiers {
    /// The qualifiers of one value that stands for two.
    pub(crate) fn merge(self, other: Qualifiers) -> Qualifiers {
        let precision = match (self.precision, other.precision) {
            (None, _) | (_, None) => None,
            (Some(Precision::Low), higher) => higher,
            (higher, _) => higher,
        };
        Qualifiers {
            precise: self.precise || other.precise,
            precision,
            coherent: self.coherent || other.coherent,
            volatile: self.volatile || other.volatile,
            restrict: self.restrict && other.restrict,
        }
    }
}
