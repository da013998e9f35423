//! Reads the JSON graph.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::ir::{
    self, Case, EntryPoint, Function, FunctionId, Global, Initializer, Inst, InstId, Module, Position, StructType,
    Symbol, Type, Value,
};
use crate::ops::Op;
use crate::registry::FragmentDefinition;
use crate::registry::syntax::{Name, Parser};
use crate::source::{SourceFile, Span};
use crate::text::graph::{self, Graph, Node};
use crate::text::{self, attributes};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(crate) fn read(reader: &mut super::Reader, input: &Input) -> Option<Module> {
    // A graph is many times the size of its shader, so only the limit on any input applies.
    let file = reader.sources.add(&input.name, &String::from_utf8_lossy(&input.bytes));
    let loaded = parse(&file).and_then(|graph| {
        let sources = graph.sources.iter().map(|source| reader.sources.add(&source.name, &source.text)).collect();
        Loader { file, path: Vec::new(), text: text::Reader::new(reader.registries), sources }.module(graph)
    });
    loaded.map_or_else(|error| reader.fail(error), Some)
}

fn parse(file: &SourceFile) -> Result<Graph> {
    #[derive(Deserialize)]
    struct Head {
        format: Option<String>,
        version: Option<serde_json::Value>,
    }
    let text = file.text.trim_start_matches('\u{feff}');
    let located = |error: serde_json::Error| {
        let line = file.line_starts().get(error.line().saturating_sub(1)).map_or(0, |&start| start as usize);
        let at = line.max(file.text.len() - text.len()) + error.column().saturating_sub(1);
        let message = error.to_string();
        Diagnostic::error(file.span(at..at), message.rsplit_once(" at line ").map_or(&*message, |cut| cut.0).to_owned())
    };
    let head: Head = serde_json::from_str(text).map_err(located)?;
    let problem = match (head.format.as_deref(), head.version) {
        (Some(graph::FORMAT), Some(version)) if (1..=graph::VERSION).any(|known| version == known) => {
            return serde_json::from_str(text).map_err(located);
        }
        (Some(graph::FORMAT), Some(version)) => {
            format!("this is version {version} of the JSON graph; versions up to {} can be read", graph::VERSION)
        }
        _ => format!(
            "this JSON is neither a Shadertoy export nor a graph, which has \"format\": \"{}\" and a \"version\"",
            graph::FORMAT
        ),
    };
    Err(Diagnostic::error(file.span(0..0), problem))
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::NONE, message.into())
}

/// Reads a whole string of IR text.
fn snippet<T>(text: &str, read: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
    let mut parser = Parser::built_in(text);
    let found =
        read(&mut parser).and_then(|found| if parser.at_end() { Ok(found) } else { Err(parser.expected("no more")) });
    found.map_err(|error| error.with_note(format!("in \"{text:.80}\"")))
}

/// The start of the item that keys and indices lead to, in a text that is known to be JSON.
fn locate(file: &SourceFile, path: &[(&str, usize)]) -> Span {
    fn skip_value(parser: &mut Parser) {
        let mut depth = 0;
        while !parser.at_end() && (depth > 0 || !matches!(parser.peek().text, "," | "]" | "}")) {
            let text = parser.take().text;
            depth += i32::from(matches!(text, "[" | "{")) - i32::from(matches!(text, "]" | "}"));
        }
    }
    let mut parser = Parser::new(file);
    let skip_while = |parser: &mut Parser, is_early: &mut dyn FnMut(&Parser) -> bool| {
        parser.take();
        while !parser.at_end() && is_early(parser) {
            skip_value(parser);
            parser.take();
        }
    };
    for (key, index) in path {
        skip_while(&mut parser, &mut |parser| parser.peek().text.trim_matches('"') != *key);
        (0..2).for_each(|_| _ = parser.take());
        let mut earlier = 0..*index;
        skip_while(&mut parser, &mut |_| earlier.next().is_some());
    }
    parser.span()
}

struct Loader {
    file: SourceFile,
    /// The way from the top of the file to what is being read.
    path: Vec<(&'static str, usize)>,
    text: text::Reader,
    sources: Vec<SourceFile>,
}

/// A function being read.
struct FunctionLoader<'a> {
    function: Function,
    /// The nodes that no region has listed yet.
    unplaced: FxHashMap<u32, (usize, &'a Node)>,
    placed: FxHashMap<u32, InstId>,
    operands: BTreeMap<(InstId, usize), Value>,
}

impl FunctionLoader<'_> {
    fn id(&self, number: u32) -> Result<InstId> {
        self.placed.get(&number).copied().ok_or_else(|| invalid(format!("no region holds node {number}")))
    }

    fn set_operand(&mut self, id: InstId, position: usize, value: Value) -> Result<()> {
        self.operands.insert((id, position), value).map_or(Ok(()), |_| Err(invalid("an operand is given twice")))
    }
}

