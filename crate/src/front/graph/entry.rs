//! The fragment shader that shows a graph.

use indexmap::IndexMap;

use crate::front::glsl::host::shadertoy;
use crate::ir::{
    Build, Builder, Builtin, EntryPoint, Function, FunctionId, Global, GlobalKind, Io, Module, Resource, Scalar, Space,
    Type, Types, Value,
};
use crate::ops::Op;
use crate::options::{Origin, Stage};
use crate::registry::nnef::{COLOR, COORDINATES};
use crate::source::Span;

const VEC4: Type = Type::Vector(Scalar::F32, 4);

/// A parameter of the graph's function.
pub(crate) struct Input<'a> {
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
pub(crate) fn add(module: &mut Module, graph: FunctionId, inputs: &[Input], is_picture: bool, span: Span) {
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

/// The variable that an input is a part of.
struct Part<'a> {
    whole: &'a str,
    ty: Type,
    path: Vec<usize>,
}

fn lane(letter: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|known| *known == letter)
}

impl<'a> Part<'a> {
    /// `iChannelResolution_0_x` is a part of one of Shadertoy's uniforms, and `centre_y` one of a vector.
    fn of(types: &mut Types, input: &Input<'a>) -> Option<Part<'a>> {
        let mut words = input.name.split('_');
        let whole = words.next().filter(|_| input.ty == Type::F32)?;
        let Some(ty) = shadertoy::uniform_type(types, whole) else {
            let (whole, letter) = input.name.rsplit_once('_').filter(|(whole, _)| !whole.is_empty())?;
            return lane(letter).map(|lane| Part {
                whole,
                ty: Type::Vector(Scalar::F32, 2.max(lane as u8 + 1)),
                path: vec![lane],
            });
        };
        let path: Vec<usize> = words.map(|word| lane(word).or(word.parse().ok())).collect::<Option<_>>()?;
        let step = |ty, &index: &usize| types.part(ty, index).filter(|_| Some(index) < types.part_count(ty));
        (matches!(path.iter().try_fold(ty, step)?, Type::Scalar(_)) && !input.varies).then_some(Part {
            whole,
            ty,
            path,
        })
    }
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
        let parts: Vec<Option<Part>> =
            inputs.iter().map(|input| Part::of(&mut self.builder.module.types, input)).collect();
        let mut types = IndexMap::<(&str, bool), Type>::new();
        for (input, part) in inputs.iter().zip(&parts).filter_map(|(input, part)| Some((input, part.as_ref()?))) {
            let widest = types.entry((part.whole, input.varies)).or_insert(part.ty);
            *widest = if part.ty.width() > widest.width() { part.ty } else { *widest };
        }
        let wholes: IndexMap<_, _> = types.into_iter().map(|(key, ty)| (key, self.source(key.0, ty, key.1))).collect();
        let argument = |(input, part): (&Input, Option<Part>)| {
            if let Some(axis) = COORDINATES.iter().position(|name| *name == input.name) {
                return self.builder.extract(self.position, axis);
            }
            let Some(Part { whole, path, .. }) = part else { return self.source(input.name, input.ty, input.varies) };
            match path.into_iter().fold(wholes[&(whole, input.varies)], |whole, at| self.builder.extract(whole, at)) {
                float if self.builder.type_of(float) == Type::F32 => float,
                count => self.builder.emit(Op::Convert, Type::F32, &[count]).into(),
            }
        };
        inputs.iter().zip(parts).map(argument).collect()
    }

    fn source(&mut self, name: &str, ty: Type, varies: bool) -> Value {
        if varies { self.param(name, ty, Io::location(self.inputs.len() as u32 - 1)) } else { self.uniform(name, ty) }
    }
}
