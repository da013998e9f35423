//! Writes the JSON graph.

use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::ir::{Case, Function, FunctionId, GlobalId, GlobalKind, Id, InstId, Module, StructId, Symbol, Type, Value};
use crate::ops::Op;
use crate::source::{Sources, Span};
use crate::text::graph::{self, Edge, Graph, Node};
use crate::text::{Names, attributes};

/// How far back the start of a line is looked for; a longer line counts its columns in bytes.
const MAX_COLUMN_SCAN: usize = 1024;

pub(crate) fn write(module: &Module, sources: &Sources) -> String {
    let names = Names::new(module);
    let mut writer = Writer { module, names: &names, sources, used_sources: IndexSet::new() };
    let globals = module.globals.iter().map(|(id, _)| writer.global(id)).collect();
    let functions = module.functions.iter().map(|(id, _)| writer.function(id)).collect();
    let used = writer.used_sources.iter().map(|&index| &sources.files()[index]);
    let graph = Graph {
        format: graph::FORMAT.to_owned(),
        version: graph::VERSION,
        functions,
        globals,
        structs: names.structs.iter().map(|&id| writer.structure(id)).collect(),
        fragments: names.fragments.iter().map(|&id| names.fragment_definition(id)).collect(),
        settings: attributes::of_settings(&names),
        comment: writer.text(module.settings.comment),
        sources: used.map(|file| graph::Source { name: file.name.clone(), text: file.text.to_string() }).collect(),
    };
    let mut text = String::new();
    lay_out(&mut text, &serde_json::to_value(graph).unwrap_or_default(), 0);
    text + "\n"
}

/// Gives each node, edge and other record a line of its own.
fn lay_out(text: &mut String, value: &Json, depth: usize) {
    let is_table = |value: &Json| value.as_array().is_some_and(|items| items.iter().any(Json::is_object));
    let (open, close, items): (_, _, Vec<(String, &Json)>) = match value {
        Json::Array(items) if is_table(value) => ('[', ']', items.iter().map(|item| (String::new(), item)).collect()),
        Json::Object(fields) if depth == 0 || fields.values().any(is_table) => {
            ('{', '}', fields.iter().map(|(key, field)| (format!("\"{key}\": "), field)).collect())
        }
        _ => return text.push_str(&value.to_string()),
    };
    text.push(open);
    for (index, (key, item)) in items.into_iter().enumerate() {
        *text += &format!("{}\n{}{key}", if index == 0 { "" } else { "," }, "  ".repeat(depth + 1));
        lay_out(text, item, depth + 1);
    }
    *text += &format!("\n{}{close}", "  ".repeat(depth));
}

struct Writer<'a> {
    module: &'a Module,
    names: &'a Names<'a>,
    sources: &'a Sources,
    used_sources: IndexSet<usize>,
}

fn numbers(ids: impl IntoIterator<Item = InstId>) -> Vec<u32> {
    ids.into_iter().map(|id| id.index() as u32).collect()
}

