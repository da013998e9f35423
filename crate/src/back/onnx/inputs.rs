//! The inputs of the graph: the coordinates, the scalars of uniforms and varyings, and textures.

use indexmap::IndexMap;

use super::values::{Extent, Tensor};
use super::{Dump, Result};
use crate::back::tensors::{Input, Names, Source, not_flat};
use crate::ir::{Dimension as Shape, Scalar, Texture, Type, Value};
use crate::ops::Op;
use crate::options::Origin;
use crate::registry::nnef::{COLOR, COORDINATES};
use crate::registry::onnx::proto::{Attribute, Dimension, ValueInfo, data_type};

/// In a function, the input that gives the picture's shape.
pub(super) const PICTURE_SHAPE: &str = "picture.shape";

pub(super) struct Inputs {
    names: Names,
    scalars: IndexMap<(Value, String), ValueInfo>,
    textures: IndexMap<(Value, String), ValueInfo>,
    /// The name of each input that has been brought into the graph's own form.
    prepared: IndexMap<(Value, String), Tensor>,
}

pub(super) fn picture_dims() -> Vec<Dimension> {
    vec![Dimension::named("height"), Dimension::named("width")]
}

fn declare(name: &str, dims: Vec<Dimension>, help: &str) -> ValueInfo {
    ValueInfo { doc_string: help.to_owned(), ..ValueInfo::new(name, data_type::FLOAT, Some(dims)) }
}

impl Inputs {
    pub(super) fn new() -> Inputs {
        let (scalars, textures, prepared) = Default::default();
        Inputs { names: Names::without(&[COORDINATES[0], COORDINATES[1], COLOR, "t"]), scalars, textures, prepared }
    }

    pub(super) fn finish(self) -> Vec<ValueInfo> {
        let help = "The centres of the pixels, from the bottom left corner.";
        let coordinates = COORDINATES.map(|name| declare(name, picture_dims(), help));
        coordinates.into_iter().chain(self.scalars.into_values()).chain(self.textures.into_values()).collect()
    }
}

impl Dump<'_, '_> {
    /// An input of two axes, with one for its lane before them.
    fn with_lane_axis(&mut self, name: &str) -> String {
        self.graph.outermost(|graph| {
            let axes = graph.integers(&[0]);
            graph.shared("Unsqueeze", vec![name.to_owned(), axes], Vec::new())
        })
    }

    /// `[1, height, width]`.
    pub(super) fn picture_shape(&mut self) -> String {
        match self.inputs {
            Some(_) => {
                let x = self.coordinate(0).name;
                self.graph.outermost(|graph| graph.shared("Shape", vec![x], Vec::new()))
            }
            None => {
                self.needs_picture_shape = true;
                PICTURE_SHAPE.to_owned()
            }
        }
    }

    /// A graph's `y` counts from the bottom, whatever the shader's does.
    pub(super) fn coordinate(&mut self, axis: usize) -> Tensor {
        let mut name = self.with_lane_axis(COORDINATES[axis]);
        if axis == 1 && self.module.settings.origin == Origin::TopLeft {
            name = self.graph.outermost(|graph| graph.shared("from_top", vec![name], Vec::new()));
        }
        Tensor { name, lanes: 1, extent: Extent::Pixels }
    }

    /// A scalar of an input. The graph takes a float for it, whatever its type.
    pub(super) fn input(&mut self, input: &Input, scalar: Scalar) -> Result<Tensor> {
        match input.source() {
            Source::Coordinate(axis) => return Ok(self.coordinate(axis)),
            Source::Number(number) => return self.number(scalar, number),
            Source::External => {}
        }
        let (key, inputs) = ((input.root, input.name.clone()), self.inputs.as_mut().ok_or_else(not_flat)?);
        if let Some(known) = inputs.prepared.get(&key) {
            return Ok(known.clone());
        }
        let name = inputs.names.fresh(&input.name);
        let (dims, extent) = match input.varies {
            true => (picture_dims(), Extent::Pixels),
            false => (vec![Dimension::fixed(1); 2], Extent::Uniform),
        };
        inputs.scalars.insert(key.clone(), declare(&name, dims, ""));
        let mut tensor = Tensor { name: self.with_lane_axis(&name), lanes: 1, extent };
        if scalar != Scalar::F32 {
            let call = self.serialize(Op::Convert, &[Type::F32], Type::Scalar(scalar))?;
            let attributes: Vec<Attribute> = super::calls::attributes(&call)?;
            tensor.name = self.graph.outermost(|graph| graph.node(&call.name, vec![tensor.name.clone()], attributes));
        }
        self.inputs.as_mut().ok_or_else(not_flat)?.prepared.insert(key, tensor.clone());
        Ok(tensor)
    }

    /// The result of one of the registry's functions on a texture's input.
    pub(super) fn of_texture(&mut self, function: &'static str, input: &Input, texture: Texture) -> Result<String> {
        let Inputs { names, textures, .. } = self.inputs.as_mut().ok_or_else(not_flat)?;
        let declared = textures.entry((input.root, input.name.clone())).or_insert_with(|| {
            let name = names.fresh(&input.name);
            let free = |axis: &str| Dimension::named(format!("{name}_{axis}"));
            let layers = match texture.dimension {
                Shape::Cube => Dimension::fixed(6),
                Shape::D3 => free("depth"),
                _ if texture.arrayed => free("layers"),
                _ => Dimension::fixed(1),
            };
            let rows = if texture.dimension == Shape::D1 { Dimension::fixed(1) } else { free("height") };
            let help = "Red, green, blue and alpha. Row 0 is where the second coordinate is 0.";
            declare(&name, vec![layers, Dimension::fixed(4), rows, free("width")], help)
        });
        let name = declared.name.clone();
        Ok(self.graph.outermost(|graph| graph.shared(function, vec![name], Vec::new())))
    }
}
