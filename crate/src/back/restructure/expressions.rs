//! Builds the expression for a value, with the operands that nest in it.

use smallvec::SmallVec;

use super::build::Builder;
use super::constants::Known;
use super::nesting::{MAX_DEPTH, Mode};
use super::tree::{Expr, Kind, Statement, Stmt};
use crate::ir::{Function, Initializer, InstId, Scalar, Type, Value};
use crate::ops::{Broadcast, Op, Swizzle};

pub(crate) type Exprs = SmallVec<[Expr; 4]>;

impl Builder<'_> {
    pub(crate) fn value(&mut self, function: &Function, mut value: Value) -> Expr {
        loop {
            let id = match value {
                Value::Const(id) => return self.constant(id),
                Value::Global(id) => return self.global(id),
                Value::Inst(id) => id,
            };
            match self.facts[id].mode {
                Mode::Nested if function[id].op == Op::Let => value = function[id].args[0],
                Mode::Nested => return self.computed(function, id),
                Mode::Movable => return self.reclaim(id).unwrap_or_else(|| self.held(function, id)),
                _ => return self.held(function, id),
            }
        }
    }

    /// The last operand is built first, so that each can take the statement before it.
    pub(crate) fn values(&mut self, function: &Function, values: &[Value]) -> Exprs {
        let mut exprs: Exprs = values.iter().rev().map(|&value| self.value(function, value)).collect();
        exprs.reverse();
        exprs
    }

    fn held(&mut self, function: &Function, id: InstId) -> Expr {
        let local = self.local(function, id);
        let mention = self.tree.node(Kind::Local(local), function[id].ty, &[]);
        match self.local_constants.get(&local) {
            Some(known) => self.know(mention, known.clone()),
            None => mention,
        }
    }

    /// Takes back the last statement, if all that it does is to give this value.
    fn reclaim(&mut self, id: InstId) -> Option<Expr> {
        let &Statement { kind: Stmt::Assign { target, value, .. }, .. } = self.list.last()? else { return None };
        let gives_value = self.locals[id].is_some() && self.tree.as_local(target) == self.locals[id];
        if !gives_value || self.tree[value].depth >= MAX_DEPTH {
            return None;
        }
        self.list.pop();
        Some(value)
    }

    /// The expression that computes an instruction's value.
    pub(crate) fn computed(&mut self, function: &Function, id: InstId) -> Expr {
        let inst = &function[id];
        let expr = match inst.op {
            Op::Let => return self.value(function, inst.args[0]),
            Op::Load => {
                let updated = self.updated.filter(|(load, _)| *load == id).map(|(_, place)| place);
                let place = updated.unwrap_or_else(|| self.value(function, inst.args[0]));
                let loaded = if updated.is_some() { self.tree.duplicate(place) } else { place };
                self.tree[loaded].ty = inst.ty;
                loaded
            }
            op => self.with_notation(&inst.notation, |this| {
                let args = this.values(function, &inst.args);
                this.apply(op, inst.ty, args, Some(id))
            }),
        };
        self.stamp(expr, id)
    }

    pub(crate) fn stamp(&mut self, expr: Expr, id: InstId) -> Expr {
        let node = &mut self.tree[expr];
        (node.origin, node.traits) = (Some(id), node.traits | self.facts[id].traits);
        expr
    }

    pub(crate) fn initializer(&mut self, initializer: &Initializer) -> Expr {
        self.initial_value(initializer, initializer.value())
    }

    fn initial_value(&mut self, initializer: &Initializer, value: Value) -> Expr {
        match value {
            Value::Global(id) => self.global(id),
            Value::Const(id) => self.constant(id),
            Value::Inst(_) => {
                let inst = initializer.definition(value).expect("an initialiser holds its own instructions");
                let args = inst.args.iter().map(|&arg| self.initial_value(initializer, arg)).collect();
                self.apply(inst.op, inst.ty, args, None)
            }
        }
    }

    /// Puts a value in a local, declared just before the statement under construction.
    pub(crate) fn spill(&mut self, value: Expr, hint: &'static str) -> Expr {
        let local = self.tree.temporary(self.tree[value].ty, hint);
        let statement = self.tree.set(local, value);
        self.list.push(statement.at(None));
        self.tree.mention(local)
    }

    pub(crate) fn apply(&mut self, op: Op, ty: Type, args: Exprs, origin: Option<InstId>) -> Expr {
        let expr = self.operation(op, ty, args, origin);
        if matches!(op, Op::Access | Op::Extract | Op::Swizzle(_) | Op::Construct) {
            self.follow_notation(expr);
        }
        expr
    }

    fn operation(&mut self, op: Op, ty: Type, mut args: Exprs, origin: Option<InstId>) -> Expr {
        match op {
            Op::Access | Op::Extract => return self.part(ty, args[0], args[1]),
            Op::Let => return args[0],
            Op::Construct if matches!(ty, Type::Vector(..)) => args = self.join_lanes(&args),
            _ => {}
        }
        let is_scalar = |arg: &Expr| matches!(self.tree[*arg].ty, Type::Scalar(_));
        let is_identity = matches!(op, Op::Construct | Op::Convert | Op::Bitcast | Op::All | Op::Any)
            && matches!(args[..], [only] if self.tree[only].ty == ty);
        if is_identity {
            return args[0];
        }
        let is_choice = op == Op::Select
            && self.dialect.has_choice
            && is_scalar(&args[0])
            && args[1..].iter().all(|&arg| self.tree[arg].traits.can_skip());
        let broadcast = if is_choice { Broadcast::Together(&[0]) } else { (self.dialect.broadcast)(op) };
        self.broadcast(op, broadcast, ty, &mut args);
        let known = self.settle(op, ty, &mut args, origin);
        let can_skip = |args: &[Expr]| args.iter().all(|&arg| self.tree[arg].traits.can_skip());
        let kind = match op {
            Op::And if ty == Type::BOOL && can_skip(&args[1..]) => Kind::And,
            Op::Or if ty == Type::BOOL && can_skip(&args[1..]) => Kind::Or,
            _ if is_choice => Kind::Choice,
            _ => Kind::Op(op),
        };
        let expr = self.tree.node(kind, ty, &args);
        known.map_or(expr, |known| self.know(expr, known))
    }

    fn part(&mut self, ty: Type, base: Expr, mut index: Expr) -> Expr {
        let (types, whole) = (&self.module.types, self.tree[base].ty);
        let whole = whole.pointee().unwrap_or(whole);
        let Some(written) = self.known(index).map(|index| index.bits[0] as usize) else {
            return self.tree.node(Kind::Index, ty, &[base, index]);
        };
        let position = written.min(types.part_count(whole).map_or(i32::MAX as usize, |count| count - 1));
        if position != written {
            index = self.literal(Scalar::I32, position as u64);
        }
        let is_named = !matches!(self.tree[index].kind, Kind::Literal { .. });
        // As in `vec3(64, 1, 1).x`, which is what the size of a workgroup comes to.
        let is_listed = self.tree[base].kind == Kind::Op(Op::Construct)
            && whole.width().map(usize::from) == Some(self.tree.operands(base).len());
        if is_listed && self.tree[base].is_constant && !is_named {
            return self.tree.operands(base)[position];
        }
        let expr = match whole {
            Type::Vector(..) if is_named => self.tree.node(Kind::Index, ty, &[base, index]),
            Type::Vector(..) | Type::Struct(_) => self.tree.node(Kind::Part(position as u32), ty, &[base]),
            _ => self.tree.node(Kind::Index, ty, &[base, index]),
        };
        match self.known(base).map(|base| SmallVec::from_slice(&base.bits[types.part_lanes(whole, position)])) {
            Some(lanes) => self.know(expr, Known::Computed(lanes)),
            None => expr,
        }
    }

    /// Turns neighbouring lanes of one vector, as in `v.x, v.y`, into a swizzle.
    fn join_lanes(&mut self, args: &[Expr]) -> Exprs {
        let mut joined = Exprs::new();
        for &arg in args {
            if let Some(&last) = joined.last()
                && let Some((vector, first)) = self.tree.lanes_of(last)
                && let Some((other, second)) = self.tree.lanes_of(arg)
                && self.tree.is_same(vector, other)
                && !self.tree[vector].is_constant
            {
                let lanes: SmallVec<[u8; 4]> = first.lanes().iter().chain(second.lanes()).copied().collect();
                let swizzle = self.tree.swizzle(vector, Swizzle::new(&lanes));
                self.tree[swizzle].is_rgba |= self.tree[last].is_rgba;
                joined.pop();
                joined.push(swizzle);
            } else {
                joined.push(arg);
            }
        }
        joined
    }

    /// Splats the scalars that the target does not take beside vectors, and unsplats those that it does.
    fn broadcast(&mut self, op: Op, allowed: Broadcast, ty: Type, args: &mut [Expr]) {
        let Type::Vector(_, width) = ty else { return };
        if args.len() < 2 || !op.is_lanewise(self.module) {
            return;
        }
        let scalar_in = |arg: Expr| match self.tree[arg] {
            node if matches!(node.ty, Type::Scalar(_)) => Some(arg),
            node if node.kind == Kind::Op(Op::Splat) => Some(self.tree.operands(arg)[0]),
            _ => None,
        };
        let scalars: SmallVec<[Option<Expr>; 4]> = args.iter().map(|&arg| scalar_in(arg)).collect();
        let kept: &[usize] = match allowed {
            Broadcast::Any if args[0] == scalars[0].unwrap_or(args[1]) || scalars[1].is_none() => &[0],
            Broadcast::Any => &[1],
            Broadcast::Together(positions) => positions,
            Broadcast::Never => &[],
        };
        let are_scalars = kept.iter().all(|&position| scalars.get(position).is_some_and(Option::is_some));
        for (position, arg) in args.iter_mut().enumerate() {
            match (scalars[position], self.tree[*arg].ty) {
                (Some(scalar), _) if are_scalars && kept.contains(&position) => *arg = scalar,
                (_, Type::Scalar(scalar)) => {
                    *arg = self.apply(Op::Splat, Type::Vector(scalar, width), SmallVec::from_slice(&[*arg]), None);
                }
                _ => {}
            }
        }
    }
}
