//! Functions, regions and instructions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Item, Reader, declare, look_up};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Case, EntryPoint, Function, FunctionId, Id, Inst, InstId, Io, MAX_NESTING, Position, Qualifiers, RegionId, Scalar,
    Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::registry::syntax::{Parser, TokenKind};
use crate::registry::{Entry, Result, core, literal};
use crate::source::Span;
use crate::text::attributes;

/// A function being read.
pub(super) struct OpenFunction {
    pub function: Function,
    region: RegionId,
    depth: usize,
    locals: FxHashMap<String, InstId>,
    ids: Vec<(InstId, u32)>,
    /// The last `continue` of each loop, which types the parameters of its continuing region.
    continues: FxHashMap<InstId, InstId>,
}

impl OpenFunction {
    pub(crate) fn new(function: Function) -> OpenFunction {
        let (region, locals, continues) = (function.body(), FxHashMap::default(), FxHashMap::default());
        OpenFunction { function, region, depth: 0, locals, ids: Vec::new(), continues }
    }

    pub(crate) fn emit(&mut self, op: Op, ty: Type, args: &[Value], span: Span) -> InstId {
        self.function.insert(Position::End(self.region), Inst::new(op, ty, args, span))
    }
}

/// `%name` or `%name: type`. Without a type it has `Void`, until one is inferred.
struct Definition<'a> {
    token: &'a str,
    ty: Type,
    qualifiers: Qualifiers,
    io: Option<Io>,
    span: Span,
}

impl Reader {
    pub(super) fn body(&mut self) -> &mut OpenFunction {
        self.body.as_mut().expect("a function is being read")
    }

    pub(crate) fn declare_function(&mut self, token: &str, span: Span, function: Function) -> Result<FunctionId> {
        let id = self.module.functions.add(function);
        declare(&mut self.functions, token, span, id).map(|()| id)
    }

    /// Reads a function up to its `{`, and adds it without a body so that any other can call it.
    pub(super) fn function_head(&mut self, item: &mut Item) -> Result<(FunctionId, OpenFunction)> {
        let parser = &mut item.parser;
        let mut entry = Stage::from_name(parser.peek().text).map(|stage| (parser.take(), EntryPoint::new(stage)).1);
        if let Some(entry) = &mut entry
            && parser.eat("(")
        {
            entry.workgroup_size = parser.list(")", |parser| self.initializer(parser, Type::Void))?;
        }
        parser.expect("fn")?;
        let (span, token) = (parser.span(), parser.expect_kind(TokenKind::Global, "a name such as `@main`")?.text);
        let mut function = Function::new(self.item_name(token, span)?, Type::Void, span);
        (function.entry, function.comment) = (entry, item.comment);
        self.body = Some(OpenFunction::new(function));
        parser.expect("(")?;
        parser.list(")", |parser| self.function_param(parser))?;
        let mut body = self.body.take().expect("it was just set");
        if parser.eat("->") {
            body.function.result = self.ty(parser)?;
        }
        self.attributes(parser, |reader, map| attributes::read_function(reader, &mut body.function, map))?;
        Ok((self.declare_function(token, span, body.function.clone())?, body))
    }

    fn function_param(&mut self, parser: &mut Parser) -> Result<()> {
        let (definition, region) = (self.connected_definition(parser)?, self.body().region);
        if definition.ty == Type::Void {
            return Err(parser.expected("`:` and a type"));
        }
        let io = definition.io;
        match &mut self.body().function.entry {
            Some(entry) => entry.inputs.push(io),
            None if io.is_some() => return Err(Diagnostic::error(definition.span, attributes::NOT_AN_ENTRY_POINT)),
            None => {}
        }
        self.add_param(region, &definition, Type::Void)
    }

