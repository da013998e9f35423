//! Writing an op as the registries say, and a fragment as a function of the graph.

use rustc_hash::FxHashMap;

use super::functions::{attribute, literal};
use super::inputs::PICTURE_SHAPE;
use super::values::{Extent, Held, Tensor};
use super::{Dump, Result};
use crate::analysis::hashes::HashRole;
use crate::back::tensors::not_flat;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Builder, FragmentId, Function, InstId, Module, Place, Scalar, Type, Value};
use crate::ops::{self, Effect, Op, Role};
use crate::registry::nnef::COORDINATES;
use crate::registry::onnx::proto::Attribute;
use crate::registry::onnx::{function, onnx};
use crate::registry::{Call, Node};
use crate::source::Span;

/// The body of each fragment, for each list of operand types that it is used with.
pub(super) type Bodies = FxHashMap<(FragmentId, Vec<Type>), Function>;

/// Makes the bodies of the fragments that a function uses, and of those that they use.
pub(super) fn fragment_bodies(module: &mut Module, user: &Function, bodies: &mut Bodies) {
    for inst in user.walk().map(|id| &user[id]) {
        let Op::Fragment(id) = inst.op else { continue };
        let key = (id, inst.args.iter().map(|&arg| module.type_of(user, arg)).collect::<Vec<_>>());
        if bodies.contains_key(&key) {
            continue;
        }
        let mut body = Function::new(user.name, inst.ty, Span::NONE);
        let params: Vec<Value> = key.1.iter().map(|&ty| body.add_param(body.body(), ty, Span::NONE).into()).collect();
        let mut builder = Builder::new(module, body);
        let result = ops::fragment::expand(&mut builder, id, &params);
        builder.emit(Op::Return, Type::Void, result.as_slice());
        let body = builder.function;
        fragment_bodies(module, &body, bodies);
        bodies.insert(key, body);
    }
}

fn bad_argument(call: &Call, key: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("ONNX cannot hold what a dumper gave `{}` for `{key}`", call.name))
}

pub(super) fn attributes(call: &Call) -> Result<Vec<Attribute>> {
    call.parameters.iter().map(|(key, value)| attribute(key, value).ok_or_else(|| bad_argument(call, key))).collect()
}

impl Dump<'_, '_> {
    pub(super) fn serialize(&self, op: Op, operands: &[Type], result: Type) -> Result<Call> {
        let module = self.module;
        self.shared.registries.serialize_onnx(&Node { module, op, operands, result }).ok_or_else(|| {
            let types: Vec<String> = operands.iter().map(|&ty| module.type_name(ty)).collect();
            let (name, result) = (op.name(module), module.type_name(result));
            Diagnostic::error(
                Span::NONE,
                format!("ONNX has no op for `{name}` from ({}) to {result}", types.join(", ")),
            )
        })
    }

