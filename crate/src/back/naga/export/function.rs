//! One function under construction: its expressions, its current block, and what each IR value has become.

use naga::{Block, Expression, Handle, Range, Statement};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Pointer;
use super::{Exporter, Expr, Result, naga_span, types};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Const, Function, FunctionId, InstId, Item, Scalar, Space, Table, Type, Value};
use crate::ops::{self, Effect, Op};
use crate::source::Span;

/// naga's writers put a value that is used once inside its user, by recursion. A name ends such a chain.
const MAX_EXPRESSION_DEPTH: u8 = 24;

/// What an IR value has become.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// A literal or a named constant, and its content. It is spelled where it is used.
    Constant(Value, Const),
    Expression(Expr),
    Pointer(Pointer),
}

pub(super) struct FunctionExporter<'a> {
    pub module: &'a mut Exporter,
    pub id: FunctionId,
    pub function: &'a Function,
    pub out: naga::Function,
    /// Where statements go.
    pub block: Block,
    /// The span that they get.
    pub span: Span,
    pub operands: Table<InstId, Option<Operand>>,
    /// The variable that carries each result of control flow and each parameter of a loop.
    pub carriers: Table<InstId, Option<Expr>>,
    /// The `continue` instructions of each loop.
    pub continues: FxHashMap<InstId, Vec<InstId>>,
    pub loop_depth: usize,
    /// Constants that cannot stand at module scope, spelled in the prologue.
    pub local_constants: FxHashMap<Value, Expr>,
    prologue: Block,
    depths: Table<InstId, u8>,
}

impl<'a> FunctionExporter<'a> {
    pub(super) fn new(module: &'a mut Exporter, id: FunctionId, function: &'a Function) -> Self {
        let mut continues = FxHashMap::<InstId, Vec<InstId>>::default();
        for id in function.walk().filter(|&id| function[id].op == Op::Continue) {
            if let Some(owner) = function.target(id) {
                continues.entry(owner).or_default().push(id);
            }
        }
        FunctionExporter {
            module,
            id,
            function,
            out: naga::Function::default(),
            block: Block::new(),
            span: function.span,
            operands: Table::with_length(function.id_bound()),
            carriers: Table::default(),
            continues,
            loop_depth: 0,
            local_constants: FxHashMap::default(),
            prologue: Block::new(),
            depths: Table::with_length(function.id_bound()),
        }
    }

    pub(super) fn export(mut self) -> Result<naga::Function> {
        self.out.name = Some(self.module.ir[self.function.name].to_owned());
        self.signature();
        if self.function.entry.is_some() {
            self.mention_resources()?;
            self.store_late_initializers()?;
        }
        self.region(self.function.body())?;
        self.prologue.extend_block(self.block);
        self.out.body = self.prologue;
        Ok(self.out)
    }

    /// naga counts a global with a named expression as used. So a resource whose code is gone stays among the entry
    /// point's arguments in MSL, and among the variables in SPIR-V.
    fn mention_resources(&mut self) -> Result<()> {
        let Some(entry) = &self.function.entry else { return Ok(()) };
        for &global in &entry.static_use.globals {
            // Push constants have no binding to keep, and naga refuses a mere mention of them.
            let declared = &self.module.ir.globals[global];
            if declared.resource().is_some() && declared.ty.space() != Some(Space::PushConstant) {
                let expression = self.expression(global.into())?;
                self.out.named_expressions.insert(expression, "phony".to_owned());
            }
        }
        Ok(())
    }

    fn store_late_initializers(&mut self) -> Result<()> {
        if self.module.late_initializers.is_empty() {
            return Ok(());
        }
        let used = self.module.ir.reachable([Item::Function(self.id)]).unwrap_or_default();
        for (global, content) in self.module.late_initializers.clone() {
            if used.contains(&Item::Global(global)) {
                let pointer = self.expression(global.into())?;
                let value = self.literal(content);
                self.push(Statement::Store { pointer, value });
            }
        }
        Ok(())
    }

    /// Any instruction but control flow and terminators.
    #[inline(never)]
    pub(super) fn instruction(&mut self, id: InstId) -> Result<()> {
        let inst = &self.function[id];
        let operand = match inst.op {
            Op::Comment { .. } => None,
            Op::Let => Some(self.operand(inst.args[0])?),
            Op::Call(callee) => self.call(callee, id)?.map(Operand::Expression),
            op if op.def().effect == Effect::Discards => {
                self.push(Statement::Kill);
                None
            }
            Op::Var => Some(Operand::Pointer(self.variable(id)?)),
            Op::Access => Some(Operand::Pointer(self.access(id)?)),
            _ if let Some(constant) = self.fold(id) => Some(constant),
            _ => self.operation(id)?.map(Operand::Expression),
        };
        if inst.ty.scalar().is_some() {
            // The writers learn from the module's types that it needs 16-bit or 64-bit floats.
            self.module.ty(inst.ty);
        }
        self.operands[id] = operand;
        self.name_value(id);
        Ok(())
    }

    fn operation(&mut self, id: InstId) -> Result<Option<Expr>> {
        let inst = &self.function[id];
        let types: SmallVec<[Type; 8]> = inst.args.iter().map(|&arg| self.type_of(arg)).collect();
        if let Some(roles) = ops::texture_roles(inst.op, &types) {
            return self.texture_operation(inst, &roles);
        }
        match inst.op.def().effect {
            Effect::Subgroup => self.subgroup_operation(inst).map(Some),
            Effect::Barrier => self.barrier(inst),
            Effect::Fence => {
                self.fence(inst.op);
                Ok(None)
            }
            _ if matches!(types.first(), Some(Type::Pointer(..))) => self.memory_operation(inst),
            _ => self.pure_operation(inst).map(Some),
        }
    }

