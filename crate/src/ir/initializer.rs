//! Code outside any function: a global's first value, and the size of a workgroup.

use super::{Build, Const, Function, GlobalKind, Inst, Interners, Module, Operands, Position, Type, Value};
use crate::ops;

/// A value that is known before the shader runs, with the instructions that compute it.
///
/// They are ordinary instructions: pure ones, over literals, named constants and overrides. Each has one use, since
/// every format writes an initialiser as one expression.
#[derive(Clone, Debug)]
pub(crate) struct Initializer {
    /// Straight-line code with no terminator. A literal or a global needs none.
    code: Option<Box<Function>>,
    value: Value,
}

impl Initializer {
    /// A literal, a named constant or an override.
    pub(crate) fn of(value: Value) -> Initializer {
        debug_assert!(value.inst().is_none(), "an instruction needs its code: use `extract`");
        Initializer { code: None, value }
    }

    /// A copy of a function's value, with the instructions that lead to it.
    pub(crate) fn extract(function: &Function, value: Value) -> Initializer {
        fn copy(from: &Function, value: Value, code: &mut Function) -> Value {
            let Value::Inst(id) = value else { return value };
            let mut inst = Inst::new(from[id].op, from[id].ty, &from[id].args, from[id].span);
            for arg in &mut inst.args {
                *arg = copy(from, *arg, code);
            }
            code.insert(Position::End(code.body()), inst).into()
        }
        let Value::Inst(id) = value else { return Initializer::of(value) };
        let mut code = Function::new(function.name, function[id].ty, function[id].span);
        let value = copy(function, value, &mut code);
        Initializer { code: Some(Box::new(code)), value }
    }

    /// The result. If it is an instruction, that is one of [`Initializer::code`].
    pub(crate) fn value(&self) -> Value {
        self.value
    }

    /// The result, if it takes no instruction.
    pub(crate) fn as_plain(&self) -> Option<Value> {
        self.code.is_none().then_some(self.value)
    }

    /// The instructions, as the body of a function.
    pub(crate) fn code(&self) -> Option<&Function> {
        self.code.as_deref()
    }

    /// The instructions in order.
    pub(crate) fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.code().into_iter().flat_map(|code| code.walk().map(|id| &code[id]))
    }

    /// The instruction that gives a value, if one does.
    pub(crate) fn definition(&self, value: Value) -> Option<&Inst> {
        Some(&self.code()?[value.inst()?])
    }

    /// The type of the result, or of any other value in the code.
    pub(crate) fn type_of(&self, module: &Module, value: Value) -> Type {
        match value {
            Value::Inst(_) => self.definition(value).map_or(Type::Void, |inst| inst.ty),
            Value::Const(id) => module.constants[id].ty,
            Value::Global(id) => module.globals[id].ty,
        }
    }

    /// The literals and globals that it uses.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Value> {
        let operands = self.insts().flat_map(|inst| &inst.args).copied();
        operands.chain([self.value]).filter(|value| value.inst().is_none())
    }

    /// Rewrites each instruction's type, and each of the [inputs](Initializer::inputs). Both calls get `state`.
    pub(crate) fn map<S: ?Sized>(
        &mut self,
        state: &mut S,
        map_type: impl Fn(&mut S, Type) -> Type,
        map_input: impl Fn(&mut S, Value) -> Value,
    ) {
        let Some(code) = &mut self.code else {
            self.value = map_input(state, self.value);
            return;
        };
        for id in code.walk().collect::<Vec<_>>() {
            code[id].ty = map_type(state, code[id].ty);
        }
        code.map_operands(|value| if value.inst().is_some() { value } else { map_input(state, value) });
    }

    /// Goes through the instructions in order. `make` gets each with the values made for its operands.
    /// Returns the value made for the result, or `None` as soon as `make` does.
    pub(crate) fn replay(&self, mut make: impl FnMut(&Inst, &[Value]) -> Option<Value>) -> Option<Value> {
        let Some(code) = self.code() else { return Some(self.value) };
        let mut made = super::Table::with_length(code.id_bound());
        for id in code.walk() {
            let operand = |arg: &Value| arg.inst().map_or(Some(*arg), |used| made[used]);
            let args: Operands = code[id].args.iter().map(operand).collect::<Option<_>>()?;
            made[id] = Some(make(&code[id], &args)?);
        }
        made[self.value.inst()?]
    }

    /// Adds the code to a function, and returns its result there.
    pub(crate) fn emit(&self, builder: &mut impl Build) -> Value {
        let value = self.replay(|inst, args| Some(builder.emit(inst.op, inst.ty, args).into()));
        value.expect("each operand is defined before its use")
    }

    /// The result, unless it depends on an override.
    pub(crate) fn evaluate(&self, tables: &mut dyn Interners) -> Option<Const> {
        match self.replay(|inst, args| ops::fold(tables, inst.op, inst.ty, args))? {
            Value::Const(constant) => Some(constant),
            Value::Global(id) => match tables.module().globals.get(id)?.kind {
                GlobalKind::Constant(constant) => Some(constant),
                _ => None,
            },
            Value::Inst(_) => None,
        }
    }
}

/// [`Initializer::extract`] numbers instructions in one order, so equal expressions have equal code.
impl PartialEq for Initializer {
    fn eq(&self, other: &Initializer) -> bool {
        fn parts(inst: &Inst) -> (ops::Op, Type, &[Value]) {
            (inst.op, inst.ty, &inst.args)
        }
        self.value == other.value && self.insts().map(parts).eq(other.insts().map(parts))
    }
}
