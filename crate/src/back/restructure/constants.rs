//! Constants as expressions, and what the target's compiler will make of an expression over them.

use smallvec::SmallVec;

use super::build::Builder;
use super::hazards::{self, Lanes};
use super::tree::{Expr, Kind};
use crate::ir::{Bits, Const, GlobalId, GlobalKind, InstId, Module, Scalar, Type, numbers};
use crate::ops::{Op, Operand};

/// Arrays and structs with more scalars than this are declared once, outside the functions.
const MAX_INLINE_LANES: usize = 16;

/// The value of a constant expression.
#[derive(Clone)]
pub(crate) enum Known {
    Interned(Const),
    Computed(Lanes),
    /// A WGSL expression of unsuffixed literals, with its value in 64 bits.
    Abstract([Bits; 1], f64),
}

/// Whether a literal can spell every scalar in a value.
pub(crate) fn is_finite(module: &Module, ty: Type, lanes: &[Bits]) -> bool {
    match ty.scalar() {
        Some(scalar) => !scalar.is_float() || lanes.iter().all(|&bits| scalar.decode(bits).is_finite()),
        None => parts(module, ty, lanes).all(|(ty, lanes)| is_finite(module, ty, lanes)),
    }
}

fn parts<'a>(module: &'a Module, ty: Type, mut lanes: &'a [Bits]) -> impl Iterator<Item = (Type, &'a [Bits])> {
    (0..module.types.part_count(ty).unwrap_or(0)).map(move |index| {
        let part = module.types.part(ty, index).unwrap_or_default();
        (part, lanes.split_off(..module.types.lanes(part)).unwrap_or_default())
    })
}

