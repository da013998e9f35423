//! Writing straight-line code: each value is made once, and what constants decide is not made at all.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::ir::{Build, InstId, Operands, Place, Type, Value};
use crate::ops::{self, Op};
use crate::passes::shared::folding::fold;
use crate::passes::shared::lanes::{Lane, lane};
use crate::source::Span;
use crate::transform::{Context, ValueMap};

const COPIED: &str = "calls, loops and branches were flattened";
const MASKS: &str = "it stands in for control flow or for a variable";

pub(crate) struct Straight<'a, 'c> {
    pub cx: &'a mut Context<'c>,
    /// The span of what is being flattened.
    pub span: Span,
    /// The scalar operations made so far.
    pub size: usize,
    /// The scalars handled so far, at compile time too.
    pub work: usize,
    made: IndexMap<(Op, Type, Operands), Value, FxBuildHasher>,
}

impl<'a, 'c> Straight<'a, 'c> {
    pub(crate) fn new(cx: &'a mut Context<'c>) -> Self {
        Straight { cx, span: Span::NONE, size: 0, work: 0, made: IndexMap::default() }
    }

    /// How many values can be used again.
    pub(crate) fn known_count(&self) -> usize {
        self.made.len()
    }

    /// Forgets the values of a loop, which are out of scope after it.
    pub(crate) fn forget_since(&mut self, count: usize) {
        self.made.truncate(count);
    }

    /// A boolean that is known now.
    pub(crate) fn truth(&self, value: Value) -> Option<bool> {
        self.cx.module().as_number(value).map(|number| number != 0.0)
    }

    pub(crate) fn boolean(&mut self, value: bool) -> Value {
        self.cx.tables().boolean(value)
    }

    /// The result of a pure instruction for these operands. `values` maps its operands to them.
    pub(crate) fn copy(&mut self, source: Place, args: &[Value], values: &mut ValueMap) -> Value {
        let inst = &self.cx.module().functions[source.function][source.inst];
        let (op, ty) = (inst.op, inst.ty);
        self.value(op, ty, args, |this| this.cx.copy(source, values, COPIED))
    }

