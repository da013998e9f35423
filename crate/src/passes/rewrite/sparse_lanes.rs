//! Leaves out the lanes of a vector op that need no work: `p - vec3(0, 1, 0)` is one subtraction.

use smallvec::SmallVec;

use super::draft::{Draft, Item};
use super::editor::Editor;
use crate::ir::{Bits, Build, InstId, Scalar, Type, Value};
use crate::ops::{Op, Swizzle};
use crate::transform::{Context, Pass};

/// How many constructs and swizzles a lane is followed through.
const DEPTH: usize = 8;

/// Where one scalar comes from.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Known(Scalar, Bits),
    /// A lane of a vector, or a scalar.
    Of(Item, u8),
}

type Lanes = SmallVec<[Lane; 4]>;

impl Lane {
    fn number(self) -> Option<f64> {
        if let Lane::Known(scalar, bits) = self { Some(scalar.decode(bits)) } else { None }
    }
}

pub(crate) struct SparseLanes {
    is_exact: bool,
    editor: Editor,
}

impl SparseLanes {
    pub(crate) fn exact() -> Self {
        SparseLanes { is_exact: true, editor: Editor::default() }
    }

    pub(crate) fn fast() -> Self {
        SparseLanes { is_exact: false, ..SparseLanes::exact() }
    }
}

impl Pass for SparseLanes {
    fn name(&self) -> &'static str {
        if self.is_exact { "sparse-lanes" } else { "sparse-lanes-fast" }
    }

    fn help(&self) -> &'static str {
        match self.is_exact {
            true => "Skips the lanes of a vector op that are constant, repeated or unchanged",
            false => "Also skips lanes that add zero or multiply by it, in dot, cross and matrix products too",
        }
    }

    fn is_exact(&self) -> bool {
        self.is_exact
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.editor.open(cx);
        cx.each(|cx, id| {
            if !self.editor.is_novel(cx, id) {
                return;
            }
            let mut writer = Writer { cx, draft: Draft::default(), is_exact: self.is_exact };
            let (Some(result), draft) = (writer.instruction(id), writer.draft) else { return };
            let saving = self.editor.saving(cx, id, &draft, result);
            if saving > 0 && !Editor::is_users(cx, id) && !self.editor.must_keep(cx, id, &draft, result) {
                let message =
                    |_: &Context| format!("some lanes need no work, which saves {saving} of its scalar operations");
                self.editor.remarks.remark(cx, cx[id].span, message);
                self.editor.commit(cx, id, &draft, result, "some of its lanes need no work");
            }
        });
    }
}

/// Follows one scalar of a scalar, vector or matrix back to where it is made. A scalar stands for every lane.
fn trace(cx: &Context, mut value: Value, mut lane: usize) -> Option<Lane> {
    let module = cx.module();
    for _ in 0..DEPTH {
        value = cx.resolve(value);
        let ty = cx.type_of(value);
        lane = if matches!(ty, Type::Scalar(_)) { 0 } else { lane };
        if let Some(constant) = module.as_constant(value) {
            return Some(Lane::Known(ty.scalar()?, constant.lanes[lane]));
        }
        let Some(inst) = cx.definition(value) else { break };
        (value, lane) = match inst.op {
            Op::Splat => (inst.args[0], 0),
            Op::Swizzle(swizzle) => (inst.args[0], swizzle.lanes()[lane].into()),
            Op::Extract => match (cx.type_of(inst.args[0]), module.as_index(cx.resolve(inst.args[1]))) {
                (Type::Vector(_, width), Some(index)) if index < width.into() => (inst.args[0], index),
                _ => break,
            },
            Op::Construct => inst.args.iter().find_map(|&part| {
                let lanes = module.types.lanes(cx.type_of(part));
                let found = (lane < lanes).then_some((part, lane));
                lane = lane.saturating_sub(lanes);
                found
            })?,
            _ => break,
        };
    }
    let value = cx.resolve(value);
    cx.type_of(value).width().map(|width| Lane::Of(Item::Old(value), if width == 1 { 0 } else { lane as u8 }))
}

struct Writer<'a, 'c> {
    cx: &'a mut Context<'c>,
    draft: Draft,
    is_exact: bool,
}

