//! The text of a graph: its inputs, its assignments, and the fragments and registries that they need.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::back::tensors::Names;
use crate::back::{Mark, Printed};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Module, Place, Scalar, Type, Value};
use crate::ops::Op;
use crate::registry::nnef::{COLOR, COORDINATES, KHRONOS_EXTENSIONS, tract_core};
use crate::registry::syntax::{Expr, ExprKind, Parser};
use crate::registry::{Call, Entry, Node, Stack};
use crate::source::Span;

/// A name or a literal.
#[derive(Clone)]
pub(crate) struct Tensor {
    text: String,
    /// Whether it has the picture's shape; any other has one item.
    varies: bool,
}

pub(crate) struct Graph<'a> {
    module: &'a Module,
    stack: Stack,
    size: [u32; 2],
    names: Names,
    inputs: IndexMap<(Value, String), Tensor>,
    /// The results of the conversions and constants that the shader's own instructions do not stand for.
    shared: FxHashMap<String, Tensor>,
    used: IndexSet<String>,
    body: Printed,
    pub ops: usize,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(module: &'a Module, stack: Stack, size: [u32; 2]) -> Result<Self, Diagnostic> {
        if size.contains(&0) {
            return Err(Diagnostic::error(Span::NONE, "a picture needs at least one pixel"));
        }
        let names = Names::without(&[COORDINATES[0], COORDINATES[1], COLOR, "t"]);
        let (inputs, shared, used, body) = Default::default();
        Ok(Graph { module, stack, size, names, inputs, shared, used, body, ops: 0 })
    }

    pub(crate) fn serialize(&self, node: &Node) -> Result<Call, Diagnostic> {
        self.stack.serialize_nnef(node).ok_or_else(|| {
            let types: Vec<String> = node.operands.iter().map(|&ty| self.module.type_name(ty)).collect();
            let (name, result) = (node.op.name(self.module), self.module.type_name(node.result));
            Diagnostic::error(
                Span::NONE,
                format!("NNEF has no op for `{name}` from ({}) to {result}", types.join(", ")),
            )
        })
    }

    pub(crate) fn assign(
        &mut self,
        name: Option<&str>,
        call: Call,
        operands: Vec<Tensor>,
        place: Option<Place>,
    ) -> Tensor {
        let result = Tensor { text: self.names.fresh(name.unwrap_or("t")), varies: operands.iter().any(|t| t.varies) };
        if !self.used.contains(&*call.name) {
            self.used.insert(call.name.to_string());
        }
        let invocation =
            call.invoke(operands.into_iter().map(|tensor| Expr::new(ExprKind::Name(tensor.text))).collect());
        self.body.text += "    ";
        let start = self.body.text.len();
        _ = writeln!(self.body.text, "{} = {invocation};", result.text);
        self.body.marks.extend(place.map(|place| Mark { bytes: start..self.body.text.len() - 1, place }));
        self.ops += 1;
        result
    }

    /// An op that the shader has no instruction for, written once however often it is needed.
    fn apply(&mut self, op: Op, result: Type, operands: &[(Type, &Tensor)]) -> Result<Tensor, Diagnostic> {
        let (types, tensors): (Vec<Type>, Vec<Tensor>) =
            operands.iter().map(|&(ty, tensor)| (ty, tensor.clone())).unzip();
        let key = format!("{op:?} {result:?} {:?}", tensors.iter().map(|tensor| &tensor.text).collect::<Vec<_>>());
        if !self.shared.contains_key(&key) {
            let call = self.serialize(&Node { module: self.module, op, operands: &types, result })?;
            let tensor = self.assign(None, call, tensors, None);
            self.shared.insert(key.clone(), tensor);
        }
        Ok(self.shared[&key].clone())
    }

    fn arithmetic(&mut self, op: Op, a: &Tensor, b: &Tensor) -> Result<Tensor, Diagnostic> {
        self.apply(op, Type::F32, &[(Type::F32, a), (Type::F32, b)])
    }

    pub(crate) fn convert(&mut self, float: Tensor, to: Scalar) -> Result<Tensor, Diagnostic> {
        if to == Scalar::F32 { Ok(float) } else { self.apply(Op::Convert, Type::Scalar(to), &[(Type::F32, &float)]) }
    }

    pub(crate) fn number(&mut self, number: f64) -> Result<Tensor, Diagnostic> {
        self.literal(Scalar::F32, Scalar::F32.encode(number))
    }

    pub(crate) fn literal(&mut self, scalar: Scalar, bits: Bits) -> Result<Tensor, Diagnostic> {
        let (number, written) = (scalar.decode(bits), |text: String| Tensor { text, varies: false });
        match scalar {
            Scalar::Bool => Ok(written((bits != 0).to_string())),
            Scalar::F32 if number.is_finite() => {
                let text = format!("{:?}", number as f32);
                Ok(written(if text.contains('.') { text } else { text.replace('e', ".0e") }))
            }
            // NNEF has no literal for these.
            Scalar::F32 => {
                let (top, zero) =
                    (self.number(if number.is_nan() { 0.0 } else { number.signum() })?, self.number(0.0)?);
                self.arithmetic(Op::Div, &top, &zero)
            }
            _ => self.convert(written(number.to_string()), scalar),
        }
    }

    /// A graph's `y` counts from the bottom, whatever the shader's does.
    pub(crate) fn coordinate(&mut self, axis: usize, counts_from_top: bool) -> Result<Tensor, Diagnostic> {
        let coordinate = Tensor { text: COORDINATES[axis].to_owned(), varies: true };
        if axis == 0 || !counts_from_top {
            return Ok(coordinate);
        }
        let height = self.number(self.size[1].into())?;
        self.arithmetic(Op::Sub, &height, &coordinate)
    }

    pub(crate) fn external(&mut self, root: Value, name: &str, varies: bool) -> Tensor {
        let declare = || Tensor { text: self.names.fresh(name), varies };
        self.inputs.entry((root, name.to_owned())).or_insert_with(declare).clone()
    }

    pub(crate) fn output(&mut self, channels: Vec<Tensor>, discarded: Option<Tensor>) -> Result<(), Diagnostic> {
        let (x, zero, mut names) = (self.coordinate(0, false)?, self.number(0.0)?, Vec::new());
        for mut channel in channels {
            if let Some(discarded) = &discarded {
                let operands = [(Type::BOOL, discarded), (Type::F32, &zero), (Type::F32, &channel)];
                channel = self.apply(Op::Select, Type::F32, &operands)?;
            }
            // `concat` does not broadcast.
            if !channel.varies {
                let blank = self.arithmetic(Op::Mul, &x, &zero)?;
                channel = self.arithmetic(Op::Add, &blank, &channel)?;
            }
            names.push(format!("unsqueeze({}, axes = [2])", channel.text));
        }
        _ = writeln!(self.body.text, "    {COLOR} = concat([{}], axis = 2);", names.join(", "));
        Ok(())
    }

    /// Adds the definitions that an op needs, each after those that it uses.
    fn define<'s>(&'s self, name: &'s str, seen: &mut IndexSet<&'s str>, definitions: &mut Vec<&'s str>) {
        if seen.insert(name)
            && let Some(Entry::Compound(compound)) = self.stack.get(name)
            && let Some(text) = &compound.definition
        {
            let mut parser = Parser::built_in(text);
            while !parser.at_end() {
                let word = parser.take().text;
                if parser.at("(") {
                    self.define(word, seen, definitions);
                }
            }
            definitions.push(text);
        }
    }

    pub(crate) fn finish(self) -> Printed {
        let (mut seen, mut definitions) = (IndexSet::new(), Vec::new());
        self.used.iter().for_each(|name| self.define(name, &mut seen, &mut definitions));
        let mut text = "version 1.0;\n".to_owned();
        if !definitions.is_empty() {
            KHRONOS_EXTENSIONS.iter().for_each(|extension| _ = writeln!(text, "extension {extension};"));
        }
        if seen.iter().any(|name| tract_core().get(name).is_some()) {
            _ = writeln!(text, "extension tract_registry {};", tract_core().id());
        }
        definitions.iter().for_each(|definition| _ = writeln!(text, "\n{definition}"));
        let coordinates = COORDINATES.map(|name| Tensor { text: name.to_owned(), varies: true });
        let inputs: Vec<&Tensor> = coordinates.iter().chain(self.inputs.values()).collect();
        let names: Vec<&str> = inputs.iter().map(|input| input.text.as_str()).collect();
        text += "\n# x and y are the centres of the pixels, from the bottom left corner.\n";
        _ = writeln!(text, "graph shader({}) -> ({COLOR})\n{{", names.join(", "));
        for input in inputs {
            let [width, height] = if input.varies { self.size } else { [1, 1] };
            _ = writeln!(text, "    {} = external<scalar>(shape = [{height}, {width}]);", input.text);
        }
        let moved = |mark: &Mark| Mark { bytes: mark.bytes.start + text.len()..mark.bytes.end + text.len(), ..*mark };
        Printed { marks: self.body.marks.iter().map(moved).collect(), text: text + &self.body.text + "}\n" }
    }
}
