//! Changing functions and types in place.

use rustc_hash::FxHashMap;

use crate::ir::{Build, Function, FunctionId, Inst, InstId, Module, Position, Type, Value};
use crate::ops::Op;
use crate::source::Span;

/// Adds instructions to a function at a position.
pub struct Editor<'m> {
    pub module: &'m mut Module,
    pub function: Function,
    pub position: Position,
    span: Span,
    /// Applied to the operands of all instructions at the end.
    replacements: FxHashMap<Value, Value>,
}

/// Edits a function, starting before its first instruction.
pub fn edit<T>(module: &mut Module, id: FunctionId, change: impl FnOnce(&mut Editor) -> T) -> T {
    let function = module.functions[id].clone();
    let position = function[function.body()].first().map_or(Position::End(function.body()), Position::Before);
    let mut editor = Editor { span: function.span, module, function, position, replacements: FxHashMap::default() };
    let result = change(&mut editor);
    let Editor { mut function, replacements, .. } = editor;
    if !replacements.is_empty() {
        function.map_operands(|mut value| {
            while let Some(&next) = replacements.get(&value) {
                value = next;
            }
            value
        });
    }
    module.functions.set(id, Some(function.into()));
    result
}

/// The functions in which some instruction is wanted.
pub fn functions_with(module: &Module, wanted: impl Fn(&Function, &Inst) -> bool) -> Vec<FunctionId> {
    let functions =
        module.functions.iter().filter(|(_, function)| function.walk().any(|id| wanted(function, &function[id])));
    functions.map(|(id, _)| id).collect()
}

impl Editor<'_> {
    pub fn insts(&self) -> Vec<InstId> {
        self.function.walk().collect()
    }

    /// From now on instructions go before this one, and have its span.
    pub fn before(&mut self, id: InstId) {
        (self.position, self.span) = (Position::Before(id), self.function[id].span);
    }

    /// Gives an instruction another op and operands. Its type stays.
    pub fn rewrite(&mut self, id: InstId, op: Op, args: &[Value]) {
        (self.function[id].op, self.function[id].args) = (op, args.into());
    }

    /// Removes an instruction or a parameter. Its uses get `value`, which takes its name if it has none.
    pub fn replace(&mut self, id: InstId, value: Value) {
        if let Some(new) = value.inst() {
            self.function[new].name = self.function[new].name.or(self.function[id].name);
        }
        self.replacements.insert(id.into(), value);
        self.remove(id);
    }

    pub fn remove(&mut self, id: InstId) {
        self.function.remove(id, &mut |_| {});
    }

    /// A part of a composite, taken from its construction where there is one.
    pub fn part(&mut self, composite: Value, index: usize) -> Value {
        let count = self.module.types.part_count(self.type_of(composite));
        match composite.inst().map(|id| &self.function[id]) {
            Some(inst) if inst.op == Op::Construct && Some(inst.args.len()) == count => inst.args[index],
            _ => self.extract(composite, index),
        }
    }

    /// Removes the constructions, extractions and accesses, of those given, that nothing uses any more.
    pub fn sweep(&mut self, mut candidates: Vec<InstId>) {
        let mut uses = self.function.use_counts();
        while let Some(id) = candidates.pop() {
            if self.function.contains(id)
                && uses[id] == 0
                && matches!(self.function[id].op, Op::Construct | Op::Extract | Op::Access)
            {
                for used in self.function[id].args.iter().filter_map(|arg| arg.inst()) {
                    uses[used] -= 1;
                    candidates.push(used);
                }
                self.remove(id);
            }
        }
    }
}

impl Build for Editor<'_> {
    fn module(&self) -> &Module {
        self.module
    }

    fn tables(&mut self) -> &mut dyn crate::ir::Interners {
        self.module
    }

    fn function(&self) -> &Function {
        &self.function
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        self.function.insert(self.position, Inst::new(op, ty, args, self.span))
    }
}
