//! The tables of a module that only grow.

use std::sync::Arc;

use super::{Bits, Fragment, FragmentId, Length, Module, StructType, Symbol, Type, Value};

/// A module to which only types, constants, names and fragments can be added.
///
/// Interning changes no item, so a pass may do it without its context recording anything.
pub trait Interners {
    /// The whole module, to read.
    fn module(&self) -> &Module;
    /// The same, as a trait object.
    fn interners(&mut self) -> &mut dyn Interners;
    /// A name or a comment.
    fn symbol(&mut self, text: &str) -> Symbol;
    /// An array type.
    fn array(&mut self, element: Type, length: Length) -> Type;
    /// A struct type.
    fn structure(&mut self, definition: StructType) -> Type;
    /// An op that is defined by other ops.
    fn fragment(&mut self, fragment: Fragment) -> FragmentId;
    /// A constant, from its scalars in order.
    fn constant(&mut self, ty: Type, scalars: &[Bits]) -> Value;
    /// A scalar, vector or matrix with `number` throughout.
    fn number(&mut self, ty: Type, number: f64) -> Value;
    /// The zero of any constructible type.
    fn zero(&mut self, ty: Type) -> Value;
    /// `true` or `false`.
    fn boolean(&mut self, value: bool) -> Value;
    /// The `i32` constant that selects a part of a composite.
    fn index(&mut self, index: usize) -> Value;
}

impl Interners for Module {
    fn module(&self) -> &Module {
        self
    }

    fn interners(&mut self) -> &mut dyn Interners {
        self
    }

    fn symbol(&mut self, text: &str) -> Symbol {
        Module::symbol(self, text)
    }

    fn array(&mut self, element: Type, length: Length) -> Type {
        self.types.array(element, length)
    }

    fn structure(&mut self, definition: StructType) -> Type {
        self.types.structure(definition)
    }

    fn fragment(&mut self, fragment: Fragment) -> FragmentId {
        self.fragments.intern(Arc::new(fragment))
    }

    fn constant(&mut self, ty: Type, scalars: &[Bits]) -> Value {
        Module::constant(self, ty, scalars)
    }

    fn number(&mut self, ty: Type, number: f64) -> Value {
        Module::number(self, ty, number)
    }

    fn zero(&mut self, ty: Type) -> Value {
        Module::zero(self, ty)
    }

    fn boolean(&mut self, value: bool) -> Value {
        Module::boolean(self, value)
    }

    fn index(&mut self, index: usize) -> Value {
        Module::index(self, index)
    }
}
