//! Fragments as they are written: `fragment name(a, b: vec3f) = expression`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::stack::{Named, Resolved, resolve};
use super::syntax::{Expr, ExprKind, MAX_NESTING, Name, Parser};
use super::{Registry, Result, literal};
use crate::diagnostic::Diagnostic;
use crate::ir::{Fragment, FragmentOperand, FragmentParam, FragmentStep, Interners, Type};
use crate::ops::{Effect, Op};

/// The most ops in a fragment, with those of the fragments that it uses.
pub(crate) const MAX_FRAGMENT_STEPS: usize = 1024;

/// An op defined by an expression over other ops.
#[derive(Clone, Debug)]
pub(crate) struct FragmentDefinition {
    pub name: Name,
    pub(super) params: Vec<FragmentParam>,
    glsl: Option<Arc<str>>,
    /// The `name = expression` lines of a body in braces.
    pub bindings: Vec<(Name, Expr)>,
    pub result: Expr,
}

/// What a fragment and those that it uses have taken so far.
#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
    depth: usize,
}

impl FragmentDefinition {
    /// Reads one definition, from the word `fragment` on.
    pub(crate) fn parse(parser: &mut Parser) -> Result<FragmentDefinition> {
        parser.expect("fragment")?;
        let name = parser.name()?;
        parser.expect("(")?;
        let params = parser.list(")", |parser| {
            let name = parser.name()?.text.into();
            Ok(FragmentParam { name, ty: parser.eat(":").then(|| number_type(&parser.name()?)).transpose()? })
        })?;
        let mut glsl = None;
        if parser.eat("[") {
            parser.expect("glsl")?;
            parser.expect("=")?;
            glsl = Some(glsl_name(parser)?);
            parser.expect("]")?;
        }
        let mut bindings = Vec::new();
        let has_braces = parser.eat("{");
        while has_braces && let Some(name) = parser.key()? {
            bindings.push((name, parser.operator_expression()?));
            parser.eat(";");
        }
        parser.expect(if has_braces { "return" } else { "=" })?;
        let result = parser.operator_expression()?;
        parser.eat(";");
        if has_braces {
            parser.expect("}")?;
        }
        Ok(FragmentDefinition { name, params, glsl, bindings, result })
    }

    /// Reads a definition that nothing may follow.
    pub(crate) fn parse_alone(parser: &mut Parser) -> Result<FragmentDefinition> {
        let definition = Self::parse(parser)?;
        if parser.at_end() { Ok(definition) } else { Err(parser.expected("the end of the fragment")) }
    }

    pub(crate) fn param_names(&self) -> impl Iterator<Item = &str> {
        self.params.iter().map(|param| &*param.name)
    }

    /// Its body on one line.
    pub(super) fn body_text(&self) -> String {
        let bindings = self.bindings.iter().map(|(name, value)| format!("{} = {value}; ", name.text));
        bindings.chain([self.result.to_string()]).collect()
    }

    pub(super) fn instantiate(
        &self,
        registries: &[Arc<Registry>],
        module: &mut dyn Interners,
        budget: &mut Budget,
    ) -> Result<Fragment> {
        let names = (0..).zip(&self.params).map(|(index, param)| (&*param.name, FragmentOperand::Param(index)));
        let mut body = StepWriter { registries, module, budget, names: names.collect(), steps: Vec::new() };
        if body.names.len() < self.params.len() {
            return Err(Diagnostic::error(self.name.span, "two parameters of this fragment have the same name"));
        }
        for (name, value) in &self.bindings {
            let value = body.operand(value)?;
            body.names.insert(&name.text, value);
        }
        let result = body.operand(&self.result)?;
        let (name, params) = (self.name.text.as_str().into(), self.params.clone());
        Ok(Fragment { name, params, steps: body.steps, result, glsl: self.glsl.clone() })
    }
}

fn number_type(name: &Name) -> Result<Type> {
    let error = || Diagnostic::error(name.span, format!("`{}` is not a type such as f32, vec3u or mat4x4f", name.text));
    literal::named_type(&name.text).ok_or_else(error)
}

