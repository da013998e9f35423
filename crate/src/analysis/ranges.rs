//! Bounds on a value, from the few instructions that lead to it. Each op declares its own rule.

use crate::ir::{Function, Module, Value};
use crate::ops::{Bounds, Range};

/// How many instructions back the bounds are followed. A query is this cheap, so none is cached.
const DEPTH: u32 = 5;

/// Bounds on every scalar of a value. `resolve` brings an operand up to date.
pub(crate) fn range_of(module: &Module, function: &Function, value: Value, resolve: &dyn Fn(Value) -> Value) -> Range {
    Search { module, function, resolve, known: &|_| None }.range(value, DEPTH)
}

/// The same, where the caller has bounds on some inputs. It looks further back.
pub(crate) fn range_given(
    module: &Module,
    function: &Function,
    value: Value,
    resolve: &dyn Fn(Value) -> Value,
    known: &dyn Fn(Value) -> Option<Range>,
) -> Range {
    Search { module, function, resolve, known }.range(value, 2 * DEPTH)
}

struct Search<'a> {
    module: &'a Module,
    function: &'a Function,
    resolve: &'a dyn Fn(Value) -> Value,
    known: &'a dyn Fn(Value) -> Option<Range>,
}

impl Search<'_> {
    fn range(&self, value: Value, depth: u32) -> Range {
        let value = (self.resolve)(value);
        if let Some(known) = (self.known)(value) {
            return known;
        }
        let scalar_of = |value: Value| self.module.type_of(self.function, value).scalar();
        let Some(scalar) = scalar_of(value) else { return Range::ANY };
        if self.module.as_constant(value).is_some() {
            let points = super::numbers(self.module, value).map(|number| Range::between(number, number));
            return points.reduce(Range::union).unwrap_or(Range::ANY);
        }
        let Some(id) = value.inst().filter(|_| depth > 0) else { return Range::of_type(scalar) };
        let args = &self.function[id].args;
        let bounds = Bounds {
            result: scalar,
            source: args.first().and_then(|&first| scalar_of(first)),
            operand_count: args.len(),
            is_square: args.len() == 2 && (self.resolve)(args[0]) == (self.resolve)(args[1]),
            operand: &|position| self.range(args[position], depth - 1),
        };
        (self.function[id].op.def().range)(&bounds).unwrap_or(Range::of_type(scalar))
    }
}
