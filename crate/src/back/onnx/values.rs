//! What a shader's values are in the graph, and how they are taken apart and put together.
//!
//! A scalar, vector or matrix is one tensor of the shape `[lanes, height, width]`. An axis along which nothing
//! changes has the extent one, and broadcasts.

use std::rc::Rc;

use super::{Dump, Result};
use crate::back::tensors::{Input, not_flat};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Scalar, Type, Value};
use crate::ops::Op;
use crate::registry::onnx::proto::{self, Attribute, data_type};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    /// No axes at all, which a viewer shows as a plain number.
    Number,
    /// `[lanes, 1, 1]`.
    Uniform,
    /// `[lanes, height, width]`.
    Pixels,
}

#[derive(Clone, Debug)]
pub(super) struct Tensor {
    pub name: String,
    /// One where all of the value's lanes are the same.
    pub lanes: usize,
    pub extent: Extent,
}

#[derive(Clone)]
pub(super) enum Held {
    Tensor(Tensor),
    /// An array or a struct, or a vector whose lanes have not been joined yet.
    Parts(Rc<[Held]>),
    Constant(Rc<[Bits]>),
    Input(Input),
}

pub(super) fn data_type_of(scalar: Scalar) -> Result<i32> {
    match scalar {
        Scalar::Bool => Ok(data_type::BOOL),
        Scalar::I32 | Scalar::U32 => Ok(data_type::INT32),
        Scalar::F32 => Ok(data_type::FLOAT),
        Scalar::F16 | Scalar::F64 => {
            let error = Diagnostic::error(Span::NONE, format!("an ONNX graph is not written with `{}`", scalar.name()));
            Err(error.with_note("compute it with 32-bit floats instead"))
        }
    }
}