impl Builder<'_> {
    pub(crate) fn known(&self, expr: Expr) -> Option<Operand<'_>> {
        let ty = self.tree[expr].ty;
        if !self.tree[expr].is_constant {
            return None;
        }
        let bits = match self.known.get(&expr)? {
            Known::Interned(id) => &self.module.constants[*id].lanes[..],
            Known::Computed(lanes) => lanes,
            Known::Abstract(bits, _) => bits,
        };
        Some(Operand { ty, bits })
    }

    pub(crate) fn know(&mut self, expr: Expr, value: Known) -> Expr {
        self.tree[expr].is_constant = true;
        self.known.insert(expr, value);
        expr
    }

    pub(crate) fn constant(&mut self, id: Const) -> Expr {
        let constant = &self.module.constants[id];
        let is_large = constant.lanes.len() > MAX_INLINE_LANES && constant.lanes.iter().any(|&bits| bits != 0);
        if is_large && self.function.is_some() && self.can_declare(id) {
            let table = self.tree.node(Kind::Table(id), constant.ty, &[]);
            return self.know(table, Known::Interned(id));
        }
        self.constant_in_place(id)
    }

    pub(crate) fn constant_in_place(&mut self, id: Const) -> Expr {
        let constant = &self.module.constants[id];
        let expr = self.lanes(constant.ty, &constant.lanes);
        self.follow_notation(expr);
        // Each mention of a `const` copies what is known of it.
        if constant.lanes.len() > MAX_INLINE_LANES && self.tree[expr].is_constant {
            self.know(expr, Known::Interned(id));
        }
        expr
    }

    fn can_declare(&self, id: Const) -> bool {
        let constant = &self.module.constants[id];
        self.dialect.has_constant_infinity || is_finite(self.module, constant.ty, &constant.lanes)
    }

    pub(crate) fn global(&mut self, id: GlobalId) -> Expr {
        let global = &self.module.globals[id];
        match global.kind {
            GlobalKind::Constant(value) if self.module.settings.minify && matches!(global.ty, Type::Scalar(_)) => {
                self.constant(value)
            }
            GlobalKind::Constant(value) if !self.can_declare(value) => self.constant(value),
            GlobalKind::Constant(value) => {
                let expr = self.tree.node(Kind::Global(id), global.ty, &[]);
                self.know(expr, Known::Interned(value))
            }
            _ => self.tree.node(Kind::Global(id), global.ty, &[]),
        }
    }

    /// A value as a literal, or as a constructor of literals.
    pub(crate) fn lanes(&mut self, ty: Type, lanes: &[Bits]) -> Expr {
        let is_zero = lanes.iter().all(|&bits| bits == 0);
        let (kind, operands): (_, SmallVec<[Expr; 4]>) = match ty {
            Type::Scalar(scalar) => return self.literal(scalar, lanes[0]),
            Type::Vector(scalar, _) if lanes.iter().all(|&bits| bits == lanes[0]) => {
                (Kind::Op(Op::Splat), [self.literal(scalar, lanes[0])].into_iter().collect())
            }
            _ if is_zero => (Kind::Zero, SmallVec::new()),
            Type::Matrix(scalar, ..) => {
                (Kind::Op(Op::Construct), lanes.iter().map(|&bits| self.literal(scalar, bits)).collect())
            }
            _ => {
                let parts = parts(self.module, ty, lanes).map(|(ty, lanes)| self.lanes(ty, lanes));
                (Kind::Op(Op::Construct), parts.collect())
            }
        };
        let expr = self.tree.node(kind, ty, &operands);
        match operands.iter().all(|&operand| self.tree[operand].is_constant) {
            true => self.know(expr, Known::Computed(SmallVec::from_slice(lanes))),
            false => expr,
        }
    }

    pub(crate) fn literal(&mut self, scalar: Scalar, bits: Bits) -> Expr {
        let number = scalar.decode(bits);
        if !number.is_finite() {
            return self.non_finite(scalar, number);
        }
        let expr = self.tree.node(Kind::Literal { bits, typed: false }, Type::Scalar(scalar), &[]);
        self.tree[expr].digits = self.notation.as_ref().and_then(|notation| notation.digits(scalar, bits));
        let known = match scalar {
            Scalar::F32 | Scalar::I32 if self.dialect.has_abstract_literals => Known::Abstract([bits], number),
            _ => Known::Computed(SmallVec::from_slice(&[bits])),
        };
        self.know(expr, known)
    }

    /// No literal spells an infinity or a NaN, so it comes from its bits.
    fn non_finite(&mut self, scalar: Scalar, number: f64) -> Expr {
        let mut bits = self.literal(Scalar::U32, Scalar::F32.encode(number));
        if !self.dialect.has_constant_infinity {
            bits = self.spill(bits, if number.is_nan() { "nan_bits" } else { "infinity_bits" });
        }
        let single = self.tree.node(Kind::Op(Op::Bitcast), Type::F32, &[bits]);
        match scalar {
            Scalar::F32 => single,
            _ => self.tree.node(Kind::Op(Op::Convert), Type::Scalar(scalar), &[single]),
        }
    }

    /// Makes run-time values of the operands that need it, and gives the op's value if that is still a constant.
    pub(crate) fn settle(&mut self, op: Op, ty: Type, args: &mut [Expr], origin: Option<InstId>) -> Option<Known> {
        if !args.iter().any(|&arg| self.tree[arg].is_constant) {
            return None;
        }
        let known: SmallVec<[Option<Operand>; 4]> = args.iter().map(|&arg| self.known(arg)).collect();
        let mut rejected = hazards::rejected_operand(op, ty, &known);
        let all: Option<SmallVec<[Operand; 4]>> = known.into_iter().collect();
        let mut value = None;
        if let Some(all) = all.filter(|_| rejected.is_none() && op.def().effect == crate::ops::Effect::Pure) {
            let must_run = !op.is_portable(self.module) && origin.is_some_and(self.is_chaotic);
            value = hazards::evaluate(self.module, op, ty, &all).filter(|_| !must_run);
            rejected = value.is_none().then_some(usize::from(matches!(op, Op::Div | Op::Rem)));
        }
        if let Some(index) = rejected {
            args[index] = self.spill(args[index], "runtime");
        }
        Some(self.keep_precision(op, ty, args, value?))
    }

    /// Leaves abstract operands as they are if that gives the same result, and else gives one of them its type.
    fn keep_precision(&mut self, op: Op, ty: Type, args: &mut [Expr], value: Lanes) -> Known {
        let wide = |&arg: &Expr| match (self.known.get(&arg)?, self.tree[arg].kind) {
            (Known::Abstract(_, number), Kind::Literal { .. }) if self.tree[arg].ty == Type::F32 => {
                Some((Type::F32, self.as_read(arg, *number)))
            }
            (Known::Abstract(_, number), _) => Some((self.tree[arg].ty, *number)),
            _ => None,
        };
        let deciding = match op {
            Op::Construct | Op::Splat => return Known::Computed(value),
            Op::Shl | Op::Shr => 0..1,
            Op::Select => 1..3,
            _ => 0..args.len(),
        };
        let first = deciding.start;
        let Some(all) = args[deciding].iter().map(wide).collect::<Option<SmallVec<[_; 3]>>>() else {
            return Known::Computed(value);
        };
        if op == Op::Convert && all[0].0 == Type::I32 && (0.0..=2048.0).contains(&all[0].1) {
            return Known::Computed(value);
        }
        let expected = Operand { ty, bits: &value };
        // The shortest digits of a value that was folded are near it, and a sine magnifies the gap.
        let is_written = !matches!(self.tree[args[first]].kind, Kind::Literal { .. });
        if op != Op::Select
            && let Some(number) = hazards::abstract_result(self.module, op, expected, &all, is_written)
        {
            return Known::Abstract([value[0]], number);
        }
        self.give_type(args[first]);
        Known::Computed(value)
    }

    /// The number that WGSL reads from a float literal, before it rounds to this `f32`.
    fn as_read(&self, literal: Expr, number: f64) -> f64 {
        match self.tree[literal].digits.map(|digits| self.module[digits].parse::<f64>()) {
            Some(Ok(magnitude)) => magnitude.copysign(number),
            _ => numbers::as_read(number as f32),
        }
    }

    /// Gives a suffix to the first literal of an abstract expression, and to each operation below it that needs one.
    fn give_type(&mut self, expr: Expr) {
        match &mut self.tree[expr].kind {
            Kind::Literal { typed, .. } => *typed = true,
            _ => {
                for index in 0..self.tree.operands(expr).len() {
                    let operand = self.tree.operands(expr)[index];
                    if index == 0 || !self.tree.operands(operand).is_empty() {
                        self.give_type(operand);
                    }
                }
            }
        }
    }

    pub(crate) fn is_abstract(&self, expr: Expr) -> bool {
        matches!(self.known.get(&expr), Some(Known::Abstract(..)))
    }
}
