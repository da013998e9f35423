//! Networks that are too large for literals: their weights go into a storage buffer, and their layers become loops
//! over arrays of vectors.

use super::network::{Items, VECTOR};
use super::shape::{Item, Shape, Tensor};
use super::{Loaded, Network};
use crate::ir::{
    Bits, Build, Global, GlobalId, GlobalKind, Initializer, Length, MAX_LANES, Resource, Scalar, Space, Type, Value,
};
use crate::ops::Op;

const VEC4: Type = Type::Vector(Scalar::F32, 4);

/// Fewer items than this are shorter without a loop.
const MIN_ITEMS: usize = 32;

#[derive(Default)]
pub(super) struct Weights {
    buffer: Option<GlobalId>,
    scalars: Vec<Bits>,
}

/// Where a loop takes an operand from.
#[derive(Clone, Copy)]
enum Source {
    Same(Value),
    Array(Value),
    /// The weights from this vector on.
    Weights(usize),
}

fn is_constant(items: &[Item]) -> bool {
    items.iter().all(|item| matches!(item, Item::Constant(_)))
}

fn bits(item: Option<&Item>) -> Bits {
    if let Some(&Item::Constant(bits)) = item { bits } else { 0 }
}

/// The array whose first vectors the items fill exactly.
fn whole_array(items: &[Item]) -> Option<Value> {
    let &Item::Element(array, 0) = items.first()? else { return None };
    let is_in_order = (0..).zip(items).all(|(at, &item)| item == Item::Element(array, at));
    (is_in_order && items.len().is_multiple_of(VECTOR)).then_some(array)
}