impl Writer<'_, '_> {
    fn instruction(&mut self, id: InstId) -> Option<Item> {
        let (op, ty) = (self.cx[id].op, self.cx[id].ty);
        let is_pieced = |&arg: &Value| match self.cx.definition(arg) {
            Some(inst) => matches!(inst.op, Op::Construct | Op::Swizzle(_)),
            None => self.cx.module().as_constant(arg).is_some_and(|constant| constant.lanes.len() > 1),
        };
        (op.is_evaluable() && !op.def().rearranges() && self.cx[id].args.iter().any(is_pieced)).then_some(())?;
        let args = self.cx[id].args.clone();
        let lanes = match op {
            Op::Dot if !self.is_exact => {
                let [a, b] = [0, 1].map(|at| self.lanes(args[at]));
                SmallVec::from_slice(&[self.dot(&a?, &b?)?])
            }
            Op::Length if !self.is_exact => {
                let mut lanes = self.lanes(args[0])?;
                lanes.retain(|lane| lane.number() != Some(0.0));
                let shorter = self.gather(&lanes)?;
                return self.draft.op(self.cx, op, &[shorter]);
            }
            Op::Normalize if !self.is_exact => self.normalize(args[0])?,
            Op::Cross if !self.is_exact => self.cross(&args)?,
            Op::MatMul if !self.is_exact => self.matmul(&args, ty)?,
            _ if op.is_lanewise(self.cx.module()) && matches!(ty, Type::Vector(..)) => self.lanewise(op, ty, &args)?,
            _ => return None,
        };
        let result = self.gather(&lanes)?;
        self.draft.widen(self.cx, result, ty)
    }

    fn lanes(&self, value: Value) -> Option<SmallVec<[Lane; 16]>> {
        (0..self.cx.module().types.lanes(self.cx.type_of(value))).map(|lane| trace(self.cx, value, lane)).collect()
    }