    pub(super) fn dump(&mut self, id: InstId) -> Result<Tensor> {
        let inst = &self.function[id];
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.type_of(arg)).collect();
        if let Some(roles) = ops::texture_roles(inst.op, &types) {
            return self.read_texture(id, &roles, &types);
        }
        super::values::data_type_of(inst.ty.scalar().ok_or_else(not_flat)?)?;
        let mut operands = Vec::new();
        for (&arg, &ty) in inst.args.iter().zip(&types) {
            operands.push((self.operand(arg)?, ty));
        }
        let place = self.entry.map(|function| Place { function, inst: id });
        let feeds_hash = place.is_some_and(|place| self.shared.hashes.role(place) >= HashRole::Feeds);
        if feeds_hash && !inst.op.def().portable {
            // The registry has wider forms of the functions that hashes are made of.
            operands.iter_mut().for_each(|(_, ty)| *ty = ty.with_scalar(Scalar::F64));
        }
        self.apply(inst.op, inst.ty, operands)
    }

    pub(super) fn apply(&mut self, op: Op, result: Type, operands: Vec<(Tensor, Type)>) -> Result<Tensor> {
        let types: Vec<Type> = operands.iter().map(|&(_, ty)| ty).collect();
        let broadcasts = op.is_lanewise(self.module) || op == Op::Bitcast;
        let mut tensors = Vec::new();
        for (tensor, ty) in operands {
            tensors.push(match op.def().effect {
                Effect::Derivative => self.expanded(tensor.clone(), tensor.lanes, Extent::Pixels),
                _ if broadcasts => tensor,
                _ => self.expanded(tensor, self.module.types.lanes(ty), Extent::Uniform),
            });
        }
        let mut call = match (self.serialize(op, &types, result), op) {
            (Err(_), Op::Fragment(id)) => return self.call_fragment(id, types, tensors),
            (call, _) => call?,
        };
        let extent = tensors.iter().map(|tensor| tensor.extent).fold(Extent::Number, Extent::max);
        let widest = tensors.iter().map(|tensor| tensor.lanes).fold(1, usize::max);
        let lanes = if broadcasts { widest } else { self.module.types.lanes(result) };
        let mut inputs: Vec<String> = tensors.into_iter().map(|tensor| tensor.name).collect();
        if call.swapped {
            inputs.reverse();
        }
        if let Some(function) = function(&call.name) {
            for param in function.definition.param_names().skip(inputs.len()) {
                inputs.push(self.further_input(&call, param)?);
            }
            call.parameters.clear();
        }
        let name = match &*call.name {
            "Identity" => inputs.swap_remove(0),
            op_type => self.graph.node(op_type, inputs, attributes(&call)?),
        };
        Ok(Tensor { name, lanes, extent })
    }

    /// What a function takes beyond the op's operands: a coordinate, or a named argument of the call.
    fn further_input(&mut self, call: &Call, param: &str) -> Result<String> {
        if let Some(axis) = COORDINATES.iter().position(|&name| name == param) {
            return Ok(self.coordinate(axis).name);
        }
        let given = call.parameters.iter().find(|(key, _)| *key == param).and_then(|(_, value)| literal(value));
        Ok(self.graph.constant(given.ok_or_else(|| bad_argument(call, param))?))
    }

    fn read_texture(&mut self, id: InstId, roles: &[Role], types: &[Type]) -> Result<Tensor> {
        let inst = &self.function[id];
        let call = self.serialize(inst.op, types, inst.ty)?;
        let operand = |role: Role| roles.iter().position(|&known| known == role).map(|at| inst.args[at]);
        let handle = operand(Role::Texture).ok_or_else(not_flat)?;
        let (Held::Input(input), Type::Texture(texture)) = (self.held(handle)?, self.type_of(handle)) else {
            return Err(not_flat());
        };
        let (mut inputs, mut extent) = (Vec::new(), Extent::Uniform);
        for param in function(&call.name).ok_or_else(not_flat)?.definition.param_names() {
            let role = match param {
                "coordinate" => Role::Coordinate,
                "layer" => Role::Layer,
                "level" => Role::Level,
                "offset" => Role::Offset,
                "component" => Role::Component,
                _ => {
                    inputs.push(match param {
                        "texels" => self.of_texture("texels_of", &input, texture)?,
                        "size" => self.of_texture("size_of", &input, texture)?,
                        "linear" | "repeat" => self.number(Scalar::Bool, 1.0)?.name,
                        _ => self.further_input(&call, param)?,
                    });
                    continue;
                }
            };
            let tensor = match operand(role) {
                Some(value) => {
                    let tensor = self.operand(value)?;
                    self.expanded(tensor, self.module.types.lanes(self.type_of(value)), Extent::Uniform)
                }
                None => self.number(Scalar::I32, 0.0)?,
            };
            extent = extent.max(tensor.extent);
            inputs.push(tensor.name);
        }
        let name = self.graph.node(&call.name, inputs, Vec::new());
        Ok(Tensor { name, lanes: self.module.types.lanes(inst.ty), extent })
    }

    fn call_fragment(&mut self, id: FragmentId, types: Vec<Type>, operands: Vec<Tensor>) -> Result<Tensor> {
        let (module, shared) = (self.module, self.shared);
        let (fragment, body) = (&module.fragments[id], shared.bodies.get(&(id, types)).ok_or_else(not_flat)?);
        let params: Vec<String> = fragment.params.iter().map(|param| param.name.to_string()).collect();
        let mut result =
            operands.first().cloned().unwrap_or(Tensor { name: String::new(), lanes: 1, extent: Extent::Number });
        let mut made = self.graph.function(params.clone(), |graph, inputs| {
            let mut dump = Dump::new(shared, body, graph);
            for ((&param, name), operand) in body.params().iter().zip(params).zip(&operands) {
                dump.held.insert(param, Held::Tensor(Tensor { name, ..*operand }));
            }
            let last = dump.region(body.body())?;
            result = dump.operand(*body[last].args.first().ok_or_else(not_flat)?)?;
            inputs.extend(dump.needs_picture_shape.then(|| PICTURE_SHAPE.to_owned()));
            Ok::<_, Diagnostic>(result.name.clone())
        })?;
        let mut inputs: Vec<String> = operands.into_iter().map(|operand| operand.name).collect();
        if made.inputs.len() > inputs.len() {
            inputs.push(self.picture_shape());
        }
        // Other types or shapes of operands may have given the fragment another body.
        for variant in 0.. {
            made.name = if variant == 0 { fragment.name.to_string() } else { format!("{}_{variant}", fragment.name) };
            let is_free = || onnx().get(&made.name).is_none() && !made.name.starts_with(char::is_uppercase);
            match self.graph.functions.get(&made.name) {
                Some(other) if *other == made => break,
                None if variant > 0 || is_free() => break,
                _ => {}
            }
        }
        let op_type = made.name.clone();
        self.graph.functions.insert(op_type.clone(), made);
        Ok(Tensor { name: self.graph.node(&op_type, inputs, Vec::new()), ..result })
    }
}
