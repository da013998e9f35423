//! Making instructions: the calls that front ends, passes and fragment expansion share.

use super::{Function, Inst, InstId, Interners, Module, Position, RegionId, Space, Type, Value};
use crate::ops::{self, Op, Swizzle};
use crate::source::Span;

/// Something that adds instructions to a function, one after another.
pub trait Build {
    /// The module, to read.
    fn module(&self) -> &Module;
    /// For interning types, constants, names and fragments.
    fn tables(&mut self) -> &mut dyn Interners;
    /// The function that is being added to.
    fn function(&self) -> &Function;
    /// Adds an instruction of a given type, unchecked.
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId;

    /// The type of a value of that function.
    fn type_of(&self, value: Value) -> Type {
        self.module().type_of(self.function(), value)
    }

    /// Adds an instruction if its type rule accepts it. `declared` is for the ops that are told their type.
    fn try_op(&mut self, op: Op, declared: Type, args: &[Value]) -> Result<Value, String> {
        let ty = ops::result_type(self.module(), self.function(), op, declared, args)?;
        Ok(self.emit(op, ty, args).into())
    }

    /// Adds an instruction whose type follows from its operands.
    ///
    /// # Panics
    /// If the operands do not fit the op.
    #[track_caller]
    fn op(&mut self, op: Op, args: &[Value]) -> Value {
        match self.try_op(op, Type::Void, args) {
            Ok(value) => value,
            Err(message) => panic!("{message}"),
        }
    }

    /// A variable that holds `initial`, or zero, afresh each time that it is reached.
    fn var(&mut self, ty: Type, initial: Option<Value>) -> InstId {
        self.emit(Op::Var, Type::pointer(Space::Function, ty), initial.as_slice())
    }

    /// What a pointer points to.
    fn load(&mut self, pointer: Value) -> Value {
        self.op(Op::Load, &[pointer])
    }

    /// Writes a value through a pointer.
    fn store(&mut self, pointer: Value, value: Value) -> InstId {
        self.emit(Op::Store, Type::Void, &[pointer, value])
    }

    /// A pointer to a part of what `pointer` points to.
    fn access(&mut self, pointer: Value, index: usize) -> Value {
        let index = self.tables().index(index);
        self.op(Op::Access, &[pointer, index])
    }

    /// A part of a composite value.
    fn extract(&mut self, composite: Value, index: usize) -> Value {
        let index = self.tables().index(index);
        self.op(Op::Extract, &[composite, index])
    }

    /// Some lanes of a vector: an `extract` for one, a `swizzle` for more.
    fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Value {
        match lanes {
            [lane] => self.extract(vector, *lane as usize),
            _ => self.op(Op::Swizzle(Swizzle::new(lanes)), &[vector]),
        }
    }

    /// A vector, matrix, array or struct from its parts.
    fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.emit(Op::Construct, ty, parts).into()
    }

    /// A scalar repeated in `width` lanes. A vector, or a width of one, gives the value itself.
    fn splat(&mut self, value: Value, width: u8) -> Value {
        match self.type_of(value) {
            Type::Scalar(scalar) if width > 1 => self.emit(Op::Splat, Type::Vector(scalar, width), &[value]).into(),
            _ => value,
        }
    }
}

/// Builds a function that is not in its module yet, appending to one region at a time.
///
/// A reader gives it the module, and a pass the [tables](Build::tables) of its context.
pub struct Builder<'m, M: Interners + ?Sized = Module> {
    pub(crate) module: &'m mut M,
    /// What has been built so far.
    pub function: Function,
    /// Where instructions go.
    pub region: RegionId,
    /// The span that they get.
    pub span: Span,
}

impl<'m, M: Interners + ?Sized> Builder<'m, M> {
    /// Starts at the end of the function's body.
    pub fn new(module: &'m mut M, function: Function) -> Self {
        Builder { module, region: function.body(), span: function.span, function }
    }

    /// Adds an `if` or a `loop`, and returns it with its two empty regions.
    pub fn control(&mut self, op: Op, args: &[Value]) -> (InstId, [RegionId; 2]) {
        let id = self.emit(op, Type::Void, args);
        (id, [self.function.add_region(id), self.function.add_region(id)])
    }

    pub(crate) fn is_terminated(&self) -> bool {
        self.function[self.region].last().is_some_and(|last| self.function[last].op.is_terminator())
    }

    /// Ends the current region, unless it has ended.
    pub fn terminate(&mut self, op: Op, args: &[Value]) {
        if !self.is_terminated() {
            self.emit(op, Type::Void, args);
        }
    }
}

impl<M: Interners + ?Sized> Build for Builder<'_, M> {
    fn module(&self) -> &Module {
        self.module.module()
    }

    fn tables(&mut self) -> &mut dyn Interners {
        self.module.interners()
    }

    fn function(&self) -> &Function {
        &self.function
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        self.function.insert(Position::End(self.region), Inst::new(op, ty, args, self.span))
    }
}
