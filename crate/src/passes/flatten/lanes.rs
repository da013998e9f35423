//! Turns arithmetic on vectors, matrices, arrays and structs into arithmetic on their scalars.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Build, Inst, InstId, Operands, Type, Value};
use crate::ops::Op;
use crate::passes::expand_fragments::expand;
use crate::registry::{Node, Registry, Stack};
use crate::transform::{Context, Pass};

const SPLIT: &str = "it was split into its lanes";

/// The functions of whole vectors, in the order in which the op table evaluates them.
const DEFINITIONS: [&str; 7] = [
    "fragment length(x) = sqrt(dot(x, x))",
    "fragment distance(a, b) = sqrt(dot(a - b, a - b))",
    "fragment normalize(x) = x / sqrt(dot(x, x))",
    "fragment face_forward(n, i, r) = select(dot(i, r) < 0.0, n, -n)",
    "fragment reflect(i, n) = i - 2.0 * dot(n, i) * n",
    "fragment refract(i, n, ratio) { c = dot(n, i); k = 1.0 - ratio * ratio * (1.0 - c * c)
        return select(k < 0.0, 0.0, ratio * i - (ratio * c + sqrt(k)) * n) }",
    "fragment cross(a, b) = swizzle(a, lanes = yzx) * swizzle(b, lanes = zxy) - swizzle(a, lanes = zxy) * swizzle(b, lanes = yzx)",
];

/// An array is only split up to this many scalars.
const MAX_SPLIT_SCALARS: usize = 1 << 16;

pub(crate) struct SplitLanes {
    /// A fragment that one of these can write stays whole.
    graph_ops: Stack,
}

impl SplitLanes {
    pub(crate) fn new(registries: &Stack) -> Self {
        SplitLanes { graph_ops: registries.clone() }
    }
}

impl Pass for SplitLanes {
    fn name(&self) -> &'static str {
        "split-lanes"
    }

    fn help(&self) -> &'static str {
        "Turns arithmetic on vectors and matrices into arithmetic on their scalars"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let mut definitions = Registry::new("definitions");
        DEFINITIONS.iter().for_each(|text| definitions.add_fragment(text).expect("the definitions are well formed"));
        let (definitions, graph_ops) = (Stack::default().with(definitions), self.graph_ops.for_nnef(true));
        let mut splitter =
            Splitter { definitions, graph_ops, scalars: FxHashMap::default(), expansions: FxHashMap::default() };
        cx.each(|cx, id| splitter.visit(cx, id));
    }
}

type Scalars = Rc<[Value]>;

struct Splitter {
    definitions: Stack,
    graph_ops: Stack,
    /// The scalars of each composite that has been split.
    scalars: FxHashMap<InstId, Scalars>,
    expansions: FxHashMap<Op, Option<Op>>,
}

impl Splitter {
    fn visit(&mut self, cx: &mut Context, id: InstId) {
        let Inst { op, ty, .. } = cx[id];
        let args = cx[id].args.clone();
        let types: Vec<Type> = args.iter().map(|&arg| cx.type_of(arg)).collect();
        let fits =
            |&ty: &Type| cx.module().types.is_constructible(ty) && cx.module().types.lanes(ty) <= MAX_SPLIT_SCALARS;
        if !types.iter().all(fits) {
            return;
        }
        if let (Op::Return, &[value]) = (op, &args[..]) {
            let scalars = self.scalars_of(cx, value);
            let whole = assemble(cx, types[0], &scalars);
            cx.edit(id, SPLIT).args[0] = whole;
        } else if let Some(Op::Fragment(definition)) = self.expansion(cx, op, &types, ty) {
            expand(cx, id, definition);
        } else if let Some(scalars) = self.split(cx, op, ty, &args, &types) {
            // What only rearranges scalars stays until nothing uses it.
            if matches!(ty, Type::Scalar(_)) || !op.def().rearranges() {
                let whole = assemble(cx, ty, &scalars);
                cx.replace(id, whole, SPLIT);
            }
            self.scalars.extend(cx.resolve(id.into()).inst().map(|whole| (whole, scalars.into())));
        }
    }

    /// The fragment to put in place of an op.
    fn expansion(&mut self, cx: &mut Context, op: Op, types: &[Type], result: Type) -> Option<Op> {
        if let Op::Fragment(_) = op {
            let scalar = |ty: &Type| ty.scalar().map_or(*ty, Type::Scalar);
            let operands: Vec<Type> = types.iter().map(scalar).collect();
            let node = Node { module: cx.module(), op, operands: &operands, result: scalar(&result) };
            let is_splittable = op.is_lanewise(cx.module()) || operands == types && node.result == result;
            return (!is_splittable || self.graph_ops.serialize_nnef(&node).is_none()).then_some(op);
        }
        let is_of_vectors = op.is_evaluable() && matches!(types.first(), Some(Type::Vector(..)));
        let define = || self.definitions.op(cx.tables(), op.def().name);
        is_of_vectors.then(|| *self.expansions.entry(op).or_insert_with(define))?
    }

    fn scalars_of(&self, cx: &mut Context, value: Value) -> Scalars {
        fn gather(cx: &mut Context, value: Value, scalars: &mut Vec<Value>) {
            let Some(count) = cx.module().types.part_count(cx.type_of(value)) else { return scalars.push(value) };
            for index in 0..count {
                let part = known_part(cx, value, index).unwrap_or_else(|| cx.extract(value, index));
                gather(cx, part, scalars);
            }
        }
        value.inst().and_then(|id| self.scalars.get(&id).cloned()).unwrap_or_else(|| {
            let mut scalars = Vec::new();
            gather(cx, value, &mut scalars);
            scalars.into()
        })
    }

