//! Building the function that computes a graph for one pixel, four items to a vector.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Loaded;
use super::shape::{Axis, Item, Shape, Tensor};
use crate::ir::{Bits, Build, Builder, InstId, Scalar, Type, Value};
use crate::ops::{self, Op, Signature};
use crate::registry::Stack;

/// The most instructions that a graph becomes.
pub(crate) const MAX_INSTRUCTIONS: usize = 400_000;

/// The most items and expressions that reading a graph goes through.
const MAX_WORK: usize = 1 << 23;

/// The highest power that is written as a product.
const MAX_FACTORS: f64 = 4.0;

pub(crate) const VECTOR: usize = 4;

pub(crate) type Items = SmallVec<[Item; VECTOR]>;

/// What loaders build on.
pub(crate) struct Network<'a> {
    pub builder: Builder<'a>,
    /// The bytes of a file that lies beside the graph.
    files: &'a dyn Fn(&str) -> Loaded<Vec<u8>>,
    /// Whether the graph takes pixel coordinates, so that both axes of an input run over pixels.
    pub is_picture: bool,
    /// Each parameter of the function, and whether its tensor has axes that run over pixels.
    pub inputs: Vec<(InstId, bool)>,
    /// The buffer of a network that is too large for literals. Its layers are then loops.
    pub(super) weights: Option<super::rolled::Weights>,
    /// The shape of the first input.
    pub input_shape: Shape,
    vectors: FxHashMap<(Scalar, Items), Value>,
    work: usize,
}

impl<'a> Network<'a> {
    pub(crate) fn new(builder: Builder<'a>, files: &'a dyn Fn(&str) -> Loaded<Vec<u8>>, is_picture: bool) -> Self {
        Network {
            builder,
            files,
            is_picture,
            inputs: Vec::new(),
            weights: None,
            input_shape: Shape::default(),
            vectors: FxHashMap::default(),
            work: 0,
        }
    }