impl Dump<'_, '_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        let ty = self.module.type_of(self.function, value);
        ty.pointee().unwrap_or(ty)
    }

    pub(super) fn held(&self, value: Value) -> Result<Held> {
        match (value, self.module.as_constant(value)) {
            (_, Some(known)) => Ok(Held::Constant(known.lanes[..].into())),
            (Value::Global(id), _) => {
                Ok(Held::Input(Input::new(self.module, self.function, value, Some(self.module.globals[id].name), None)))
            }
            _ => value.inst().and_then(|id| self.held.get(&id).cloned()).ok_or_else(not_flat),
        }
    }

    pub(super) fn operand(&mut self, value: Value) -> Result<Tensor> {
        self.tensor(self.held(value)?, self.type_of(value))
    }

    pub(super) fn tensor(&mut self, held: Held, ty: Type) -> Result<Tensor> {
        let scalar = ty.scalar().ok_or_else(not_flat)?;
        data_type_of(scalar)?;
        match held {
            Held::Tensor(tensor) => Ok(tensor),
            Held::Constant(bits) => self.constant(scalar, &bits),
            Held::Input(input) if ty == Type::Scalar(scalar) => self.input(&input, scalar),
            whole => {
                let parts = self.parts(&whole, ty)?;
                let (inputs, joined) = self.side_by_side(parts)?;
                Ok(Tensor { name: self.graph.shared("Concat", inputs, vec![Attribute::of_int("axis", 0)]), ..joined })
            }
        }
    }

    fn table(&mut self, scalar: Scalar, dims: Vec<i64>, bits: &[Bits]) -> Result<String> {
        let width = if scalar == Scalar::Bool { 1 } else { 4 };
        let raw_data = Some(bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect());
        Ok(self.graph.constant(proto::Tensor {
            dims,
            data_type: data_type_of(scalar)?,
            raw_data,
            ..Default::default()
        }))
    }

    pub(super) fn constant(&mut self, scalar: Scalar, bits: &[Bits]) -> Result<Tensor> {
        if bits.iter().all(|&lane| lane == bits[0]) {
            return Ok(Tensor { name: self.table(scalar, Vec::new(), &bits[..1])?, lanes: 1, extent: Extent::Number });
        }
        let name = self.table(scalar, vec![bits.len() as i64, 1, 1], bits)?;
        Ok(Tensor { name, lanes: bits.len(), extent: Extent::Uniform })
    }

    pub(super) fn number(&mut self, scalar: Scalar, number: f64) -> Result<Tensor> {
        self.constant(scalar, &[scalar.encode(number)])
    }

    /// The tensor with all of its lanes and at least this extent, for an op that does not broadcast.
    pub(super) fn expanded(&mut self, mut tensor: Tensor, lanes: usize, extent: Extent) -> Tensor {
        if tensor.lanes < lanes || (tensor.extent, extent) == (Extent::Number, Extent::Uniform) {
            let shape = self.graph.integers(&[lanes as i64, 1, 1]);
            let name = self.graph.shared("Expand", vec![tensor.name, shape], Vec::new());
            tensor = Tensor { name, lanes, extent: tensor.extent.max(Extent::Uniform) };
        }
        if tensor.extent < extent {
            let shape = self.picture_shape();
            tensor = Tensor { name: self.graph.shared("Expand", vec![tensor.name, shape], Vec::new()), lanes, extent };
        }
        tensor
    }

    /// The operands of a `Concat` of these parts, and its result without a name.
    fn side_by_side(&mut self, parts: Vec<(Held, Type)>) -> Result<(Vec<String>, Tensor)> {
        let mut tensors = Vec::new();
        for (part, ty) in parts {
            tensors.push((self.tensor(part, ty)?, self.module.types.lanes(ty)));
        }
        let extent = tensors.iter().map(|(tensor, _)| tensor.extent).fold(Extent::Uniform, Extent::max);
        let lanes = tensors.iter().map(|(_, lanes)| lanes).sum();
        let inputs = tensors.into_iter().map(|(tensor, lanes)| self.expanded(tensor, lanes, extent).name).collect();
        Ok((inputs, Tensor { name: String::new(), lanes, extent }))
    }

    pub(super) fn construct(&mut self, ty: Type, parts: Vec<(Held, Type)>) -> Result<Held> {
        if ty.scalar().is_none() {
            return Ok(Held::Parts(parts.into_iter().map(|(part, _)| part).collect()));
        }
        let (inputs, joined) = self.side_by_side(parts)?;
        let name = self.graph.node("Concat", inputs, vec![Attribute::of_int("axis", 0)]);
        Ok(Held::Tensor(Tensor { name, ..joined }))
    }

    fn gather(&mut self, tensor: &Tensor, lanes: Vec<i64>) -> Held {
        if tensor.lanes == 1 {
            return Held::Tensor(tensor.clone());
        }
        let indices = self.graph.integers(&lanes);
        let name = self.graph.shared("Gather", vec![tensor.name.clone(), indices], Vec::new());
        Held::Tensor(Tensor { name, lanes: lanes.len(), extent: tensor.extent })
    }

    pub(super) fn swizzle(&mut self, vector: &Held, ty: Type, lanes: &[u8]) -> Result<Held> {
        if let Held::Tensor(tensor) = vector {
            return Ok(self.gather(tensor, lanes.iter().map(|&lane| lane.into()).collect()));
        }
        lanes.iter().map(|&lane| self.part(vector, ty, lane.into())).collect::<Result<_>>().map(Held::Parts)
    }

    /// An index that is out of range gives the last part.
    pub(super) fn part(&mut self, whole: &Held, ty: Type, index: usize) -> Result<Held> {
        let types = &self.module.types;
        let index = index.min(types.part_count(ty).ok_or_else(not_flat)? - 1);
        Ok(match whole {
            Held::Parts(parts) => parts[index].clone(),
            Held::Constant(bits) => Held::Constant(bits[types.part_lanes(ty, index)].into()),
            Held::Input(input) => Held::Input(input.part(self.module, index).ok_or_else(not_flat)?),
            Held::Tensor(tensor) => self.gather(tensor, types.part_lanes(ty, index).map(|lane| lane as i64).collect()),
        })
    }

    pub(super) fn parts(&mut self, whole: &Held, ty: Type) -> Result<Vec<(Held, Type)>> {
        let types = &self.module.types;
        let part = |index| Ok((self.part(whole, ty, index)?, types.part(ty, index).unwrap_or_default()));
        (0..types.part_count(ty).ok_or_else(not_flat)?).map(part).collect()
    }

    /// The one of several values of a type that a `u32` picks. An index that is out of range gives the last.
    pub(super) fn pick(&mut self, choices: &[Held], ty: Type, index: &Tensor) -> Result<Held> {
        let types = &self.module.types;
        let Some(scalar) = ty.scalar() else {
            let pick_part = |at: usize| {
                let parts = choices.iter().map(|choice| self.part(choice, ty, at)).collect::<Result<Vec<_>>>()?;
                self.pick(&parts, types.part(ty, at).unwrap_or_default(), index)
            };
            return (0..types.part_count(ty).unwrap_or(0)).map(pick_part).collect::<Result<_>>().map(Held::Parts);
        };
        let known = |choice: &Held| if let Held::Constant(bits) = choice { Some(bits.clone()) } else { None };
        if let Some(rows) = choices.iter().map(known).collect::<Option<Vec<_>>>() {
            return self.look_up(&rows, scalar, index).map(Held::Tensor);
        }
        let (last, others) = choices.split_last().ok_or_else(not_flat)?;
        let mut picked = self.tensor(last.clone(), ty)?;
        for (at, choice) in others.iter().enumerate() {
            let position = self.number(Scalar::U32, at as f64)?;
            let name = self.graph.shared("Equal", vec![index.name.clone(), position.name], Vec::new());
            let choice = self.tensor(choice.clone(), ty)?;
            picked = self.select(&Tensor { name, ..*index }, choice, picked, ty)?;
        }
        Ok(Held::Tensor(picked))
    }

    fn look_up(&mut self, rows: &[Rc<[Bits]>], scalar: Scalar, index: &Tensor) -> Result<Tensor> {
        let lanes = rows[0].len();
        let by_lane: Vec<Bits> = (0..lanes).flat_map(|lane| rows.iter().map(move |row| row[lane])).collect();
        let table = self.table(scalar, vec![lanes as i64, rows.len() as i64], &by_lane)?;
        let index = self.expanded(index.clone(), 1, Extent::Uniform);
        let last = self.number(Scalar::U32, (rows.len() - 1) as f64)?;
        let name = self.graph.node("look_up", vec![table, index.name, last.name], Vec::new());
        Ok(Tensor { name, lanes, extent: index.extent })
    }

    pub(super) fn select(&mut self, condition: &Tensor, accept: Tensor, reject: Tensor, ty: Type) -> Result<Tensor> {
        self.apply(Op::Select, ty, vec![(condition.clone(), Type::BOOL), (accept, ty), (reject, ty)])
    }
}
