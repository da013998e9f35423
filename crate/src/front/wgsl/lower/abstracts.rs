//! Abstract numbers: literals without a suffix, and what is computed from them alone, in 64 bits.
//!
//! One gets a type where it is used. It then becomes the instructions that the source wrote, if those give the same
//! value in that type, and otherwise a constant.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Body, Context, Lowered, Operand, Operands, Values};
use crate::front::wgsl::ast::LocalId;
use crate::front::wgsl::link::DeclarationId;
use crate::front::wgsl::number::fits;
use crate::ir::{Bits, Build, Global, GlobalKind, Inst, Scalar, Type, Value};
use crate::ops::{self, Batch, Op, Signature};
use crate::source::Span;

/// Deeper expressions become constants.
const MAX_WRITTEN_DEPTH: usize = 32;
const MAX_NAMED_DEPTH: usize = 6;

pub(super) struct Abstract {
    /// With `f64` for an abstract float, and `i32` for an abstract integer.
    pub ty: Type,
    /// The bits of an `f64` or an `i64`.
    pub lanes: SmallVec<[Bits; 4]>,
    pub origin: Origin,
    pub span: Span,
    depth: usize,
}

pub(super) enum Origin {
    Literal,
    Op(Op, Operands),
    /// A named constant, and its value as it was written.
    Global(DeclarationId, Rc<Abstract>),
    Local(LocalId),
}

impl Abstract {
    pub(super) fn literal(ty: Type, lanes: SmallVec<[Bits; 4]>, span: Span) -> Operand {
        Operand::Abstract(Rc::new(Abstract { ty, lanes, origin: Origin::Literal, span, depth: 0 }))
    }

    pub(super) fn named(&self, origin: Origin) -> Operand {
        Operand::Abstract(Rc::new(Abstract { lanes: self.lanes.clone(), origin, depth: 0, ..*self }))
    }
}