    pub(super) fn function_body(&mut self, parser: &mut Parser, (id, body): (FunctionId, OpenFunction)) -> Result<()> {
        let region = body.region;
        self.body = Some(body);
        self.region(parser, region, Op::Return)?;
        let OpenFunction { function, ids, .. } = self.body.take().expect("it was just set");
        self.module.functions.set(id, Some(Arc::new(function)));
        self.ids.push((id, ids));
        Ok(())
    }

    fn definition<'a>(&mut self, parser: &mut Parser<'a>) -> Result<Definition<'a>> {
        let definition = self.connected_definition(parser)?;
        match definition.io {
            Some(_) => Err(Diagnostic::error(definition.span, attributes::NOT_AN_ENTRY_POINT)),
            None => Ok(definition),
        }
    }

    fn connected_definition<'a>(&mut self, parser: &mut Parser<'a>) -> Result<Definition<'a>> {
        let (span, token) = (parser.span(), parser.expect_kind(TokenKind::Local, "a name such as `%x`")?.text);
        let ty = if parser.eat(":") { self.ty(parser)? } else { Type::Void };
        self.attributes(parser, |_, mut map| {
            let qualifiers = attributes::take_qualifiers(&mut map)?;
            Ok(Definition { token, ty, qualifiers, io: attributes::read_io(map)?, span })
        })
    }

    fn bind(&mut self, definition: &Definition, id: InstId) -> Result<()> {
        let (name, number) = self.split_name(definition.token, definition.span)?;
        let body = self.body();
        body.function[id].name = name;
        body.function[id].qualifiers = definition.qualifiers;
        body.ids.extend(number.map(|number| (id, number)));
        // A name may be used again once the region that had it has ended.
        let Some(earlier) = body.locals.insert(definition.token.to_owned(), id) else { return Ok(()) };
        let (function, home) = (&body.function, body.function.region_of(earlier));
        let around = function.ancestors(id).map(|owner| function.region_of(owner));
        match number.is_some() || around.chain([function.region_of(id)]).any(|region| region == home) {
            true => Err(Diagnostic::error(definition.span, format!("`{}` is defined twice", definition.token))),
            false => Ok(()),
        }
    }

    fn add_param(&mut self, region: RegionId, definition: &Definition, inferred: Type) -> Result<()> {
        let ty = if definition.ty == Type::Void { inferred } else { definition.ty };
        let id = self.body().function.add_param(region, ty, definition.span);
        self.bind(definition, id)
    }

    pub(super) fn local_named(&self, token: &str, span: Span) -> Result<InstId> {
        look_up(self.body.as_ref().map_or(&FxHashMap::default(), |body| &body.locals), "value", token, span)
    }

    pub(super) fn value_type(&self, value: Value) -> Type {
        self.body.as_ref().map_or(Type::Void, |body| self.module.type_of(&body.function, value))
    }

    /// `{ instructions }`. A region that does not end in a terminator gets `implied`.
    fn region(&mut self, parser: &mut Parser, region: RegionId, implied: Op) -> Result<()> {
        if self.body().depth > MAX_NESTING {
            return Err(Diagnostic::limit(parser.span(), format!("control flow nests more than {MAX_NESTING} deep")));
        }
        parser.expect("{")?;
        let outer = std::mem::replace(&mut self.body().region, region);
        self.body().depth += 1;
        while !parser.at("}") {
            self.statement(parser)?;
        }
        self.end_region(region, implied, parser.span());
        parser.take();
        self.body().depth -= 1;
        self.body().region = outer;
        Ok(())
    }

    fn end_region(&mut self, region: RegionId, implied: Op, span: Span) {
        let function = &mut self.body().function;
        if !function[region].last().is_some_and(|last| function[last].op.is_terminator()) {
            function.insert(Position::End(region), Inst::new(implied, Type::Void, &[], span));
        }
    }

    fn statement(&mut self, parser: &mut Parser) -> Result<()> {
        let definitions = match parser.peek().kind {
            TokenKind::Local => parser.list("=", |parser| self.definition(parser))?,
            _ => Vec::new(),
        };
        match core().get(parser.peek().text) {
            Some(&Entry::Unit(op @ (Op::If | Op::Loop | Op::Switch))) => self.control(parser, op, &definitions),
            Some(&Entry::Unit(op))
                if definitions.is_empty()
                    && (op.is_terminator() || matches!(op, Op::Discard | Op::TerminateInvocation)) =>
            {
                self.jump(parser, op)
            }
            None if definitions.is_empty() && parser.at("comment") => self.comment(parser),
            _ => self.instruction(parser, &definitions),
        }?;
        if let Some(notation) = self.notation(parser)? {
            let body = self.body();
            if let Some(last) = body.function[body.region].last() {
                body.function[last].notation = Some(notation);
            }
        }
        Ok(())
    }

    fn comment(&mut self, parser: &mut Parser) -> Result<()> {
        let first = parser.span();
        parser.take();
        let op = Op::Comment { trailing: parser.eat("trailing"), text: self.strings(parser)? };
        self.body().emit(op, Type::Void, &[], parser.since(first));
        Ok(())
    }

    fn instruction(&mut self, parser: &mut Parser, definitions: &[Definition]) -> Result<()> {
        let (first, known) = (parser.span(), self.body().function.id_bound());
        let is_invocation = self.at_type(parser)
            || parser.peek().kind == TokenKind::Word && !literal::WORDS.contains(&parser.peek().text);
        let definition = match definitions {
            [] if is_invocation => return self.invocation(parser, Type::Void).map(drop),
            [] => return Err(parser.expected("an instruction or `}`")),
            [only] => only,
            [_, second, ..] => return Err(Diagnostic::error(second.span, "only control flow has several results")),
        };
        let value = match is_invocation {
            true => self.invocation(parser, definition.ty)?,
            false => self.operand(parser, definition.ty.scalar())?,
        };
        let (ty, span) = (self.value_type(value), parser.since(first));
        let declared = definition.ty;
        if ty == Type::Void || ![Type::Void, ty].contains(&declared) {
            let found = if ty == Type::Void { "no value".to_owned() } else { self.module.type_name(ty) };
            return Err(Diagnostic::error(span, format!("this gives {found}, which `{}` cannot be", definition.token)));
        }
        let made = value.inst().filter(|id| id.index() >= known);
        let id = made.unwrap_or_else(|| self.body().emit(Op::Let, ty, &[value], span));
        self.bind(definition, id)
    }

    /// A terminator or `discard`, with its operands on the same line.
    fn jump(&mut self, parser: &mut Parser, op: Op) -> Result<()> {
        let (first, mut args) = (parser.span(), Vec::new());
        parser.take();
        if !parser.peek().starts_line && !parser.at("}") && !super::at_notation(parser) {
            while args.is_empty() || parser.eat(",") {
                args.push(self.operand(parser, None)?);
            }
        }
        let types: Vec<Type> = args.iter().map(|&arg| self.value_type(arg)).collect();
        let body = self.body();
        let id = body.emit(op, Type::Void, &args, parser.since(first));
        match (op, body.function.target(id)) {
            (Op::Continue, Some(owner)) => _ = body.continues.insert(owner, id),
            (Op::BreakIf, Some(owner)) if body.function[owner].op != Op::Loop => {}
            _ => {
                for (position, target) in body.function.flows(id).collect::<Vec<_>>() {
                    if body.function[target].ty == Type::Void {
                        body.function[target].ty = types.get(position).copied().unwrap_or_default();
                    }
                }
            }
        }
        Ok(())
    }

    fn control(&mut self, parser: &mut Parser, op: Op, results: &[Definition]) -> Result<()> {
        let id = self.control_head(parser, op, results)?;
        if op == Op::Switch {
            self.cases(parser, id)?;
        } else {
            let regions = self.body().function[id].regions();
            let (first, second) = (regions[0], regions[1]);
            self.region(parser, first, if op == Op::If { Op::Yield } else { Op::Continue })?;
            if parser.eat(if op == Op::If { "else" } else { "continuing" }) {
                self.continuing_params(parser, id, second)?;
                self.region(parser, second, Op::Yield)?;
            } else {
                self.implied_region(id, second);
            }
        }
        let values = self.body().function[id].results().to_vec();
        results.iter().zip(values).try_for_each(|(definition, value)| self.bind(definition, value))
    }

    fn control_head(&mut self, parser: &mut Parser, op: Op, results: &[Definition]) -> Result<InstId> {
        let (first, mut args, mut params) = (parser.span(), Vec::new(), Vec::new());
        parser.take();
        if op != Op::Loop {
            args.push(self.operand(parser, None)?);
        } else if parser.eat("(") {
            params = parser.list(")", |parser| {
                let definition = self.definition(parser)?;
                parser.expect("=")?;
                args.push(self.operand(parser, definition.ty.scalar())?);
                Ok(definition)
            })?;
        }
        let body = self.body();
        let id = body.emit(op, Type::Void, &args, parser.since(first));
        results.iter().for_each(|result| _ = body.function.add_result(id, result.ty, result.span));
        if op != Op::Switch {
            let [region, _] = [(); 2].map(|()| body.function.add_region(id));
            params.iter().zip(args).try_for_each(|(param, arg)| self.add_param(region, param, self.value_type(arg)))?;
        }
        Ok(id)
    }

    fn continued_types(&mut self, owner: InstId) -> Vec<Type> {
        let body = self.body();
        let values = body.continues.get(&owner).map(|&jump| body.function[jump].args.clone()).unwrap_or_default();
        values.iter().map(|&value| self.value_type(value)).collect()
    }

    fn continuing_params(&mut self, parser: &mut Parser, owner: InstId, region: RegionId) -> Result<()> {
        let mut inferred = self.continued_types(owner).into_iter();
        if parser.eat("(") {
            for definition in parser.list(")", |parser| self.definition(parser))? {
                self.add_param(region, &definition, inferred.next().unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// A missing `else` is empty. A missing `continuing` passes the operands of `continue` on to the next trip.
    fn implied_region(&mut self, owner: InstId, region: RegionId) {
        let types = self.continued_types(owner);
        let function = &mut self.body().function;
        let span = function[owner].span;
        let mut values: Vec<Value> = types.into_iter().map(|ty| function.add_param(region, ty, span).into()).collect();
        if values.is_empty() {
            values.extend(function[function[owner].regions()[0]].params().iter().map(|&param| Value::from(param)));
        }
        function.insert(Position::End(region), Inst::new(Op::Yield, Type::Void, &values, span));
    }

    fn cases(&mut self, parser: &mut Parser, owner: InstId) -> Result<()> {
        let selector = self.body().function[owner].args[0];
        let selector = self.value_type(selector).scalar();
        parser.expect("{")?;
        while !parser.eat("}") {
            if !parser.at("default") && !parser.eat("case") {
                return Err(parser.expected("`case`, `default` or `}`"));
            }
            let mut cases = Vec::new();
            while cases.is_empty() || parser.eat(",") {
                cases.push(if parser.eat("default") { Case::Default } else { case(parser, selector)? });
            }
            let region = self.body().function.add_region(owner);
            self.body().function[region].cases = cases;
            self.region(parser, region, Op::Break)?;
        }
        Ok(())
    }
}

fn case(parser: &mut Parser, selector: Option<Scalar>) -> Result<Case> {
    let expr = parser.operator_expression()?;
    match literal::read(&expr, selector)? {
        Some((scalar, bits)) if Some(scalar) == selector => Ok(Case::Value(bits as u32)),
        _ => Err(Diagnostic::error(expr.span, "a case is an integer of the selector's type")),
    }
}
