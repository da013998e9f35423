//! Functions, regions and instructions.

use super::{LineKind, MarkKind, Output};
use crate::ir::{Case, Function, FunctionId, InstId, Io, RegionId, Scalar, Type, Value};
use crate::ops::Op;
use crate::registry::literal;
use crate::text::attributes;

impl Output<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let (names, function) = (self.names, &self.module.functions[id]);
        let entry = function.entry.as_ref();
        self.comment("comment", function.comment);
        self.line(LineKind::Declaration, None);
        if let Some(entry) = entry {
            self.put(entry.stage.name());
            if !entry.workgroup_size.is_empty() {
                self.put("(").list(&entry.workgroup_size, |out, size| _ = out.put(names.initializer(size))).put(")");
            }
            self.put(" ");
        }
        self.put("fn ").put(names.function(id)).put("(");
        self.list(function.params().iter().enumerate(), |out, (index, &param)| {
            let io = entry.and_then(|entry| *entry.inputs.get(index)?);
            out.connected_definition(function, param, io);
        });
        self.put(")");
        if function.result != Type::Void {
            self.put(" -> ").put(names.ty(function.result));
        }
        self.attributes(&attributes::of_function(names, id)).region(function, function.body());
        self.line(LineKind::Close, None).put("}");
    }

    fn definition(&mut self, function: &Function, id: InstId) -> &mut Self {
        self.connected_definition(function, id, None)
    }

    fn connected_definition(&mut self, function: &Function, id: InstId, io: Option<Io>) -> &mut Self {
        let names = self.names;
        self.mark(&names.local(function, id), MarkKind::Defines(id.into())).put(": ").put(names.ty(function[id].ty));
        self.attributes(&attributes::with_qualifiers(attributes::of_io(io), function[id].qualifiers))
    }

    fn operand(&mut self, function: &Function, value: Value) {
        let text = value.inst().map_or_else(|| self.names.value(value), |id| self.names.local(function, id));
        self.mark(&text, MarkKind::Uses(value));
    }

    fn operands<'v>(&mut self, function: &Function, values: impl IntoIterator<Item = &'v Value>) -> &mut Self {
        self.list(values, |out, &value| out.operand(function, value))
    }

    fn region(&mut self, function: &Function, region: RegionId) {
        self.put(" {").depth += 1;
        shown(function, region).for_each(|id| self.inst(function, id));
        self.depth -= 1;
    }

    fn inst(&mut self, function: &Function, id: InstId) {
        let (names, inst) = (self.names, &function[id]);
        self.line(LineKind::Instruction, Some(id));
        let defined = if inst.ty == Type::Void { inst.results() } else { std::slice::from_ref(&id) };
        if !defined.is_empty() {
            self.list(defined, |out, &value| _ = out.definition(function, value)).put(" = ");
        }
        let call = names.call(inst.op);
        self.mark(&call.name, MarkKind::Op(inst.op));
        match inst.op {
            Op::Comment { text, trailing } => self.put(if trailing { " trailing" } else { "" }).strings(text),
            Op::If | Op::Loop | Op::Switch => self.control(function, id),
            op if op.is_terminator() || matches!(op, Op::Discard | Op::TerminateInvocation) => {
                self.put(if inst.args.is_empty() { "" } else { " " }).operands(function, &inst.args);
            }
            op => {
                if let Op::Call(callee) = op {
                    self.put(" ").mark(names.function(callee), MarkKind::Callee(callee));
                }
                self.put("(").operands(function, &inst.args);
                call.parameters.iter().for_each(|(key, value)| _ = self.put(format_args!(", {key} = {value}")));
                self.put(")");
            }
        }
        self.notation(&inst.notation);
    }

    fn control(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        if inst.op != Op::Loop {
            self.put(" ").operands(function, &inst.args);
        }
        if inst.op == Op::Switch {
            self.cases(function, id);
        } else {
            for (position, &region) in (0..).zip(inst.regions()) {
                let params = function[region].params();
                if position > 0 && params.is_empty() && shown(function, region).next().is_none() {
                    continue;
                }
                if position > 0 {
                    let word = if inst.op == Op::If { "} else" } else { "} continuing" };
                    self.line(LineKind::Region(position), Some(id)).put(word);
                }
                self.params(function, params, if position == 0 { &inst.args } else { &[] }).region(function, region);
            }
        }
        self.line(LineKind::Close, Some(id)).put("}");
    }

    fn params(&mut self, function: &Function, params: &[InstId], initial: &[Value]) -> &mut Self {
        if params.is_empty() {
            return self;
        }
        self.put(" (").list(params.iter().enumerate(), |out, (index, &param)| {
            out.definition(function, param);
            initial.get(index).into_iter().for_each(|&value| out.put(" = ").operand(function, value));
        });
        self.put(")")
    }

    fn cases(&mut self, function: &Function, id: InstId) {
        let selector = function[id].args.first().and_then(|&value| self.module.type_of(function, value).scalar());
        self.put(" {").depth += 1;
        for (position, &region) in (0..).zip(function[id].regions()) {
            let cases = &function[region].cases;
            self.line(LineKind::Region(position), Some(id)).put(if *cases == [Case::Default] { "" } else { "case " });
            self.list(cases, |out, case| match *case {
                Case::Value(bits) => _ = out.put(literal::write(selector.unwrap_or(Scalar::I32), bits.into())),
                Case::Default => _ = out.put("default"),
            });
            self.region(function, region);
            self.line(LineKind::Close, Some(id)).put("}");
        }
        self.depth -= 1;
    }
}

/// A region's instructions, but for a `yield` without values.
fn shown(function: &Function, region: RegionId) -> impl Iterator<Item = InstId> {
    function.insts(region).filter(|&id| function[id].op != Op::Yield || !function[id].args.is_empty())
}