    pub(crate) fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.value(op, ty, args, |this| {
            let id = this.cx.emit(op, ty, args);
            this.cx.edit(id, MASKS).span = this.span;
            id
        })
    }

    fn value(&mut self, op: Op, ty: Type, args: &[Value], emit: impl FnOnce(&mut Self) -> InstId) -> Value {
        let (cx, lanes) = (&*self.cx, self.cx.module().types.lanes(ty));
        self.work += lanes;
        let is_known = |&arg: &Value| cx.module().as_constant(arg).is_some();
        let picks_at_run_time = op == Op::Extract && !is_known(&args[1]);
        let folded = if args.iter().all(is_known) { fold(self.cx.tables(), op, ty, args) } else { None };
        if let Some(value) = folded.or_else(|| self.shortcut(op, ty, args)) {
            return value;
        }
        let key = (op, ty, Operands::from_slice(args));
        if let Some(&value) = self.made.get(&key) {
            return value;
        }
        let (module, types): (_, Vec<Type>) =
            (self.cx.module(), args.iter().map(|&arg| self.cx.type_of(arg)).collect());
        let cost = ops::cost(module, op, &types, ty);
        self.size += match picks_at_run_time {
            true => module.types.lanes(types[0]),
            false => (cost.arithmetic + cost.transcendentals) as usize,
        };
        let value = emit(self).into();
        self.made.insert(key, value);
        value
    }

    /// A value that is there already and is the same.
    fn shortcut(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        match (op, args) {
            (Op::Let, &[value]) => Some(value),
            (Op::And | Op::Or, &[a, b]) if ty == Type::BOOL => match (self.truth(a), self.truth(b)) {
                (Some(known), _) => Some(if known == (op == Op::Or) { a } else { b }),
                (_, Some(known)) => Some(if known == (op == Op::Or) { b } else { a }),
                _ => (a == b).then_some(a),
            },
            (Op::Not, &[value]) => self.cx.definition(value).filter(|inst| inst.op == Op::Not).map(|inst| inst.args[0]),
            (Op::Select, &[condition, a, b]) => {
                let chosen = self.truth(condition).or((a == b).then_some(true))?;
                Some(if chosen { a } else { b }).filter(|&value| self.cx.type_of(value) == ty)
            }
            (Op::Extract, &[whole, index]) => {
                let (whole_type, module) = (self.cx.type_of(whole), self.cx.module());
                let count = module.types.part_count(whole_type)?;
                let index = module.as_index(index)?.min(count - 1);
                if let Type::Vector(..) = whole_type {
                    return match lane(self.cx, whole, index as u8) {
                        Lane::Constant(bits) => Some(self.cx.tables().constant(ty, &[bits])),
                        Lane::Of(value, _) => (self.cx.type_of(value) == ty).then_some(value),
                    };
                }
                let parts =
                    self.cx.definition(whole).filter(|inst| inst.op == Op::Construct && inst.args.len() == count);
                parts.map(|inst| inst.args[index])
            }
            _ => None,
        }
    }

    pub(crate) fn not(&mut self, value: Value) -> Value {
        self.make(Op::Not, Type::BOOL, &[value])
    }

    pub(crate) fn and(&mut self, a: Value, b: Value) -> Value {
        self.make(Op::And, Type::BOOL, &[a, b])
    }

    pub(crate) fn or(&mut self, a: Value, b: Value) -> Value {
        self.make(Op::Or, Type::BOOL, &[a, b])
    }

    /// Whether an integer has these bits.
    pub(crate) fn is(&mut self, value: Value, bits: u32) -> Value {
        let ty = self.cx.type_of(value);
        let wanted = self.cx.tables().constant(ty, &[bits.into()]);
        self.make(Op::Eq, Type::BOOL, &[value, wanted])
    }

    /// Chooses between values of any type.
    pub(crate) fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        let ty = self.cx.type_of(accept);
        if let Some(same) = self.shortcut(Op::Select, ty, &[condition, accept, reject]) {
            return same;
        }
        match (ty, self.truth(accept), self.truth(reject)) {
            (Type::BOOL, Some(true), _) => self.or(condition, reject),
            (Type::BOOL, _, Some(false)) => self.and(condition, accept),
            (Type::BOOL, Some(false), _) | (Type::BOOL, _, Some(true)) => {
                let opposite = self.not(condition);
                self.select(opposite, reject, accept)
            }
            (Type::Scalar(_) | Type::Vector(..), ..) => self.make(Op::Select, ty, &[condition, accept, reject]),
            _ => self.rebuild(accept, |this, index, part| {
                let other = this.part(reject, index);
                this.select(condition, part, other)
            }),
        }
    }

    pub(crate) fn extract(&mut self, whole: Value, index: Value) -> Value {
        let module = self.cx.module();
        let ty = module.types.part(self.cx.type_of(whole), module.as_index(index).unwrap_or(0));
        self.make(Op::Extract, ty.unwrap_or_default(), &[whole, index])
    }

    fn part(&mut self, whole: Value, index: usize) -> Value {
        let index = self.cx.tables().index(index);
        self.extract(whole, index)
    }

    fn rebuild(&mut self, whole: Value, mut change: impl FnMut(&mut Self, usize, Value) -> Value) -> Value {
        let (ty, count) = (self.cx.type_of(whole), self.part_count(whole));
        let changed = |index| {
            let part = self.part(whole, index);
            change(self, index, part)
        };
        let parts: Operands = (0..count).map(changed).collect();
        self.make(Op::Construct, ty, &parts)
    }

    fn part_count(&self, whole: Value) -> usize {
        self.cx.module().types.part_count(self.cx.type_of(whole)).unwrap_or(0)
    }

    /// `whole` with the part that `path` leads to replaced. An index that is out of range means the last part.
    pub(crate) fn insert(&mut self, whole: Value, path: &[Value], value: Value) -> Value {
        let Some((&index, rest)) = path.split_first() else { return value };
        let (last, mut is_earlier) = (self.part_count(whole) - 1, self.boolean(false));
        self.rebuild(whole, |this, at, part| {
            let is_hit = if at == last { this.not(is_earlier) } else { this.is(index, at as u32) };
            is_earlier = this.or(is_earlier, is_hit);
            if this.truth(is_hit) == Some(false) {
                return part;
            }
            let changed = this.insert(part, rest, value);
            this.select(is_hit, changed, part)
        })
    }
}