impl Loader {
    fn module(mut self, graph: Graph) -> Result<Module> {
        attributes::read_settings(&mut self.text.module, graph.settings).map_err(invalid)?;
        self.text.module.settings.comment = self.symbol(&graph.comment);
        let fragments =
            self.each("fragments", &graph.fragments, |_, text, _| snippet(text, FragmentDefinition::parse))?;
        self.text.define_fragments(fragments)?;
        self.each("globals", &graph.globals, |this, item, _| this.text.reserve_global(&item.name, Span::NONE))?;
        self.each("structs", &graph.structs, |this, item, _| this.structure(item))?;
        self.each("globals", &graph.globals, |this, item, _| this.global(item))?;
        self.each("globals", &graph.globals, |this, item, _| this.initial_value(item))?;
        let heads = self.each("functions", &graph.functions, |this, item, _| this.head(item))?;
        let ids =
            self.each("functions", &graph.functions, |this, item, at| Ok((heads[at], this.body(item, heads[at])?)))?;
        text::keep_ids(&mut self.text.module, &ids);
        ir::verify(&self.text.module).map(|()| self.text.module)
    }

    /// Reads each item of the array under a key of the object that is being read.
    fn each<I, T>(
        &mut self,
        key: &'static str,
        items: &[I],
        mut read: impl FnMut(&mut Self, &I, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let item = |(at, item)| self.within(key, at, |this| read(this, item, at));
        items.iter().enumerate().map(item).collect()
    }

    /// Puts an error that has no place yet at one item of an array.
    fn within<T>(&mut self, key: &'static str, index: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.path.push((key, index));
        let result = read(self).map_err(|error| match error.span {
            Span::NONE => Diagnostic { span: locate(&self.file, &self.path), ..error },
            _ => error,
        });
        self.path.pop();
        result
    }

    fn symbol(&mut self, text: &Option<String>) -> Option<Symbol> {
        text.as_ref().map(|text| self.text.module.symbol(text))
    }

    fn ty(&mut self, text: Option<&String>) -> Result<Type> {
        text.map_or(Ok(Type::Void), |text| snippet(text, |parser| self.text.ty(parser)))
    }

    fn initializer(&mut self, text: &str) -> Result<Initializer> {
        snippet(text, |parser| self.text.initializer(parser, Type::Void))
    }

    fn span(&self, span: &Option<graph::Span>) -> Result<Span> {
        let Some(graph::Span { source, start, end, .. }) = *span else { return Ok(Span::NONE) };
        let file = self.sources.get(source).filter(|file| file.text.get(start..end).is_some());
        file.map(|file| file.span(start..end)).ok_or_else(|| invalid("a span lies outside its source"))
    }

    fn structure(&mut self, item: &graph::Struct) -> Result<()> {
        let members = item.members.iter().map(|member| {
            let ty = snippet(&member.r#type, |parser| self.text.stored_type(parser))?;
            attributes::read_member(&mut self.text.module, &member.name, ty, member.attributes.clone()).map_err(invalid)
        });
        let definition = StructType {
            members: members.collect::<Result<_>>()?,
            name: self.text.item_name(&item.name, Span::NONE)?,
            size: attributes::read_struct_size(item.attributes.clone()).map_err(invalid)?,
            comment: self.symbol(&item.comment),
        };
        self.text.declare_struct(&item.name, Span::NONE, definition)
    }

    fn global(&mut self, item: &graph::Global) -> Result<()> {
        let (id, ty) = (self.text.global_named(&item.name, Span::NONE)?, self.ty(Some(&item.r#type))?);
        let mut map = item.attributes.clone();
        let qualifiers = attributes::take_qualifiers(&mut map).map_err(invalid)?;
        let (ty, kind) = match &item.value {
            Some(value) => snippet(value, |parser| self.text.constant_kind(parser, Some(ty)))?,
            None => self.text.global_kind(&item.kind, ty, map).map_err(invalid)?,
        };
        let global = Global::new(self.text.module.globals[id].name, ty, kind, self.span(&item.span)?);
        self.text.module.globals[id] = Global { qualifiers, comment: self.symbol(&item.comment), ..global };
        Ok(())
    }

    fn initial_value(&mut self, item: &graph::Global) -> Result<()> {
        let id = self.text.global_named(&item.name, Span::NONE)?;
        self.text.module.globals[id].init = item.init.as_ref().map(|text| self.initializer(text)).transpose()?;
        let notation = attributes::read_notation(&mut self.text.module, item.notation.clone()).map_err(invalid)?;
        self.text.module.globals[id].notation = notation;
        Ok(())
    }

    fn head(&mut self, item: &graph::Function) -> Result<FunctionId> {
        let name = self.text.item_name(&item.name, Span::NONE)?;
        let mut function = Function::new(name, self.ty(item.result.as_ref())?, self.span(&item.span)?);
        let workgroup_size = item.workgroup_size.iter().map(|size| self.initializer(size)).collect::<Result<_>>()?;
        function.entry = item.stage.map(|stage| EntryPoint { workgroup_size, ..EntryPoint::new(stage) });
        function.comment = self.symbol(&item.comment);
        attributes::read_function(&mut self.text, &mut function, item.attributes.clone()).map_err(invalid)?;
        self.text.declare_function(&item.name, Span::NONE, function)
    }

    /// Fills a function, and gives the number that the graph has for each of its instructions.
    fn body(&mut self, item: &graph::Function, id: FunctionId) -> Result<Vec<(InstId, u32)>> {
        let (function, (placed, operands)) = (self.text.module.functions[id].clone(), Default::default());
        let unplaced = item.nodes.iter().enumerate().map(|(at, node)| (node.id, (at, node))).collect();
        let mut body = FunctionLoader { function, unplaced, placed, operands };
        self.each("regions", &item.regions, |this, region, _| this.region(&mut body, region))?;
        if body.placed.len() != item.nodes.len() {
            return Err(invalid("a node is in no region, or two have the same id"));
        }
        self.each("edges", &item.edges, |_, edge, _| {
            body.set_operand(body.id(edge.to)?, edge.operand, body.id(edge.from)?.into())
        })?;
        for ((inst, position), value) in body.operands {
            if position != body.function[inst].args.len() || matches!(body.function[inst].op, Op::Param | Op::Result) {
                return Err(invalid(format!("a node has operand {position}, but not all those before it")));
            }
            body.function[inst].args.push(value);
        }
        self.text.module.functions.set(id, Some(Arc::new(body.function)));
        Ok(body.placed.into_iter().map(|(number, inst)| (inst, number)).collect())
    }

    fn region(&mut self, body: &mut FunctionLoader, item: &graph::Region) -> Result<()> {
        let region = match item.owner.map(|owner| body.id(owner)).transpose()? {
            Some(owner) if body.function[owner].op.def().effect != crate::ops::Effect::Control => {
                return Err(invalid("only `if`, `switch` and `loop` own regions"));
            }
            Some(owner) => body.function.add_region(owner),
            None => body.function.body(),
        };
        body.function[region].cases = item.cases.iter().map(|case| case.map_or(Case::Default, Case::Value)).collect();
        for &number in &item.params {
            let (_, node) =
                self.place(body, number, |function, inst| function.add_param(region, inst.ty, inst.span))?;
            if let Some(entry) = body.function.entry.as_mut().filter(|_| item.owner.is_none()) {
                let mut map = node.attributes.clone();
                attributes::take_qualifiers(&mut map).map_err(invalid)?;
                entry.inputs.push(attributes::read_io(map).map_err(invalid)?);
            }
        }
        for &number in &item.nodes {
            let (id, node) = self.place(body, number, |function, inst| function.insert(Position::End(region), inst))?;
            for &result in &node.results {
                self.place(body, result, |function, inst| function.add_result(id, inst.ty, inst.span))?;
            }
        }
        Ok(())
    }

    fn place<'a>(
        &mut self,
        body: &mut FunctionLoader<'a>,
        number: u32,
        add: impl FnOnce(&mut Function, Inst) -> InstId,
    ) -> Result<(InstId, &'a Node)> {
        let node = body.unplaced.remove(&number);
        let (at, node) = node.ok_or_else(|| invalid(format!("node {number} does not exist, or is listed twice")))?;
        // The node stands beside the region that lists it, not within it.
        let region = self.path.pop();
        let id = self.within("nodes", at, |this| {
            let inst = Inst::new(this.op(node)?, this.ty(node.r#type.as_ref())?, &[], this.span(&node.span)?);
            let id = add(&mut body.function, inst);
            body.function[id].name = this.symbol(&node.name);
            body.function[id].qualifiers =
                attributes::take_qualifiers(&mut node.attributes.clone()).map_err(invalid)?;
            body.function[id].notation =
                attributes::read_notation(&mut this.text.module, node.notation.clone()).map_err(invalid)?;
            body.placed.insert(number, id);
            for (&position, text) in &node.immediates {
                let Some(value) = this.initializer(text)?.as_plain() else {
                    return Err(invalid("an immediate is a literal or a global"));
                };
                body.set_operand(id, position, value)?;
            }
            Ok(id)
        });
        self.path.extend(region);
        Ok((id?, node))
    }

    fn op(&mut self, node: &Node) -> Result<Op> {
        let name = |text: &str| Name { text: text.to_owned(), span: Span::NONE };
        match (&*node.op, &node.callee, &node.text) {
            ("param", ..) => Ok(Op::Param),
            ("result", ..) => Ok(Op::Result),
            ("call", Some(callee), _) => snippet(callee, |parser| self.text.callee(parser)),
            ("comment", _, Some(text)) => {
                Ok(Op::Comment { text: self.text.module.symbol(text), trailing: node.trailing })
            }
            (op, ..) => {
                let named = node
                    .parameters
                    .iter()
                    .map(|(key, text)| Ok((name(key), snippet(text, |parser| parser.expression())?)));
                let resolved = self.text.op_named(&name(op), &named.collect::<Result<Vec<_>>>()?)?;
                if resolved.swapped { Err(invalid(format!("`{op}` is not an op's own name"))) } else { Ok(resolved.op) }
            }
        }
    }
}
