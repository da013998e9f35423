//! Prototypes and definitions of functions.

use std::sync::Arc;

use super::builtin::builtin_since;
use super::operand::{Argument, Operand, Place};
use super::scope::Entity;
use super::statement::Flow;
use super::{Context, FunctionState, Lowered, Reported};
use crate::front::glsl::limits::MAX_OVERLOADS;
use crate::front::glsl::syntax::ast::{self, Block, ExprKind, Name, StmtKind};
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{Build, Function, FunctionId, GlobalKind, Space, Type};
use crate::ops::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub(crate) struct Signature {
    pub id: FunctionId,
    pub name: Name,
    pub params: std::rc::Rc<[(Type, Direction)]>,
    pub result: Type,
    pub is_defined: bool,
    pub first_call: Option<Extent>,
    /// The signatures that its body calls, and where.
    pub calls: Vec<(usize, Extent)>,
}

impl Context<'_> {
    pub(super) fn function_item(&mut self, function: &ast::Function) {
        let signature = self.at(function.name.extent(), |this| this.signature(function));
        match (signature, &function.body) {
            (Ok(signature), Some(body)) => self.define(signature, function, body),
            (Err(Reported), _) if self.scopes.get(function.name.symbol).is_none() => {
                self.scopes.bind(function.name, Entity::Broken)
            }
            _ => {}
        }
    }

    fn parameter_type(&mut self, param: &ast::Param) -> Lowered<(Type, Direction)> {
        use Qualifier::*;
        let allowed = |qualifier| {
            matches!(qualifier, Const | In | Out | InOut | Precision | Precise | Memory | ReadOnly | WriteOnly)
        };
        self.check_qualifiers(&param.qualifiers, "a parameter", allowed, &["format"]);
        let base = self.type_of_spec(&param.ty)?;
        let ty = self.with_sizes(base, &param.sizes)?;
        let direction = match param.is_output() {
            false if self.is_opaque(ty) => return Ok((self.opaque_parameter(ty, param.name), Direction::In)),
            false => Direction::In,
            true if param.qualifiers.has(Out) => Direction::Out,
            true => Direction::InOut,
        };
        Ok((self.check_data(ty, "a parameter")?, direction))
    }

    /// An image parameter gets its format and access from the first uniform of its type.
    fn opaque_parameter(&mut self, ty: Type, name: Option<Name>) -> Type {
        let ty = name.map_or(ty, |name| self.settle_comparison(ty, name));
        self.map_innermost(ty, |this, inner| {
            let mut resources =
                this.module().globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Resource(_)));
            let is_image =
                matches!(inner, Type::Texture(texture) if matches!(texture.kind, crate::ir::TextureKind::Storage(..)));
            let image =
                is_image.then(|| resources.find(|(_, global)| this.conversion_rank(global.ty, inner).is_some()));
            image.flatten().map_or(inner, |(_, global)| global.ty)
        })
    }

    /// The position of the signature that a prototype or definition declares, or repeats.
    fn signature(&mut self, function: &ast::Function) -> Lowered<usize> {
        let allowed = |qualifier| matches!(qualifier, Qualifier::Precision | Qualifier::Precise | Qualifier::Const);
        self.check_qualifiers(&function.qualifiers, "a function's result", allowed, &[]);
        let result = self.type_of_spec(&function.result);
        let params: Vec<_> =
            function.params.iter().map(|param| self.at(param.extent, |this| this.parameter_type(param))).collect();
        let (params, result): (Vec<_>, _) = (params.into_iter().collect::<Lowered<_>>()?, result?);
        if result != Type::Void {
            self.check_data(result, "a function's result")?;
        }
        let (name, text) = (function.name, self.text(function.name));
        if text == "main" && (result != Type::Void || !params.is_empty()) {
            self.fail("`main` takes no parameters and returns `void`");
        }
        // GLSL ES forbids any overload of a built-in, but browsers only refuse one with a built-in's own parameters.
        let is_built_in = builtin_since(text).is_some_and(|since| self.version.has(since));
        if self.version.is_strict_es()
            && self.version.number >= 300
            && is_built_in
            && self.has_builtin_overload(name, &params)
        {
            let error = self.error(format!("`{text}` is a built-in function, which {} cannot redefine", self.version));
            self.report(error.with_note("remove this function, or rename it"));
        }
        let mut overloads = self.overloads(name.symbol).to_vec();
        let takes_same = |other: &Signature| {
            other.params.len() == params.len()
                && other.params.iter().zip(&params).all(|(a, b)| self.conversion_rank(a.0, b.0) == Some(0))
        };
        if let Some(&earlier) = overloads.iter().find(|&&at| takes_same(&self.signatures[at])) {
            return self.check_repetition(earlier, function, &params, result).map(|()| earlier);
        }
        if overloads.len() == MAX_OVERLOADS {
            return Err(self.over_limit(format!("a function can have at most {MAX_OVERLOADS} overloads")));
        }
        let (id, at) = (self.program.module.functions.reserve(), self.signatures.len());
        self.signatures.push(Signature {
            id,
            name,
            params: params.into(),
            result,
            is_defined: false,
            first_call: None,
            calls: Vec::new(),
        });
        overloads.push(at);
        match overloads.len() {
            1 => self.declare(name, Ok(Entity::Functions(overloads.into()))),
            _ => self.scopes.bind(name, Entity::Functions(overloads.into())),
        }
        Ok(at)
    }

    fn has_builtin_overload(&mut self, name: Name, params: &[(Type, Direction)]) -> bool {
        let here = self.here;
        let argument =
            |&(ty, _): &(Type, Direction)| Argument { operand: Operand::Parts(ty, [].into()), ty, extent: here };
        let is_lookup =
            params.first().is_some_and(|&(ty, _)| self.is_combination(ty)) && self.text(name).starts_with("tex");
        is_lookup && params.len() == 2
            || self.builtin_takes_exactly(name, &params.iter().map(argument).collect::<Vec<_>>())
    }

    pub(super) fn overloads(&self, name: crate::front::glsl::syntax::words::Symbol) -> &[usize] {
        match self.scopes.get(name).map(|binding| &binding.entity) {
            Some(Entity::Functions(overloads)) => overloads,
            _ => &[],
        }
    }

    fn check_repetition(
        &mut self,
        earlier: usize,
        function: &ast::Function,
        params: &[(Type, Direction)],
        result: Type,
    ) -> Lowered<()> {
        let earlier = &self.signatures[earlier];
        let problem = if earlier.is_defined && function.body.is_some() {
            "is already defined with these parameters"
        } else if earlier.result != result {
            "is already declared with these parameters and another result"
        } else if earlier.params.iter().zip(params).any(|(a, b)| a.1 != b.1) {
            "is already declared with another `in`, `out` or `inout`"
        } else {
            return Ok(());
        };
        let error = self.error(format!("`{}` {problem}", self.text(function.name)));
        Err(self.report(error.with_label(self.stream.span(earlier.name.extent()), "first declared here")))
    }

    fn define(&mut self, at: usize, function: &ast::Function, block: &Block) {
        let Signature { id, params, result, .. } = self.signatures[at].clone();
        // The entry point, which calls it, takes the name `main`.
        let name = match self.text(function.name) {
            "main" => self.stage_name("main_body"),
            _ => self.symbol(function.name),
        };
        let mut lowered = Function::new(name, result, self.span());
        lowered.comment = self.take_comment(block.extent.first);
        lowered.qualifiers = self.kept_qualifiers(&function.qualifiers, result);
        let outer = std::mem::replace(
            &mut self.body,
            FunctionState { signature: Some(at), ..FunctionState::new(lowered, self.here) },
        );
        self.scoped(block.extent, |this| {
            for (param, &(ty, direction)) in function.params.iter().zip(params.iter()) {
                let operand = this.at(param.extent, |this| this.parameter(param, ty, direction, block));
                operand.iter().for_each(|operand| this.apply_qualifiers(operand, &param.qualifiers));
                param.name.inspect(|name| this.declare(*name, operand.map(Entity::Variable)));
            }
            let flow = this.block(block);
            this.at(Extent::at(block.extent.last), |this| this.end_function(function.name, flow));
        });
        let mut lowered = std::mem::replace(&mut self.body, outer).function;
        if self.errors == 0 {
            super::precision::spread_precise(self.module(), &mut lowered);
        }
        let trailing = self.take_comment_around(self.here);
        lowered.comment = self.join_comments(lowered.comment, trailing);
        self.program.module.functions.set(id, Some(Arc::new(lowered)));
        (self.signatures[at].is_defined, self.signatures[at].name) = (true, function.name);
    }

    fn add_parameter(&mut self, name: &str, ty: Type) -> crate::ir::Value {
        let (body, span) = (self.body.function.body(), self.span());
        let id = self.body.function.add_param(body, ty, span);
        self.christen(id, name);
        id.into()
    }

    fn parameter(&mut self, param: &ast::Param, ty: Type, direction: Direction, body: &Block) -> Lowered<Operand> {
        let name = param.name.map_or("unused", |name| self.text(name));
        if direction != Direction::In {
            let pointer = self.add_parameter(name, Type::pointer(Space::Function, ty));
            if direction == Direction::Out && !param.name.is_some_and(|name| self.is_set_before_use(name, body)) {
                self.remark(|_| format!("`{name}` starts as zero, as an `out` parameter does in browsers"));
                let zero = self.tables().zero(ty);
                self.store(pointer, zero);
            }
            return Ok(Operand::Place(Place::new(pointer, ty)));
        }
        let operand = self.split(name, ty, &|this, ty| this.is_opaque(ty), &mut |this, name, ty| {
            Ok(Operand::Value(this.add_parameter(name, ty)))
        })?;
        match operand {
            Operand::Value(value)
                if !self.is_opaque(ty)
                    && !param.qualifiers.has(Qualifier::Const)
                    && param.name.is_some_and(|name| self.is_written(name)) =>
            {
                self.remark(|_| format!("`{name}` is written to, so it is copied into a variable"));
                self.apply_qualifiers(&operand, &param.qualifiers);
                Ok(Operand::Place(self.local_variable(name, ty, Some(value))))
            }
            _ => Ok(operand),
        }
    }

    /// Whether every path through a function plainly assigns all of a variable before it reads it or returns.
    fn is_set_before_use(&self, name: Name, body: &Block) -> bool {
        self.first_use_is_assignment(name, &body.stmts) == Some(true)
    }

    /// `None` if the statements neither use the variable nor return.
    fn first_use_is_assignment(&self, name: Name, stmts: &[ast::Stmt]) -> Option<bool> {
        let uses = |extent| self.usage.mentions.any_within(name.symbol, extent);
        let is_set_by = |stmt| self.first_use_is_assignment(name, std::slice::from_ref(stmt)) == Some(true);
        let declares = |stmt: &ast::Stmt| matches!(&stmt.kind, StmtKind::Declaration(declaration) if declaration.declarators.iter().any(|other| other.name.symbol == name.symbol));
        let first =
            stmts.iter().find(|stmt| uses(stmt.extent) || declares(stmt) || self.usage.returns_within(stmt.extent))?;
        Some(match &first.kind {
            StmtKind::Expr(expr) => matches!(self.ast[*expr].kind, ExprKind::Assign { op: None, target, value }
                if matches!(self.ast[target].kind, ExprKind::Name(own) if own.symbol == name.symbol) && !uses(self.ast[value].extent)),
            StmtKind::Block(block) => self.is_set_before_use(name, block),
            StmtKind::If { arms, otherwise: Some(otherwise) } => {
                is_set_by(otherwise)
                    && arms.iter().all(|(condition, arm)| !uses(self.ast[*condition].extent) && is_set_by(arm))
            }
            _ => false,
        })
    }

    fn end_function(&mut self, name: Name, flow: Flow) {
        let result = self.body.function.result;
        if result == Type::Void || flow == Flow::Leaves {
            self.close(flow, Op::Return);
            return;
        }
        if !self.usage.returns_within(self.body.extent) && self.ast.skipped.is_empty() {
            self.fail_at(
                name.extent(),
                format!("`{}` must return a `{}`, but has no `return`", self.text(name), self.type_name(result)),
            );
        }
        self.remark(|_| "a call that gets here returns zero".to_owned());
        let zero = self.tables().zero(result);
        self.terminate(Op::Return, &[zero]);
    }

    /// Reports functions that are called but never defined, and recursion.
    pub(super) fn check_definitions(&mut self) {
        for at in 0..self.signatures.len() {
            if let Signature { is_defined: false, first_call: Some(call), name, .. } = self.signatures[at]
                && self.errors == 0
            {
                let error = self.stream.error(call, format!("`{}` is declared, but never defined", self.text(name)));
                self.report(error.with_label(self.stream.span(name.extent()), "declared here"));
            }
        }
        if let Some((callee, call)) = self.recursive_call() {
            let name = self.signatures[callee].name;
            let error = self
                .stream
                .error(call, format!("this call makes `{}` recursive, which no shader can be", self.text(name)));
            self.report(error.with_label(self.stream.span(name.extent()), "defined here"));
        }
    }

    fn recursive_call(&self) -> Option<(usize, Extent)> {
        let (mut visited, mut is_open) = (vec![0; self.signatures.len()], vec![false; self.signatures.len()]);
        for root in 0..self.signatures.len() {
            let mut path = vec![root];
            while let Some(&caller) = path.last() {
                let call = self.signatures[caller].calls.get(visited[caller]).copied();
                (is_open[caller], visited[caller]) = (call.is_some(), visited[caller] + 1);
                match call {
                    Some((callee, _)) if is_open[callee] => return call,
                    Some((callee, _)) => path.push(callee),
                    None => drop(path.pop()),
                }
            }
        }
        None
    }
}
