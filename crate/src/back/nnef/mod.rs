//! Writes a flattened fragment shader as an NNEF graph. Each scalar becomes a tensor over the picture, and the
//! registries say how each op is written.

mod graph;

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use rustc_hash::FxHashMap;

use self::graph::{Graph, Tensor};
use super::tensors::{self, Input, PADDING, Source, not_flat, only_discards};
use super::{Printed, Writer};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, InstId, Module, Place, Type, Value};
use crate::ops::Op;
use crate::options::{Format, Origin};
use crate::registry::nnef::{GRAPH_FILE, MAX_GRAPH_OPS, picture_entry};
use crate::registry::{Node, Stack};

pub(crate) fn write(writer: &mut Writer, module: &Module, format: Format) -> Option<Printed> {
    let written = picture_entry(module).and_then(|id| {
        let graph = Graph::new(module, writer.registries.for_nnef(format == Format::NnefTract), writer.options.size)?;
        let (function, held) = (&module.functions[id], FxHashMap::default());
        Dump { module, id, function, registries: writer.registries, graph, held, discarded: None }.run()
    });
    written.map_err(|error| writer.diagnostics.push(error)).ok()
}

/// A `.nnef.tgz` that holds the graph.
pub(crate) fn archive(graph: &[u8]) -> Vec<u8> {
    let pack = || -> io::Result<Vec<u8>> {
        let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_ustar());
        header.set_size(graph.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(0);
        header.as_old_mut().name[..GRAPH_FILE.len()].copy_from_slice(GRAPH_FILE.as_bytes());
        header.set_cksum();
        tar.append(&header, graph)?;
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&tar.into_inner()?)?;
        gzip.finish()
    };
    pack().expect("writing to memory does not fail")
}

/// What a value of the shader is in the graph.
#[derive(Clone)]
enum Held {
    Tensor(Tensor),
    Parts(Vec<Held>),
    Input(Input),
}

struct Dump<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    registries: &'a Stack,
    graph: Graph<'a>,
    held: FxHashMap<InstId, Held>,
    discarded: Option<Tensor>,
}