impl Writer<'_> {
    fn text(&self, symbol: Option<Symbol>) -> Option<String> {
        symbol.map(|symbol| self.module[symbol].to_owned())
    }

    fn ty(&self, ty: Type) -> Option<String> {
        (ty != Type::Void).then(|| self.names.ty(ty))
    }

    fn span(&mut self, span: Span) -> Option<graph::Span> {
        let index = self.sources.index_of(span)?;
        let file = &self.sources.files()[index];
        let bytes = file.bytes(span);
        let line = file.line_of(bytes.start);
        let before = file.text[file.line_starts()[line] as usize..bytes.start].trim_start_matches('\u{feff}');
        let column = 1 + if before.len() > MAX_COLUMN_SCAN { before.len() } else { before.chars().count() };
        let source = self.used_sources.insert_full(index).0;
        Some(graph::Span { source, start: bytes.start, end: bytes.end, line: line + 1, column })
    }

    fn structure(&self, id: StructId) -> graph::Struct {
        let definition = &self.module.types[id];
        let members = definition.members.iter().map(|member| graph::Member {
            name: self.module[member.name].to_owned(),
            r#type: self.names.ty(member.ty),
            attributes: attributes::of_member(self.module, member),
        });
        graph::Struct {
            name: self.names.ty(Type::Struct(id)),
            members: members.collect(),
            attributes: attributes::of_struct(definition),
            comment: self.text(definition.comment),
        }
    }

    fn global(&mut self, id: GlobalId) -> graph::Global {
        let (names, global) = (self.names, &self.module.globals[id]);
        graph::Global {
            name: names.global(id).to_owned(),
            kind: Names::keyword(global).to_owned(),
            r#type: names.ty(global.ty.pointee().unwrap_or(global.ty)),
            attributes: attributes::of_global(names, id),
            value: if let GlobalKind::Constant(id) = global.kind { Some(names.value(Value::Const(id))) } else { None },
            init: global.init.as_ref().map(|init| names.initializer(init)),
            notation: attributes::of_notation(self.module, &global.notation),
            span: self.span(global.span),
            comment: self.text(global.comment),
        }
    }

    fn function(&mut self, id: FunctionId) -> graph::Function {
        let (names, function) = (self.names, &self.module.functions[id]);
        let entry = function.entry.as_ref();
        let inner = function.walk().flat_map(|inst| [inst].into_iter().chain(function.pseudo_insts(inst)));
        let mut nodes: Vec<Node> =
            function.params().iter().copied().chain(inner).map(|id| self.node(function, id)).collect();
        for (node, &io) in nodes.iter_mut().zip(entry.iter().flat_map(|entry| &entry.inputs)) {
            node.attributes.extend(attributes::of_io(io));
        }
        let sizes = entry.iter().flat_map(|entry| &entry.workgroup_size);
        graph::Function {
            name: names.function(id).to_owned(),
            nodes,
            edges: edges(function),
            regions: regions(function),
            result: self.ty(function.result),
            stage: entry.map(|entry| entry.stage),
            workgroup_size: sizes.map(|size| names.initializer(size)).collect(),
            attributes: attributes::of_function(names, id),
            span: self.span(function.span),
            comment: self.text(function.comment),
        }
    }

    fn node(&mut self, function: &Function, id: InstId) -> Node {
        let (names, inst) = (self.names, &function[id]);
        let call = names.call(inst.op);
        let immediates = inst.args.iter().enumerate().filter(|(_, arg)| arg.inst().is_none());
        let mut node = Node {
            id: id.index() as u32,
            op: call.name.into_owned(),
            r#type: self.ty(inst.ty),
            name: self.text(inst.name),
            immediates: immediates.map(|(position, &arg)| (position, names.value(arg))).collect(),
            parameters: call.parameters.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            results: numbers(inst.results().iter().copied()),
            attributes: attributes::with_qualifiers(Default::default(), inst.qualifiers),
            notation: attributes::of_notation(self.module, &inst.notation),
            span: self.span(inst.span),
            ..Node::default()
        };
        match inst.op {
            Op::Call(callee) => node.callee = Some(names.function(callee).to_owned()),
            Op::Comment { text, trailing } => (node.text, node.trailing) = (self.text(Some(text)), trailing),
            _ => {}
        }
        node
    }
}

fn edges(function: &Function) -> Vec<Edge> {
    let operands = function.walk().flat_map(|id| function[id].args.iter().enumerate().map(move |arg| (id, arg)));
    let edge = |(to, (operand, from)): (InstId, (usize, &Value))| {
        Some(Edge { from: from.inst()?.index() as u32, to: to.index() as u32, operand })
    };
    operands.filter_map(edge).collect()
}

fn regions(function: &Function) -> Vec<graph::Region> {
    let inner = function.walk().flat_map(|id| function[id].regions().iter().copied());
    let region = |id| graph::Region {
        nodes: numbers(function.insts(id)),
        owner: function[id].owner().map(|owner| owner.index() as u32),
        params: numbers(function[id].params().iter().copied()),
        cases: function[id]
            .cases
            .iter()
            .map(|case| if let Case::Value(bits) = *case { Some(bits) } else { None })
            .collect(),
    };
    [function.body()].into_iter().chain(inner).map(region).collect()
}
