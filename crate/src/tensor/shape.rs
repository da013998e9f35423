//! Tensors as one pixel sees them: a shape, and where each item comes from.

use std::fmt;

use smallvec::SmallVec;

use super::Loaded;
use crate::ir::{Bits, Scalar, Value};

/// The most items in one tensor, for one pixel.
pub(crate) const MAX_ITEMS: usize = 1 << 20;
pub(crate) const MAX_RANK: usize = 8;

/// One scalar of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Constant(Bits),
    /// A lane of a vector, or lane 0 of a scalar.
    Lane(Value, u8),
    /// A float of a variable that is an array of vectors, counted from its first.
    Element(Value, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub extent: usize,
    /// If it runs over pixels: how many there are along the earlier pixel axes of the input, which tells rows from
    /// columns. A shader sees one pixel, so a tensor holds one entry along such an axis.
    pub pixels: Option<usize>,
}

impl Axis {
    pub(crate) const fn of(extent: usize) -> Axis {
        Axis { extent, pixels: None }
    }

    pub(crate) fn held(self) -> usize {
        if self.pixels.is_some() { 1 } else { self.extent }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape(pub SmallVec<[Axis; 4]>);

pub(crate) type Index = SmallVec<[usize; 4]>;

impl Shape {
    pub(crate) fn of(extents: &[usize]) -> Shape {
        Shape(extents.iter().map(|&extent| Axis::of(extent)).collect())
    }

    pub(crate) fn rank(&self) -> usize {
        self.0.len()
    }

    /// NNEF continues every shape with ones.
    pub(crate) fn axis(&self, axis: usize) -> Axis {
        self.0.get(axis).copied().unwrap_or(Axis::of(1))
    }

    pub(crate) fn extents(&self) -> Vec<usize> {
        self.0.iter().map(|axis| axis.extent).collect()
    }

    /// How many items a pixel holds, if that is within the limits.
    pub(crate) fn count(&self) -> Loaded<usize> {
        let whole = self.0.iter().try_fold(1u32, |count, axis| count.checked_mul(axis.extent.try_into().ok()?));
        match whole.map(|_| self.0.iter().map(|axis| axis.held()).product()) {
            _ if self.rank() > MAX_RANK => Err(format!("a tensor can have at most {MAX_RANK} axes")),
            Some(0) => Err(format!("the shape {self} is empty")),
            Some(count @ ..=MAX_ITEMS) => Ok(count),
            _ => Err(format!("the shape {self} is over the limit of {MAX_ITEMS} items")),
        }
    }

    /// An axis along which an op is about to move or combine items.
    pub(crate) fn within_pixel(&self, axis: usize) -> Loaded<usize> {
        match self.0.get(axis) {
            None => Err(format!("the shape {self} has no axis {axis}")),
            Some(Axis { pixels: Some(_), .. }) => Err(format!("axis {axis} of {self} {ACROSS_PIXELS}")),
            Some(axis) => Ok(axis.extent),
        }
    }

    /// The shape that both stretch to. NNEF aligns them on the left.
    pub(crate) fn broadcast(&self, other: &Shape) -> Loaded<Shape> {
        let joined = |at: usize| match (self.axis(at), other.axis(at)) {
            (a, b) if a == b || b.extent == 1 => Ok(a),
            (a, b) if a.extent == 1 => Ok(b),
            (a, b) if a.extent == b.extent => Err(format!("axis {at} of {self} and {other} {ACROSS_PIXELS}")),
            _ => Err(format!("the shapes {self} and {other} do not match along axis {at}")),
        };
        (0..self.rank().max(other.rank())).map(joined).collect::<Loaded<_>>().map(Shape)
    }

    /// Whether its pixel axes are in the input's order.
    pub(crate) fn keeps_pixel_order(&self) -> bool {
        self.0.iter().filter_map(|axis| axis.pixels).is_sorted()
    }

    /// The position of each item, last axis fastest.
    pub(crate) fn indices(&self) -> impl Iterator<Item = Index> {
        std::iter::successors(Some(Index::from_elem(0, self.rank())), |index| {
            let mut next = index.clone();
            let axis = (0..self.rank()).rfind(|&axis| index[axis] + 1 < self.0[axis].held())?;
            next[axis] += 1;
            next[axis + 1..].fill(0);
            Some(next)
        })
    }
}

pub(crate) const ACROSS_PIXELS: &str = "runs over pixels, and a shader sees one pixel at a time";

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.extents())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tensor {
    pub shape: Shape,
    pub scalar: Scalar,
    pub items: Vec<Item>,
}

impl Tensor {
    /// A tensor of no axes.
    pub(crate) fn number(scalar: Scalar, number: f64) -> Tensor {
        Tensor { shape: Shape::default(), scalar, items: vec![Item::Constant(scalar.encode(number))] }
    }

    pub(crate) fn generate(shape: Shape, scalar: Scalar, mut item: impl FnMut(Index) -> Item) -> Loaded<Tensor> {
        let mut items = Vec::with_capacity(shape.count()?);
        items.extend(shape.indices().map(&mut item));
        Ok(Tensor { shape, scalar, items })
    }

    /// The item at a position of any shape that this one stretches to.
    pub(crate) fn at(&self, index: &[usize]) -> Item {
        self.items[self.offset(index)]
    }

    pub(crate) fn offset(&self, index: &[usize]) -> usize {
        let step = |offset: usize, (at, axis): (usize, &Axis)| match axis.held() {
            1 => offset,
            held => offset * held + index[at],
        };
        self.shape.0.iter().enumerate().fold(0, step)
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.items.iter().all(|item| matches!(item, Item::Constant(_)))
    }
}