    /// Does the op once, on only the distinct lanes that need it.
    fn lanewise(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Lanes> {
        let mut needed = SmallVec::<[Lanes; 4]>::new();
        let mut results = SmallVec::<[Result<Lane, usize>; 4]>::new();
        for lane in 0..ty.width()?.into() {
            let operands: Lanes = args.iter().map(|&arg| trace(self.cx, arg, lane)).collect::<Option<_>>()?;
            results.push(self.shortcut(op, ty.scalar()?, &operands).ok_or_else(|| {
                needed.iter().position(|other| *other == operands).unwrap_or_else(|| {
                    needed.push(operands);
                    needed.len() - 1
                })
            }));
        }
        (needed.len() < results.len()).then_some(())?;
        let mut computed = None;
        if !needed.is_empty() {
            let column = |at: usize| self.gather(&needed.iter().map(|operands| operands[at]).collect::<Lanes>());
            let operands: SmallVec<[Item; 4]> = (0..args.len()).map(column).collect::<Option<_>>()?;
            computed = self.draft.typed(self.cx, op, Type::of(ty.scalar()?, needed.len() as u8), &operands);
        }
        results
            .into_iter()
            .map(|result| result.map_or_else(|index| Some(Lane::Of(computed?, index as u8)), Some))
            .collect()
    }

    /// The result in one lane, if it takes no work.
    fn shortcut(&mut self, op: Op, result: Scalar, operands: &[Lane]) -> Option<Lane> {
        if operands.iter().all(|lane| lane.number().is_some()) && op.is_portable(self.cx.module()) {
            let items: SmallVec<[Item; 4]> =
                operands.iter().map(|&lane| self.gather(&[lane])).collect::<Option<_>>()?;
            let folded = Draft::default().typed(self.cx, op, Type::Scalar(result), &items)?.old()?;
            return trace(self.cx, folded, 0);
        }
        let is_loose = !self.is_exact || !result.is_float();
        let is = |at: usize, wanted: f64| {
            operands[at]
                .number()
                .is_some_and(|number| number == wanted && (is_loose || number.total_cmp(&wanted).is_eq()))
        };
        let kept = match op {
            Op::Add if is(0, -0.0) => 1,
            Op::Add if is(1, -0.0) => 0,
            Op::Sub | Op::Shl | Op::Shr if is(1, 0.0) => 0,
            Op::Mul | Op::Div if is(1, 1.0) || (is_loose && is(0, 0.0)) => 0,
            Op::Mul if is(0, 1.0) || (is_loose && is(1, 0.0)) => 1,
            Op::Select if operands[1] == operands[2] => 1,
            Op::Mix if is_loose && (operands[0] == operands[1] || is(2, 0.0)) => 0,
            Op::Mix if is_loose && is(2, 1.0) => 1,
            _ => return None,
        };
        Some(operands[kept])
    }

    /// A lane that is zero stays so.
    fn normalize(&mut self, vector: Value) -> Option<Lanes> {
        let mut lanes: Lanes = self.lanes(vector)?.into_iter().collect();
        let is_needed = |lane: &Lane| lane.number() != Some(0.0);
        let needed: Lanes = lanes.iter().copied().filter(is_needed).collect();
        (2..lanes.len()).contains(&needed.len()).then_some(())?;
        let shorter = self.joined(&needed)?;
        let unit = self.draft.op(self.cx, Op::Normalize, &[shorter])?;
        lanes.iter_mut().filter(|lane| is_needed(lane)).zip(0..).for_each(|(lane, at)| *lane = Lane::Of(unit, at));
        Some(lanes)
    }

    /// With an axis, as in a camera's `cross(forward, up)`, it only exchanges two lanes and negates one.
    fn cross(&mut self, args: &[Value]) -> Option<Lanes> {
        let (a, b) = (self.lanes(args[0])?, self.lanes(args[1])?);
        let axis = |lanes: &[Lane]| {
            let is_axis = |at: usize| (0..3).all(|lane| lanes[lane].number() == Some(f64::from(lane == at)));
            (0..3).find(|&at| is_axis(at))
        };
        let (at, zero, other, is_second) = match (axis(&a), axis(&b)) {
            (_, Some(at)) => (at, b[(at + 1) % 3], &a, true),
            (Some(at), None) => (at, a[(at + 1) % 3], &b, false),
            (None, None) => return None,
        };
        let (next, last) = ((at + 1) % 3, (at + 2) % 3);
        let (kept, negated) = if is_second { (last, next) } else { (next, last) };
        let operand = self.joined(&[other[negated]])?;
        let mut lanes = Lanes::from_elem(zero, 3);
        lanes[negated] = other[kept];
        lanes[kept] = Lane::Of(self.draft.op(self.cx, Op::Neg, &[operand])?, 0);
        Some(lanes)
    }

    fn matmul(&mut self, args: &[Value], ty: Type) -> Option<Lanes> {
        let (a, b, width) = (self.lanes(args[0])?, self.lanes(args[1])?, usize::from(ty.width()?));
        a.iter().chain(&b).any(|lane| lane.number() == Some(0.0)).then_some(())?;
        let row = |lane: usize| match a.len() > b.len() {
            true => self.dot(&a.iter().skip(lane).step_by(width).copied().collect::<Lanes>(), &b),
            false => self.dot(&a, &b[lane * a.len()..][..a.len()]),
        };
        (0..width).map(row).collect()
    }

    fn dot(&mut self, a: &[Lane], b: &[Lane]) -> Option<Lane> {
        let pairs = a.iter().copied().zip(b.iter().copied());
        let (left, right): (Lanes, Lanes) =
            pairs.filter(|(a, b)| a.number() != Some(0.0) && b.number() != Some(0.0)).unzip();
        let (op, [left, right]) = match (&left[..], &right[..]) {
            ([], _) => return a.iter().chain(b).copied().find(|lane| lane.number() == Some(0.0)),
            ([one], [other]) | ([other], [one]) if one.number() == Some(1.0) => return Some(*other),
            ([_], _) => (Op::Mul, [self.gather(&left)?, self.gather(&right)?]),
            _ => (Op::Dot, [self.joined(&left)?, self.joined(&right)?]),
        };
        Some(Lane::Of(self.draft.op(self.cx, op, &[left, right])?, 0))
    }

    /// Like [`Writer::joined`], but one scalar if all the lanes are the same.
    fn gather(&mut self, lanes: &[Lane]) -> Option<Item> {
        self.joined(if lanes.iter().all(|lane| *lane == lanes[0]) { lanes.get(..1)? } else { lanes })
    }

    fn joined(&mut self, lanes: &[Lane]) -> Option<Item> {
        let is_one_vector = |a: &Lane, b: &Lane| matches!((a, b), (Lane::Of(a, _), Lane::Of(b, _)) if a == b);
        let mut parts = SmallVec::<[Item; 4]>::new();
        for run in lanes.chunk_by(is_one_vector) {
            let indices: SmallVec<[u8; 4]> =
                run.iter().map(|lane| if let Lane::Of(_, index) = lane { *index } else { 0 }).collect();
            match run[0] {
                Lane::Known(scalar, bits) => {
                    parts.push(Item::Old(self.cx.tables().constant(Type::Scalar(scalar), &[bits])))
                }
                Lane::Of(item, _) if self.draft.width(self.cx, item) == 1 => parts.extend(run.iter().map(|_| item)),
                Lane::Of(item, _) if indices.iter().copied().eq(0..self.draft.width(self.cx, item)) => parts.push(item),
                Lane::Of(item, index) if run.len() == 1 => {
                    let index = Item::Old(self.cx.tables().index(index.into()));
                    parts.push(self.draft.op(self.cx, Op::Extract, &[item, index])?);
                }
                Lane::Of(item, _) => {
                    parts.push(self.draft.op(self.cx, Op::Swizzle(Swizzle::new(&indices)), &[item])?)
                }
            }
        }
        self.draft.vector(self.cx, &parts)
    }
}