    /// A file in the graph's folder.
    pub(crate) fn file(&self, path: &str) -> Loaded<Vec<u8>> {
        if path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part == ".." || part.ends_with(':')) {
            return Err(format!("`{path}` is outside the graph's folder"));
        }
        (self.files)(path).map_err(|cause| format!("cannot read `{path}`: {cause}"))
    }

    /// Accounts for work, before it is done.
    pub(crate) fn spend(&mut self, work: usize) -> Loaded<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            return Err(format!("the graph is too large: reading it takes over {MAX_WORK} steps"));
        }
        match self.builder.function.id_bound() {
            ..=MAX_INSTRUCTIONS => Ok(()),
            _ => Err(format!("the graph is too large: it takes over {MAX_INSTRUCTIONS} instructions")),
        }
    }

    /// Adds an op, or computes it if its operands are constants.
    pub(crate) fn apply(&mut self, op: Op, declared: Type, args: &[Value]) -> Loaded<Value> {
        self.spend(1)?;
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.builder.type_of(arg)).collect();
        let ty = Signature { module: self.builder.module, op, declared, args: &types, index: None }.result()?;
        match ops::fold(self.builder.module, op, ty, args) {
            Some(folded) => Ok(folded),
            None if op == Op::Pow => self.power(ty, args[0], args[1]),
            None => Ok(self.builder.emit(op, ty, args).into()),
        }
    }

    /// A graph can raise a negative number to a whole power, which a shader's `pow` leaves undefined.
    fn power(&mut self, ty: Type, base: Value, exponent: Value) -> Loaded<Value> {
        let module = self.builder.module();
        let is_always = |value: Value, holds: fn(f64) -> bool| {
            let (Some(constant), Some(scalar)) = (module.as_constant(value), ty.scalar()) else { return false };
            constant.lanes.iter().all(|&bits| holds(scalar.decode(bits)))
        };
        if is_always(base, |base| base > 0.0) || is_always(exponent, |exponent| exponent.fract() != 0.0) {
            return Ok(self.builder.emit(Op::Pow, ty, &[base, exponent]).into());
        }
        if let Some(count) = module.as_number(exponent).filter(|count| (1.0..=MAX_FACTORS).contains(count)) {
            let mut product = self.builder.splat(base, ty.width().unwrap_or(1));
            for _ in 1..count as usize {
                product = self.apply(Op::Mul, Type::Void, &[product, base])?;
            }
            return Ok(product);
        }
        let signed = Stack::default().op(self.builder.module, "signed_pow").expect("`core` has it");
        self.apply(signed, Type::Void, &[base, exponent])
    }

    /// One to four items as a scalar or a vector.
    pub(crate) fn vector(&mut self, scalar: Scalar, items: &[Item]) -> Value {
        let key = (scalar, Items::from_slice(items));
        if let Some(&known) = self.vectors.get(&key) {
            return known;
        }
        let ty = Type::of(scalar, items.len() as u8);
        let same_source = |a: &Item, b: &Item| match (a, b) {
            (Item::Lane(a, _), Item::Lane(b, _)) => a == b,
            (Item::Element(a, at), Item::Element(b, other)) => a == b && at / 4 == other / 4,
            _ => matches!((a, b), (Item::Constant(_), Item::Constant(_))),
        };
        let runs: SmallVec<[&[Item]; VECTOR]> = items.chunk_by(same_source).collect();
        let value = match items[0] {
            _ if runs.len() > 1 => {
                let parts: Vec<Value> = runs.iter().map(|run| self.vector(scalar, run)).collect();
                self.builder.construct(ty, &parts)
            }
            Item::Constant(_) => {
                let bits = |item: &Item| if let Item::Constant(bits) = *item { bits } else { 0 };
                self.builder.module.constant(ty, &items.iter().map(bits).collect::<Vec<Bits>>())
            }
            Item::Element(array, first) => {
                let whole = self.vector_of_array(array, first as usize / VECTOR);
                let lane =
                    |item: &Item| Item::Lane(whole, if let Item::Element(_, at) = *item { at as u8 % 4 } else { 0 });
                self.vector(scalar, &items.iter().map(lane).collect::<Items>())
            }
            Item::Lane(source, _) => {
                let lane = |item: &Item| if let Item::Lane(_, lane) = *item { lane } else { 0 };
                let lanes: Vec<u8> = items.iter().map(lane).collect();
                match self.builder.type_of(source) {
                    Type::Vector(_, width) if lanes.iter().copied().eq(0..width) => source,
                    Type::Vector(..) => self.builder.swizzle(source, &lanes),
                    _ => self.builder.splat(source, lanes.len() as u8),
                }
            }
        };
        self.vectors.insert(key, value);
        value
    }

    /// The lanes of a scalar or vector, as `count` items. A scalar stands for all of them.
    pub(crate) fn items(&self, value: Value, count: usize) -> Items {
        let last = usize::from(self.builder.type_of(value).width().unwrap_or(1)) - 1;
        let known = self.builder.module.as_constant(value);
        let item = |lane: usize| known.map_or(Item::Lane(value, lane as u8), |known| Item::Constant(known.lanes[lane]));
        (0..count).map(|lane| item(lane.min(last))).collect()
    }

    /// Applies an op item by item, with broadcasting. `told` is the scalar of an op that is told its type.
    pub(crate) fn map(&mut self, op: Op, told: Option<Scalar>, operands: &[&Tensor]) -> Loaded<Tensor> {
        let shape = operands.iter().try_fold(Shape::default(), |shape, operand| shape.broadcast(&operand.shape))?;
        let types: SmallVec<[Type; 4]> = operands.iter().map(|operand| Type::Scalar(operand.scalar)).collect();
        let declared = told.map_or(Type::Void, Type::Scalar);
        let result = Signature { module: self.builder.module, op, declared, args: &types, index: None }.result()?;
        let Type::Scalar(scalar) = result else { return Err("it does not work item by item".to_owned()) };
        let width = if op.is_lanewise(self.builder.module) { VECTOR } else { 1 };
        self.spend(shape.count()?)?;
        if width == VECTOR && scalar == Scalar::F32 && self.is_worth_a_loop(&shape, operands) {
            return self.rolled_map(op, shape, operands);
        }
        // Vectors start afresh with each row, as those of the next dense layer will.
        let row = shape.0.iter().map(|axis| axis.held()).rfind(|&held| held > 1).unwrap_or(1);
        let indices: Vec<_> = shape.indices().collect();
        let mut items = Vec::with_capacity(indices.len());
        for chunk in indices.chunks(row).flat_map(|row| row.chunks(width)) {
            let operand = |tensor: &&Tensor| {
                let lanes: Items = chunk.iter().map(|index| tensor.at(index)).collect();
                let is_uniform = lanes.iter().all(|lane| *lane == lanes[0]);
                self.vector(tensor.scalar, if is_uniform { &lanes[..1] } else { &lanes })
            };
            let args: SmallVec<[Value; 4]> = operands.iter().map(operand).collect();
            let declared = told.map_or(Type::Void, |scalar| self.builder.type_of(args[0]).with_scalar(scalar));
            let value = self.apply(op, declared, &args)?;
            items.extend(self.items(value, chunk.len()));
        }
        Ok(Tensor { shape, scalar, items })
    }

    pub(crate) fn convert(&mut self, tensor: &Tensor, scalar: Scalar) -> Loaded<Tensor> {
        if tensor.scalar == scalar { Ok(tensor.clone()) } else { self.map(Op::Convert, Some(scalar), &[tensor]) }
    }

    /// The type in which a function takes or returns this many floats.
    pub(crate) fn floats(&mut self, count: usize) -> Type {
        match count {
            ..=VECTOR => Type::of(Scalar::F32, count as u8),
            _ => self.builder.module.types.array(Type::F32, crate::ir::Length::Fixed(count as u32)),
        }
    }

    /// Adds a parameter for an input of the graph. In a network, all axes but that of the features run over pixels.
    pub(crate) fn input(&mut self, extents: &[usize], features: Option<usize>) -> Loaded<Tensor> {
        let mut earlier: usize = 1;
        let axis = |(at, &extent): (usize, &usize)| {
            let is_pixels = extent > 1 && if self.is_picture { at < 2 } else { Some(at) != features };
            let pixels = is_pixels.then_some(earlier);
            earlier = earlier.saturating_mul(if is_pixels { extent } else { 1 });
            Axis { extent, pixels }
        };
        let shape = Shape(extents.iter().enumerate().map(axis).collect());
        let count = shape.count()?;
        if self.inputs.is_empty() {
            self.input_shape = shape.clone();
        }
        let (ty, body) = (self.floats(count), self.builder.function.body());
        let param = self.builder.function.add_param(body, ty, self.builder.span);
        self.inputs.push((param, earlier > 1));
        let element = |at| self.spend(1).map(|()| Item::Lane(self.builder.extract(param.into(), at), 0));
        let items = match count {
            ..=VECTOR => (0..count as u8).map(|lane| Item::Lane(param.into(), lane)).collect(),
            _ => (0..count).map(element).collect::<Loaded<_>>()?,
        };
        Ok(Tensor { shape, scalar: Scalar::F32, items })
    }
}
