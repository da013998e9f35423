//! Going through a graph's assignments. What each op means is the registries' to say.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::literals;
use crate::diagnostic::Diagnostic;
use crate::ir::Scalar;
use crate::registry::nnef::{Assignment, Compound, Parameter};
use crate::registry::syntax::{Expr, ExprKind, Invocation, MAX_NESTING, Name};
use crate::registry::{Entry, Stack};
use crate::source::Span;
use crate::tensor::{Arguments, Datum, FromDatum, Item, Loaded, Network};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;
pub(crate) type Scope<'a> = FxHashMap<&'a str, Datum>;

/// Parts of the names of ops that look at a neighbourhood.
const SPATIAL: [&str; 8] = ["pool", "box", "conv", "sample", "roi", "local_", "resize", "instancenorm"];

pub(crate) struct Evaluator<'a, 'n> {
    pub network: Network<'n>,
    /// The graph's own fragments on top.
    stack: &'a Stack,
    /// What built-in fragments see: the graph cannot redefine their ops.
    library: &'a Stack,
    /// The op that the innermost expression in the user's text invokes, for messages.
    op: &'a str,
    depth: usize,
}

/// The arguments of an invocation or an operator.
#[derive(Default)]
struct Given {
    values: Vec<(Option<Name>, Datum)>,
    generic: Option<Scalar>,
}

impl<'a, 'n> Evaluator<'a, 'n> {
    pub(crate) fn new(network: Network<'n>, stack: &'a Stack, library: &'a Stack) -> Self {
        Evaluator { network, stack, library, op: "", depth: 0 }
    }

    fn error(&self, problem: String) -> Box<Diagnostic> {
        let message = if self.op.is_empty() { problem } else { format!("`{}`: {problem}", self.op) };
        Diagnostic::error(self.network.builder.span, message).into()
    }

    fn checked<T>(&self, result: Loaded<T>) -> Result<T> {
        result.map_err(|problem| self.error(problem))
    }

    pub(crate) fn run(&mut self, assignment: &'a Assignment, scope: &mut Scope<'a>) -> Result<()> {
        let value = self.evaluate(&assignment.value, scope)?;
        self.assign(&assignment.target, value, scope, &mut Vec::new())
    }

    fn assign(
        &mut self,
        target: &'a Expr,
        value: Datum,
        scope: &mut Scope<'a>,
        bound: &mut Vec<&'a str>,
    ) -> Result<()> {
        let problem = match (&target.kind, &value) {
            (ExprKind::Name(name), _) if scope.contains_key(name.as_str()) => format!("`{name}` is assigned twice"),
            (ExprKind::Name(name), _) => {
                if self.depth == 0 {
                    self.name(&value, name);
                }
                scope.insert(name, value);
                bound.push(name);
                return Ok(());
            }
            (ExprKind::Array(targets) | ExprKind::Tuple(targets), Datum::List(list)) => {
                if targets.len() == list.items.len() {
                    let mut pairs = targets.iter().zip(&*list.items);
                    return pairs.try_for_each(|(target, item)| self.assign(target, item.clone(), scope, bound));
                }
                format!("there are {} names for {} values", targets.len(), list.items.len())
            }
            (ExprKind::Array(_) | ExprKind::Tuple(_), _) => value.is_not("several values"),
            _ => "only a name, or an array or tuple of names, can be assigned to".to_owned(),
        };
        Err(Diagnostic::error(target.span.or(self.network.builder.span), problem).into())
    }

    /// Names the instructions that hold a tensor after it.
    pub(crate) fn name(&mut self, value: &Datum, name: &str) {
        let Datum::Tensor(tensor) = value else { return };
        let builder = &mut self.network.builder;
        let symbol = builder.module.symbol(name);
        for item in &tensor.items {
            if let Item::Lane(crate::ir::Value::Inst(id), _) = *item {
                builder.function[id].name.get_or_insert(symbol);
            }
        }
    }

