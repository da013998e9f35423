//! Changing functions and types in place.

use rustc_hash::FxHashMap;

use crate::ir::{
    Build, Constant, Function, FunctionId, GlobalKind, Initializer, Inst, InstId, Module, Position, StructId, Type,
    Value,
};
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

/// Swaps structs for others with the same members, wherever they occur.
pub struct Retyping(pub FxHashMap<StructId, Type>);

impl Retyping {
    pub fn apply(mut self, module: &mut Module) {
        if self.0.is_empty() {
            return;
        }
        for id in module.globals.ids() {
            let mut global = module.globals[id].clone();
            global.ty = self.ty(module, global.ty);
            if let GlobalKind::Constant(constant) = &mut global.kind
                && let Value::Const(retyped) = self.value(module, Value::Const(*constant))
            {
                *constant = retyped;
            }
            global.init.iter_mut().for_each(|init| self.initializer(module, init));
            module.globals[id] = global;
        }
        for id in module.functions.ids() {
            edit(module, id, |Editor { module, function, .. }| {
                function.result = self.ty(module, function.result);
                let insts = function.walk().flat_map(|id| std::iter::once(id).chain(function.pseudo_insts(id)));
                for id in insts.chain(function.params().iter().copied()).collect::<Vec<_>>() {
                    function[id].ty = self.ty(module, function[id].ty);
                }
                function.map_operands(|value| self.value(module, value));
            });
        }
    }

    fn ty(&mut self, module: &mut Module, ty: Type) -> Type {
        match ty {
            Type::Pointer(space, _) => Type::pointer(space, self.ty(module, ty.pointee().unwrap_or_default())),
            Type::Array(id) => {
                let array = module.types[id];
                let element = self.ty(module, array.element);
                module.types.array(element, array.length)
            }
            Type::Struct(id) if let Some(&known) = self.0.get(&id) => known,
            Type::Struct(id) => {
                let mut definition = module.types[id].clone();
                definition.members.iter_mut().for_each(|member| member.ty = self.ty(module, member.ty));
                *self.0.entry(id).or_insert(module.types.structure(definition))
            }
            _ => ty,
        }
    }

    fn value(&mut self, module: &mut Module, value: Value) -> Value {
        match value {
            Value::Const(id) if module.constants[id].ty.scalar().is_none() => {
                let Constant { ty, lanes } = module.constants[id].clone();
                let ty = self.ty(module, ty);
                module.constant(ty, &lanes)
            }
            _ => value,
        }
    }

    fn initializer(&mut self, module: &mut Module, init: &mut Initializer) {
        let mut state = (self, module);
        init.map(
            &mut state,
            |(this, module), ty| this.ty(module, ty),
            |(this, module), value| this.value(module, value),
        );
    }
}