    /// naga takes an operation on constants for a constant expression, and expects its value in its place.
    fn fold(&mut self, id: InstId) -> Option<Operand> {
        let inst = &self.function[id];
        if !inst.op.is_evaluable() {
            return None;
        }
        let args: SmallVec<[Value; 4]> =
            inst.args.iter().map(|&arg| self.as_constant(arg).map(Value::Const)).collect::<Option<_>>()?;
        let value = ops::fold(&mut self.module.ir, inst.op, inst.ty, &args)?;
        Some(Operand::Constant(value, self.module.content(value)?))
    }

    fn call(&mut self, callee: FunctionId, id: InstId) -> Result<Option<Expr>> {
        let inst = &self.function[id];
        let function = self.module.functions[&callee];
        let arguments = self.expressions(&inst.args)?;
        let result = (inst.ty != Type::Void).then(|| self.result(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result });
        Ok(result)
    }

    fn name_value(&mut self, id: InstId) {
        let inst = &self.function[id];
        let deepest = inst.args.iter().filter_map(|arg| arg.inst()).map(|arg| self.depths[arg]).max();
        self.depths[id] = deepest.unwrap_or(0).saturating_add(1);
        let Some(Operand::Expression(expression)) = self.operands[id] else { return };
        let name = match self.source_name(id) {
            Some(name) => name,
            None if self.depths[id] > MAX_EXPRESSION_DEPTH => "part".to_owned(),
            None => return,
        };
        self.name(expression, name);
        self.depths[id] = 0;
    }

    pub(super) fn source_name(&self, id: InstId) -> Option<String> {
        self.function[id].name.map(|name| self.module.ir[name].to_owned())
    }

    /// Makes a local of an expression, unless it has a name already.
    pub(super) fn name(&mut self, expression: Expr, name: String) {
        if !self.out.expressions[expression].needs_pre_emit() {
            self.out.named_expressions.entry(expression).or_insert(name);
        }
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.ir.type_of(self.function, value)
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<Const> {
        match value {
            Value::Inst(id) if let Some(Operand::Constant(_, content)) = self.operands[id] => Some(content),
            _ => self.module.content(value),
        }
    }

    pub(super) fn operand(&mut self, value: Value) -> Result<Operand> {
        if let Some(content) = self.module.content(value) {
            return Ok(Operand::Constant(value, content));
        }
        let operand = match value {
            Value::Inst(id) => self.operands[id],
            Value::Global(id) => self.global(id),
            Value::Const(_) => None,
        };
        operand.ok_or_else(|| self.refusal("an operand that has no value"))
    }

    pub(super) fn expression(&mut self, value: Value) -> Result<Expr> {
        match self.operand(value)? {
            Operand::Constant(value, content) => Ok(self.constant(value, content)),
            Operand::Expression(expression) | Operand::Pointer(Pointer::To { expression, .. }) => Ok(expression),
            Operand::Pointer(Pointer::Loaded(_)) => Err(self.refusal("this use of a pointer")),
        }
    }

    pub(super) fn expressions(&mut self, values: &[Value]) -> Result<Vec<Expr>> {
        values.iter().map(|&value| self.expression(value)).collect()
    }

    /// Adds an expression, evaluated here.
    pub(super) fn add(&mut self, expression: Expression) -> Expr {
        let needs_emit = !expression.needs_pre_emit();
        let handle = self.out.expressions.append(expression, naga_span(self.span));
        if needs_emit {
            self.push(Statement::Emit(Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    /// Adds an expression to which a statement gives its value.
    pub(super) fn result(&mut self, expression: Expression) -> Expr {
        self.out.expressions.append(expression, naga_span(self.span))
    }

    pub(super) fn push(&mut self, statement: Statement) {
        self.block.push(statement, naga_span(self.span));
    }

    /// Builds a value ahead of all the function's code, so that it is in scope everywhere.
    pub(super) fn in_prologue(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        std::mem::swap(&mut self.block, &mut self.prologue);
        let expression = build(self);
        std::mem::swap(&mut self.block, &mut self.prologue);
        expression
    }

    /// A pointer to a new variable, which holds the constant `init`, or zero, when the function starts.
    pub(super) fn local(&mut self, ty: Type, name: Option<String>, mut init: Option<Expr>) -> Expr {
        if init.is_none() && self.module.needs_wrapper_to_zero(ty) {
            init = Some(self.filled(ty, 0));
        }
        let variable = naga::LocalVariable { name, ty: self.module.ty(ty), init };
        let handle: Handle<naga::LocalVariable> = self.out.local_variables.append(variable, naga_span(self.span));
        self.add(Expression::LocalVariable(handle))
    }

    pub(super) fn convert(&mut self, expr: Expr, from: Scalar, to: Scalar) -> Expr {
        if from == to { expr } else { self.add(Expression::As { expr, target: types::scalar(to) }) }
    }

    pub(super) fn refusal(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("cannot write {what} as {}", self.module.format.name()))
            .with_code(Code::Unsupported)
    }

    pub(super) fn unknown_op(&self, op: Op) -> Diagnostic {
        self.refusal(&format!("`{}`", op.name(&self.module.ir)))
    }
}