impl Dump<'_> {
    fn run(mut self) -> Result<Printed, Diagnostic> {
        let function = self.function;
        self.held
            .extend(Input::of_params(self.module, function).into_iter().map(|(param, it)| (param, Held::Input(it))));
        for id in function.insts(function.body()) {
            let (span, is_last) = (function[id].span.or(function.span), function[id].op == Op::Return);
            let done = if is_last { self.output(id) } else { self.instruction(id) };
            done.map_err(|error| Diagnostic { span, ..error })?;
            if self.graph.ops > MAX_GRAPH_OPS {
                let error =
                    Diagnostic::limit(span, format!("the graph would be over the limit of {MAX_GRAPH_OPS} ops"));
                return Err(error.with_note("every loop is unrolled: take fewer steps or samples"));
            }
        }
        Ok(self.graph.finish())
    }

    fn held(&mut self, value: Value) -> Result<Held, Diagnostic> {
        match (value, self.module.as_constant(value)) {
            (_, Some(known)) => self.constant(known.ty, &known.lanes),
            (Value::Global(id), _) => {
                Ok(Held::Input(Input::new(self.module, self.function, value, Some(self.module.globals[id].name), None)))
            }
            _ => value.inst().and_then(|id| self.held.get(&id).cloned()).ok_or_else(not_flat),
        }
    }

    fn constant(&mut self, ty: Type, lanes: &[u64]) -> Result<Held, Diagnostic> {
        let types = &self.module.types;
        let part = |at| self.constant(types.part(ty, at).unwrap_or_default(), &lanes[types.part_lanes(ty, at)]);
        match (ty, types.part_count(ty)) {
            (Type::Scalar(scalar), _) => self.graph.literal(scalar, lanes[0]).map(Held::Tensor),
            (_, count) => (0..count.unwrap_or(0)).map(part).collect::<Result<_, _>>().map(Held::Parts),
        }
    }

    fn part(&self, whole: Held, index: usize) -> Option<Held> {
        match whole {
            Held::Parts(parts) => parts.get(index).or(parts.last()).cloned(),
            Held::Tensor(_) => None,
            Held::Input(input) => input.part(self.module, index).map(Held::Input),
        }
    }

    /// An input as the float that the graph takes for it.
    fn external(&mut self, input: &Input) -> Result<Tensor, Diagnostic> {
        match input.source() {
            Source::Coordinate(axis) => self.graph.coordinate(axis, self.module.settings.origin == Origin::TopLeft),
            Source::Number(number) => self.graph.number(number),
            Source::External => Ok(self.graph.external(input.root, &input.name, input.varies)),
        }
    }

    fn tensor(&mut self, held: Held) -> Result<Tensor, Diagnostic> {
        match held {
            Held::Tensor(tensor) => Ok(tensor),
            Held::Input(input @ Input { ty: Type::Scalar(scalar), .. }) => {
                let float = self.external(&input)?;
                self.graph.convert(float, scalar)
            }
            _ => Err(not_flat()),
        }
    }

    fn instruction(&mut self, id: InstId) -> Result<(), Diagnostic> {
        let inst = &self.function[id];
        let index = inst.args.get(1).and_then(|&index| self.module.as_index(index));
        let held = match (inst.op, index) {
            (Op::Comment { .. }, _) => return Ok(()),
            (Op::Load | Op::Let, _) => self.held(inst.args[0])?,
            (Op::Extract | Op::Access, Some(index)) => {
                let whole = self.held(inst.args[0])?;
                self.part(whole, index).ok_or_else(not_flat)?
            }
            (Op::Construct, _) if self.module.types.part_count(inst.ty) == Some(inst.args.len()) => {
                Held::Parts(inst.args.iter().map(|&arg| self.held(arg)).collect::<Result<_, _>>()?)
            }
            (Op::If, _) if only_discards(self.function, id) && self.discarded.is_none() => {
                let condition = self.held(inst.args[0])?;
                self.discarded = Some(self.tensor(condition)?);
                return Ok(());
            }
            _ => Held::Tensor(self.dump(id)?),
        };
        self.held.insert(id, held);
        Ok(())
    }

    fn dump(&mut self, id: InstId) -> Result<Tensor, Diagnostic> {
        let (module, inst) = (self.module, &self.function[id]);
        if let (Op::Convert, Type::F32, Some(&arg)) = (inst.op, inst.ty, inst.args.first())
            && let Held::Input(input) = self.held(arg)?
        {
            return self.external(&input);
        }
        let operands: Vec<Type> = inst.args.iter().map(|&arg| module.type_of(self.function, arg)).collect();
        let node = Node { module, op: inst.op, operands: &operands, result: inst.ty };
        let call = self.graph.serialize(&node).map_err(|error| {
            match self.registries.for_nnef(true).serialize_nnef(&node) {
                Some(_) => error.with_note("`--to nnef-tract` has it"),
                None if self.registries.serialize_onnx(&node).is_some() => error.with_note("`--to onnx` has it"),
                None => error.with_note("compute it with arithmetic on 32-bit floats instead"),
            }
        })?;
        let tensors = inst.args.iter().map(|&arg| self.held(arg).and_then(|held| self.tensor(held)));
        let tensors = tensors.collect::<Result<Vec<_>, _>>()?;
        let (name, place) = (inst.name.map(|name| &module[name]), Place { function: self.id, inst: id });
        Ok(self.graph.assign(name, call, tensors, Some(place)))
    }

    /// The first colour output, padded as a render target would be.
    fn output(&mut self, id: InstId) -> Result<(), Diagnostic> {
        let (member, width) = tensors::colour(self.module, self.function)?;
        let mut colour = self.held(*self.function[id].args.first().ok_or_else(not_flat)?)?;
        if let Some(member) = member {
            colour = self.part(colour, member).ok_or_else(not_flat)?;
        }
        let mut channels = Vec::new();
        for (lane, padding) in PADDING.into_iter().enumerate() {
            channels.push(match width {
                width if lane >= width => self.graph.number(padding)?,
                1 => self.tensor(colour.clone())?,
                _ => self.tensor(self.part(colour.clone(), lane).ok_or_else(not_flat)?)?,
            });
        }
        self.graph.output(channels, self.discarded.take())
    }
}