    fn evaluate(&mut self, expr: &'a Expr, scope: &mut Scope<'a>) -> Result<Datum> {
        let outer = (self.network.builder.span, self.op);
        if !expr.span.is_none() {
            (self.network.builder.span, self.op) = (expr.span, "");
        }
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("expressions and fragments nest more than {MAX_NESTING} deep here")));
        }
        let value = self.compute(expr, scope)?;
        let spent = self.network.spend(if let Datum::Tensor(tensor) = &value { tensor.items.len() } else { 1 });
        self.checked(spent)?;
        self.depth -= 1;
        (self.network.builder.span, self.op) = outer;
        Ok(value)
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, scope: &mut Scope<'a>) -> Result<Vec<Datum>> {
        exprs.into_iter().map(|expr| self.evaluate(expr, scope)).collect()
    }

    fn holds(&mut self, condition: &'a Expr, scope: &mut Scope<'a>) -> Result<bool> {
        let value = self.evaluate(condition, scope)?;
        self.checked(bool::from_datum(&value).map_err(|problem| problem + "; `select` chooses between tensors"))
    }

    fn compute(&mut self, expr: &'a Expr, scope: &mut Scope<'a>) -> Result<Datum> {
        let value = match &expr.kind {
            ExprKind::Name(name) => {
                let unknown =
                    || self.error(format!("unknown name `{name}`")).with_suggestion(name, scope.keys().copied());
                return scope.get(name.as_str()).cloned().ok_or_else(|| unknown().into());
            }
            ExprKind::Number(number) => match number.integer().map(i64::try_from) {
                Some(Ok(value)) if number.suffix.is_empty() => Ok(Datum::Integer(value)),
                None if number.suffix.is_empty() => Ok(Datum::Scalar(number.to_f32())),
                _ => Err(format!("`{number}` is not a number in NNEF")),
            },
            ExprKind::Bool(value) => Ok(Datum::Logical(*value)),
            ExprKind::String(text) => self.network.spend(text.len()).map(|()| Datum::Text(text.as_str().into())),
            ExprKind::Array(items) | ExprKind::Tuple(items) => Datum::list(self.all(items, scope)?),
            ExprKind::Index(pair) => {
                literals::index(&self.evaluate(&pair[0], scope)?, &self.evaluate(&pair[1], scope)?)
            }
            ExprKind::Slice { base, start, end } => {
                let list = self.evaluate(base, scope)?;
                let (start, end) = (self.all(start.as_deref(), scope)?.pop(), self.all(end.as_deref(), scope)?.pop());
                literals::slice(&mut self.network, &list, start, end)
            }
            ExprKind::Choice(parts) => {
                let chosen = if self.holds(&parts[1], scope)? { 0 } else { 2 };
                return self.evaluate(&parts[chosen], scope);
            }
            ExprKind::Comprehension { loops, filter, item } => {
                Datum::list(self.comprehension(loops, filter.as_deref(), item, scope)?)
            }
            ExprKind::Invocation(invocation) => return self.invocation(invocation, scope),
            ExprKind::Unary(operator, operand) => {
                return self.operator(operator.op_name(), std::slice::from_ref(operand), expr.span, scope);
            }
            ExprKind::Binary(operator, pair) => return self.operator(operator.op_name, &pair[..], expr.span, scope),
        };
        self.checked(value)
    }

    /// Its loops run side by side.
    fn comprehension(
        &mut self,
        loops: &'a [(Expr, Expr)],
        filter: Option<&'a Expr>,
        item: &'a Expr,
        scope: &mut Scope<'a>,
    ) -> Result<Vec<Datum>> {
        let arrays = self.all(loops.iter().map(|(_, array)| array), scope)?;
        let arrays: Vec<Rc<[Datum]>> = self.checked(arrays.iter().map(FromDatum::from_datum).collect())?;
        if arrays.iter().any(|array| array.len() != arrays[0].len()) {
            return Err(self.error("the arrays of one `for` differ in length".to_owned()));
        }
        let mut items = Vec::new();
        for at in 0..arrays[0].len() {
            let mut bound = Vec::new();
            for ((target, _), array) in loops.iter().zip(&arrays) {
                self.assign(target, array[at].clone(), scope, &mut bound)?;
            }
            let spent = self.network.spend(bound.len());
            self.checked(spent)?;
            if filter.map_or(Ok(true), |filter| self.holds(filter, scope))? {
                items.push(self.evaluate(item, scope)?);
            }
            bound.into_iter().for_each(|name| _ = scope.remove(name));
        }
        Ok(items)
    }

    fn operator(&mut self, name: &'a str, operands: &'a [Expr], span: Span, scope: &mut Scope<'a>) -> Result<Datum> {
        let operands = self.all(operands, scope)?;
        self.op = if span.is_none() { self.op } else { name };
        if operands.iter().any(|operand| matches!(operand, Datum::Tensor(_))) {
            let values = operands.into_iter().map(|operand| (None, operand)).collect();
            return self.invoke(self.library, name, Given { values, generic: None });
        }
        let value = literals::operate(&mut self.network, name, &operands);
        self.checked(value)
    }

    fn invocation(&mut self, invocation: &'a Invocation, scope: &mut Scope<'a>) -> Result<Datum> {
        let mut given = Given::default();
        for argument in &invocation.arguments {
            given.values.push((argument.key.clone(), self.evaluate(&argument.value, scope)?));
        }
        let (name, is_built_in) = (invocation.name.text.as_str(), invocation.name.span.is_none());
        self.op = if is_built_in { self.op } else { name };
        given.generic = match invocation.generic.as_ref().map(|generic| generic.text.as_str()) {
            None | Some("?") => None,
            Some("scalar") => Some(Scalar::F32),
            Some("integer") => Some(Scalar::I32),
            Some("logical") => Some(Scalar::Bool),
            Some(other) => return Err(self.error(format!("a tensor cannot hold `{other}`"))),
        };
        if let ([(None, only)], true) = (&given.values[..], literals::FUNCTIONS.contains(&name)) {
            let value = literals::call(&mut self.network, name, only);
            return self.checked(value);
        }
        self.invoke(if is_built_in { self.library } else { self.stack }, name, given)
    }

    /// Invokes an op for a graph that has no text. A value without a name is taken by its position.
    pub(crate) fn call(&mut self, name: &'a str, values: Vec<(Option<Name>, Datum)>) -> Result<Datum> {
        self.op = name;
        self.invoke(self.stack, name, Given { values, generic: None })
    }

    fn invoke(&mut self, stack: &'a Stack, name: &str, given: Given) -> Result<Datum> {
        match stack.get(name) {
            None => Err(self.unknown(name)),
            Some(Entry::Compound(compound)) => self.expand(compound, given),
            Some(Entry::Primitive(primitive)) => {
                let (generic, params) = (given.generic, &primitive.params);
                let values = self.bind(params, given)?;
                let spent = self.network.spend(values.iter().map(size).sum());
                let value = spent.and_then(|()| {
                    (primitive.load)(
                        &mut self.network,
                        &Arguments { names: params.iter().map(|param| &*param.name).collect(), values, generic },
                    )
                });
                let value = value.and_then(|value| self.network.spend(size(&value)).map(|()| value));
                self.checked(value)
            }
            Some(_) => {
                let value = self.element_wise(stack, name, given);
                self.checked(value)
            }
        }
    }

    fn element_wise(&mut self, stack: &Stack, name: &str, mut given: Given) -> Loaded<Datum> {
        let resolved = stack.deserialize(self.network.builder.module, name, &[], Span::NONE);
        let resolved = resolved.map_err(|error| error.message.into_owned())?;
        // NNEF calls the operands of all such ops `x` and `y`.
        let position = |key: Option<&Name>| key.map(|key| ["x", "y"].iter().position(|known| *known == key.text));
        given.values.sort_by_key(|(key, _)| position(key.as_ref()));
        if let Some((_, (Some(key), _))) = given
            .values
            .iter()
            .enumerate()
            .find(|(at, (key, _))| position(key.as_ref()).is_some_and(|found| found != Some(*at)))
        {
            return Err(format!("it has no use for the argument `{}`", key.text));
        }
        let mut operands = Datum::to_tensors(&given.values.into_iter().map(|(_, value)| value).collect::<Vec<_>>())?;
        if resolved.swapped {
            operands.reverse();
        }
        Ok(self.network.map(resolved.op, None, &operands.iter().map(Rc::as_ref).collect::<Vec<_>>())?.into())
    }

    /// A value for each parameter, from its position, its name or its default.
    fn bind(&mut self, params: &'a [Parameter], given: Given) -> Result<Vec<Datum>> {
        let spent = self.network.spend(params.len().saturating_mul(given.values.len()));
        self.checked(spent)?;
        let mut values = vec![None; params.len()];
        for (position, (key, value)) in given.values.into_iter().enumerate() {
            let at = key.as_ref().map_or(Some(position), |key| params.iter().position(|param| param.name == key.text));
            match (at.and_then(|at| Some((at, values.get_mut(at)?))), key) {
                (Some((_, slot @ None)), _) => *slot = Some(value),
                (Some((at, _)), _) => return Err(self.error(format!("`{}` is given twice", params[at].name))),
                (None, None) => return Err(self.error(format!("it takes at most {} arguments", params.len()))),
                (None, Some(key)) => {
                    let error = self.error(format!("it has no parameter `{}`", key.text));
                    return Err(error.with_suggestion(&key.text, params.iter().map(|param| &*param.name)).into());
                }
            }
        }
        let complete = |(value, param): (Option<Datum>, &'a Parameter)| match (value, &param.default) {
            (Some(value), _) => Ok(value),
            (None, Some(default)) => self.evaluate(default, &mut Scope::default()),
            (None, None) => Err(self.error(format!("it needs the argument `{}`", param.name))),
        };
        values.into_iter().zip(params).map(complete).collect()
    }

    fn expand(&mut self, compound: &'a Compound, given: Given) -> Result<Datum> {
        if compound.body.is_empty() {
            return Err(self.error("it is declared without a body, so what it computes is not known".to_owned()));
        }
        let (values, call) = (self.bind(&compound.params, given)?, self.network.builder.span);
        let mut scope: Scope = compound.params.iter().map(|param| param.name.as_str()).zip(values).collect();
        for assignment in &compound.body {
            self.run(assignment, &mut scope).map_err(|mut error| {
                if error.span != call {
                    error.labels = vec![(call, "in this use of the fragment".to_owned())];
                }
                error
            })?;
        }
        let result = |name: &Name| {
            scope.get(name.text.as_str()).cloned().ok_or_else(|| format!("it never assigns its result `{}`", name.text))
        };
        let results = compound.results.iter().map(result).collect::<Loaded<Vec<_>>>();
        self.checked(
            results.and_then(|results| <[Datum; 1]>::try_from(results).map_or_else(Datum::list, |[one]| Ok(one))),
        )
    }

    fn unknown(&self, name: &str) -> Box<Diagnostic> {
        let error = |message: String| Diagnostic::error(self.network.builder.span, message);
        Box::new(if crate::registry::nnef::tract_core().get(name).is_some() {
            error(format!("`{name}` needs `extension tract_registry tract_core;`"))
        } else if SPATIAL.iter().any(|part| name.to_lowercase().contains(part)) {
            error(format!("`{name}` is not supported: it needs neighbouring pixels, and a shader sees one at a time"))
        } else {
            error(format!("unknown op `{name}`")).with_suggestion(name, self.stack.names())
        })
    }
}

/// How much a loader may have to go through. Lists are counted two deep, as deep as any loader looks.
fn size(value: &Datum) -> usize {
    let shallow = |value: &Datum| match value {
        Datum::Tensor(tensor) => tensor.items.len(),
        Datum::List(list) => list.items.len(),
        _ => 1,
    };
    match value {
        Datum::List(list) => list.items.iter().map(shallow).fold(0, usize::saturating_add).min(1 << 24),
        _ => shallow(value),
    }
}
