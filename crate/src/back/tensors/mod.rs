//! What the NNEF and ONNX writers share, so that both graphs have the same inputs and the same output.

mod names;

pub(crate) use self::names::Names;
use crate::diagnostic::Diagnostic;
use crate::ir::{Builtin, Function, InstId, Io, Module, Scalar, Symbol, Type, Value};
use crate::ops::Op;
use crate::source::Span;

/// What a render target holds in the channels that a colour lacks.
pub(crate) const PADDING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// An input of the shader, or a part of one. Each of its scalars is declared when it is first used.
#[derive(Clone)]
pub(crate) struct Input {
    /// Tells inputs of the same name apart.
    pub root: Value,
    pub name: String,
    pub ty: Type,
    /// Whether it differs from pixel to pixel.
    pub varies: bool,
    io: Option<Io>,
    /// Which lane of a vector it is.
    lane: usize,
    is_whole: bool,
}

/// Where a scalar of an input comes from.
pub(crate) enum Source {
    /// `x` or `y`.
    Coordinate(usize),
    Number(f64),
    /// An input of the graph.
    External,
}

impl Input {
    /// An entry point's parameter, or a global.
    pub(crate) fn new(
        module: &Module,
        function: &Function,
        root: Value,
        name: Option<Symbol>,
        io: Option<Io>,
    ) -> Input {
        let ty = module.type_of(function, root);
        let (name, varies) = (name.map_or("input", |name| &module[name]).to_owned(), root.inst().is_some());
        Input { root, name, ty: ty.pointee().unwrap_or(ty), io, lane: 0, varies, is_whole: true }
    }

    pub(crate) fn of_params(module: &Module, function: &Function) -> Vec<(InstId, Input)> {
        let params = function.params().iter().zip(function.entry.iter().flat_map(|entry| &entry.inputs));
        params
            .map(|(&param, &io)| (param, Input::new(module, function, param.into(), function[param].name, io)))
            .collect()
    }

    pub(crate) fn part(&self, module: &Module, index: usize) -> Option<Input> {
        let types = &module.types;
        let lane = index.min(types.part_count(self.ty)? - 1);
        let (name, io) = match self.ty {
            Type::Struct(id) => {
                // The members of a block go by their own names, as they do for `--set`.
                let member = &types[id].members[lane];
                let own = &module[member.name];
                (if self.is_whole { own.to_owned() } else { format!("{}_{own}", self.name) }, member.io)
            }
            Type::Vector(..) => (format!("{}_{}", self.name, ["x", "y", "z", "w"][lane]), self.io),
            _ => (format!("{}_{lane}", self.name), self.io),
        };
        Some(Input { name, io, lane, ty: types.part(self.ty, lane)?, is_whole: false, ..*self })
    }

    pub(crate) fn source(&self) -> Source {
        let is_position = matches!(self.io, Some(Io::Builtin { builtin: Builtin::Position, .. }));
        match self.lane {
            _ if !is_position => Source::External,
            axis @ (0 | 1) => Source::Coordinate(axis),
            2 => Source::Number(0.5),
            _ => Source::Number(1.0),
        }
    }
}

/// An entry point's first colour output: which member of the result it is, if that is a struct, and its width.
pub(crate) fn colour(module: &Module, function: &Function) -> Result<(Option<usize>, usize), Diagnostic> {
    let no_colour = || Diagnostic::error(Span::NONE, "the shader has no colour output for a graph to give");
    let location =
        |io: Option<Io>| if let Some(Io::Location(at)) = io { Some((at.location, at.blend_source)) } else { None };
    let (member, ty) = if let Type::Struct(outputs) = function.result {
        let members = &module.types[outputs].members;
        let located = members.iter().enumerate().filter_map(|(at, member)| Some((location(member.io)?, at)));
        let (_, at) = located.min().ok_or_else(no_colour)?;
        (Some(at), members[at].ty)
    } else {
        location(function.entry.as_ref().and_then(|entry| entry.output)).ok_or_else(no_colour)?;
        (None, function.result)
    };
    if ty.scalar() != Some(Scalar::F32) {
        let message = format!("a graph's colour is made of 32-bit floats, not of {}", module.type_name(ty));
        return Err(Diagnostic::error(Span::NONE, message));
    }
    Ok((member, ty.width().unwrap_or(1).into()))
}

/// Whether an `if` is the one that flattening leaves for all of a shader's discards.
pub(crate) fn only_discards(function: &Function, branch: InstId) -> bool {
    let ops = function[branch].regions().iter().flat_map(|&arm| function.insts(arm));
    ops.map(|id| function[id].op).eq([Op::Discard, Op::Yield, Op::Yield])
}

pub(crate) fn not_flat() -> Diagnostic {
    Diagnostic::error(Span::NONE, "a graph holds only arithmetic on the values of a pixel, and this is not")
}