impl Context<'_> {
    pub(super) fn is_float(&self, number: &Abstract) -> bool {
        self.module.types.element_scalar(number.ty) == Some(Scalar::F64)
    }

    /// The same shape, arrays included, with another scalar.
    pub(super) fn with_scalar(&mut self, ty: Type, scalar: Scalar) -> Type {
        let Type::Array(id) = ty else { return ty.with_scalar(scalar) };
        let array = self.module.types[id];
        let element = self.with_scalar(array.element, scalar);
        self.module.types.array(element, array.length)
    }

    /// The scalar that it gets where nothing asks for another.
    pub(super) fn default_scalar(&self, number: &Abstract) -> Scalar {
        if self.is_float(number) { Scalar::F32 } else { Scalar::I32 }
    }

    pub(super) fn converts_to(&self, number: &Abstract, scalar: Scalar) -> bool {
        scalar.is_float() || (scalar.is_integer() && !self.is_float(number))
    }

    /// Its value as a constant, or the number in it that the type cannot hold.
    fn converted(&mut self, number: &Abstract, scalar: Scalar) -> Result<Value, f64> {
        let is_float = self.is_float(number);
        let convert = |&bits: &Bits| {
            let value = if is_float { f64::from_bits(bits) } else { bits as i64 as f64 };
            if fits(value, scalar) && (scalar.is_float() || !is_float) { Ok(scalar.encode(value)) } else { Err(value) }
        };
        let lanes: SmallVec<[Bits; 4]> = number.lanes.iter().map(convert).collect::<Result<_, _>>()?;
        let ty = self.with_scalar(number.ty, scalar);
        Ok(self.module.constant(ty, &lanes))
    }

    /// Gives an abstract number a type.
    pub(super) fn materialize(&mut self, number: &Abstract, scalar: Scalar) -> Lowered<Value> {
        let folded = self.converted(number, scalar).map_err(|value| {
            let span =
                if matches!(number.origin, Origin::Global(..) | Origin::Local(_)) { self.span } else { number.span };
            self.fail_at(span, format!("{value} does not fit `{}`", scalar.name()))
        })?;
        if self.folds {
            return Ok(folded);
        }
        match &number.origin {
            Origin::Literal if scalar.is_float() && !self.is_float(number) => {
                self.at(number.span, |this| {
                    this.remark(|_| format!("the abstract integer becomes `{}`", scalar.name()))
                });
                Ok(folded)
            }
            Origin::Literal => Ok(folded),
            Origin::Op(op, parts) => self.at(number.span, |this| this.as_instruction(*op, parts, scalar, folded)),
            Origin::Global(id, written) => self.typed_global(*id, written, scalar, folded),
            Origin::Local(id) => Ok(self.typed_local(*id, scalar, folded)),
        }
    }

    fn as_instruction(&mut self, op: Op, parts: &[Operand], scalar: Scalar, folded: Value) -> Lowered<Value> {
        let ty = self.type_of(folded);
        if !self.gives_same(op, parts, scalar, folded) {
            self.remark(|_| {
                format!("worked out in 64 bits, as abstract numbers are: in `{}` it would differ", scalar.name())
            });
            return Ok(folded);
        }
        let typed = |part: &Operand| match part {
            Operand::Abstract(number) => self.materialize(number, scalar),
            other => self.concrete(other),
        };
        let args: Values = parts.iter().map(typed).collect::<Lowered<_>>()?;
        self.apply(op, ty, &args)
    }

    fn gives_same(&mut self, op: Op, parts: &[Operand], scalar: Scalar, folded: Value) -> bool {
        let constant = |part: &Operand| match part {
            Operand::Abstract(number) => self.converted(number, scalar).ok(),
            &Operand::Value(value) => self.known(value),
            _ => None,
        };
        let Some(args) = parts.iter().map(constant).collect::<Option<Values>>() else { return false };
        let (ty, known) = (self.type_of(folded), args.iter().copied().map(Some).collect::<Vec<_>>());
        ops::result_type(self.module, self.function(), op, ty, &args) == Ok(ty)
            && self.broken_requirement(op, ty, &known, true).is_none()
            && ops::fold(self.module, op, ty, &args) == Some(folded)
    }

    fn typed_global(&mut self, id: DeclarationId, written: &Abstract, scalar: Scalar, folded: Value) -> Lowered<Value> {
        if let Some(&known) = self.typed_constants.get(&(id, scalar)) {
            return Ok(known.into());
        }
        // Constants that each name the next would recurse as deep as the chain is long.
        let depth = if self.body.is_module_scope { self.body.depth + 1 } else { 1 };
        let scratch = Body { depth, ..Body::at_module_scope(self.module) };
        let outer = std::mem::replace(&mut self.body, scratch);
        let value = if depth > MAX_NAMED_DEPTH { Ok(folded) } else { self.materialize(written, scalar) };
        let init =
            value.ok().and_then(|value| self.as_written(value)).filter(|init| !matches!(init.value(), Value::Const(_)));
        self.body = outer;
        let Value::Const(constant) = folded else { return Ok(folded) };
        let global = Global { init, ..self.new_global(id, self.type_of(folded), GlobalKind::Constant(constant)) };
        let global = self.add_global(id, global);
        self.typed_constants.insert((id, scalar), global);
        Ok(global.into())
    }

    /// A local constant gets its instruction where it was declared.
    fn typed_local(&mut self, id: LocalId, scalar: Scalar, folded: Value) -> Value {
        if let Some(known) = self.body.typed_constants.iter().find(|known| (known.0, known.1) == (id, scalar)) {
            return known.2;
        }
        let Some((name, position)) = self.body.locals.get(id.0).and_then(|local| local.declared_at) else {
            return folded;
        };
        let inst = self.body.function.insert(
            position,
            Inst::new(Op::Let, self.module.type_of(&self.body.function, folded), &[folded], name.span),
        );
        self.body.function[inst].name = Some(name.symbol);
        self.body.function[inst].notation_mut().is_const = true;
        self.body.known[inst] = Some(folded);
        self.body.typed_constants.push((id, scalar, inst.into()));
        inst.into()
    }

    /// An op on abstract numbers, and on constants in places such as an index. `None` if it has no abstract form.
    pub(super) fn abstract_op(&mut self, op: Op, declared: Type, args: &[Operand]) -> Lowered<Option<Operand>> {
        let has_float = declared.scalar() == Some(Scalar::F64)
            || args.iter().any(|arg| matches!(arg, Operand::Abstract(it) if self.is_float(it)));
        for scalar in [Scalar::I32, Scalar::F64].into_iter().skip(has_float.into()) {
            let Some(operands) = args.iter().map(|arg| self.lanes_as(arg, scalar)).collect::<Option<Vec<_>>>() else {
                return Ok(None);
            };
            let types: SmallVec<[Type; 4]> = operands.iter().map(|(ty, _)| *ty).collect();
            let declared = self.with_scalar(declared, scalar);
            let Some(ty) = (Signature { module: self.module, op, declared, args: &types, index: None }).try_result()
            else {
                continue;
            };
            self.spend(ty)?;
            let operands: Vec<ops::Operand> =
                operands.iter().map(|(ty, bits)| ops::Operand { ty: *ty, bits }).collect();
            let lanes = if scalar == Scalar::I32 && !op.def().rearranges() && op != Op::Select {
                self.integer_op(op, &operands)?
            } else {
                self.float_op(op, ty, &operands)?
            };
            return Ok(lanes.map(|lanes| self.result_of(op, ty, lanes, args)));
        }
        Ok(None)
    }

    fn lanes_as(&mut self, operand: &Operand, scalar: Scalar) -> Option<(Type, SmallVec<[Bits; 4]>)> {
        match operand {
            Operand::Abstract(number) if scalar == Scalar::F64 && !self.is_float(number) => Some((
                self.with_scalar(number.ty, scalar),
                number.lanes.iter().map(|&bits| (bits as i64 as f64).to_bits()).collect(),
            )),
            Operand::Abstract(number) => Some((number.ty, number.lanes.clone())),
            &Operand::Value(value) => {
                self.module.as_constant(self.known(value)?).map(|it| (it.ty, SmallVec::from_slice(&it.lanes)))
            }
            _ => None,
        }
    }

    fn result_of(&mut self, op: Op, ty: Type, lanes: SmallVec<[Bits; 4]>, args: &[Operand]) -> Operand {
        if ty.scalar() == Some(Scalar::Bool) {
            return Operand::Value(self.module.constant(ty, &lanes));
        }
        let parts = || args.iter().filter_map(|arg| if let Operand::Abstract(part) = arg { Some(part) } else { None });
        let depth = 1 + parts().map(|part| part.depth).max().unwrap_or(0);
        let is_literal = matches!(op, Op::Neg | Op::Construct | Op::Splat)
            && parts().all(|part| matches!(part.origin, Origin::Literal));
        if is_literal || depth > MAX_WRITTEN_DEPTH {
            return Abstract::literal(ty, lanes, self.span);
        }
        Operand::Abstract(Rc::new(Abstract { ty, lanes, origin: Origin::Op(op, args.into()), span: self.span, depth }))
    }

    fn float_op(&mut self, op: Op, ty: Type, args: &[ops::Operand]) -> Lowered<Option<SmallVec<[Bits; 4]>>> {
        let known: Vec<_> = args.iter().copied().map(Some).collect();
        if let Some(broken) =
            op.broken_requirements(ty, &known).find(|it| !matches!(it.condition, ops::Condition::NotBothZero(..)))
        {
            return Err(self.fail(format!("{}, which is an error in a constant", broken.fault)));
        }
        let mut out = SmallVec::from_elem(0, self.module.types.lanes(ty));
        let is_done = ops::evaluate(&mut Batch { module: self.module, op, args, result: ty, count: 1, out: &mut out });
        let is_finite = ty.scalar() != Some(Scalar::F64) || out.iter().all(|&bits| f64::from_bits(bits).is_finite());
        self.ensure(is_finite, |_| "this constant is not a finite number").map(|()| is_done.then_some(out))
    }

    /// The op table's integers have 32 bits, and these have 64.
    fn integer_op(&mut self, op: Op, args: &[ops::Operand]) -> Lowered<Option<SmallVec<[Bits; 4]>>> {
        let width = args.iter().map(|arg| arg.bits.len()).max().unwrap_or(1);
        let lane = |lane: usize| {
            let [a, b, c] = [0, 1, 2].map(|at| args.get(at).map_or(0, |arg| arg.bits[lane % arg.bits.len()] as i64));
            let count = u32::try_from(b).ok().filter(|&count| count < 64);
            Some(match op {
                Op::Add => a.checked_add(b),
                Op::Sub => a.checked_sub(b),
                Op::Mul | Op::Dot => a.checked_mul(b),
                Op::Div => a.checked_div(b),
                Op::Rem => a.checked_rem(b),
                Op::Neg => Some(a.wrapping_neg()),
                Op::Abs => Some(a.wrapping_abs()),
                Op::Sign => Some(a.signum()),
                Op::Min => Some(a.min(b)),
                Op::Max => Some(a.max(b)),
                Op::Clamp => (b <= c).then(|| a.clamp(b, c)),
                Op::And => Some(a & b),
                Op::Or => Some(a | b),
                Op::Xor => Some(a ^ b),
                Op::Complement => Some(!a),
                Op::Shl => {
                    count.filter(|&count| a << count >> count == a).map(|count| a << count).or((a == 0).then_some(0))
                }
                Op::Shr => Some(a >> count.unwrap_or(63)),
                Op::Eq => Some((a == b).into()),
                Op::Ne => Some((a != b).into()),
                Op::Lt => Some((a < b).into()),
                Op::Le => Some((a <= b).into()),
                Op::Gt => Some((a > b).into()),
                Op::Ge => Some((a >= b).into()),
                _ => return None,
            })
        };
        let Some(lanes) = (0..width).map(lane).collect::<Option<Vec<Option<i64>>>>() else { return Ok(None) };
        let lanes = match op {
            Op::Dot => vec![lanes.into_iter().try_fold(0i64, |sum, product| sum.checked_add(product?))],
            _ => lanes,
        };
        let lanes: Option<SmallVec<[Bits; 4]>> = lanes.into_iter().map(|lane| lane.map(|lane| lane as Bits)).collect();
        let fault = match op {
            Op::Div | Op::Rem => "the divisor is zero",
            Op::Clamp => "`low` is above `high`",
            _ => "the result does not fit 64 bits",
        };
        lanes.map(Some).ok_or_else(|| self.fail(format!("{fault}, which is an error in a constant")))
    }
}
