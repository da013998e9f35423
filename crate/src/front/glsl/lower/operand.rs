//! What an expression lowers to, and how its parts are reached.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Context, Lowered};
use crate::front::glsl::syntax::stream::Extent;
use crate::ir::{Build, Case, Type, Value};
use crate::ops::{Op, Swizzle};

#[derive(Clone)]
pub(crate) enum Operand {
    Value(Value),
    /// Memory that has not been read yet.
    Place(Place),
    /// A struct or an array that the IR holds piece by piece: it has a sampler in it, or is an input or an output.
    Parts(Type, Rc<[Operand]>),
    /// The element of such an array that an index selects at run time.
    Choice(Value, Rc<[Operand]>),
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub pointer: Value,
    /// The type that the code sees. The pointer's may have atomics in it, or be the vector under a swizzle.
    pub ty: Type,
    pub swizzle: Option<Swizzle>,
    /// Whether the swizzle was written with `r`, `g`, `b` and `a`.
    pub is_rgba: bool,
    /// What it is, if that forbids writing to it: "a uniform".
    pub fixed: Option<&'static str>,
}

impl Place {
    pub(crate) fn new(pointer: impl Into<Value>, ty: Type) -> Place {
        Place { pointer: pointer.into(), ty, swizzle: None, is_rgba: false, fixed: None }
    }
}

/// An operand of an operator or a call.
#[derive(Clone)]
pub(crate) struct Argument {
    pub operand: Operand,
    pub ty: Type,
    pub extent: Extent,
}

pub(crate) type Arguments = SmallVec<[Argument; 4]>;
pub(crate) type Values = SmallVec<[Value; 4]>;

impl Operand {
    /// The first choice in it that is still open: its index, and how many options it has.
    fn open_choice(&self) -> Option<(Value, usize)> {
        match self {
            Operand::Choice(index, options) => Some((*index, options.len())),
            Operand::Parts(_, parts) => parts.iter().find_map(Operand::open_choice),
            _ => None,
        }
    }

    /// The operand, given that `index` is `chosen`.
    fn choose(&self, index: Value, chosen: usize) -> Operand {
        let each = |inner: &[Operand]| inner.iter().map(|part| part.choose(index, chosen)).collect();
        match self {
            Operand::Choice(own, options) if *own == index => {
                options[chosen.min(options.len() - 1)].choose(index, chosen)
            }
            Operand::Parts(ty, parts) => Operand::Parts(*ty, each(parts)),
            other => other.clone(),
        }
    }
}

