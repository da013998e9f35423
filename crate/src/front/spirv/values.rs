//! From ids to values that are in scope, and checked ways to add instructions.
//!
//! In SPIR-V a value can be used wherever its definition dominates, and in the IR only inside its region. One that
//! is used further on goes through a variable. A pointer or a handle is computed again.

use super::binary::Id;
use super::{Context, Result, Values, damaged};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Inst, InstId, MAX_LANES, Position, Scalar, Space, Type, Value};
use crate::ops::{self, Op};

/// The most instructions and constant scalars that a binary can become.
const MAX_SIZE: usize = 1 << 22;

impl Context<'_> {
    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(&value) = self.declared.get(&id) {
            return Ok(value);
        }
        let declaration = self.index.declaration(id).filter(|it| !it.op.is_type() && it.op != spirv::Op::Variable);
        match (self.body.values.get(&id).copied(), declaration) {
            (Some(value), _) if self.is_in_scope(value) => Ok(value),
            (_, Some(declaration)) => {
                self.constant(declaration).inspect(|&value| _ = self.body.values.insert(id, value))
            }
            (Some(value), None) => self.in_scope(value),
            (None, None) => Err(damaged(&format!("%{id} is no value here"))),
        }
    }

    pub(super) fn values(&mut self, ids: &[Id]) -> Result<Values> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// The second half of a combined sampler.
    pub(super) fn sampler(&mut self, id: Id) -> Result<Option<Value>> {
        self.samplers.get(&id).copied().map(|sampler| self.in_scope(sampler)).transpose()
    }

    fn is_in_scope(&self, value: Value) -> bool {
        let region = value.inst().map(|id| self.function().region_of(id));
        region.is_none_or(|region| region == self.body.region || self.body.open.contains(&region))
    }

    fn in_scope(&mut self, value: Value) -> Result<Value> {
        let Some(id) = value.inst().filter(|_| !self.is_in_scope(value)) else { return Ok(value) };
        let (op, ty) = (self.function()[id].op, self.function()[id].ty);
        if self.module.types.is_constructible(ty) {
            let carrier = self.carrier(id);
            return Ok(self.load(carrier));
        }
        if !matches!(op, Op::Access | Op::Extract) {
            return Err(damaged("an id without a value is used"));
        }
        let args: Values =
            self.function()[id].args.clone().into_iter().map(|arg| self.in_scope(arg)).collect::<Result<_>>()?;
        self.apply(op, &args)
    }

    fn carrier(&mut self, id: InstId) -> Value {
        if let Some(&known) = self.body.carriers.get(&id) {
            return known;
        }
        let variable = self.outer_variable(self.function()[id].ty);
        let function = &mut self.body.function;
        function[variable].name = function[id].name;
        let store = Inst::new(Op::Store, Type::Void, &[variable.into(), id.into()], function[id].span);
        function.insert(Position::After(function.result_of(id).map_or(id, |(owner, _)| owner)), store);
        self.body.carriers.insert(id, variable.into());
        variable.into()
    }

    /// A variable that the whole function sees.
    pub(super) fn outer_variable(&mut self, ty: Type) -> InstId {
        let variable = Inst::new(Op::Var, Type::pointer(Space::Function, ty), &[], self.span);
        self.body.function.insert(Position::Start(self.body.function.body()), variable)
    }

    /// Checks that a value can have this type, and counts one.
    pub(super) fn check_value(&mut self, ty: Type) -> Result<()> {
        if !self.module.types.is_constructible(ty) {
            return Err(damaged(&format!("no value has the type `{}`", self.module.type_name(ty))));
        }
        self.spend(ty)
    }

    fn spend(&mut self, ty: Type) -> Result<()> {
        let scalars = self.module.types.lanes(ty);
        self.size = self.size.saturating_add(scalars.max(1));
        if scalars > MAX_LANES || self.size > MAX_SIZE {
            return Err(Diagnostic::limit(
                self.span,
                format!("the values hold more than {MAX_SIZE} numbers, or one more than {MAX_LANES}"),
            ));
        }
        Ok(())
    }

    /// Adds an instruction whose type follows from its operands.
    pub(super) fn apply(&mut self, op: Op, args: &[Value]) -> Result<Value> {
        self.make(op, Type::Void, args)
    }

    /// Adds an instruction that is told its type. Literals are put together and converted at once.
    pub(super) fn make(&mut self, op: Op, declared: Type, args: &[Value]) -> Result<Value> {
        let ty =
            ops::result_type(&self.module, self.function(), op, declared, args).map_err(|fault| damaged(&fault))?;
        self.spend(ty)?;
        let keeps_bits = op == Op::Construct || (op == Op::Convert && ty.scalar().is_some_and(Scalar::is_integer));
        let is_literal = keeps_bits && args.iter().all(|arg| matches!(arg, Value::Const(_)));
        let folded = is_literal.then(|| ops::fold(&mut self.module, op, ty, args)).flatten();
        Ok(folded.unwrap_or_else(|| self.emit(op, ty, args).into()))
    }

    /// An `access` or an `extract` at a fixed position.
    pub(super) fn part(&mut self, op: Op, whole: Value, position: usize) -> Result<Value> {
        let position = self.module.index(position);
        self.apply(op, &[whole, position])
    }

    pub(super) fn scalar_of(&self, value: Value) -> Result<Scalar> {
        self.type_of(value).scalar().ok_or_else(|| damaged("an operand is no number"))
    }

    pub(super) fn convert(&mut self, value: Value, scalar: Scalar) -> Result<Value> {
        self.convert_to(value, self.type_of(value).with_scalar(scalar))
    }

    pub(super) fn convert_to(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty { Ok(value) } else { self.make(Op::Convert, ty, &[value]) }
    }

    pub(super) fn converted(&mut self, values: &[Value], scalar: Scalar) -> Result<Values> {
        values.iter().map(|&value| self.convert(value, scalar)).collect()
    }

    /// One of GLSL's functions that WGSL lacks.
    pub(super) fn polyfill(&mut self, name: &str, args: &[Value]) -> Result<Value> {
        let types: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let op = crate::registry::polyfill(&mut self.module, name, &types);
        self.apply(op.ok_or_else(|| damaged(&format!("`{name}` does not take these operands")))?, args)
    }
}