impl Network<'_> {
    /// From now on, constants in loops are read from a buffer.
    pub(crate) fn use_buffer(&mut self) {
        self.weights = Some(Weights::default());
    }

    /// Gives the buffer its length and its content.
    pub(crate) fn finish_weights(&mut self) -> Loaded<()> {
        let Some(Weights { buffer: Some(buffer), scalars }) = self.weights.take() else { return Ok(()) };
        if scalars.len() > MAX_LANES {
            return Err(format!("the network has over {MAX_LANES} weights"));
        }
        let ty = self.vectors_type(scalars.len());
        let content = self.builder.module.constant(ty, &scalars);
        let global = &mut self.builder.module.globals[buffer];
        (global.ty, global.init) = (Type::pointer(Space::Storage, ty), Some(Initializer::of(content)));
        Ok(())
    }

    fn vectors_type(&mut self, scalars: usize) -> Type {
        self.builder.module.types.array(VEC4, Length::Fixed(scalars.div_ceil(VECTOR) as u32))
    }

    /// Returns the position of the first vector.
    fn add_weights(&mut self, scalars: impl Iterator<Item = Bits>) -> usize {
        let all = &mut self.weights.get_or_insert_default().scalars;
        let first = all.len() / VECTOR;
        all.extend(scalars);
        first
    }

    fn weight(&mut self, first: usize, position: Value) -> Value {
        let (module, span) = (&mut *self.builder.module, self.builder.span);
        let buffer = *self.weights.get_or_insert_default().buffer.get_or_insert_with(|| {
            let ty = Type::pointer(Space::Storage, module.types.array(VEC4, Length::Runtime));
            let global = Global::new(module.symbol("weights"), ty, GlobalKind::Resource(Resource::default()), span);
            module.globals.add(global)
        });
        let offset = self.builder.module.index(first);
        let position = if first == 0 { position } else { self.builder.op(Op::Add, &[position, offset]) };
        self.element(buffer.into(), position)
    }

    fn element(&mut self, array: Value, position: Value) -> Value {
        let pointer = self.builder.op(Op::Access, &[array, position]);
        self.builder.load(pointer)
    }

    pub(super) fn vector_of_array(&mut self, array: Value, position: usize) -> Value {
        let position = self.builder.module.index(position);
        self.element(array, position)
    }

    /// A variable that holds the items, filled up with zeros.
    fn array_of(&mut self, items: &[Item]) -> Loaded<Value> {
        if let Some(array) = whole_array(items) {
            return Ok(array);
        }
        let padded =
            |chunk: &[Item]| chunk.iter().copied().chain([Item::Constant(0); VECTOR]).take(VECTOR).collect::<Items>();
        let vectors: Vec<Value> = items.chunks(VECTOR).map(|chunk| self.vector(Scalar::F32, &padded(chunk))).collect();
        let ty = self.vectors_type(items.len());
        let content = self.apply(Op::Construct, ty, &vectors)?;
        Ok(self.named_variable("features", ty, Some(content)))
    }

    fn named_variable(&mut self, name: &str, ty: Type, content: Option<Value>) -> Value {
        let variable = self.builder.var(ty, content);
        self.builder.function[variable].name = Some(self.builder.module.symbol(name));
        variable.into()
    }

    /// `body` gets the trip's number. It must not ask for [`Network::vector`], whose results are used again later.
    fn repeat(&mut self, name: &str, count: usize, body: impl FnOnce(&mut Self, Value) -> Loaded<()>) -> Loaded<()> {
        let [zero, one, count] = [0, 1, count].map(|number| self.builder.module.index(number));
        let (counter, outer) = (self.named_variable(name, Type::I32, Some(zero)), self.builder.region);
        let (_, [inside, continuing]) = self.builder.control(Op::Loop, &[]);
        self.builder.region = inside;
        let trip = self.builder.load(counter);
        let goes_on = self.builder.op(Op::Lt, &[trip, count]);
        for (region, op) in self.builder.control(Op::If, &[goes_on]).1.into_iter().zip([Op::Yield, Op::Break]) {
            self.builder.region = region;
            self.builder.terminate(op, &[]);
        }
        self.builder.region = inside;
        let trip = self.builder.load(counter);
        body(self, trip)?;
        self.builder.terminate(Op::Continue, &[]);

        self.builder.region = continuing;
        let trip = self.builder.load(counter);
        let next = self.builder.op(Op::Add, &[trip, one]);
        self.builder.store(counter, next);
        self.builder.terminate(Op::Yield, &[]);
        self.builder.region = outer;
        Ok(())
    }

    /// `count` items, of which `vector` computes four in each trip.
    fn fill(&mut self, count: usize, vector: impl FnOnce(&mut Self, Value) -> Loaded<Value>) -> Loaded<Vec<Item>> {
        let ty = self.vectors_type(count);
        let array = self.named_variable("layer", ty, None);
        self.repeat("i", count.div_ceil(VECTOR), |this, trip| {
            let value = vector(this, trip)?;
            let place = this.builder.op(Op::Access, &[array, trip]);
            this.builder.store(place, value);
            Ok(())
        })?;
        Ok((0..count as u32).map(|at| Item::Element(array, at)).collect())
    }

    pub(super) fn is_worth_a_rolled_layer(&self, inputs: &[Item], rows: &[Item]) -> bool {
        self.weights.is_some() && rows.len() >= VECTOR * MIN_ITEMS && is_constant(rows) && !is_constant(inputs)
    }

    /// The products of `inputs` with each of `rows`. The weights are stored as 4×4 blocks, column by column.
    pub(super) fn rolled_layer(&mut self, inputs: &[Item], rows: &[Item]) -> Loaded<Vec<Item>> {
        let (width, blocks) = (inputs.len(), inputs.len().div_ceil(VECTOR));
        let columns = |four: &[Item]| -> Vec<Bits> {
            let cell = |at: usize| (at / VECTOR < width).then(|| four.get(at % VECTOR * width + at / VECTOR)).flatten();
            (0..blocks * VECTOR * VECTOR).map(|at| bits(cell(at))).collect()
        };
        let (first, input) = (self.add_weights(rows.chunks(VECTOR * width).flat_map(columns)), self.array_of(inputs)?);
        let [row_length, block_length] = [blocks * VECTOR, VECTOR].map(|length| self.builder.module.index(length));
        self.fill(rows.len() / width, |this, row| {
            let sum = this.named_variable("sum", VEC4, None);
            this.repeat("j", blocks, |this, block| {
                let offsets =
                    [this.builder.op(Op::Mul, &[row, row_length]), this.builder.op(Op::Mul, &[block, block_length])];
                let at = this.builder.op(Op::Add, &offsets);
                let columns = [0, 1, 2, 3].map(|column| this.weight(first + column, at));
                let factors =
                    [this.builder.construct(Type::Matrix(Scalar::F32, 4, 4), &columns), this.element(input, block)];
                let terms = [this.builder.load(sum), this.builder.op(Op::MatMul, &factors)];
                let total = this.builder.op(Op::Add, &terms);
                this.builder.store(sum, total);
                Ok(())
            })?;
            Ok(this.builder.load(sum))
        })
    }

    /// Whether some operand is in an array already, and all can be read in a loop.
    pub(super) fn is_worth_a_loop(&self, shape: &Shape, operands: &[&Tensor]) -> bool {
        let count = shape.count().unwrap_or(0);
        let is_array = |tensor: &&Tensor| tensor.items.len() == count && whole_array(&tensor.items).is_some();
        let fits = |tensor: &&Tensor| {
            tensor.scalar == Scalar::F32 && (tensor.items.len() == 1 || tensor.is_constant() || is_array(tensor))
        };
        self.weights.is_some() && count >= MIN_ITEMS && operands.iter().any(is_array) && operands.iter().all(fits)
    }

    pub(super) fn rolled_map(&mut self, op: Op, shape: Shape, operands: &[&Tensor]) -> Loaded<Tensor> {
        let source = |tensor: &&Tensor| match whole_array(&tensor.items) {
            Some(array) => Source::Array(array),
            None if tensor.items.iter().all(|item| *item == tensor.items[0]) => {
                Source::Same(self.vector(Scalar::F32, &tensor.items[..1]))
            }
            None => Source::Weights(self.add_weights(shape.indices().map(|index| bits(Some(&tensor.at(&index)))))),
        };
        let sources: Vec<Source> = operands.iter().map(source).collect();
        let items = self.fill(shape.count()?, |this, trip| {
            let operand = |&source: &Source| match source {
                Source::Same(value) => value,
                Source::Array(array) => this.element(array, trip),
                Source::Weights(first) => this.weight(first, trip),
            };
            let args: Vec<Value> = sources.iter().map(operand).collect();
            this.apply(op, Type::Void, &args)
        })?;
        Ok(Tensor { shape, scalar: Scalar::F32, items })
    }
}