fn glsl_name(parser: &mut Parser) -> Result<Arc<str>> {
    let (span, name) = (parser.span(), parser.string()?);
    match super::syntax::is_word(&name) {
        true => Ok(name.into()),
        false => Err(Diagnostic::error(span, "this is not the name of a GLSL function")),
    }
}

struct StepWriter<'a> {
    registries: &'a [Arc<Registry>],
    module: &'a mut dyn Interners,
    budget: &'a mut Budget,
    names: FxHashMap<&'a str, FragmentOperand>,
    steps: Vec<FragmentStep>,
}

impl StepWriter<'_> {
    fn operand(&mut self, expr: &Expr) -> Result<FragmentOperand> {
        if let ExprKind::Name(name) = &expr.kind
            && let Some(&operand) = self.names.get(name.as_str())
        {
            return Ok(operand);
        }
        if let Some((scalar, bits)) = literal::read(expr, None)? {
            return Ok(FragmentOperand::Literal(scalar, bits));
        }
        self.budget.steps += 1;
        self.budget.depth += 1;
        if self.budget.steps > MAX_FRAGMENT_STEPS || self.budget.depth > MAX_NESTING / 2 {
            let limits = format!("it may expand to {MAX_FRAGMENT_STEPS} ops, nested {} deep", MAX_NESTING / 2);
            return Err(Diagnostic::error(expr.span, "this fragment is too large, or uses itself").with_note(limits));
        }
        let step = self.step(expr)?;
        self.budget.depth -= 1;
        self.steps.push(step);
        Ok(FragmentOperand::Step(self.steps.len() as u32 - 1))
    }

    fn step(&mut self, expr: &Expr) -> Result<FragmentStep> {
        let (name, mut operands) = match &expr.kind {
            ExprKind::Index(pair) => ("extract", pair.iter().collect()),
            ExprKind::Name(name) => {
                let error = Diagnostic::error(expr.span, format!("unknown name `{name}`"));
                return Err(error.with_suggestion(name, self.names.keys().copied()));
            }
            _ => expr.as_call().ok_or_else(|| Diagnostic::error(expr.span, "a fragment cannot hold this"))?,
        };
        let Resolved { op, declared, swapped } = self.op(name, expr)?;
        let fits = match op {
            Op::Fragment(id) => self.module.module().fragments[id].params.len() == operands.len(),
            _ => op.def().accepts_count(operands.len()),
        };
        let problem = match op.def() {
            _ if !fits => format!("`{name}` does not take {} operands", operands.len()),
            def if def.effect != Effect::Pure => format!("`{name}` is not pure, so a fragment cannot use it"),
            def if def.declares_type == (declared == Type::Void) => {
                format!(
                    "`{name}` {} a type, as in `convert<f32>(x)`",
                    if def.declares_type { "needs" } else { "is not told" }
                )
            }
            _ => {
                if swapped {
                    operands.reverse();
                }
                let args = operands.into_iter().map(|operand| self.operand(operand)).collect::<Result<_>>()?;
                return Ok(FragmentStep { op, ty: declared, args });
            }
        };
        Err(Diagnostic::error(expr.span, problem))
    }

    fn op(&mut self, name: &str, expr: &Expr) -> Result<Resolved> {
        if let Some(declared) = literal::named_type(name) {
            return Ok(Resolved { op: Op::Construct, declared, swapped: false });
        }
        let call = if let ExprKind::Invocation(call) = &expr.kind { Some(call) } else { None };
        let named: &Named = &call.iter().flat_map(|call| call.named()).collect::<Vec<_>>();
        let resolved = resolve(self.registries, self.module, name, named, expr.span, self.budget)?;
        let generic = call.and_then(|call| call.generic.as_ref()).map(number_type).transpose()?;
        Ok(Resolved { declared: generic.unwrap_or(resolved.declared), ..resolved })
    }
}
