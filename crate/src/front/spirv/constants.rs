//! Constants. Specialisation constants become overrides, and expressions over them are lowered where they are used.

use rustc_hash::FxHashSet;
use spirv::{Decoration, Op};

use super::binary::{Id, Instruction};
use super::{Context, Result, damaged};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Bits, Global, GlobalKind, Initializer, Scalar, Type, Value};

impl Context<'_> {
    /// The value of a declaration that has not been asked for yet, or that is an expression.
    #[inline(never)]
    pub(super) fn constant(&mut self, it: &Instruction) -> Result<Value> {
        let value = match it.op {
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse => self.literal(it)?,
            Op::ConstantNull | Op::Undef => self.zero_of(it.ty)?,
            _ => {
                let made = self.body.function.id_bound();
                let value = self.operation(it)?;
                self.folded(value, made)
            }
        };
        if value.inst().is_none() {
            self.declared.insert(it.id, value);
        }
        Ok(value)
    }

    /// The constant that the instructions from the id `first` on compute, in place of them; or else `value` itself.
    fn folded(&mut self, value: Value, first: usize) -> Value {
        let function = &self.body.function;
        let last = function[self.body.region].last();
        let made: Vec<_> = std::iter::successors(last, |&id| function[id].previous())
            .take_while(|&id| crate::ir::Id::index(id) >= first)
            .collect();
        let is_own = |arg: &Value| matches!(arg, Value::Const(_)) || arg.inst().is_some_and(|id| made.contains(&id));
        if !is_own(&value) || !made.iter().all(|&id| function[id].args.iter().all(is_own)) {
            return value;
        }
        let constant = self.initializer(value).ok().and_then(|code| code.evaluate(&mut self.module));
        let Some(constant) = constant else { return value };
        made.into_iter().for_each(|id| self.body.function.remove(id, &mut |_| {}));
        Value::Const(constant)
    }

    fn literal(&mut self, it: &Instruction) -> Result<Value> {
        let Type::Scalar(scalar) = self.ty(it.ty)? else { return Err(damaged("a literal is no scalar")) };
        let bits = match scalar {
            Scalar::Bool => Bits::from(matches!(it.op, Op::ConstantTrue | Op::SpecConstantTrue)),
            Scalar::F16 => Bits::from(it.word(0) as u16),
            Scalar::F64 => Bits::from(it.word(0)) | Bits::from(it.word(1)) << 32,
            _ => Bits::from(it.word(0)),
        };
        Ok(self.module.constant(Type::Scalar(scalar), &[bits]))
    }

    pub(super) fn zero_of(&mut self, ty: Id) -> Result<Value> {
        let ty = self.ty(ty)?;
        self.check_value(ty).map(|()| self.module.zero(ty))
    }

    /// The ids that the length of some array depends on.
    pub(super) fn array_sizes(&self) -> FxHashSet<Id> {
        let mut needed = FxHashSet::default();
        for it in self.index.declarations.iter().rev() {
            if it.op == Op::TypeArray {
                needed.insert(it.word(1));
            } else if needed.contains(&it.id) {
                needed.extend(&it.ids);
            }
        }
        needed
    }

    /// WGSL can resize hardly any array, so a constant that sizes one is fixed.
    pub(super) fn specialization_constant(&mut self, it: &Instruction, sizes_array: bool) -> Result<Value> {
        let default = self.literal(it)?;
        let Some(number) = self.index.decoration((it.id, None), Decoration::SpecId) else { return Ok(default) };
        let ty = self.ty(it.ty)?;
        if !sizes_array {
            let name = self.name(it.id, &format!("constant{number}"));
            let global = Global::new(name, ty, GlobalKind::Override { id: Some(number) }, it.span);
            return Ok(self.module.globals.add(Global { init: Some(Initializer::of(default)), ..global }).into());
        }
        let name = self.index.name((it.id, None)).unwrap_or_else(|| number.to_string());
        let Some(text) = self.options.set.get(&name).or_else(|| self.options.set.get(&number.to_string())) else {
            let message = format!("the specialisation constant `{name}` sizes an array, so it is fixed at its default");
            let warning = Diagnostic::warning(it.span, message).with_code(Code::InterfaceChanged);
            self.warnings.push(warning.with_note(format!("choose another with `--set {name}=VALUE`")));
            return Ok(default);
        };
        let given = text.trim().parse::<i64>().ok().or_else(|| text.trim().parse::<bool>().ok().map(i64::from));
        let given = given.ok_or_else(|| {
            Diagnostic::error(it.span, format!("`{name}` takes one whole number, not `{text}`"))
                .with_code(Code::BadOption)
        })?;
        Ok(self.module.number(ty, given as f64))
    }

    /// A constant or an expression over overrides, for use outside any function.
    pub(super) fn initializer(&self, value: Value) -> Result<Initializer> {
        // An initialiser is a tree, so shared operands count each time.
        const MAX_OPERATIONS: usize = 256;
        let (mut pending, mut count) = (Vec::from_iter(value.inst()), 0);
        while let Some(id) = pending.pop() {
            pending.extend(self.body.function[id].args.iter().filter_map(|arg| arg.inst()));
            count += 1;
            if count > MAX_OPERATIONS {
                return Err(Diagnostic::limit(
                    self.span,
                    format!("an initial value has over {MAX_OPERATIONS} operations"),
                ));
            }
        }
        Ok(Initializer::extract(&self.body.function, value))
    }
}
