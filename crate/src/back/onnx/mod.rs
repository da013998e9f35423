//! Writes a fragment shader with masked control flow as an ONNX model. The registries say how each op is written.

mod calls;
mod functions;
mod graph;
mod inputs;
mod loops;
mod values;

use prost::Message;
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::Bodies;
use self::graph::{Graph, Label};
use self::inputs::Inputs;
use self::values::{Extent, Held, Tensor};
use super::Writer;
use super::tensors::{self, Input, PADDING, not_flat, only_discards};
use crate::analysis::hashes::Hashes;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, InstId, Module, RegionId, Scalar, Type};
use crate::ops::Op;
use crate::registry::Stack;
use crate::registry::nnef::{COLOR, MAX_GRAPH_OPS, picture_entry};
use crate::registry::onnx::proto::{self, Attribute, Dimension, ValueInfo, data_type};
use crate::source::Sources;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The first that has functions, and the one that goes with the opset.
const IR_VERSION: i64 = 8;

/// The most characters of source that a node quotes.
const MAX_QUOTED: usize = 120;

pub(crate) fn write(writer: &mut Writer, module: &Module) -> Option<Vec<u8>> {
    let written = model(module, writer.registries, writer.sources);
    written.map(|model| model.encode_to_vec()).map_err(|error| writer.diagnostics.push(error)).ok()
}

fn model(original: &Module, registries: &Stack, sources: &Sources) -> Result<proto::Model> {
    let entry = picture_entry(original)?;
    let function = &original.functions[entry];
    // The bodies of fragments bring constants of their own.
    let (mut module, mut bodies) = (original.clone(), Bodies::default());
    calls::fragment_bodies(&mut module, function, &mut bodies);
    let shared = Shared { module: &module, registries, sources, bodies, hashes: Hashes::of(original) };

    let mut graph = Graph::new();
    let mut dump = Dump::new(&shared, function, &mut graph);
    (dump.entry, dump.inputs, dump.varying) = (Some(entry), Some(Inputs::new()), loops::varying_values(function));
    dump.held.extend(Input::of_params(&module, function).into_iter().map(|(param, it)| (param, Held::Input(it))));
    let last = dump.region(function.body())?;
    dump.output(last).map_err(|error| Diagnostic { span: function[last].span.or(function.span), ..error })?;

    let inputs = dump.inputs.map(Inputs::finish).unwrap_or_default();
    let dims = [inputs::picture_dims(), vec![Dimension::fixed(4)]].concat();
    let (scope, outputs) = (graph.close_scope(), vec![ValueInfo::new(COLOR, data_type::FLOAT, Some(dims))]);
    let (name, nodes, initializers) = ("shader".to_owned(), scope.nodes, scope.initializers);
    let notices: Vec<&str> = module.settings.notices.iter().map(|&notice| &module[notice]).collect();
    Ok(proto::Model {
        ir_version: IR_VERSION,
        producer_name: env!("CARGO_PKG_NAME").to_owned(),
        doc_string: notices.join("\n\n"),
        graph: Some(proto::Graph { nodes, name, initializers, inputs, outputs }),
        opset_import: graph::opsets(),
        functions: graph.functions.into_values().collect(),
    })
}

/// What the entry point and the bodies of fragments are written with.
struct Shared<'a> {
    module: &'a Module,
    registries: &'a Stack,
    sources: &'a Sources,
    bodies: Bodies,
    hashes: Hashes,
}

/// Writes the entry point, or the body of one fragment.
struct Dump<'a, 'g> {
    shared: &'a Shared<'a>,
    module: &'a Module,
    function: &'a Function,
    graph: &'g mut Graph,
    held: FxHashMap<InstId, Held>,
    /// `None` in a fragment, as `inputs` is.
    entry: Option<FunctionId>,
    inputs: Option<Inputs>,
    needs_picture_shape: bool,
    varying: FxHashSet<InstId>,
    /// The pixels that are still in the open loops, unless all are.
    running: Option<Tensor>,
    discarded: Option<Tensor>,
}

impl<'a, 'g> Dump<'a, 'g> {
    fn new(shared: &'a Shared<'a>, function: &'a Function, graph: &'g mut Graph) -> Self {
        let (held, entry, inputs, varying, running, discarded) = Default::default();
        let module = shared.module;
        Dump {
            shared,
            module,
            function,
            graph,
            held,
            entry,
            inputs,
            needs_picture_shape: false,
            varying,
            running,
            discarded,
        }
    }