impl Context<'_> {
    pub(super) fn operand_type(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Value(value) => self.type_of(*value),
            Operand::Place(Place { ty, .. }) | Operand::Parts(ty, _) => *ty,
            Operand::Choice(_, options) => self.operand_type(&options[0]),
        }
    }

    pub(super) fn argument(&self, operand: Operand, extent: Extent) -> Argument {
        Argument { ty: self.operand_type(&operand), operand, extent }
    }

    pub(super) fn member(&mut self, base: &Operand, index: usize) -> Operand {
        let index = self.tables().index(index);
        self.part(base, index)
    }

    /// A lane, column, element or member. A constant index is within bounds.
    pub(super) fn part(&mut self, base: &Operand, index: Value) -> Operand {
        let known =
            self.known(index).filter(|known| !known.specialized).and_then(|known| self.module().as_index(known.value));
        match base {
            Operand::Value(value) => Operand::Value(self.op(Op::Extract, &[*value, index])),
            Operand::Place(place) => {
                let ty = self.module().types.part(place.ty, known.unwrap_or(0)).unwrap_or_default();
                let index = place.swizzle.map_or(index, |swizzle| self.swizzled_index(swizzle, index, known));
                let pointer = self.op(Op::Access, &[place.pointer, index]);
                self.set_rgba(pointer, place.is_rgba);
                Operand::Place(Place { fixed: place.fixed, ..Place::new(pointer, ty) })
            }
            Operand::Parts(_, parts) => {
                known.map_or_else(|| Operand::Choice(index, parts.clone()), |at| parts[at].clone())
            }
            Operand::Choice(outer, options) => {
                Operand::Choice(*outer, options.iter().map(|option| self.part(option, index)).collect())
            }
        }
    }

    fn swizzled_index(&mut self, swizzle: Swizzle, index: Value, known: Option<usize>) -> Value {
        let lanes = swizzle.lanes();
        if let Some(at) = known {
            return self.tables().index(lanes[at].into());
        }
        let bits: SmallVec<[u64; 4]> = lanes.iter().map(|&lane| lane.into()).collect();
        let table = self.tables().constant(Type::Vector(crate::ir::Scalar::I32, bits.len() as u8), &bits);
        self.op(Op::Extract, &[table, index])
    }

    /// Some lanes of a vector.
    pub(super) fn lanes(&mut self, base: &Operand, lanes: &[u8]) -> Operand {
        match (base, lanes) {
            (_, [lane]) => self.member(base, (*lane).into()),
            (Operand::Value(value), _) => Operand::Value(self.swizzle(*value, lanes)),
            (Operand::Place(place), _) => {
                let through = |&lane: &u8| place.swizzle.map_or(lane, |inner| inner.lanes()[usize::from(lane)]);
                let lanes: SmallVec<[u8; 4]> = lanes.iter().map(through).collect();
                let ty = place.ty.scalar().map_or(Type::Void, |scalar| Type::Vector(scalar, lanes.len() as u8));
                Operand::Place(Place { ty, swizzle: Some(Swizzle::new(&lanes)), is_rgba: false, ..*place })
            }
            (Operand::Choice(index, options), _) => {
                Operand::Choice(*index, options.iter().map(|option| self.lanes(option, lanes)).collect())
            }
            (Operand::Parts(..), _) => unreachable!("vectors are not split up"),
        }
    }

    /// The values of an operand: one for data, and one for each piece of a type with samplers in it.
    pub(super) fn flatten(&mut self, operand: &Operand, values: &mut Values) -> Lowered<()> {
        match operand {
            Operand::Parts(ty, parts) if self.is_opaque(*ty) => {
                parts.iter().try_for_each(|part| self.flatten(part, values))
            }
            Operand::Value(value) => {
                values.push(*value);
                Ok(())
            }
            _ => self.read(operand).map(|value| values.push(value)),
        }
    }

    /// Runs `lower` on operands that hold no choice: once, or in each case of a `switch` over the index.
    pub(super) fn for_each_choice(
        &mut self,
        args: &[Argument],
        lower: &mut dyn FnMut(&mut Self, &[Argument]) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let Some((index, count)) = args.iter().find_map(|arg| arg.operand.open_choice()) else {
            return lower(self, args);
        };
        self.remark(|_| "the array's elements are separate variables, so a `switch` picks one".to_owned());
        let switch = self.emit(Op::Switch, Type::Void, &[index]);
        let mut ty = Type::Void;
        for chosen in 0..count {
            self.check_size()?;
            let region = self.body.function.add_region(switch);
            self.body.function[region].cases.push(if chosen + 1 == count {
                Case::Default
            } else {
                Case::Value(chosen as u32)
            });
            let args: Arguments =
                args.iter().map(|arg| Argument { operand: arg.operand.choose(index, chosen), ..*arg }).collect();
            ty = self.within(region, |this| {
                this.for_each_choice(&args, lower).map(|value| this.leave_with(Op::Break, value))
            })?;
        }
        Ok(self.result_of(switch, ty))
    }

    /// Ends a region with a value, which may be that of a `void` call. Returns its type.
    pub(super) fn leave_with(&mut self, terminator: Op, value: Value) -> Type {
        let ty = self.type_of(value);
        self.terminate(terminator, Some(value).filter(|_| ty != Type::Void).as_slice());
        ty
    }

    pub(super) fn result_of(&mut self, control: crate::ir::InstId, ty: Type) -> Value {
        let span = self.span();
        if ty == Type::Void { control.into() } else { self.body.function.add_result(control, ty, span).into() }
    }
}
