//! The fragment shader that shows a graph.

use indexmap::IndexMap;

use crate::front::glsl::shadertoy_uniform_type;
use crate::ir::{
    Build, Builder, Builtin, EntryPoint, Function, FunctionId, Global, GlobalKind, Io, Module, Resource, Scalar, Space,
    Type, Value,
};
use crate::ops::Op;
use crate::options::{Origin, Stage};
use crate::registry::nnef::{COLOR, COORDINATES};
use crate::source::Span;

const VEC4: Type = Type::Vector(Scalar::F32, 4);

/// A parameter of the graph's function.
pub struct Input<'a> {
    pub name: &'a str,
    pub ty: Type,
    /// Whether it differs from pixel to pixel.
    pub varies: bool,
}

struct Entry<'m> {
    builder: Builder<'m>,
    inputs: Vec<Option<Io>>,
    position: Value,
}

/// Adds an entry point that calls `graph`. A picture's inputs are taken by name; a network gets features by position.
pub fn add(module: &mut Module, graph: FunctionId, inputs: &[Input], is_picture: bool, span: Span) {
    module.settings.origin = Origin::BottomLeft;
    let (function, result) = (Function::new(module.symbol("main"), VEC4, span), module.functions[graph].result);
    let builder = Builder::new(module, function);
    let mut entry = Entry { position: builder.module.index(0), builder, inputs: Vec::new() };
    entry.position = entry.param("frag_coord", VEC4, Io::builtin(Builtin::Position));
    let args = if is_picture { entry.by_name(inputs) } else { entry.features(inputs) };
    let Entry { mut builder, inputs, .. } = entry;
    let mut colour = builder.emit(Op::Call(graph), result, &args).into();
    if result != VEC4 {
        let lane = |(lane, padding): (usize, f64)| match builder.module.types.lanes(result) {
            count if lane >= count => builder.module.number(Type::F32, padding),
            _ if result == Type::F32 => colour,
            _ => builder.extract(colour, lane),
        };
        let lanes: Vec<Value> = [0.0, 0.0, 0.0, 1.0].into_iter().enumerate().map(lane).collect();
        colour = builder.construct(VEC4, &lanes);
    }
    builder.terminate(Op::Return, &[colour]);
    let (output, output_name) = (Some(Io::location(0)), Some(builder.module.symbol(COLOR)));
    builder.function.entry = Some(EntryPoint { inputs, output, output_name, ..EntryPoint::new(Stage::Fragment) });
    let function = builder.function;
    module.functions.add(function);
}

/// `iMouse_z` as `iMouse` and 2.
fn split_lane<'a>(input: &Input<'a>) -> Option<(&'a str, usize)> {
    let (stem, letter) = input.name.rsplit_once('_').filter(|(stem, _)| !stem.is_empty() && input.ty == Type::F32)?;
    Some((stem, ["x", "y", "z", "w"].iter().position(|known| *known == letter)?))
}

impl Entry<'_> {
    fn param(&mut self, name: &str, ty: Type, io: Io) -> Value {
        let Builder { function, module, span, .. } = &mut self.builder;
        let param = function.add_param(function.body(), ty, *span);
        function[param].name = Some(module.symbol(name));
        self.inputs.push(Some(io));
        param.into()
    }

    fn uniform(&mut self, name: &str, ty: Type) -> Value {
        let Builder { module, span, .. } = &mut self.builder;
        let kind = GlobalKind::Resource(Resource { loose: true, ..Resource::default() });
        let global = Global::new(module.symbol(name), Type::pointer(Space::Uniform, ty), kind, *span);
        let global = module.globals.add(global);
        self.builder.load(global.into())
    }

    /// The pixel's centre from 0 to 1, then the time, then zeros.
    fn features(&mut self, inputs: &[Input]) -> Vec<Value> {
        let size = self.uniform("iResolution", Type::Vector(Scalar::F32, 3));
        let (pixel, size) = (self.builder.swizzle(self.position, &[0, 1]), self.builder.swizzle(size, &[0, 1]));
        let centre = self.builder.op(Op::Div, &[pixel, size]);
        let mut positions = 0..;
        let mut argument = |input: &Input| {
            let count = self.builder.module.types.lanes(input.ty);
            let feature = |position| match position {
                0 | 1 => self.builder.extract(centre, position),
                2 => self.uniform("iTime", Type::F32),
                _ => self.builder.module.zero(Type::F32),
            };
            let parts: Vec<Value> = positions.by_ref().take(count).map(feature).collect();
            if count == 1 { parts[0] } else { self.builder.construct(input.ty, &parts) }
        };
        inputs.iter().map(&mut argument).collect()
    }

    /// Inputs such as `iMouse_x` and `iMouse_y` become the lanes of one uniform again.
    fn by_name(&mut self, inputs: &[Input]) -> Vec<Value> {
        let mut widths = IndexMap::<(&str, bool), usize>::new();
        for (input, (stem, lane)) in inputs.iter().filter_map(|input| Some((input, split_lane(input)?))) {
            let width = widths.entry((stem, input.varies)).or_insert(2);
            *width = (*width).max(lane + 1);
        }
        let mut vector = |(&(stem, varies), &width): (&(&str, bool), &usize)| {
            let known = shadertoy_uniform_type(stem).filter(|ty| ty.width().is_some_and(|known| width <= known.into()));
            self.source(stem, known.unwrap_or(Type::Vector(Scalar::F32, width as u8)), varies)
        };
        let vectors: Vec<Value> = widths.iter().map(&mut vector).collect();
        let mut argument = |input: &Input| {
            let lane =
                split_lane(input).and_then(|(stem, lane)| Some((widths.get_index_of(&(stem, input.varies))?, lane)));
            match (COORDINATES.iter().position(|name| *name == input.name), lane) {
                (Some(axis), _) => self.builder.extract(self.position, axis),
                (_, Some((vector, lane))) => self.builder.extract(vectors[vector], lane),
                _ if input.ty == Type::F32 && shadertoy_uniform_type(input.name) == Some(Type::I32) => {
                    let count = self.uniform(input.name, Type::I32);
                    self.builder.emit(Op::Convert, Type::F32, &[count]).into()
                }
                _ => self.source(input.name, input.ty, input.varies),
            }
        };
        inputs.iter().map(&mut argument).collect()
    }

    fn source(&mut self, name: &str, ty: Type, varies: bool) -> Value {
        if varies { self.param(name, ty, Io::location(self.inputs.len() as u32 - 1)) } else { self.uniform(name, ty) }
    }
}