    /// Writes all of a region but its terminator, which it returns.
    fn region(&mut self, region: RegionId) -> Result<InstId> {
        let function = self.function;
        for id in function.insts(region) {
            let span = function[id].span.or(function.span);
            self.graph.label = self.label(id);
            if function[id].op.is_terminator() {
                return Ok(id);
            }
            self.instruction(id).map_err(|error| Diagnostic { span: error.span.or(span), ..error })?;
            if self.graph.count > MAX_GRAPH_OPS {
                return Err(Diagnostic::limit(
                    span,
                    format!("the graph would be over the limit of {MAX_GRAPH_OPS} ops"),
                ));
            }
        }
        Err(not_flat())
    }

    fn label(&self, id: InstId) -> Label {
        let (inst, sources) = (&self.function[id], self.shared.sources);
        let name = inst.name.map(|name| self.module[name].to_owned());
        let Some(file) = sources.file_of(inst.span) else { return Label { name, ..Label::default() } };
        let file_name = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let line = format!("{file_name}:{}", file.line_of(file.bytes(inst.span).start) + 1);
        let code = sources.text(inst.span).chars().take(MAX_QUOTED).take_while(|&c| c != '\n' && c != '\r').collect();
        Label { name, line, code }
    }

    fn instruction(&mut self, id: InstId) -> Result<()> {
        let inst = &self.function[id];
        let held = match (inst.op, &inst.args[..]) {
            (Op::Comment { .. }, _) => return Ok(()),
            (Op::Loop, _) => return self.masked_loop(id),
            (Op::If, &[condition]) if only_discards(self.function, id) && self.discarded.is_none() => {
                self.discarded = Some(self.operand(condition)?);
                return Ok(());
            }
            (Op::Load | Op::Let, &[value]) => self.held(value)?,
            (Op::Splat, &[value]) => Held::Tensor(self.operand(value)?),
            (Op::Swizzle(lanes), &[vector]) => {
                self.swizzle(&self.held(vector)?, self.type_of(vector), lanes.lanes())?
            }
            (Op::Extract | Op::Access, &[whole, index]) => {
                let (held, ty) = (self.held(whole)?, self.type_of(whole));
                match self.module.as_index(index) {
                    Some(known) => self.part(&held, ty, known)?,
                    None => {
                        let choices: Vec<Held> = self.parts(&held, ty)?.into_iter().map(|(part, _)| part).collect();
                        let index = self.operand(index)?;
                        self.pick(&choices, self.type_of(id.into()), &index)?
                    }
                }
            }
            (Op::Construct, parts) => {
                let parts = parts.iter().map(|&part| Ok((self.held(part)?, self.type_of(part))));
                let parts = parts.collect::<Result<_>>()?;
                self.construct(inst.ty, parts)?
            }
            _ => Held::Tensor(self.dump(id)?),
        };
        self.held.insert(id, held);
        Ok(())
    }

    /// The first colour output, padded as a render target would be, with its channels last.
    fn output(&mut self, last: InstId) -> Result<()> {
        const COLOUR: Type = Type::Vector(Scalar::F32, 4);
        let (member, width) = tensors::colour(self.module, self.function)?;
        let mut colour = self.held(*self.function[last].args.first().ok_or_else(not_flat)?)?;
        if let Some(member) = member {
            colour = self.part(&colour, self.function.result, member)?;
        }
        if width < PADDING.len() {
            let padding = Held::Constant(PADDING[width..].iter().map(|&it| Scalar::F32.encode(it)).collect());
            let ty = |lanes: usize| Type::of(Scalar::F32, lanes as u8);
            colour = self.construct(COLOUR, vec![(colour, ty(width)), (padding, ty(PADDING.len() - width))])?;
        }
        let mut colour = self.tensor(colour, COLOUR)?;
        if let Some(discarded) = self.discarded.take() {
            let zero = self.number(Scalar::F32, 0.0)?;
            colour = self.select(&discarded, zero, colour, COLOUR)?;
        }
        let colour = self.expanded(colour, PADDING.len(), Extent::Pixels);
        let order = Attribute::of_ints("perm", vec![1, 2, 0]);
        self.graph.node_into("Transpose", vec![colour.name], vec![order], vec![COLOR.to_owned()]);
        Ok(())
    }
}