    fn split(&self, cx: &mut Context, op: Op, ty: Type, args: &[Value], types: &[Type]) -> Option<Vec<Value>> {
        let is_scalar = |ty: &Type| matches!(ty, Type::Scalar(_));
        let is_opaque = |value: Value| value.inst().is_some_and(|id| !self.scalars.contains_key(&id));
        let picks_from_input = op == Op::Extract && is_opaque(args[0]) && cx.module().as_index(args[1]).is_some();
        let is_reduction = matches!(op, Op::Length | Op::Distance | Op::All | Op::Any | Op::Let);
        if !op.is_evaluable() || picks_from_input || types.iter().chain([&ty]).all(is_scalar) && !is_reduction {
            return None;
        }
        let (parts, count): (Vec<Scalars>, _) =
            (args.iter().map(|&arg| self.scalars_of(cx, arg)).collect(), cx.module().types.lanes(ty));
        let (a, b) = (&parts[0], &parts[parts.len() - 1]);
        let rows = |ty: Type| if let Type::Matrix(_, _, rows) = ty { usize::from(rows) } else { 1 };
        Some(match op {
            Op::Construct | Op::Let => parts.concat(),
            Op::Splat => vec![a[0]; count],
            Op::Swizzle(swizzle) => swizzle.lanes().iter().map(|&lane| a[usize::from(lane)]).collect(),
            Op::Transpose => (0..count).map(|at| a[at % rows(ty) * rows(types[0]) + at / rows(ty)]).collect(),
            Op::Extract => pick(cx, types[0], a, b[0]),
            Op::All | Op::Any => vec![chain(cx, if op == Op::All { Op::And } else { Op::Or }, a.to_vec())],
            Op::Length => vec![cx.op(Op::Abs, &[a[0]])],
            Op::Distance => {
                let difference = cx.op(Op::Sub, &[a[0], b[0]]);
                vec![cx.op(Op::Abs, &[difference])]
            }
            Op::Dot | Op::MatMul => {
                let (rows, inner) = (rows(types[0]), a.len() / rows(types[0]));
                let cell = |at: usize| {
                    let term = |k: usize| cx.op(Op::Mul, &[a[k * rows + at % rows], b[at / rows * inner + k]]);
                    let terms = (0..inner).map(term).collect();
                    chain(cx, Op::Add, terms)
                };
                (0..count).map(cell).collect()
            }
            Op::Determinant => vec![minor(cx, a, rows(types[0]), &(0..rows(types[0])).collect::<Vec<_>>())],
            _ if op.is_lanewise(cx.module()) || op == Op::Bitcast && a.len() == count => {
                let scalar = Type::Scalar(ty.scalar()?);
                let scalar = |at: usize| {
                    let args: Operands = parts.iter().map(|part| part[at % part.len()]).collect();
                    cx.emit(op, scalar, &args).into()
                };
                (0..count).map(scalar).collect()
            }
            _ => return None,
        })
    }
}

fn known_part(cx: &mut Context, whole: Value, index: usize) -> Option<Value> {
    let (types, known) = (&cx.module().types, cx.module().as_constant(whole)?);
    let (ty, bits) = (types.part(known.ty, index)?, known.lanes[types.part_lanes(known.ty, index)].to_vec());
    Some(cx.tables().constant(ty, &bits))
}

fn assemble(cx: &mut Context, ty: Type, scalars: &[Value]) -> Value {
    let Some(count) = cx.module().types.part_count(ty) else { return scalars[0] };
    let part = |index: usize| {
        let types = &cx.module().types;
        let (part, range) = (types.part(ty, index).unwrap_or_default(), types.part_lanes(ty, index));
        assemble(cx, part, &scalars[range])
    };
    let parts: Operands = (0..count).map(part).collect();
    cx.construct(ty, &parts)
}

fn chain(cx: &mut Context, op: Op, terms: Vec<Value>) -> Value {
    terms[1..].iter().fold(terms[0], |total, &term| cx.op(op, &[total, term]))
}

/// The scalars of one part. An index that is out of range gives the last.
fn pick(cx: &mut Context, whole: Type, scalars: &[Value], index: Value) -> Vec<Value> {
    let last = cx.module().types.part_count(whole).unwrap_or(1) - 1;
    let part = |cx: &Context, at: usize| &scalars[cx.module().types.part_lanes(whole, at.min(last))];
    if let Some(known) = cx.module().as_index(index) {
        return part(cx, known).to_vec();
    }
    let (mut picked, index_type) = (part(cx, last).to_vec(), cx.type_of(index));
    for at in 0..last {
        let position = cx.tables().number(index_type, at as f64);
        let is_here = cx.op(Op::Eq, &[index, position]);
        for (picked, &scalar) in picked.iter_mut().zip(part(cx, at)) {
            *picked = cx.op(Op::Select, &[is_here, scalar, *picked]);
        }
    }
    picked
}

/// The determinant of these rows of the last columns.
fn minor(cx: &mut Context, cells: &[Value], size: usize, rows: &[usize]) -> Value {
    let cell = |row: usize| cells[(size - rows.len()) * size + row];
    if let [row] = *rows {
        return cell(row);
    }
    let term = |(index, &row): (usize, &usize)| {
        let rest = minor(cx, cells, size, &[&rows[..index], &rows[index + 1..]].concat());
        let product = cx.op(Op::Mul, &[cell(row), rest]);
        if index.is_multiple_of(2) { product } else { cx.op(Op::Neg, &[product]) }
    };
    let terms = rows.iter().enumerate().map(term).collect();
    chain(cx, Op::Add, terms)
}
